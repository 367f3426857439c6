"""How well `webp` at theta 16 tells true triples from random pairs, on the gold sets."""

import polars as pl

from benchmarks.gold import arguments, gold, indexed
from benchmarks.harness import print_table
from kg import Workspace


def figures(workspace: Workspace, name: str) -> list[list[object]]:
    true, kind, valid = pl.col("label") == 1, pl.col("kind"), pl.col("status") == "valid"
    shares = (
        workspace.assess(gold(name), ["webp"], 16)
        .group_by("relation")
        .agg(
            precision=true.filter(valid & kind.is_in(["correct", "random"])).mean(),
            recall=valid.filter(true).mean(),
            rejected=(pl.col("status") == "invalid").filter(true).mean(),
            reversed=valid.filter(kind == "reversed").mean(),
            wrong=valid.filter(kind == "wrong_relation").mean(),
        )
    )
    return [
        [name, relation, *("" if share is None else f"{100 * share:.1f}" for share in rest)]
        for relation, *rest in shares.sort("relation").rows()
    ]


if __name__ == "__main__":
    rows, work = [], arguments(__doc__).parse_args().work
    for corpus, name in (("wikipedia", "wordnet-dev"), ("privacy", "dpv")):
        with indexed(corpus, work) as workspace:
            rows += figures(workspace, name)
    header = [
        "Precision, C+I",
        "Recall",
        "True called invalid",
        "Reversed called valid",
        "Wrong relation called valid",
    ]
    print_table(["Gold set", "Relation", *header], rows)
