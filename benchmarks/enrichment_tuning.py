"""Fit the weights of `kg suggest` and `kg synonyms`, on EMAPA with anatomy and on FIBO with economics.

Leaves come from the half that `benchmarks.enrichment` leaves in. DPV and DOID are never seen.
"""

import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.optimize import minimize

from benchmarks import enrichment_sets as sets
from benchmarks import thesaurus_sets
from kg import Workspace
from kg.jobs.offered_terms import offered_terms
from kg.jobs.placing import classes_of, described, parents_weighed, passages_of
from kg.jobs.thesaurus import text_encoder
from kg.known_terms import hierarchy_of, known_keys
from kg.scoring.placement.belonging import belonging_signals
from kg.scoring.placement.findings import PAIR
from kg.scoring.placement.proposals import WEIGHTS
from kg.scoring.placement.synonyms import synonym_signals

_PENALTY = {"term": 6.0, "parent": 3.0, "synonym": 2.0}
# Branches of EMAPA, for which the textbook is mostly about other things.
_BRANCHES = {"EMAPA": ("nervous system", "cardiovascular system", "alimentary system"), "FIBO": ()}
_QUALIFIERS = {"EMAPA": "animal", "FIBO": "economic"}
_QUALIFIED = 25
# The ontologies list under half of the true synonyms that rank high (model-labelled), so the odds are raised.
_UNLISTED = 0.8
# The signs that a mode lacks, by how their names start.
_MODES = {
    "words+meaning+usage": (),
    "words+meaning": ("usage", "alone", "unparsed"),
    "words+usage": ("meaning", "audit"),
    "words": ("usage", "alone", "unparsed", "meaning", "audit"),
}
_NEVER_AGAINST = (
    *("passage", "section", "stated", "read", "abbreviated", "audit", "narrows", "namesakes", "unqualified"),
    *("usage_sibling", "meaning_sibling", "listed_sibling", "joined", "reordered", "same_stems", "aside"),
)
# Anatomy has few labels with a second sense, so the data alone would not hold these against a term enough.
_LEAST = {"astray": 1.0, "passage": 0.2, "section": 0.15}
# A name is seldom a class, and what the parser takes for no noun phrase is often none ("issuing bonds").
_MOST = {"capital": -1.5, "unparsed": -0.3}

Examples = Iterator[tuple[str, pl.DataFrame]]


def branch(outline: sets.Outline, root: str) -> sets.Outline:
    inside = outline.labels.filter("main", name=root)["uri"]
    while len(
        more := outline.axioms.filter(
            pl.col("parent").is_in(inside.implode()), ~pl.col("child").is_in(inside.implode())
        )["child"]
    ):
        inside = pl.concat([inside, more.unique()])
    return outline.without(outline.concepts.filter(~pl.col("uri").is_in(inside.implode()))["uri"])


def qualified(outline: sets.Outline, word: str) -> sets.Outline:
    """With a needless word before some labels, as the Plant Ontology has "plant ovule" for an ovule."""
    plain = outline.labels.filter("main", pl.col("mentions") > 2, ~pl.col("name").str.contains(" "))
    plain = plain.sample(_QUALIFIED, seed=0)
    longer = plain.with_columns(
        pl.format(f"{word} {{}}", name).alias(name) for name in ("text", "name", "key")
    )
    rest = outline.labels.join(plain, on=["uri", "name"], how="anti")
    return replace(outline, labels=pl.concat([rest, plain.with_columns(main=False), longer]))


def of_leaves(workspace: Workspace, outline: sets.Outline) -> Examples:
    held = outline.leaves(1)
    outline.without(held["uri"]).load_into(workspace)
    state, view = workspace.state, workspace.state.view()
    hierarchy, encode = classes_of(view), text_encoder(state)
    offered = offered_terms(state, view, hierarchy, encode)
    is_new, is_held = (
        ~pl.col("key").is_in(known_keys(view).implode()),
        pl.col("key").is_in(held["key"].implode()),
    )
    yield "term", belonging_signals(hierarchy, offered).filter(is_new).with_columns(right=is_held)
    short = described(state.corpus(), offered.terms.filter(is_new, is_held))
    passages = passages_of(state, hierarchy, offered, short)
    signs = parents_weighed(view, hierarchy, offered, short, passages, encode)
    yield "parent", _marked(signs, held.select("key", uri="parents").explode("uri"))


def of_synonyms(workspace: Workspace, outline: sets.Outline) -> Examples:
    held = outline.synonyms()
    outline.without(keys=held["key"]).load_into(workspace)
    view = workspace.state.view()
    hierarchy = hierarchy_of(view)
    offered = offered_terms(workspace.state, view, hierarchy, text_encoder(workspace.state))
    yield "synonym", _marked(synonym_signals(hierarchy, offered, view.language), held)


def _marked(signs: pl.DataFrame, right: pl.DataFrame) -> pl.DataFrame:
    rows = signs.join(right.select(*PAIR, right=True).unique(), on=PAIR, how="left")
    return rows.with_columns(pl.col("right").fill_null(False))


def examples(workspace: Workspace, name: str, whole: sets.Outline) -> Examples:
    for outline in (whole, *(branch(whole, root) for root in _BRANCHES[name])):
        yield from of_leaves(workspace, outline)
    yield from of_synonyms(workspace, qualified(whole, _QUALIFIERS[name]))


def fitted(parts: list[pl.DataFrame], lacking: tuple[str, ...], penalty: float) -> dict[str, float]:
    """Maximise the chance of a `right` row for each `key`, or of none where none is: a conditional logit.

    A part with fewer right rows counts for more, so that no one ontology decides.
    """
    rows = pl.concat(
        part.with_columns(part=number, share=pl.col("right").sum() ** -0.5)
        for number, part in enumerate(parts)
    ).sort("part", "key")
    names = [name for name in parts[0].select(pl.selectors.float()).columns if not name.startswith(lacking)]
    features, right = rows.select(names).to_numpy().astype(np.float64), rows["right"].to_numpy()
    term = rows.select(pl.struct("part", "key").rle_id()).to_series().to_numpy().astype(np.int64)
    share = np.bincount(term, rows["share"]) / np.bincount(term) / rows.filter("right")["share"].mean()
    placeless, varies = np.bincount(term, right) == 0, np.array(names) != "bias"
    centre, scale = features.mean(axis=0) * varies, features.std(axis=0).clip(0.3)
    features = (features - centre) / scale

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp((features @ weights).clip(-60, 60))
        total, won = 1 + np.bincount(term, odds), placeless + np.bincount(term, odds * right)
        slope = features.T @ ((odds / total[term] - odds * right / won[term]) * share[term])
        held = penalty * varies * weights
        return share @ np.log(total / won) + held @ weights / 2, slope + held

    least = (_LEAST.get(name, 0 if name.startswith(_NEVER_AGAINST) else None) for name in names)
    bounds = [
        (low and low * spread, _MOST[name] * spread if name in _MOST else None)
        for name, low, spread in zip(names, least, scale, strict=True)
    ]
    best = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds, tol=1e-7).x / scale
    best[~varies] -= best @ centre
    return dict(zip(names, best.round(2).tolist(), strict=True))


def write_weights(found: list[tuple[str, pl.DataFrame]]) -> None:
    parts = {model: [rows for kind, rows in found if kind == model] for model in _PENALTY}
    weights = {
        mode: {model: fitted(parts[model], lacking, penalty) for model, penalty in _PENALTY.items()}
        for mode, lacking in _MODES.items()
    }
    for models in weights.values():
        models["synonym"]["bias"] = round(models["synonym"]["bias"] + _UNLISTED, 2)
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")


def main() -> None:
    keep, found = thesaurus_sets.arguments(__doc__).parse_args().keep, []
    for name in _BRANCHES:
        with sets.pair(name, keep) as workspace:
            found += examples(workspace, name, sets.outline_of(workspace))
    write_weights(found)


if __name__ == "__main__":
    main()
