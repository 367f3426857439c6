"""Finding where any phrases stand in the parsed text, all in one pass."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from kg.corpus.language import Language
from kg.corpus.parsing.text import Flags, Ints, ParsedText, spans, word_keys
from kg.corpus.parsing.tokens import Tag
from kg.model import ACRONYM

_PIECE = re.compile(r"['’]s\b|\w+|[^\w-]")
# A word that is a noun in a smaller share of its uses ("collect") is one only by the tagger's mistake.
_TAGGER_ERRORS = 0.05


@dataclass(frozen=True)
class Mentions:
    """Spans of tokens, in the order of their heads; of those with one head, the longest is last."""

    term: Ints
    start: Ints
    end: Ints
    head: Ints  # the token through which the span joins its sentence

    def __len__(self) -> int:
        return len(self.term)

    def __getitem__(self, which: Ints | Flags | slice) -> "Mentions":
        return Mentions(self.term[which], self.start[which], self.end[which], self.head[which])

    def of(self, chosen: Ints, terms: int) -> "Mentions":
        """The mentions of the `chosen` among so many `terms`, which are numbered afresh in that order."""
        numbers = np.full(terms, -1, dtype=np.int32)
        numbers[chosen] = np.arange(len(chosen))
        term = numbers[self.term]
        return Mentions(term, self.start, self.end, self.head)[term >= 0]

    def sampled(self, most: int) -> "Mentions":
        """At most `most` mentions of each term, evenly spread."""
        turn, term = pl.int_range(pl.len()).over("term"), pl.DataFrame({"term": self.term})
        return self[term.select(turn % (pl.len().over("term") // most + 1) == 0).to_series().to_numpy()]

    def moved(self, by: Ints) -> "Mentions":
        return Mentions(self.term, self.start + by, self.end + by, self.head + by)


def is_nominal(tag: Ints) -> Flags:
    return np.asarray((tag == Tag.NOUN) | (tag == Tag.NAME))


def phrases_of(names: pl.Series, text: ParsedText, language: Language) -> pl.Series:
    """Each name as a list of the text's keys; null where the text lacks one of its words.

    spaCy splits each stretch between spaces by itself, so one that the text never has whole is in pieces.
    """

    def numbers(words: pl.Series) -> pl.Series:
        known = text.keys["text"]
        keys = word_keys(words, language)
        places = known.search_sorted(keys).clip(0, max(len(known) - 1, 0))
        found = pl.DataFrame({"place": places.cast(pl.Int32), "same": known.gather(places) == keys})
        return found.select(pl.when("same").then("place")).to_series()

    stretches = [name.lower().split() for name in names]
    distinct = pl.Series(sorted({stretch for name in stretches for stretch in name}), dtype=pl.String)
    whole = set(distinct.filter(numbers(distinct).is_not_null()))
    split = [[p for s in name for p in ([s] if s in whole else _PIECE.findall(s))] for name in stretches]
    pieces = pl.Series(sorted({piece for name in split for piece in name}), dtype=pl.String)
    number = dict(zip(pieces, numbers(pieces), strict=True))
    phrases = ([number[piece] for piece in name] for name in split)
    return pl.Series([p if p and None not in p else None for p in phrases], dtype=pl.List(pl.Int32))


def find_mentions(text: ParsedText, phrases: pl.Series, names: pl.Series | None = None) -> Mentions:
    """Where each phrase stands. A word that is used as a noun counts only as one.

    A phrase counts however it was tagged, and an acronym only in capitals.
    """
    term, start = _matches(text, phrases)
    end = start + phrases.list.len().fill_null(0).to_numpy().astype(np.int32)[term]
    found = Mentions(term, start, end, _heads(text, start, end))
    if names is not None:
        capitals = text.words["form"].str.contains(f"^{ACRONYM}s?$").to_numpy()
        found = found[
            ~names.str.contains(f"^{ACRONYM}$").to_numpy()[found.term] | capitals[text.word[found.start]]
        ]
    nominal = is_nominal(text.of_words("tag", found.head))
    nominal |= found.end - found.start > 1
    uses, as_noun = (
        np.bincount(terms, minlength=len(phrases)) for terms in (found.term, found.term[nominal])
    )
    found = found[nominal | (as_noun < _TAGGER_ERRORS * uses)[found.term]]
    return found[np.argsort(found.head, kind="stable")]


def _matches(text: ParsedText, phrases: pl.Series) -> tuple[Ints, Ints]:
    """Walk a trie of the phrases from every token at once, one word deeper with each turn."""
    size = text.keys.height
    wanted = pl.DataFrame({"phrase": phrases}).with_row_index("term").drop_nulls()
    wanted = wanted.with_columns(node=pl.lit(0, pl.Int64))
    opens = np.zeros(size, dtype=bool)
    opens[wanted["phrase"].list.first().to_numpy()] = True
    start = np.flatnonzero(opens[text.words["key"].to_numpy()][text.word]).astype(np.int32)
    room = (text.bounds[text.sentence_of(start) + 1] - start).astype(np.int32)
    node = np.zeros(len(start), dtype=np.int64)
    found = [pl.DataFrame(schema={"term": pl.Int32, "start": pl.Int32})]
    depth = 0
    while wanted.height and len(start):
        steps = wanted.select(pl.col("node") * size + pl.col("phrase").list.get(depth)).to_series()
        branches = steps.unique().sort()
        wanted = wanted.with_columns(node=branches.search_sorted(steps).cast(pl.Int64))
        taken = pl.Series(node * size + text.of_words("key", start + depth))
        walks = (
            pl.DataFrame({"start": start, "room": room, "step": taken})
            .join(pl.DataFrame({"step": branches}).with_row_index("node"), on="step", maintain_order="left")
            .with_columns(pl.col("node").cast(pl.Int64))
        )
        depth += 1
        complete = pl.col("phrase").list.len() == depth
        ended = walks.join(
            wanted.filter(complete).select("node", "term"), on="node", maintain_order="left_right"
        )
        found.append(ended.select(pl.col("term").cast(pl.Int32), "start"))
        wanted = wanted.filter(~complete)
        walks = walks.filter(pl.col("room") > depth, pl.col("node").is_in(wanted["node"].implode()))
        start, room, node = (walks[column].to_numpy() for column in ("start", "room", "node"))
    matches = pl.concat(found)
    return matches["term"].to_numpy(), matches["start"].to_numpy()


def _heads(text: ParsedText, start: Ints, end: Ints) -> Ints:
    """Of the tokens that depend on none in their span, the last noun; failing that, the last."""
    head = start.copy()
    long = np.flatnonzero(end - start > 1)
    owner, tokens = spans(start[long], end[long])
    governor = tokens + text.head[tokens]
    free = (governor < start[long][owner]) | (governor >= end[long][owner]) | (governor == tokens)
    for chosen in (free, free & is_nominal(text.of_words("tag", tokens))):
        head[long[owner[chosen]]] = tokens[chosen]
    return head
