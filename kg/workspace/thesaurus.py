"""Mapping seeds to the terms that the corpus uses."""

from kg.workspace.base import WorkspaceBase


class Thesaurus(WorkspaceBase):
    pass
