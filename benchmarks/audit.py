"""How many planted errors `kg validate` finds with no corpus, in ontologies that its networks never saw.

    python -m benchmarks.audit_training --left-out     # once
    python -m benchmarks.audit [NAME...] [--copies FOLDER] [--torch PYTHON] [--blind]

One axiom in twenty is made wrong. `--copies` takes errors that another tool planted: folders NAME-*, each
with `planted.ttl` and `answers.tsv` (subject, relation, object, kind). `--torch` adds the stock entailment
model, which that Python runs with transformers. `--blind` hides all labels and definitions.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.audit_planting import plant
from benchmarks.audit_sets import encoder, left_out, ontology, validated, with_iris, write_ontology
from benchmarks.harness import print_table
from kg.model import STATEMENT, term_name
from kg.scoring.algebra import unit_rows
from kg.scoring.fit.hierarchies import RELATIONS, Hierarchies

NAMES = ["ENVO", "SO", "DOID", "EDAM", "FIBO", "OEO", "FAO", "GDPRtEXT", "DPV", "EMAPA", "UNESCO"]
KINDS = ("uncle", "sibling", "far", "reversed", "wrong_relation")
TRUE_READ = 200  # true axioms that the slow peer reads; they stand for all


def copies(name: str, folder: Path | None, scratch: Path) -> Iterator[tuple[Path, pl.DataFrame]]:
    """Planted ontologies with their answers: one of a large ontology, and more of a small one."""
    if folder:
        for copy in sorted(folder.glob(f"{name}-*")):
            yield copy / "planted.ttl", pl.read_csv(copy / "answers.tsv", separator="\t", infer_schema=False)
        return
    whole = ontology(name, plain=True)
    names = whole.concepts.select(term_name(pl.col("label"))).to_series()
    axioms = whole.axioms["child", "relation", "parent"].to_numpy()
    axioms = axioms[names.is_unique().to_numpy()[axioms[:, ::2]].all(axis=1)]
    kinds = {"swapped" if kind == "reversed" else kind: 1.0 for kind in KINDS}
    for seed in range(min(max(3000 // len(axioms), 1), 8)):
        planted = plant(axioms, None, 0.05, np.random.default_rng(1000 + seed), kinds)
        child, relation, parent = planted.axioms.T
        write_ontology(scratch / "planted.ttl", whole.concepts, planted.axioms)
        answers = {"subject": names[child], "relation": np.take(RELATIONS, relation), "object": names[parent]}
        yield (
            scratch / "planted.ttl",
            pl.DataFrame(answers).with_columns(kind=pl.Series(planted.kinds).replace("swapped", "reversed")),
        )


def audited(name: str, file: Path, answers: pl.DataFrame, blind: bool) -> pl.DataFrame:
    """The answers, with the verdicts of networks that were trained without this ontology."""
    of = Hierarchies.of

    def blinded(concepts: pl.DataFrame, axioms: pl.DataFrame) -> Hierarchies:
        codes = pl.Series(np.random.default_rng(0).permutation(concepts.height) + 100_000).cast(pl.String)
        hidden = concepts.with_columns(
            label=codes, synonyms=pl.col("synonyms").list.head(0), definition=pl.lit(None, pl.String)
        )
        return of(hidden, axioms)

    with (
        left_out(name),
        patch.object(Hierarchies, "of", blinded if blind else of),
    ):
        verdicts = (
            validated(file).with_columns(pl.col(*STATEMENT, "proposal").str.to_lowercase()).unique(STATEMENT)
        )
    return answers.select(pl.col(*STATEMENT, "kind").str.to_lowercase()).join(
        verdicts, on=STATEMENT, how="left", maintain_order="left"
    )


def found(rows: pl.DataFrame, score: str) -> pl.DataFrame:
    """Add `found`: whether an axiom is among the k lowest of its copy, where k are wrong.

    A true axiom with no score was not sampled, and those that were stand for it.
    """
    wrong = pl.col("kind") != "correct"
    weight = pl.when(wrong).then(1).otherwise((~wrong).sum() / (~wrong & pl.col(score).is_not_null()).sum())
    ordered = rows.sample(fraction=1, shuffle=True, seed=0).sort(score, nulls_last=True, maintain_order=True)
    return ordered.with_columns(found=(weight.cum_sum() <= wrong.sum()).over("copy"))


def with_peers(rows: pl.DataFrame, concepts: pl.DataFrame, torch: str | None) -> pl.DataFrame:
    """Add the cosines of MiniLM, and the stock model's entailment from the child's definition."""
    definitions = concepts.select(
        name=term_name(pl.col("label")).str.to_lowercase(), definition="definition"
    ).unique("name")

    def described(end: str) -> pl.Series:
        definition = rows[end].replace_strict(definitions["name"], definitions["definition"], default=None)
        return (rows[end].str.to_lowercase() + ": " + definition.str.slice(0, 300)).fill_null(
            rows[end].str.to_lowercase()
        )

    def cosines(one: pl.Series, other: pl.Series) -> np.ndarray:
        left, right = (unit_rows(encoder()(texts.to_list()).astype(np.float32)) for texts in (one, other))
        return (left * right).sum(axis=1)

    rows = rows.with_columns(
        labels=cosines(rows["subject"].str.to_lowercase(), rows["object"].str.to_lowercase()),
        definitions=cosines(described("subject"), described("object")),
        entailment=pl.lit(None, pl.Float64),
    )
    if torch is None:
        return rows
    link = pl.col("relation").replace({"is_a": "is a kind of", "part_of": "is part of"})
    pairs = rows.select(premise=described("subject"), claim=pl.format("{} {} {}.", "subject", link, "object"))
    true = (rows["kind"] == "correct").arg_true()
    read = pl.concat([(rows["kind"] != "correct").arg_true(), true.sample(min(TRUE_READ, len(true)), seed=0)])
    script = Path(__file__).with_name("audit_stock_model.py")
    done = subprocess.run(
        [torch, script], input=json.dumps(pairs[read].rows()), stdout=subprocess.PIPE, text=True, check=True
    )
    return rows.with_columns(rows["entailment"].scatter(read, json.loads(done.stdout)))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=NAMES)
    parser.add_argument("--copies", type=Path)
    parser.add_argument("--torch")
    parser.add_argument("--blind", action="store_true")
    given, results, peers = parser.parse_args(), [], []
    for name in given.names:
        with tempfile.TemporaryDirectory() as scratch:
            each = [audited(name, *copy, given.blind) for copy in copies(name, given.copies, Path(scratch))]
        whole = ontology(name)
        rows = found(pl.concat(copy.with_columns(copy=n) for n, copy in enumerate(each)), "confidence")
        names = whole.concepts.select("uri", name=term_name(pl.col("label")).str.to_lowercase())
        stated = with_iris(whole).select(pl.col("child", "parent").replace_strict(*names), "relation")
        true, wrong = rows.filter(kind="correct"), rows.filter(pl.col("kind") != "correct")
        moved = wrong.filter(pl.col("kind").is_in(KINDS[:3]))
        mended = moved.join(
            stated,
            left_on=["subject", "relation", "proposal"],
            right_on=["child", "relation", "parent"],
            how="semi",
        )
        shares = [
            wrong["found"].mean(),
            *(wrong.filter(kind=kind)["found"].mean() for kind in KINDS),
            mended.height / moved.height,
            (rows["status"] == "unknown").mean(),
            (wrong["status"] == "invalid").mean(),
            (wrong["status"] == "valid").mean(),
        ]
        invalid = (true["status"] == "invalid").mean()
        results.append([name, wrong.height, *map(_percent, shares), f"{100 * invalid:.1f}"])
        compared = with_peers(
            rows.filter(pl.col("copy") * each[0].height < 1000), whole.concepts, given.torch
        )
        missed = {
            score: 1 - found(compared, score).filter(pl.col("kind") != "correct")["found"].mean()
            for score in ("confidence", "labels", "definitions", *(["entailment"] if given.torch else []))
        }
        peers.append([name, *map(_percent, missed.values())])
    print("Per cent. Found: the k errors among the k least confident axioms.\n")
    header = [
        "Ontology",
        "Errors",
        "Found",
        *KINDS,
        "Right proposal",
        "Unknown",
        "Errors invalid",
        "Errors valid",
        "True invalid",
    ]
    print_table(header, results)
    print_table(
        ["Missed by", "kg", "Cosine of labels", "With definitions", "Stock entailment"][: len(peers[0])],
        peers,
    )


def _percent(share: float | None) -> str:
    return "" if share is None else f"{100 * share:.0f}"


if __name__ == "__main__":
    main()
