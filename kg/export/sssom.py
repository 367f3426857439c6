"""Additions as SSSOM mappings."""

import json
import re
from collections.abc import Mapping
from typing import Any

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.export.additions import Enrichment
from kg.export.cells import spreadsheet_safe
from kg.export.conventions import Conventions
from kg.export.namespaces import NAMESPACE, PREFIXES, SKOS
from kg.model import RELATED

_PROBABILITIES = ["confidence", "entailment", "fit", "plausibility", "suggestion"]
_NO_PROBABILITY = 0.5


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
        term_iri, term = subject if forward else object
        iri = row["object_uri" if forward else "subject_uri"]
        # As in the other formats, a wording is an exact label, and two concepts are only close.
        alike = "closeMatch" if row["object_uri"] else "exactMatch"
        matches = {"synonym": alike, "is_a": "broadMatch" if forward else "narrowMatch"}
        predicate = SKOS + matches.get(row["relation"], "relatedMatch")
        if forward and row["relation"] not in (*matches, RELATED):
            predicate = conventions.predicate(row["relation"])
        how = "ManualMappingCuration" if row["status"] == "accepted" else "CompositeMatching"
        rows.append(
            (
                *(term_iri and curie(term_iri), term, None if term_iri else "rdfs literal"),
                *(curie(predicate), curie(iri), labels.get(iri), f"semapv:{how}"),
                _confidence(row),
                _comment(row),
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


def _confidence(row: Mapping[str, Any]) -> float:
    """Never blank, which SSSOM takes for certainty."""
    if row["status"] == "accepted":
        return 1.0
    return float(row["score"]) if row["measure"] in _PROBABILITIES else _NO_PROBABILITY


def _comment(row: Mapping[str, Any]) -> str:
    score = row["measure"] and f"{row['measure']} {row['score']:.6g}"
    return "; ".join(filter(None, [row["status"], score, row["source"], row["evidence"]]))
