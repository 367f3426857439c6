"""The gold sets of triples, and workspaces that hold their corpora."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.harness import data_folder
from kg import Workspace
from kg.model import term_name

# The paper's two test sets, as the kinds of rows that each holds.
SETS = {"C+I": ["correct", "random"], "C+I+WR": ["correct", "random", "wrong_relation"]}


def gold(name: str) -> pl.DataFrame:
    table = pl.read_csv(data_folder() / "gold" / f"{name}.tsv", separator="\t", quote_char=None)
    return table.with_columns(term_name(pl.col(side)).alias(side) for side in ("subject", "object"))


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--work", type=Path, help="keep the indexed corpora in this folder, for the next run")
    return parser


@contextmanager
def indexed(corpus: str, work: Path | None, lang: str = "en") -> Iterator[Workspace]:
    """A workspace with one of KG_DATA's corpora."""
    with TemporaryDirectory() as spare, Workspace((work or Path(spare)) / corpus) as workspace:
        if not workspace.state.corpus().catalogue:
            workspace.load(data_folder() / corpus, kind="corpus", lang=lang)
        yield workspace
