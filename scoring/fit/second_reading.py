"""Asking the `entailment` reader whether a doubted axiom's definition states it after all."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import polars as pl

from kg.corpus.language import Language
from kg.scoring.entailment.model import read
from kg.scoring.entailment.readers import BuiltInReader, Question, Readings
from kg.scoring.fit.hierarchies import RELATIONS
from kg.scoring.measure import Resources

# Reading is slow, and changes few verdicts outside these values.
_LOWEST, _HIGHEST = 0.005, 0.5
_FEW = 200  # definitions, among which there may well be none to read
_LONGEST = 220  # characters of a definition


@contextmanager
def reader_warming(concepts: pl.DataFrame, language: Language, resources: Resources) -> Iterator[None]:
    """Load the reader on a spare core meanwhile. After a small edit that is a fifth of the whole job."""
    with ThreadPoolExecutor(1) as pool:
        if resources.threads > 1 and language.code == "en" and concepts["definition"].count() > _FEW:
            pool.submit(read, [], [])
        yield


def with_readings(
    findings: pl.DataFrame, concepts: pl.DataFrame, language: Language, resources: Resources
) -> pl.DataFrame:
    """Add `stated`, the reader's probability, and raise `value` by it. The reader knows only English."""
    child, parent = concepts[findings["child"]], concepts["label"].gather(findings["parent"])
    doubted = findings["value"].is_between(_LOWEST, _HIGHEST) & child["definition"].is_not_null()
    rows = (doubted & (language.code == "en")).arg_true()
    asked = child.select("label", passage=pl.col("label") + ": " + pl.col("definition").str.head(_LONGEST))
    with ThreadPoolExecutor(resources.threads) as pool:
        reader = BuiltInReader(pool, resources.threads)
        questions = [
            Question(passage, reader.claim(label, RELATIONS[relation], above, passage))
            for label, passage, relation, above in asked.with_columns(findings["relation"], above=parent)[
                rows
            ].iter_rows()
        ]
        answers = Readings(reader, resources.cache, resources.reporter).of(questions, "Reading definitions")
    stated = pl.zeros(findings.height, eager=True).scatter(
        rows, [answers[question].stated for question in questions]
    )
    # A definition that is silent on the parent is usual, so a reading can only lend support. The constants
    # fit the share of planted errors at each reading.
    odds = pl.col("stated").clip(upper_bound=0.98)
    lifted = pl.col("value") * (1 + 100 * odds / (1 - odds)) ** 0.25
    return findings.with_columns(stated=stated).with_columns(value=lifted / (lifted + 1 - pl.col("value")))
