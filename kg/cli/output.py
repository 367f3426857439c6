"""Rows go to stdout; progress, notices and warnings go to stderr."""

import re
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from kg.progress import Reporter

if TYPE_CHECKING:
    import polars as pl

# A terminal shows this many rows of a table, unless --limit asks for more.
SCREENFUL = 200


class Format(StrEnum):
    table = "table"
    csv = "csv"
    tsv = "tsv"
    json = "json"


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the rows.")
]
ForceOption = Annotated[bool, typer.Option("--force", help="Also replace a file that kg did not write.")]
LimitOption = Annotated[int | None, typer.Option(min=0, metavar="N", help="Print at most this many rows.")]


def printable(text: str) -> str:
    """Replace the control characters with which a label or a document could drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text)


class TerminalReporter(Reporter):
    def __init__(self, quiet: bool) -> None:
        self._quiet = quiet

    def notice(self, message: str) -> None:
        if not self._quiet:
            typer.echo(printable(message), file=sys.stderr)

    def warn(self, message: str) -> None:
        typer.echo(f"Warning: {printable(message)}", file=sys.stderr)

    @contextmanager
    def task(self, description: str, total: float | None) -> Iterator[Callable[[float], None]]:
        if self._quiet or not sys.stderr.isatty():
            yield lambda done: None
            return
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(description), total=total)
            yield lambda done: bar.advance(task, done)


def show(
    frame: "pl.DataFrame", format: Format, limit: int | None = None, brief: Sequence[str] | None = None
) -> None:
    """Print rows. The `table` format, which is for people, keeps only the `brief` columns.

    It also shows a name as it was written, if a column such as `subject_text` has that.
    """
    from kg.export.cells import flattened, spreadsheet_safe

    if limit is not None:
        frame = frame.head(limit)
    if format is Format.json:
        sys.stdout.buffer.write(frame.write_json().encode() + b"\n")
    elif format is Format.table:
        shown = frame.head(SCREENFUL) if limit is None and sys.stdout.isatty() else frame
        written = {
            f"{end}_text": end for end in ("subject", "object") if {end, f"{end}_text"} <= {*frame.columns}
        }
        shown = shown.with_columns(shown[text].alias(end) for text, end in written.items()).drop(
            list(written)
        )
        typer.echo(_table(flattened(shown if brief is None else shown.select(brief))))
        if shown.height < frame.height:
            typer.echo(f"{shown.height} of {frame.height:,} rows; --limit or --format gives more.", err=True)
    elif frame.width:
        separator = "," if format is Format.csv else "\t"
        sys.stdout.buffer.write(spreadsheet_safe(frame).write_csv(separator=separator).encode())
    sys.stdout.flush()


def _table(frame: "pl.DataFrame") -> str:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:.4g}" if abs(value) < 1000 else f"{value:.0f}"
        return "" if value is None else printable(" ".join(str(value).split()))

    columns = []
    for series in frame:
        cells = [printable(series.name), *map(cell, series)]
        width = max(map(len, cells))
        cells.insert(1, "-" * width)
        # The text before a keyword reads best flush against it.
        flush_right = series.dtype.is_numeric() or series.name == "left"
        columns.append([text.rjust(width) if flush_right else text.ljust(width) for text in cells])
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    if sys.stdout.isatty() and max(map(len, lines), default=0) > shutil.get_terminal_size().columns:
        return _wrapped(frame.columns, [[text.strip() for text in column[2:]] for column in columns])
    return "\n".join(lines)


def _wrapped(names: list[str], columns: list[list[str]]) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    headers = (Column(printable(name), overflow="fold") for name in names)
    table = Table(*headers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in zip(*columns, strict=True):
        table.add_row(*row)
    console = Console(markup=False, emoji=False, highlight=False)
    with console.capture() as captured:
        console.print(table)
    return captured.get().rstrip()
