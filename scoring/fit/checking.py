"""The ontologies' word on a batch of triples: an axiom's own audit, or what the axioms entail."""

from functools import cached_property

import polars as pl

from kg.errors import ServiceError
from kg.model import EXACT, STATEMENT
from kg.scoring.fit.hierarchies import RELATIONS, Hierarchies
from kg.scoring.fit.proposals import REVERSED
from kg.scoring.measure import Batch

DOUBTFUL = 0.03
"""The value below which an axiom is `invalid`, if there is a ground to show."""
TOO_DEEP = 0.01
"""The same, where the likelier parent is above the stated one. In real ontologies that mostly means that a
class was put in between later, and the child's definition was left as it was."""
UNDECIDED = 0.5
"""The highest value of an axiom that has no ground to show."""

_TEXTS = ("support", "doubt", "evidence_for", "evidence_against", "proposal")
_SCHEMA = {"row": pl.UInt32(), "value": pl.Float64(), **dict.fromkeys(_TEXTS, pl.String())}
_ENTAILED, _CONTRADICTED = 0.99, 0.01
_LINK = ["child", "relation", "parent"]


def models_digest() -> str:
    """Changes with the networks that the audit runs."""
    from kg.scoring.entailment.model import digest
    from kg.scoring.fit.network import weights_digest

    return f"{weights_digest()} {digest()}"


class Checking:
    def __init__(self, batch: Batch) -> None:
        self._batch, self._graph = batch, batch.graph
        self._triples = batch.triples.select(
            *STATEMENT, "subject_key", "object_key", "axioms"
        ).with_row_index("row")

    def rows(self) -> pl.DataFrame:
        """For each triple: `value`, which is null where the ontologies are silent, `_TEXTS`, and the
        `limit` below which it is invalid."""
        found = [pl.DataFrame(schema=_SCHEMA | {"limit": pl.Float64()})]
        asked = self._triples.filter(pl.col("relation").is_in(RELATIONS))
        if self._graph.read("concepts").height:
            found.append(self._synonyms(self._triples.filter(relation="synonym")))
            if asked.height and self._hierarchies.axioms.height:
                found += self._hierarchical(asked)
        best = pl.concat(found, how="diagonal_relaxed").sort("value").unique("row", keep="last")
        best = best.with_columns(pl.col("limit").fill_null(DOUBTFUL))
        return self._triples.select("row").join(best, on="row", how="left", maintain_order="left").drop("row")

    @cached_property
    def _hierarchies(self) -> Hierarchies:
        return Hierarchies.loaded(self._graph)

    @cached_property
    def _findings(self) -> pl.DataFrame:
        from kg.scoring.fit.audit import Audit
        from kg.scoring.fit.likeness import Likeness
        from kg.scoring.fit.network import load_networks
        from kg.scoring.fit.second_reading import reader_warming, with_readings
        from kg.scoring.fit.vectors import CachedEncoder

        resources, language, loaded = self._batch.resources, self._graph.language, self._hierarchies
        encode = CachedEncoder(resources)

        @reader_warming(loaded.concepts, language, resources)
        def audited() -> dict[str, pl.DataFrame]:
            try:
                likeness = Likeness(loaded.concepts, language, encode)
            except ServiceError as error:
                raise ServiceError(
                    f"{error} The audit of axioms needs it. Try again online, or name a copy with "
                    "`kg validate --encoder DIR`."
                ) from error
            found = Audit(likeness, loaded.axioms, load_networks()).findings(
                resources.threads, resources.reporter
            )
            return {
                "findings": with_readings(loaded.axioms.hstack(found), loaded.concepts, language, resources)
            }

        key = f"{loaded.digest} {language.fingerprint} {encode.identity} {models_digest()}"
        found: pl.DataFrame = resources.cache.keyed("audit", key).get("findings", audited)["findings"]
        return found

    def _hierarchical(self, triples: pl.DataFrame) -> list[pl.DataFrame]:
        uris = self._hierarchies.concepts["uri"]
        numbers = pl.int_range(len(uris), eager=True)

        def numbered(pairs: pl.DataFrame) -> pl.DataFrame:
            ends = pl.col("subject_key", "object_key").replace_strict(
                uris, numbers, default=None, return_dtype=pl.Int64
            )
            relation = pl.col("relation").replace_strict(RELATIONS, range(2), return_dtype=pl.Int64)
            return (
                pairs.select("row", ends, relation)
                .drop_nulls()
                .rename({"subject_key": "child", "object_key": "parent"})
            )

        stated = pl.col("axioms").list.len().fill_null(0) > 0
        others = numbered(self._with_concepts(triples.filter(~stated)))
        pairs = pl.concat([numbered(triples.filter(stated)), others])
        if pairs.is_empty():
            return []
        # A triple that repeats an axiom gets that axiom's verdict, since an axiom is not its own evidence.
        own = pairs.join(self._findings, on=_LINK)
        rest = others.join(own, on="row", how="anti")
        return [
            self._explained(own).with_columns(own["row"]),
            *([self._entailed(rest)] if rest.height else []),
        ]

    def _explained(self, findings: pl.DataFrame) -> pl.DataFrame:
        from kg.scoring.fit.audit import FAULTS
        from kg.scoring.fit.reasons import explained

        too_deep = pl.col("rival_above") & (pl.col("fault") == FAULTS.index("parent"))
        limits = findings.select(limit=pl.when(too_deep).then(TOO_DEEP))
        rows = explained(findings, self._hierarchies.concepts).hstack(limits)
        value, groundless = pl.col("value"), pl.col("support").is_null()
        return rows.with_columns(
            value=pl.when(groundless).then(value.clip(upper_bound=UNDECIDED)).otherwise(value)
        )

    @cached_property
    def _names(self) -> pl.DataFrame:
        """The `key` of each exact label, with its `uri`."""
        from kg.corpus.terms import term_keys

        labels = self._graph.labels.filter(EXACT, ~pl.col("deprecated"), lang=self._graph.language.code)
        return labels.select("uri", key=term_keys(labels["name"], self._graph.language)).unique()

    def _with_concepts(self, triples: pl.DataFrame) -> pl.DataFrame:
        """A row for each pair of concepts that a triple's terms may mean, with their IRIs as the keys."""
        from kg.corpus.terms import term_keys

        if triples.is_empty():
            return triples
        for end in ("subject", "object"):
            key = f"{end}_key"
            given = triples.filter(pl.col(key).is_in(self._names["uri"].implode()))
            named = triples.join(given, on="row", how="anti")
            named = named.with_columns(key=term_keys(named[end], self._graph.language)).join(
                self._names, on="key"
            )
            triples = pl.concat([given, named.with_columns(pl.col("uri").alias(key)).select(given.columns)])
        return triples

    def _synonyms(self, triples: pl.DataFrame) -> pl.DataFrame:
        """Two labels of one concept."""
        same = (
            self._with_concepts(
                triples.filter(
                    pl.col("subject") != pl.col("object"), pl.col("axioms").list.len().fill_null(0) == 0
                )
            )
            .filter(pl.col("subject_key") == pl.col("object_key"))
            .sort("subject_key", descending=True)
        )
        return same.select(
            "row",
            value=_ENTAILED,
            support=pl.lit("a loaded ontology gives one concept both labels"),
            evidence_for=pl.format("“{}” and “{}” both label {}", "subject", "object", "subject_key"),
        )

    def _entailed(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Pairs that the axioms connect, one way or the other. A doubtful axiom does not count."""
        from kg.scoring.hierarchy import Chains

        usable = self._findings.filter(~pl.col("promised"))
        every, sound = (
            Chains(usable.select(_LINK)),
            Chains(usable.filter(pl.col("value") >= DOUBTFUL).select(_LINK)),
        )
        labels = self._hierarchies.concepts["label"]
        rows: list[tuple[object, ...]] = []

        def written(start: int, chain: list[tuple[int, int]]) -> str:
            return " ".join(
                [f"“{labels[start]}”", *(f"{RELATIONS[r]} “{labels[above]}”" for r, above in chain)]
            )

        for row, child, relation, parent in pairs.select("row", *_LINK).sort("child", "parent").iter_rows():
            if chain := sound.between(child, relation, parent):
                rows.append(
                    (row, _ENTAILED, "a loaded ontology entails it", None, written(child, chain), None, None)
                )
            elif chain := every.between(child, relation, parent):
                doubt = "wrong: it follows only from an axiom that is itself in doubt"
                rows.append((row, UNDECIDED / 2, None, doubt, None, written(child, chain), None))
            elif chain := sound.between(parent, relation, child):
                doubt = "reversed: a loaded ontology entails the reverse"
                rows.append((row, _CONTRADICTED, None, doubt, None, written(parent, chain), REVERSED))
        return pl.DataFrame(rows, _SCHEMA, orient="row")
