"""What the jobs need from a back end. `kg.model` has the tables' schemas."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol

import polars as pl

from kg.settings import Settings

Where = Mapping[str, Sequence[Any]]


def narrowed(frame: pl.DataFrame, columns: Sequence[str] | None, where: Where | None) -> pl.DataFrame:
    """What `Snapshot.read` gives of a table that is in memory."""
    for column, values in (where or {}).items():
        frame = frame.filter(pl.col(column).is_in(list(values)))
    return frame if columns is None else frame.select(columns)


class Snapshot(Protocol):
    """The tables as one commit left them."""

    meta: Settings

    def read(
        self, table: str, columns: Sequence[str] | None = None, where: Where | None = None
    ) -> pl.DataFrame:
        """A table, in no promised order; `where` keeps the rows whose columns hold one of the values.

        Verdicts are those of the scores: `kg.judgments` lays people's decisions over them.
        """
        ...


class Transaction(Snapshot, Protocol):
    """A snapshot that sees its own changes, to tables and to `meta`."""

    @property
    def changed(self) -> Collection[str]:
        """The tables that were put."""
        ...

    def put(self, table: str, frame: pl.DataFrame) -> None:
        """Replace a whole table at the commit."""
        ...


class GraphStore(Protocol):
    """Whole tables in and out, a log of judgments, and read-only Cypher."""

    def snapshot(self) -> Snapshot:
        """The latest commit. It never waits for a writer."""
        ...

    def writing(self) -> AbstractContextManager[Transaction]:
        """Take the writer's lock or raise `BusyError`; commit if the block ends without an error."""
        ...

    def judgments(self) -> pl.DataFrame:
        """The whole log, oldest first."""
        ...

    def append_judgments(self, entries: pl.DataFrame) -> None:
        """Add the entries whose `id` is new, durably, without waiting for the writer's lock."""
        ...

    def revision(self) -> str:
        """A cheap token that changes with every commit and every judgment."""
        ...

    def cypher(self, query: str, parameters: Mapping[str, Any], timeout: float) -> pl.DataFrame:
        """Run a read-only query on the graph, judgments applied, for at most `timeout` seconds."""
        ...

    def close(self) -> None:
        """Release connections and child processes."""
        ...


class LocalStore(GraphStore, Protocol):
    """A store in a folder, of which the embedded Cypher engine keeps a projection."""

    folder: Path
    projection_folder: Path

    def table_bytes(self, table: str) -> int:
        """A table's size on the disk."""
        ...
