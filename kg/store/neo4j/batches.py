"""Sending many changes over several sessions at once, in an order that cannot deadlock.

Setting an edge's properties locks its two nodes. So the nodes are hashed into parts, and each round pairs
the parts off: in round r, part p goes with part p XOR r. A lane holds the edges of one pair, and shares no
node with another lane of its round.
"""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from threading import Event

import polars as pl

from kg.progress import Reporter
from kg.store.neo4j.bookkeeping import Lease
from kg.store.neo4j.changes import Step
from kg.store.neo4j.server import Run, Server

BATCH_ROWS = 5000
SESSIONS = 4

Lane = list[Step]


def rounds(steps: list[Step]) -> list[list[Lane]]:
    """The steps as rounds to run in turn, each of lanes that may run at once, each of batches."""
    lanes: dict[tuple[int, int], dict[int, Lane]] = defaultdict(lambda: defaultdict(list))
    for step in steps:
        for (number, lane), rows in _cells(step).items():
            lanes[step.phase, number][lane] += [replace(step, rows=r) for r in rows.iter_slices(BATCH_ROWS)]
    return [list(lanes[key].values()) for key in sorted(lanes)]


def _cells(step: Step) -> dict[tuple[int, ...], pl.DataFrame]:
    """A step's rows by round and lane."""
    if step.locks is None or step.rows.height <= BATCH_ROWS // 2:
        return {(-1, 0): step.rows}
    a, b = (pl.col(node).hash() % (2 * SESSIONS) for node in "ab")
    places = step.locks.select(_round=a ^ b, _lane=pl.min_horizontal(a, b))
    return step.rows.hstack(places).partition_by(places.columns, include_key=False, as_dict=True)


def write(server: Server, lease: Lease, steps: list[Step], reporter: Reporter) -> None:
    def send(batch: Step, run: Run) -> None:
        batch.send(run)
        lease.check(run)

    in_lanes(steps, lambda batch: server.transact(partial(send, batch)), reporter)


def in_lanes(steps: list[Step], commit: Callable[[Step], None], reporter: Reporter) -> None:
    """Call `commit` with each batch of the steps."""

    def send_lane(lane: Lane) -> None:
        for batch in lane:
            if not stopped.is_set():
                commit(batch)
                advance(batch.rows.height)

    stopped = Event()
    total = sum(step.rows.height for step in steps)
    with reporter.task("Writing to Neo4j", total) as advance, ThreadPoolExecutor(SESSIONS) as pool:
        try:
            for lanes in rounds(steps):
                list(pool.map(send_lane, lanes))
        finally:
            stopped.set()  # so that Ctrl-C does not wait for a whole lane
