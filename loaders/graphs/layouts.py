"""A whole property graph as assertions and chunks, with an account of what was taken for what."""

import polars as pl

from kg.loaders.fields import keys_among
from kg.loaders.graphs.contents import EDGES, GraphContents, as_documents, listed, with_all
from kg.loaders.graphs.edges import between_entities, stated
from kg.loaders.graphs.nodes import BOOKKEEPING, CHUNK, ENTITY, described, has_label
from kg.loaders.identifiers import LIKELY_ID, mostly
from kg.loaders.inputs import EmptyError, Input
from kg.loaders.triples import normalised


def interpreted(nodes: pl.DataFrame, relationships: pl.DataFrame, format: str) -> GraphContents:
    """The contents of a graph whose `nodes` are described. An edge's `origin` is its `~id`."""
    edges = between_entities(stated(relationships), nodes)
    chunks = _titled(nodes, relationships)
    named = pl.col("subject").is_not_null() & pl.col("object").is_not_null()
    kept = edges.filter(named, ~pl.col("negated"))
    contents = GraphContents(format, normalised(with_all(kept, EDGES)), as_documents(chunks))

    if layout := _layout(nodes, relationships):
        contents.notes.append(f"the layout is {layout}'s")
    contents.notes += _account(nodes, kept, relationships.height - edges.height)
    if denied := edges["negated"].sum():
        contents.notes.append(f"negated edges, which give no triple: {denied:,}")
    if (lost := edges.filter(~named)).height:
        ends = pl.concat([lost["start"], lost["end"]]).implode()
        unnamed = nodes.filter(pl.col("name").is_null(), pl.col("id").is_in(ends))
        which = f" (labels: {listed(labels)})" if (labels := labels_of(unnamed)) else ""
        contents.warnings.append(f"edges left out, because an end has no name{which}: {lost.height:,}")
    return contents


def file_contents(
    file: Input, nodes: pl.DataFrame, relationships: pl.DataFrame, format: str
) -> GraphContents:
    """`interpreted` for a file that holds both nodes and relationships."""
    if relationships.is_empty():
        raise file.error("the graph has no edges.", kind=EmptyError)
    # networkx writes a node's name as its id, and does not declare a node that only edges mention.
    ends = (
        pl.concat([relationships["~start"], relationships["~end"]]).drop_nulls().unique(maintain_order=True)
    )
    nodes = pl.concat(
        [nodes, ends.filter(~ends.is_in(nodes["~id"].implode())).to_frame("~id")], how="diagonal"
    )
    if "id" not in nodes and not mostly(nodes["~id"], LIKELY_ID):
        nodes = nodes.with_columns(id="~id")
    contents = interpreted(described_in(file, nodes), relationships, format)
    if contents.edges.is_empty():
        raise file.error(
            "no edge joins two entities that have names. Give the nodes a `name`.", kind=EmptyError
        )
    return contents


def described_in(file: Input, nodes: pl.DataFrame) -> pl.DataFrame:
    """`described` for a file's nodes, whose `~labels` are one text."""
    labels = pl.col("~labels").str.extract_all(r"""[^:;|,\[\]"'\s]+""")
    return described(nodes.drop_nulls("~id").with_columns(labels), scope=f"{file.title}:")


def labels_of(nodes: pl.DataFrame) -> list[str]:
    """The labels of described nodes, commonest first, without the marks that a tool puts on all."""
    return [label for label in _commonest(nodes["labels"].explode()) if not label.startswith("__")]


def _commonest(values: pl.Series) -> list[str]:
    counts = values.drop_nulls().alias("value").value_counts()
    return counts.sort("count", "value", descending=[True, False])["value"].to_list()


def _titled(nodes: pl.DataFrame, relationships: pl.DataFrame) -> pl.DataFrame:
    """The chunks. One that does not name its file takes the name from the document that it is linked to."""
    files = nodes.filter(pl.col("role") == BOOKKEEPING).select(pl.col("id").alias("~end"), file="title")
    held = relationships.select("~start", "~end").join(files.drop_nulls(), "~end").sort("file")
    return (
        nodes.filter(pl.col("role") == CHUNK)
        .join(
            held.unique("~start", keep="first"),
            left_on="id",
            right_on="~start",
            how="left",
            maintain_order="left",
        )
        .select("text", id="name", title=pl.coalesce("title", "file"))
    )


def _layout(nodes: pl.DataFrame, relationships: pl.DataFrame) -> str | None:
    types = set(relationships["~type"].unique())
    marked = nodes.select(pl.col("labels").alias("~labels")).select(
        built=has_label(["__KGBuilder__"]).any(), entities=has_label(["__Entity__"]).any()
    )
    signs = {
        "neo4j-graphrag": marked["built"].item(),
        "Microsoft GraphRAG": keys_among(relationships.columns, ["textunitids"]),
        "llm-graph-builder": "HAS_ENTITY" in types and marked["entities"].item(),
        "LightRAG": len(keys_among(relationships.columns, ["sourceid", "description"])) == 2,
        "LangChain": "id" in nodes["key"] and ("MENTIONS" in types or marked["entities"].item()),
    }
    return next((tool for tool, shown in signs.items() if shown), None)


def _account(nodes: pl.DataFrame, edges: pl.DataFrame, bookkeeping: int) -> list[str]:
    def kinds(some: pl.DataFrame) -> str:
        return f" ({listed(labels)})" if (labels := labels_of(some)) else ""

    entities = nodes.filter(pl.col("role") == ENTITY).drop_nulls("name")
    chunks = nodes.filter(pl.col("role") == CHUNK)
    keys = listed(map(repr, _commonest(entities["key"])))
    notes = [
        f"entities: {entities.height:,}{kinds(entities)}, named by {keys}",
        f"edges: {edges.height:,} ({listed(_commonest(edges['relation']))})",
    ]
    if claims := edges["claim"].count():
        notes.append(f"edges that are checked by their descriptions: {claims:,}")
    if chunks.height:
        linked = edges["documents"].count()
        notes.append(f"chunks of text: {chunks.height:,}{kinds(chunks)}, linked to {linked:,} of the edges")
    if bookkeeping:
        notes.append(f"bookkeeping edges left out: {bookkeeping:,}")
    return notes
