"""Copying the graph to Neo4j."""

from kg.workspace.base import WorkspaceBase


class Pushing(WorkspaceBase):
    pass
