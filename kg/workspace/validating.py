"""Scoring the stored triples, and writing their verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import polars as pl

from kg.errors import InputError
from kg.judgments import judged_triples
from kg.model import STATUSES
from kg.scoring.measures import default_measure, measure_named, measures_named
from kg.scoring.scorer import Options
from kg.scoring.verdicts import STRICT, Thresholds, verdicts
from kg.workspace.counting import DEFINITIONS, Service
from kg.workspace.explaining import Explaining, stored_relations
from kg.workspace.rescoring import Rescoring


class Validating(Explaining):
    def score(
        self,
        *measures: str,
        relations: Sequence[str] = (),
        unit: str = "paragraph",
        split_terms: bool = False,
        counts: str | Service | None = None,
        rescore: bool = False,
    ) -> pl.DataFrame:
        """Write the values of `measures` (`all` for every one) on the triples, and leave verdicts alone.

        Returns a row for each measure: how many triples have a value, and its mean and maximum.
        """
        with self._rescoring(counts, rescore) as job:
            wanted = measures_named(measures, job.source.offers)
            selected = _selected(job.triples, relations)
            was_stale = job.triples["stale"].fill_null(False)
            changed = job.adopt(wanted, Options(unit, split_terms))
            missing = pl.any_horizontal(pl.col(measure.name).is_null() for measure in wanted)
            job.score(selected & (missing | pl.col("stale")), wanted)
            # A verdict stays stale until `validate` has looked at the new values.
            waiting = pl.col("status").is_not_null() & (was_stale | pl.col("measure").is_in(changed))
            job.triples = job.triples.with_columns(stale=pl.col("stale") | waiting)
        values = job.triples.filter(selected).select(measure.name for measure in wanted)
        return pl.DataFrame(
            [(v.name, v.count(), v.null_count(), v.mean(), v.max()) for v in values],
            {
                "measure": pl.String,
                "scored": pl.Int64,
                "unscored": pl.Int64,
                "mean": pl.Float64,
                "max": pl.Float64,
            },
            orient="row",
        )

    def validate(
        self,
        measure: str | None = None,
        theta: float | None = None,
        *,
        thetas: Mapping[str, float] | None = None,
        relations: Sequence[str] = (),
        strict: bool = False,
        unit: str = "paragraph",
        split_terms: bool = False,
        counts: str | Service | None = None,
        rescore: bool = False,
    ) -> pl.DataFrame:
        """Score what is missing or stale, and call each triple `valid`, `invalid` or `unknown`.

        A triple is valid when `measure` is above `theta`, or above its relation's entry in `thetas`.
        `strict` is the paper's two-way rule. Returns the number of each verdict by relation.
        """
        with self._rescoring(counts, rescore) as job:
            chosen = measure_named(measure) if measure else default_measure(job.source.offers)
            own = dict(zip(stored_relations(job.triples, thetas or ()), (thetas or {}).values(), strict=True))
            thresholds = Thresholds(chosen, theta, own)
            selected, status = _selected(job.triples, relations), pl.col("status")
            job.adopt([chosen], Options(unit, split_terms))
            current = (
                ~pl.col("stale")
                & (pl.col("measure") == chosen.name)
                & (pl.col("theta") == thresholds.column)
                # A service may answer now where it failed before, and its cache makes asking again free.
                & ((status != "unknown") | pl.lit(not strict and job.local))
                & (pl.lit(strict) | ~pl.col("reason").str.starts_with(STRICT))
            )
            rows, scores = job.score(selected & ~current.fill_null(False), [chosen])
            if len(rows):
                limits = job.triples[rows].select(thresholds.column).to_series()
                job.update(rows, verdicts(scores[chosen.name], chosen, limits, strict))
            job.change.graph.meta["verdicts"] = {
                "measure": chosen.name,
                "theta": thresholds.theta,
                "thetas": own,
            }
        return (
            judged_triples(job.triples.filter(selected), self.store.judgments())
            .group_by("relation", "measure", "theta")
            .agg(triples=pl.len(), **{name: (status == name).sum() for name in STATUSES})
            .sort(["triples", "relation"], descending=[True, False])
        )

    @contextmanager
    def _rescoring(self, counts: str | Service | None, rescore: bool) -> Iterator[Rescoring]:
        if self.store.snapshot().read("triples", ["id"]).is_empty():
            raise InputError(
                f"There are no triples in {self.path}. Start with `kg load ontology.owl`, or `kg demo`."
            )
        with self._writing() as change, self._count_source(counts, change) as source:
            job = Rescoring(self, change, source, rescore)
            yield job
            job.commit()
        if source.name == DEFINITIONS:
            self.reporter.warn(
                "There is no corpus, so the only text was the ontologies' own definitions and comments. "
                "That can confirm very few triples, and most will be unknown. For real evidence:\n"
                "  kg load FOLDER_OF_DOCUMENTS                    add your own text, then validate again\n"
                "  kg validate --measure webp --counts wikipedia  or send the terms to Wikipedia's search"
            )


def _selected(triples: pl.DataFrame, relations: Sequence[str]) -> pl.Expr:
    return pl.col("relation").is_in(stored_relations(triples, relations)) | pl.lit(not relations)
