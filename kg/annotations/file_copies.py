"""A copy of a file of triples, with the verdicts in it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import polars as pl

from kg.annotations import PROPERTIES
from kg.annotations.table_copies import TABLE_SUFFIXES, table_copy
from kg.errors import InputError
from kg.export.syntaxes import NOT_XML
from kg.loaders.graphs.graphml import graphml_tree, is_graphml
from kg.loaders.graphs.json_graphs import json_tree
from kg.loaders.inputs import Input
from kg.loaders.table_cells import container, records_in

_SUFFIXES = {
    "graphml": (".graphml", ".xml"),
    "json": (".json",),
    "jsonl": (".jsonl", ".ndjson", ".json"),
    "parquet": (".parquet", *TABLE_SUFFIXES),
}


def annotated_copy(file: Input, verdicts: pl.DataFrame | None, output: Path) -> bytes:
    """What `output` is to hold. A table may change its format on the way; other files keep theirs."""
    format = "graphml" if is_graphml(file) else container(file)
    suffixes = _SUFFIXES.get(format, TABLE_SUFFIXES)
    if (suffix := output.suffix.lower()) not in suffixes:
        raise InputError(f"The name of a copy of {file.path.name} must end in {' or '.join(suffixes)}.")
    if format == "graphml":
        return _graphml_copy(file, verdicts)
    if format in ("json", "jsonl"):
        return _json_copy(file, verdicts, format == "jsonl")
    return table_copy(file, verdicts, suffix)


def _by_origin(verdicts: pl.DataFrame | None) -> Iterator[tuple[str, dict[str, Any]]]:
    for origin, *values in () if verdicts is None else verdicts.select("origin", *PROPERTIES).iter_rows():
        yield origin, dict(zip(PROPERTIES, values, strict=True))


def _graphml_copy(file: Input, verdicts: pl.DataFrame | None) -> bytes:
    root = graphml_tree(file)
    earlier = {key.get("id"): key for key in root.findall("key") if key.get("attr.name") in PROPERTIES}
    edges = list(root.iter("edge"))
    root[:] = [child for child in root if child not in earlier.values()]
    for edge in edges:
        edge[:] = [child for child in edge if child.get("key", "") not in earlier]
    if verdicts is not None:
        # The schema wants the keys after a description, and before everything else.
        at = next((at for at, child in enumerate(root) if child.tag in ("key", "graph", "data")), 0)
        for name in reversed(PROPERTIES):
            kind = "double" if name == "kg_confidence" else "string"
            root.insert(at, Element("key", {"id": name, "for": "edge", "attr.name": name, "attr.type": kind}))
    for origin, values in _by_origin(verdicts):
        for name, value in values.items():
            if value is not None:
                text = NOT_XML.sub("\N{REPLACEMENT CHARACTER}", str(value))
                SubElement(edges[int(origin)], "data", key=name).text = text
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def _json_copy(file: Input, verdicts: pl.DataFrame | None, lines: bool) -> bytes:
    """A triple that is an object gets four fields. Triples that are lists get four lists beside theirs."""
    top = json_tree(file)
    _strip(top)
    rows = top if lines else dict(enumerate(records_in(top), 1))
    for origin, values in _by_origin(verdicts):
        path = json.loads(origin)
        trail = [rows[path]] if isinstance(path, int) else [top]
        for step in path if isinstance(path, list) else ():
            trail.append(trail[-1][step])
        if isinstance(trail[-1], dict):
            trail[-1].update(values)
        elif len(trail) == 1:
            trail[-1].extend(values.values())
        else:
            for name, value in values.items():
                if name not in trail[-3]:
                    trail[-3][name] = [None] * len(trail[-2])
                trail[-3][name][path[-1]] = value
    indent = 2 if not lines and "\n" in file.preview.strip() else None
    text = "".join(
        json.dumps(v, ensure_ascii=False, indent=indent) + "\n" for v in (top.values() if lines else [top])
    )
    # Half of a surrogate pair goes back to being the escape that it was.
    return text.encode(errors="backslashreplace")


def _strip(top: Any) -> None:
    waiting = [top]
    while waiting:
        if isinstance(value := waiting.pop(), dict):
            for name in PROPERTIES:
                value.pop(name, None)
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
