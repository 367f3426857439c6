"""Laying out `kg explain` for a person."""

from typing import TYPE_CHECKING, Any

import typer

from kg.cli.output import Format, printable, show

if TYPE_CHECKING:
    import polars as pl


def print_explanation(explanation: "pl.DataFrame") -> None:
    import polars as pl

    from kg.model import measure_columns

    row = explanation.row(0, named=True)
    value = row[row["measure"]]
    score = f"no {row['measure']}" if value is None else f"{row['measure']} {value:.4g}"
    _say(f"{_reading(row, row)}: {row['status']} ({score}, theta {row['theta']:g})")
    _say(f"  {row['reason']}")
    _say(
        f"  In the graph, from {', '.join(row['sources']) or 'another tool'}."
        if row["stored"]
        else "  Not in the graph."
    )
    _print_grounds(row)
    if likely := [reading for reading in row["readings"] if reading["probability"] >= 0.01]:
        _say(
            "\nFrom the counts alone: "
            + ", ".join(f"{r['reading']} {r['probability']:.0%}" for r in likely)
            + "."
        )
    if row["shared_units"] is not None:
        _say(
            f"\nParagraphs of {row['counts']}: {row['subject_units']:,} with the subject, "
            f"{row['object_units']:,} with the object, {row['shared_units']:,} with both."
        )
    scores = explanation.select(name for name in measure_columns(explanation) if row[name] is not None)
    if scores.width:
        _say("")
        show(scores, Format.table)
    if row["patterns"]:
        _say(f"\nPatterns: a counts X, b counts Y and ab both, of N = {row['n']:,} in {row['counts']}.\n")
        reads = pl.Series("reads", [_reading(row, hit) for hit in row["patterns"]])
        show(pl.DataFrame(row["patterns"]).drop("relation", "reversed").insert_column(0, reads), Format.table)
    heading = None
    for hit in row["sentences"]:
        if heading != (heading := _reading(row, hit)):
            _say(f"\nSentences that read as {heading}:")
        first, second = (typer.style(printable(hit[part]), bold=True) for part in ("first", "second"))
        before, between, after = (printable(hit[part]) for part in ("before", "between", "after"))
        where = ", ".join(filter(None, (hit["source"], hit["place"])))
        typer.echo(f"- {_near(before, -1)}{first}{between}{second}{_near(after, 1)} [{printable(where)}]")


def _print_grounds(row: dict[str, Any]) -> None:
    passages = row["passages"]
    from_text = row["document"] and row["basis"] != "ontology"
    if row["evidence"] and not (from_text and any(each["text"] in row["evidence"] for each in passages)):
        _say("\nEvidence:")
        _quote(row["evidence"], row)
    if passages:
        _say("\nPassages, with how surely each says it:")
    for passage in passages:
        said = max(("stated", "denied", "reversed"), key=passage.__getitem__)
        _quote(
            passage["text"], passage, f"{said} {passage[said]:.0%}" if passage[said] > 0.5 else "not stated"
        )
    if row["proposal"]:
        _say(f"\nProposal: {row['proposal']}")


def _quote(text: str, where: dict[str, Any], said: str | None = None) -> None:
    place = ", ".join(filter(None, (where["document"], where["place"])))
    words = " ".join(text.split())
    _say(f'- {said}: "{words}" [{place}]' if said else f"- {words}" + f" [{place}]" * bool(place))


def _reading(row: dict[str, Any], hit: dict[str, Any]) -> str:
    subject, object = (row["subject_text"], row["object_text"])[:: -1 if hit.get("reversed") else 1]
    return f"{subject} {hit['relation']} {object}"


def _near(text: str, side: int, width: int = 120) -> str:
    if len(text) <= width:
        return text
    return "…" + text[-width:] if side < 0 else text[:width] + "…"


def _say(text: str) -> None:
    typer.echo(printable(text))
