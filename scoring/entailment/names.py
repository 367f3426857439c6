"""The names under which a triple's ends are sought."""

import re

from kg.scoring.entailment.wording import plain
from kg.scoring.measure import Batch

_MOST = 12


def names_of(batch: Batch, end: str) -> list[tuple[str, ...]]:
    """For each triple, its `subject` or `object` as written, and then its concept's other wordings."""
    by_name, by_concept = batch.local.corpus.wordings, {}
    if batch.triples[f"{end}_key"].count():
        by_concept = dict(batch.graph.wordings.group_by("uri").agg("name").iter_rows())
    names = []
    ends = batch.triples.select(end, f"{end}_key", "relation").iter_rows()
    for written, (name, key, relation) in zip(batch.written[end], ends, strict=True):
        # Whether two names are synonyms is a question about those very names.
        others = [] if relation == "synonym" else by_concept.get(key) or by_name.get(name, [])
        first = plain(written) or written
        rest = [other for other in (*_spellings(first), *others) if other not in (first, name)]
        names.append((first, *rest)[:_MOST])
    return names


def _spellings(name: str) -> list[str]:
    """A number with and without its commas."""
    if not re.fullmatch(r"\d{5,18}|\d{1,3}(,\d{3}){1,5}", name):
        return []
    return [f"{int(name.replace(',', '')):,}", name.replace(",", "")]
