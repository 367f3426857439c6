"""Graphs in tables: Neo4j's exports, node tables, and edges that come with a description or a sentence.

An edge's `origin` is its row's place, as in any table of triples.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from kg.loaders.fields import first_of, keys_among, unquoted
from kg.loaders.graphs.contents import EDGES, NODES, GraphContents, as_documents, with_all
from kg.loaders.graphs.edges import CLAIMS, stated
from kg.loaders.graphs.json_graphs import TEXT_FIELDS
from kg.loaders.graphs.layouts import described_in, file_contents
from kg.loaders.graphs.nodes import CHUNK, ENTITY
from kg.loaders.graphs.query_results import holds_elements, result_graph
from kg.loaders.identifiers import ID_MARK, mostly, with_ids_marked
from kg.loaders.inputs import EmptyError, Input
from kg.loaders.table_cells import Grid, read_grids
from kg.loaders.tables import TRIPLE_COLUMNS, Table, find_header, refuse_long_rows, tidied
from kg.loaders.triples import ROW_ORIGIN, normalised, refuse_long_terms

_TITLE_ROWS = 10
# The headers of APOC, of the browser and of `neo4j-admin import`. The last may add a name and an id space.
_STRUCTURE = {
    "~id": r"_id|~id|.*:id",
    "~labels": r"_labels|~labels?|.*:label",
    "~start": r"_start|~start_node_id|.*:start_id",
    "~end": r"_end|~end_node_id|.*:end_id",
    "~type": r"_type|~relationship_type|.*:type",
}
_ID_SPACE = re.compile(r"(?:\((.*?)\))?(?:\{.*\})?$")
_ENDS = {end: TRIPLE_COLUMNS[end] for end in ("subject", "object")}
_NODE_COLUMNS = {"~id": ("id", "node", "curie", "identifier"), "name": ("name", "label", "title")}
_NOT_OF_NODES = (*TEXT_FIELDS, "body", "abstract", "contents", "fulltext", "texto", "paragraph", "judgment")
_PROSE = r"\S+\s+\S+\s+\S"
_PROJECTED = re.compile(r"\w+\.\w+")


class _Layout(NamedTuple):
    format: str
    header: int
    """The header's row."""
    names: dict[str, str]
    """For each position, its column's name."""


def table_format(grids: Sequence[Grid]) -> str | None:
    """Which of these formats a table has, if any. An ordinary table of triples has none."""
    return next((found.format for grid in grids if (found := _layout(grid))), None)


def _layout(grid: Grid) -> _Layout | None:
    if layout := _neo4j_layout(grid):
        return layout
    if holds_elements(grid):
        return _Layout("neo4j result", 0, {position: position for position in grid.cells.columns[1:]})
    if header := find_header(grid, TRIPLE_COLUMNS, _ENDS):
        return _edge_layout(grid, *header)
    if (header := find_header(grid, _NODE_COLUMNS, _NODE_COLUMNS)) and header[0] < _TITLE_ROWS:
        at, positions = header
        if not keys_among(_cells(grid, at).values(), _NOT_OF_NODES):
            return _Layout("nodes", at, _cells(grid, at) | {place: name for name, place in positions.items()})
    return None


def _neo4j_layout(grid: Grid) -> _Layout | None:
    for at, cells in _first_rows(grid):
        names = {position: _structural(cell) for position, cell in cells.items()}
        roles = set(names.values())
        # `_id` alone is also what MongoDB calls a document's id.
        if {"~start", "~end"} <= roles or (
            "~id" in roles and ("~labels" in roles or "_id" not in cells.values())
        ):
            return _Layout("neo4j csv", at, names)
        # The result of `RETURN a.name, type(r), b.name`.
        owners = {
            cell.partition(".")[0]: p for p, cell in reversed(cells.items()) if _PROJECTED.fullmatch(cell)
        }
        kinds = [position for position, cell in cells.items() if re.fullmatch(r"(?i)type\(\w+\)", cell)]
        ends = sorted(
            (owners[owner] for owner in owners if f"({owner})" not in "".join(cells.values())), key=int
        )
        if kinds and len(ends) >= 2:
            return _Layout("edges", at, cells | {ends[0]: "~start", kinds[0]: "~type", ends[1]: "~end"})
    return None


def _edge_layout(grid: Grid, at: int, positions: dict[str, str]) -> _Layout | None:
    """Edges that have a description in place of a relation, or that bring their own sentences."""
    ends = {positions["subject"]: "~start", positions["object"]: "~end"}
    others = {position: cell for position, cell in _cells(grid, at).items() if position not in ends}
    relation = positions.get("relation")
    kinds = set(grid.cells[relation][at + 1 :].str.to_lowercase()) if relation else set()
    # In Gephi's tables, `Type` is "Directed" or "Undirected".
    if kinds <= {"directed", "undirected", "", None} and keys_among(others.values(), [*CLAIMS, "label"]):
        return _Layout("edges", at, others | ends)
    texts = [position for position, cell in others.items() if keys_among([cell], TEXT_FIELDS)]
    if relation and any(
        mostly(grid.cells[position][at + 1 :].replace("", None), _PROSE) for position in texts
    ):
        return _Layout("edges", at, others | ends | {relation: "~type"})
    return None


def _first_rows(grid: Grid) -> Iterator[tuple[int, dict[str, str]]]:
    return (
        (at, _cells(grid, at)) for at in range(min(grid.cells.height, 1 if grid.has_names else _TITLE_ROWS))
    )


def _cells(grid: Grid, at: int) -> dict[str, str]:
    row = grid.cells.drop("line").row(at, named=True)
    return {position: cell.strip() for position, cell in row.items() if cell and cell.strip()}


def _structural(cell: str) -> str:
    """A column's role, or else its property's name without a type such as `:int`."""
    bare = _ID_SPACE.sub("", cell[:200])
    role = next(
        (name for name, header in _STRUCTURE.items() if re.fullmatch(header, bare, re.IGNORECASE)), None
    )
    return role or bare.partition(":")[0].removeprefix("~relationship_property_") or bare


def read_graph_table(file: Input) -> GraphContents:
    tables = [(grid, found) for grid in _with_header_file(file) if (found := _layout(grid))]
    if not tables:
        raise file.error("it is no graph that kg knows. A table of edges needs a source and a target.")
    parts = [_read(file, grid, *found) for grid, found in tables]
    contents = parts[0]
    # A workbook may have its nodes on one sheet and its edges on another.
    for part in parts[1:]:
        for name in ("edges", "chunks", "nodes"):
            setattr(contents, name, pl.concat([getattr(contents, name), getattr(part, name)]))
        contents.notes += part.notes
        contents.warnings += part.warnings
    if not (contents.edges.height or contents.nodes.height):
        raise file.error("the table has no rows.", kind=EmptyError)
    return contents


def header_file(file: Input) -> Input | None:
    """The file beside this one that holds its header, as `movies-header.csv` does for `movies-part1.csv`."""
    stem = re.sub(r"(?i)[-_.]?part[-_]?\d+$", "", file.title)
    paths = (file.path.with_name(f"{stem}{joint}header{file.suffix}") for joint in "-_.")
    return next((Input(path) for path in paths if file.suffix == ".csv" and path.is_file()), None)


def _with_header_file(file: Input) -> list[Grid]:
    grids = read_grids(file)
    if table_format(grids) == "neo4j csv" or not (header := header_file(file)):
        return grids
    above = read_grids(header)[0].cells.head(1).with_columns(line=pl.lit(0, pl.Int64))
    return [replace(grids[0], cells=pl.concat([above, grids[0].cells], how="diagonal"))]


def _read(file: Input, grid: Grid, format: str, at: int, names: dict[str, str]) -> GraphContents:
    if format == "neo4j result":
        rows = tidied(grid, start=1)
        return file_contents(file, *result_graph(file, rows.select(ROW_ORIGIN, *names)), format)
    refuse_long_rows(file, grid, max(map(int, names)) + 1, start=at)
    positions = {f"~own {n}" if n in ("line", "sheet") else n: p for p, n in reversed(names.items())}
    rows = tidied(grid, positions, start=at + 1)
    if "~start" in positions:  # a footer or a comment has one cell
        rows = rows.filter(pl.sum_horizontal(pl.exclude("line", "sheet").is_not_null()) > 1)
    table = Table(file, rows, grid.format)
    rows = table.rows.with_columns(ROW_ORIGIN.alias("~row")).drop("line", "sheet")
    for name in {"~id", "~start", "~end"} & {*positions} if format == "neo4j csv" else ():
        header = grid.cells[positions[name]][at].strip()
        # `name:ID` is a property as well.
        if name == "~id" and ":" in header and (own := header.partition(":")[0]) and own not in rows:
            rows = rows.with_columns(pl.col(name).alias(own))
        if (space := _ID_SPACE.search(header)) and space[1]:
            rows = rows.with_columns((f"{space[1]}{ID_MARK}" + pl.col(name)).alias(name))
    rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in _STRUCTURE if name not in rows)
    if "~start" not in positions:
        return _node_table(file, rows, format)
    edges = rows.filter(pl.any_horizontal(pl.col("~start", "~end").is_not_null()))
    nodes = _nodes_beside(rows)
    if nodes.height:
        return file_contents(file, nodes, edges.with_columns(pl.col("~row").alias("~id")), format)
    table.refuse(
        pl.col("~start").is_null() != pl.col("~end").is_null(),
        "the edge lacks an end. Complete it or delete it.",
    )
    refuse_long_terms(table, ["~start", "~end"])
    return _edge_table(file, edges.with_columns(pl.col("~row").alias("~id")), format)


def _nodes_beside(rows: pl.DataFrame) -> pl.DataFrame:
    """The nodes of a table of edges: APOC gives them rows, and the browser gives them columns."""

    def of(end: str) -> pl.DataFrame:
        prefix = f"~{end}_node_"
        own = (
            s.alias(re.sub(f"^{prefix}(?:property_)?", "", s.name)) for s in rows if s.name.startswith(prefix)
        )
        return rows.select(*own, pl.col(f"~{end}").alias("~id")).rename({"labels": "~labels"}, strict=False)

    if "~start_node_labels" in rows:
        return pl.concat([of("start"), of("end")], how="diagonal").unique(
            "~id", keep="first", maintain_order=True
        )
    return rows.filter(pl.col("~start").is_null(), pl.col("~id").is_not_null())


def _node_table(file: Input, rows: pl.DataFrame, format: str) -> GraphContents:
    nodes = described_in(file, rows.select("~id", "~labels", "name") if format == "nodes" else rows)
    chunks = nodes.filter(pl.col("role") == CHUNK).select("title", "text", id="name")
    named = nodes.filter(pl.col("role") == ENTITY)["name"].count()
    note = f"it gives no triples, but names for the ids in tables of edges: {named:,}"
    return GraphContents(format, chunks=as_documents(chunks), nodes=with_all(nodes, NODES), notes=[note])


def _edge_table(file: Input, rows: pl.DataFrame, format: str) -> GraphContents:
    rows = rows.with_columns(unquoted(pl.col("~start", "~end", "~type")))
    edges = stated(rows).rename({"start": "subject", "end": "object"})
    contents = GraphContents(format)
    if texts := keys_among(rows.columns, TEXT_FIELDS):
        # Rows that repeat a sentence share one document, which is named after the first.
        id = pl.when(pl.col("text").is_not_null()).then(f"{file.title}:" + pl.col("id").first().over("text"))
        chunks = rows.select(id="~id", text=first_of(rows, TEXT_FIELDS)).select(
            "text", id=id, title=pl.lit("")
        )
        own = pl.when(pl.lit(chunks["id"]).is_not_null()).then(pl.concat_list(pl.lit(chunks["id"])))
        edges = edges.with_columns(documents=own.fill_null(pl.col("documents")), text=chunks["text"])
        contents.chunks = as_documents(chunks.drop_nulls().unique("id", maintain_order=True))
        contents.notes.append(f"each triple is checked against its row's {texts[0]!r}")
    if claims := edges["claim"].count():
        contents.notes.append(f"edges that are checked by their descriptions: {claims:,}")
    if denied := edges["negated"].sum():
        contents.notes.append(f"negated rows, which give no triple: {denied:,}")
    kept = edges.filter(~pl.col("negated")).with_columns(subject_key=pl.col("documents").list.first())
    if format == "neo4j csv":
        kept = kept.with_columns((ID_MARK + pl.col(end)).alias(end) for end in _ENDS)
    contents.edges = with_ids_marked(normalised(with_all(kept, EDGES)))
    return contents
