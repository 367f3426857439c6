"""Reading an edge's `proposal`.

It is the name of the likelier parent, with its `<IRI>` after it where the name alone is unclear; or
`reversed`; or the other relation.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import polars as pl

from kg.scoring.fit.hierarchies import RELATIONS

REVERSED = "reversed"


class Proposed(NamedTuple):
    subject: str
    relation: str
    object: str
    subject_key: str | None
    object_key: str | None


def proposed(edge: Mapping[str, Any], labels: pl.DataFrame) -> Proposed | None:
    """The axiom that would take the place of a stored triple. `labels` are the view's."""
    stated, proposal = Proposed(*(edge[name] for name in Proposed._fields)), edge["proposal"]
    if proposal is None:
        return None
    if proposal == REVERSED:
        return Proposed(stated.object, stated.relation, stated.subject, stated.object_key, stated.subject_key)
    if proposal in RELATIONS:
        return stated._replace(relation=proposal)
    if proposal.endswith(">"):
        name, _, uri = proposal[:-1].rpartition(" <")
        return stated._replace(object=name, object_key=uri)
    named = labels.filter(~pl.col("deprecated"), name=proposal)["uri"]
    return stated._replace(object=proposal, object_key=named[0]) if len(named) else None
