"""The graph as a networkx graph."""

from typing import Any

import networkx as nx

from kg.graph import EDGES, ENDS, NODES, PropertyGraph


def to_networkx(graph: PropertyGraph) -> "nx.MultiDiGraph[str]":
    """Nodes are concepts' IRIs and terms' ids. Attributes are the properties, and the label as `type`."""
    network: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    source, target = ENDS
    for label, key in NODES.items():
        rows = graph[label].iter_rows(named=True)
        network.add_nodes_from((row[key], _attributes(label, row)) for row in rows)
    for label in EDGES:
        rows = graph[label].iter_rows(named=True)
        network.add_edges_from((row.pop(source), row.pop(target), _attributes(label, row)) for row in rows)
    return network


def _attributes(label: str, row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if value is not None} | {"type": label}
