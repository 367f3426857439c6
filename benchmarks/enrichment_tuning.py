"""Fit the weights of `kg suggest`, on held-out leaves of DPV and of its personal data categories."""

import json
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.optimize import minimize

from benchmarks import enrichment_sets as sets
from benchmarks import thesaurus_sets
from benchmarks.harness import print_table
from kg import Workspace
from kg.jobs.enrich import findings_of, plausibility
from kg.scoring.placement.proposals import PLACES, WEIGHTS, log_odds, named, placed
from kg.scoring.placement.signals import PAIR, Findings, Hierarchy, signals

_PENALTY = 0.1
_ANY_SIGN = ("bias", "leaf", "phrase")  # all else is evidence, and may not count against
_OF_TERM = ["bias", "fit", "mentions", "phrase"]
_STRANGERS = 100  # of the corpus's other terms in each fold, which stand for those that do not belong


def examples(hierarchy: Hierarchy, findings: Findings, held: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The signals of the held-out terms and of some strangers in each mode, and which are `right`."""
    gone = held["uri"].implode()
    rest = replace(
        hierarchy,
        labels=hierarchy.labels.filter(~pl.col("uri").is_in(gone)),
        subclasses=hierarchy.subclasses.filter(~pl.col("child").is_in(gone)),
    )
    found, held = findings.terms, held.join(rest.labels, on="key", how="anti")
    strangers = found.join(hierarchy.labels, on="key", how="anti").sort("key").sample(_STRANGERS, seed=seed)
    # The leaves that the corpus does not offer still teach where a term goes.
    wanted = held.unique("key").join(found.select("key", "mentions"), on="key", how="left")
    wanted = wanted.with_columns(pl.col("mentions").fill_null(1), text="name").select(found.columns)
    full = replace(findings, terms=pl.concat([wanted, strangers]))
    modes = (full, replace(full, encode=None), replace(full, encode=None, near=None))
    parts = (named(signals(rest, mode), rest, mode).with_columns(mode=pl.lit(mode.mode)) for mode in modes)
    right = held.select("key", uri="parents", right=True).explode("uri").unique()
    return (
        pl.concat(parts, how="diagonal")
        .join(right, on=PAIR, how="left")
        .with_columns(
            pl.col("right").fill_null(False),
            held=pl.col("key").is_in(held["key"].implode()),
            found=pl.col("key").is_in(found["key"].implode()),
            key=pl.format("{} {}", "key", pl.lit(seed)),
            relation=pl.lit("is_a"),
        )
    )


def training_rows(workspace: Workspace) -> pl.DataFrame:
    workspace.corpus_terms()  # parses the corpus
    parts, unseen = [], sets.leaves(workspace, "dpv.ttl").filter(fold=sets.TEST_FOLD)
    for file in ("dpv.ttl", "pd.ttl"):
        leaves, hierarchy = (
            sets.leaves(workspace, file).join(unseen, on="key", how="anti"),
            sets.hierarchy(workspace),
        )
        findings = findings_of(workspace.state, hierarchy, pl.Series(dtype=pl.String))
        for held in leaves.sort("fold").partition_by("fold"):
            parts.append(examples(hierarchy, findings, held, len(parts)))
    rows, triple = pl.concat(parts), ["subject", "relation", "object"]
    pairs = rows.select(triple).unique()
    pairs = pairs.with_columns(confidence=plausibility(workspace.state, pairs))
    return rows.join(pairs, on=triple).with_columns(confidence=log_odds(pl.col("confidence")))


def fitted(rows: pl.DataFrame, names: list[str]) -> dict[str, float]:
    """Maximise the chance of a `right` row for each `key`, or of none where none is: a conditional logit."""
    features, right = rows.select(names).to_numpy(), rows["right"].to_numpy()
    term = rows["key"].rank("dense").to_numpy().astype(np.int64) - 1
    placeless = np.bincount(term, right) == 0

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(features @ weights)
        total, won = 1 + np.bincount(term, odds), placeless + np.bincount(term, odds * right)
        slope = features.T @ (odds / total[term] - odds * right / won[term])
        return np.log(total / won).sum() + _PENALTY * weights @ weights / 2, slope + _PENALTY * weights

    bounds = [(None if name in _ANY_SIGN else 0, None) for name in names]
    best = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x
    return dict(zip(names, best.round(2).tolist(), strict=True))


def main() -> None:
    with thesaurus_sets.corpus("privacy", thesaurus_sets.arguments(__doc__).parse_args().keep) as workspace:
        rows = training_rows(workspace)
    weights, table = {}, []
    for (mode,), part in rows.sort("mode", *PAIR).group_by("mode", maintain_order=True):
        signs = [
            s.name for s in part.select(pl.selectors.float()) if s.count() and s.name not in _OF_TERM[1:]
        ]
        place = fitted(part.filter("held"), signs)
        part = placed(part, place)
        terms = part.filter("found").unique("key", maintain_order=True).with_columns(right="held")
        weights[mode] = {"place": place, "term": fitted(terms, _OF_TERM)}
        best = part.filter("held", pl.col("chance").rank("ordinal", descending=True).over("key") <= PLACES)
        table.append([mode, best["key"].n_unique(), best.filter("right")["key"].n_unique()])
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")
    print_table(["Mode", "Training terms with a proposal", "Parent in the top three"], table)


if __name__ == "__main__":
    main()
