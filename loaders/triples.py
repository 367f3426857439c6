"""Triple tables and seed lists."""

from collections.abc import Sequence

import polars as pl

from kg.loaders.grids import PREVIEW_ROWS, Grid, container, read_grids
from kg.loaders.inputs import EmptyError, Input
from kg.loaders.tables import TRIPLE_COLUMNS, Table, find_header, headed, refuse_long_rows, tidied
from kg.model import MAX_TERM_LENGTH, RELATIONS
from kg.relations import WORDNET_POINTERS, relation_words, resolve_relation

PARTS = ("subject", "relation", "object")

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
_SEED_COLUMNS = {"text": ("seed", "seeds", "term", "terms", "label", "concept", "concepts", "termo")}


def read_triples(file: Input) -> Table:
    """`subject`, `relation` and `object` for each row, with aliases resolved and terms as written."""
    grids = read_grids(file)
    table = _with_header(file, grids) or _without_header(file, grids)
    rows, notes = _complete(file, table.rows.select("line", *PARTS))
    _refuse_long(file, rows, PARTS)
    if rows["relation"].str.contains(r"\p{L}").sum() < rows.height / 2:
        raise file.error(
            f"{rows['relation'][0]!r} is no relation. Head the right columns subject, relation and object.",
            rows["line"][0],
        )
    if _shouted(rows, "subject", "object"):
        rows = rows.with_columns(pl.col(PARTS).str.to_lowercase())
    pointers = WORDNET_POINTERS & {relation_words(name) for name in rows["relation"].unique()}
    notes += [
        f"{name!r} is read as in WordNet: the object is the subject's {name}" for name in sorted(pointers)
    ]
    rows = oriented(rows)
    if own := sorted(set(rows["relation"].unique()) - set(RELATIONS)):
        more = f" and {len(own) - 3:,} more" if len(own) > 3 else ""
        notes.append(f"relations kept by name: {', '.join(own[:3])}{more}")
    return Table(rows.select(PARTS), table.format, table.notes + notes)


def oriented(rows: pl.DataFrame) -> pl.DataFrame:
    """Replace the aliases in `relation`, and swap `subject` and `object` where one reads object first."""
    meanings = {name: resolve_relation(name) for name in rows["relation"].drop_nulls().unique()}
    flipped = pl.col("relation").is_in([name for name, (_, flip) in meanings.items() if flip])
    return rows.with_columns(
        subject=pl.when(flipped).then("object").otherwise("subject"),
        object=pl.when(flipped).then("subject").otherwise("object"),
        relation=pl.col("relation").replace({name: relation for name, (relation, _) in meanings.items()}),
    )


def holds_triples(grid: Grid) -> bool:
    """Whether a header, or a column of known relations, shows that this is a triple table."""
    pairs = (find_header(grid, _pair_columns(pair), PARTS[::2]) for pair in _PAIRS)
    if find_header(grid, TRIPLE_COLUMNS, PARTS) or any(pairs):
        return True
    sample = _sample(grid)
    return sample.width >= 3 and max(map(_known_relations, sample)) > sample.height / 2


def three_tab_columns(grid: Grid) -> bool:
    """Whether each line is three short cells with tabs between, as in link-prediction data sets."""
    rows = tidied(grid.cells, {place: place for place in grid.cells.columns[1:]}).drop("line")
    if grid.format != "tsv" or rows.width != 3 or rows.null_count().sum_horizontal().item():
        return False
    return bool(rows.select(pl.all_horizontal(pl.all().str.count_matches(" ") < 10).all()).item())


def _pair_columns(pair: tuple[str, str, str]) -> dict[str, tuple[str]]:
    return {"subject": (pair[0],), "object": (pair[2],)}


def _with_header(file: Input, grids: Sequence[Grid]) -> Table | None:
    if table := headed(file, grids, TRIPLE_COLUMNS, PARTS):
        return table
    for pair in _PAIRS:
        if table := headed(file, grids, _pair_columns(pair), PARTS[::2]):
            rows = table.rows.with_columns(relation=pl.lit(pair[1]))
            return Table(rows, table.format, [*table.notes, f"each row is read as: {' '.join(pair)}"])
    return None


def _without_header(file: Input, grids: Sequence[Grid]) -> Table:
    grid = next((grid for grid in grids if holds_triples(grid)), grids[0] if grids else None)
    if grid is None or (sample := _sample(grid)).width < 3:
        raise file.error(
            "no triples found. A table needs three columns: subject, relation and object. "
            "Load a list of terms with --as seeds, and documents with --as corpus."
        )
    known = {series.name: _known_relations(series) for series in sample}
    relation = max(known, key=known.__getitem__) if any(known.values()) else sample.columns[1]
    terms = [place for place in sample.columns if place != relation]
    if len(terms) > 2 and sample.columns.index(relation) != 1:
        raise file.error("which columns hold the triple? Add a header row: subject, relation, object.")
    places = dict(zip(PARTS, (terms[0], relation, terms[1]), strict=True))
    widths = grid.cells.select(pl.sum_horizontal(pl.exclude("line").is_not_null())).to_series()
    refuse_long_rows(file, grid, grid.cells, widths.filter(widths >= 3).mode().min())  # type: ignore[arg-type]
    rows = tidied(grid.cells, places)
    full = rows.drop_nulls()
    if full.is_empty():
        raise file.error("no row has a subject, a relation and an object.")
    line, *first = full.row(0)
    rows = rows.filter(pl.col("line") >= line)
    notes = [f"sheet {other.sheet!r} skipped" for other in grids if other is not grid]
    if line == 0 or any(
        word in TRIPLE_COLUMNS["relation"][:9] for word in relation_words(first[1]).split()[:1]
    ):
        return Table(rows.slice(1), grid.format, [*notes, f"columns read as: {', '.join(first)}"])
    return Table(rows, grid.format, [*notes, f"no header, so line {line} is a triple: {' | '.join(first)}"])


def _sample(grid: Grid) -> pl.DataFrame:
    """The first rows of the columns that could hold terms: not row numbers, scores or empty margins."""
    cells = grid.cells.head(PREVIEW_ROWS)
    rows = tidied(cells, {place: place for place in cells.columns[1:]}).drop("line")
    wide = rows.filter(pl.sum_horizontal(pl.all().is_not_null()) >= 3)
    if wide.height < rows.height / 4:
        return pl.DataFrame()
    filled = [series for series in wide if series.count() > wide.height / 2]
    while len(filled) > 3 and filled[0].str.contains(r"^\d+$").sum() >= filled[0].count() - 1:
        del filled[0]
    while len(filled) > 3 and filled[-1].str.contains(r"\p{L}").sum() <= 1:
        del filled[-1]
    return pl.DataFrame(filled)


def _known_relations(cells: pl.Series) -> int:
    short = cells.filter(cells.str.len_bytes() < 200)
    return sum(resolve_relation(cell)[0] in RELATIONS for cell in short)


def _complete(file: Input, rows: pl.DataFrame) -> tuple[pl.DataFrame, list[str]]:
    """Drop comments, rules and footnotes; refuse any other row that lacks a part."""
    filled = pl.sum_horizontal(pl.col(PARTS).is_not_null())
    rows = rows.filter(
        filled > 0, ~pl.all_horizontal(pl.col(PARTS).str.contains("^:?-+:?$").fill_null(False))
    )
    whole = rows.filter(filled == 3)
    if rows.is_empty():
        raise file.error("the table has no rows.", kind=EmptyError)
    footnote = (filled == 1) & (pl.col("line") > pl.lit(whole["line"].max()))
    aside = (footnote | pl.col("subject").str.starts_with("#")).fill_null(False)
    partial = rows.filter(filled < 3)
    for row in partial.filter(~aside).iter_rows(named=True):
        missing = " and no ".join(part for part in PARTS if row[part] is None)
        raise file.error(f"the row has no {missing}. Complete it or delete it.", row["line"])
    notes = [
        f"{partial.height} comment or footer rows skipped, from line {n}" for n in partial["line"].head(1)
    ]
    return whole, notes


def _refuse_long(file: Input, rows: pl.DataFrame, columns: Sequence[str]) -> None:
    long = rows.filter(pl.any_horizontal(pl.col(columns).str.len_chars() > MAX_TERM_LENGTH))
    if not long.is_empty():
        raise file.error(
            f"a term is longer than {MAX_TERM_LENGTH:,} characters. Load documents with --as corpus.",
            long["line"][0],
        )


def _shouted(rows: pl.DataFrame, *columns: str) -> bool:
    """Whether all was typed in capitals, which then say nothing about acronyms."""
    cells = pl.concat([rows[column] for column in columns])
    if cells.str.contains(r"\p{Ll}").any():
        return False
    # "DNA, is_a, NA" is two acronyms, but "DOG, IS_A, PET" is not.
    quiet_relations = "relation" in rows.columns and rows["relation"].str.contains(r"\p{Ll}").any()
    return ("relation" in rows.columns and not quiet_relations) or cells.str.contains(r"\p{Lu}{6}").any()


def read_seeds(file: Input) -> Table:
    """`text` for each line of a list, or for each row of a table's seed column or first column."""
    grids = (
        read_grids(file) if container(file) != "text" or file.suffix in (".csv", ".tsv") else [_lines(file)]
    )
    top = [Grid(grid.cells.head(3), grid.format) for grid in grids]
    if any(find_header(grid, _SEED_COLUMNS, ["text"]) for grid in top):
        table = headed(file, grids, _SEED_COLUMNS, ["text"])
    else:
        table = Table(tidied(grids[0].cells, {"text": "0"}), grids[0].format) if grids else None
    if table is None or (rows := table.rows.filter(~pl.col("text").str.contains("^#( |$)"))).is_empty():
        raise file.error("no seeds found. Give one term on each line.")
    _refuse_long(file, rows, ["text"])
    texts = rows.select(
        pl.col("text").str.to_lowercase() if _shouted(rows.select("text"), "text") else "text"
    )
    return Table(texts.unique(maintain_order=True), table.format, table.notes)


def _lines(file: Input) -> Grid:
    """A plain list, in which a comma belongs to its term, and a tab ends it."""
    lines = pl.Series("0", [line.partition("\t")[0] for line in file.text().split("\n")])
    return Grid(lines.to_frame().with_row_index("line", 1), "text")
