"""Lessons in open wording: the clauses of real sentences as triples, and edits that make them wrong."""

import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from benchmarks.reader_training.lessons import (
    DENIED,
    STATED,
    UNSTATED,
    Lesson,
    capitalised,
    framed,
    renumbered,
)
from kg.scoring.entailment.packing import stems

Token = Any  # spaCy's
_ALIKE = [
    group.split(", ")
    for group in [
        "includes, contains, has, features, comprises",
        "included, contained, had, featured",
        "made, created, produced",
        "makes, creates, produces, generates",
        "began, started",
        "begins, starts",
        "shows, displays, indicates, reveals",
        "showed, revealed, demonstrated",
        "uses, employs, utilizes",
        "used, employed",
        "received, got, obtained, was given",
        "won, earned, gained",
        "provides, offers, gives, supplies",
        "provided, offered, gave",
        "needs, requires",
        "bought, acquired, purchased",
        "built, constructed, erected",
        "founded, established, set up",
        "reduces, lowers, decreases",
        "increases, raises, boosts",
        "helps, aids, supports",
        "describes, depicts, portrays",
        "ended, finished",
        "caused, led to, resulted in, triggered",
        "wrote, authored",
        "defeated, beat",
        "joined, became a member of",
        "is, is described as, is known as, is said to be",
        "left, departed",
        "discusses, covers, deals with, addresses",
        "released, issued, put out",
        "became, went on to be",
        "keeps, retains, maintains",
        "prevents, stops, blocks",
    ]
]
_OPPOSED = [
    pair.split("/")
    for pair in [
        "first/last",
        "north/south",
        "east/west",
        "northern/southern",
        "eastern/western",
        "large/small",
        "largest/smallest",
        "high/low",
        "highest/lowest",
        "new/old",
        "before/after",
        "early/late",
        "increased/decreased",
        "increases/decreases",
        "won/lost",
        "more/less",
        "most/least",
        "male/female",
        "major/minor",
        "long/short",
        "upper/lower",
        "good/bad",
        "public/private",
        "top/bottom",
        "two/three",
        "three/five",
        "four/six",
        "second/third",
        "second/first",
        "two/four",
        "opened/closed",
        "began/ended",
        "strong/weak",
    ]
]
_KIND = ("is_a", "is_a", "type", "category", "described as", "classification", "role", "kind")
_TRAILING = {"relcl", "acl", "appos", "conj", "cc", "punct", "advcl"}


class Clause(NamedTuple):
    subject: str
    relation: str
    object: str
    verb: Token
    head: Token
    """The object's head."""


def _phrase(head: Token, whole: bool) -> str:
    """A noun with what precedes it, and if `whole` its prepositional phrases too."""
    end = head.i
    for child in head.rights:
        if child.dep_ in _TRAILING or not (whole or child.lower_ == "of" or child.dep_ == "nummod"):
            break
        end = child.right_edge.i
    start = head.left_edge.i + (head.left_edge.lower_ in ("the", "a", "an") and head.left_edge != head)
    if end - start > 14:
        end = head.i
    return str(head.doc[start : end + 1].text).strip(' ,."')


def _asserted(verb: Token) -> bool:
    top = verb.head if verb.dep_ == "conj" else verb
    marked = any(child.dep_ in ("neg", "mark") for child in (*verb.children, *top.children))
    return top.dep_ in ("ROOT", "relcl") and not marked and "?" not in verb.sent.text


def _subject(verb: Token, topic: str | None, rng: random.Random) -> str | None:
    owner = verb.head if verb.dep_ == "conj" and not any("subj" in c.dep_ for c in verb.children) else verb
    head = next((child for child in owner.children if child.dep_ in ("nsubj", "nsubjpass")), None)
    if head is None or head.left_edge.lower_ in ("no", "neither", "none", "few"):
        return None
    if head.lower_ in ("which", "who", "that") and owner.dep_ == "relcl":
        head = owner.head
    if head.pos_ == "PRON":
        return topic if head.lower_ in ("he", "she", "it") else None
    return _phrase(head, rng.random() < 0.5)


def _clauses(parsed: Any, topic: str | None, rng: random.Random) -> Iterator[Clause]:
    for verb in parsed:
        if verb.dep_ == "appos" and verb.left_edge.lower_ in ("a", "an") and verb.head.pos_ == "PROPN":
            yield Clause(_phrase(verb.head, False), "is", _phrase(verb, False), verb, verb)
        if verb.pos_ not in ("VERB", "AUX") or not _asserted(verb):
            continue
        if not (subject := _subject(verb, topic, rng)):
            continue
        helpers = [
            c.lower_
            for c in verb.lefts
            if c.dep_ in ("aux", "auxpass") and (c.tag_ == "MD" or rng.random() < 0.6)
        ]
        words = " ".join([*helpers, verb.lower_, *(c.lower_ for c in verb.rights if c.dep_ == "prt")])
        direct = ""
        for child in verb.rights:
            if child.dep_ in ("dobj", "attr", "acomp", "oprd", "xcomp") and child.pos_ != "PRON":
                ends = [(words, child)]
                direct = " " + _phrase(child, False)
            elif child.dep_ in ("prep", "agent", "dative"):
                ends = [(f"{words}{direct} {child.lower_}", c) for c in child.rights if c.dep_ == "pobj"]
            else:
                continue
            for relation, first in ends:
                for head in (first, *first.conjuncts):
                    if head.pos_ != "PRON" and head.left_edge.lower_ != "no" and len(relation) < 45:
                        whole = head.pos_ == "VERB" or rng.random() < 0.6
                        yield Clause(subject, relation, _phrase(head, whole), verb, head)


def _negated(clause: Clause, rng: random.Random) -> str:
    first, _, rest = clause.relation.partition(" ")
    if (
        first in ("is", "was", "are", "were", "can", "will", "could", "would", "should")
        or first != clause.verb.lower_
    ):
        return f"{first} not {rest}".strip()
    helper = {"VBD": "did not", "VBZ": "does not", "VBP": "do not"}.get(clause.verb.tag_)
    return (
        f"{helper} {clause.verb.lemma_} {rest}".strip()
        if helper and rng.random() < 0.8
        else f"never {clause.relation}"
    )


def _opposed(text: str, rng: random.Random) -> str | None:
    words = text.split()
    swaps = [(n, pair[pair[0] == word]) for n, word in enumerate(words) for pair in _OPPOSED if word in pair]
    if not swaps:
        return None
    at, word = rng.choice(swaps)
    return " ".join([*words[:at], word, *words[at + 1 :]])


def _reworded(clause: Clause, rng: random.Random, vaguely: bool = False) -> tuple[str, str, str]:
    """The clause, perhaps reworded or cut into three at other places."""
    subject, relation, object, verb, head = clause
    roll = rng.random()
    alike = next((group for group in _ALIKE if relation in group), None)
    if alike and roll < 0.6:
        return subject, rng.choice(alike), object
    if relation.endswith(" by") and head.head.dep_ == "agent" and roll < 0.6 and verb.lower_.endswith("ed"):
        return object, verb.lower_, subject
    if head.dep_ == "dobj" and relation == verb.lower_ and relation.endswith("ed") and roll < 0.35:
        return object, rng.choice(["", "was "]) + relation + " by", subject
    if relation == verb.lower_ and verb.lemma_ != "be" and roll < 0.5:
        return subject, verb.lemma_, object
    if (
        head.dep_ == "pobj"
        and head.ent_type_ in ("DATE", "GPE")
        and head.head.lower_ in ("in", "on")
        and roll < 0.25
    ):
        kind = "location" if head.ent_type_ == "GPE" else rng.choice(["date", "time"])
        return f"{subject} {relation.rpartition(' ')[0]}", kind, object
    if (
        relation in ("is", "was", "are", "were")
        and head.dep_ in ("attr", "appos")
        and head.pos_ == "NOUN"
        and roll < 0.6
    ):
        return subject, rng.choice(_KIND), object if roll < 0.4 else head.text
    if head.dep_ == "pobj" and head.ent_type_ and head.head.lower_ in ("in", "on", "at") and roll < 0.5:
        start = relation.rpartition(" ")[0]
        return (
            subject,
            f"{start} {rng.choice(['', 'date' if head.ent_type_ == 'DATE' else 'place'])}".strip(),
            object,
        )
    if (
        vaguely
        and roll < 0.08
        and verb.lemma_ not in ("be", "have")
        and "not" not in relation.split()
        and "never" not in relation
    ):
        return subject, rng.choice(["is related to", "associated with", "is linked to"]), object
    if " " in relation and roll > 0.8:
        start, _, last = relation.rpartition(" ")
        return subject, start, f"{last} {object}"
    if " of " in object and roll > 0.6:
        start, _, rest = object.partition(" of ")
        return subject, f"{relation} {start} of", rest
    return subject, relation, object


def _wrong(
    clause: Clause, near: Sequence[Clause], far: Sequence[Clause], rng: random.Random
) -> tuple[Clause, int] | None:
    roll, words = rng.random(), set(stems(clause.verb.doc.text))
    if roll < 0.6 and (other := renumbered(clause.object, rng)):
        return clause._replace(object=other), DENIED
    if roll < 0.25 and (other := _opposed(clause.object, rng)):
        return clause._replace(object=other), DENIED
    roll = rng.random()
    if roll < 0.1:
        return clause._replace(relation=_negated(clause, rng)), DENIED
    if (
        roll < 0.18
        and clause.relation != "is"
        and clause.verb.lemma_ not in ("be", "become", "marry", "meet", "remain")
    ):
        return clause._replace(subject=clause.object, object=clause.subject), UNSTATED
    others = [
        c for c in near if c.verb != clause.verb and not set(stems(c.subject)) & set(stems(clause.subject))
    ]
    if roll < 0.42 and others and clause.verb.lemma_ != "be":
        near_one = rng.choice(others)
        if near_one.subject[0].isupper() and clause.subject[0].isupper() and roll < 0.3:
            return clause._replace(subject=near_one.subject), UNSTATED
        if near_one.object not in clause.verb.sent.text:
            return clause._replace(object=near_one.object), UNSTATED
    like = [
        c
        for c in rng.sample(far, 60)
        if (c.head.ent_type_, c.head.pos_) == (clause.head.ent_type_, clause.head.pos_)
    ]
    stranger = max(like or [rng.choice(far)], key=lambda c: c.verb.lemma_ == clause.verb.lemma_)
    if roll < 0.62:
        field = "object"
    elif roll < 0.7:
        field = "subject"
    elif roll < 0.82 and stranger.verb.lemma_ not in ("be", "have", "include"):
        field = "relation"
    else:
        extra = rng.choice(far)
        joint = extra.head.head.lower_ if extra.head.dep_ == "pobj" else "and"
        fresh = not words.intersection(stems(extra.head.text))
        return (
            (clause._replace(object=f"{clause.object} {joint} {extra.object}"), UNSTATED) if fresh else None
        )
    new = getattr(stranger, field)
    return None if words.issuperset(stems(new)) else (clause._replace(**{field: new}), UNSTATED)


def _add(lesson: Lesson, parts: Sequence[str], label: int, rng: random.Random) -> None:
    if rng.random() < 0.15:
        lesson.claims.setdefault(capitalised(" ".join(parts)) + ".", label)
    else:
        lesson.add(parts[0], parts[1], parts[2], label)


def _edited(clauses: Sequence[Clause], rng: random.Random) -> Lesson | None:
    """The sentence of one main clause, denied, doubted or insisted on."""
    mains = [
        c
        for c in clauses
        if c.verb.dep_ == "ROOT" and c.subject in c.verb.sent.text and len(c.verb.sent) < 28
    ]
    mains = [
        c
        for c in mains
        if c.verb.sent.text.lower().removeprefix("the ").removeprefix("a ").startswith(c.subject.lower())
    ]
    if not mains:
        return None
    clause = min(mains, key=lambda c: c.head.i)
    verb, sentence, label = (
        clause.verb,
        clause.verb.sent,
        rng.choice([STATED, DENIED, DENIED, UNSTATED, UNSTATED]),
    )
    first = next((c for c in verb.lefts if c.dep_ in ("aux", "auxpass")), verb)
    before, after = verb.doc[sentence.start : first.i].text, verb.doc[first.i + 1 : sentence.end].text
    if label == DENIED and rng.random() < 0.65:
        text = capitalised(f"{before} {_negated(clause._replace(relation=first.lower_), rng)} {after}")
    elif label == UNSTATED and first.pos_ == "AUX" and rng.random() < 0.3:
        text = capitalised(f"{first.text} {before} {after.rstrip('. ')}?")
    else:
        start = sentence[0].text_with_ws if sentence[0].pos_ == "PROPN" else sentence[0].text_with_ws.lower()
        text = framed(start + sentence[1:].text.rstrip(". "), label, rng)
    lesson = Lesson(text)
    _add(lesson, _reworded(clause, rng), label, rng)
    if rng.random() < 0.3:
        _add(
            lesson,
            (clause.subject, _negated(clause, rng), clause.object),
            (DENIED, STATED, UNSTATED)[label],
            rng,
        )
    return lesson


def clause_lessons(parses: Sequence[tuple[Any, str | None]], rng: random.Random) -> Iterator[Lesson]:
    """`parses` are spaCy's, each with the name that its pronouns most likely stand for, if any."""
    found = [[c for c in _clauses(parsed, topic, rng) if c.object and c.subject] for parsed, topic in parses]
    everything = [clause for clauses in found for clause in clauses]
    for (parsed, _), clauses in zip(parses, found, strict=True):
        lesson = Lesson(capitalised(parsed.text))
        for clause in rng.sample(clauses, min(len(clauses), 9)):
            if rng.random() < 0.85:
                _add(lesson, _reworded(clause, rng, vaguely=True), STATED, rng)
            if wrong := _wrong(clause, clauses, everything, rng):
                _add(lesson, _reworded(wrong[0], rng), wrong[1], rng)
        if len(lesson.claims) > 2:
            yield lesson
        if rng.random() < 0.4 and (edited := _edited(clauses, rng)):
            yield edited
