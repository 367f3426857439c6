"""Bringing sources in, and taking them out."""

from kg.workspace.base import WorkspaceBase


class Loading(WorkspaceBase):
    pass
