"""The loaded ontologies as `fit` needs them: numbered concepts, and the axioms between them."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl
from xxhash import xxh3_64

from kg.model import EXACT
from kg.scoring.measure import Graph

RELATIONS = ("is_a", "part_of")
"""In arrays, a relation is its position here."""

_THESAURUS = r"[#/](broader|narrower)\w* "


@dataclass(frozen=True)
class Hierarchies:
    concepts: pl.DataFrame
    """`uri`, `label`, `synonyms` and `definition`."""
    axioms: pl.DataFrame
    """`child` and `parent`, which are rows of `concepts`, and `relation`. An axiom is `loose` if only a
    thesaurus states it, and `promised` if only the whole does: "every car has a wheel"."""

    @classmethod
    def of(cls, concepts: pl.DataFrame, axioms: pl.DataFrame) -> "Hierarchies":
        """From `axioms` whose `child` and `parent` are IRIs, and whose `relation` is a name."""
        concepts = concepts.select("uri", "label", "synonyms", "definition").sort("uri")
        numbers = pl.int_range(concepts.height, eager=True)
        ends = pl.col("child", "parent").replace_strict(
            concepts["uri"], numbers, default=None, return_dtype=pl.Int64
        )
        relation = pl.col("relation").replace_strict(RELATIONS, range(2), default=None, return_dtype=pl.Int64)
        flags = (
            pl.col(name) if name in axioms else pl.lit(False).alias(name) for name in ("loose", "promised")
        )
        numbered = (
            axioms.select(ends, relation, *flags).drop_nulls().filter(pl.col("child") != pl.col("parent"))
        )
        distinct = numbered.group_by("child", "relation", "parent").agg(pl.all().all())
        return cls(concepts, distinct.sort("child", "relation", "parent"))

    @classmethod
    def loaded(cls, graph: Graph) -> "Hierarchies":
        """Those of a workspace, with the concepts that some axiom links."""
        stated = pl.col("axioms")
        axioms = (
            graph.read("triples")
            .filter(pl.col("relation").is_in(RELATIONS), stated.list.len() > 0)
            .select(
                "relation",
                child="subject_key",
                parent="object_key",
                loose=stated.list.eval(pl.element().str.contains(_THESAURUS)).list.all(),
                promised=(pl.col("relation") == "part_of")
                & ~("\n" + stated.list.join("\n")).str.contains(
                    "\n" + pl.col("subject_key") + " ", literal=True
                ),
            )
        )
        synonyms = (
            graph.labels.filter(EXACT, kind="alternative", lang=graph.language.code)
            .group_by("uri")
            .agg(synonyms="text")
        )
        linked = pl.concat([axioms["child"], axioms["parent"]]).implode()
        concepts = (
            graph.read("concepts")
            .filter(pl.col("uri").is_in(linked), pl.col("label").is_not_null())
            .join(synonyms, on="uri", how="left")
        )
        return cls.of(concepts.with_columns(pl.col("synonyms").fill_null([])), axioms)

    @cached_property
    def digest(self) -> str:
        digest = xxh3_64(pl.__version__.encode())  # its hashes differ between versions
        for rows in (self.concepts.with_columns(pl.col("synonyms").list.join("\n")), self.axioms):
            digest.update(rows.hash_rows().to_numpy().tobytes())
        return digest.hexdigest()
