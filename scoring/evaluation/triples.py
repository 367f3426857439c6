"""The evaluations of Costa, Gonçalo Oliveira and Gomes, and the advice that follows from them.

A *sample* has one row a triple: `relation`, `quality` (0 to 2), `label` (true, false, or null where
people were undecided), `kind` (of error, or null), and a column for each measure.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from kg.scoring.evaluation import metrics

# No measure is negative, so a lower theta would accept triples for which there is no evidence at all.
LOWEST_THETA = 0.0
PROBABILITY = "confidence"
_CURVE_POINTS = 200
_ENOUGH = 100


def sample_of(votes: pl.DataFrame) -> pl.DataFrame:
    """One row for each judged triple: its mean `value` as `quality`, and the majority as `label`."""
    value = pl.col("value")
    return votes.group_by("subject", "relation", "object", maintain_order=True).agg(
        pl.col("kind").first(),
        quality=value.mean(),
        label=pl.when((value == 2).mean() > 0.5).then(True).when((value == 0).mean() > 0.5).then(False),
    )


def triple_tables(
    sample: pl.DataFrame, thetas: Mapping[str, float], precision: float | None
) -> dict[str, pl.DataFrame]:
    """Every table that the sample allows. `thetas` gives each measure's default theta."""
    rows: dict[str, list[dict[str, object]]] = {"f1": [], "recommended": [], "curves": [], "calibration": []}
    measures = list(thetas)
    for (relation,), judged in (
        sample.drop_nulls("label").sort("relation").group_by("relation", maintain_order=True)
    ):
        if judged["label"].n_unique() < 2:
            continue
        for name, members in _test_sets(judged):
            key = {"relation": relation, "set": name}
            rows["f1"] += ({**key, **row} for row in _best_cuts(members, thetas))
            rows["curves"] += ({**key, **row} for row in _curves(members, measures))
        rows["recommended"] += ({"relation": relation, **row} for row in _advice(judged, measures, precision))
        if PROBABILITY in measures:
            bins = zip(*metrics.reliability(judged[PROBABILITY], judged["label"]), strict=True)
            rows["calibration"] += (
                {"relation": relation, "stated": said, "observed": seen, "triples": int(size)}
                for said, seen, size in bins
            )
    tables = {name: pl.DataFrame(found, infer_schema_length=None) for name, found in rows.items()}
    return {**tables, "correlation": _correlations(sample, measures)}


def doubts(sample: pl.DataFrame, f1: pl.DataFrame) -> dict[str, list[str]]:
    """Each reason to distrust a recommendation, with the relations to which it applies."""
    found: dict[str, list[str]] = {}
    best = {}
    if f1.height:
        # A relation's last test set holds all its triples.
        whole = f1.filter(pl.col("set") == pl.col("set").last().over("relation"))
        best = whole.sort("f1").rows_by_key("relation", named=True, unique=True)
    for relation in sample["relation"].unique().sort():
        if relation not in best:
            doubt = "F1 needs both correct and incorrect triples"
        elif best[relation]["f1"] < best[relation]["f1_accept_all"]:
            doubt = "no measure reaches the F1 of accepting every triple"
        elif best[relation]["triples"] < _ENOUGH:
            doubt = f"theta rests on fewer than {_ENOUGH} triples, so it may fit only those"
        else:
            continue
        found.setdefault(doubt, []).append(relation)
    return found


def _correlations(sample: pl.DataFrame, measures: Sequence[str]) -> pl.DataFrame:
    """Table 1. A triple with no score counts as 0, as a term that never occurs does in the paper."""
    index = ["relation", "quality"]
    scores = sample.select(*index, *measures).unpivot(measures, index=index, variable_name="measure")
    score = pl.col("value").fill_null(0)
    return (
        scores.group_by("relation", "measure", maintain_order=True)
        .agg(
            triples=pl.len(),
            pearson=pl.corr(score, "quality"),
            spearman=pl.corr(score, "quality", method="spearman"),
        )
        .fill_nan(None)
        .sort("relation", maintain_order=True)
    )


def _test_sets(judged: pl.DataFrame) -> Iterator[tuple[str, pl.DataFrame]]:
    """The paper's two sets where the kinds of error allow them, one for each other kind, and the whole."""
    kinds = set(judged.filter(~pl.col("label"))["kind"])
    papers = {"C+I": {"random"}, "C+I+WR": {"random", "wrong_relation"}}
    sets = {name: errors for name, errors in papers.items() if errors <= kinds}
    if len(kinds) > 1:
        sets |= {f"C+{kind}": {kind} for kind in sorted(kinds.difference([None], *sets.values()))}
    for name, errors in sets.items():
        yield name, judged.filter(pl.col("label") | pl.col("kind").is_in(errors))
    if kinds not in sets.values():
        yield "all", judged


def _best_cuts(members: pl.DataFrame, defaults: Mapping[str, float]) -> Iterator[dict[str, object]]:
    """Table 2."""
    labels = members["label"].to_numpy()
    correct = int(labels.sum())
    intervals = metrics.bootstrap_intervals({m: members[m] for m in defaults}, labels, LOWEST_THETA)
    for measure, default in defaults.items():
        scores = members[measure]
        (f1_low, f1_high), (ap_low, ap_high) = intervals[measure]
        yield {
            "measure": measure,
            **metrics.best_f1(scores, labels, LOWEST_THETA)._asdict(),
            "f1_low": f1_low,
            "f1_high": f1_high,
            "ap": metrics.average_precision(scores, labels),
            "ap_low": ap_low,
            "ap_high": ap_high,
            "default_theta": float(default),
            "f1_default": metrics.at_theta(scores, labels, default).f1,
            "f1_accept_all": 2 * correct / (correct + len(labels)),
            "calibration_error": (
                metrics.calibration_error(scores, labels)
                if measure == PROBABILITY and scores.count()
                else None
            ),
            "triples": len(labels),
            "correct": correct,
            "unscored": scores.null_count(),
        }


def _curves(members: pl.DataFrame, measures: Sequence[str]) -> Iterator[dict[str, object]]:
    for measure in measures:
        points = metrics.curve(members[measure], members["label"])
        columns = np.stack([points.levels, points.precision, points.recall, points.f1], axis=1)
        reachable = columns[points.levels > LOWEST_THETA]
        thinned = np.linspace(0, len(reachable) - 1, min(len(reachable), _CURVE_POINTS)).round().astype(int)
        for score, precision, recall, f1 in reachable[thinned].tolist():
            yield {"measure": measure, "score": score, "precision": precision, "recall": recall, "f1": f1}


def _advice(
    judged: pl.DataFrame, measures: Sequence[str], wanted: float | None
) -> Iterator[dict[str, object]]:
    """The measure and theta with the best F1, and those with the best recall at the `wanted` precision."""
    labels = judged["label"]
    goals = {"best F1": {m: metrics.best_f1(judged[m], labels, LOWEST_THETA) for m in measures}}
    if wanted is not None:
        cuts = {m: metrics.at_precision(judged[m], labels, wanted, LOWEST_THETA) for m in measures}
        goals[f"precision {wanted:g}"] = {measure: cut for measure, cut in cuts.items() if cut}
    for goal, found in goals.items():
        merit = {m: cut.f1 if goal == "best F1" else cut.recall for m, cut in found.items() if cut.recall}
        measure = max(merit, key=lambda name: (merit[name], name == PROBABILITY), default=None)
        cut = found[measure]._asdict() if measure else dict.fromkeys(metrics.Cut._fields)
        yield {"goal": goal, "measure": measure, **cut, "triples": judged.height}
