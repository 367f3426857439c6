"""Cycles, redundant edges and chains in a hierarchy of any depth. Edges are rows of `child` and `parent`."""

from collections import defaultdict
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from kg.corpus.kernel import kernel

Numbers = NDArray[np.int64]

# Ancestors are followed this many 64-bit words at a time, which bounds the memory that a node needs.
_WORDS = 16


def with_cycles(edges: pl.DataFrame) -> pl.DataFrame:
    """Add `cycle`: null for an edge on no cycle, else a number shared by all edges of its tangle."""
    child, parent, matrix = _numbered(edges)
    _, component = connected_components(matrix, connection="strong")
    on_cycle = pl.Series(component[child] == component[parent])
    return edges.with_columns(cycle=pl.when(on_cycle).then(pl.Series(component[child])))


def one_cycle(tangle: pl.DataFrame) -> list[str]:
    """The nodes of a shortest cycle through the tangle's first edge."""
    import networkx as nx

    child, parent = tangle.select("child", "parent").row(0)
    graph: nx.DiGraph[str] = nx.DiGraph(tangle.select("child", "parent").rows())
    return [child, *nx.bidirectional_shortest_path(graph, parent, child)[:-1]]


def redundant(edges: pl.DataFrame) -> pl.DataFrame:
    """The edges that a longer path implies, with `via`, that path's first step. There must be no cycle."""
    edges = edges.unique(["child", "parent"]).sort("child", "parent")
    child, parent, matrix = _numbered(edges)
    forks = edges["child"].is_duplicated().to_numpy()
    via = np.full(len(child), -1)
    if forks.any():
        # With parents numbered before their children, each pass reads the edges in order.
        size = matrix.shape[0]
        nodes = np.empty(size, np.int64)
        _parents_first(matrix.indptr.astype(np.int64), parent, np.bincount(parent, minlength=size), nodes)
        place = np.argsort(nodes)
        order = np.argsort(place[child], kind="stable")
        starts = np.searchsorted(place[child][order], np.arange(size + 1))
        above, implying = np.empty((size, _WORDS), np.int64), np.full(len(child), -1)
        # Only the parents of a node with several parents can be reached in two ways.
        targets, parent = np.unique(place[parent][forks]), place[parent][order]
        for batch in np.split(targets, range(64 * _WORDS, len(targets), 64 * _WORDS)):
            bit = np.full(size, -1, np.int16)
            bit[batch] = np.arange(len(batch))
            _implying_edges(starts, parent, batch[0], bit, bit >= 0, above, implying)
        via[order] = np.where(implying >= 0, order[implying], -1)
    return edges.filter(via >= 0).with_columns(via=edges["parent"].gather(via[via >= 0]))


class Chains:
    """What `is_a` and `part_of` entail together. Edges are rows of child, relation (0 or 1) and parent.

    A chain of `is_a` entails `is_a`, and one with any `part_of` in it entails `part_of`.
    """

    def __init__(self, edges: pl.DataFrame) -> None:
        self._above = defaultdict(list)
        for child, relation, parent in edges.iter_rows():
            self._above[child].append((relation, parent))
        self._reached = lru_cache(maxsize=64)(self._search)

    def between(self, child: int, relation: int, parent: int) -> list[tuple[int, int]]:
        """The relation and the parent of each step of a shortest chain, or no step."""
        reached, at, steps = self._reached(child), (relation, parent), []
        while at in reached:
            at, step = reached[at]
            steps.append(step)
        return steps[::-1]

    def _search(self, child: int) -> dict[tuple[int, int], tuple[tuple[int, int], tuple[int, int]]]:
        """For each relation and ancestor that is entailed: the one before it, and the step between them."""
        reached, queue = {}, [(0, child)]
        for at in queue:
            for relation, parent in self._above.get(at[1], ()):
                if parent != child and (entailed := (at[0] | relation, parent)) not in reached:
                    reached[entailed] = at, (relation, parent)
                    queue.append(entailed)
        return reached


def _numbered(edges: pl.DataFrame) -> tuple[Numbers, Numbers, Any]:
    numbers = pl.concat([edges["child"], edges["parent"]]).rank("dense").cast(pl.Int64).to_numpy() - 1
    child, parent = np.split(numbers, 2)
    size = numbers.max(initial=-1) + 1
    return child, parent, csr_array((np.ones(len(child), bool), (child, parent)), shape=(size, size))


@kernel
def _parents_first(starts: Numbers, parent: Numbers, waiting: Numbers, order: Numbers) -> None:
    """Kahn's topological order. `waiting` starts as each node's number of children."""
    free = len(order)
    for node in range(len(order)):
        if waiting[node] == 0:
            free -= 1
            order[free] = node
    for place in range(len(order) - 1, -1, -1):
        for node in parent[starts[order[place]] : starts[order[place] + 1]]:
            waiting[node] -= 1
            if waiting[node] == 0:
                free -= 1
                order[free] = node


@kernel
def _implying_edges(
    starts: Numbers,
    parent: Numbers,
    first: int,
    bit: NDArray[np.int16],
    reached: NDArray[np.bool_],
    above: Numbers,
    via: Numbers,
) -> None:
    """For each edge to a node with a `bit`, find another of the same child whose parent lies below it.

    networkx's transitive reduction walks all ancestors of each node, which is quadratic in the depth.
    Here a node inherits its ancestors as bits, from the `first` node that has one.
    """
    for node in range(first, len(bit)):
        edges = range(starts[node], starts[node + 1])
        inherits = False
        for edge in edges:
            inherits |= reached[parent[edge]]
        if not (inherits or reached[node]):
            continue
        reached[node] = True
        above[node] = 0
        for edge in edges:
            if reached[parent[edge]]:
                for word in range(_WORDS):
                    above[node, word] |= above[parent[edge], word]
        for edge in edges:
            if bit[parent[edge]] < 0:
                continue
            word, mask = bit[parent[edge]] >> 6, 1 << (bit[parent[edge]] & 63)
            if above[node, word] & mask:
                for other in edges:
                    if reached[parent[other]] and above[parent[other], word] & mask:
                        via[edge] = other
                        break
            above[node, word] |= mask
