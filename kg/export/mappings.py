"""Additions as a ROBOT template and as SSSOM mappings, and wordings as Solr synonyms."""

import json
import re
from collections.abc import Mapping

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.export.additions import Enrichment
from kg.export.cells import spreadsheet_safe
from kg.export.conventions import Conventions
from kg.export.namespaces import KG, NAMESPACE, OWL, PREFIXES, SKOS
from kg.model import EXACT, RELATED, term_name

_PROBABILITIES = ["confidence", "suggestion"]


def robot_template(enrichment: Enrichment, conventions: Conventions, separator: str) -> bytes:
    """One row for each new concept and each addition. A `>` column annotates the cell to its left."""

    def text_directive(property: str) -> str:
        return f"AL {property}@{enrichment.lang}" if conventions.tagged else f"A {property}"

    directives = {"ID": "ID", "Type": "TYPE", "Label": text_directive(conventions.label)}
    rows = [
        {"ID": uri, "Type": conventions.concept_type, "Label": text}
        for uri, text in enrichment.new_concepts.iter_rows()
    ]
    for row in enrichment.additions.iter_rows(named=True):
        relation, object = row["relation"], row["object_uri"]
        property = conventions.predicate(relation, object is not None)
        column = "related" if relation == RELATED else relation
        column += " (concept)" if object else " (text)"
        # ROBOT states an individual's class with TI, and a class's parent with SC.
        individual = conventions.is_individual(row["subject_uri"])
        link, kind = ("TI", OWL + "NamedIndividual") if individual else ("SC", None)
        column += " of an individual" * individual
        if object is None:
            directive = text_directive(property)
        elif conventions.skos or relation in ("synonym", RELATED):
            directive = f"AI {property}"
        elif relation == "is_a":
            directive = f"{link} %"
        else:
            directive = f"{link} '{property}' some %"
            rows.append({"ID": property, "Type": OWL + "ObjectProperty"})
        notes = {"status": f">A {KG}status", "measure": f">A {KG}measure"}
        notes["score"] = f">AT {KG}score^^xsd:double"
        directives |= {column: directive, **{f"{column}: {note}": how for note, how in notes.items()}}
        row["score"] = None if row["score"] is None else f"{row['score']:.6g}"
        cells = {f"{column}: {note}": row[note] for note in notes}
        value = object or row["object_text"]
        if directive.startswith(link) and "#" in object:
            # Here ROBOT takes # for a comment unless it is quoted, and knows a quoted IRI only from a row of
            # its own. The brackets keep a spreadsheet from eating the first quote.
            rows.append({"ID": object, "Type": OWL + "Class"})
            value = f"('{object}')"
        rows.append({"ID": row["subject_uri"], "Type": kind, column: value, **cells})
    table = pl.DataFrame([directives, *rows], dict.fromkeys(directives, pl.String)).unique(
        maintain_order=True
    )
    return spreadsheet_safe(table).write_csv(separator=separator).encode()


def sssom(enrichment: Enrichment, conventions: Conventions, prefixes: Mapping[str, str]) -> bytes:
    """Each addition that ties a term, or another concept, to a concept that the ontology already has."""
    known = {namespace: prefix for prefix, namespace in {**prefixes, **PREFIXES}.items()}
    used = {"semapv": "https://w3id.org/semapv/vocab/"}

    def curie(iri: str) -> str:
        namespace = re.findall(NAMESPACE, iri)[0]
        prefix = known.setdefault(namespace, f"ns.{len(known)}")
        used[prefix] = namespace
        return f"{prefix}:{iri.removeprefix(namespace)}"

    rows, labels = [], dict(enrichment.concepts.select("uri", "label").rows())
    for row in enrichment.additions.iter_rows(named=True):
        subject, object = (
            (None if row[f"{end}_new"] else row[f"{end}_uri"], row[f"{end}_text"])
            for end in ("subject", "object")
        )
        forward = object[0] is not None
        (term_iri, term), (iri, _) = (subject, object) if forward else (object, subject)
        matches = {"synonym": "exactMatch", "is_a": "broadMatch" if forward else "narrowMatch"}
        if iri is None:
            continue
        predicate = SKOS + matches.get(row["relation"], "relatedMatch")
        if forward and row["relation"] not in (*matches, RELATED):
            predicate = conventions.predicate(row["relation"])
        how = "ManualMappingCuration" if row["status"] == "accepted" else "CompositeMatching"
        rows.append(
            (
                *(term_iri and curie(term_iri), term, None if term_iri else "rdfs literal"),
                *(curie(predicate), curie(iri), labels.get(iri), f"semapv:{how}"),
                row["score"] if row["measure"] in _PROBABILITIES else None,
                row["status"] + ("" if row["score"] is None else f"; {row['measure']} {row['score']:.6g}"),
            )
        )
    names = ["subject_id", "subject_label", "subject_type", "predicate_id", "object_id", "object_label"]
    texts = dict.fromkeys([*names, "mapping_justification"], pl.String)
    table = pl.DataFrame(rows, {**texts, "confidence": pl.Float64, "comment": pl.String}, orient="row")
    body = spreadsheet_safe(table).write_csv(separator="\t", float_precision=4)
    header = [
        "curie_map:",
        *(f"  {json.dumps(prefix)}: {json.dumps(namespace)}" for prefix, namespace in sorted(used.items())),
        f"mapping_set_id: https://w3id.org/sssom/mappings/{xxh3_64_hexdigest(body.encode())}",
        "license: https://w3id.org/sssom/license/unspecified",
        "mapping_tool: kg",
    ]
    return ("".join(f"# {line}\n" for line in header) + body).encode()


def solr_synonyms(enrichment: Enrichment) -> bytes:
    """A line of equivalent wordings for each concept; a seed also expands, one way, to its related terms."""

    def escaped(column: str) -> pl.Expr:
        return term_name(pl.col(column)).str.replace_all(r"[\\,=#]", r"\$0")

    additions = enrichment.additions
    wordings = pl.concat(
        [
            enrichment.labels.filter(EXACT, lang=enrichment.lang)
            .sort(pl.col("kind") == "alternative", maintain_order=True)
            .select("uri", "text"),
            enrichment.new_concepts,
            additions.filter(relation="synonym").select(uri="subject_uri", text="object_text"),
        ]
    )
    groups = wordings.group_by("uri").agg(words=escaped("text").unique(maintain_order=True))
    equivalents = groups["words"].filter(groups["words"].list.len() > 1).list.join(", ")
    # `a => b` alone would drop `a` from the query.
    expansions = (
        additions.filter(relation=RELATED)
        .group_by(seed=escaped("subject_text"))
        .agg(terms=escaped("object_text").str.join(", "))
        .select(pl.format("{} => {}, {}", "seed", "seed", "terms"))
    )
    return "".join(
        f"{line}\n" for line in [*sorted(set(equivalents)), *sorted(expansions.to_series())]
    ).encode()
