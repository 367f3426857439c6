"""Any tabular file as a grid of text cells, before anything is known of its header."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from itertools import islice
from typing import Any

import polars as pl

from kg.errors import InputError
from kg.loaders.fields import DOCUMENT_FIELDS, SEPARATOR, keys_among, plain_key
from kg.loaders.inputs import MAX_LINE, Input
from kg.loaders.workbooks import read_sheets

PREVIEW_ROWS = 200
MAX_COLUMNS = 1000
SEPARATORS = {"\t": "tsv", ",": "csv", ";": "csv", "|": "csv"}

_ZIP = b"PK\x03\x04"
_MARKUP = re.compile(r"\s*<(?:\?xml|!doctype|html|table\b|[\w:]+\s+xmlns)", re.IGNORECASE)
_EXCEL_97 = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Grid:
    """`cells` has `line`, then columns named 0, 1 and so on. A cell past the end of its row is null."""

    cells: pl.DataFrame
    format: str
    sheet: str | None = None
    separator: str | None = None
    typed: pl.DataFrame | None = None
    """A worksheet's dates and truth values; see `Worksheet`."""

    @property
    def has_names(self) -> bool:
        """Whether the first row, with the line 0, holds the names of JSON's fields or Parquet's columns."""
        return bool(self.cells["line"].first() == 0)


def place(format: str, sheet: str | None, line: int) -> str:
    """Where a row is, in the words that suit its file."""
    unit = {"excel": f"sheet {sheet!r}, row", "parquet": "row", "json": "record"}.get(format, "line")
    return f"{unit} {line}"


def container(file: Input) -> str:
    """What holds the content: `pdf`, `docx`, `excel`, `parquet`, `json`, `jsonl`, `text` or `binary`."""
    if file.head.startswith(b"PAR1") and b"\0" in file.head:
        return "parquet"
    if file.head.lstrip().startswith(b"%PDF-"):
        return "pdf"
    if file.head.startswith(_ZIP):
        parts = file.archive().namelist()
        if any(part.startswith("word/document") for part in parts):
            return "docx"
        sheets = file.suffix == ".ods" or any(part.startswith("xl/workbook") for part in parts)
        return "excel" if sheets else "binary"
    if file.head.startswith(_EXCEL_97):
        return "excel" if file.suffix == ".xls" else "binary"
    if not file.preview:
        return "binary"
    start = "".join(file.preview[:200].split())
    if start.startswith(('[{"', '[["')):
        return "json"
    if file.suffix in (".jsonl", ".ndjson") or (start.startswith(('{"', '["')) and _has_records(file)):
        return "jsonl"
    return "json" if start.startswith('{"') or file.suffix == ".json" else "text"


def _has_records(file: Input) -> bool:
    """Whether the first line is a whole JSON value, and more follows."""
    text = file.preview if "\n" in file.preview.strip() else file.decode(next(file.blocks()))
    first, _, rest = text.strip().partition("\n")
    try:
        return bool(rest) and json.loads(first) is not None
    except (ValueError, RecursionError):
        return False


def read_grids(file: Input, preview: bool = False) -> list[Grid]:
    """One grid for each sheet, or just one. A `preview` may stop after the first rows."""
    rows = PREVIEW_ROWS if preview else None
    match container(file):
        case "text":
            return [_delimited(file, preview)]
        case "excel":
            return [
                Grid(_numbered(cells[:, :MAX_COLUMNS], 1), "excel", name, typed=typed)
                for name, cells, typed in read_sheets(file, rows)
            ]
        case "parquet":
            return [_parquet(file, rows)]
        case "json":
            return [
                _records(enumerate(records_in(parsed_json(file, file.decode(file.content()))), 1), "json")
            ]
        case "jsonl":
            return [_records(first_records(file) if preview else json_lines(file, file.blocks()), "jsonl")]
    raise file.error("this is not a table. Save it as CSV, TSV, Excel, JSON, JSON Lines or Parquet.")


def _delimited(file: Input, preview: bool) -> Grid:
    if not preview and _MARKUP.match(file.preview):
        raise file.error("this is XML or HTML, not a table. Save it as CSV, TSV or Excel.")
    separator, _ = _separator(file.preview)
    text = file.preview if preview else file.text()
    csv.field_size_limit(MAX_LINE)
    rows = None
    if '"' in text:
        try:
            rows = _quoted(text, separator, preview)
        except _QuoteError as error:
            # Many programs write TSV with no quoting, so there a stray quote is just a character.
            if separator != "\t":
                raise file.error(
                    "a quotation mark is not closed, or text follows it. Put the whole cell in quotation "
                    "marks, and double those inside it.",
                    error.line,
                ) from None
    if rows is None:
        lines = (
            pl.Series("row", [text]).str.split("\n").explode().head(PREVIEW_ROWS if preview else len(text))
        )
        rows = lines.str.split(separator).to_frame().with_row_index("line", 1)
    return Grid(_spread(rows), SEPARATORS[separator], separator=separator)


class _QuoteError(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


def _quoted(text: str, separator: str, preview: bool) -> pl.DataFrame:
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=not preview)
    lines, rows = [1], []
    try:
        for row in islice(reader, PREVIEW_ROWS if preview else None):
            rows.append("\0".join(row))
            lines.append(reader.line_num + 1)
    except csv.Error:
        raise _QuoteError(lines[-1]) from None
    return pl.DataFrame({"line": lines[:-1], "row": pl.Series(rows, dtype=pl.String).str.split("\0")})


def _separator(preview: str) -> tuple[str, float]:
    """The separator that cuts the most rows into the same number of cells, and the share of such rows."""
    lines = [line for line in preview.split("\n", PREVIEW_ROWS)[:PREVIEW_ROWS] if line.strip()]

    def evenness(separator: str) -> tuple[int, bool]:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(((count, width > 2) for width, count in widths.items()), default=(0, False))

    scores = {separator: evenness(separator) for separator in SEPARATORS if separator in preview}
    best = max(scores, key=scores.__getitem__, default=",")
    return best, scores.get(best, (0,))[0] / max(len(lines), 1)


def is_delimited(file: Input) -> bool:
    """Whether a text is regular enough to be a table. Prose has commas too, but not as many in each line."""
    lines = file.preview.split("\n", PREVIEW_ROWS)[:PREVIEW_ROWS]
    return (
        any(map(_may_be_row, lines))
        and not _MARKUP.match(file.preview)
        and _separator(file.preview)[1] >= 1 / 3
    )


def _may_be_row(line: str) -> bool:
    """This spares prose the slow tests. A header or a triple is no sentence, and has short cells."""
    cells = [len(cell.split()) < 5 for cell in re.split("[,;|]", line[:2000])]
    is_sentence = line.rstrip().rstrip('"”’)').endswith((".", "!", "?")) and line.count(" ") > 5
    return "\t" in line or (not is_sentence and (sum(cells) > 1 or any(cells[1:-1])))


def _spread(rows: pl.DataFrame) -> pl.DataFrame:
    """Turn the lists in `row` into columns. The last takes all that a later, longer row has left over."""
    row = pl.col("row").list
    width = min(rows.head(PREVIEW_ROWS).select(row.len().max()).item() or 1, MAX_COLUMNS)
    cells = [row.get(at, null_on_oob=True).alias(str(at)) for at in range(width)]
    if rows.select((row.len() > width).any()).item():
        cells.append(pl.when(row.len() > width).then(row.slice(width).list.join("")).alias(str(width)))
    return rows.select(pl.col("line").cast(pl.Int64), *cells)


def _parquet(file: Input, rows: int | None) -> Grid:
    try:
        frame = pl.read_parquet(file.content(), n_rows=rows)
        frame = frame.with_columns(
            frame[key].cast(pl.List(pl.String)).list.join(SEPARATOR)
            for key in keys_among(frame.columns, DOCUMENT_FIELDS)
            if frame[key].dtype in (pl.List(pl.String), pl.List(pl.Int64))
        )
        flat = frame.select(series.cast(pl.String) for series in frame if not series.dtype.is_nested())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise file.error(f"the Parquet file cannot be read ({error}). Write it again.") from None
    return Grid(_numbered(pl.concat([pl.DataFrame({n: [n] for n in flat.columns}), flat]), 0), "parquet")


def _numbered(frame: pl.DataFrame, first: int) -> pl.DataFrame:
    cells = (series.fill_null("").alias(str(at)) for at, series in enumerate(frame))
    return frame.select(pl.int_range(first, first + frame.height).alias("line"), *cells)


def parsed_json(file: Input, text: str, line: int = 1) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise file.error(f"this is not valid JSON ({error.msg}).", line + error.lineno - 1) from None
    except (RecursionError, ValueError):
        raise file.error("the JSON is nested too deeply, or a number is too long.", line) from None


def json_lines(file: Input, blocks: Iterable[bytes], first: int = 1) -> Iterator[tuple[int, Any]]:
    """Each record with its line, which is counted from `first`."""
    lines = (line for block in blocks for line in file.decode(block).removesuffix("\n").split("\n"))
    return ((at, parsed_json(file, line, at)) for at, line in enumerate(lines, first) if line.strip())


def first_records(file: Input) -> list[tuple[int, Any]]:
    """The records up to any fault, which is for the reader of their kind to report."""
    if "\n" in file.preview.strip():
        start = file.preview.encode()
    else:
        start = b"".join(next(file.blocks()).partition(b"}\n")[:2])
    records = json_lines(file, [start])
    first = list(islice(records, 1))
    with suppress(InputError):
        first.extend(islice(records, PREVIEW_ROWS))
    return first


def records_in(top: Any) -> Sequence[Any]:
    """The array at the top, or the longest array of records just under it, as in `{"triples": [...]}`."""
    if isinstance(top, list):
        return top
    values = top.values() if isinstance(top, dict) and "text" not in top else ()
    arrays = [value for value in values if isinstance(value, list) and value]
    return max((a for a in arrays if isinstance(a[0], dict | list)), key=len, default=[top])


def _records(records: Iterable[tuple[int, Any]], format: str) -> Grid:
    """Objects' keys become a header row; arrays are rows as they stand."""
    keys: dict[str, None] = {}
    lists: set[str] = set()
    lines, rows = [], []
    for line, record in records:
        if isinstance(record, dict):
            if not record.keys() <= keys.keys() and len(keys) < MAX_COLUMNS:
                keys.update(dict.fromkeys(record))
                lists = set(keys_among(keys, DOCUMENT_FIELDS))
            for key in lists & record.keys():
                record[key] = field_text(key, record[key])
            record = map(record.get, keys)
        elif not isinstance(record, list):
            record = [record]
        lines.append(line)
        rows.append("\0".join(map(cell_text, record)))
    if keys:
        lines.insert(0, 0)
        rows.insert(0, "\0".join(map(cell_text, keys)))
    frame = pl.DataFrame({"line": lines, "row": pl.Series(rows, dtype=pl.String).str.split("\0")})
    return Grid(_spread(frame), format)


def cell_text(value: object) -> str:
    """A JSON value as a cell. Objects and arrays are no cells, and UTF-8 has no half of a surrogate pair."""
    if value is None or isinstance(value, dict | list):
        return ""
    return str(value).replace("\0", " ").encode(errors="replace").decode()


def field_text(key: str, value: object) -> str:
    """`cell_text`, except that a list of documents is kept, as one text."""
    if isinstance(value, list) and plain_key(key) in DOCUMENT_FIELDS:
        return SEPARATOR.join(map(cell_text, value))
    return cell_text(value)
