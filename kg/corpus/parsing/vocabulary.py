"""The parsed corpus with its candidate terms, and any other terms as it sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import polars as pl

from kg.cache import Cache, Parts
from kg.corpus.index import Corpus
from kg.corpus.parsing.cache import locked, parse_corpus
from kg.corpus.parsing.candidates import candidate_terms, least_mentions
from kg.corpus.parsing.contexts import ContextCounts, Finder, count_contexts
from kg.corpus.parsing.mentions import Mentions, find_mentions, phrases_of, symbol_cases
from kg.corpus.parsing.pipelines import pipeline_identity
from kg.corpus.parsing.text import Ints, ParsedText, assemble
from kg.errors import InputError

_TOKENS_PER_MENTION = 1_500_000  # each so many raise by one the mentions that `phrases` asks for


@dataclass(frozen=True)
class Terms:
    """Some terms and their mentions. Seeds are not looked up but found in the text, so any phrase is one."""

    text: ParsedText
    names: pl.Series
    phrases: pl.Series
    mentions: Mentions
    candidate: Ints
    """Each term's place among the candidates, or -1."""

    def __len__(self) -> int:
        return len(self.names)

    @property
    def counts(self) -> Ints:
        """Each term's mentions in distinct sentences."""
        return np.bincount(self.mentions.term, minlength=len(self))

    def contexts(self, finder: Finder, most: int | None = None) -> ContextCounts:
        """The counts of each term's contexts, in `most` of its mentions or in all."""
        mentions = self.mentions if most is None else self.mentions.sampled(most)
        return count_contexts(self.text, mentions, len(self), finder)

    def only(self, chosen: Ints) -> "Terms":
        mentions = self.mentions.of(chosen, len(self))
        return Terms(self.text, self.names[chosen], self.phrases[chosen], mentions, self.candidate[chosen])


class Vocabulary:
    """Opening it parses whatever of the corpus is not yet parsed."""

    def __init__(self, folder: Path, corpus: Corpus, pipeline: str | None, processes: bool) -> None:
        self.language, self.reporter = corpus.language, corpus.reporter
        self.cache = cache_of(corpus, pipeline)

        def parse() -> Parts:
            with locked(folder, corpus):
                text = assemble(*parse_corpus(folder, corpus, pipeline, processes), self.language)
            if not len(text):
                raise InputError("The corpus has no words. Load documents with `kg load FOLDER`.")
            return _parts(text)

        def find() -> Parts:
            table, mentions = self._terms(least_mentions(self.text))
            return {"table": table, **_parts(mentions)}

        self.text = ParsedText(**self.cache.get("text", parse))
        found = dict(self.cache.get("candidates", find))
        self.table: pl.DataFrame = found.pop("table")
        """The candidates, as `candidate_terms` describes them."""
        self.candidates = Terms(
            self.text,
            self.table["name"],
            self.table["phrase"],
            Mentions(**found),
            np.arange(self.table.height),
        )

    def phrases(self) -> pl.DataFrame:
        """`table`, with the terms too that are too rare for a thesaurus."""
        least = 1 + len(self.text) // _TOKENS_PER_MENTION
        table: pl.DataFrame = self.cache.get("phrases", lambda: {"table": self._terms(least)[0]})["table"]
        return table

    def _terms(self, least: int) -> tuple[pl.DataFrame, Mentions]:
        vague = {*self.language.function_words, *self.language.words["vague"]}
        with self.reporter.task("Finding the terms", None):
            return candidate_terms(self.text, vague, min(least, least_mentions(self.text)))

    def find(self, names: Sequence[str] | pl.Series) -> Terms:
        """The terms with these names (`kg.model.term_name`)."""
        names = pl.Series("name", names, dtype=pl.String)
        phrases = phrases_of(names, self.text, self.language)
        known = self.table.select("phrase", candidate=pl.int_range(pl.len()))
        places = phrases.to_frame("phrase").join(known, on="phrase", how="left", maintain_order="left")
        mentions = find_mentions(self.text, phrases, symbol_cases(names, self.language))
        return Terms(self.text, names, phrases, mentions, places["candidate"].fill_null(-1).to_numpy())


def cache_of(corpus: Corpus, pipeline: str | None) -> Cache:
    """Where what comes from this corpus's parses is kept. Its segments' names also tell their annotation."""
    segments = sorted(entry["name"] for entry in corpus.catalogue)
    key = (segments, pipeline_identity(pipeline), corpus.language.lexicon_fingerprint)
    return corpus.derived.keyed("thesaurus", repr(key))


def _parts(record: ParsedText | Mentions) -> Parts:
    return {field.name: getattr(record, field.name) for field in fields(record)}
