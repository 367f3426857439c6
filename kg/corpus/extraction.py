"""Reading triples off the precise patterns, without a parser.

Counting asks whether a given term could fill a slot. Here the term is unknown, so a phrase is taken only
where its bounds and its role leave little doubt.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kg.corpus import lexicon, slots
from kg.corpus.concordance import cut
from kg.corpus.index import Corpus
from kg.corpus.kernel import Ints
from kg.corpus.language import Language
from kg.corpus.lexicon import (
    AUXILIARY,
    CAPITAL,
    COMMA,
    DETERMINER,
    GENITIVE,
    GERUND,
    JOINED,
    NOUN,
    PARTICIPLE,
    PLURAL,
    PREPOSITION,
    VERB,
)
from kg.corpus.patterns import Pattern, Slot
from kg.corpus.phrases import SENTENCE, Phrases
from kg.corpus.segment import Segment
from kg.corpus.terms import term_keys, term_phrases
from kg.model import term_name

MAX_WORDS = 5
ENDS = ("subject", "object")

Flags = NDArray[np.bool_]

_WORD = r"\p{L}[\p{L}\p{M}\d]*(?:[-‐‑'’][\p{L}\p{M}\d]+)*"
_MODIFIERS = 3


def statements(corpus: Corpus) -> pl.DataFrame:
    """A row for each distinct triple that the precise patterns state, the best supported first.

    `subject` and `object` are written as they most often are, and each has a `_key`. `support` is the
    number of distinct sentences; `segment` and `sentence` place the shortest of them for `sentences_of`.
    """
    patterns = corpus.language.precise
    parts = corpus.map(
        _stated, patterns, slots.SlotFinder(patterns, corpus.language), description="Extracting"
    )
    found = pl.concat(part.with_columns(segment=number) for number, part in enumerate(parts))
    # A capital at the start of a sentence says nothing of how a term is written.
    spellings = (
        pl.concat(found.select(key=f"{end}_key", text=end, inside=f"{end}_inside") for end in ENDS)
        .group_by("key", "text")
        .agg(pl.col("inside").sum(), count=pl.len())
        .sort("inside", "count", "text", descending=True)
        .unique("key", keep="first")
    )
    return (
        found.sort("length", "digest")
        .group_by("subject_key", "relation", "object_key")
        .agg(pl.first("segment", "sentence"), support=pl.col("digest").n_unique().cast(pl.Int64))
        .with_columns(
            pl.col(f"{end}_key")
            .replace_strict(spellings["key"], spellings["text"], return_dtype=pl.String)
            .alias(end)
            for end in ENDS
        )
        .sort(-pl.col("support"), "subject_key", "relation", "object_key")
    )


def compounds(corpus: Corpus, names: pl.Series, most: int) -> pl.DataFrame:
    """The `most` frequent whole phrases that add modifiers to one of `names`: `key`, `text` and `mentions`.

    Corpora repeat themselves, so mentions between the same words count once in a segment.
    """
    found = pl.concat(
        corpus.map(_compounds, term_phrases(names, corpus.language), most, description="Searching")
    )
    return (
        found.sort("mentions", "text", descending=True)
        .group_by("key")
        .agg(pl.first("text"), pl.sum("mentions"))
        .sort(-pl.col("mentions"), pl.col("text").str.count_matches(" "), "key")
        .head(most)
    )


def sentences_of(corpus: Corpus, rows: pl.DataFrame) -> pl.Series:
    """The text at each row's `segment` and `sentence`; null where those are."""
    texts = pl.repeat(None, rows.height, dtype=pl.String, eager=True).alias("sentence")
    places = rows.select("segment", "sentence").with_row_index().drop_nulls().sort("sentence")
    for (number,), part in places.group_by("segment"):
        found = corpus.segments[number].sentence_texts(part["sentence"].to_numpy())
        texts.scatter(part["index"], found.str.slice(0, 1000))
    return texts


class _Text:
    """What stands at given positions of a segment, each seen from within its own sentence."""

    def __init__(self, segment: Segment, sentences: Ints) -> None:
        self._segment = segment
        self.first, self.stop = segment.starts[sentences], segment.starts[sentences + 1]

    def _at(self, of_form: NDArray[np.generic], at: Ints, outside: int) -> Ints:
        inside = (self.first <= at) & (at < self.stop)
        return np.where(inside, of_form[self._segment.tokens[np.where(inside, at, 0)]], outside)

    def has(self, trait: int, at: Ints) -> Flags:
        return self._at(self._segment.traits, at, 0) & trait > 0

    def kind(self, at: Ints) -> Ints:
        """The class of each token; the first half of a compound is a noun."""
        kinds = self._at(self._segment.traits, at, lexicon.MARK) & lexicon.CLASS
        return np.where(self.has(JOINED, at + 1) & (kinds != lexicon.MARK), NOUN, kinds)

    def among(self, words: Sequence[str], at: Ints) -> Flags:
        """Whether each token is one of `words`, in either number."""
        keys, forms = self._segment.keys
        wanted = lexicon.hashed(pl.Series(words, dtype=pl.String), self._segment.language)[0]
        listed = np.zeros(len(forms), np.bool_)
        for low, high in zip(keys.searchsorted(wanted), keys.searchsorted(wanted, "right"), strict=True):
            listed[forms[low:high]] = True
        return self._at(listed, at, 0) > 0


def _stated(segment: Segment, patterns: Sequence[Pattern], finder: slots.SlotFinder) -> pl.DataFrame:
    phrases = _whole_phrases(segment, patterns, finder.fills(segment))
    pairs = phrases.filter(side=0).join(phrases.filter(side=1), on="occurrence", suffix="_y")
    spans = np.sort(pairs.select("begin", "end", "begin_y", "end_y").to_numpy(), axis=1)
    parts = pl.DataFrame(
        cut(segment, pairs["sentence"].to_numpy(), spans) if pairs.height else [],
        dict.fromkeys(("before", "first", "between", "second", "after"), pl.String),
        orient="row",
    )
    in_order, whole = pl.col("begin") < pl.col("begin_y"), pl.concat_str(parts.columns)
    found = (
        pairs.hstack(parts)
        .select(
            "sentence",
            relation=pl.lit(pl.Series([p.relation for p in patterns], dtype=pl.String)).gather("pattern"),
            subject=pl.when(in_order).then("first").otherwise("second"),
            object=pl.when(in_order).then("second").otherwise("first"),
            subject_inside="inside",
            object_inside="inside_y",
            digest=whole.hash(),
            length=whole.str.len_bytes(),
        )
        .filter(_is_term(pl.col(end)) for end in ENDS)
    )
    keys = {f"{end}_key": _keys(found[end], segment.language) for end in ENDS}
    return found.with_columns(**keys).filter(pl.col("subject_key") != pl.col("object_key"))


def _compounds(segment: Segment, heads: Phrases, most: int) -> pl.DataFrame:
    language, found = segment.language, heads.bind(segment).occurrences()
    text, begin = _Text(segment, found["sentence"].to_numpy()), found["position"].to_numpy()
    end = begin + (length := heads.lengths[found["phrase"].to_numpy()])
    for _ in range(_MODIFIERS):
        if language.head_first:
            end = end + (text.kind(end) <= PARTICIPLE)
        else:
            begin = begin - (text.kind(begin - 1) <= PARTICIPLE)
    # After anything else the first word could be a verb, and what something "is a" is made up on the spot.
    opened = np.isin(text.kind(begin - 1), [DETERMINER, GENITIVE, PREPOSITION]) & (
        text.kind(begin - 2) != AUXILIARY
    )
    keep = (
        (end - begin > length)
        & (end - begin <= MAX_WORDS)
        & opened
        & (text.kind(end) > PARTICIPLE)
        & ~text.among(language.extraction["before_verbs"], begin - 1)
        & _is_plain(text, language, begin, end)
    )
    begin, end = begin[keep], end[keep]
    tokens = segment.tokens.take(begin[:, None] + np.arange(-1, MAX_WORDS + 1), mode="clip")
    words = pl.DataFrame(tokens[:, 1:-1], orient="row").select(
        pl.when(pl.Series(end - begin > offset)).then(pl.nth(offset)) for offset in range(MAX_WORDS)
    )
    counted = (
        words.with_columns(
            around=pl.Series(tokens[:, 0].astype(np.int64) << 32 | segment.tokens.take(end, mode="clip"))
        )
        .group_by(words.columns)
        .agg(mentions=pl.col("around").n_unique().cast(pl.Int64))
        .sort(-pl.col("mentions"), *words.columns)
        .head(2 * most)
    )
    forms = (pl.lit(segment.forms).gather(pl.col(column)) for column in words.columns)
    phrases = counted.select(
        "mentions",
        text=pl.concat_str(forms, separator=" ", ignore_nulls=True).str.replace_all(" ([-‐‑])", "$1"),
    ).filter(_is_term(pl.col("text")))
    return phrases.with_columns(key=_keys(phrases["text"], language))


def _is_term(text: pl.Expr) -> pl.Expr:
    return text.str.contains(f"^{_WORD}(?: {_WORD})*$") & text.str.len_chars().is_between(2, 100)


def _keys(texts: pl.Series, language: Language) -> pl.Series:
    return term_keys(pl.select(term_name(pl.lit(texts))).to_series(), language)


def _whole_phrases(segment: Segment, patterns: Sequence[Pattern], fills: Ints) -> pl.DataFrame:
    """The fills that are surely a whole term, with their bounds mended."""
    language, text = segment.language, _Text(segment, fills[:, SENTENCE])
    begin, end, side, pattern = (fills[:, c] for c in (slots.BEGIN, slots.END, slots.SIDE, slots.PATTERN))
    shapes = np.array(
        [(p.subject_first, p.relation == "is_a", p.left == Slot.SUBJECT) for p in patterns], bool
    )
    subject_first, is_a, has_verb = shapes.reshape(-1, 3)[pattern].T
    left, is_class = subject_first == (side == 0), is_a & (side == 1)
    quantities = language.extraction["quantities"]

    for _ in range(2):  # "two herbs"
        begin = begin + (
            text.among(quantities, begin) & is_class & (end - begin > 1) & ~text.has(JOINED, begin + 1)
        )
    if not language.head_first:
        end = np.where(left, end, _first_plural(text, begin, end))

    # "The leaves of trees such as oaks" and "sources of iron such as beans" look alike, so neither is taken.
    link = begin - 1 - (text.kind(begin - 1) == DETERMINER)
    governed = left & (text.kind(link) == GENITIVE) & ~(is_class & text.among(quantities, link - 1))
    keep = ~governed & _is_plain(text, language, begin, end)
    linked = text.kind(end) == GENITIVE
    stop = _run_end(text, end + 1)
    keep &= ~linked | (
        (~is_class | ~left & language.head_first)
        & _is_plain(text, language, end + 1, stop)
        & (text.kind(stop) != GENITIVE)
    )
    end = np.where(linked, stop, end)
    keep &= (end - begin <= MAX_WORDS) & np.where(
        left, _opens_cleanly(text, language, begin, end, has_verb), _closes_cleanly(text, end)
    )
    columns = {
        "occurrence": slots.OCCURRENCE,
        "pattern": slots.PATTERN,
        "side": slots.SIDE,
        "rank": slots.RANK,
    }
    phrases = pl.DataFrame({name: fills[:, column] for name, column in columns.items()}).with_columns(
        sentence=fills[:, SENTENCE],
        begin=begin,
        end=end,
        inside=begin > text.first,
        keep=keep,
        found=fills[:, slots.BEGIN],
        opens=left & ~has_verb & (link < text.first),
        runs_on=~left & (end - begin > 1) & (end == fills[:, slots.END]) & ~_before_verb(text, begin, end),
    )
    slot = ("occurrence", "side")
    # "Herbs such as dill hate frost": a sentence that the pattern opens has its verb after the list, or in it.
    holds_verb = pl.col("runs_on") & pl.col("opens").any().over("occurrence")
    return (
        phrases.filter(
            "keep",
            ~(holds_verb & (pl.col("rank") == pl.col("rank").max().over(slot))),
            pl.col("found") == pl.col("found").min().over(*slot, "rank") if language.head_first else True,
        )
        .sort(*slot, "rank", "end")
        .unique([*slot, "rank"], keep="first", maintain_order=True)
    )


def _run_end(text: _Text, at: Ints) -> Ints:
    for _ in range(MAX_WORDS):
        at = at + (text.kind(at) <= GERUND)
    return at


def _first_plural(text: _Text, begin: Ints, end: Ints) -> Ints:
    """Modifiers are singular, so in "weeds hate frost" the phrase ends at the plural."""
    for offset in range(MAX_WORDS):
        at = begin + offset
        plural = text.has(PLURAL, at) & ~text.has(CAPITAL, at) & ~text.has(JOINED, at + 1)
        end = np.where(plural & (at < end), at + 1, end)
    return end


def _is_plain(text: _Text, language: Language, begin: Ints, end: Ints) -> Flags:
    """Whether each phrase is nouns and their modifiers alone, and names something in particular."""
    lists = language.extraction
    head = begin if language.head_first else end - 1
    plain = (end > begin) & (text.kind(head) <= GERUND) & ~text.among(lists["quantities"], begin)
    plain &= ~text.among(lists["quantities"], head) & ~(
        (end - begin == 1) & text.among(lists["generic"], head)
    )
    for offset in range(MAX_WORDS):
        at = begin + offset
        fits = text.kind(at) <= (PARTICIPLE if offset == 0 or language.head_first else GERUND)
        fits &= ~text.among(language.words["vague"], at) | text.has(CAPITAL, at) & text.has(CAPITAL, at + 1)
        if not language.head_first:
            fits &= ~text.has(PLURAL, at) | text.has(CAPITAL, at) & text.has(CAPITAL, at + 1) | (at == head)
        plain &= fits | (at >= end)
    return plain


def _opens_cleanly(text: _Text, language: Language, begin: Ints, end: Ints, subject: Flags) -> Flags:
    """Whether a phrase before its pattern starts with no verb, and is no one's possession."""
    before, single = text.kind(begin - 1), end - begin == 1
    after_article = (before == DETERMINER) | (begin == text.first)
    verbal = text.among(language.extraction["before_verbs"], begin - 1) & ~single & ~subject
    verbal |= (text.kind(begin) != NOUN) & ~single & ~after_article
    return ~verbal & (before != lexicon.POSSESSIVE)


def _closes_cleanly(text: _Text, end: Ints) -> Flags:
    return text.kind(end) != lexicon.POSSESSIVE


def _before_verb(text: _Text, begin: Ints, end: Ints) -> Flags:
    """Whether a verb or a pause follows each phrase, or else it is a name, so that no verb hides in it."""
    return np.isin(text.kind(end), [VERB, AUXILIARY, COMMA, lexicon.CLOSE]) | text.has(CAPITAL, end - 1)
