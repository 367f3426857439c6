"""Filling a draft of the projection. Nodes are named by ArcadeDB's record ids."""

import re
from typing import Any

from kg.errors import StoreError
from kg.store.arcade.jvm.runtime import arcade, java


class Writer:
    """Call `open`, then the deletions and updates, then the additions, then `close`."""

    _database: Any
    _batch: Any = None
    _live_bytes = 0

    def open(self, path: str, schema: list[str]) -> None:
        factory = arcade("database.DatabaseFactory")(path)
        self._database = factory.open() if factory.exists() else factory.create()
        # A draft that is cut short is thrown away, so it needs no journal.
        self._database.setUseWAL(False)
        # When the disk is full, ArcadeDB drops pages and tells only its log.
        self._faults = java("io.ByteArrayOutputStream")()
        self._handler = java("util.logging.StreamHandler")(
            self._faults, java("util.logging.SimpleFormatter")()
        )
        self._log = java("util.logging.Logger").getLogger("com.arcadedb")
        self._log.setLevel(java("util.logging.Level").SEVERE)
        self._log.addHandler(self._handler)
        self.define(schema)

    def define(self, statements: list[str]) -> None:
        self._finish_batch()
        for statement in statements:
            self._database.command("sql", statement).close()

    def delete_edges(self, label: str, pairs: list[tuple[str, str]]) -> None:
        """Delete all the edges of one type that lead from the first node of a pair to the second."""
        outgoing = arcade("graph.Vertex").DIRECTION.OUT
        targets: dict[str, set[str]] = {}
        for source, target in pairs:
            targets.setdefault(source, set()).add(target)
        self._database.begin()
        for source, doomed in targets.items():
            for edge in list(self._node(source).getEdges(outgoing, label)):
                if edge.getIn().toString() in doomed:
                    edge.delete()
        self._database.commit()

    def update_nodes(self, nodes: list[tuple[str, str | None]]) -> None:
        """Give each node the properties of a JSON object and no others, or delete it if there is none."""
        self._database.begin()
        for rid, properties in nodes:
            node = self._node(rid).modify()
            if properties is None:
                node.delete()
                continue
            for name in list(node.getPropertyNames()):
                node.remove(name)
            node.fromMap(arcade("serializer.json.JSONObject")(properties).toMap()).save()
        self._database.commit()

    def add_nodes(self, label: str, rows: str) -> list[str]:
        """Add a JSON array of nodes, and return their record ids."""
        rids: str = arcade("python.VertexBatcher").createVerticesJson(self._open_batch(), label, rows)
        return rids.split(";")

    def add_edges(self, label: str, rows: str) -> None:
        """Add a JSON array of edges, each with the record ids `_src` and `_dst`."""
        arcade("python.EdgeBatcher").newEdgesJson(self._open_batch(), label, rows)

    def close(self) -> None:
        self._finish_batch()
        self._database.close()
        self._log.removeHandler(self._handler)
        self._handler.close()
        if faults := self._faults.toString():
            cause = re.search(r"Exception: (.+)", faults)
            raise StoreError(
                f"Cannot write {self._database.getDatabasePath()}: {cause[1] if cause else faults[:300]}. "
                "Is the disk full? The workspace is unharmed."
            )

    def _node(self, rid: str) -> Any:
        return self._database.lookupByRID(arcade("database.RID")(rid), True).asVertex()

    def _collect_garbage(self) -> None:
        """Left alone, the JVM would grow to its limit before it freed the earlier batches."""
        heap = java("lang.Runtime").getRuntime()
        if heap.totalMemory() - heap.freeMemory() > self._live_bytes + 300e6:
            heap.gc()
            self._live_bytes = heap.totalMemory() - heap.freeMemory()

    def _open_batch(self) -> Any:
        self._collect_garbage()
        if self._batch is None:
            # These sizes keep the heap flat, however many edges there are.
            self._batch = (
                self._database.batch()
                .withBatchSize(20_000)
                .withCommitEvery(5_000)
                .withMaxDeferredIncomingEdges(100_000)
                .withChunkCacheCapacity(100_000)
                .withParallelFlush(False)
                .withPreAllocateEdgeChunks(False)
                .withLightEdges(False)
                .build()
            )
        return self._batch

    def _finish_batch(self) -> None:
        if self._batch is not None:
            self._batch.close()
            self._batch = None
