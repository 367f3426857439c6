"""Weighing every axiom of a hierarchy, and finding where a concept would fit best."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
from numpy.typing import NDArray

from kg.progress import Reporter
from kg.scoring.fit.likeness import Likeness
from kg.scoring.fit.lineage import Lineage
from kg.scoring.fit.network import Networks, Reals
from kg.scoring.fit.products import Numbers, cells, dots
from kg.scoring.fit.rivals import ABSENT, KINSHIP, Contest, candidates, stacked
from kg.scoring.fit.signals import Columns, Signals

FAULTS = ("parent", "direction", "relation")

# A thesaurus, or a whole that lists its parts, promises less than a subclass axiom does. The odds that such
# an axiom is wrong are divided by this, and `broader` may mean a part as well as a kind.
_LENIENCE = 3
# "bud is_a axillary bud" contradicts its own labels. The networks lean on the neighbours too, and are too
# unsure of such an axiom where there are few, so its odds are multiplied by this.
_CONTRADICTION = 5
# A wrong parent is often a near miss, so its own parent and its siblings gain these log odds as proposals.
_NEAR_MISS = 1.5
_BLOCK = 1024
_SHOWN, _LEAST_CLOSENESS = 10, 0.3  # the nearest concepts that a reason counts
_NAMED = 5  # those that the evidence lists
_QUOTED = (
    *("genus", "whole", "head", "owner", "mention", "inside", "genus_below", "head_below", "genus_above"),
    *("genus_reversed", "whole_reversed", "head_reversed", "owner_reversed", "mention_reversed"),
    *("inside_reversed", "cos_text", "difference", "difference_suggested", "child_defined"),
)


class Audit:
    """`axioms` are as in `Hierarchies`, and `likeness` is of its concepts. A concept may have no axiom."""

    def __init__(self, likeness: Likeness, axioms: pl.DataFrame, networks: Networks) -> None:
        ends = (axioms[name].to_numpy(writable=True) for name in ("child", "relation", "parent"))
        self._signals, self._networks = Signals(likeness, Lineage(likeness.size, *ends)), networks
        self._loose, self._promised = axioms["loose"].to_numpy(), axioms["promised"].to_numpy()

    def findings(self, threads: int = 1, reporter: Reporter | None = None) -> pl.DataFrame:
        """A row of numbers for each axiom, from which `reasons` writes its grounds.

        `value` is the probability that the axiom is right, if right and wrong ones were equally common.
        `fault` is the likeliest of `FAULTS`, and `rival` the likeliest other parent.
        """
        count, found = len(self._loose), []
        blocks = np.split(np.arange(count), range(_BLOCK, count, _BLOCK))
        pool = ThreadPoolExecutor(threads if len(blocks) > 8 else 1)  # a few blocks only fight BLAS for cores
        try:
            with (reporter or Reporter()).task("Auditing axioms", count) as advance:
                for rows in pool.map(self._weighed, blocks):
                    found.append(rows)
                    advance(rows.height)
        finally:
            pool.shutdown(cancel_futures=True)
        return pl.concat(found)

    def chances(self, children: Numbers, relations: Numbers, parents: Numbers) -> Reals:
        """The probability that each child belongs right under its parent, whatever its own axioms say."""
        signals = stacked(self._signals.of(children, 2 * parents + relations))
        return np.asarray(1 / (1 + np.exp(-self._networks.ranker.logits(signals)[:, 0].clip(-25))))

    def candidates(self, children: Numbers, relations: Numbers) -> Numbers:
        """For each child, a row of parents that are worth their `chances`, filled up with -1."""
        return candidates(self._signals, children, relations)

    def _weighed(self, axioms: Numbers) -> pl.DataFrame:
        contest = Contest.of(self._signals, axioms)
        seen, rivals = contest.weighed(self._networks.ranker)
        odds = self._networks.odds(seen)
        own = dict(zip(contest.names, contest.rows[: len(axioms)].T, strict=True))
        odds[self._contradictions(axioms, own)] *= _CONTRADICTION
        # "clearing and settlement" holds the label "clearing", but is the wider of the two.
        union = self._signals.wording.joined[self._signals.lineage.parent[axioms]] & (
            own["inside_reversed"] > 0
        )
        odds[union, FAULTS.index("direction")] /= _CONTRADICTION
        odds[self._loose[axioms], FAULTS.index("relation")] = 0
        odds[(self._loose | self._promised)[axioms]] /= _LENIENCE
        kinship = dict(zip(KINSHIP, contest.kinship, strict=True))
        near = ((kinship["above"] == 1) | (kinship["beside"] == 1)) & (rivals > ABSENT)
        best = (rivals + _NEAR_MISS * near).argmax(axis=1)[:, None]
        rival = np.where(rivals.max(axis=1) > ABSENT, np.take_along_axis(contest.rivals, best, 1)[:, 0], -1)
        counts = {name: np.expm1(own[name]).round() for name in own if name.startswith("analogies")}
        return pl.DataFrame(
            {
                "value": 1 / (1 + odds.sum(axis=1, dtype=np.float64)),
                "fault": odds.argmax(axis=1),
                "rival": rival,
                "rival_odds": rivals.max(axis=1),
                **{name: own[name].copy() for name in _QUOTED},
                **{name: count.astype(np.int32) for name, count in counts.items()},
                **self._surroundings(axioms, rival),
            }
        )

    def _contradictions(self, axioms: Numbers, own: Columns) -> NDArray[np.bool_]:
        """For each axiom and fault, whether the concepts' own words state that fault outright."""
        lineage, is_a = self._signals.lineage, own["part_of"] == 0
        narrower = cells(self._signals.wording.narrows, lineage.parent[axioms], lineage.child[axioms]) > 0
        as_kind, as_part = own["genus"], own["whole"]
        direction = is_a & narrower & (as_kind == 0)
        relation = np.where(
            is_a, (as_part == 1) & (as_kind + own["head"] == 0), (as_kind == 1) & (as_part == 0)
        )
        found = np.column_stack([np.zeros_like(is_a), direction, relation])
        return np.asarray(found & ~(self._loose | self._promised)[axioms, None])

    def _surroundings(self, axioms: Numbers, rival: Numbers) -> dict[str, np.ndarray]:
        """The concepts that the child names and those nearest to it, and where they stand."""
        signals, lineage, likeness = self._signals, self._signals.lineage, self._signals.likeness
        child, parent, place = lineage.child[axioms], lineage.parent[axioms], lineage.place[axioms]
        rival = np.where(rival < 0, child, rival)
        there, text = 2 * rival + (place & 1), likeness.vectors["text"]
        columns: dict[str, np.ndarray] = {
            "rival_cos_text": dots(text, text, child, rival),
            "rival_above": lineage.nearness(parent, there) > 0,
        }
        for kind in ("genus", "whole", "head", "owner"):
            columns[f"rival_{kind}"] = cells(signals.wording.links[kind], child, rival)
        for kind in ("genus", "head"):
            named, strength = signals.named[kind][0][child], signals.named[kind][1][child]
            columns[f"{kind}_named"] = named
            columns[f"{kind}_under_rival"] = (
                strength * (lineage.nearness(named, there) > 0) * (named != parent)
            )

        def steps(near: Numbers, places: Numbers) -> Reals:
            return lineage.nearness(near.ravel(), np.repeat(places, near.shape[1])).reshape(near.shape)

        near = likeness.nearest[child]
        counted = signals.voting[child] & (likeness.closeness[child, :, 1] > _LEAST_CLOSENESS)
        counted &= near != parent[:, None]
        counted &= counted.cumsum(axis=1) <= _SHOWN
        here, peers = steps(near, place) > 0, likeness.nearest[parent, :_SHOWN]
        groups = {
            "parent": (near, counted & here),
            "rival": (near, counted & ~here & (steps(near, there) > 0)),
            "otherwise": (near, counted & (steps(near, place ^ 1) == 1)),
            "child": (peers, steps(peers, 2 * child + (place & 1)) == 1),
        }
        for name, (concepts, under) in groups.items():
            first = np.argsort(~under, axis=1, kind="stable")[:, :_NAMED]
            columns[f"near_{name}"] = under.sum(axis=1)
            columns[f"like_{name}"] = np.take_along_axis(np.where(under, concepts, -1), first, 1)
        return columns | {"near": counted.sum(axis=1)}
