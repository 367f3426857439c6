"""Telling a file that holds a graph, and reading it."""

from collections.abc import Sequence

from kg.loaders.graphs.contents import GraphContents
from kg.loaders.graphs.graph_tables import header_file, read_graph_table, table_format
from kg.loaders.graphs.graphml import is_graphml, read_graphml
from kg.loaders.graphs.json_graphs import json_format, read_json_graph
from kg.loaders.headerless_triples import has_known_relations
from kg.loaders.inputs import Input
from kg.loaders.table_cells import Grid, container, read_grids


def is_nested_graph(file: Input) -> bool:
    """Whether a file is a graph that no table could hold."""
    return is_graphml(file) or (container(file) in ("json", "jsonl") and json_format(file) is not None)


def holds_graph(file: Input, grids: Sequence[Grid]) -> bool:
    """Whether a table or a JSON file, which starts with `grids`, is a graph or a part of one."""
    if is_nested_graph(file):
        return True
    if format := table_format(grids):
        # In a table with no header, "node" and "name" may be a triple's terms.
        return format != "nodes" or not any(map(has_known_relations, grids))
    header = header_file(file)
    return header is not None and table_format(read_grids(header)) == "neo4j csv"


def read_graph(file: Input) -> GraphContents:
    if is_graphml(file):
        return read_graphml(file)
    if container(file) in ("json", "jsonl") and (format := json_format(file)):
        return read_json_graph(file, format)
    return read_graph_table(file)
