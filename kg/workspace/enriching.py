"""Finding what the ontology lacks."""

from kg.workspace.base import WorkspaceBase


class Enriching(WorkspaceBase):
    pass
