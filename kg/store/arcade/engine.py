"""Cypher for the threads of one process."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import BoundedSemaphore, Lock
from typing import Any

import polars as pl

from kg.errors import StoreError
from kg.store.arcade.child import Child
from kg.store.arcade.projection import Projection
from kg.store.arcade.startup import startup_options
from kg.store.records import frame_from_records

MAX_CHILDREN = 4


class Engine:
    """Each running query has a child to itself, so that stopping one harms no other. Idle ones are reused."""

    def __init__(self, projection: Projection) -> None:
        self.projection = projection
        self._slots = BoundedSemaphore(MAX_CHILDREN)
        self._lock = Lock()
        self._idle: list[Child] = []
        self._opened: dict[Child, Path | None] = {}

    def query(self, text: str, parameters: Mapping[str, Any], timeout: float) -> pl.DataFrame:
        with self.child() as child:
            if self._opened.get(child) != self.projection.wanted():
                self._open(child)
            columns, rows = child.call("reader.query", text, dict(parameters), timeout=timeout)
        return frame_from_records(columns, rows)

    @contextmanager
    def child(self) -> Iterator[Child]:
        """Borrow a child, waiting for one if all are busy."""
        with self._slots:
            child = self._take()
            try:
                yield child
            finally:
                with self._lock:
                    self._idle.append(child)

    def close(self) -> None:
        with self._lock:
            for child in self._opened:
                # A busy child's pipes are left to the thread that is reading them.
                (child.close if child in self._idle else child.kill)()
        self.projection.close()

    def _take(self) -> Child:
        with self._lock:
            while self._idle:
                child = self._idle.pop()
                if child.alive:
                    return child
                child.close()
                del self._opened[child]
            child = Child(startup_options(brief=self.projection.is_small))
            self._opened[child] = None
            return child

    def _open(self, child: Child) -> None:
        self._opened[child] = None
        # Another process may discard the projection, for a newer one, while this one opens it.
        while self._opened[child] is None:
            path = self.projection.current(child)
            try:
                child.call("reader.open", str(path / "database"))
            except StoreError:
                if path.exists():
                    raise
            if path.exists():
                self._opened[child] = path
