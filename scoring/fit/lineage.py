"""What lies above each concept, by `is_a` and by `part_of`."""

import numpy as np
from numpy.typing import NDArray

from kg.corpus.kernel import inlined, kernel
from kg.scoring.fit.network import Reals
from kg.scoring.fit.products import Numbers, matrix

# Only the nearest ancestors are kept, so that neither depth nor tangles make the table grow.
_MOST_ANCESTORS = 64

Table = NDArray[np.int32]


class Lineage:
    """Distinct axioms between `size` numbered concepts.

    A *place* is a parent with a relation, numbered `2 * parent + relation`. A concept is under the place
    (p, `part_of`) if any step of a path to p is `part_of`, and under (p, `is_a`) if all steps are `is_a`.
    """

    def __init__(self, size: int, child: Numbers, relation: Numbers, parent: Numbers) -> None:
        self.size, self.child, self.relation, self.parent = size, child, relation, parent
        self.place = 2 * parent + relation
        self.up = matrix(child, self.place, 1, (size, 2 * size))
        self.down = self.up.T.tocsr()
        self.members = np.bincount(self.place, minlength=2 * size).astype(np.float32)
        self._above = np.full((size, _MOST_ANCESTORS + 1), -1, np.int32)
        self._steps = np.zeros(self._above.shape, np.uint8)
        _climb(self.up.indptr.astype(np.int32), self.up.indices.astype(np.int32), self._above, self._steps)

    def nearness(self, concepts: Numbers, places: Numbers) -> Reals:
        """1 over the steps from each concept up to its place, or 0 if it is not under it."""
        out = np.empty(len(concepts), np.float32)
        _nearness(self._above, self._steps, concepts, places, out)
        return out

    def under(self, concepts: Numbers, others: Numbers) -> Reals:
        """`nearness` by either relation."""
        return np.maximum(self.nearness(concepts, 2 * others), self.nearness(concepts, 2 * others + 1))

    def votes(self, voters: Numbers, weights: Reals, concepts: Numbers, places: Numbers) -> Reals:
        """For each concept and place, the weights of the concept's voters that are right under the place,
        further under it, and the parent itself: an array of pairs × those three × kinds of weight."""
        out = np.zeros((len(concepts), 3, weights.shape[2]), np.float32)
        _votes(self._above, self._steps, voters, weights, concepts, places, out)
        return out


@kernel
def _climb(starts: Table, places: Table, above: Table, steps: NDArray[np.uint8]) -> None:
    """Breadth first, with each row as its own queue. A row ends at -1."""
    for concept in range(len(above)):
        filled, read = 0, -1
        while read < filled:
            origin = 2 * concept if read < 0 else above[concept, read]
            for edge in range(starts[origin >> 1], starts[(origin >> 1) + 1]):
                if filled == _MOST_ANCESTORS:
                    break
                place = places[edge] | (origin & 1)
                if place >> 1 != concept and _steps_to(above, steps, concept, place) == 0:
                    above[concept, filled] = place
                    steps[concept, filled] = 1 if read < 0 else steps[concept, read] + 1
                    filled += 1
            read += 1


@inlined
def _steps_to(above: Table, steps: NDArray[np.uint8], concept: int, place: int) -> int:
    at = 0
    while above[concept, at] >= 0 and above[concept, at] != place:
        at += 1
    return steps[concept, at]  # type: ignore[no-any-return]


@kernel
def _nearness(above: Table, steps: NDArray[np.uint8], concepts: Numbers, places: Numbers, out: Reals) -> None:
    for pair in range(len(out)):
        far = _steps_to(above, steps, concepts[pair], places[pair])
        out[pair] = 1 / far if far else 0


@kernel
def _votes(
    above: Table,
    steps: NDArray[np.uint8],
    voters: Numbers,
    weights: Reals,
    concepts: Numbers,
    places: Numbers,
    out: Reals,
) -> None:
    for pair in range(len(out)):
        concept = concepts[pair]
        for rank in range(voters.shape[1]):
            voter = voters[concept, rank]
            far = _steps_to(above, steps, voter, places[pair])
            if far or voter == places[pair] >> 1:
                for kind in range(weights.shape[2]):
                    out[pair, min(far, 2) - 1 if far else 2, kind] += weights[concept, rank, kind]
