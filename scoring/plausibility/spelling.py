"""What two terms' own words say: a barn owl is an owl, and IDF may stand for Israeli Defense Force."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kg.corpus import lexicon
from kg.corpus.common_words import CommonWords
from kg.corpus.language import Language
from kg.corpus.terms import term_words
from kg.corpus.tokeniser import hash_lines

_AFFIX = 8  # letters that are compared at each end


class Spelling:
    def __init__(self, names: pl.Series, language: Language, vocabulary: CommonWords) -> None:
        words = term_words(names, language)
        words = words.with_columns(number=vocabulary.numbers_of(hash_lines(lexicon.join_lines(words["key"]))))
        kind, key = pl.col("traits") & lexicon.CLASS, pl.col("key")
        # The core is what stands before a preposition: the head of "angle of incidence" is "angle".
        link = kind.is_in([lexicon.GENITIVE, lexicon.PREPOSITION, lexicon.OPEN]) & (
            pl.int_range(pl.len()) > 0
        )
        words = words.with_columns(core=link.cum_sum().over("term") == 0, content=kind <= lexicon.VERB)
        head = pl.col("key", "number").filter("core")
        terms = words.group_by("term").agg(
            (head.first() if language.head_first else head.last()).name.prefix("head_"),
            text=key.str.join(" "),
            core=key.filter("core").str.join(" "),
            words=key.filter("content").unique(),
            initials=key.filter("content").str.head(1).str.join(""),
            listed=(kind == lexicon.CONJUNCTION).any(),
            negated=(kind == lexicon.NEGATOR).any(),
        )
        self._terms = pl.select(term=pl.int_range(len(names), dtype=pl.Int32)).join(
            terms, on="term", how="left", maintain_order="left"
        )
        self._head_first = language.head_first
        self.heads = self._terms["head_number"].fill_null(0).to_numpy().astype(np.int32)
        """The number of each term's head word."""
        content = words.filter("content")
        self.bags = csr_array(
            (np.ones(content.height, np.float32), (content["term"].to_numpy(), content["number"].to_numpy())),
            (len(names), len(vocabulary)),
        )

    def compare(self, x: NDArray[np.integer], y: NDArray[np.integer]) -> dict[str, NDArray[np.float32]]:
        pairs = self._terms[x].hstack(self._terms[y].select(pl.all().name.prefix("y_")))
        text, other, core = pl.col("text"), pl.col("y_text"), pl.col("core")
        shared = pl.col("words").list.set_intersection("y_words").list.len()
        size, letters = pl.col("words").list.len(), text.str.replace_all(" ", "")
        if self._head_first:
            narrows = text.str.starts_with(other + " ")
        else:
            narrows = core.str.ends_with(" " + other) | ((core == other) & (text != other))
        table = pairs.select(
            words=size.clip(upper_bound=3),
            letters=text.str.len_chars().clip(upper_bound=20),
            narrows=narrows & ~pl.col("negated"),
            same_head=pl.col("head_key") == pl.col("y_head_key"),
            shared_words=shared / size.clip(lower_bound=1),
            starts_with=text.str.starts_with(other) & (other.str.len_chars() > 2),
            ends_with=text.str.ends_with(other) & (other.str.len_chars() > 2),
            same_letters=letters == other.str.replace_all(" ", ""),
            initials=(pl.col("initials") == other) & (size > 1),
            prefix=pl.sum_horizontal(text.str.head(n) == other.str.head(n) for n in range(2, _AFFIX)),
            suffix=pl.sum_horizontal(text.str.tail(n) == other.str.tail(n) for n in range(2, _AFFIX)),
        )
        return {column.name: column.cast(pl.Float32).fill_null(0).to_numpy() for column in table}
