"""Listing triples, scoring ones that are not stored, and showing the evidence behind a verdict."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import polars as pl

from kg.corpus.counts import CountSource
from kg.errors import InputError, NotFoundError, require_choice
from kg.judgments import judged_triples
from kg.model import MAX_TERM_LENGTH, RELATIONS, STATUSES, VERDICT, identified, measure_columns, name_of
from kg.relations import oriented, relation_words, resolve_relation
from kg.scoring import formulas
from kg.scoring.measures import (
    MEASURES,
    Combination,
    Family,
    Measure,
    default_measure,
    measure_named,
    measures_named,
)
from kg.scoring.scorer import Options, Scorer
from kg.scoring.verdicts import Thresholds, verdicts
from kg.workspace.counting import Counting, Service
from kg.workspace.staleness import all_stale, outdated


class Explaining(Counting):
    def triples(
        self,
        *,
        status: str | None = None,
        relations: Sequence[str] = (),
        source: str | None = None,
        measure: str | None = None,
        theta: float | None = None,
    ) -> pl.DataFrame:
        """The triples with their scores and verdicts, people's judgments applied.

        With `measure` they come best first, and with `theta` only those above it.
        """
        graph = self.store.snapshot()
        triples = graph.read("triples")
        if outdated(graph, self._language(graph)):
            triples = all_stale(triples)
        self._warn_if_stale()
        scores = measure_columns(triples)
        triples = judged_triples(triples, self.store.judgments())
        if relations:
            triples = triples.filter(pl.col("relation").is_in(stored_relations(triples, relations)))
        if source is not None:
            known = graph.read("sources")["source"].sort().to_list()
            triples = triples.filter(pl.col("sources").list.contains(require_choice("source", source, known)))
        if status is not None:
            wanted = require_choice("status", status.lower(), STATUSES)
            if "verdicts" not in graph.meta:
                self.reporter.warn("No triple has been validated yet. Run `kg validate`.")
            triples = triples.filter(pl.col("status") == wanted)
        triples = triples.sort("subject", "relation", "object")
        if measure is not None or theta is not None:
            usual = "confidence" if "confidence" in scores else "webp"
            chosen = measure_named(measure or graph.meta.get("verdicts", {}).get("measure", usual))
            if chosen.name not in scores:
                raise InputError(f"No triple has {chosen.name} yet. Run `kg score --measure {chosen.name}`.")
            if theta is not None:
                triples = triples.filter(pl.col(chosen.name) > Thresholds(chosen, theta).theta)
            triples = triples.sort(chosen.name, descending=True, nulls_last=True, maintain_order=True)
        return triples.select(
            "subject", "relation", "object", *scores, *VERDICT, "judgment", "sources", "axioms", "id"
        )

    def assess(
        self,
        triples: pl.DataFrame,
        measures: Sequence[str] = (),
        theta: float | None = None,
        *,
        unit: str = "paragraph",
        split_terms: bool = False,
        counts: str | Service | None = None,
    ) -> pl.DataFrame:
        """Score a frame of `subject`, `relation` and `object` texts, and store nothing.

        Returns its rows in order, as names, with `id`, a column for each measure, and the first's verdict.
        """
        batch, options = self._named(triples), Options(unit, split_terms)
        with self._count_source(counts) as source:
            wanted = measures_named(measures, source.offers)
            scorer = Scorer(batch, source, self._language())
            scores = [scorer.scores(measure, options) for measure in wanted]
        limits = batch.with_columns(Thresholds(wanted[0], theta).column)["theta"]
        return (
            batch.drop("subject_id", "object_id")
            .with_columns(table["value"].alias(m.name) for m, table in zip(wanted, scores, strict=True))
            .with_columns(verdicts(scores[0], wanted[0], limits, strict=False))
        )

    def explain(
        self,
        subject: str,
        relation: str,
        object: str,
        *,
        measure: str | None = None,
        theta: float | None = None,
        sentences: int = 3,
        counts: str | Service | None = None,
    ) -> pl.DataFrame:
        """One row on any triple, stored or not: its verdict now, its scores, and the evidence.

        The verdict follows the last `validate` unless `measure` or `theta` is given. `patterns` lists each
        pattern that joins the terms, with its counts, and `sentences` up to that many examples of each.
        With `confidence`, `readings` lists how the terms may be related, likeliest first.
        """
        from kg.corpus.counting import CorpusCounts

        batch = self._named(pl.DataFrame({"subject": [subject], "relation": [relation], "object": [object]}))
        stored = self.store.snapshot().read(
            "triples", ["measure", "theta", "sources"], {"id": batch["id"].to_list()}
        )
        with self._count_source(counts) as source:
            thresholds = self._thresholds(
                source, measure, theta, *stored.drop("sources").drop_nulls().rows()[:1]
            )
            chosen = thresholds.measure
            scorer = Scorer(batch, source, self._language())
            local = isinstance(source, CorpusCounts)
            shown = [m for m in MEASURES.values() if m == chosen or _goes_beside(m, chosen, local)]
            scores = {m.name: scorer.scores(m, self._options(m)) for m in shown}
            evidence = _evidence(scorer, sentences)
        verdict = verdicts(
            scores[chosen.name], chosen, batch.with_columns(thresholds.column)["theta"], strict=False
        )
        return (
            judged_triples(batch.hstack(verdict), self.store.judgments())
            .drop("subject_id", "object_id")
            .with_columns(
                *(table["value"].alias(name) for name, table in scores.items()),
                readings=_readings(scores[chosen.name]),
                stored=not stored.is_empty(),
                sources=stored["sources"].explode().drop_nulls().implode(),
            )
            .hstack(evidence)
        )

    def concord(self, term: str, limit: int | None = None) -> pl.DataFrame:
        """Every occurrence of a term, in either number: `left`, `match`, `right`, `source` and `title`."""
        from kg.corpus.concordance import concordance

        if not 0 < len(term.strip()) <= MAX_TERM_LENGTH:
            raise InputError(f"A term must have from 1 to {MAX_TERM_LENGTH} characters.")
        with self._text() as corpus:
            if not corpus.catalogue:
                raise NotFoundError("There is no text to search. Add documents with `kg load FOLDER`.")
            return concordance(corpus, name_of(term), limit)

    def _named(self, triples: pl.DataFrame) -> pl.DataFrame:
        """Check a user's triples, resolve their relations, and give them names and ids."""
        parts = ("subject", "relation", "object")
        for part in parts:
            if triples.schema.get(part) != pl.String:
                raise InputError(f"The triples need a text column named {part!r}.")
            lengths = triples[part].str.strip_chars().str.len_chars().fill_null(0)
            if (bad := (~lengths.is_between(1, MAX_TERM_LENGTH)).arg_true()).len():
                raise InputError(
                    f"The {part} of triple {bad[0] + 1} must have from 1 to {MAX_TERM_LENGTH} characters."
                )
        return identified(oriented(triples), self.lang)

    def _thresholds(
        self,
        source: CountSource,
        measure: str | None,
        theta: float | None,
        own: tuple[str, float] | None = None,
    ) -> Thresholds:
        """What is asked for, completed by a triple's `own` measure and theta, or by the last `validate`."""
        last: Mapping[str, Any] = self.store.snapshot().meta.get("verdicts", {})
        if own is not None:
            last = {"measure": own[0], "theta": own[1]}
        usual = MEASURES.get(last.get("measure", ""))
        if usual is None or usual.needs not in source.offers:
            usual = default_measure(source.offers)
        chosen = measure_named(measure) if measure else usual
        if theta is not None or chosen.name != last.get("measure"):
            return Thresholds(chosen, theta)
        return Thresholds(chosen, last["theta"], last.get("thetas"))

    def _options(self, measure: Measure) -> Options:
        record = self.store.snapshot().meta.get("scores", {}).get(measure.name, {})
        return Options.from_settings(record.get("settings", {}))


def stored_relations(triples: pl.DataFrame, names: Iterable[str]) -> list[str]:
    """The relation of the graph that each of a user's `names` stands for."""
    stored = triples["relation"].unique().sort().to_list()
    by_words = {relation_words(relation): relation for relation in stored}
    relations = [resolve_relation(name)[0] for name in names]
    choices = list(dict.fromkeys([*RELATIONS, *stored]))
    return [
        name
        if name in choices
        else by_words.get(relation_words(name)) or require_choice("relation", name, choices)
        for name in relations
    ]


def _goes_beside(measure: Measure, chosen: Measure, local: bool) -> bool:
    """The paper's thirteen measures are shown; from a service, only those that cost no more requests."""
    plain = measure.family is not Family.MODEL and measure.combination in (None, Combination.TWO_BEST)
    return plain and (local or measure.needs == chosen.needs)


def _readings(scores: pl.DataFrame) -> pl.Series:
    known = scores["readings"][0] if "readings" in scores and scores["value"].count() else {}
    table = pl.DataFrame([*known.items()], {"reading": pl.String, "probability": pl.Float64}, orient="row")
    return table.drop_nulls().sort("probability", descending=True).to_struct().implode()


def _evidence(scorer: Scorer, each: int) -> pl.DataFrame:
    from kg.corpus.concordance import EXAMPLES, examples
    from kg.corpus.counting import CorpusCounts

    source, (subject, _, object) = scorer.source, scorer.triples.row(0)
    texts = pl.Series([pattern.plain for pattern in scorer.patterns], dtype=pl.String)
    hits = scorer.pattern_values(MEASURES["webp"]).sort(
        ["own", "reversed", "value", "pattern"], descending=[True, False, True, False]
    )
    a, b, ab = (hits[count].cast(pl.Float64).to_numpy() for count in ("a", "b", "ab"))
    hits = hits.with_columns(
        pmi_bits=formulas.pmi_bits(a, b, ab, scorer.hits.n), text=texts.gather(hits["pattern"])
    )
    found = pl.DataFrame(schema=EXAMPLES)
    together = pl.DataFrame(
        schema=dict.fromkeys(("subject_units", "object_units", "shared_units"), pl.Int64)
    ).clear(1)
    if isinstance(source, CorpusCounts):
        if hits.height:
            found = examples(source.corpus, subject, object, scorer.patterns, each)
        table = scorer.pair_counts("paragraph")[1].table
        together = table.select(subject_units="a", object_units="b", shared_units="ab")
    quoted = hits.join(found, on=["pattern", "reversed"], maintain_order="left_right")
    what = ("relation", pl.col("text").alias("pattern"), "reversed")
    parts = ("before", "first", "between", "second", "after")
    return together.with_columns(
        counts=pl.lit(source.name),
        n=scorer.hits.n,
        patterns=hits.select(*what, "a", "b", "ab", "pmi_bits", webp="value").to_struct().implode(),
        sentences=quoted.select(*what, pl.concat_str(parts).alias("sentence"), *parts, "source", "title")
        .to_struct()
        .implode(),
    )
