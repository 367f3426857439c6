"""The time and memory of an audit, from scratch and after a small edit.

    python -m benchmarks.audit_speed [AXIOMS...]      # 3000 and 30000 by default

The ontology is ENVO, or copies of it whose labels and definitions have an extra word. 500000 takes
a quarter of an hour, most of it in the encoder.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.audit_sets import encoder, ontology, write_ontology
from benchmarks.harness import kg, print_table


def enlarged(count: int) -> tuple[pl.DataFrame, np.ndarray]:
    envo = ontology("ENVO", plain=True)
    axioms, size = envo.axioms["child", "relation", "parent"].to_numpy(), envo.concepts.height
    copies = range(-(-count // len(axioms)))
    words = ["", *(envo.concepts["label"].str.extract(r"^([a-z]{5,}) ").drop_nulls().unique().sort() + " ")]
    concepts = pl.concat(
        envo.concepts.with_columns(
            uri=pl.col("uri") + f"-{n}",
            label=words[n] + pl.col("label"),
            synonyms=pl.col("synonyms").list.eval(words[n] + pl.element()),
            definition=pl.col("definition").str.replace(" ", f" {words[n]}"),
        )
        for n in copies
    )
    return concepts, np.concatenate([axioms + np.array([n * size, 0, n * size]) for n in copies])[:count]


def main() -> None:
    encoder()(["fetched"])
    rows = []
    for count in map(int, sys.argv[1:] or [3000, 30_000]):
        concepts, axioms = enlarged(count)
        with tempfile.TemporaryDirectory() as scratch:
            file, workspace = Path(scratch, "ontology.ttl"), Path(scratch, "workspace")
            for step in ("from scratch", "after an edit"):
                write_ontology(file, concepts, axioms)
                kg(workspace, "load", file)
                timing = kg(workspace, "validate")
                rows.append([f"{count:,}", step, timing.seconds, timing.cpu_seconds, timing.megabytes])
                axioms[0, 2] = axioms[-1, 2]
                concepts[int(axioms[0, 0]), "definition"] = "A thing that was defined anew."
    print_table(["Axioms", "kg validate", "Seconds", "CPU seconds", "MB"], rows)


if __name__ == "__main__":
    main()
