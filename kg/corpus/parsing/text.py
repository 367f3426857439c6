"""The parsed corpus as flat arrays, with each distinct sentence once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kg.corpus import lexicon
from kg.corpus.language import Language
from kg.corpus.parsing.tokens import GAPS

Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

# Work on this many tokens at a time, so that temporary arrays stay small beside the text itself.
BLOCK = 500_000


def spans(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Every position from each start up to its end, after the number of the span that it is in."""
    lengths = ends - starts
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (starts - (np.cumsum(lengths) - lengths))[owner]


@dataclass(frozen=True)
class ParsedText:
    """Tokens are numbered through the whole text. Each points to a row of `words`."""

    words: pl.DataFrame  # form, tag, letter case, and the numbers of its lemma and its key
    lemmas: pl.DataFrame  # text, sorted
    keys: pl.DataFrame  # text, sorted: what a word shares with its plural and its other letter cases
    word: Ints
    role: Ints
    head: Ints  # relative
    gap: Ints
    bounds: Ints  # where each sentence starts, then the end
    document: Ints  # by sentence
    copies: Ints  # by sentence: how often the corpus has it

    def __len__(self) -> int:
        return len(self.word)

    @cached_property
    def tag(self) -> Ints:
        return self.of_words("tag")

    @cached_property
    def lemma(self) -> Ints:
        return self.of_words("lemma")

    @cached_property
    def key(self) -> Ints:
        return self.of_words("key")

    @cached_property
    def sentence(self) -> Ints:
        return np.repeat(np.arange(len(self.copies), dtype=np.int32), np.diff(self.bounds))

    @cached_property
    def governor(self) -> Ints:
        """The position of each token's head."""
        return np.arange(len(self)) + self.head

    def of_words(self, column: str, tokens: Ints | slice = slice(None)) -> Ints:
        """A column of `words`, for some tokens or all."""
        return self.words[column].to_numpy()[self.word[tokens]]

    def sentence_of(self, tokens: Ints) -> Ints:
        return np.searchsorted(self.bounds, tokens, side="right") - 1

    def only(self, sentences: Ints) -> "ParsedText":
        """These sentences alone, with their tokens numbered afresh."""
        starts, ends = self.bounds[sentences], self.bounds[sentences + 1]
        _, tokens = spans(starts, ends)
        return replace(
            self,
            **{name: getattr(self, name)[tokens] for name in ("word", "role", "head", "gap")},
            bounds=np.append(0, np.cumsum(ends - starts)),
            document=self.document[sentences],
            copies=self.copies[sentences],
        )

    def blocks(self) -> Iterator[tuple[int, "ParsedText"]]:
        """The text in parts of whole sentences, each after the position of its first token."""
        firsts = np.unique(self.sentence_of(np.arange(0, len(self), BLOCK)))
        for first, end in zip(firsts, [*firsts[1:], len(self.copies)], strict=False):
            yield int(self.bounds[first]), self.only(np.arange(first, end))

    def sentences(self, numbers: Ints) -> pl.Series:
        return self.written(self.bounds[numbers], self.bounds[numbers + 1])

    def written(self, starts: Ints, ends: Ints) -> pl.Series:
        """Each span as the corpus has it."""
        owner, tokens = spans(starts, ends)
        gaps = pl.Series(GAPS).gather(np.where(tokens == ends[owner] - 1, 0, self.gap[tokens]))
        pieces = pl.DataFrame({"owner": owner, "text": self.words["form"].gather(self.word[tokens]) + gaps})
        return pieces.group_by("owner", maintain_order=True).agg(pl.col("text").str.join(""))["text"]


def word_keys(forms: pl.Series, language: Language) -> pl.Series:
    """What each word shares with its plural and with its other letter cases, as in the corpus index."""
    return lexicon.analyse(forms, language)["key"]


def assemble(tokens: pl.LazyFrame, sentences: pl.DataFrame, language: Language) -> ParsedText:
    """Lay cached `tokens` out in the order of `sentences` (`key`, `document`, `copies`)."""
    analysis = ["form", "lemma", "tag"]
    words = tokens.select(analysis).unique().collect(engine="streaming").sort(analysis)
    numbered = (
        tokens.join(words.lazy().with_row_index("word"), on=analysis, maintain_order="left")
        .select("key", pl.col("word").cast(pl.Int32), "role", "head", "gap")
        .collect(engine="streaming")
    )
    runs = numbered["key"].rle().struct.unnest().select(key="value", len="len", end=pl.col("len").cum_sum())
    sentences = sentences.join(runs, on="key", maintain_order="left")
    ends = sentences["end"].cast(pl.Int64).to_numpy()
    lengths = sentences["len"].cast(pl.Int64).to_numpy()
    _, order = spans(ends - lengths, ends)
    analysed = lexicon.analyse(words["form"], language)
    words = words.with_columns(key=analysed["key"], case=analysed["traits"] & lexicon.CASE)
    return ParsedText(
        words=words.with_columns(pl.col("lemma", "key").rank("dense").cast(pl.Int32) - 1),
        lemmas=words.select(text=pl.col("lemma").unique().sort()),
        keys=words.select(text=pl.col("key").unique().sort()),
        **{name: numbered[name].to_numpy()[order] for name in ("word", "role", "head", "gap")},
        bounds=np.append(0, np.cumsum(lengths)),
        document=sentences["document"].to_numpy(),
        copies=sentences["copies"].to_numpy(),
    )
