"""Scoring triples, and showing the verdicts and their evidence."""

from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.context import open_workspace
from kg.cli.counting import Contact, Counts, MaxRequests, Offline, Remember
from kg.cli.explanation import print_explanation
from kg.cli.output import Format, FormatOption, LimitOption, printable, show

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer()

_MAX_RELATIONS = 10

Relations = Annotated[
    list[str] | None, typer.Option("--relation", metavar="R", help="Only this relation. Repeatable.")
]
Unit = Annotated[
    str | None,
    typer.Option(metavar="UNIT", help="What co-occurrence measures count: sentence, paragraph or document."),
]
SplitTerms = Annotated[
    bool | None, typer.Option(help="Average co-occurrence over the words of multi-word terms.")
]
Rescore = Annotated[bool, typer.Option("--rescore", help="Count again, even where scores are fresh.")]

VERDICTS = """\
  valid    the text or the ontology supports the triple: its score is above theta
  invalid  the text or the ontology speaks against it
  unknown  they say too little either way; this is not a rejection"""
STRICT_VERDICTS = """\
  valid    its score is above theta
  invalid  it is not, even if only for lack of text (--strict)"""
FAILURES_SHOWN = 20
NEXT_STEPS = """\
Next:
  kg triples --status invalid         list triples by verdict, with the reasons
  kg explain SUBJECT RELATION OBJECT  see the passages and counts behind one"""


@app.command()
def score(
    ctx: typer.Context,
    measure: Annotated[
        list[str] | None,
        typer.Option(metavar="M", help="A measure, or `all`. Repeatable; more may follow it."),
    ] = None,
    more: Annotated[list[str] | None, typer.Argument(metavar="[M]...", hidden=True)] = None,
    relation: Relations = None,
    unit: Unit = "paragraph",
    split_terms: SplitTerms = False,
    rescore: Rescore = False,
    counts: Counts = None,
    offline: Offline = False,
    max_requests: MaxRequests = None,
    contact: Contact = None,
    remember: Remember = False,
    format: FormatOption = Format.table,
) -> None:
    """Write measure values on the triples, and leave verdicts alone.

    \b
    kg score --measure pmi lin webp
    kg score --measure all
    """
    from kg.jobs.count_sources import Service

    summary = open_workspace(ctx).score(
        *measure or (),
        *more or (),
        relations=relation or (),
        unit=unit or "paragraph",
        split_terms=bool(split_terms),
        counts=Service(counts, offline, max_requests, contact, remember),
        rescore=rescore,
    )
    show(summary, format)


@app.command()
def validate(
    ctx: typer.Context,
    measure: Annotated[str | None, typer.Option(metavar="M", help="The measure that decides.")] = None,
    theta: Annotated[
        list[str] | None,
        typer.Option(metavar="[R=]T", help="The score to exceed, or one relation's. Repeatable."),
    ] = None,
    relation: Relations = None,
    strict: Annotated[bool | None, typer.Option(help="Call all that does not pass invalid.")] = None,
    fail_on_invalid: Annotated[
        bool,
        typer.Option(
            "--fail", "--fail-on-invalid", help="Exit with status 1 if a triple is invalid and not accepted."
        ),
    ] = False,
    reader: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Send the passages to your own language model. It is remembered."),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="A copy of the audit's encoder, or `default`. It is remembered."),
    ] = None,
    unit: Unit = None,
    split_terms: SplitTerms = None,
    rescore: Rescore = False,
    counts: Counts = None,
    offline: Offline = False,
    max_requests: MaxRequests = None,
    contact: Contact = None,
    remember: Remember = False,
    format: FormatOption = Format.table,
) -> None:
    """Check each triple against the text and the ontologies: valid, invalid or unknown.

    Without --measure, it repeats the last measure, thetas and options.

    \b
    kg validate
    kg validate --fail
    kg validate --reader 'http://localhost:11434/v1?model=qwen3'
    kg validate --measure webp --theta 16
    kg validate --measure webp --theta 16 --theta part_of=33
    """
    from kg.jobs.count_sources import Service

    thetas = dict(map(_theta, theta or ()))
    workspace = open_workspace(ctx)
    summary = workspace.validate(
        measure,
        thetas.pop("", None),
        thetas=thetas,
        relations=relation or (),
        strict=strict,
        unit=unit,
        split_terms=split_terms,
        counts=Service(counts, offline, max_requests, contact, remember),
        rescore=rescore,
        encoder=encoder,
        reader=reader,
    )
    show(_screenful(summary) if format is Format.table else summary, format)
    totals = ", ".join(f"{summary[status].sum():,} {status}" for status in ("valid", "invalid", "unknown"))
    meanings = STRICT_VERDICTS if workspace.state.view().graph.meta["verdicts"]["strict"] else VERDICTS
    workspace.reporter.notice(f"\n{summary['triples'].sum():,} triples: {totals}.\n{meanings}\n{NEXT_STEPS}")
    if fail_on_invalid and summary["invalid"].sum():
        # In CI this is all that anyone sees.
        invalid = workspace.triples(status="invalid", relations=relation or ())
        worst = invalid.select("subject", "relation", "object", "reason").head(FAILURES_SHOWN).rows()
        count = "1 triple is" if invalid.height == 1 else f"{invalid.height:,} triples are"
        lines = [
            f"Error: {count} invalid. `kg triples --status invalid` lists all, worst first.",
            *(printable("  {} {} {}: {}".format(*row)) for row in worst),
            "Mend each one, or accept it with `kg judge SUBJECT RELATION OBJECT 2`.",
        ]
        typer.echo("\n".join(lines), err=True)
        raise typer.Exit(1)


def _screenful(summary: "pl.DataFrame") -> "pl.DataFrame":
    """The commonest relations, and one row for all the others. `--format csv` has each."""
    import polars as pl

    if summary.height <= _MAX_RELATIONS + 1:
        return summary
    others = summary[_MAX_RELATIONS:].select(
        pl.when(pl.col("measure", "theta").n_unique() == 1).then(pl.col("measure", "theta").first()),
        pl.exclude("relation", "measure", "theta").sum(),
        relation=pl.format("({} more; --format csv lists all)", pl.col("relation").n_unique()),
    )
    return pl.concat([summary.head(_MAX_RELATIONS), others.select(summary.columns)])


def _theta(option: str) -> tuple[str, float]:
    relation, _, number = option.rpartition("=")
    try:
        return relation.strip(), float(number)
    except ValueError:
        message = f"{option!r} is neither a number, such as 0.5, nor RELATION=NUMBER."
        raise typer.BadParameter(message, param_hint="--theta") from None


@app.command()
def triples(
    ctx: typer.Context,
    status: Annotated[str | None, typer.Option(metavar="S", help="valid, invalid or unknown.")] = None,
    relation: Relations = None,
    source: Annotated[str | None, typer.Option(metavar="S", help="Only what this source asserts.")] = None,
    measure: Annotated[
        str | None, typer.Option(metavar="M", help="Sort by this measure, best first.")
    ] = None,
    theta: Annotated[float | None, typer.Option(metavar="T", help="Only scores above this.")] = None,
    limit: LimitOption = None,
    format: FormatOption = Format.table,
) -> None:
    """List triples with their scores and verdicts.

    \b
    kg triples --status invalid
    kg triples --measure webp --theta 30 --format csv
    """
    rows = open_workspace(ctx).triples(
        status=status, relations=relation or (), source=source, measure=measure, theta=theta
    )
    deciding = {*rows["measure"].unique(), (measure or "").strip().lower()}
    scores = [name for name in rows.columns if name in deciding]
    show(rows, format, limit, brief=["subject", "relation", "object", *scores, "status", "reason"])


@app.command()
def explain(
    ctx: typer.Context,
    subject: str,
    relation: str,
    object: str,
    measure: Annotated[
        str | None, typer.Option(metavar="M", help="The last `validate`'s by default.")
    ] = None,
    theta: Annotated[float | None, typer.Option(metavar="T", help="The score to exceed.")] = None,
    sentences: Annotated[int, typer.Option(min=0, metavar="N", help="Examples for each pattern.")] = 2,
    counts: Counts = None,
    offline: Offline = False,
    max_requests: MaxRequests = None,
    contact: Contact = None,
    format: FormatOption = Format.table,
) -> None:
    """Show the passages, scores and counts behind any triple, stored or not.

    \b
    kg explain "email address" is_a "personal information"
    """
    from kg.jobs.count_sources import Service

    service = Service(counts, offline, max_requests, contact)
    explanation = open_workspace(ctx).explain(
        subject, relation, object, measure=measure, theta=theta, sentences=sentences, counts=service
    )
    if format is Format.table:
        print_explanation(explanation)
    else:
        show(explanation, format)


@app.command()
def concord(
    ctx: typer.Context,
    term: str,
    width: Annotated[int, typer.Option(min=1, metavar="N", help="Characters on each side, in a table.")] = 45,
    limit: LimitOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Show every occurrence of a term in its context.

    \b
    kg concord "data subject" --limit 20
    """
    workspace = open_workspace(ctx)
    lines = workspace.concord(term, limit)
    if lines.is_empty() and limit != 0:
        workspace.reporter.notice(f"{term!r} is not in the text, in the singular or the plural.")
    if format is Format.table:
        lines = lines.with_columns(lines["left"].str.tail(width), lines["right"].str.head(width))
    show(lines, format, brief=["left", "match", "right", "source", *["place"] * bool(lines["place"].count())])
