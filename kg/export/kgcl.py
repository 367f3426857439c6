"""The changes to an ontology, in the Knowledge Graph Change Language."""

from collections.abc import Iterator, Mapping
from typing import Any

from kg.export.additions import Enrichment
from kg.export.conventions import Conventions
from kg.export.namespaces import RDF, RDFS, obo_curie


def kgcl(enrichment: Enrichment, conventions: Conventions) -> bytes:
    """A command to a line: new concepts first, then each concept's edges and synonyms.

    The grammar is that of kgcl-schema, which has no comments. A move is a deletion and a creation, side by
    side, since KGCL's tools do not agree on how `move` is written.
    """
    lines, tag = [], f"@{enrichment.lang}" if conventions.tagged else ""
    for row in enrichment.new_concepts.iter_rows(named=True):
        lines.append(f"create node {_name(row['uri'])} {_quoted(row['text'])}{tag}")
        if row["definition"]:
            lines.append(f"add definition {_quoted(row['definition'])} to {_name(row['uri'])}")
    changes = [
        (axiom[0], f"delete edge {' '.join(map(_name, axiom))}") for axiom in enrichment.removals.rows()
    ]
    for row in enrichment.additions.iter_rows(named=True):
        if row["object_uri"]:
            change = f"create edge {' '.join(map(_name, _edge(row, conventions)))}"
        else:
            scope = "exact" if row["relation"] == "synonym" else "related"
            change = (
                f"create {scope} synonym {_quoted(row['object_text'])}{tag} for {_name(row['subject_uri'])}"
            )
        changes.append((row["subject_uri"], change))
    lines += [change for _, change in sorted(changes, key=lambda each: each[0])]
    return "".join(f"{line}\n" for line in lines).encode()


def _edge(row: Mapping[str, Any], conventions: Conventions) -> Iterator[str]:
    yield row["subject_uri"]
    typing = row["relation"] == "is_a" and conventions.is_individual(row["subject_uri"])
    yield RDF + "type" if typing else conventions.predicate(row["relation"])
    yield row["object_uri"]


def _name(iri: str) -> str:
    return "rdfs:subClassOf" if iri == RDFS + "subClassOf" else obo_curie(iri) or f"<{iri}>"


def _quoted(text: str) -> str:
    """The grammar has no way to escape an apostrophe."""
    return "'" + text.replace("'", "’") + "'"
