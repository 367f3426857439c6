"""Reading the graph with Cypher and SPARQL."""

from kg.workspace.base import WorkspaceBase


class Querying(WorkspaceBase):
    pass
