"""What a stored verdict rests on, laid out for someone who is to check it."""

from typing import Any

import polars as pl

from kg.errors import NotFoundError
from kg.model import STATEMENT
from kg.scoring.measures.confidence import IN_THE_TEXT
from kg.state import State
from kg.view import View

_ENDS = ("subject", "object")


def grounds(state: State, id: str) -> dict[str, Any]:
    """The stored `triple` with this id, and what is needed to follow its verdict. It scores nothing.

    `reasons` has the lines of evidence from the ontology, and `passages` each `text` that is quoted, with
    what stands `before` and `after` it. `titles` names the chunks among its documents, and `places` has each
    end's chain of concepts from a root. `proposed` is the axiom that kg would put in its stead.
    """
    view = state.view()
    triple = next(view.judged.filter(id=id).iter_rows(named=True), None)
    if triple is None:
        raise NotFoundError(f"No triple has the id {id!r}.")
    reasons, quotation = _parted(triple)
    documents = [triple["document"], *(triple["documents"] or ())]
    return {
        "triple": triple,
        "reasons": reasons.splitlines(),
        "passages": _passages(state, quotation, triple["document"]),
        "titles": dict(chunk_titles(state).filter(pl.col("chunk").is_in(documents)).iter_rows()),
        "places": {end: _place(view, triple[f"{end}_key"], triple[end]) for end in _ENDS},
        "proposed": _proposed(view, triple),
    }


def chunk_titles(state: State) -> pl.DataFrame:
    """The id of each `chunk` or record of the corpus that has a `title`."""
    parts = [segment.documents for segment in state.corpus().segments]
    none = pl.DataFrame(schema={"id": pl.String, "title": pl.String})
    rows = pl.concat([none, *(part.select("id", "title") for part in parts if "id" in part)])
    return rows.filter(pl.col("id").is_not_null(), pl.col("title") != "").rename({"id": "chunk"})


def _parted(triple: dict[str, Any]) -> tuple[str, str]:
    """The evidence from the ontology, and that from the text. An axiom may have both."""
    evidence = triple["evidence"] or ""
    reasons, both, quotation = evidence.partition(f"\n{IN_THE_TEXT}")
    from_text = triple["basis"] == "text" or (triple["basis"] is None and triple["document"])
    return ("", evidence) if from_text and not both else (reasons, quotation)


def _passages(state: State, evidence: str, document: str | None) -> list[dict[str, str]]:
    """A quotation that is not in the text as a whole has a line for each of its passages."""
    from kg.corpus.surroundings import surroundings

    lines = [line for line in evidence.splitlines() if line.strip()]
    around = surroundings(state.corpus(), evidence, document) if lines else None
    if around is None and len(lines) != 1:
        return [passage for line in lines for passage in _passages(state, line, document)]
    before, after = around or ("", "")
    return [{"before": before, "text": evidence, "after": after}]


def _place(view: View, key: str | None, name: str) -> list[dict[str, Any]]:
    """A concept's ancestors and then itself, each with its `definition`. Empty for any other term."""
    concepts = view.read("concepts").select("uri", "label", "definition")
    uri = key if key in concepts["uri"] else view.meaning(name)[0]
    if uri is None:
        return []
    chain = pl.DataFrame({"uri": [*view.tree.path(uri)["uri"], uri]})
    return chain.join(concepts, on="uri", maintain_order="left").to_dicts()


def _proposed(view: View, triple: dict[str, Any]) -> dict[str, Any] | None:
    from kg.scoring.fit.proposals import proposed

    axiom = proposed(triple, view.labels)
    if axiom is None:
        return None
    named = view.named(pl.DataFrame([axiom[:3]], STATEMENT, orient="row"))
    row = view.spelled(named.select(*STATEMENT, "id")).row(0, named=True)
    return {**row, "place": _place(view, axiom.object_key, axiom.object)}
