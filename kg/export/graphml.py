"""A networkx graph as GraphML."""

from io import BytesIO
from itertools import chain

import networkx as nx

from kg.export.syntaxes import NOT_XML


def graphml(network: "nx.MultiDiGraph[str]") -> bytes:
    """GraphML has no lists, so they are joined with `|`. Changes `network`."""
    edges = [attributes for _, _, attributes in network.edges(data=True)]
    for attributes in chain(network.nodes.values(), edges):
        # Gephi and yEd show a node's `label`.
        if "text" in attributes:
            attributes.setdefault("label", attributes["text"])
        for name, value in attributes.items():
            if isinstance(value, list | str):
                text = "|".join(value) if isinstance(value, list) else value
                attributes[name] = NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)
    # By default an edge's id is its key, which is 0 for nearly all of them.
    for number, attributes in enumerate(edges):
        attributes["number"] = number
    # A node's id holds its term, and two ids must not become one.
    unfit = [node for node in network if NOT_XML.search(node)]
    escaped = {node: NOT_XML.sub(lambda found: f"%U{ord(found[0]):04X}", node) for node in unfit}
    buffer = BytesIO()
    nx.write_graphml(
        nx.relabel_nodes(network, escaped, copy=False) if unfit else network,
        buffer,
        edge_id_from_attribute="number",
    )
    return buffer.getvalue()
