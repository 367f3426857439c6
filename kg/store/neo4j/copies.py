"""Graph tables that were fetched from the server, kept on disk for the next command."""

import shutil
from contextlib import suppress
from pathlib import Path

import polars as pl
from xxhash import xxh3_128_hexdigest

from kg.files import write_atomically
from kg.store.neo4j.ledger import from_parquet, to_parquet


class Copies:
    """The tables of one `state` of the server. Those of other states are removed when one is kept.

    Nothing is kept outside a `workspace` that exists, and a failure to keep a table is no error.
    """

    def __init__(self, workspace: Path | None, state: str) -> None:
        self._workspace = workspace
        self._name = xxh3_128_hexdigest(state.encode())

    def get(self, table: str) -> pl.DataFrame | None:
        if root := self._root():
            with suppress(OSError):
                for path in (root / self._name).glob(f"{table}-*"):
                    return from_parquet(table, path.name, path.read_bytes())
        return None

    def keep(self, table: str, frame: pl.DataFrame) -> None:
        if root := self._root():
            self.clear(but=self._name)
            version, content = to_parquet(table, frame)
            with suppress(OSError):
                write_atomically(root / self._name / version, [content])

    def move(self, state: str) -> None:
        """Let the tables stand for a later state, in which they are the same."""
        earlier, self._name = self._name, xxh3_128_hexdigest(state.encode())
        if root := self._root():
            with suppress(OSError):
                (root / earlier).rename(root / self._name)

    def clear(self, but: str = "") -> None:
        if root := self._root():
            for folder in root.glob("*"):
                if folder.name != but:
                    shutil.rmtree(folder, ignore_errors=True)

    def _root(self) -> Path | None:
        return self._workspace / "cache" / "neo4j" if self._workspace and self._workspace.is_dir() else None
