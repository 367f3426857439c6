"""Tables whose cells are whole nodes, relationships or paths, as Neo4j's browser and APOC export a result."""

import json
import re
from collections.abc import Iterator
from typing import Any

import polars as pl
from xxhash import xxh3_64_intdigest

from kg.loaders.graphs.contents import text_frame
from kg.loaders.graphs.json_graphs import node_fields
from kg.loaders.inputs import Input
from kg.loaders.table_cells import Grid

_ELEMENT = re.compile(r'\((?::[\w`]|\{).*\)|\{\s*"(?:id|identity)"\s*:.*"(?:labels|type)"\s*:.*\}', re.DOTALL)
_STEP = re.compile(r"(?<=\))(<?)-(\[:.*?\])->?(?=\()", re.DOTALL)
_KEY = re.compile(r"(?:^|,\s*)(\w+|`[^`]+`):\s?")

Fields = dict[str, Any]


def holds_elements(grid: Grid) -> bool:
    """Whether the row under the header has two nodes, or a path."""
    cells = [cell.strip() for row in grid.cells.drop("line")[1:2].rows() for cell in row if cell]
    elements = [cell for cell in cells if _ELEMENT.fullmatch(cell)]
    return len(elements) >= 2 or any(map(_STEP.search, elements))


def result_graph(file: Input, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The nodes and relationships in rows whose first cell is their place, which becomes `~id`."""
    nodes: dict[str, Fields] = {}
    edges = []
    for origin, *cells in rows.iter_rows():
        elements = [element for cell in cells if cell for element in _elements(cell)]
        ends = [element for element in elements if "~type" not in element]
        nodes |= {node["~id"]: node for node in ends}
        for at, edge in enumerate([e for e in elements if "~type" in e][: max(len(ends) - 1, 0)]):
            start, end = (node["~id"] for node in ends[at : at + 2])
            if edge.get("~backwards") or edge.get("~start") == end != start:
                start, end = end, start
            edges.append(edge | {"~id": origin, "~start": start, "~end": end})
    if not edges:
        raise file.error("its rows name no relationships. Export `RETURN a.name, type(r), b.name` instead.")
    return text_frame(nodes.values(), ["~id", "~labels"]), text_frame(
        edges, ["~id", "~start", "~end", "~type"]
    )


def _elements(cell: str) -> Iterator[Fields]:
    if cell.startswith("{"):
        try:
            value = json.loads(cell)
        except (ValueError, RecursionError):
            return
        if "labels" in value:
            yield node_fields(value)
        elif "type" in value and isinstance(properties := value.get("properties", {}), dict):
            yield properties | {"~type": value["type"], "~start": value.get("start")}
    elif cell.startswith("[:"):
        yield _relationship(cell)
    elif _ELEMENT.fullmatch(cell):
        parts = _STEP.split(cell)
        for at in range(0, len(parts), 3):
            labels, properties = _inside(parts[at])
            # The browser leaves out ids, so nodes that look the same are one.
            yield properties | {"~id": str(xxh3_64_intdigest(parts[at].encode())), "~labels": labels}
            if at + 2 < len(parts):
                yield _relationship(parts[at + 2]) | {"~backwards": parts[at + 1]}


def _relationship(written: str) -> Fields:
    kind, properties = _inside(written)
    return properties | {"~type": kind.lstrip(":")}


def _inside(written: str) -> tuple[str, Fields]:
    """The labels and the properties of `(:Plant {name: dill})`. Text may be without quotation marks."""
    labels, _, rest = written[1:-1].partition("{")
    _, *pairs = _KEY.split(rest.strip().removesuffix("}"))
    properties = {key.strip("`"): value.strip() for key, value in zip(pairs[::2], pairs[1::2], strict=True)}
    return labels.replace("`", "").strip(), properties
