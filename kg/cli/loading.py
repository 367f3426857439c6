"""Bringing sources in, and taking them out."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from kg.cli.context import open_workspace
from kg.cli.output import Format, FormatOption, LimitOption, show

if TYPE_CHECKING:
    import polars as pl

    from kg.workspace import Workspace

app = typer.Typer()

# With more rows than this, a table has one for each folder, kind and format.
_MAX_LISTED = 25
_UNITS = {
    "ontology": "concept",
    "corpus": "document",
    "graph": "edge",
    "seeds": "seed",
    "patterns": "pattern",
    "judgments": "judgment",
}


@app.command()
def load(
    ctx: typer.Context,
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH...", help="Files, folders and Neo4j addresses.")
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option(
            "--as",
            metavar="KIND",
            help="ontology, triples, graph, corpus, seeds, patterns, judgments or wordnet. "
            "By default it is told from the content.",
        ),
    ] = None,
    lang: Annotated[
        str | None,
        typer.Option(
            metavar="CODE", help="The workspace's language, set once; by default that of its first text."
        ),
    ] = None,
    relations: Annotated[
        bool, typer.Option("--relations", help="With --as wordnet, also load its relations as triples.")
    ] = False,
    rater: Annotated[
        str | None, typer.Option(metavar="NAME", help="Who judged, in a sheet whose rows name nobody.")
    ] = None,
    edges: Annotated[
        str | None,
        typer.Option(
            metavar="CYPHER", help="A Neo4j graph's edges: id, subject, relation, object, document."
        ),
    ] = None,
    text: Annotated[str | None, typer.Option(metavar="CYPHER", help="Its chunks of text: id, text.")] = None,
    format: FormatOption = Format.table,
    limit: LimitOption = None,
) -> None:
    """Load ontologies, triple tables, documents and other tools' graphs.

    Loading a file again replaces what it brought. If anything is refused, the workspace stays as it was.

    \b
    Examples:
      kg load ontology.owl candidates.xlsx documents/
      kg load bolt://localhost:7687
      kg load --as seeds terms.txt
      kg load --lang pt noticias.jsonl.gz
      kg load --as wordnet --relations
    """
    if not paths and kind != "wordnet":
        ctx.fail("Missing argument 'PATH...'.")
    workspace = open_workspace(ctx)
    report = workspace.load(
        *paths or (), kind=kind, lang=lang, relations=relations, edges=edges, text=text, rater=rater
    )
    _show_sources(report, format, limit)
    for source, note in report["source", "notes"].explode("notes").drop_nulls().head(_MAX_LISTED).rows():
        workspace.reporter.notice(f"{source}: {note}")
    _tell_state(workspace)


@app.command()
def unload(
    ctx: typer.Context,
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="A name from `kg status`, a file or a folder.")
    ],
    format: FormatOption = Format.table,
) -> None:
    """Remove what a source brought. Its file, and people's judgments, are left alone.

    \b
    Examples:
      kg unload candidates.xlsx
      kg unload documents/
    """
    workspace = open_workspace(ctx)
    _show_sources(workspace.unload(*sources), format, None)
    _tell_state(workspace)


@app.command()
def status(ctx: typer.Context, format: FormatOption = Format.table, limit: LimitOption = None) -> None:
    """List the sources, say what the workspace holds, and name the next step.

    \b
    Examples:
      kg status
      kg status --format json
    """
    workspace = open_workspace(ctx)
    sources = workspace.status()
    if format is not Format.table:
        show(sources, format, limit)
    elif sources.height:
        _show_sources(sources, format, limit)
    if gone := sources["gone"].sum():
        workspace.reporter.notice(
            f"Sources whose files are gone: {gone:,}. Load them from their new place, or `kg unload` them."
        )
    _tell_state(workspace, as_result=format is Format.table)


def _show_sources(rows: "pl.DataFrame", format: Format, limit: int | None) -> None:
    import polars as pl

    if format is not Format.table:
        show(rows, format, limit)
        return
    if "gone" in rows and rows["gone"].any():
        rows = rows.with_columns(file=pl.when("gone").then(pl.lit("gone")))
    labels = [name for name in ("kind", "format", "result", "file") if name in rows.columns]
    if rows.height > _MAX_LISTED and limit is None:
        folder = pl.col("source").str.extract("^([^/]*/)").fill_null("").alias("folder")
        several = pl.format("{} ({} files)", pl.col("folder").first(), pl.len()).str.strip_chars()
        # Ontologies and tables are few, and each matters.
        alone = pl.when(pl.col("kind") != "corpus", pl.len().over("kind") <= _MAX_LISTED).then("source")
        rows = (
            rows.with_columns(folder, alone=alone)
            .group_by("folder", "alone", *labels, maintain_order=True)
            .agg(
                pl.col("items", "words").sum(),
                source=pl.when(pl.len() > 1).then(several).otherwise(pl.col("source").first()),
            )
        )
    content = [
        _listed({_UNITS.get(row["kind"], "row"): row["items"], "word": row["words"]})
        for row in rows.iter_rows(named=True)
    ]
    show(rows.select("source", *labels, content=pl.Series(content, dtype=pl.String)), format, limit)


def _tell_state(workspace: "Workspace", as_result: bool = False) -> None:
    counts = workspace.counts().row(0, named=True)
    things = ("concept", "seed", "triple", "document", "word")
    held = _listed({thing: counts[f"{thing}s"] for thing in things} | {"related term": counts["related"]})
    lines = [f"The workspace ({counts['lang']}) holds {held}." if held else "The workspace is empty."]
    if counts["unchecked"] < counts["triples"]:
        verdicts = ("valid", "invalid", "unknown", "unchecked", "stale")
        lines.append(
            f"Triples: {', '.join(f'{counts[name]:,} {name}' for name in verdicts if counts[name])}."
        )
    say = typer.echo if as_result else workspace.reporter.notice
    say("\n" * bool(held) + "\n".join([*lines, f"Next: {_next_step(counts)}"]))


def _next_step(counts: dict[str, Any]) -> str:
    seeded = counts["concepts"] or counts["seeds"]
    if counts["stale"]:
        return "`kg validate` brings the stale scores up to date."
    if not counts["words"]:
        if counts["triples"] or seeded:
            return "`kg load DOCUMENTS` adds the text that `kg validate` and `kg thesaurus` work on."
        return "`kg load ontology.owl documents/`, or `kg demo` to see an example."
    if counts["unchecked"]:
        return "`kg validate` checks the triples against the text."
    if seeded and not counts["related"]:
        return "`kg thesaurus` finds the terms that the text uses for each concept."
    if not counts["triples"]:
        return "`kg load` an ontology or a triple table, or let `kg extract` find triples in the text."
    return "`kg triples --status invalid` lists the doubtful triples, and `kg export` writes the results."


def _listed(counts: dict[str, int | None]) -> str:
    return ", ".join(f"{count:,} {thing}{'s' * (count != 1)}" for thing, count in counts.items() if count)
