"""Scoring triples, and showing the verdicts and their evidence."""

from kg.workspace.base import WorkspaceBase


class Validating(WorkspaceBase):
    pass
