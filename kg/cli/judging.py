"""Recording people's judgments, and measuring the scores against them."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.context import open_workspace
from kg.cli.output import ForceOption, Format, FormatOption, LimitOption, printable, show
from kg.errors import InputError, require_choice

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer()

_VALUES = {"0": 0, "1": 1, "2": 2, "none": None}


@app.command()
def judge(
    ctx: typer.Context,
    statement: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SUBJECT RELATION OBJECT VALUE]",
            help="Record this one judgment and ask nothing. VALUE is 0, 1, 2, or none to withdraw yours.",
        ),
    ] = None,
    rater: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who judges; by default KG_RATER or your login name.")
    ] = None,
    related: Annotated[bool, typer.Option("--related", help="Judge the seeds' related terms.")] = False,
    suggestions: Annotated[
        bool, typer.Option("--suggestions", help="Judge what `kg suggest` found.")
    ] = False,
    relation: Annotated[str | None, typer.Option(metavar="R", help="Only this relation.")] = None,
    seed: Annotated[
        list[str] | None, typer.Option(metavar="TERM", help="Only this seed's related terms; repeatable.")
    ] = None,
    order: Annotated[
        str, typer.Option(metavar="random|uncertain|best", help="A random sample, or by score.")
    ] = "random",
    limit: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Ask about at most this many.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Print the standing judgments.")] = False,
    format: FormatOption = Format.table,
) -> None:
    """Judge triples or related terms, one by one.

    A triple is 0 (incorrect), 1 (incomplete or too general) or 2 (correct). A related term is similar to its
    seed or not, and the similar ones can be ranked. Each answer is saved at once.

    \b
    Examples:
      kg judge --rater ana --limit 50
      kg judge --order uncertain --relation part_of
      kg judge --related --seed consent
      kg judge basil is_a herb 2
    """
    from kg.cli.interview import Interview

    if suggestions and (related or seed):
        raise typer.BadParameter("give --suggestions or --related, not both.")
    if statement and (len(statement) != 4 or statement[3].lower() not in _VALUES):
        raise typer.BadParameter("give SUBJECT RELATION OBJECT and then 0, 1, 2 or none. Quote a phrase.")
    workspace = open_workspace(ctx)
    brief = ("subject", "relation", "object", "rater", "value", "rank")
    if statement:
        subject, name, object, value = statement
        show(workspace.judge(subject, name, object, _VALUES[value.lower()], rater=rater), format, brief=brief)
    elif listing:
        show(workspace.votes(rater=rater).select(*brief, "time"), format, limit, brief)
    else:
        kind = "related" if related or seed else "suggestions" if suggestions else "triples"
        waiting = workspace.to_judge(kind, rater=rater, order=order, relation=relation, seeds=seed or ())
        Interview(workspace, rater).run(waiting[:limit].rows())


@app.command()
def evaluate(
    ctx: typer.Context,
    gold: Annotated[
        Path | None,
        typer.Argument(
            metavar="[GOLD]",
            help="A table of subject, relation, object and label; else the stored judgments.",
        ),
    ] = None,
    measure: Annotated[
        list[str] | None, typer.Option(metavar="M", help="A measure to evaluate; repeatable. All by default.")
    ] = None,
    precision: Annotated[
        float | None, typer.Option(metavar="P", help="Also find a theta for this precision, such as 0.95.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Write one page with all tables and curves.")
    ] = None,
    force: ForceOption = False,
    table: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Print one table in full: f1, correlation, recommended, curves, calibration, methods, "
            "similar, ranks or agreement. CSV, TSV and JSON give the first of these by default.",
        ),
    ] = None,
    unit: Annotated[str, typer.Option(help="As for `kg validate`.")] = "paragraph",
    split_terms: Annotated[bool, typer.Option("--split-terms", help="As for `kg validate`.")] = False,
    counts: Annotated[str | None, typer.Option(metavar="SERVICE", help="As for `kg validate`.")] = None,
    format: FormatOption = Format.table,
    limit: LimitOption = None,
) -> None:
    """Measure the scores and related terms against judgments, and recommend a theta.

    \b
    Examples:
      kg evaluate --precision 0.95
      kg evaluate gold.tsv --report evaluation.html
      kg evaluate gold.tsv --measure webp --table f1 --format json
    """
    from kg.jobs.evaluate import TABLES

    if table is not None:
        require_choice("table", table, TABLES)
    workspace = open_workspace(ctx)
    tables = workspace.evaluate(
        gold,
        measure,
        precision=precision,
        report=report,
        force=force,
        unit=unit,
        split_terms=split_terms,
        counts=counts,
    )
    if table is None and format is Format.table:
        options = ["--unit", unit] * (unit != "paragraph") + ["--split-terms"] * split_terms
        _summarise(tables, limit, [*options, *(["--counts", counts] if counts else [])])
    elif table is None or table in tables:
        show(tables[table or next(iter(tables))], format, limit)
    else:
        raise InputError(f"These judgments give no {table} table. They give: {', '.join(tables)}.")
    if report is not None:
        workspace.reporter.notice(f"Wrote {report}.")


def _summarise(tables: "dict[str, pl.DataFrame]", limit: int | None, options: list[str]) -> None:
    import polars as pl

    from kg.export.report import CAPTIONS, side_by_side

    def section(title: str, rows: pl.DataFrame) -> None:
        typer.echo(f"{printable(title)}\n")
        show(rows, Format.table, limit)
        typer.echo()

    if "correlation" in tables:
        pearson = side_by_side(tables["correlation"], "measure", "relation", pl.col("pearson").round(2))
        section(f"{CAPTIONS['correlation']} (Pearson)", pearson)
    if "f1" in tables:
        cell = pl.format(
            "{} ({})", (100 * pl.col("f1")).round(1), pl.col("theta").cast(pl.String).str.strip_suffix(".0")
        )
        for (relation,), rows in tables["f1"].group_by("relation", maintain_order=True):
            baseline = rows.unique("set").select(
                "set",
                measure=pl.lit("accept all"),
                cell=(100 * pl.col("f1_accept_all")).round(1).cast(pl.String),
            )
            cells = pl.concat([rows.select("set", "measure", cell=cell), baseline])
            section(
                f"{relation}: best F1 in %, and its theta",
                side_by_side(cells, "measure", "set", pl.col("cell")),
            )
    if "similar" in tables:
        cell = pl.format("{} / {}", "votes", "majority")
        section(
            f"{CAPTIONS['similar']}: votes / by majority",
            side_by_side(tables["similar"], "seed", "method", cell),
        )
        section(CAPTIONS["methods"], tables["methods"])
    if "ranks" in tables:
        section(CAPTIONS["ranks"], side_by_side(tables["ranks"], "rank", "method", pl.col("terms")))
    if "agreement" in tables:
        section(CAPTIONS["agreement"], tables["agreement"])
    if "recommended" in tables:
        section(CAPTIONS["recommended"], tables["recommended"])
        # A wanted precision comes after the best F1, and is the goal to follow.
        advice = tables["recommended"].unique("relation", keep="last", maintain_order=True)
        for relation, goal, measure, theta in advice.select("relation", "goal", "measure", "theta").rows():
            command = [
                "kg",
                "validate",
                "--relation",
                relation,
                "--measure",
                measure,
                "--theta",
                str(theta),
                *options,
            ]
            typer.echo(printable(shlex.join(command) if measure else f"# {relation}: no theta gives {goal}"))
