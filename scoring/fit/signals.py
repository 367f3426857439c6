"""What speaks for a concept having some place in the hierarchy. No signal rests on the axiom in question."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from kg.scoring.fit.likeness import Likeness
from kg.scoring.fit.lineage import Lineage
from kg.scoring.fit.network import Reals
from kg.scoring.fit.products import Numbers, cells, dots, matrix, sums

Columns = dict[str, Reals]

_SHARPNESS = np.array([14, 14, 8], np.float32)  # how fast a neighbour's vote fades, by label, text and words
_HABITS = (
    "cos_label",
    "cos_text",
    "cos_genus",
    "genus",
    "head",
    "mention",
    "inside",
    "label_in_names",
    "label_suggested",
    "difference_suggested",
)
_FAMILY_BAGS = ("label", "definition", "head", "first", "genus")


class Signals:
    def __init__(self, likeness: Likeness, lineage: Lineage) -> None:
        self.likeness, self.lineage, self.wording = likeness, lineage, likeness.wording
        size, near = likeness.size, likeness.nearest
        own = np.repeat(np.arange(size), near.shape[1])
        # A concept's descendants are under its parent only through the axiom in question, and have no vote.
        self.voting = (lineage.under(near.ravel(), own) == 0).reshape(near.shape) & (
            likeness.closeness[..., 0] > -1
        )
        self.voting &= likeness.closeness[..., 0] < 0.99  # nor has a namesake, whose axiom may be a copy
        closeness = np.where(self.voting[..., None], likeness.closeness, -1)
        self._closest = closeness.max(axis=1).clip(0)
        weights = np.exp(_SHARPNESS * (closeness - self._closest[:, None])) * self.voting[..., None]
        first = self.voting & (self.voting.cumsum(axis=1) <= 10)
        weights = np.dstack([weights, first]).astype(np.float32)
        self.weights = weights / weights.sum(axis=1, keepdims=True).clip(1e-3)
        self.voters = matrix(own, near.ravel(), self.weights[..., :3].mean(axis=2).ravel(), (size, size))

        occupied = np.flatnonzero(lineage.members)
        self._family = np.full(2 * size, len(occupied))  # the last family is empty
        self._family[occupied] = np.arange(len(occupied))
        families = matrix(self._family[lineage.place], lineage.child, 1, (len(occupied) + 1, size))
        self._spaces: dict[str, Any] = {
            f"{name}_vector": likeness.vectors[name] for name in ("label", "text")
        }
        self._spaces |= {name: self.wording.bags[name] for name in _FAMILY_BAGS}
        self._sums = {name: sums(families, space) for name, space in self._spaces.items()}
        self._squares = {
            name: (_squares(self._spaces[name]), _squares(total)) for name, total in self._sums.items()
        }

        self.first_parent = np.arange(size)
        """The likest `is_a` parent, or else a whole, or else the concept itself."""
        text = likeness.vectors["text"]
        order = np.argsort(
            dots(text, text, lineage.child, lineage.parent) / 4 - lineage.relation, kind="stable"
        )
        self.first_parent[lineage.child[order]] = lineage.parent[order]
        # What a label adds to its parent's should be true of its children too.
        labels, rooted = self.wording.shares["label"], self.first_parent != np.arange(size)
        inherited = labels.multiply(self.wording.has["names"][self.first_parent]).multiply(rooted[:, None])
        self._added = (labels - inherited).tocsr()
        self._added_share = self._added.sum(axis=1)

        stated = self._likeness(lineage.child, lineage.parent)
        habits = np.column_stack([stated[name] for name in _HABITS])
        edges = np.arange(len(habits))
        self._family_habits = (
            matrix(self._family[lineage.place], edges, 1, (families.shape[0], len(edges))) @ habits
        )
        best = np.zeros((2 * size, len(_HABITS)), np.float32)
        np.maximum.at(best, 2 * lineage.child + lineage.relation, habits)
        placed = np.bincount(2 * lineage.child + lineage.relation, minlength=2 * size).clip(max=1)
        around = self.voters @ np.column_stack([best, placed.astype(np.float32)]).reshape(size, -1)
        self._local_habits = around.reshape(2 * size, -1)

        self._differences = _Tally(self._difference(lineage.child, lineage.parent, lineage.relation))
        self._heads = self.wording.has["head"] @ np.arange(
            self.wording.has["head"].shape[1], dtype=np.float64
        )
        self._head_pairs = _Tally(self._head_pair(lineage.child, lineage.parent, lineage.relation))
        self._head_uses = _Tally(self._head_pair(lineage.child, None, lineage.relation))
        self.named = {
            kind: _strongest(self.wording.links[kind]) for kind in ("genus", "head", "owner", "whole")
        }
        self._traits = self._own_traits()

    def of(self, child: Numbers, place: Numbers) -> Columns:
        """The signals for each child in its place."""
        parent, member = place >> 1, cells(self.lineage.up, child, place)
        columns = self._likeness(child, parent)
        columns["part_of"] = (place & 1).astype(np.float32)
        for kind, links in self.wording.links.items():
            columns[f"{kind}_reversed"] = cells(links, parent, child)
        for name, trait in self._traits.items():
            columns[f"child_{name}"], columns[f"parent_{name}"] = trait[child], trait[parent]
        columns |= self._words(child, parent)
        columns |= self._named(child, place)
        columns |= self._neighbours(child, place)
        columns |= self._siblings(child, place, member, columns)
        columns |= self._offspring(child, parent)
        columns |= self._analogies(child, place, member)
        return columns

    def _own_traits(self) -> Columns:
        links, wording = self.wording.links, self.wording
        traits = {"length": np.log1p(wording.label_lengths), "defined": wording.defined}
        for kind in ("genus", "head", "mention", "inside"):
            traits[f"named_as_{kind}"] = np.log1p(links[kind].sum(axis=0))
        for kind, (_, strength) in self.named.items():
            traits[f"names_{kind}"] = strength
        for column, space in enumerate(("label", "text")):
            traits[f"closest_{space}"] = self._closest[:, column]
            traits[f"crowd_{space}"] = self.likeness.closeness[:, :10, column].clip(0).mean(axis=1)
        return traits

    def _likeness(self, child: Numbers, parent: Numbers) -> Columns:
        vectors, suggests, wording = self.likeness.vectors, self.likeness.suggests, self.wording
        return {
            "cos_label": dots(vectors["label"], vectors["label"], child, parent),
            "cos_text": dots(vectors["text"], vectors["text"], child, parent),
            "cos_genus": dots(vectors["genus"], vectors["label"], child, parent),
            "label_in_names": dots(wording.shares["label"], wording.has["names"], parent, child),
            "label_suggested": dots(wording.shares["label"], suggests["all"], parent, child),
            "difference_suggested": dots(self._added, suggests["all"], parent, child)
            / self._added_share[parent].clip(0.01),
            **{kind: cells(links, child, parent) for kind, links in wording.links.items()},
        }

    def _words(self, child: Numbers, parent: Numbers) -> Columns:
        vectors, has, bags, shares = (
            self.likeness.vectors,
            self.wording.has,
            self.wording.bags,
            self.wording.shares,
        )
        columns = {
            "cos_genus_reversed": dots(vectors["label"], vectors["genus"], child, parent),
            "cos_genera": dots(vectors["genus"], vectors["genus"], child, parent),
            "cos_text_label": dots(vectors["text"], vectors["label"], child, parent),
            "cos_label_text": dots(vectors["label"], vectors["text"], child, parent),
            "label_in_names_reversed": dots(shares["label"], has["names"], child, parent),
        }
        suggests, added = self.likeness.suggests, self._added_share[parent].clip(0.01)
        columns |= {
            "label_suggested_reversed": dots(shares["label"], suggests["all"], child, parent),
            "label_by_names": dots(shares["label"], suggests["names"], parent, child),
            "label_by_names_reversed": dots(shares["label"], suggests["names"], child, parent),
            "difference_in_names": dots(self._added, has["names"], parent, child) / added,
            "difference_in_text": dots(self._added, has["all"], parent, child) / added,
            "difference": added,
            "definition_in_text": dots(shares["definition"], has["all"], parent, child),
            "definition_in_text_reversed": dots(shares["definition"], has["all"], child, parent),
            "negation": np.abs(self.wording.negated[child] - self.wording.negated[parent]),
        }
        for kind in ("definition", "head", "first", "genus", "genus_head"):
            columns[f"same_{kind}"] = dots(bags[kind], bags[kind], child, parent)
        for suffix, one, other in (("", parent, child), ("_reversed", child, parent)):
            columns[f"label_in_definition{suffix}"] = dots(shares["label"], has["definition"], one, other)
            columns[f"label_in_genus{suffix}"] = dots(shares["label"], has["genus"], one, other)
            columns[f"genus_in_names{suffix}"] = dots(shares["genus"], has["names"], other, one)
            columns[f"head_is_genus{suffix}"] = dots(has["head"], has["genus_head"], one, other)
            columns[f"head_in_text{suffix}"] = dots(has["head"], has["all"], one, other)
            columns[f"letters{suffix}"] = dots(shares["letters"], has["letters"], one, other)
        return columns

    def _named(self, child: Numbers, place: Numbers) -> Columns:
        """Where the concepts that the child names stand to the parent."""
        lineage, parent, columns = self.lineage, place >> 1, {}
        for kind, (concepts, strengths) in self.named.items():
            named = concepts[child]
            strength = strengths[child] * (lineage.under(named, child) == 0)
            columns[f"{kind}_below"] = strength * lineage.nearness(named, place)
            columns[f"{kind}_below_otherwise"] = strength * lineage.nearness(named, place ^ 1)
            columns[f"{kind}_above"] = strength * lineage.nearness(parent, 2 * named)
            columns[f"{kind}_around"] = strength * lineage.nearness(parent, 2 * named + 1)
            columns[f"{kind}_shared"] = strength * (concepts[parent] == named)
        return columns

    def _neighbours(self, child: Numbers, place: Numbers) -> Columns:
        lineage, likeness, parent = self.lineage, self.likeness, place >> 1
        above = self.first_parent[parent]
        usable = (above != parent) & (above != child)
        columns = {"has_grandparent": usable.astype(np.float32)}
        kinds = ("label", "text", "words", "ten")
        votes = np.sqrt(lineage.votes(likeness.nearest, self.weights, child, place))
        for row, where in enumerate(("beside", "below", "itself")):
            columns |= {f"vote_{where}_{kind}": votes[:, row, column] for column, kind in enumerate(kinds)}
        for name, places in (("otherwise", place ^ 1), ("grandparent", 2 * above + (place & 1))):
            votes = np.sqrt(lineage.votes(likeness.nearest, self.weights[..., 1:2].copy(), child, places))[
                ..., 0
            ]
            columns |= {f"vote_{name}_{n}": votes[:, n] * (usable | (name == "otherwise")) for n in range(3)}
        for space in ("label", "text"):
            vectors = likeness.vectors[space]
            columns[f"cos_grandparent_{space}"] = usable * dots(vectors, vectors, child, above)
            columns[f"parent_to_grandparent_{space}"] = usable * dots(vectors, vectors, parent, above)

        # The parents of the child's neighbours show what its own parent should be like.
        asked, asking = np.unique(2 * child + (place & 1), return_inverse=True)
        wanted = (self.voters[asked >> 1] @ lineage.up).tocoo()
        kept = (wanted.col & 1) == (asked[wanted.row] & 1)
        wanted = matrix(
            wanted.row[kept], wanted.col[kept] >> 1, wanted.data[kept], (len(asked), lineage.size)
        )
        expected = sums(wanted, likeness.vectors["text"])
        length = np.sqrt(_squares(expected)).clip(1e-6)
        columns["cos_expected"] = dots(expected, likeness.vectors["text"], asking, parent) / length[asking]
        for space in ("label", "text"):
            to_parent = dots(likeness.vectors[space], likeness.vectors[space], child, parent)
            to_above, between = columns[f"cos_grandparent_{space}"], columns[f"parent_to_grandparent_{space}"]
            spread = np.sqrt(((1 - to_above**2) * (1 - between**2)).clip(0.01))
            columns[f"partial_{space}"] = (to_parent - to_above * between) / spread
        local = self._local_habits[2 * child + (place & 1)]
        columns["local_relation"] = local[:, -1]
        for column, name in enumerate(_HABITS):
            columns[f"local_{name}"] = local[:, column] / local[:, -1].clip(0.05)
        return columns

    def _siblings(self, child: Numbers, place: Numbers, member: Reals, own: Columns) -> Columns:
        """How like the place's other members the child is, and they each other and their parent."""
        family, others = self._family[place], self.lineage.members[place] - member
        otherwise = self.lineage.members[place ^ 1] - cells(self.lineage.up, child, place ^ 1)
        columns = {
            "siblings": np.log1p(others),
            "has_siblings": others.clip(max=1),
            "siblings_otherwise": np.log1p(otherwise),
        }
        for name, space in self._spaces.items():
            square, total = self._squares[name][0][child], self._squares[name][1][family]
            shared = dots(space, self._sums[name], child, family) - member * square
            total = (total - member * (2 * shared + square)).clip(0)
            columns[f"siblings_{name}"] = shared / others.clip(1) * (others > 0)
            columns[f"centre_{name}"] = shared / np.sqrt(total.clip(0.5)) * (others > 0)
            cohesion = (total - others) / (others * (others - 1)).clip(1)
            columns[f"cohesion_{name}"] = cohesion.clip(0) * (others > 1)
        habits = self._family_habits[family]
        for column, name in enumerate(_HABITS):
            columns[f"usual_{name}"] = (
                (habits[:, column] - member * own[name]) / others.clip(1) * (others > 0)
            )
        return columns

    def _offspring(self, child: Numbers, parent: Numbers) -> Columns:
        """How like the child's own children the parent is. If it is much like them, it may be one of them."""
        family, totals = self._family[2 * child], self._sums["text_vector"]
        member, text = cells(self.lineage.up, parent, 2 * child), self.likeness.vectors["text"]
        shared = dots(text, totals, parent, family) - member
        length = np.sqrt((self._squares["text_vector"][1][family] - member * (2 * shared + 1)).clip(0.5))
        own = dots(text, totals, child, family) - member * dots(text, text, child, parent)
        return {"offspring_to_parent": shared / length, "offspring_to_child": own / length}

    def _analogies(self, child: Numbers, place: Numbers, member: Reals) -> Columns:
        """Other axioms whose labels differ as these do: "left arm" is to "arm" as "left leg" to "leg"."""
        parent, relation, up = place >> 1, place & 1, self.lineage.up
        other, back = cells(up, child, place ^ 1), cells(up, parent, 2 * child + relation)
        uses = self._head_uses(self._head_pair(child, None, relation)) - member + 1
        counts = {
            "analogies": self._differences(self._difference(child, parent, relation)) - member,
            "analogies_otherwise": self._differences(self._difference(child, parent, 1 - relation)) - other,
            "analogies_reversed": self._differences(self._difference(parent, child, relation)) - back,
            "head_pairs": self._head_pairs(self._head_pair(child, parent, relation)) - member,
            "head_pairs_otherwise": self._head_pairs(self._head_pair(child, parent, 1 - relation)) - other,
            "head_pairs_reversed": self._head_pairs(self._head_pair(parent, child, relation)) - back,
        }
        same_head = self._heads[child] == self._heads[parent]
        counts["head_pairs"] -= back * same_head
        counts["head_pairs_reversed"] -= member * same_head
        columns = {name: np.log1p(count.clip(0)) for name, count in counts.items()}
        return columns | {"head_share": counts["head_pairs"].clip(0) / uses, "head_uses": np.log(uses)}

    def _difference(self, child: Numbers, parent: Numbers, relation: Numbers) -> Numbers:
        return np.asarray(2 * (self.wording.signatures[child] - self.wording.signatures[parent]) + relation)

    def _head_pair(self, child: Numbers, parent: Numbers | None, relation: Numbers) -> Numbers:
        second = 0 if parent is None else self._heads[parent].astype(np.int64)
        return np.asarray((self._heads[child].astype(np.int64) << 32) + 2 * second + relation)


class _Tally:
    """How often each number occurs."""

    def __init__(self, numbers: Numbers) -> None:
        self._numbers, self._counts = np.unique(numbers, return_counts=True)

    def __call__(self, numbers: Numbers) -> Reals:
        if not len(self._numbers):
            return np.zeros(len(numbers), np.float32)
        at = np.searchsorted(self._numbers, numbers).clip(max=len(self._numbers) - 1)
        return np.asarray(self._counts[at] * (self._numbers[at] == numbers), np.float32)


def _squares(rows: Any) -> Reals:
    each = np.arange(rows.shape[0])
    return dots(rows, rows, each, each)


def _strongest(links: csr_array) -> tuple[Numbers, Reals]:
    """The concept that each one names most clearly, and how clearly; or itself and 0."""
    found = links.tocoo()
    order = np.argsort(found.data, kind="stable")
    concepts, strengths = np.arange(links.shape[0]), np.zeros(links.shape[0], np.float32)
    concepts[found.row[order]], strengths[found.row[order]] = found.col[order], found.data[order]
    return concepts, strengths
