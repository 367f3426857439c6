"""The whole job on the bundled example, as the commands that a user would type."""

import shlex
import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from kg.errors import InputError, ServiceError

app = typer.Typer()

EXAMPLE = Path(__file__).parent.parent / "example"
_MARKER = ".kg-demo"

CHECKING = [
    (
        "Load a small ontology, an extractor's noisy triples and a handbook.",
        "load garden.ttl extracted.csv handbook",
    ),
    ("Check every triple against the handbook.", "validate"),
    ("These are the triples that the text speaks against.", "triples --status invalid"),
    ("A relation may have any name. The verdict comes with its passage.", "explain aphid EATEN_BY ladybird"),
    ("A denial counts against a triple.", "explain 'coffee grounds' repels slug"),
]
# These need a parser, which is fetched on first use.
RELATING = [
    ("Map each concept to the terms that the handbook uses like it.", "thesaurus"),
    ("For instance:", "related basil slug --top 4"),
]
ENRICHING = [
    ("Find what the ontology lacks.", "suggest --limit 8"),
    (
        "Write the ontology back with the valid triples. Without --valid, only what people accept is added.",
        "export garden-enriched.ttl --valid",
    ),
]
NEXT = """\
The demo is in {folder}, and the enriched ontology is garden-enriched.ttl. Try next:
  cd {folder}
  kg triples --status valid
  kg validate --measure webp --theta 16
  kg query 'MATCH (s)-[t:TRIPLE]->(o) WHERE t.valid RETURN s.name, t.relation, o.name LIMIT 5'
  kg serve
Then, in a folder of your own: kg load ontology.owl documents/"""


@app.command()
def demo(
    ctx: typer.Context,
    folder: Annotated[Path, typer.Argument(help="Where the example's files and workspace go.")] = Path(
        "kg-demo"
    ),
) -> None:
    """Run the whole job on a small example, in a workspace of its own."""
    _set_up(folder)
    root = ctx.find_root()
    root.obj = replace(root.obj, workspace=Path(".kg"), neo4j=None, scheduler=None, quiet=True)
    typer.echo("A first run takes longer: it compiles the counting code and fetches a parser.")
    with chdir(folder):
        _run(ctx, CHECKING)
        try:
            _run(ctx, RELATING)
        except ServiceError as error:
            typer.echo(f"Skipped the thesaurus. {error}", err=True)
        _run(ctx, ENRICHING)
    typer.echo("\n" + NEXT.format(folder=shlex.quote(str(folder))))


def _set_up(folder: Path) -> None:
    """Copy the example, leaving alone whatever a user has changed since an earlier run."""
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise InputError(f"{folder} already holds other files. Name a new folder: kg demo FOLDER.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARKER).touch()
    shutil.copytree(
        EXAMPLE,
        folder,
        copy_function=lambda source, target: Path(target).exists() or shutil.copyfile(source, target),
        dirs_exist_ok=True,
    )


def _run(ctx: typer.Context, steps: list[tuple[str, str]]) -> None:
    root = ctx.find_root()
    for purpose, line in steps:
        typer.echo(f"\n# {purpose}\n" + typer.style(f"$ kg {line}", bold=True))
        name, *arguments = shlex.split(line)
        command = root.command.get_command(root, name)  # type: ignore[attr-defined]
        with command.make_context(name, arguments, parent=root) as context:
            command.invoke(context)
