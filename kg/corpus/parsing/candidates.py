"""The terms that a thesaurus may offer: nouns, and noun phrases that recur as a unit."""

from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np
import polars as pl

from kg.corpus.parsing.mentions import Mentions, find_mentions, is_nominal
from kg.corpus.parsing.text import Flags, Ints, ParsedText, spans
from kg.corpus.parsing.tokens import GAPS, Role, Tag
from kg.model import term_name

# Beyond this many, rarer terms add little but memory and time.
MOST_TERMS = 60_000
_MOST_MODIFIERS = 4
# "protection officer" is a fragment: too few of its mentions stand without a further word.
_LEAST_ALONE = 0.1
# "date of birth" is a term and "type of information" is not: the share of the rarer noun's mentions.
_LEAST_COHESION = 0.15
_FORMS_SAMPLED = 100


def least_mentions(text: ParsedText) -> int:
    """How often a term must occur for its contexts to say anything. A small text cannot ask for much."""
    return 2 if len(text) < 50_000 else 3 if len(text) < 500_000 else 5


def candidate_terms(text: ParsedText, vague: Collection[str], least: int) -> tuple[pl.DataFrame, Mentions]:
    """The terms with at least `least` mentions, most frequent first, and their mentions.

    No term has a `vague` word ("such") as modifier.

    Columns: `name`, `text` (the usual written form), `phrase` (keys), `frequency` (in the corpus),
    `mentions` (in distinct sentences), `documents` and `alone` (the share that are a whole noun phrase).
    """
    form = pl.col("form")
    usable = text.words.select(
        form.str.contains(r"^\p{L}[\p{L}\p{M}\d'’-]*$") & ~form.str.to_lowercase().is_in(list(vague))
    ).to_series()
    linker = _usual_linker(text)
    seen = pl.concat(
        _tally(block, first, usable.to_numpy()[block.word], linker) for first, block in text.blocks()
    )
    phrases = (
        seen.group_by("digest")
        .agg(pl.col("count", "alone").sum(), pl.col("start", "end", "nouns").first())
        .filter(pl.col("count") >= least, pl.col("alone") >= (least + 1) // 2)
        .sort("count", "digest", descending=True)
    )
    owner, tokens = spans(phrases["start"].to_numpy(), phrases["end"].to_numpy())
    keys = pl.DataFrame({"owner": owner, "phrase": text.of_words("key", tokens)})
    phrases = phrases.with_columns(keys.group_by("owner", maintain_order=True).agg("phrase")["phrase"])
    mentions = find_mentions(text, phrases["phrase"])
    terms = _described(text, phrases, mentions)
    uses = np.bincount(text.word, minlength=text.words.height) * is_nominal(text.words["tag"].to_numpy())
    noun_counts = np.bincount(text.words["key"], uses, text.keys.height + 1)
    rarer = noun_counts[terms["nouns"].to_numpy()].min(axis=1)  # 0 for a term without a preposition
    terms = (
        terms.filter(
            pl.col("alone") >= _LEAST_ALONE,
            pl.col("mentions") >= pl.Series(rarer * _LEAST_COHESION),
            pl.col("name").str.len_chars() > 1,
        )
        .sort(["mentions", "name"], descending=[True, False])
        .unique("name", keep="first", maintain_order=True)
        .head(MOST_TERMS)
    )
    columns = ["name", "text", "phrase", "frequency", "mentions", "documents", "alone"]
    return terms.select(columns), mentions.of(terms["term"].to_numpy(), phrases.height)


def _usual_linker(text: ParsedText) -> Flags:
    """Which lemmas are the preposition that most often joins nouns: "of", or "de" and its contractions."""
    _, sample = next(text.blocks())
    joins = (sample.role == Role.PREPOSITION) & (sample.role[sample.governor] == Role.COMPLEMENT)
    bare = text.lemmas["text"].str.split(" ").list.first()
    usual = Counter(bare.gather(sample.lemma[joins])).most_common(1)
    return bare.is_in([word for word, _ in usual]).to_numpy()


def _tally(block: ParsedText, first: int, usable: Flags, linker: Flags) -> pl.DataFrame:
    """Each distinct phrase of a block with its counts and one of its places."""
    tallies = []
    for start, end, alone, nouns in _noun_phrases(block, usable, linker):
        digest = np.zeros(len(start), dtype=np.uint64)
        for offset in range((end - start).max(initial=0)):
            on = start + offset < end
            digest[on] = (
                digest[on] * np.uint64(0x9E3779B97F4A7C15)
                + block.key[start[on] + offset].astype(np.uint64)
                + np.uint64(1)
            )
        columns = {"digest": digest, "alone": alone, "start": start + first, "end": end + first}
        tallies.append(pl.DataFrame({**columns, "nouns": pl.Series(nouns, dtype=pl.Array(pl.Int32, 2))}))
    return (
        pl.concat(tallies)
        .group_by("digest")
        .agg(pl.col("alone").sum(), pl.col("start", "end", "nouns").first(), count=pl.len())
    )


def _noun_phrases(text: ParsedText, usable: Flags, linker: Flags) -> Iterator[tuple[Ints, Ints, Flags, Ints]]:
    """Starts, ends, whether each is a whole phrase, and the keys of two nouns that a preposition joins."""
    size = len(text)
    usable = usable & (text.tag != Tag.OTHER)
    has_link = np.zeros(size, dtype=bool)
    has_link[text.governor[text.role == Role.PREPOSITION]] = True
    dependent = (text.role == Role.MODIFIER) | ((text.role == Role.COMPLEMENT) & ~has_link)
    # One more place, at the end, answers for the token before the first and the one after the last.
    modifier, governor = np.append(dependent & usable, False), np.append(text.governor, -1)
    hyphen = np.append(text.gap == GAPS.index("-"), False)
    head = np.flatnonzero(is_nominal(text.tag) & usable)
    start, end = head.copy(), head + 1
    steps = [(np.arange(len(head)), start.copy(), end.copy())]
    for side in ("right", "left"):
        for _ in range(_MOST_MODIFIERS):
            beside = end if side == "right" else start - 1
            grown = np.flatnonzero(modifier[beside] & (governor[beside] >= start) & (governor[beside] < end))
            (end if side == "right" else start)[grown] += 1 if side == "right" else -1
            steps.append((grown, start[grown], end[grown]))
    for which, low, high in steps:
        unbroken = ~hyphen[low - 1] & ~hyphen[high - 1]
        alone = (low == start[which]) & (high == end[which]) & ~dependent[head[which]]
        yield low[unbroken], high[unbroken], alone[unbroken], np.full((unbroken.sum(), 2), -1)
    before = start - 2
    joined = (
        (before >= 0)
        & (text.role[head] == Role.COMPLEMENT)
        & (text.governor[head] == before)
        & (text.role[start - 1] == Role.PREPOSITION)
        & linker[text.lemma[start - 1]]
        & is_nominal(text.tag[before.clip(0)])
        & usable[before.clip(0)]
        & ~hyphen[end - 1]
    )
    before, head = before[joined], head[joined]
    whole = ~(modifier[before - 1] & (governor[before - 1] == before))
    yield before, end[joined], whole, np.column_stack([text.key[before], text.key[head]])


def _described(text: ParsedText, phrases: pl.DataFrame, mentions: Mentions) -> pl.DataFrame:
    sentence = text.sentence_of(mentions.head)
    counts = (
        pl.DataFrame(
            {"term": mentions.term, "document": text.document[sentence], "copies": text.copies[sentence]}
        )
        .group_by("term")
        .agg(
            frequency=pl.col("copies").cast(pl.Int64).sum(),
            mentions=pl.len().cast(pl.Int64),
            documents=pl.col("document").n_unique().cast(pl.Int64),
        )
    )
    return (
        phrases.with_columns(term=pl.int_range(pl.len(), dtype=pl.Int32))
        .join(counts, on="term")
        .join(_usual_forms(text, mentions.sampled(_FORMS_SAMPLED)), on="term")
        .with_columns(alone=(pl.col("alone") / pl.col("mentions")).clip(upper_bound=1))
    )


def _usual_forms(text: ParsedText, mentions: Mentions) -> pl.DataFrame:
    """A capital at the start of a sentence says nothing of how a term is written, so others count first."""
    inside = text.bounds[text.sentence_of(mentions.start)] < mentions.start
    return (
        pl.DataFrame(
            {"term": mentions.term, "inside": inside, "text": text.written(mentions.start, mentions.end)}
        )
        .group_by("term", "text")
        .agg(pl.col("inside").sum(), count=pl.len())
        .sort("inside", "count", "text", descending=True)
        .unique("term", keep="first")
        .select("term", "text", name=term_name(pl.col("text")))
    )
