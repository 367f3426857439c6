"""Mapping seeds to the terms that the corpus uses."""

from typing import TYPE_CHECKING, Annotated

import typer

from kg.cli.context import open_workspace
from kg.cli.output import Format, FormatOption, LimitOption, printable, show
from kg.scoring.thesaurus import METHODS

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer()

_Top = Annotated[int, typer.Option(min=1, metavar="N", help="Related terms for each seed.")]
_METHODS = ", ".join(METHODS)


@app.command()
def thesaurus(
    ctx: typer.Context,
    method: Annotated[
        list[str] | None,
        typer.Option(metavar="M", help=f"{_METHODS} (the default) or all. Repeat it for several."),
    ] = None,
    top: _Top = 10,
    pipeline: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|DIR", help="The spaCy pipeline that parses, or `default`. It is remembered."
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="DIR", help="A copy of fused's encoder, `none` or `default`. It is remembered."),
    ] = None,
    format: FormatOption = Format.table,
    limit: LimitOption = None,
) -> None:
    """Write the related terms of every concept label and seed as RELATED edges.

    The first run parses the corpus; later runs parse only new sentences.

    \b
    Examples:
      kg thesaurus
      kg thesaurus --method second --method fused --top 20
    """
    workspace = open_workspace(ctx)
    methods = [name for given in method or () for name in (METHODS if given == "all" else given.split(","))]
    summary = workspace.thesaurus(methods, top, pipeline=pipeline, encoder=encoder)
    show(summary, format, limit)
    seeds, covered, inferred = summary["seeds", "covered", "inferred"].row(-1)
    indirect = (
        f" {inferred:,} lists come from a concept's other labels or its description." if inferred else ""
    )
    rest = "; the corpus says too little of the others" if covered < seeds else ""
    workspace.reporter.notice(
        f"{covered:,} of {seeds:,} seeds ({covered / seeds:.0%}) have a list{rest}.{indirect} "
        "Read one with `kg related TERM`."
        if seeds
        else "There are no seeds. Load an ontology, or a list with `kg load --as seeds FILE`; "
        "`kg related TERM` needs neither."
    )


@app.command()
def related(
    ctx: typer.Context,
    terms: Annotated[
        list[str], typer.Argument(metavar="TERM...", help="Concepts' labels or IRIs, or terms of the corpus.")
    ],
    method: Annotated[str, typer.Option(metavar="M", help=f"One of {_METHODS}.")] = "fused",
    top: _Top = 10,
    why: Annotated[
        bool, typer.Option("--why", help="Show shared contexts, with a sentence for each.")
    ] = False,
    format: FormatOption = Format.table,
    limit: LimitOption = None,
) -> None:
    """List the terms that the corpus uses like a concept or a term.

    \b
    Examples:
      kg related consent "personal data"
      kg related https://w3id.org/dpv#DataSubject --method second --why
    """
    rows = open_workspace(ctx).related(*terms, method=method, top=top, why=why)
    if why and format is Format.table:
        _show_evidence(rows if limit is None else rows.head(limit))
    else:
        typed = ["relation"] if rows["relation"].count() else []
        marked = ["basis"] if (rows["basis"] != "mentions").any() else []
        show(rows, format, limit, brief=["seed", "rank", "term", "score", *typed, *marked])


def _show_evidence(rows: "pl.DataFrame") -> None:
    pairs = rows.group_by("seed", "rank", "term", "score", "relation", maintain_order=True)
    for (seed, rank, term, score, relation), evidence in pairs:
        lines = [f"{seed}  {rank}. {term}  {score:.3g}  {relation or ''}".rstrip()]
        for context, *sentences in evidence["context", "seed_sentence", "term_sentence"].rows():
            lines += (
                [f"  {context}", *(f"    {s}" for s in sentences)] if context else ["  no shared context"]
            )
        typer.echo(printable("\n".join(lines)) + "\n")
