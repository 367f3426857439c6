"""Checking the graph, and writing it out for other tools."""

from pathlib import Path
from typing import Annotated

import typer

from kg.cli.context import open_workspace
from kg.cli.output import ForceOption, Format, FormatOption, LimitOption, show

app = typer.Typer()


@app.command()
def check(
    ctx: typer.Context,
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CHECK", help="cycle, both_ways, redundant, shared_label or unmentioned; repeatable."
        ),
    ] = None,
    fail: Annotated[bool, typer.Option("--fail", help="Exit with status 1 if anything is found.")] = False,
    format: FormatOption = Format.table,
    limit: LimitOption = None,
) -> None:
    """Find cycles, contradictions, redundant edges, shared labels and unmentioned concepts.

    \b
    Examples:
      kg check
      kg check --only cycle --only both_ways --fail
    """
    workspace = open_workspace(ctx)
    findings = workspace.check(only)
    if findings.height or format is not Format.table:
        show(findings, format, limit)
    counts = findings.group_by("check", maintain_order=True).len().rows()
    workspace.reporter.notice(f"Found: {', '.join(f'{n:,} {name}' for name, n in counts) or 'nothing'}.")
    if fail and findings.height:
        raise typer.Exit(1)


@app.command()
def export(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write; never an input file.")],
    format: Annotated[
        str | None, typer.Option("--as", metavar="FORMAT", help="By default, what the file's name suggests.")
    ] = None,
    table: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For csv, tsv, json and xlsx: triples, suggestions or related."),
    ] = None,
    valid: Annotated[
        bool, typer.Option("--valid", help="Also add what kg called valid, if it attaches to the ontology.")
    ] = False,
    unreviewed: Annotated[
        bool, typer.Option("--unreviewed", help="As --valid, and the undecided too.")
    ] = False,
    ids: Annotated[
        str | None,
        typer.Option(metavar="RANGE", help="Ids for new concepts: PO:0030000, or PO:0030000-0030999."),
    ] = None,
    namespace: Annotated[
        str | None,
        typer.Option(metavar="IRI", help="Name new concepts after their labels, in this namespace."),
    ] = None,
    additions_only: Annotated[
        bool,
        typer.Option("--additions-only", help="For rdfxml and turtle: leave out the original statements."),
    ] = False,
    dry_run: Annotated[
        bool,
        typer.Option("--dry-run", help="Write nothing. List what would change, and why the rest would not."),
    ] = False,
    force: ForceOption = False,
) -> None:
    """Write the enriched ontology, or the graph, for another tool.

    Only what people accepted with `kg judge` is added. The ontology's own statements are all kept.

    \b
    Formats, and the file names that choose them:
      rdfxml   .owl .rdf    the ontology with its additions
      turtle   .ttl         the same, in Turtle
      obo      .obo         the OBO file, with only lines added
      kgcl     .kgcl        the additions, and rejected axioms to remove
      skos     .skos.ttl    a SKOS thesaurus
      robot    .robot.tsv   the additions, as a ROBOT template
      sssom    .sssom.tsv   mappings from terms to concepts
      solr     .txt         synonyms for Solr, Elasticsearch and OpenSearch
      graphml  .graphml     the whole graph
      csv, tsv, json        every row, with its scores and verdict
      xlsx     .xlsx        a sheet to judge in, for `kg load --as judgments`

    \b
    Examples:
      kg export enriched.owl
      kg export enriched.obo --ids PO:0030000
      kg export additions.ttl --additions-only --valid
      kg export thesaurus.ttl --as skos
      kg export review.xlsx
    """
    workspace = open_workspace(ctx)
    if dry_run:
        from kg.export.formats import format_for

        plan = workspace.export_plan(format_for(format, file), valid=valid, unreviewed=unreviewed)
        show(plan.drop("id"), Format.table, None)
        return
    workspace.export(
        file,
        format,
        table=table,
        valid=valid,
        unreviewed=unreviewed,
        namespace=namespace,
        ids=ids,
        additions_only=additions_only,
        force=force,
    )
    workspace.reporter.notice(f"Wrote {file}.")
