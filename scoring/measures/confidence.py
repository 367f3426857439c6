"""`confidence`, the default measure."""

import polars as pl

from kg.scoring.measures.base import Batch, Options
from kg.scoring.measures.plausibility import PLAUSIBILITY, Plausibility


class Confidence(Plausibility):
    def compute(self, batch: Batch, options: Options) -> pl.DataFrame:
        return batch.scores(PLAUSIBILITY, options)


CONFIDENCE = Confidence("confidence", 0.5, 1)
