"""Finding what the ontology lacks."""

from typing import Annotated

import typer

from kg.cli.context import open_workspace
from kg.cli.output import Format, FormatOption, LimitOption, show

app = typer.Typer()

_MinScore = Annotated[
    float, typer.Option(min=0, max=1, metavar="P", help="Keep the proposals that are at least so likely.")
]
_REVIEW = "`kg judge --suggestions` decides which ones `kg export` adds."


@app.command()
def extract(
    ctx: typer.Context,
    min_support: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="Sentences that must state a triple; by default 1 to 3, by corpus size."
        ),
    ] = None,
    relation: Annotated[
        list[str] | None, typer.Option(metavar="R", help="Only this relation. Repeat it for several.")
    ] = None,
    format: FormatOption = Format.table,
    limit: LimitOption = None,
) -> None:
    """Find the triples that the corpus states, and store them for `kg validate`.

    They replace those of the last run with the same relations, and `kg unload extracted` removes them.

    \b
    Examples:
      kg extract
      kg extract --relation is_a --min-support 3 --format csv
    """
    workspace = open_workspace(ctx)
    rows = workspace.extract(min_support=min_support, relations=relation or ())
    show(rows, format, limit, brief=["subject", "relation", "object", "support", "sentence"])
    workspace.reporter.notice(
        f"Stored {rows.height:,} triples as the source `extracted`; {rows['new'].sum():,} are new. "
        "Next: `kg validate`."
        if rows.height
        else "No triples were found."
    )


@app.command()
def suggest(
    ctx: typer.Context,
    terms: Annotated[
        list[str] | None, typer.Argument(metavar="[TERM]...", help="Place these terms, not the corpus's own.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Place so many of the corpus's terms.")] = 200,
    min_score: _MinScore = 0.001,
    format: FormatOption = Format.table,
    limit: LimitOption = None,
) -> None:
    """Propose new concepts in the ontology's subject, with their places and evidence.

    It finds most after `kg thesaurus`. What people have rejected is never proposed again.

    \b
    Examples:
      kg suggest --limit 20
      kg suggest "couch grass" lovage
      kg suggest --top 1000 --format csv
    """
    workspace = open_workspace(ctx)
    rows = workspace.suggest(*terms or (), top=top, min_score=min_score)
    show(rows, format, limit, brief=["subject", "relation", "object", "score", "evidence"])
    workspace.reporter.notice(
        f"{rows.height:,} proposals for {rows['subject'].n_unique():,} terms. {_REVIEW} "
        "`kg synonyms` finds other names for the concepts that you have."
        if rows.height
        else "No new term has a likely place."
    )


@app.command()
def synonyms(
    ctx: typer.Context,
    concepts: Annotated[
        list[str] | None, typer.Argument(metavar="[CONCEPT]...", help="Only for these labels or IRIs.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="Propose so many in all.")] = 200,
    min_score: _MinScore = 0.1,
    format: FormatOption = Format.table,
    limit: LimitOption = None,
) -> None:
    """Propose the text's other names for the ontology's concepts, up to three each.

    It finds most after `kg thesaurus`. What people have rejected is never proposed again.

    \b
    Examples:
      kg synonyms
      kg synonyms beetroot --min-score 0
    """
    workspace = open_workspace(ctx)
    rows = workspace.synonyms(*concepts or (), top=top, min_score=min_score)
    show(rows, format, limit, brief=["object", "text", "score", "evidence"])
    workspace.reporter.notice(
        f"{rows.height:,} synonyms for {rows['uri'].n_unique():,} concepts. {_REVIEW}"
        if rows.height
        else "No synonym is likely enough. A lower --min-score shows the doubtful ones."
    )
