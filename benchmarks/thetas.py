"""The default thetas that the paper leaves open: the best F1 for `is_a` on C+I of wordnet-train.tsv.

python -m benchmarks.thetas [--work FOLDER]
"""

import numpy as np
import polars as pl

from benchmarks.gold import SETS, arguments, gold, indexed
from benchmarks.harness import print_table
from kg.scoring.evaluation.metrics import at_theta, best_f1
from kg.scoring.measures import MEASURES
from kg.scoring.measures.cooccurrence import Cooccurrence


def main() -> None:
    triples = gold("wordnet-train").filter(pl.col("kind").is_in(SETS["C+I"]), relation="is_a")
    names = [m.name for m in MEASURES.values() if isinstance(m, Cooccurrence) or m.name.startswith("webo")]
    with indexed("wikipedia", arguments(__doc__).parse_args().work) as workspace:
        scored = workspace.assess(triples, names)
    rows, labels = [], scored["label"].to_numpy() == 1
    for name in names:
        scores = scored[name].fill_null(np.nan).to_numpy()
        # A negative theta, which accepts everything, is no theta.
        best = at_theta(scores, labels, max(best_f1(scores, labels).theta, 0))
        default = at_theta(scores, labels, MEASURES[name].theta)
        rows.append(
            [name, best.theta, 100 * best.f1, default.theta, 100 * default.f1, 100 * default.precision]
        )
    print_table(["Measure", "Best theta", "F1", "Default theta", "F1", "Precision"], rows)


if __name__ == "__main__":
    main()
