"""Ontologies with a fifth of their mentioned leaves taken out."""

from pathlib import Path

import polars as pl
import pyoxigraph

from benchmarks.harness import data_folder
from kg import Workspace
from kg.jobs.check import mentioned
from kg.known_terms import hierarchy_of
from kg.scoring.placement.signals import Hierarchy

_SEED = 0
FOLDS = 5
TEST_FOLD = 0  # of dpv.ttl; no weight is fitted on its terms


def load_only(workspace: Workspace, file: Path) -> None:
    loaded = workspace.status().filter(kind="ontology")["source"]
    if len(loaded):
        workspace.unload(*loaded)
    workspace.load(file)


def hierarchy(workspace: Workspace) -> Hierarchy:
    return hierarchy_of(workspace.state.view())


def leaves(workspace: Workspace, file: str) -> pl.DataFrame:
    """Load an ontology, and give its leaves' labels: `uri`, `name`, `key`, `parents`, `mentioned`, `fold`."""
    load_only(workspace, data_folder() / "ontologies" / file)
    whole = hierarchy(workspace)
    labels = (
        whole.labels.join(whole.subclasses, left_on="uri", right_on="parent", how="anti")
        .join(whole.subclasses.group_by(uri="child").agg(parents="parent"), on="uri")
        .with_columns(
            mentioned=pl.col("name").is_in(mentioned(workspace.state, whole.labels["name"]).implode())
        )
    )
    folds = (
        labels.group_by("uri")
        .agg(pl.any("mentioned"))
        .sort("uri")
        .select("uri", fold=pl.int_range(pl.len()).shuffle(_SEED).over("mentioned") % FOLDS)
    )
    return labels.join(folds, on="uri").sort("uri", "name")


def write_without(file: str, uris: set[str], to: Path) -> Path:
    """A copy of a Turtle file with no statement about `uris`."""
    kept = (
        quad.triple
        for quad in pyoxigraph.parse(path=data_folder() / "ontologies" / file)
        if not uris & {quad.subject.value, quad.object.value}
    )
    pyoxigraph.serialize(kept, to)
    return to
