"""Tables in which people have judged triples or related terms: review sheets and gold files."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product

import polars as pl

from kg.errors import InputError
from kg.loaders.inputs import Input
from kg.loaders.table_cells import Grid, place, read_grids
from kg.loaders.tables import TRIPLE_COLUMNS, Columns, Table, find_header, headed
from kg.loaders.triples import PARTS, refuse_long_terms, typed_in_capitals
from kg.model import MAX_TERM_LENGTH, RELATED, term_name
from kg.relations import oriented

_ENDS = ["subject", "object"]
_TERM_COLUMNS: Columns = {"subject": ("seed",), "object": ("term", "related term", "neighbour", "neighbor")}
_OTHER_COLUMNS: Columns = {
    "rater": ("rater", "judge", "annotator", "reviewer", "evaluator", "avaliador"),
    "rank": ("rank",),
    "kind": ("kind",),
}
# Under the first headers 1 means partly right. Under the second it means right, unless there is also a 2.
_GRADED = ("judgment", "judgement", "quality", "rating", "grade", "value", "avaliação")
_BINARY = ("label", "gold", "correct", "similar", "truth")
_WORDS = {
    0: "0, no, n, false, incorrect, wrong, invalid, reject, rejected, not similar, não, falso",
    1: "1, partly, partial, incomplete, generic",
    2: "2, yes, y, true, correct, right, valid, accept, accepted, similar, sim, verdadeiro",
}
_VALUES = {word: value for value, words in _WORDS.items() for word in words.split(", ")}
# Columns that only kg's listings of triples, suggestions and related terms have together.
_LISTINGS = (("axioms", "stale"), ("uri", "text", "score", "evidence"), ("method", "score"))
_REASONS = {"judged correct": "2", "judged incorrect": "0"}
# What people write where they give no answer.
_NO_ANSWER = (
    r"(?i)^(?:#?n[/. ]?a\.?|nan|null|none|not applicable"
    r"|not sure|unsure|don['’]?t know|skip(?:ped)?|tbd|[-–—?]+)$"
)


def read_judgments(file: Input) -> pl.DataFrame:
    """A row for each filled cell of a gold file: its triple, `value`, `rater`, `rank`, `kind` and `place`.

    Related terms have the relation RELATED. The file may simply list each seed's similar terms; their
    `kind` is then `listed`.
    """
    return _read(file, gold=True).drop_nulls("value").drop("id", "shown", "listed")


def read_sheet(file: Input) -> pl.DataFrame:
    """As `read_judgments`, with the unanswered rows too, and with what kg's own exports show.

    That is the edge's `id` and the majority that was `shown`. A value that is `listed` may be that majority.
    """
    rows = _read(file, gold=False)
    _refuse_clashes(file, rows.drop_nulls("value"))
    return rows


def _read(file: Input, gold: bool) -> pl.DataFrame:
    tables = [rows for grid in read_grids(file) if (rows := _judged(file, grid, gold)) is not None]
    if not tables:
        raise file.error(
            "no header row has the columns subject, relation, object and judgment (or label), "
            "nor seed, term and judgment. Add one, or rename yours."
        )
    return pl.concat(tables)


def _refuse_clashes(file: Input, rows: pl.DataFrame) -> None:
    key = pl.struct(term_name(pl.col("subject")), "relation", term_name(pl.col("object")), "rater")
    answer = pl.struct("value", "rank")
    clashes = rows.with_columns(other=pl.col("place").first().over(key)).filter(
        answer != answer.first().over(key)
    )
    for row in clashes.iter_rows(named=True):
        raise file.error(
            f"{row['subject']} {row['relation']} {row['object']} is judged differently at {row['other']}. "
            "Keep one, or name each row's rater in a column headed rater.",
            row["place"],
        )


def is_filled_in(file: Input) -> bool:
    """Whether the file is a review sheet or one of kg's listings, in which someone has written an answer."""
    with suppress(InputError):
        for grid in _review_grids(file, _GRADED[:2], preview=False):
            found = _answers(file, grid, gold=False)
            if found and found[0].rows["value"].count():
                return True
    return False


def is_sheet(file: Input) -> bool:
    """Whether the file has a column for answers, filled or not."""
    return bool(_review_grids(file, (*_GRADED, *_BINARY)))


def is_listing(file: Input) -> bool:
    """Whether the file has the columns of one of kg's own tables."""
    signs = [{name: [name] for name in names} for names in (*_LISTINGS, ["majority"])]
    return any(find_header(grid, sign, sign) for grid in _review_grids(file, _GRADED[:2]) for sign in signs)


def _review_grids(file: Input, headers: Sequence[str], preview: bool = True) -> list[Grid]:
    def fits(grid: Grid) -> bool:
        forms = ({**statement, "value": headers} for statement in (TRIPLE_COLUMNS, _TERM_COLUMNS))
        return any(find_header(grid, columns, columns) for columns in forms)

    with suppress(InputError):
        if grids := list(filter(fits, read_grids(file, preview=True))):
            return grids if preview else list(filter(fits, read_grids(file)))
    return []


def _answers(file: Input, grid: Grid, gold: bool) -> tuple[Table, bool, bool] | None:
    """The table, whether it is of related terms, and whether 1 can mean correct in it."""
    for statement, headers in product((TRIPLE_COLUMNS, _TERM_COLUMNS), (_GRADED, _BINARY)):
        columns = {**statement, "value": headers, **_OTHER_COLUMNS}
        if not (table := headed(file, [grid], columns, [*statement, "value"])):
            continue
        rows, binary, value = table.rows, headers is _BINARY, pl.col("value")
        if not gold and any({*names} <= {*rows.columns} for names in _LISTINGS):
            # Here `judgment` holds the raters' majority, until someone types over it or adds a column.
            reason = pl.col("reason") if "reason" in rows else pl.lit(None, pl.String)
            shown = reason.replace_strict(_REASONS, default=None)
            added = (name for name in (*_GRADED, *_BINARY) if name != "value" and name in rows)
            own = next((name for name in added if rows[name].count()), None)
            typed = pl.col(own) if own else pl.when(_whole("value").ne_missing(shown)).then(value)
            listed = pl.lit(not own) & (pl.lit("reason" not in rows) | (_whole("value") == "1"))
            rows, binary = rows.with_columns(value=typed, majority=shown, listed=listed), own in _BINARY
        return replace(table, rows=rows), statement is _TERM_COLUMNS, binary
    return None


def _judged(file: Input, grid: Grid, gold: bool) -> pl.DataFrame | None:
    if found := _answers(file, grid, gold):
        return _checked(*found)
    if gold and (table := headed(file, [grid], {**_TERM_COLUMNS, **_OTHER_COLUMNS}, [*_TERM_COLUMNS])):
        listed = table.rows.drop_nulls("object").with_columns(value=pl.lit("2"), kind=pl.lit("listed"))
        return _checked(replace(table, rows=listed), of_terms=True, binary=False)
    return None


def _checked(table: Table, of_terms: bool, binary: bool) -> pl.DataFrame:
    # A total or a footnote is a row with one cell of a statement, after the last whole one.
    cells = pl.sum_horizontal(pl.col(_ENDS if of_terms else PARTS).is_not_null())
    footer = (cells <= 1) & (pl.col("line") > pl.col("line").filter(cells > 1).max())
    rows = (
        table.rows.filter(~footer.fill_null(False))
        .with_columns(
            pl.when(~pl.col(name).str.contains(_NO_ANSWER)).then(name) for name in ("value", "rank")
        )
        .with_columns(
            pl.lit(None, pl.String).alias(name)
            for name in ("id", "majority", "listed")
            if name not in table.rows
        )
    )
    whole = pl.all_horizontal(pl.col(_ENDS if of_terms else PARTS).str.len_chars() <= MAX_TERM_LENGTH)
    rows = rows.filter(pl.col("value").is_not_null() | whole)
    if typed_in_capitals(rows.select(_ENDS if of_terms else PARTS)):
        rows = rows.with_columns(pl.col(_ENDS).str.to_lowercase())
    if of_terms:
        rows = rows.with_columns(relation=pl.lit(RELATED))
    related, word = pl.col("relation") == RELATED, _whole("value").str.to_lowercase()
    value = (
        pl.when((related | binary) & (word != "2").all() & (word == "1"))
        .then(2)
        .otherwise(word.replace_strict(_VALUES, default=None, return_dtype=pl.Int64))
    )
    # Beside a score, as in the rows that `kg related` prints, a rank is the method's and not a person's.
    ranked = related & (value == 2) & pl.col("rank").is_not_null() & ("score" not in rows.columns)
    rank = _whole("rank").cast(pl.Int32, strict=False)
    table = replace(table, rows=rows)
    for part in PARTS:
        table.refuse(pl.col(part).is_null(), f"the row has no {part}. Complete it or delete it.")
    refuse_long_terms(table, (*PARTS, "rater"))
    unreadable = value.is_null() & word.is_not_null()
    for text in rows.filter(unreadable)["value"].head(1):
        table.refuse(
            unreadable, f"{text[:40]!r} is no judgment. Write 0 (incorrect), 1 (partly) or 2 (correct)."
        )
    table.refuse(related & (value == 1), "a related term is 0 (not similar) or 2 (similar), never partly so.")
    table.refuse(ranked & (rank.fill_null(0) < 1), "a rank must be a whole number, from 1.")
    return oriented(rows).select(
        *PARTS,
        value=value.cast(pl.Int64),
        rater=pl.col("rater").str.replace_all(r"\s+", " "),
        rank=pl.when(ranked).then(rank).cast(pl.Int64),
        kind=pl.col("kind").str.to_lowercase().str.replace_all("[ -]", "_"),
        id=pl.col("id").cast(pl.String),
        shown=_whole("majority"),
        listed=pl.col("listed").cast(pl.String).eq_missing("true"),
        place=pl.Series(
            [place(table.format, *row) for row in rows.select("sheet", "line").rows()], dtype=pl.String
        ),
    )


def _whole(column: str) -> pl.Expr:
    """A whole number in its plain spelling, since spreadsheets write 2 as 2.0 or 2,00. Other text stays."""
    number = pl.col(column).str.replace(",", ".").cast(pl.Float64, strict=False)
    plain = number.cast(pl.Int64, strict=False)
    return pl.when(number == plain).then(plain.cast(pl.String)).otherwise(column)
