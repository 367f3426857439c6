"""The default verdict on wordnet-dev.tsv and Wikipedia: near misses, true triples, and best F1.

python -m benchmarks.reading_wordnet [--work FOLDER] [--share 0.2]
"""

import time

import polars as pl

from benchmarks.gold import SETS, arguments, gold, indexed
from benchmarks.harness import print_table
from kg import Workspace
from kg.scoring.evaluation.metrics import best_f1

MEASURES = ["confidence", "plausibility", "entailment"]


def assessed(workspace: Workspace, share: float) -> pl.DataFrame:
    """A share of the pairs, each with all its rows, which have their passages in common."""
    pair = pl.concat_list("subject", "object").list.sort().list.join("|").hash(0) % 1000
    return workspace.assess(gold("wordnet-dev").filter(pair < 1000 * share), MEASURES)


def report(rows: pl.DataFrame) -> None:
    shares = ((pl.col("status") == status).mean().alias(status) for status in ("valid", "invalid"))
    kinds = rows.group_by("kind").agg(pl.len(), *shares).sort("kind").rows()
    table = [[kind, count, f"{valid:.1%}", f"{invalid:.1%}"] for kind, count, valid, invalid in kinds]
    print_table(["Kind", "Rows", "Valid", "Invalid"], table)
    table = []
    for (relation,), its in rows.sort("relation").group_by("relation", maintain_order=True):
        for name, chosen in {**SETS, "all rows": its["kind"].unique().to_list()}.items():
            part = its.filter(pl.col("kind").is_in(chosen))
            cuts = (best_f1(part[m].to_numpy(), part["label"].to_numpy() == 1) for m in MEASURES[:2])
            table.append([f"`{relation}`, {name}", *(f"{100 * cut.f1:.1f}" for cut in cuts)])
    print_table(["Best F1", *MEASURES[:2]], table)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--share", type=float, default=1, help="of the pairs")
    given = parser.parse_args()
    with indexed("wikipedia", given.work) as workspace:
        started, used = time.perf_counter(), time.process_time()
        report(assessed(workspace, given.share))
        print(f"{time.perf_counter() - started:.0f} seconds, {time.process_time() - used:.0f} of CPU")


if __name__ == "__main__":
    main()
