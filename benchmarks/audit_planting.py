"""Making some axioms of a hierarchy wrong, in the ways that a slip or a misunderstanding would."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

Axiom = tuple[int, int, int]  # child, relation (0 for is_a, 1 for part_of), parent

# How often each kind is planted. `lifted` moves a child up to its grandparent, which leaves the axiom true.
KINDS = {
    "sibling": 3,
    "uncle": 3,
    "cousin": 1,
    "far": 2,
    "lookalike": 1,
    "extra": 1,
    "swapped": 2.5,
    "reversed": 1,
    "wrong_relation": 2.5,
    "lifted": 1.5,
}


@dataclass(frozen=True)
class Planted:
    axioms: np.ndarray  # rows of child, relation, parent
    kinds: np.ndarray  # "correct", or the kind of error


def plant(
    axioms: np.ndarray,
    nearest: np.ndarray | None,
    share: float,
    random: np.random.Generator,
    kinds: dict[str, float] = KINDS,
) -> Planted:
    """Change about `share` of the axioms. `nearest` has each concept's likest others, for `lookalike`."""
    result: dict[Axiom, str] = {tuple(row): "correct" for row in axioms.tolist()}
    parents, children = defaultdict(list), defaultdict(list)
    for child, relation, parent in result:
        parents[child].append((relation, parent))
        children[parent].append((relation, child))

    def step(links: dict, concepts: list[int], relation: int | None = None) -> list[int]:
        return [other for concept in concepts for r, other in links[concept] if relation in (None, r)]

    def ancestors(concept: int) -> set[int]:
        found, last = {concept}, [concept]
        while last := list(set(step(parents, last)) - found):
            found.update(last)
        return found

    odds = np.array(
        [odds * (kind != "wrong_relation" or axioms[:, 1].mean() > 0.03) for kind, odds in kinds.items()]
    )
    wanted = list(random.choice(list(kinds), random.binomial(len(axioms), share), p=odds / odds.sum()))
    changed: set[int] = set()
    failures = 0
    for child, relation, parent in random.permutation(axioms).tolist():
        if not wanted:
            break
        if child in changed or parent in changed:
            continue
        kind = wanted[-1]
        if kind in ("swapped", "reversed"):
            new = (parent, relation, child)
        elif kind == "wrong_relation":
            new = (child, 1 - relation, parent)
        else:
            above = step(parents, [parent], 0)
            uncles = step(children, above, 0)
            pool = {
                "sibling": step(children, [parent], relation),
                "uncle": uncles,
                "cousin": step(children, uncles[:50]),
                "lookalike": [] if nearest is None else nearest[child, :8].tolist(),
                "lifted": above,
            }.get(kind, axioms[random.integers(len(axioms), size=4), 2].tolist())
            if kind == "extra" and random.random() < 0.6:
                pool = uncles
            # Mostly parents that have children already: a model must not learn that a new family is a fault.
            if kind != "sibling" and random.random() < 0.85:
                pool = [other for other in pool if any(r == relation for r, _ in children[other][:20])]
            other = pool[random.integers(len(pool))] if pool else child
            related = kind != "lifted" and (other in ancestors(child) or child in ancestors(other))
            new = (child, relation, child if related or other in changed else other)
        if new in result or new[0] == new[2]:
            if (failures := failures + 1) % 8 == 0:
                wanted.pop()
            continue
        wanted.pop()
        if kind != "extra":
            del result[child, relation, parent]
        if kind == "swapped":  # the child also takes over its parent's place
            for above in step(parents, [parent], relation):
                if result.pop((parent, relation, above), None) and above != child:
                    result.setdefault((child, relation, above), "correct")
        result[new] = "correct" if kind == "lifted" else kind
        changed.update((child, new[0]))
    return Planted(np.array(list(result)), np.array(list(result.values())))
