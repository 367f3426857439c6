"""Checking the graph, and writing it out for other tools."""

from kg.workspace.base import WorkspaceBase


class Exporting(WorkspaceBase):
    pass
