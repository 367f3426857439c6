"""Wordings as synonyms for Solr, Elasticsearch and OpenSearch."""

import polars as pl

from kg.export.additions import Enrichment
from kg.export.plan import has_a_word
from kg.model import EXACT, RELATED, term_name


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
            enrichment.new_concepts.select("uri", "text"),
            additions.filter(relation="synonym").select(uri="subject_uri", text="object_text"),
        ]
    )
    # Lucene refuses the whole file for one wording that its analyser leaves nothing of.
    wordings = wordings.filter(has_a_word(pl.col("text")))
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
