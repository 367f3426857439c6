"""Each triple's row of the measure `entailment`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import polars as pl

from kg.corpus.language import Language
from kg.corpus.passages import Query, Retrieved, retrieve
from kg.corpus.patterns import Pattern
from kg.model import RELATIONS
from kg.scoring.entailment.names import names_of
from kg.scoring.entailment.readers import BuiltInReader, Readings
from kg.scoring.entailment.weighing import FIRM, Claim, Finding, by_patterns, by_reading, narrow, sentences_of
from kg.scoring.entailment.wording import relation_phrase
from kg.scoring.measure import Batch
from kg.scoring.plausibility.cues import CLEAR, cues_for

_TEXT, _FLOAT = pl.String(), pl.Float64()
_QUOTED = dict.fromkeys(("evidence", "document", "place"), _TEXT)
PASSAGE = {
    "text": _TEXT,
    "document": _TEXT,
    "place": _TEXT,
    "stated": _FLOAT,
    "denied": _FLOAT,
    "reversed": _FLOAT,
}
ROW = {
    "value": _FLOAT,
    "against": _FLOAT,
    "finding": _TEXT,  # stated, denied, reversed, disagreement, partly, unstated or unread
    **_QUOTED,
    "passages": pl.List(pl.Struct(PASSAGE)),
    "by_patterns": pl.Boolean(),
    "absent": _TEXT,
    "failed": _TEXT,
}

_PASSAGES = 3  # for each claim
_TOGETHER = 20_000  # triples whose passages are in memory at once
_FEW = 100  # triples; of more, no caller looks at the passages
_CLEAR = {cue for cues in CLEAR.values() for cue in cues} | {"located"}


def findings(batch: Batch, address: str | None) -> pl.DataFrame:
    """A `ROW` for each triple. `address` names the user's language model, if it is to read."""
    corpus, count = batch.local.corpus, batch.triples.height
    ends = zip(names_of(batch, "subject"), batch.triples["relation"], names_of(batch, "object"), strict=True)
    triples = [
        (
            Query(*parts, "" if parts[1] in RELATIONS else relation_phrase(parts[1]), tuple(documents or ())),
            claim,
        )
        for parts, (documents, claim) in zip(
            ends, batch.triples.select("documents", "claim").iter_rows(), strict=True
        )
    ]
    with _readings(batch, address) as readings:
        parts = []
        for start in range(0, count, _TOGETHER):
            if count > _TOGETHER:
                corpus.reporter.notice(
                    f"Triples {start + 1:,} to {min(start + _TOGETHER, count):,} of {count:,}."
                )
            parts.append(pl.DataFrame(_rows(batch, triples[start : start + _TOGETHER], readings), ROW))
    return pl.concat(parts).with_columns(by_patterns=readings is None)


@contextmanager
def _readings(batch: Batch, address: str | None) -> Iterator[Readings | None]:
    corpus, cache = batch.local.corpus, batch.resources.cache
    if address is not None:
        from kg.scoring.entailment.chat import open_chat

        with open_chat(address, batch.resources) as reader:
            yield Readings(reader, cache, corpus.reporter)
    elif corpus.language.code == "en":
        yield Readings(BuiltInReader(corpus.executor, corpus.workers), cache, corpus.reporter)
    else:
        if batch.triples.height > 1:
            corpus.reporter.notice(
                "kg's model reads only English, so patterns decide, and most triples will be unknown. "
                "`kg validate --reader URL` has your own language model read any language."
            )
        yield None


def _patterns(language: Language, relations: set[str], deciding: bool) -> list[Pattern]:
    """Those that state a relation, and do not only hint at it. Where they decide, free relations have one."""
    cues = cues_for(language, relations if deciding else relations.intersection(RELATIONS))
    return [
        pattern
        for pattern, cue in zip(cues.patterns, cues.numbers.tolist(), strict=True)
        if pattern.relation in relations and (pattern.relation not in CLEAR or cues.names[cue] in _CLEAR)
    ]


def _rows(
    batch: Batch, triples: list[tuple[Query, str | None]], readings: Readings | None
) -> list[dict[str, Any]]:
    corpus = batch.local.corpus
    asked = [
        (number, query._replace(wording=sentence or query.wording), sentence)
        for number, (query, description) in enumerate(triples)
        for sentence in sentences_of(description or "") or [""]
    ]
    patterns = _patterns(corpus.language, {query.relation for query, _ in triples}, readings is None)
    retrieved = retrieve(corpus, [query for _, query, _ in asked], patterns, _PASSAGES)
    claims = [
        Claim(query, sentence, its.passages)
        for (_, query, sentence), its in zip(asked, retrieved, strict=True)
    ]
    found = by_patterns(claims) if readings is None else by_reading(claims, readings)
    outcomes = list(map(_outcome, found))
    if readings is not None and not readings.reader.quotes:
        narrow([chosen for name, _, chosen in outcomes if chosen and name != "unstated"], readings)
    sentences: list[list[int]] = [[] for _ in triples]
    for place, (number, _, _) in enumerate(asked):
        sentences[number].append(place)
    rows = []
    for (query, _), places in zip(triples, sentences, strict=True):
        row, every = (
            _row([outcomes[place] for place in places]),
            [f for place in places for f in found[place]],
        )
        if row["finding"] in ("unread", "unstated"):
            row["absent"] = _absent(query, retrieved[places[0]], batch.source.name)
        if row["finding"] != "stated":
            row["failed"] = next((finding.failed for finding in every if finding.failed), None)
        if len(triples) <= _FEW:
            row["passages"] = _shown(every)
        rows.append(row)
    return rows


def _shown(found: list[Finding]) -> list[dict[str, Any]]:
    """Each passage once, the most telling first."""
    shown: dict[str, dict[str, Any]] = {}
    for f in sorted(found, key=lambda finding: -max(finding.stated, finding.against)):
        values = (
            f.quotation,
            f.passage.document,
            f.passage.place,
            *map(float, (f.stated, f.denied, f.reversed)),
        )
        shown.setdefault(f.passage.text, dict(zip(PASSAGE, values, strict=True)))
    return list(shown.values())


_Outcome = tuple[str, float, Finding | None]


def _outcome(found: list[Finding]) -> _Outcome:
    """What a claim's passages say together, how surely they state it, and the one to quote."""
    if not found:
        return "unread", 0.0, None
    best, worst = max(found, key=lambda f: f.stated), max(found, key=lambda f: f.against)
    if worst.against < FIRM:
        return "stated" if best.stated > 0.5 else "unstated", best.stated, best
    if best.stated <= 0.5:
        return "denied" if worst.denied >= FIRM else "reversed", min(best.stated, 1 - worst.against), worst
    return "disagreement", 0.5 * best.stated, worst


def _row(outcomes: list[_Outcome]) -> dict[str, Any]:
    """A description is stated if all its sentences are, and denied if one is."""
    name, value, chosen = min(
        outcomes, key=lambda o: (o[0] not in ("denied", "reversed", "disagreement"), o[1])
    )
    quoted = [its for said, _, its in outcomes if its and said == "stated"]
    if name in ("unread", "unstated") and quoted:
        name = "partly"
    elif name != "stated":
        quoted = [chosen] if chosen else []
    row = {
        "value": round(float(value), 6),
        "finding": name,
        "against": float(chosen.against if chosen else 0),
    }
    if quoted:
        evidence = "\n".join(dict.fromkeys(finding.quotation for finding in quoted))
        row |= {
            "evidence": evidence,
            "document": quoted[0].passage.document,
            "place": quoted[0].passage.place,
        }
    return row


def _absent(query: Query, retrieved: Retrieved, text: str) -> str | None:
    if query.documents and not retrieved.searched:
        return f'its document, "{query.documents[0]}", is not loaded'
    if query.documents:
        return None
    missing = [
        f'"{names[0]}"'
        for names, seen in zip((query.subject, query.object), retrieved.seen, strict=True)
        if not seen
    ]
    return (
        f"{' and '.join(missing)} {'is' if len(missing) == 1 else 'are'} not in {text}" if missing else None
    )
