"""From triples to what the text says of each: find passages, read them, and choose the quotation."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from kg.corpus.passages import Passage, Query
from kg.model import RELATIONS
from kg.scoring.entailment import denials
from kg.scoring.entailment.packing import stems
from kg.scoring.entailment.readers import Question, Reading, Readings
from kg.scoring.entailment.wording import plain

FIRM = 0.9
"""How sure a reading must be to count against a triple."""
_LONGEST_NAME = 6  # words; a longer end is a phrase, which cannot change places with the subject
# What a language model adds to a fact about its meaning, and no passage would say.
_COMMENT = re.compile(
    r", (?:thus )?(?:symboli[sz]|highlight|emphasi[sz]|reflect|showcas|illustrat|underscor|signify"
    r"|embody|indicat|demonstrat|reinforc|foreshadow|represent)ing .*"
)
_FEW_WORDS = 35  # a quotation this short is not worth narrowing


@dataclass
class Finding:
    """What one passage says of one claim."""

    passage: Passage
    quotation: str
    stated: float = 0
    denied: float = 0
    reversed: float = 0
    failed: str | None = None
    claims: tuple[str, ...] = ()
    """As the reader was asked: the claim, and perhaps the claim with its ends exchanged."""

    @property
    def against(self) -> float:
        return max(self.denied, self.reversed * (1 - self.stated))


class Claim(NamedTuple):
    query: Query
    sentence: str | None
    """To read in place of the triple."""
    passages: list[Passage]


def sentences_of(description: str) -> list[str]:
    """A graph builder's description, whose sentences are checked one by one. LightRAG joins them by <SEP>."""
    parts = re.split(r"<SEP>|\n|(?<=[^\W\d_A-Z]{3}[.!?])\s+(?=[A-Z])", description)
    facts = (_COMMENT.sub(".", part.strip().strip('"')) for part in parts)
    return list(dict.fromkeys(filter(None, facts)))


def by_patterns(claims: Sequence[Claim]) -> list[list[Finding]]:
    """For a language that no reader knows: a passage states what a pattern in it says."""
    return [
        [
            Finding(
                p,
                p.text,
                stated=0.9 * (p.forward and not claim.sentence),
                reversed=float(p.backward and not p.forward and claim.query.relation in RELATIONS),
            )
            for p in claim.passages
        ]
        for claim in claims
    ]


def by_reading(claims: Sequence[Claim], readings: Readings) -> list[list[Finding]]:
    findings = [
        [Finding(p, p.text, claims=tuple(_wordings(claim, p, readings))) for p in claim.passages]
        for claim in claims
    ]
    questions = (Question(f.quotation, text) for its in findings for f in its for text in f.claims)
    answers = readings.of(questions, "Reading passages")
    for claim, its in zip(claims, findings, strict=True):
        for finding in its:
            _note(
                finding,
                claim.query.relation,
                [answers[Question(finding.quotation, text)] for text in finding.claims],
            )
        if not readings.reader.quotes:
            if not claim.sentence:
                _calibrate(its, claim.query)
            _doubt_denials(its)
    return findings


def _wordings(claim: Claim, passage: Passage, readings: Readings) -> Iterator[str]:
    if claim.sentence:
        yield claim.sentence
        return
    query, text, reader = claim.query, passage.text, readings.reader
    subject, object = (_as_named(names, text) for names in (query.subject, query.object))
    yield reader.claim(subject, query.relation, object, text)
    names = all(
        len(name.split()) <= _LONGEST_NAME and not re.search(r"^\W?\d|\d{4}$", name)
        for name in (subject, object)
    )
    if passage.both and not reader.quotes and (names or query.relation in RELATIONS):
        yield reader.claim(object, query.relation, subject, text)


def _as_named(names: Sequence[str], passage: str) -> str:
    """Of an end's names, the one that the passage uses."""
    if len(names) == 1:
        return names[0]
    words = f" {' '.join(stems(passage))} "
    present = set(words.split())

    def use(name: str) -> tuple[bool, float]:
        its = stems(name)
        return f" {' '.join(its)} " in words, len(present.intersection(its)) / max(len(set(its)), 1)

    return max(names, key=use)


def _note(finding: Finding, relation: str, answers: list[Reading]) -> None:
    own, exchanged = answers[0], answers[1].stated if len(answers) > 1 else 0
    finding.stated, finding.denied, finding.failed = own.stated, own.denied, own.failed
    if own.begin is not None:
        finding.quotation = finding.quotation[own.begin : own.end]
    if relation == "synonym":
        finding.stated = (own.stated + exchanged) / 2 if len(answers) > 1 else own.stated
    else:
        finding.reversed = exchanged


def _calibrate(findings: list[Finding], query: Query) -> None:
    odds, words = _odds(query), {word for finding in findings for word in stems(finding.quotation)}
    names, value = [stems(name) for name in query.subject], stems(query.object[0])
    initials = "".join(word[:1] for word in names[0])
    # "He was born in Ulm" does not show who was.
    nameless = not any(map(words.intersection, names)) and not (
        initials in words or words.issuperset(initials)
    )
    # An extractor that has no value may repeat the relation or the subject: "founding date" is then "date".
    echo = bool(value) and set(stems(query.wording)).issuperset(value)
    echo |= query.subject[0] == query.object[0]
    for finding in findings:
        finding.stated = odds * finding.stated / (1 + (odds - 1) * finding.stated)
        if nameless or echo:
            finding.stated = finding.denied = finding.reversed = 0.0


def _odds(query: Query) -> float:
    """A factor on the odds of "stated", chosen on the dev sets.

    The best of a whole corpus's passages on two common words fools the model more often than a triple's own
    source does. And having learnt mostly from names, it is too shy of phrases.
    """
    if not query.documents:
        return 0.4 if query.relation in RELATIONS else 1
    phrase = any(" " in name and name.split()[-1].islower() for name in (query.subject[0], query.object[0]))
    return 3 if phrase and query.relation not in RELATIONS else 1


def _doubt_denials(findings: list[Finding]) -> None:
    stated = any(finding.stated > 0.5 for finding in findings)
    silent = [f.quotation for f in findings if f.stated <= 0.5 and f.denied < FIRM]
    for finding in findings:
        claim = finding.claims[0]
        if finding.denied >= FIRM and (
            not denials.is_sound(claim, finding.quotation, silent)
            or (stated and not denials.is_about_one_thing(claim))
        ):
            finding.denied = 0.5


def narrow(findings: Sequence[Finding], readings: Readings) -> None:
    """Shorten each quotation to the sentences that hold the claim's words, if they alone say the same."""
    asked = []
    for finding in findings:
        if len(finding.quotation.split()) > _FEW_WORDS:
            denied = finding.denied >= FIRM
            claim = finding.claims[-1 if finding.against >= FIRM and not denied else 0]
            run = _shortest_run(finding.passage.sentences, claim)
            if run != finding.quotation:
                asked.append((finding, Question(run, claim), denied))
    answers = readings.of((question for _, question, _ in asked), "Choosing quotations")
    for finding, question, denied in asked:
        answer = answers[question]
        if answer.denied >= FIRM if denied else answer.stated > 0.5:
            finding.quotation = question.passage


def _shortest_run(sentences: list[str], claim: str) -> str:
    """The shortest run of sentences that holds nearly all that the passage has of the claim's words."""
    sought = {word for word in stems(plain(claim)) if len(word) > 2 or word.isdigit()}
    held, ends = (
        [sought.intersection(stems(sentence)) for sentence in sentences],
        [0, *accumulate(map(len, sentences))],
    )
    best = (0.0, 0, len(sentences))
    for first in range(len(sentences)):
        words: set[str] = set()
        for last in range(first, len(sentences)):
            words |= held[last]
            best = max(best, (len(words) - (ends[last + 1] - ends[first]) / 500, first, last + 1))
    return "".join(sentences[best[1] : best[2]]).strip()
