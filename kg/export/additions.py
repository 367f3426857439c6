"""An ontology's concepts and the changes to make to it, as every writer takes them."""

from dataclasses import dataclass

import polars as pl

from kg.export.candidates import ENDS, QUOTATION
from kg.export.plan import ADDED, OPEN


@dataclass(frozen=True)
class Enrichment:
    lang: str
    namespace: str
    """The ontology's most used one, or the one that the user gave."""
    concepts: pl.DataFrame
    labels: pl.DataFrame
    """With each term's `name`, `text` and `lang`."""
    subclasses: pl.DataFrame
    new_concepts: pl.DataFrame
    """`uri` and `text`, and perhaps a `definition` with its `source`."""
    additions: pl.DataFrame
    """A `relation`; a `status` (accepted, valid or unreviewed); perhaps a `score` with its `measure`, and
    `evidence` with its `source`; and for each end `_uri`, `_text` and `_new` (whether kg made up the IRI).
    `object_uri` is null where the object is only another wording of the subject."""
    removals: pl.DataFrame
    """The `subject`, `predicate` and `object` of each axiom to remove, as IRIs."""

    @property
    def described_concepts(self) -> pl.DataFrame:
        """`new_concepts`, each with the `evidence` for its place and that passage's `evidence_source`."""
        quoted = self.additions.drop_nulls("evidence").sort(pl.col("relation") != "is_a", maintain_order=True)
        first = quoted.select("evidence", uri="subject_uri", evidence_source="source").unique(
            "uri", keep="first"
        )
        return self.new_concepts.join(first, on="uri", how="left", maintain_order="left")


SOURCE = pl.when(pl.col("document").is_not_null()).then(
    pl.concat_str(QUOTATION[1:], separator=", ", ignore_nulls=True)
)
"""A document and the place in it, as one would cite them."""


def additions_of(plan: pl.DataFrame, new_concepts: pl.DataFrame) -> pl.DataFrame:
    """What the plan adds, now that each `node` of `new_concepts` has its `uri` and `text`."""
    rows = plan.filter(ADDED)
    for end in ENDS:
        rows = rows.join(
            new_concepts.select("node", "uri", "text"), left_on=f"{end}_node", right_on="node", how="left"
        )
        rows = rows.with_columns(
            pl.coalesce(f"{end}_uri", "uri"),
            pl.coalesce("text", f"{end}_text").alias(f"{end}_text"),
            pl.col("uri").is_not_null().alias(f"{end}_new"),
        ).drop("uri", "text")
    turn = pl.col("subject_uri").is_null()
    ends = (
        pl.when(turn).then(f"{other}_{part}").otherwise(f"{end}_{part}").alias(f"{end}_{part}")
        for end, other in (ENDS, ENDS[::-1])
        for part in ("uri", "text", "new")
    )
    status = pl.col("status").replace("stale", "unreviewed")
    return rows.select(*ends, "relation", status, "measure", "score", "evidence", source=SOURCE).sort(
        "subject_uri", "relation", "object_text"
    )


def removals_of(plan: pl.DataFrame) -> pl.DataFrame:
    axioms = plan.filter(OPEN, "axiom")["axioms"].explode().drop_nulls().unique().sort()
    parts = axioms.str.splitn(" ", 3).struct.rename_fields(["subject", "predicate", "object"])
    return parts.struct.unnest()
