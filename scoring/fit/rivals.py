"""An axiom beside the other places where its child could be."""

from dataclasses import dataclass

import numpy as np

from kg.scoring.fit.network import Perceptron, Reals
from kg.scoring.fit.products import Numbers, cells, dots, matrix
from kg.scoring.fit.signals import Columns, Signals

RIVALS = 16
ABSENT = -12.0  # the log odds of a rival that is not there
KINSHIP = ("stated", "below", "above", "linked", "beside", "cosine")
_OTHER_PARENTS = 6


def stacked(columns: Columns) -> Reals:
    """A row for each pair. It is a view of columns, which are faster to write."""
    return np.array(list(columns.values()), np.float32).T


def candidates(signals: Signals, child: Numbers, relation: Numbers, count: int = RIVALS) -> Numbers:
    """For each child, the parents that its words and its neighbours suggest, best first; then -1."""
    lineage, links = signals.lineage, signals.wording.links
    voters = signals.voters[child].sqrt()
    beside = (voters @ lineage.up).tocoo()
    kept = (beside.col & 1) == relation[beside.row]
    shape = (len(child), lineage.size)
    total = matrix(beside.row[kept], beside.col[kept] >> 1, beside.data[kept], shape) + 0.7 * voters
    for kind, weight in (
        ("genus", 2),
        ("head", 2),
        ("synonym_head", 1),
        ("mention", 0.6),
        ("inside", 0.6),
        ("whole", 0.4),
    ):
        total += weight * links[kind][child]
    total = total.tocoo()
    row, parent = total.row.astype(np.int64), total.col.astype(np.int64)
    usable = (parent != child[row]) & (lineage.under(parent, child[row]) == 0)
    order = np.flatnonzero(usable)[np.lexsort((-total.data[usable], row[usable]))]
    row, parent = row[order], parent[order]
    rank = np.arange(len(row)) - np.searchsorted(row, row)
    found = np.full((len(child), count), -1)
    found[row[rank < count], rank[rank < count]] = parent[rank < count]
    return found


@dataclass(frozen=True)
class Contest:
    """Some axioms, each with the signals of itself, its reverse, the other relation and each rival parent."""

    rivals: Numbers  # axioms × rivals; -1 for none
    kinship: Reals  # `KINSHIP` × axioms × rivals: how each rival stands to the stated parent
    context: Reals  # for each axiom, how its child's other axioms stand to it
    children: Numbers
    places: Numbers
    rows: Reals  # the signals of `children` in `places`: three blocks of axioms, then the rivals that exist
    names: list[str]

    @classmethod
    def of(cls, signals: Signals, axioms: Numbers) -> "Contest":
        lineage, vectors = signals.lineage, signals.likeness.vectors["text"]
        child, relation, parent = lineage.child[axioms], lineage.relation[axioms], lineage.parent[axioms]
        place, above = lineage.place[axioms], signals.first_parent[parent]
        found = candidates(signals, child, relation)
        fresh = (found != above[:, None]).all(axis=1) & (above != child)
        rivals = np.column_stack([found, np.where(fresh, above, -1)])
        rivals[rivals == parent[:, None]] = -1
        row, column = np.nonzero(rivals >= 0)
        rival = rivals[row, column]
        there = 2 * rival + relation[row]
        kinship = np.zeros((len(KINSHIP), *rivals.shape), np.float32)
        kinship[:, row, column] = (
            cells(lineage.up, child[row], there),
            lineage.nearness(rival, place[row]),
            lineage.nearness(parent[row], there),
            np.maximum(lineage.under(rival, parent[row]), lineage.under(parent[row], rival)),
            lineage.nearness(rival, 2 * above[row]) == 1,
            dots(vectors, vectors, rival, parent[row]),
        )
        children = np.concatenate([child, parent, child, child[row]])
        places = np.concatenate([place, 2 * child + relation, place ^ 1, there])
        columns, context = signals.of(children, places), stacked(_other_axioms(signals, child, place))
        return cls(rivals, kinship, context, children, places, stacked(columns), list(columns))

    def weighed(self, ranker: Perceptron) -> tuple[Reals, Reals]:
        """What the judges see of each axiom, and the log odds of each rival that is not yet a parent."""
        count, present = len(self.rivals), self.rivals >= 0
        odds = ranker.logits(self.rows)[:, 0].clip(ABSENT + 0.1, 30)
        own, reverse, otherwise = odds[: 3 * count].reshape(3, count)
        scores = np.full(present.shape, ABSENT, np.float32)
        scores[present] = odds[3 * count :]
        kinship = dict(zip(KINSHIP, self.kinship, strict=True))
        unstated = np.where(kinship["stated"] == 0, scores, ABSENT)
        weights = np.exp(unstated)
        total = weights.sum(axis=1) + np.exp(own)
        each, best = np.arange(count), unstated.argmax(axis=1)
        exists = unstated[each, best] > ABSENT
        columns = {
            "own": own,
            "reverse": reverse,
            "otherwise": otherwise,
            "share": own - np.log(total),
            "rank": np.log1p((unstated > own[:, None]).sum(axis=1)),
            "rival": unstated[each, best],
            "second": np.sort(unstated, axis=1)[:, -2],
            "apart": np.where(kinship["below"] + kinship["above"] == 0, unstated, ABSENT).max(axis=1),
        }
        for name, table in kinship.items():
            columns[f"mass_{name}"] = (weights * table).sum(axis=1) / total
            columns[f"best_{name}"] = np.where(table > 0, scores, ABSENT).max(axis=1)
            columns[f"rival_{name}"] = table[each, best] * exists
        return np.hstack([self.rows[:count], self.context, stacked(columns)]), unstated


def _other_axioms(signals: Signals, child: Numbers, place: Numbers) -> Columns:
    """How the child's other parents stand to this one."""
    lineage, vectors, parent = signals.lineage, signals.likeness.vectors["text"], place >> 1
    starts = lineage.up.indptr
    columns = {"cycle": lineage.under(parent, child)}
    for nth in range(_OTHER_PARENTS):
        other = lineage.up.indices[(starts[child] + nth).clip(max=starts[-1] - 1)].astype(np.int64)
        there = (starts[child] + nth < starts[child + 1]) & (other != place)
        same = (other & 1) == (place & 1)
        found = {
            "others": same,
            "others_otherwise": ~same,
            "implied": np.maximum(
                same * lineage.nearness(other >> 1, 2 * parent),
                (place & 1) * lineage.nearness(other >> 1, place),
            ),
            "implying": lineage.under(parent, other >> 1),
            "around": lineage.under(other >> 1, parent),
            "paired": np.log1p((dots(lineage.down, lineage.down, place, other) - 1).clip(0)),
            "paired_share": (dots(lineage.down, lineage.down, place, other) - 1) / lineage.members[place],
            "twice": other == place ^ 1,
            "like_others": dots(vectors, vectors, other >> 1, parent),
        }
        columns |= {name: np.maximum(columns.get(name, 0), there * values) for name, values in found.items()}
    return columns
