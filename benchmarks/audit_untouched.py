"""What `kg validate` says of ontologies as their curators published them.

    python -m benchmarks.audit_untouched [NAME...]

It lists each one's 20 most doubtful axioms. Then it asks whether the axioms of ENVO's 2017 edition that
today's no longer entails were the doubtful ones. The networks are those that leave the ontology out.
"""

import sys

import polars as pl
from scipy.stats import mannwhitneyu

from benchmarks.audit_sets import FILES, left_out, ontology, validated
from benchmarks.harness import data_folder
from kg.scoring.fit.hierarchies import RELATIONS
from kg.scoring.hierarchy import Chains


def axioms(name: str) -> pl.DataFrame:
    with left_out(name.split()[0]):
        return validated(*sorted(data_folder().glob(FILES[name]))).filter(pl.col("relation").is_in(RELATIONS))


def main() -> None:
    for name in sys.argv[1:] or ["ENVO", "FIBO", "DPV"]:
        rows = axioms(name).sort("confidence", nulls_last=True)
        print(
            f"\n{name}:",
            ", ".join(f"{n:,} {status}" for status, n in rows["status"].value_counts(sort=True).rows()),
        )
        for row in rows.head(20).select("confidence", "subject", "relation", "object", "reason").rows():
            print("{:.4f} {} {} {}: {}".format(*row))

    today = ontology("ENVO")
    chains = Chains(today.axioms.select("child", "relation", "parent"))
    number = {uri: n for n, uri in enumerate(today.concepts["uri"])}
    kept, dropped = [], []
    for child, relation, parent, value in axioms("ENVO 2017")[
        "subject_key", "relation", "object_key", "confidence"
    ].rows():
        if child in number and parent in number:
            holds = chains.between(number[child], RELATIONS.index(relation), number[parent])
            (kept if holds else dropped).append(value)
    area = mannwhitneyu(kept, dropped).statistic / (len(kept) * len(dropped))
    print(
        f"\nENVO 2017: {len(dropped)} axioms dropped, {len(kept):,} kept; area under the ROC curve {area:.2f}"
    )


if __name__ == "__main__":
    main()
