"""The tables of `kg evaluate` as one HTML page, which needs no script and no other file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape
from itertools import cycle

import polars as pl

Points = Sequence[tuple[float, ...]]

CAPTIONS = {
    "recommended": "Recommended measure and theta",
    "f1": "Best F1 and its theta",
    "correlation": "Correlation of each measure with quality",
    "methods": "Similar terms by method",
    "similar": "Similar terms by seed",
    "ranks": "Similar terms at each rank that raters gave",
    "agreement": "Agreement between raters (Fleiss' kappa)",
}

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00")
_STYLE = """
:root { color-scheme: light dark; --rule: #8884 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid var(--rule) }
.table { overflow-x: auto; margin: .5rem 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .7rem; border-bottom: 1px solid var(--rule); text-align: left; white-space: nowrap }
.number { text-align: right }
.charts { display: flex; flex-wrap: wrap; gap: 1rem }
figure { margin: 0; width: 21.5rem; max-width: 100% }
figcaption, summary { font-weight: 600 }
summary { cursor: pointer; margin-top: .4rem }
svg text { font-size: 11px; fill: currentColor; text-anchor: middle }
svg line { stroke: var(--rule) }
.legend { font-size: 13px; display: flex; flex-wrap: wrap; gap: 0 .8rem }
"""


def evaluation_page(tables: Mapping[str, pl.DataFrame], basis: str) -> str:
    """The page for the tables of `Workspace.evaluate`. `basis` names what they were measured against."""
    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>kg evaluation</title><style>{_STYLE}</style>",
            f"<h1>Evaluation against {escape(basis)}</h1>",
            *_sections(tables),
            "</html>\n",
        ]
    )


def side_by_side(table: pl.DataFrame, rows: str, columns: str, cell: pl.Expr) -> pl.DataFrame:
    """Lay a table out as the papers do, with one column for each value of `columns`."""
    # The space keeps a value from clashing with the name of the first column.
    cells = table.select(pl.col(rows).alias(f"{rows} "), columns, cell.alias("cell"))
    return cells.pivot(columns, index=f"{rows} ", values="cell")


def _sections(tables: Mapping[str, pl.DataFrame]) -> Iterator[str]:
    if "f1" in tables:
        yield f"<h2>{CAPTIONS['recommended']}</h2>{_table(tables['recommended'])}"
        yield (
            "<p>A triple is accepted when its score is above theta. Thetas were chosen on these same "
            "triples, so expect a little less on others. Ranges are 95% bootstrap intervals. In the names of "
            "test sets, C is correct triples, I is random pairs and WR is pairs with the wrong relation.</p>"
        )
        for relation in tables["recommended"]["relation"].unique(maintain_order=True):
            yield f"<h2>{escape(relation)}</h2>"
            yield from _relation(
                {n: t.filter(relation=relation) for n, t in tables.items() if "relation" in t.columns}
            )
    layouts = {
        "correlation": ("measure", "relation", {"pearson": "Pearson", "spearman": "Spearman"}),
        "similar": ("seed", "method", {"votes": "Votes of all raters", "majority": "By majority"}),
    }
    for name in ("correlation", "methods", "similar", "ranks", "agreement"):
        if name not in tables:
            continue
        yield f"<h2>{CAPTIONS[name]}</h2>"
        if name in layouts:
            rows, columns, cells = layouts[name]
            yield _figures(
                f"<div><b>{title}</b>{_table(side_by_side(tables[name], rows, columns, pl.col(cell)))}</div>"
                for cell, title in cells.items()
            )
        elif name == "ranks":
            yield _figures(
                _chart(title, "rank", "terms", _lines(tables[name], "method", "rank", column))
                for column, title in (("terms", "At each rank"), ("cumulative", "Up to each rank"))
            )
        else:
            yield _table(tables[name])


def _relation(tables: Mapping[str, pl.DataFrame]) -> Iterator[str]:
    sets = {name: rows for (name,), rows in tables["f1"].group_by("set", maintain_order=True)}
    if "curves" in tables:
        yield _figures(_relation_charts(tables, sets))
    for name, rows in sets.items():
        first = rows.row(0, named=True)
        shown = rows.sort("f1", descending=True, maintain_order=True).select(
            "measure",
            _with_range("f1").alias("best F1"),
            "theta",
            "precision",
            "recall",
            _with_range("ap").alias("average precision"),
            pl.col("f1_default").alias("F1 at default theta"),
            "unscored",
        )
        yield (
            f"<details><summary>{escape(name)}: best F1 {shown['best F1'][0]} "
            f"by {escape(shown['measure'][0])}, on {first['triples']:,} triples; "
            f"accepting all gives {first['f1_accept_all']:.3f}</summary>{_table(shown)}</details>"
        )


def _relation_charts(tables: Mapping[str, pl.DataFrame], sets: Mapping[str, pl.DataFrame]) -> Iterator[str]:
    whole = list(sets)[-1]
    # The same measures in every chart, so that each keeps its colour.
    leaders = _leaders(sets[whole])
    for name in sets:
        curves = _lines(tables["curves"].filter(set=name), "measure", "recall", "precision")
        lines = {measure: curves.get(measure, []) for measure in leaders}
        yield _chart(f"Precision and recall, {name}", "recall", "precision", lines)
    if measure := tables["recommended"]["measure"][0]:
        curve = tables["curves"].filter(set=whole, measure=measure)
        lines = {figure: curve.select("score", figure).rows() for figure in ("f1", "precision", "recall")}
        yield _chart(f"Choosing theta for {measure}, {whole}", "theta", "share", lines)
    if "calibration" in tables and tables["calibration"].height:
        lines = {"confidence": tables["calibration"].select("stated", "observed").rows()}
        title = f"Calibration, {whole}: error {sets[whole]['calibration_error'].drop_nulls()[0]:.3f}"
        yield _chart(title, "stated probability", "share correct", {**lines, "ideal": [(0, 0), (1, 1)]})


def _leaders(rows: pl.DataFrame) -> pl.Series:
    """The best measure, the two that people run most, and then the next best, of different formulas."""
    measure, best = pl.col("measure"), pl.col("f1") == pl.col("f1").max()
    rows = rows.sort(best, measure.is_in(["confidence", "webp"]), "f1", descending=True, maintain_order=True)
    if rows.height > len(_COLOURS):
        rows = rows.filter(measure.str.split("_").list.first().is_first_distinct() | (measure == "webp"))
    return rows["measure"].head(len(_COLOURS))


def _with_range(column: str) -> pl.Expr:
    return pl.struct(column, f"{column}_low", f"{column}_high").map_elements(
        lambda row: "{:.3f} ({:.3f}–{:.3f})".format(*row.values()), pl.String
    )


def _lines(table: pl.DataFrame, by: str, x: str, y: str) -> dict[str, Points]:
    return {name: rows.select(x, y).rows() for (name,), rows in table.group_by(by, maintain_order=True)}


def _figures(figures: Iterable[str]) -> str:
    return f'<div class="charts">{"".join(figures)}</div>'


def _chart(title: str, x_label: str, y_label: str, lines: Mapping[str, Points]) -> str:
    left, top, width, height = 48, 10, 280, 200
    x_end, y_end = (_axis_end([p[axis] for points in lines.values() for p in points]) for axis in (0, 1))
    parts, legend = [], []
    for step in range(6):
        x, y = left + width * step / 5, top + height * (1 - step / 5)
        parts.append(
            f'<line x1="{left}" x2="{left + width}" y1="{y:g}" y2="{y:g}"/>'
            f'<text x="{left - 16}" y="{y + 4:g}">{y_end * step / 5:g}</text>'
            f'<text x="{x:g}" y="{top + height + 16}">{x_end * step / 5:g}</text>'
        )
    for (name, points), colour in zip(lines.items(), cycle(_COLOURS)):
        path = [f"{left + width * x / x_end:.1f},{top + height * (1 - y / y_end):.1f}" for x, y in points]
        # A measure with one score is one point, which a line of no length shows as a dot.
        path, thickness = (path * 2, 7) if len(path) == 1 else (path, 2)
        parts.append(
            f'<polyline points="{" ".join(path)}" fill="none" stroke="{colour}" stroke-width="{thickness}" '
            'stroke-linecap="round" stroke-linejoin="round"/>'
        )
        legend.append(f'<span><span style="color:{colour}">■</span> {escape(name)}</span>')
    return (
        f"<figure><figcaption>{escape(title)}</figcaption>"
        f'<svg viewBox="0 0 344 248" role="img" aria-label="{escape(title)}">{"".join(parts)}'
        f'<text x="{left + width / 2:g}" y="244">{x_label}</text>'
        f'<text transform="translate(10 {top + height / 2:g}) rotate(-90)">{y_label}</text></svg>'
        f'<div class="legend">{"".join(legend)}</div></figure>'
    )


def _axis_end(values: Sequence[float]) -> float:
    """The first of 1, 5, 10, 25, 50, 100, 250... that holds the values, so that its fifths are round."""
    highest = max(values, default=1)
    ends = (1, 5, *(step * 10**power for power in range(1, 20) for step in (1, 2.5, 5)))
    return next(end for end in ends if end >= highest)


def _table(table: pl.DataFrame) -> str:
    def cell(tag: str, column: str, value: object) -> str:
        if isinstance(value, float):
            value = f"{value:g}" if column == "theta" else f"{value:.3f}"
        style = ' class="number"' if table.schema[column].is_numeric() else ""
        return f"<{tag}{style}>{'–' if value is None else escape(str(value))}</{tag}>"

    head = "".join(cell("th", column, column) for column in table.columns)
    body = "".join(
        f"<tr>{''.join(cell('td', *item) for item in row.items())}</tr>"
        for row in table.iter_rows(named=True)
    )
    return f'<div class="table"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'
