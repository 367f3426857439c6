"""Triple tables with no header, or with one in words that kg does not know."""

import re
from collections.abc import Sequence

import polars as pl

from kg.loaders.inputs import Input
from kg.loaders.table_cells import PREVIEW_ROWS, Grid, place
from kg.loaders.tables import TRIPLE_COLUMNS, Table, find_header, header_words, refuse_long_rows, tidied
from kg.model import RELATIONS
from kg.relations import relation_words, resolve_relation

RELATION_HEADERS = {"relation", "relations", "relationship", "rel", "predicate", "property", "relação"}

_PARTS = tuple(TRIPLE_COLUMNS)
_COLUMN_NAME = re.compile(
    r"(?:\w+ )?(?:subject|object|source|target|entity|term|concept|node|col|column|field|unnamed|var|v|item)"
    r"(?: \w{1,2}| name| label| id)?|(?:\w+ )?(?:relation|relationship|predicate|edge|link)s?(?: \w+)?|\d"
)
# "works at", "has colour", "eats", "founded": the words of a statement, where a header has a noun.
_VERB_PHRASE = re.compile(
    r"(?:is|are|was|has|have|had|can|may|é|tem) .*"
    r"|.* (?:of|in|at|by|to|for|with|from|on|as|into|de|em|por|para|com)"
    r"|\w+(?:[^su]s|ed)(?: .*)?"
)
_ADVICE = "Head the columns subject, relation and object."


def has_known_relations(grid: Grid) -> bool:
    """Whether half of some column is made of the five relations and their aliases."""
    sample = _sample(grid)
    return sample.width >= 3 and max(map(_known_relations, sample)) >= sample.height / 2


def read_headerless(file: Input, grids: Sequence[Grid]) -> Table:
    grid = next(
        (grid for grid in [*filter(has_known_relations, grids), *grids] if _sample(grid).width >= 3), None
    )
    for each in [grid] if grid else grids:
        _refuse_missing_relation(file, each)
    if grid is None:
        raise file.error(
            "no triples found. A table needs three columns: subject, relation and object. "
            "Load a list of terms with --as seeds, and documents with --as corpus."
        )
    widths = grid.cells.select(pl.sum_horizontal(pl.exclude("line").is_not_null())).to_series()
    refuse_long_rows(file, grid, min(widths.filter(widths >= 3).mode()))
    rows = tidied(grid, _positions(file, _sample(grid)))
    whole = rows.drop_nulls(_PARTS)
    if whole.is_empty():
        raise file.error("no row has a subject, a relation and an object.")
    line, _, *first = whole.row(0)
    where, shown = place(grid.format, grid.sheet, line), " | ".join(cell[:60] for cell in first)
    if whole.height > 1 and whole["relation"][1:].str.contains(r"\p{L}").sum() < (whole.height - 1) / 2:
        raise file.error(
            f"no column is headed relation, and the one that starts with {first[1][:60]!r} holds no words. "
            + _ADVICE
        )
    notes = [f"sheet {other.sheet!r} skipped" for other in grids if other is not grid]
    if titles := (rows["line"] < line).sum():
        notes.append(f"rows skipped above the table: {titles}")
    if grid.has_names or header_words(first[1]) in RELATION_HEADERS:
        for cell, wanted, other in ((first[0], "subject", "object"), (first[2], "object", "subject")):
            if header_words(cell) in TRIPLE_COLUMNS[other]:
                raise file.error(f"it has the column {cell!r}, but none for the {wanted}. {_ADVICE}")
        notes.append("columns: " + ", ".join(f"{a!r} as {b}" for a, b in zip(first, _PARTS, strict=True)))
        line += 1
    elif _starts_with_triple(whole.select(_PARTS)):
        notes.append(f"no header, so {where} is a triple: {shown}")
    else:
        raise file.error(
            f"{shown} may be a header in words that kg does not know, or a triple. {_ADVICE}", where
        )
    return Table(file, rows.filter(pl.col("line") >= line), grid.format, notes)


def _refuse_missing_relation(file: Input, grid: Grid) -> None:
    """Without this, the second column of `source,target,weight` would be taken for the relation."""
    ends = {end: [word for word in TRIPLE_COLUMNS[end] if len(word) > 1] for end in ("subject", "object")}
    if (header := find_header(grid, ends, ends)) and not has_known_relations(grid):
        at, positions = header
        if (
            abs(int(positions["subject"]) - int(positions["object"])) == 1
            and tidied(grid, stop=at).height < 2
        ):
            subject, value = (grid.cells[position][at].strip() for position in positions.values())
            raise file.error(
                f"it has the columns {subject!r} and {value!r}, but none for the relation. Add one headed "
                "relation, or for is_a head these two child and parent."
            )


def _starts_with_triple(rows: pl.DataFrame) -> bool:
    """Whether the first row is like the others, or like a statement. A header is neither."""
    subject, relation, value = first = rows.row(0)
    others = rows.filter(pl.any_horizontal(pl.all() != pl.all().first()))
    words = relation_words(relation)
    column_names = [bool(_COLUMN_NAME.fullmatch(header_words(cell))) for cell in first]
    known = resolve_relation(relation)[0] in RELATIONS
    if column_names[0] and column_names[2]:
        return others.is_empty() and known
    sample = others.head(PREVIEW_ROWS)["relation"]
    if (
        others.is_empty()
        or (others["relation"] == relation).any()
        or words in map(relation_words, sample.unique())
    ):
        return True
    if all(cell[0].isupper() for cell in first) and not sample.str.contains(r"^\p{Lu}").any():
        return known and " " in words
    return (
        (known and words not in ("type", "cause"))
        or others.select(pl.any_horizontal(pl.col("subject", "object").is_in([subject, value]).any())).item()
        or bool(not column_names[1] and (_VERB_PHRASE.fullmatch(words) or re.search(r"\w[:/]\S", relation)))
    )


def _positions(file: Input, sample: pl.DataFrame) -> dict[str, str]:
    """The relation is in the column that says so, else in the one with known relations, else the second."""

    def evidence(cells: pl.Series) -> tuple[bool, int, bool]:
        known = _known_relations(cells)
        labelled = header_words(cells[0] or "") in RELATION_HEADERS
        return labelled, known if known >= len(cells) / 4 else 0, cells.name == sample.columns[1]

    relation = max(sample, key=evidence).name
    terms = [position for position in sample.columns if position != relation]
    if len(terms) > 2 and relation != sample.columns[1]:
        raise file.error(f"which columns hold the triple? {_ADVICE}")
    return dict(zip(_PARTS, (terms[0], relation, terms[1]), strict=True))


def _sample(grid: Grid) -> pl.DataFrame:
    """The first rows of the columns that could hold terms: not row numbers, scores or empty margins."""
    rows = tidied(grid, stop=PREVIEW_ROWS).drop("line", "sheet")
    wide = rows.filter(pl.sum_horizontal(pl.all().is_not_null()) >= 3)
    if wide.height < rows.height / 4:
        return pl.DataFrame()
    filled = [series for series in wide if series.count() > wide.height / 2]
    for end in (0, -1):
        # A header, if there is one, is the only cell with a letter in a column of numbers.
        while len(filled) > 3 and not filled[end].tail(max(wide.height - 1, 1)).str.contains(r"\p{L}").any():
            del filled[end]
    return pl.DataFrame(filled)


def _known_relations(cells: pl.Series) -> int:
    """The shortest aliases, such as "a", are too common in other tables to count."""
    telling = cells.filter(cells.str.len_bytes().is_between(3, 200))
    return sum(resolve_relation(cell)[0] in RELATIONS for cell in telling)
