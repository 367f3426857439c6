"""`fused` for the labels of concepts: in the concept's sense, and also where the text lacks the label."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from kg.corpus.parsing.candidates import least_mentions
from kg.corpus.parsing.text import Ints
from kg.corpus.parsing.vocabulary import Terms, Vocabulary
from kg.corpus.terms import term_keys
from kg.scoring.algebra import Floats, unit_rows
from kg.scoring.thesaurus.encoder import Encoder
from kg.scoring.thesaurus.fused import encoded_candidates, fused, incidence, usage_vectors
from kg.scoring.thesaurus.neighbours import ranked_lists

MENTIONS, OTHER_LABEL, DESCRIPTION = "mentions", "other label", "description"
"""What a list rests on: its `basis`."""

_REACH = 12  # sentences on either side of a mention that tell what the passage is about
_ASTRAY = 0.35  # a passage with less than this share of the usual density of labels is on another subject
_SCOPE, _SENSE = 1.0, 2.0  # the weights of a term's passages and of the concept's description in `fused`
_DESCRIBED = {"bias": -11.0, "meaning": 7.0, "usage": 3.5, "frequency": 0.25, "alone": 0.4}
_LONGEST = 3  # words of a term that is sought inside a label or definition


class ConceptLists:
    """`labels` has `uri`, `name`, `exact` and `definition`; `links` has `child` and `parent`."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        labels: pl.DataFrame,
        links: pl.DataFrame,
        encoder: Encoder | None,
        encode: Callable[[list[str]], NDArray[np.int8]] | None,
    ) -> None:
        self._vocabulary, self._encoder, self._encode = vocabulary, encoder, encode
        self._concepts = labels.unique("uri", keep="first").sort("uri").with_row_index("concept")
        numbers = self._concepts.select("uri", "concept")
        names = labels["name"].unique().sort()
        self._all = vocabulary.find(names)
        self._terms, self._scope = _in_scope(self._all, vocabulary.candidates)
        term = names.search_sorted(labels["name"])
        self._labels = labels.with_columns(term=term, count=self._terms.counts[term]).join(
            numbers, on="uri", maintain_order="left"
        )
        ends = links.join(numbers, left_on="child", right_on="uri").join(
            numbers, left_on="parent", right_on="uri"
        )
        size = numbers.height
        self._up = incidence(ends["concept"].to_numpy(), ends["concept_right"].to_numpy(), size, size).sign()

    def lists(self, seeds: pl.DataFrame, top: int) -> pl.DataFrame:
        """The `ranked_lists` of each `uri` and `name`, with their `basis`."""
        enough = pl.col("count") >= least_mentions(self._vocabulary.text)
        stand_ins = (
            self._labels.filter(enough, "exact")
            .sort(-pl.col("count"), "name")
            .unique("uri", keep="first")
            .select("uri", stand_in="term")
        )
        rows = seeds.join(self._labels, on=["uri", "name"]).join(stand_ins, on="uri", how="left").sort("name")
        borrowing = ~enough & pl.col("stand_in").is_not_null()
        parts = {
            MENTIONS: self._by_mentions(rows.filter(enough).with_columns(stand_in="term"), top),
            OTHER_LABEL: self._by_mentions(rows.filter(borrowing), top),
            DESCRIPTION: self._by_description(rows.filter(~enough, ~borrowing), top),
        }
        return pl.concat(part.with_columns(basis=pl.lit(basis)) for basis, part in parts.items())

    def _by_mentions(self, rows: pl.DataFrame, top: int) -> pl.DataFrame:
        described = self._descriptions(rows["concept"].to_numpy())

        def scores(some: Ints) -> Floats:
            terms, back = np.unique(rows["stand_in"].to_numpy()[some], return_inverse=True)
            sense = 0 if described is None else _SENSE * described[some] @ self._meanings.T
            return fused(self._vocabulary, self._terms.only(terms), self._encoder, back, self._scope + sense)

        return self._ranked(rows, scores, top)

    def _by_description(self, rows: pl.DataFrame, top: int) -> pl.DataFrame:
        """The terms that mean what the label and definition say, and are used like its neighbours."""
        table, concepts, weights = self._vocabulary.table, rows["concept"].to_numpy(), _DESCRIBED
        prior = weights["frequency"] * table["mentions"].log() + weights["alone"] * table["alone"]
        base = weights["bias"] + prior.to_numpy().astype(np.float32) + self._scope
        meaning = self._descriptions(concepts)
        if meaning is not None:
            meaning = unit_rows(self._encoded(rows["name"].to_list()) + 0.6 * meaning)

        def scores(some: Ints) -> Floats:
            usage = unit_rows(self._anchors[concepts[some]] @ self._usages)
            if meaning is None:
                total = (weights["usage"] + weights["meaning"] / 2) * usage @ self._usages.T
                return np.asarray(expit(base + total) * usage.any(axis=1, keepdims=True))
            total = (
                weights["usage"] * usage @ self._usages.T
                + weights["meaning"] * meaning[some] @ self._meanings.T
            )
            return np.asarray(expit(base + total))

        return self._ranked(rows, scores, top)

    def _ranked(self, rows: pl.DataFrame, scores: Callable[[Ints], Floats], top: int) -> pl.DataFrame:
        own = self._all.candidate[rows["term"].to_numpy()]
        return ranked_lists(self._vocabulary, rows["name"], own, scores, top, "fused")

    def _descriptions(self, concepts: Ints) -> Floats | None:
        """For each concept, the meaning of its definition and of the labels above it; zeros for neither."""
        if self._encode is None or not len(concepts):
            return None
        above = self._up[concepts]
        parents = np.unique(above.indices)
        texts = self._concepts["definition"].gather(concepts).fill_null("").str.head(300)
        vectors = self._encoded([*texts, *self._concepts["name"].gather(parents)])
        defined = vectors[: len(texts)] * (texts != "").to_numpy()[:, None]
        return unit_rows(defined + 0.7 * unit_rows(above[:, parents] @ vectors[len(texts) :]))

    def _encoded(self, texts: list[str]) -> Floats:
        assert self._encode is not None
        return unit_rows(self._encode(texts).astype(np.float32))

    @cached_property
    def _meanings(self) -> Floats:
        assert self._encoder is not None
        return encoded_candidates(self._vocabulary, self._encoder)

    @cached_property
    def _usages(self) -> Floats:
        return usage_vectors(self._vocabulary)

    @cached_property
    def _anchors(self) -> sparse.csr_array:
        """For each concept, the candidates in its label and definition, and its neighbours' labels."""
        labels, size, up = self._labels.filter("exact"), self._concepts.height, _shares(self._up)
        candidate = self._all.candidate[labels["term"].to_numpy()]
        found = (candidate >= 0) & (labels["count"].to_numpy() > 0)
        named = _shares(
            incidence(
                labels["concept"].to_numpy()[found], candidate[found], size, len(self._vocabulary.table)
            )
        )
        worded = self._held(self._concepts["name"])
        children = _shares(self._up.T @ named)
        anchors = worded + 0.5 * self._held(self._concepts["definition"].fill_null(""))
        return sparse.csr_array(
            anchors + children + 0.7 * up @ _shares(named + 0.3 * worded) + 0.3 * up @ (up @ named)
        )

    def _held(self, texts: pl.Series) -> sparse.csr_array:
        """The candidates in each text; the longer and the rarer, the more they count."""
        table, language = self._vocabulary.table, self._vocabulary.language
        split = term_keys(texts.str.head(300).str.to_lowercase(), language).str.split(" ")
        words = split.to_frame("word").with_row_index("text").explode("word")
        keys = pl.DataFrame({"key": term_keys(table["name"], language)}).with_row_index("candidate")
        found = pl.concat(
            words.select(
                "text",
                key=pl.concat_str([pl.col("word").shift(-at) for at in range(length)], separator=" "),
                inside=pl.col("text") == pl.col("text").shift(1 - length),
            )
            for length in range(1, _LONGEST + 1)
        )
        found = found.filter("inside").join(keys, on="key")
        held = incidence(found["text"].to_numpy(), found["candidate"].to_numpy(), len(texts), table.height)
        return _shares(held.multiply(table["mentions"].to_numpy()[None, :] ** -0.3))


def _shares(rows: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(rows.multiply(1 / rows.sum(axis=1).clip(1e-9)[:, None]), dtype=np.float32)


def _in_scope(labels: Terms, candidates: Terms) -> tuple[Terms, Floats]:
    """The labels without their mentions in passages on other subjects, and a penalty for each candidate.

    A passage is on the ontology's subject as far as it has other labels, of which rare ones tell most.
    """
    text, mentions = labels.text, labels.mentions
    size, sentence = len(text.copies), text.sentence_of(mentions.head)
    weight = labels.counts[mentions.term] ** -0.7
    sums, at = np.append(0, np.bincount(sentence, weight, size).cumsum()), np.arange(size)
    low, high = (at - _REACH).clip(0), (at + _REACH + 1).clip(max=size)
    mass, width = sums[high] - sums[low], high - low
    codes = mentions.term.astype(np.int64) * (size + 1)
    ordered = np.sort(codes + sentence)
    own = np.searchsorted(ordered, codes + high[sentence]) - np.searchsorted(ordered, codes + low[sentence])
    company = ((mass[sentence] - own * weight) / width[sentence]).round(9)
    usual = np.quantile(company, 0.5, weights=weight, method="inverted_cdf") if len(company) else 0
    if usual <= 0 or size <= 10 * _REACH:
        return labels, np.zeros(len(candidates), np.float32)
    theirs = (mass / width / usual)[text.sentence_of(candidates.mentions.head)]
    density = (np.bincount(candidates.mentions.term, theirs.clip(0, 2), len(candidates)) + 1) / (
        candidates.counts + 1
    )
    kept = replace(labels, mentions=mentions[company >= _ASTRAY * usual])
    return kept, (_SCOPE * np.log(density).clip(max=0)).astype(np.float32)
