"""One scoring job's bookkeeping: which values are outdated, and what made the new ones."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from kg.corpus.counts import CORPUS, DEFINITIONS, CountSource
from kg.corpus.index import fingerprint
from kg.errors import InputError
from kg.invalidations import mark_stale
from kg.jobs.count_sources import local_counts
from kg.model import measure_columns
from kg.scoring.measure import Batch, Measure, Options
from kg.scoring.measures import MEASURES
from kg.settings import ScoreRecord
from kg.state import Change, State
from kg.view import all_stale

_LOCAL = (CORPUS, DEFINITIONS)


class Rescoring:
    """Holds the `triples` table while it changes. All the values of a triple that is not stale are fresh."""

    def __init__(self, state: State, change: Change, source: CountSource, rescore: bool) -> None:
        self.change, self.source, self.local = change, source, source.name in _LOCAL
        self._state, self.view = state, state.view(change)
        self._records = change.graph.meta.setdefault("scores", {})
        if self.local:
            self._claim_corpus(rescore)
        mark_stale(change.graph)
        self._failed: list[pl.Series] = []  # the rows that keep an earlier value
        self._stored = change.graph.read("triples")
        self.triples = self._stored.with_columns(pl.col("stale").fill_null(False))
        if rescore:
            self.triples = all_stale(self.triples)

    def adopt(self, measures: Sequence[Measure], options: Options) -> list[str]:
        """Record how `measures` are now made. Values made otherwise turn stale; return those measures."""
        changed = []
        for measure in measures:
            name, old = measure.name, self._records.get(measure.name)
            record = ScoreRecord(source=self.source.name, settings=self._settings(measure, options))
            if old is not None and old["source"] not in (*_LOCAL, self.source.name):
                self._state.reporter.notice(
                    f"The values of {name} came from {old['source']}, and will now come from "
                    f"{self.source.name}. `--counts {old['source']}` restores them from the cached replies."
                )
            if name not in self.triples:
                self.triples = self.triples.with_columns(pl.lit(None, pl.Float64).alias(name))
            if old is None or (old["source"], old["settings"]) != (record["source"], record["settings"]):
                made = pl.col(name).is_not_null() | pl.col("measure").eq_missing(name)
                self.triples = self.triples.with_columns(stale=pl.col("stale") | made)
                self._records[name] = record
                changed.append(name)
        return changed

    def score(self, which: pl.Expr, measures: Sequence[Measure]) -> tuple[pl.Series, dict[str, pl.DataFrame]]:
        """Write `measures` on some triples, and renew their stale values; return the rows and the scores."""
        rows = self.triples.select(which.arg_true()).to_series()
        if rows.is_empty():
            return rows, {}
        chosen = self.triples[rows]
        batch, scores = self._batch(chosen, self.source), {}
        for measure in measures:
            scores[measure.name] = self._write(rows, batch, measure)
        stale = chosen["stale"]
        others = [name for name in measure_columns(chosen) if name not in scores and name in self._records]
        if stale.any() and others:
            shared = batch if stale.all() else self._batch(chosen.filter(stale), self.source)
            self._renew(rows.filter(stale), shared, [MEASURES[name] for name in others])
        failed = rows.is_in(pl.concat([rows.clear(), *self._failed]).implode())
        self.update(rows, pl.DataFrame({"stale": stale & failed}))
        return rows, scores

    def update(self, rows: pl.Series, values: pl.DataFrame) -> None:
        """Set columns of the given rows, which are in ascending order."""
        if len(rows) == self.triples.height:
            self.triples = self.triples.with_columns(values)
            return
        place = pl.repeat(None, self.triples.height, dtype=pl.UInt32, eager=True).scatter(
            rows, range(len(rows))
        )
        self.triples = self.triples.with_columns(
            pl.when(place.is_not_null()).then(column.gather(place)).otherwise(column.name).alias(column.name)
            for column in values
        )

    def commit(self) -> None:
        self.change.graph.meta["fresh"] = not self.triples["stale"].any()
        if not self.triples.equals(self._stored):
            self.change.graph.put("triples", self.triples)

    def _batch(self, triples: pl.DataFrame, source: CountSource) -> Batch:
        return Batch(triples, source, self.view, self._state.resources(self.change))

    def _settings(self, measure: Measure, options: Options) -> dict[str, Any]:
        settings = measure.settings(options)
        if self.local:
            return settings
        from kg.scoring.remote.source import RemoteCounts

        assert isinstance(self.source, RemoteCounts)
        if measure.needs not in self.source.offers:
            raise InputError(
                f"The measure {measure.name} cannot be computed from {self.source.name}. "
                "`kg score --measure all` computes every one that can."
            )
        # A service counts whole documents, and an index of the user's own can change.
        unit = {"unit": "document"} if "unit" in settings else {}
        return settings | unit | {"edition": self.source.edition()}

    def _write(self, rows: pl.Series, batch: Batch, measure: Measure) -> pl.DataFrame:
        record = self._records[measure.name]
        options = Options.among(record["settings"])
        scores = batch.scores(measure, options)
        record["source"], record["n"] = batch.source.name, measure.size(batch, options)
        kept = (
            pl.when(pl.col("failed").is_null())
            .then("value")
            .otherwise(self.triples[measure.name].gather(rows))
        )
        self.update(rows, scores.select(kept.alias(measure.name)))
        self._failed.append(rows.filter(scores["failed"].is_not_null()))
        return scores

    def _renew(self, rows: pl.Series, batch: Batch, measures: list[Measure]) -> None:
        """Renew the other measures of stale triples, without asking a service that was not named."""
        # Values from a language model are cleared, since no text may go to one unasked.
        for measure in (read := [m for m in measures if "reader" in self._records[m.name]["settings"]]):
            self.update(rows, pl.select(pl.repeat(None, len(rows), dtype=pl.Float64).alias(measure.name)))
        made_by = {m: self._records[m.name]["source"] for m in measures if m not in read}
        local = [measure for measure, name in made_by.items() if name in _LOCAL]
        if local and not self.local:
            with local_counts(self._state, self.change) as source:
                beside = self._batch(batch.triples, source)
                for measure in local:
                    self._write(rows, beside, measure)
        for measure, name in made_by.items():
            if name == self.source.name or (self.local and measure in local):
                self._write(rows, batch, measure)
            elif measure not in local:
                self.update(rows, pl.select(pl.repeat(None, len(rows), dtype=pl.Float64).alias(measure.name)))
                self._state.reporter.notice(
                    f"Cleared the stale values of {measure.name}, which came from {name}. "
                    f"`kg score --measure {measure.name} --counts {name}` restores them from the cache."
                )

    def _claim_corpus(self, rescore: bool) -> None:
        meta, mine = self.change.graph.meta, fingerprint(self.change.local.meta.get("segments", []))
        theirs = meta.get("corpus", "")
        if theirs and theirs != mine and self._records and not rescore:
            raise InputError(
                "The scores on this server were made from another corpus than this workspace's. "
                "Load the same documents, or pass --rescore to replace the scores."
            )
        meta["corpus"] = mine
