"""Triple tables, with a header in any usual words or with none."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from kg.loaders.date_cells import checked_for_dates
from kg.loaders.fields import DOCUMENT_FIELDS, first_of, keys_among, negated, references
from kg.loaders.headerless_triples import RELATION_HEADERS, read_headerless
from kg.loaders.identifiers import SURE_ID, mostly
from kg.loaders.inputs import EmptyError, Input
from kg.loaders.level_tables import read_levels
from kg.loaders.ontology.vocabulary import RELATION_NAMES
from kg.loaders.table_cells import Grid, place, read_grids
from kg.loaders.tables import (
    TRIPLE_COLUMNS,
    Table,
    find_header,
    headed,
    tidied,
)
from kg.model import MAX_TERM_LENGTH, RELATIONS
from kg.relations import WORDNET_POINTERS, oriented, relation_words

PARTS = ("subject", "relation", "object")
ROW_ORIGIN = pl.concat_str("sheet", "line", separator="!", ignore_nulls=True)

_ENDS = ("subject", "object")
_NO_MATCH = r"(?i)^(?:\w+:)?no[ _-]?(?:match|term[ _-]?found)$"
# The relations that OBO and Wikidata know by number, as IRIs and as CURIEs.
_CODED_RELATIONS = {
    spelling: name
    for iri, name in RELATION_NAMES.items()
    for local in [iri.rpartition("/")[2]]
    for spelling in (iri, local, local.replace("_", ":"), f"obo:{local}", f"wdt:{local}")
}
# Headers of two columns that say which relation holds between them.
_PAIRS = (
    ("hyponym", "is_a", "hypernym"),
    ("subclass", "is_a", "superclass"),
    ("child", "is_a", "parent"),
    ("narrower", "is_a", "broader"),
    ("part", "part_of", "whole"),
    ("meronym", "part_of", "holonym"),
    ("cause", "causes", "effect"),
    ("term", "synonym", "synonym"),
)


def read_triples(file: Input) -> Table:
    """`subject`, `relation` and `object` for each row, with aliases resolved and terms as written.

    `origin` is the row's place. With a `document` column there are also `documents` and `subject_key`.
    """
    grids = read_grids(file)
    table = _with_header(file, grids) or read_levels(file, grids) or read_headerless(file, grids)
    table = checked_for_dates(_complete(_asserted(table)), grids)
    refuse_long_terms(table, PARTS)
    table.refuse(
        pl.any_horizontal(pl.col(PARTS).str.contains(r"\n(?:.*[,;\t]){2}|(?:[,;\t].*){2}\n")),
        "a quotation mark opens a cell that swallows the next rows. Remove it, or close it.",
    )
    wordless = ~pl.col("relation").str.contains(r"\p{L}")
    table.refuse(
        wordless & (wordless.mean() > 0.5),
        "the relation column holds no words here. Give each relation by its name.",
    )
    rows, notes = table.rows.select(*PARTS, origin=ROW_ORIGIN), list(table.notes)
    # In kg's own listings, `document` is where the evidence was found.
    listing = {"basis", "evidence"} <= set(table.rows.columns)
    if not listing and (keys := keys_among(table.rows.columns, DOCUMENT_FIELDS)):
        rows = from_documents(rows, table.rows.select(first_of(table.rows, DOCUMENT_FIELDS)).to_series())
        notes.append(f"each triple's evidence is sought where its {keys[0]!r} says")
    for name in sorted(WORDNET_POINTERS & set(map(relation_words, rows["relation"].unique()))):
        notes.append(f"{name!r} is read as in WordNet: the object is the subject's {name}")
    rows = normalised(rows)
    if any(rows[end].str.contains("^<?https?://").any() for end in _ENDS):
        notes.append("an IRI stands for its concept's label, once the ontology is loaded")
    if own := sorted(set(rows["relation"].unique()) - set(RELATIONS)):
        more = f" and {len(own) - 3:,} more" if len(own) > 3 else ""
        notes.append(f"relations kept by name: {', '.join(own[:3])}{more}")
    return replace(table, rows=rows, notes=notes)


def normalised(rows: pl.DataFrame) -> pl.DataFrame:
    """Assertions with aliases resolved, and in lower case if they were typed in capitals."""
    if typed_in_capitals(rows):
        rows = rows.with_columns(pl.col(PARTS).str.to_lowercase())
    return oriented(rows)


def from_documents(rows: pl.DataFrame, documents: pl.Series) -> pl.DataFrame:
    """Bind each row to its documents. The same triple from another document gets a verdict of its own."""
    named = pl.lit(documents)
    return rows.with_columns(documents=references(named), subject_key=named)


def _asserted(table: Table) -> Table:
    """The rows that assert something, with labels in place of ids where the table has both."""
    rows, notes = table.rows, list(table.notes)
    ids = keys_among(rows.columns, ["subjectid", "objectid", "predicateid"])
    unmatched = pl.any_horizontal(pl.col(*PARTS, *ids).str.contains(_NO_MATCH)).fill_null(False)
    for what, skipped in (("negated rows", negated(rows)), ("rows with no match", unmatched)):
        if count := rows.select(skipped.sum()).item():
            rows = rows.filter(~skipped)
            notes.append(f"{what}, which give no triple: {count:,}")
    if rows.is_empty() and table.rows.height:
        raise table.file.error("every row is negated or has no match.", kind=EmptyError)
    for part in PARTS:
        labels = [f"{part}label", f"{part}name"] + ["predicatelabel", "predicate"] * (part == "relation")
        if keys_among(rows.columns, labels) and mostly(rows[part], SURE_ID):
            rows = rows.with_columns(first_of(rows, labels).fill_null(pl.col(part)).alias(part))
    return replace(table, rows=rows.with_columns(pl.col("relation").replace(_CODED_RELATIONS)), notes=notes)


def refuse_long_terms(table: Table, columns: Sequence[str]) -> None:
    table.refuse(
        pl.any_horizontal(pl.col(columns).str.len_chars() > MAX_TERM_LENGTH),
        f"a term is longer than {MAX_TERM_LENGTH:,} characters. Load documents with --as corpus.",
    )


def typed_in_capitals(rows: pl.DataFrame, terms: Sequence[str] = _ENDS) -> bool:
    """Whether the terms' capitals are only a way of typing, and so say nothing about acronyms.

    "DNA, is_a, NA" has two acronyms, but "DOG, IS_A, PET" and "DOG, is_a, ANIMAL" have none.
    """

    def holds(columns: Sequence[str], pattern: str) -> bool:
        return any(rows[column].str.contains(pattern).any() for column in columns)

    loud_relations = "relation" in rows and not holds(["relation"], r"\p{Ll}")
    return not holds(terms, r"\p{Ll}") and (loud_relations or holds(terms, r"\p{Lu}{6}"))


def has_triple_header(grid: Grid) -> bool:
    pairs = (find_header(grid, _pair_columns(pair), _ENDS) for pair in _PAIRS)
    return bool(find_header(grid, TRIPLE_COLUMNS, PARTS)) or any(pairs)


def three_tab_columns(grid: Grid) -> bool:
    """Whether each line is three short cells with tabs between, as in link-prediction data sets."""
    cells = tidied(grid).drop("line", "sheet")
    short = (cell is not None and cell.count(" ") < 10 for series in cells for cell in series)
    return grid.format == "tsv" and cells.width == 3 and all(short)


def _pair_columns(pair: tuple[str, str, str]) -> dict[str, tuple[str]]:
    return {"subject": (pair[0],), "object": (pair[2],)}


def _with_header(file: Input, grids: Sequence[Grid]) -> Table | None:
    if table := headed(file, grids, TRIPLE_COLUMNS, PARTS):
        return table
    for pair in _PAIRS:
        # A column of relations knows better than the header.
        if (table := headed(file, grids, _pair_columns(pair), _ENDS)) and not any(
            map(_has_relation_header, grids)
        ):
            rows = table.rows.with_columns(relation=pl.lit(pair[1]))
            return replace(table, rows=rows, notes=[*table.notes, f"every row is read as {pair[1]}"])
    return None


def _has_relation_header(grid: Grid) -> bool:
    return find_header(grid, {"relation": sorted(RELATION_HEADERS)}, ["relation"]) is not None


def _complete(table: Table) -> Table:
    """Drop comments, rules and footnotes; refuse any other row that lacks a part."""
    filled = pl.sum_horizontal(pl.col(PARTS).is_not_null())
    rule = pl.all_horizontal(pl.col(PARTS).str.contains("^:?-+:?$")).fill_null(False)
    rows = table.rows.filter(~rule)
    last = pl.when(filled == 3).then("line").max().over("sheet")
    comment = pl.col("subject").str.starts_with("#") & (filled < 3)
    aside = (comment | (filled == 0) | ((filled == 1) & (pl.col("line") > last))).fill_null(False)
    kept = replace(table, rows=rows.filter(~aside), notes=list(table.notes))
    if kept.rows.is_empty():
        raise table.file.error("the table has no rows.", kind=EmptyError)
    for row in kept.rows.filter(filled < 3).head(1).iter_rows(named=True):
        missing = " and no ".join(part for part in PARTS if row[part] is None)
        kept.refuse(filled < 3, f"the row has no {missing}. Complete it or delete it.")
    for line, sheet in rows.filter(aside).select("line", "sheet").head(1).iter_rows():
        count = rows.height - kept.rows.height
        kept.notes.append(
            f"comment and footer rows skipped: {count:,}, from {place(table.format, sheet, line)}"
        )
    return kept
