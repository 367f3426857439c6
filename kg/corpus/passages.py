"""Finding, for a batch of triples, the few passages that are worth reading."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from kg.corpus import counting
from kg.corpus.index import Corpus
from kg.corpus.kernel import Ints
from kg.corpus.language import Language
from kg.corpus.patterns import Pattern
from kg.corpus.phrases import Matcher, Phrases
from kg.corpus.segment import Segment
from kg.corpus.slots import SlotFinder, slot_finder
from kg.corpus.terms import term_phrases
from kg.corpus.windows import OBJECT, PATTERN, SUBJECT, WORDING, best_windows
from kg.model import RELATIONS

# In tokens. What is this short is read whole, which also lets triples share a passage.
_SHORT_DOCUMENT, _SHORT_PARAGRAPH, _TINY_PARAGRAPH = 330, 170, 45
_LONGEST = 1800  # characters of a passage
_BY_WORDS = 0.9  # the share of a name that its words make when they do not stand together
_WORTH_READING = 0.2  # of the best passage's score
_WORD = re.compile(r"\d+(?:[.,]\d+)+|[^\W_]+")
_INT = pl.Int32


class Query(NamedTuple):
    subject: tuple[str, ...]
    """The names under which to seek it."""
    relation: str
    object: tuple[str, ...]
    wording: str = ""
    """The relation's words, or a sentence that stands for the triple."""
    documents: tuple[str, ...] = ()
    """Files' names or records' ids. With none, the whole corpus is searched."""


class Passage(NamedTuple):
    sentences: list[str]
    """With the white space after each, so that together they are the text word for word."""
    document: str
    place: str | None
    both: bool
    """Whether it names both ends."""
    forward: bool
    """Whether a pattern of the relation leads from the subject to the object."""
    backward: bool

    @property
    def text(self) -> str:
        return "".join(self.sentences).strip()


@dataclass
class Retrieved:
    passages: list[Passage] = field(default_factory=list)
    """The best first."""
    seen: tuple[bool, bool] = (False, False)
    """Whether the text that was searched names the subject, and the object."""
    searched: bool = False
    """False if none of the query's documents is in the corpus."""


@dataclass(frozen=True)
class _Plan:
    phrases: Phrases
    parts: pl.DataFrame
    rules: pl.DataFrame
    documents: pl.DataFrame
    finder: SlotFinder
    relations: pl.Series
    """Of the finder's patterns."""
    pairs: pl.DataFrame
    """The whole names of each query's ends, as `x` and `y`, in both directions."""


def retrieve(
    corpus: Corpus, queries: Sequence[Query], patterns: Sequence[Pattern], each: int
) -> list[Retrieved]:
    """Up to `each` passages a query. A sentence in which one of `patterns` joins the ends comes first."""
    plan, results = _plan(queries, patterns, corpus.language), [Retrieved() for _ in queries]
    best, seen, searched = None, np.zeros((len(queries), 2), np.float32), np.zeros(len(queries), np.bool_)
    parts = corpus.map(_candidates, plan, 2 * each, description="Finding passages")
    for segment, (windows, shares, scoped) in zip(corpus.catalogue, parts, strict=True):
        windows = windows.with_columns(segment=pl.lit(segment["name"]))
        best = _leading(windows if best is None else pl.concat([best, windows]), 2 * each)
        seen, searched[scoped] = np.maximum(seen, shares), True
    for result, shares, was in zip(results, (seen >= 0.5).tolist(), searched.tolist(), strict=True):
        result.seen, result.searched = tuple(shares), was
    if best is None or best.is_empty():
        return results
    best = best.filter(
        pl.col("score") >= _WORTH_READING * pl.col("score").max().over("query")
    ).with_row_index("rank")
    quoted = pl.concat(
        part for part in corpus.map(_quoted, best, description="Fetching passages") if part.height
    )
    for query, sentences, *rest in quoted.sort("rank").select("query", *Passage._fields).iter_rows():
        passage, kept = Passage(_shortened(sentences, queries[query]), *rest), results[query].passages
        if len(kept) < each and not any(passage.text in other.text for other in kept):
            kept.append(passage)
    return results


def _leading(windows: pl.DataFrame, each: int) -> pl.DataFrame:
    ranked = windows.sort("query", -pl.col("score"), "length", maintain_order=True)
    return ranked.filter(pl.int_range(pl.len()).over("query") < each)


def _words(text: str, language: Language) -> dict[str, float]:
    """The content words' shares. A long word says more than a short one, and a name's last says most."""
    words = [word if word.isupper() and not text.isupper() else word.lower() for word in _WORD.findall(text)]
    weights = {
        w: 8.0 if w[0].isdigit() else min(len(w), 8.0) for w in words if w not in language.function_words
    }
    if words and words[-1] in weights:
        weights[words[-1]] *= 1.5
    total = sum(weights.values())
    return {word: weight / total for word, weight in list(weights.items())[:60]}


def _parts(query: Query, language: Language) -> Iterator[tuple[str, int, float]]:
    for role, names in ((SUBJECT, query.subject), (OBJECT, query.object)):
        yield from ((name, role, 1.0) for name in names)
        if len(_WORD.findall(names[0])) > 1:
            yield from ((word, role, _BY_WORDS * share) for word, share in _words(names[0], language).items())
    words = _words(query.wording, language)
    yield from ((word, WORDING, share * min(len(words), 6) ** 1.3) for word, share in words.items())


def _rule(query: Query) -> tuple[float, float, float]:
    """How many sentences back an end may be, and the least shares of the subject and the object.

    An object may be missing where it could be written otherwise, or where the text gives another value.
    """
    if query.documents:
        return 4, 0, 0
    return (1, 0.55, 0.55) if query.relation in RELATIONS else (4, 0.35, 0)


def _plan(queries: Sequence[Query], patterns: Sequence[Pattern], language: Language) -> _Plan:
    parts = pl.DataFrame(
        [(number, *part) for number, query in enumerate(queries) for part in _parts(query, language)],
        {"query": _INT, "text": pl.String, "role": _INT, "weight": pl.Float32},
        orient="row",
    )
    texts = parts["text"].unique(maintain_order=True)
    parts = parts.with_columns(
        phrase=pl.col("text").replace_strict(texts, range(len(texts)), return_dtype=_INT)
    )
    names = parts.filter(weight=1).with_columns(
        relation=pl.lit(pl.Series([q.relation for q in queries])).gather("query")
    )
    pairs = names.filter(role=SUBJECT).join(names.filter(role=OBJECT), on="query")
    pairs = pairs.select("query", "relation", x="phrase", y="phrase_right")
    return _Plan(
        term_phrases(texts, language),
        parts.drop("text"),
        pl.DataFrame(
            list(map(_rule, queries)), dict.fromkeys(("reach", "subject", "object"), pl.Float32), orient="row"
        ),
        pl.DataFrame(
            [(number, name) for number, query in enumerate(queries) for name in query.documents],
            {"query": _INT, "name": pl.String},
            orient="row",
        ),
        slot_finder(tuple(patterns), language),
        pl.Series("relation", [pattern.relation for pattern in patterns], pl.String),
        pl.concat([pairs.with_columns(forward=True), pairs.with_columns(x="y", y="x", forward=False)]),
    )


def _bounds(segment: Segment, unit: str, numbers: Ints) -> tuple[Ints, Ints]:
    """The first sentence of each of these paragraphs or documents, and the one after its last."""
    units = segment.units(unit)
    begins, ends = (np.searchsorted(units, numbers, side).astype(np.int32) for side in ("left", "right"))
    return begins, ends


def _spans(segment: Segment, plan: _Plan) -> pl.DataFrame:
    """The sentences that each query may use, from `begin` to `end`, and whether it `named` them."""
    everywhere = pl.select(query=pl.int_range(plan.rules.height, dtype=_INT)).join(
        plan.documents, "query", "anti"
    )
    everywhere = everywhere.with_columns(
        begin=pl.lit(0, _INT), end=pl.lit(len(segment.starts) - 1, _INT), named=False
    )
    if plan.documents.is_empty():
        return everywhere
    file = pl.col("source").str.replace(r"^.*[/\\]", "")
    names = ("id", "source", pl.col("source") + "#" + pl.col("id"), file, file.str.replace(r"\.\w+$", ""))
    known = segment.documents.select(name=pl.concat_list(names)).with_row_index("document").explode("name")
    # A file may be named by a longer path than the one that it was loaded under.
    name = pl.col("name")
    asked = plan.documents.with_columns(
        pl.when(name.is_in(known["name"].implode()))
        .then(name)
        .otherwise(name.str.extract(r"[/\\]([^/\\]+\.\w+)$"))
    )
    named = asked.join(known, on="name").unique(["query", "document"]).sort("query", "document")
    begins, ends = _bounds(segment, "document", named["document"].to_numpy())
    named = named.select("query").with_columns(begin=begins, end=ends, named=True)
    return pl.concat([everywhere, named.filter(pl.col("begin") < pl.col("end"))])


def _pattern_hits(matcher: Matcher, plan: _Plan) -> pl.DataFrame:
    rows = counting.fillers(matcher, plan.finder, matcher.sentences())
    x, y = (rows[side] for side in counting.joints(rows).T)
    hits = pl.DataFrame(
        {"x": x[:, counting.TERM], "y": y[:, counting.TERM], "sentence": x[:, counting.IN_SENTENCE]}
    )
    return (
        hits.with_columns(plan.relations.gather(x[:, counting.PATTERN]))
        .join(plan.pairs, on=["x", "y", "relation"])
        .group_by("query", "sentence")
        .agg(forward=pl.col("forward").any(), backward=(~pl.col("forward")).any())
    )


def _candidates(segment: Segment, plan: _Plan, each: int) -> tuple[pl.DataFrame, np.ndarray, np.ndarray]:
    """The best windows, the shares of the ends that were seen, and the queries that searched here."""
    spans, matcher = _spans(segment, plan), plan.phrases.bind(segment)
    hits = _pattern_hits(matcher, plan)
    # A query's hits in one direction are the postings of one more phrase.
    phrase = plan.phrases.count + 2 * pl.col("query") + pl.col("forward").cast(_INT)
    cues = hits.select(
        "query", "sentence", role=pl.lit(PATTERN, _INT), phrase=phrase, weight=1.0 + pl.col("forward")
    )
    postings = pl.concat(
        [matcher.occurrences().drop("end"), cues.select("phrase", "sentence", position=0)],
        how="vertical_relaxed",
    )
    parts = pl.concat([plan.parts, cues.select(plan.parts.columns).unique()], how="vertical_relaxed")
    windows, seen = best_windows(segment, postings, parts, spans, plan.rules, each)
    # A short document that a triple names is read even if it shares no word with it.
    short = segment.starts[spans["end"]] - segment.starts[spans["begin"]] <= _SHORT_DOCUMENT
    whole = spans.filter("named", pl.Series(short)).select("query", first="begin", last="begin", score=1e-3)
    windows = pl.concat([windows, whole], how="diagonal_relaxed").fill_null(0)
    windows = _widened(segment, windows, windows["query"].is_in(plan.documents["query"].implode()).to_numpy())
    return (
        windows.join(
            hits,
            left_on=["query", "anchor"],
            right_on=["query", "sentence"],
            how="left",
            maintain_order="left",
        )
        .group_by("query", "first", "last", "length", maintain_order=True)
        .agg(
            pl.col("forward", "backward").any(),
            pl.col("score").max().cast(pl.Float32),
            both=pl.min_horizontal(pl.col("subject").max(), pl.col("object").max()) >= 0.5,
        ),
        seen,
        spans["query"].to_numpy(),
    )


def _widened(segment: Segment, windows: pl.DataFrame, named: np.ndarray) -> pl.DataFrame:
    """Take in the context. Where a triple names its document, there is time to read more of it."""
    first, last = windows["first"].to_numpy(), windows["last"].to_numpy()
    starts, paragraphs = segment.starts, segment.units("paragraph")
    top, bottom = _bounds(segment, "document", segment.units("document")[last])
    begin, end = (
        _bounds(segment, "paragraph", paragraphs[first])[0],
        _bounds(segment, "paragraph", paragraphs[last])[1],
    )
    choices = [
        named & (starts[bottom] - starts[top] <= _SHORT_DOCUMENT),
        starts[end] - starts[begin] <= np.where(named, _SHORT_PARAGRAPH, _TINY_PARAGRAPH),
        named,
    ]
    first = np.select(choices, [top, begin, np.maximum(first - 2, begin)], first)
    after = np.select(choices, [bottom, end, np.minimum(last + 2, end)], last + 1)
    return windows.with_columns(anchor="last").with_columns(
        first=first, last=after - 1, length=starts[after] - starts[first]
    )


def _quoted(segment: Segment, windows: pl.DataFrame) -> pl.DataFrame:
    windows = windows.filter(segment=segment.name)
    if windows.is_empty():
        return windows
    runs = windows.select(pl.int_ranges("first", pl.col("last") + 1, dtype=_INT)).to_series()
    distinct = runs.explode().unique().sort()
    texts = segment.sentence_texts(distinct.to_numpy(), stripped=False)
    first = windows["first"].to_numpy()
    where = segment.whereabouts(first)
    where = where.with_columns(segment.documents["id"].gather(segment.units("document")[first]))
    return windows.with_columns(
        sentences=runs.list.eval(pl.element().replace_strict(distinct, texts)),
        document=where["id"].fill_null(where["source"]),
        place=where.select(
            pl.coalesce("place", pl.when(pl.col("id").is_not_null()).then("title"))
        ).to_series(),
    )


def _shortened(sentences: list[str], query: Query) -> list[str]:
    """Of a passage that is too long, as a table on one line is, the part where the ends are closest."""
    text = "".join(sentences)
    if len(text) <= _LONGEST:
        return sentences
    found = sorted(
        (match.start(), role)
        for role, names in enumerate((query.subject, query.object))
        for match in re.finditer("|".join(map(re.escape, names)), text, re.IGNORECASE)
    )
    gaps = [(b - a, (a + b) // 2) for (a, one), (b, other) in pairwise(found) if one != other]
    middle = min(gaps)[1] if gaps else found[0][0] if found else 0
    begin = text.rfind(" ", 0, max(min(middle - _LONGEST // 2, len(text) - _LONGEST), 0)) + 1
    return [
        re.sub(r" \S*$", "", text[begin : begin + _LONGEST + 40])
        if begin + _LONGEST + 40 < len(text)
        else text[begin:]
    ]
