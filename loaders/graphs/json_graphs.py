"""Graphs in JSON: records with a text and its triples, node-link data, APOC's lines, LightRAG's chunks.

An edge's `origin` is the path to it, as a JSON list. In JSON Lines a path starts with the line's number.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import polars as pl

from kg.loaders.fields import DOCUMENT_FIELDS, first_of, negated, plain_key, unquoted
from kg.loaders.graphs.contents import CHUNKS, EDGES, GraphContents, as_documents, text_frame, with_all
from kg.loaders.graphs.layouts import file_contents
from kg.loaders.inputs import EmptyError, Input
from kg.loaders.table_cells import PREVIEW_ROWS, cell_text, container, first_records, json_lines, parsed_json
from kg.loaders.tables import TRIPLE_COLUMNS
from kg.loaders.triples import PARTS, normalised
from kg.model import MAX_TERM_LENGTH

TEXT_FIELDS = (
    "text",
    "sentence",
    "sent",
    "sourcetext",
    "pagecontent",
    "content",
    "passage",
    "context",
    "chunk",
)

_TRIPLE_LISTS = (
    *("triples", "triplets", "claims", "relationships", "relations", "edges", "links", "facts"),
    *("extractedtriples", "triplelist", "relationlist", "spolist"),
)
_IDS = ("id", *DOCUMENT_FIELDS, "idx")
_SHORT_FORMS = {"subject": ("sub", "src"), "relation": ("relationtype",), "object": ("tgt", "dst")}
_PART_FIELDS = {
    part: tuple(
        plain_key(word) + tail for word in (*words, *_SHORT_FORMS[part]) for tail in ("", "name", "id")
    )
    for part, words in TRIPLE_COLUMNS.items()
}

Path = tuple[int | str, ...]


def json_tree(file: Input) -> Any:
    """A JSON file's value, or the records of JSON Lines by their lines."""
    if container(file) == "jsonl":
        return dict(json_lines(file, file.blocks()))
    return parsed_json(file, file.decode(file.content()))


def json_format(file: Input) -> str | None:
    """Which of these formats a JSON or JSON Lines file has, if any."""
    lines = container(file) == "jsonl"
    top = dict(first_records(file)) if lines else json_tree(file)
    records = [record for _, record in islice(_records(top), PREVIEW_ROWS)]
    if any(record.get("type") in ("node", "relationship") and "id" in record for record in records) and any(
        "labels" in record or "start" in record for record in records
    ):
        return "apoc json"
    if isinstance(top, dict) and not lines:
        values = list(islice(top.values(), PREVIEW_ROWS))
        if values and all(isinstance(v, dict) and {"content", "full_doc_id"} <= v.keys() for v in values):
            return "lightrag chunks"
        if isinstance(top.get("nodes"), list) and _key(top, _TRIPLE_LISTS) and not _text(top):
            return "node-link json"
    # `{"triples": [...]}` with nothing more is an ordinary table.
    whole = [record for record in records if lines or record is not top or _text(record)]
    return "records" if any(_parts(item) for record in whole for _, item in _triples(record)) else None


def read_json_graph(file: Input, format: str) -> GraphContents:
    top = json_tree(file)
    if format == "records":
        return _texts_with_triples(file, top)
    if format == "lightrag chunks":
        rows = (
            {"id": id, "title": c.get("file_path"), "text": c.get("content")}
            for id, c in top.items()
            if isinstance(c, dict)
        )
        chunks = text_frame(rows, list(CHUNKS)).with_columns(pl.col("title").replace("unknown_source", None))
        return GraphContents(format, chunks=as_documents(chunks))
    if format == "apoc json":
        nodes = [record for _, record in _records(top) if record.get("type") == "node"]
        edges = [(path, record) for path, record in _records(top) if record.get("type") == "relationship"]
        nodes += [
            end for _, edge in edges for end in (edge.get("start"), edge.get("end")) if isinstance(end, dict)
        ]
    else:
        nodes, edges = top["nodes"], [(path, edge) for path, edge in _triples(top) if isinstance(edge, dict)]
    node_rows = text_frame(map(node_fields, nodes), ["~id", "~labels"]).unique(
        "~id", keep="first", maintain_order=True
    )
    edge_rows = text_frame(
        (
            _flat(edge)
            | {"~id": json.dumps(path), "~start": _end(edge, "subject"), "~end": _end(edge, "object")}
            | {"type": None if format == "apoc json" else edge.get("type")}
            for path, edge in edges
        ),
        ["~id", "~start", "~end", "~type"],
    )
    return file_contents(file, node_rows, edge_rows, format)


def node_fields(node: Any) -> dict[str, Any]:
    """A node as a flat record. Only Neo4j's tools keep its `id` apart from its `properties`."""
    if not isinstance(node, dict):
        return {"~id": node}
    labels = node.get("labels")
    own = node["properties"] if isinstance(node.get("properties"), dict) and "labels" in node else _flat(node)
    return {
        **own,
        "~id": node.get("id", node.get("identity", node.get("name"))),
        "~labels": ":".join(map(str, labels)) if isinstance(labels, list) else node.get("type"),
    }


def _flat(element: Mapping[str, Any]) -> dict[str, Any]:
    inner = element.get("properties")
    return {**element, **(inner if isinstance(inner, dict) else {})}


def _end(edge: Mapping[str, Any], part: str) -> Any:
    end = _field(edge, _PART_FIELDS[part])
    return end.get("id") if isinstance(end, dict) else end


def _records(top: Any) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The objects in a list, in JSON Lines or in `{"docs": [...]}`, or else the one object."""
    if isinstance(top, list):
        return (((at,), record) for at, record in enumerate(top) if isinstance(record, dict))
    if not isinstance(top, dict):
        return iter(())
    if all(isinstance(line, int) for line in islice(top, 1)):
        return (((line,), record) for line, record in top.items() if isinstance(record, dict))
    lists = [key for key, value in top.items() if isinstance(value, list)]
    if lists and not _key(top, _TRIPLE_LISTS):
        key = max(lists, key=lambda key: len(top[key]))
        return (((key, *path), record) for path, record in _records(top[key]))
    return iter([((), top)])


@lru_cache(maxsize=1024)
def _best_key(keys: tuple[str, ...], wanted: tuple[str, ...]) -> str | None:
    spellings = {plain_key(key): key for key in reversed(keys)}
    return next((spellings[key] for key in wanted if key in spellings), None)


def _key(record: Mapping[str, Any], wanted: tuple[str, ...]) -> str | None:
    return _best_key(tuple(record), wanted)


def _field(record: Mapping[str, Any], wanted: tuple[str, ...]) -> Any:
    return None if (key := _key(record, wanted)) is None else record[key]


def _text(record: Mapping[str, Any]) -> str:
    """A record's text. LangChain's graph documents keep it under `source`."""
    source = record.get("source")
    text = _field(record, TEXT_FIELDS) or (_field(source, TEXT_FIELDS) if isinstance(source, dict) else None)
    return "\n".join(map(cell_text, text)) if isinstance(text, list) else cell_text(text)


def _triples(record: Mapping[str, Any]) -> Iterator[tuple[Path, Any]]:
    if (key := _key(record, _TRIPLE_LISTS)) and isinstance(record[key], list):
        yield from (((key, at), item) for at, item in enumerate(record[key]))


def _parts(item: Any) -> Sequence[str] | None:
    """Subject, relation and object, if the item has all three. Each may be an object with a name."""
    if isinstance(item, dict):
        item = [_field(item, _PART_FIELDS[part]) for part in PARTS]
    if not isinstance(item, list) or len(item) != 3:
        return None
    parts = [
        cell_text(_field(p, ("name", "text", "id", "label")) if isinstance(p, dict) else p) for p in item
    ]
    return parts if all(0 < len(part.strip(' \t\n"')) <= MAX_TERM_LENGTH for part in parts) else None


def _texts_with_triples(file: Input, top: Any) -> GraphContents:
    """A record with no text names its document by its id, so the texts may be in another file."""
    records = [(path, record, cell_text(_field(record, _IDS))) for path, record in _records(top)]
    repeats = Counter(id for id, _ in {(id, _text(record)) for _, record, id in records})
    chunks, rows, broken = [], [], 0
    for path, record, id in records:
        if text := _text(record):
            id = id if id and repeats[id] == 1 else f"{file.title}:{path[-1] if path else 1}"
            chunks.append({"id": id, "title": record.get("title"), "text": text})
        names = {cell_text(n.get("id")): cell_text(n.get("name")) for n in _nodes(record)}
        for inner, item in _triples(record):
            if (parts := _parts(item)) is None:
                broken += 1
                continue
            subject, object = (_as_written(names.get(end) or end, text) for end in (parts[0], parts[2]))
            fields = {"subject": subject, "relation": parts[1], "object": object, "document": id}
            flags = {"negated": item.get("negated")} if isinstance(item, dict) else {}
            rows.append({**fields, **flags, "origin": json.dumps([*path, *inner])})
    edges = text_frame(rows, [*PARTS, "document", "origin"])
    kept = edges.filter(~negated(edges)).with_columns(
        unquoted(pl.col("subject", "object")),
        documents=pl.when(pl.col("document").is_not_null()).then(pl.concat_list("document")),
        subject_key=first_of(edges, ["document"]),
    )
    if kept.is_empty() and not chunks:
        raise file.error("its records hold no text and no triples.", kind=EmptyError)
    texts = as_documents(text_frame(chunks, list(CHUNKS)).unique("id", keep="first", maintain_order=True))
    contents = GraphContents("records", normalised(with_all(kept, EDGES)), texts)
    if denied := edges.height - kept.height:
        contents.notes.append(f"negated triples, which are left out: {denied:,}")
    if broken:
        contents.warnings.append(
            f"triples left out for lacking a subject, a relation or an object: {broken:,}"
        )
    return contents


def _nodes(record: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The entities that a record lists beside its triples, which may then name them by id."""
    nodes = _field(record, ("nodes", "entities"))
    return (
        [_flat(node) for node in nodes if isinstance(node, dict) and "id" in node]
        if isinstance(nodes, list)
        else []
    )


def _as_written(name: str, text: str) -> str:
    """Amatriciana_sauce as its text would write it, unless the text has that very identifier."""
    return name if " " in name or "://" in name or name in text else re.sub(r"(?<=\S)_(?=\S)", " ", name)
