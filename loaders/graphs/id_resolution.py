"""Naming the ids in assertions, from node tables and ontologies, in whichever order those were loaded."""

import polars as pl

from kg.loaders.graphs.edges import between_entities
from kg.loaders.graphs.nodes import ENTITY
from kg.loaders.identifiers import GLOBAL_ID, ID_MARK, IRI, LIKELY_ID
from kg.loaders.ontology.concept_names import derived_labels, local_name

_ENDS = ("subject", "object")
_ID, _NAME = pl.col("id"), pl.col("name")


def with_names(
    assertions: pl.DataFrame, nodes: pl.DataFrame, concepts: pl.DataFrame, folders: dict[str, str]
) -> pl.DataFrame:
    """The assertions with names for ids. An end is null if it is an id that nothing names.

    `nodes` are the rows of node tables, and `folders` has each source's folder: an id such as 17 means
    what the node tables beside it say, and a CURIE or an IRI means the same everywhere.
    """
    marks = pl.any_horizontal(pl.col(_ENDS).str.contains(f"^{ID_MARK}|:"))
    if nodes.is_empty() and not assertions.select(marks.any()).item():
        return assertions
    nodes = nodes.with_columns(folder=pl.col("source").replace_strict(folders, default=None))
    parts = [
        _source_with_names(rows, nodes, concepts.drop_nulls("label"), folders.get(str(source)))
        for (source,), rows in assertions.group_by("source", maintain_order=True)
    ]
    return pl.concat([assertions.clear(), *parts])


def _source_with_names(
    rows: pl.DataFrame, nodes: pl.DataFrame, concepts: pl.DataFrame, folder: str | None
) -> pl.DataFrame:
    cells = pl.concat(rows[end] for end in _ENDS).unique(maintain_order=True).to_frame("cell")
    ids = cells.with_columns(
        id=pl.col("cell").str.strip_prefix(ID_MARK).str.strip_chars("<>"),
        marked=pl.col("cell").str.starts_with(ID_MARK),
    )
    near = _spellings(nodes.filter(pl.col("folder") == folder)) if folder else nodes.clear()
    known = ids["id"].is_in(near["id"].implode())
    # Unmarked cells such as "n1" are ids if a node table knows most of them.
    if not (ids["marked"].any() or known.sum() > ids.height / 2):
        near = near.clear()
    elsewhere = _spellings(nodes)
    if near.height or not ids["marked"].any() or elsewhere["id"].is_duplicated().any():
        elsewhere = elsewhere.filter(_ID.str.contains(GLOBAL_ID))
    table = pl.concat([near, elsewhere]).sort(_NAME.is_null(), maintain_order=True).unique("id", keep="first")
    found = ids.join(table.select("id", "role", "name"), "id", "left", maintain_order="left")
    found = found.with_columns(_NAME.fill_null(_concept_labels(found["id"], concepts)))
    if not (found["marked"].any() or found["name"].count()):
        return rows
    named = found.select(
        id="cell",
        role=pl.col("role").fill_null(ENTITY),
        name=_NAME.fill_null(pl.when("marked").then(_own_words(found["id"])).otherwise("cell")),
    )
    edges = between_entities(rows.with_columns(start="subject", end="object", given="subject_key"), named)
    # Only ids tell entities apart. "Dill" and "dill" are one.
    entities = found.filter(pl.col("marked") | pl.col("role").is_not_null())["cell"].implode()
    subject, object = (
        pl.when(pl.col(cell).is_in(entities)).then(pl.col(key).str.strip_prefix(ID_MARK))
        for cell, key in (("start", "subject_key"), ("end", "object_key"))
    )
    return edges.with_columns(subject_key=pl.col("given").fill_null(subject), object_key=object).select(
        rows.columns
    )


def _spellings(nodes: pl.DataFrame) -> pl.DataFrame:
    """Each node also under its id in lower case, as a table that was typed in capitals now has it."""
    capitals = nodes.filter(_ID.str.contains(r"\p{Lu}")).with_columns(_ID.str.to_lowercase())
    return pl.concat([nodes, capitals.join(nodes, "id", "anti")])


def _concept_labels(ids: pl.Series, concepts: pl.DataFrame) -> pl.Series:
    """The label of the concept that each IRI or CURIE stands for.

    Prefixes are not declared, so a CURIE is known by its local part: `GO:0008150` ends an IRI as
    `GO_0008150`, `wd:Q42` as `Q42`, and `gene:17` as `17` in a namespace that holds "gene".
    """
    asked = ids.to_frame("id").filter(_ID.str.contains(GLOBAL_ID), ~_ID.str.contains(f"^{IRI}$")).unique()
    prefix, local = (_ID.str.to_lowercase().str.splitn(":", 2).struct[at] for at in (0, 1))
    asked = asked.with_columns(prefix=prefix, local=local)
    endings = concepts.select("label", uri=pl.col("uri").str.to_lowercase()).with_columns(
        local=local_name(pl.col("uri"))
    )
    obo = asked.with_columns(local=pl.format("{}_{}", "prefix", "local")).join(endings, "local")
    ending = asked.join(endings, "local")
    inside = ending.filter(
        pl.col("uri").str.contains(pl.col("prefix"), literal=True), pl.col("prefix").str.len_chars() > 1
    )
    worded = ending.filter(pl.col("local").str.contains(r"\p{L}"))
    sure = (match.filter(_ID.is_unique()).select("id", "label") for match in (obo, inside, worded))
    labels = pl.concat([concepts.select(id="uri", label="label"), *sure]).unique("id", keep="first")
    return ids.replace_strict(labels["id"], labels["label"], default=None, return_dtype=pl.String)


def _own_words(ids: pl.Series) -> pl.Series:
    """The name that an id itself spells, as `dbr:Alan_Shepard` and "dill" do and `GO:0008150` does not."""
    words = derived_labels(ids.filter(ids.str.contains(GLOBAL_ID)).unique(), "")
    bare = _ID.str.extract(f"([^{ID_MARK}]*)$")
    spelt = _ID.replace_strict(words["uri"], words["text"], default=None, return_dtype=pl.String)
    return (
        ids.to_frame("id")
        .select(spelt.fill_null(pl.when(~bare.str.contains(LIKELY_ID)).then(bare)))
        .to_series()
    )
