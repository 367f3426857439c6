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
from kg.scoring.placement.proposals import PLACES, WEIGHTS, chance, log_odds, named
from kg.scoring.placement.signals import PAIR, Findings, Hierarchy, signals
from kg.workspace.enriching import _hierarchy

_PENALTY = 0.1
_ANY_SIGN = ("bias", "leaf", "phrase")  # all else is evidence, and may not count against a place
_STRANGERS = 80  # of the corpus's other terms in each fold, which stand for the terms that have no place


def examples(hierarchy: Hierarchy, findings: Findings, held: pl.DataFrame, seed: int) -> pl.DataFrame:
    """The signals of the held-out terms and of some strangers, in each mode, with the places that are `right`."""
    gone = pl.col("uri").is_in(held["uri"].implode())
    rest = replace(
        hierarchy,
        labels=hierarchy.labels.filter(~gone),
        subclasses=hierarchy.subclasses.filter(~pl.col("child").is_in(held["uri"].implode())),
    )
    strangers = (
        findings.terms.join(hierarchy.labels, on="key", how="anti").sort("key").sample(_STRANGERS, seed=seed)
    )
    wanted = findings.terms.join(held, on="key", how="semi").join(rest.labels, on="key", how="anti")
    findings = replace(findings, terms=pl.concat([wanted, strangers]))
    modes = (findings, replace(findings, encode=None), replace(findings, encode=None, near=None))
    right = held.select("key", uri="parents", right=True).explode("uri").unique()
    return (
        pl.concat(
            (named(signals(rest, mode), rest, mode).with_columns(mode=pl.lit(mode.mode)) for mode in modes),
            how="diagonal",
        )
        .join(right, on=PAIR, how="left")
        .with_columns(
            pl.col("right").fill_null(False),
            held=pl.col("key").is_in(held["key"].implode()),
            key=pl.format("{} {}", "key", pl.lit(seed)),
            relation=pl.lit("is_a"),
        )
    )


def training_rows(workspace: Workspace) -> pl.DataFrame:
    parts = []
    workspace.corpus_terms()  # parses the corpus
    for file in ("dpv.ttl", "pd.ttl"):
        leaves = sets.mentioned_leaves(workspace, file)
        hierarchy = _hierarchy(workspace.store.snapshot(), workspace._language())
        findings = workspace._findings(hierarchy, pl.Series(dtype=pl.String))
        if file == "dpv.ttl":
            unseen = leaves.filter(fold=sets.TEST_FOLD)["key"].implode()
        for (_,), held in (
            leaves.filter(~pl.col("key").is_in(unseen)).sort("fold").group_by("fold", maintain_order=True)
        ):
            parts.append(examples(hierarchy, findings, held, len(parts)))
    rows = pl.concat(parts)
    pairs = rows.select("subject", "relation", "object").unique()
    pairs = pairs.with_columns(validity=workspace._confidence(pairs))
    return rows.join(pairs, on=["subject", "relation", "object"]).with_columns(
        confidence=log_odds(pl.col("validity"))
    )


def fitted(rows: pl.DataFrame) -> dict[str, float]:
    """Maximise the chance of a right place, or of none for a term that has no right one."""
    names = [
        name
        for name in rows.select(pl.selectors.float()).columns
        if rows[name].count() and name != "validity"
    ]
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
        weights[mode] = fitted(part)
        best = part.filter(
            "held", chance(weights[mode]).rank("ordinal", descending=True).over("key") <= PLACES
        )
        table.append([mode, best["key"].n_unique(), best.filter("right")["key"].n_unique()])
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")
    print_table(["Mode", "Training terms with a proposal", "Parent in the top three"], table)


if __name__ == "__main__":
    main()
