"""The views behind the review page."""

from kg.workspace.base import WorkspaceBase


class Browsing(WorkspaceBase):
    pass
