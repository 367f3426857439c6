"""Ontologies with a fifth of their mentioned leaves taken out."""

from pathlib import Path

import polars as pl
import pyoxigraph

from benchmarks.harness import data_folder
from kg import Workspace
from kg.workspace.enriching import _hierarchy

FOLDS = 5
TEST_FOLD = 0  # of dpv.ttl; no weight is fitted on its terms


def load_only(workspace: Workspace, file: Path) -> None:
    loaded = workspace.status().filter(kind="ontology")["source"]
    if len(loaded):
        workspace.unload(*loaded)
    workspace.load(file)


def mentioned_leaves(workspace: Workspace, file: str, seed: int = 0) -> pl.DataFrame:
    """Load an ontology. For each label of a leaf in the corpus: `uri`, `name`, `key`, `parents` and `fold`."""
    load_only(workspace, data_folder() / "ontologies" / file)
    hierarchy = _hierarchy(workspace.store.snapshot(), workspace._language())
    labels, subclasses = hierarchy.labels, hierarchy.subclasses
    leaves = (
        labels.filter(pl.col("name").is_in(workspace._mentioned(labels["name"]).implode()))
        .join(subclasses, left_on="uri", right_on="parent", how="anti")
        .join(subclasses.group_by(uri="child").agg(parents="parent"), on="uri")
    )
    uris = leaves["uri"].unique().sort().shuffle(seed).to_frame()
    return leaves.join(uris.with_columns(fold=pl.int_range(pl.len()) % FOLDS), on="uri").sort("uri", "name")


def write_without(file: str, uris: set[str], to: Path) -> Path:
    """A copy of a Turtle file with no statement about `uris`."""
    kept = (
        quad.triple
        for quad in pyoxigraph.parse(path=data_folder() / "ontologies" / file)
        if not uris & {quad.subject.value, quad.object.value}
    )
    pyoxigraph.serialize(kept, to)
    return to
