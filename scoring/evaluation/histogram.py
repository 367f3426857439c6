"""What each theta would let through."""

import math

import numpy as np
import polars as pl

from kg.scoring.evaluation.metrics import at_theta

_STEPS = 100


def theta_steps(scores: pl.Series, theta: float) -> list[float]:
    """Round, evenly spaced thetas from 0 to past `theta` and nearly all scores: at most 101 of them."""
    # Counts and Jaccard's measure have long tails, which would squeeze all else into the first step.
    bulk = scores.filter(scores > 0).quantile(0.99, "higher")
    top = max(max(bulk or 0, theta) or 1, 1e-9)
    unit = 10.0 ** math.floor(math.log10(top / _STEPS))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor * _STEPS >= top)
    return [float(f"{step * n:.6g}") for n in range(math.ceil(round(top / step, 6)) + 1)]


def selections(scores: pl.Series, judgments: pl.Series, thetas: list[float]) -> pl.DataFrame:
    """For each `theta`: the triples `passing` it, and `precision` and `recall` among those judged 0 or 2.

    Precision is null where no judged triple passes, and recall where none is judged correct.
    """
    ordered = scores.drop_nulls().sort().to_numpy()
    decided = judgments.is_in([0, 2]).fill_null(False)
    sample, right = scores.filter(decided).to_numpy(), (judgments.filter(decided) == 2).to_numpy()
    cuts = [at_theta(sample, right, theta) for theta in thetas]
    return pl.DataFrame(
        {
            "theta": thetas,
            "passing": len(ordered) - np.searchsorted(ordered, thetas, side="right"),
            "precision": [cut.precision if (sample > cut.theta).any() else None for cut in cuts],
            "recall": [cut.recall if right.any() else None for cut in cuts],
        },
        schema_overrides={"theta": pl.Float64, "precision": pl.Float64, "recall": pl.Float64},
    )
