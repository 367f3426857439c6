"""Reading a user's graph from a Neo4j server, by its evident layout or by the user's own queries."""

import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, Protocol

import polars as pl

from kg.errors import InputError
from kg.loaders.fields import SEPARATOR, column, first_of, keys_among
from kg.loaders.graphs import edges as edge_rules
from kg.loaders.graphs.contents import CHUNKS, EDGES, GraphContents, as_documents, listed, with_all
from kg.loaders.graphs.layouts import interpreted, labels_of
from kg.loaders.graphs.nodes import ENTITY, described, telling_keys
from kg.loaders.triples import normalised
from kg.model import MAX_TERM_LENGTH
from kg.origins import FIELDS, packed, property_text

Page = dict[str, Sequence[Any]]

_LOOKUP_ROWS = 10_000
_SCALARS = f"""
UNWIND $ids AS id MATCH (n) WHERE elementId(n) = id
UNWIND keys(n) AS key WITH id, key, toStringOrNull(n[key]) AS value WHERE size(value) <= {MAX_TERM_LENGTH}
RETURN id, key, value
"""
# An end is known again by the property that holds its name, or else by any that holds a plain value.
_NAMING_KEY = """head([k IN keys({0}) WHERE toStringOrNull({0}[k]) IN row[1..]]
  + [k IN keys({0}) WHERE size(toStringOrNull({0}[k])) < 200] + [''])"""
_APPEARANCES = f"""
UNWIND $rows AS row MATCH (a)-[r]->(b) WHERE elementId(r) = row[0]
WITH row, a, r, b, {_NAMING_KEY.format("a")} AS ka, {_NAMING_KEY.format("b")} AS kb,
  head([k IN keys(r) WHERE toStringOrNull(r[k]) = row[3]] + ['']) AS kr
RETURN row[0] AS element, type(r) AS type, kr AS claim_key, {property_text("r", "kr")} AS claim_value,
  elementId(a) AS start, ka AS start_key, {property_text("a", "ka")} AS start_value,
  elementId(b) AS end, kb AS end_key, {property_text("b", "kb")} AS end_value
"""


class Pages(Protocol):
    """Runs a query that may only read, and yields its rows a page at a time, by column."""

    def __call__(self, query: str, /, **parameters: Any) -> Iterator[Page]: ...


def read_server(
    pages: Pages, edges_query: str | None, text_query: str | None, advance: Callable[[float], None]
) -> GraphContents:
    """The graph on a server. `advance` is told how many relationships have been read."""
    contents = _queried_edges(pages, edges_query, advance) if edges_query else _evident_graph(pages, advance)
    if text_query:
        chunks = _queried_text(pages, text_query)
        contents.chunks = pl.concat([contents.chunks, chunks]).unique("id", keep="last", maintain_order=True)
        contents.notes.append(f"chunks of text from your query: {chunks.height:,}")
    return contents


def _evident_graph(pages: Pages, advance: Callable[[float], None]) -> GraphContents:
    raw, relationships = _fetched(pages, advance)
    nodes = described(raw)
    if (unnamed := nodes.filter(pl.col("role") == ENTITY, pl.col("name").is_null())).height:
        raw = _with_other_properties(pages, raw, unnamed["id"])
        nodes = described(raw)
    contents = interpreted(nodes, relationships.with_columns(_origins(relationships, nodes)), "neo4j")
    if contents.edges.is_empty():
        raise InputError(_why_no_edges(raw, nodes, relationships))
    if contents.warnings:
        contents.warnings[-1] += (
            f". To name them, give a query such as:\n{_example(raw, nodes, relationships)}"
        )
    return contents


def _fetched(pages: Pages, advance: Callable[[float], None]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """All nodes and relationships. A record costs the driver much more than a value, so each holds a node
    with all the relationships that leave it."""
    keys = [key for page in pages("CALL db.propertyKeys()") for key in page["propertyKey"]]
    node_keys, edge_keys = telling_keys(keys), edge_rules.telling_keys(keys)
    lists = keys_among(edge_keys, edge_rules.CHUNK_REFERENCES)
    own = "".join(f", {property_text('a', f'$nodes[{at}]')} AS p{at}" for at in range(len(node_keys)))
    theirs = "".join(
        f", reduce(s = null, id IN [] + r[$edges[{at}]] | coalesce(s + $separator, '') + toStringOrNull(id))"
        if key in lists
        else f", {property_text('r', f'$edges[{at}]')}"
        for at, key in enumerate(edge_keys)
    )
    query = (
        f"MATCH (a) RETURN elementId(a) AS id, labels(a) AS labels{own}, "
        f"[(a)-[r]->(b) | [elementId(r), type(r), elementId(b){theirs}]] AS leaving"
    )
    node_schema = {"~id": pl.String(), "~labels": pl.List(pl.String)} | dict.fromkeys(node_keys, pl.String())
    edge_schema = dict.fromkeys(["~id", "~type", "~end", *edge_keys], pl.String())
    nodes = [pl.DataFrame(schema=node_schema)]
    relationships = [pl.DataFrame(schema=edge_schema | {"~start": pl.String()})]
    for page in pages(query, nodes=node_keys, edges=edge_keys, separator=SEPARATOR):
        leaving = page.pop("leaving")
        # Polars builds a column of lists slowly from Python's, and splits text quickly.
        page["labels"] = ["\0".join(labels) for labels in page["labels"]]
        frame = pl.DataFrame(list(page.values()), dict.fromkeys(node_schema, pl.String()), orient="col")
        nodes.append(frame.with_columns(pl.col("~labels").replace("", None).str.split("\0")))
        values = list(chain.from_iterable(chain.from_iterable(leaving)))
        columns = [values[at :: len(edge_schema)] for at in range(len(edge_schema))]
        starts = [id for id, edges in zip(page["id"], leaving, strict=True) for _ in edges]
        relationships.append(pl.DataFrame([*columns, starts], relationships[0].schema, orient="col"))
        advance(len(starts))
    # A key that only nodes have must not pass for a sign of some layout.
    whole = pl.concat(relationships)
    return pl.concat(nodes), whole.select(s for s in whole if s.name.startswith("~") or s.count())


def _with_other_properties(pages: Pages, nodes: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """`nodes` with every plain property of those in `ids`, one of which may be their name."""
    schema = dict.fromkeys(("id", "key", "value"), pl.String)
    found = [
        pl.DataFrame(page, schema)
        for at in range(0, len(ids), _LOOKUP_ROWS)
        for page in pages(_SCALARS, ids=ids.slice(at, _LOOKUP_ROWS).to_list())
    ]
    values = pl.concat([pl.DataFrame(schema=schema), *found]).filter(~pl.col("key").is_in(nodes.columns))
    common = values["key"].value_counts().sort("count", "key", descending=True)["key"].head(100)
    for (key,), rows in values.filter(pl.col("key").is_in(common.implode())).group_by("key"):
        value = pl.col("~id").replace_strict(rows["id"], rows["value"], default=None)
        nodes = nodes.with_columns(value.alias(str(key)))
    return nodes


def _origins(relationships: pl.DataFrame, nodes: pl.DataFrame) -> pl.Series:
    keys = keys_among(relationships.columns, [*edge_rules.RELATIONS, *edge_rules.CLAIMS])
    held = (pl.when(column(key).is_not_null()).then(pl.lit(key)) for key in keys)
    rows = relationships.lazy().select(
        element="~id",
        type="~type",
        start="~start",
        end="~end",
        claim_key=pl.coalesce(*held, pl.lit("")),
        claim_value=pl.coalesce(*map(column, keys), pl.lit("")),
    )
    for end in ("start", "end"):
        names = nodes.lazy().select(**{end: "id", f"{end}_key": "key", f"{end}_value": "value"})
        rows = rows.join(names, end, "left", maintain_order="left")
    return rows.select(packed().alias("~id")).collect().to_series()


def _why_no_edges(raw: pl.DataFrame, nodes: pl.DataFrame, relationships: pl.DataFrame) -> str:
    if {"Kg", "KgMeta"} & set(labels_of(nodes)) and ENTITY not in nodes["role"]:
        return "The server holds only kg's own graph. To work on that, use `kg --neo4j URI`."
    if relationships.is_empty():
        return "The database has no relationships. NEO4J_DATABASE names the database to read."
    return "kg cannot tell which relationships join named entities. Give it queries, such as:\n" + _example(
        raw, nodes, relationships
    )


def _example(raw: pl.DataFrame, nodes: pl.DataFrame, relationships: pl.DataFrame) -> str:
    """Options that would load the commonest kind of edge that was not understood."""

    def quoted(name: str) -> str:
        return name if re.fullmatch(r"[A-Za-z]\w*", name) else f"`{name.replace('`', '``')}`"

    def sketch(id: str, longest: bool = False) -> tuple[str, str]:
        node = raw.filter(pl.col("~id") == id).row(0, named=True)
        values = {key: value for key, value in node.items() if value and not key.startswith("~")}
        label = next((f":{quoted(label)}" for label in node["~labels"] or () if label[:2] != "__"), "")
        letters = {key: len(re.findall(r"[^\W\d]", value)) for key, value in values.items()}
        fitting = [key for key in values if longest or len(values[key]) < 80]
        return label, quoted(max(fitting, key=letters.__getitem__, default="name"))

    unnamed = nodes.filter(pl.col("role") == ENTITY, pl.col("name").is_null())["id"].implode()
    whole = relationships.filter(pl.col("~end").is_in(nodes["id"].implode()))
    lost = whole.filter(pl.col("~start").is_in(unnamed) | pl.col("~end").is_in(unnamed))
    sample = (lost if lost.height else whole).sort(pl.len().over("~type"), descending=True).row(0, named=True)
    (a, subject), (b, object) = sketch(sample["~start"]), sketch(sample["~end"])
    sizes = pl.max_horizontal(pl.col(pl.String).exclude("~id").str.len_chars().fill_null(0), 0)
    c, text = sketch(raw["~id"][raw.select(sizes.arg_max()).item() or 0], longest=True)
    queries = {
        "edges": f"MATCH (a{a})-[r]->(b{b}) RETURN elementId(r) AS id, "
        f"a.{subject} AS subject, type(r) AS relation, b.{object} AS object",
        "text": f"MATCH (c{c}) RETURN elementId(c) AS id, c.{text} AS text",
    }
    return "\n".join(f"  --{option} {shlex.quote(query)}" for option, query in queries.items())


def _rows(pages: Pages, query: str, option: str, required: Sequence[str]) -> Iterator[pl.DataFrame]:
    """A user's query's rows as text."""

    def text(value: Any) -> str | None:
        if isinstance(value, list):
            return SEPARATOR.join(filter(None, map(text, value)))
        return None if value is None else str(getattr(value, "element_id", value))

    page = None
    for page in pages(query):
        columns = {name.lower(): values for name, values in page.items()}
        if missing := [name for name in required if name not in columns]:
            raise InputError(
                f"The {option} query returns {listed(page, 8)}. It must also return {' and '.join(missing)}: "
                f"name a column with `AS {missing[0]}`."
            )
        yield pl.DataFrame([pl.Series(n, map(text, values), pl.String) for n, values in columns.items()])
    if page is None:
        raise InputError(f"The {option} query returns no rows.")


def _queried_text(pages: Pages, query: str) -> pl.DataFrame:
    rows = pl.concat(with_all(page, CHUNKS) for page in _rows(pages, query, "--text", ["text"]))
    return as_documents(rows.with_columns(pl.col("id").fill_null(pl.format("row {}", pl.row_index() + 1))))


def _queried_edges(pages: Pages, query: str, advance: Callable[[float], None]) -> GraphContents:
    frames = []
    for page in _rows(pages, query, "--edges", ["id", "subject", "object"]):
        if not keys_among(page.columns, ["relation", *edge_rules.CLAIMS]):
            raise InputError("The --edges query must also return `relation` or `description`.")
        as_typed = page.with_columns(
            pl.col("id").alias("~id"),
            pl.col("subject").alias("~start"),
            pl.col("object").alias("~end"),
            first_of(page, ["relation"]).alias("~type"),
        )
        frames.append(edge_rules.stated(as_typed).with_columns(said=first_of(page, edge_rules.CLAIMS)))
        advance(page.height)
    rows = pl.concat(frames).rename({"origin": "element", "start": "subject", "end": "object"})
    named = pl.all_horizontal(
        pl.col("subject", "object").str.strip_chars().str.len_chars().is_between(1, MAX_TERM_LENGTH)
    )
    # A query that joins edges to chunks returns an edge once for each.
    kept = (
        rows.filter(named, ~pl.col("negated"))
        .group_by("element", maintain_order=True)
        .agg(pl.exclude("documents").first(), pl.col("documents").explode().drop_nulls().unique().sort())
        .with_columns(pl.when(pl.col("documents").list.len() > 0).then("documents"))
    )
    schema = dict.fromkeys(FIELDS, pl.String)
    seen = [
        pl.DataFrame(page, schema)
        for part in kept.select("element", "subject", "object", "said").iter_slices(_LOOKUP_ROWS)
        for page in pages(_APPEARANCES, rows=part.rows())
    ]
    if not seen:
        raise InputError(
            "The --edges query gives no edge: each row needs a subject, an object and `elementId(r) AS id`."
        )
    found = kept.join(pl.concat(seen), "element", maintain_order="left")
    first = pl.struct("subject", "relation", "object", "claim").is_first_distinct()
    key = pl.when(~first).then("element").when(pl.col("documents").is_not_null()).then("subject")
    edges = normalised(with_all(found.with_columns(origin=packed(), subject_key=key), EDGES))
    contents = GraphContents("neo4j", edges, notes=[f"edges from your query: {edges.height:,}"])
    if lost := rows["element"].n_unique() - edges.height:
        contents.warnings.append(f"rows left out, for being negated or lacking a name or an id: {lost:,}")
    return contents
