"""Recording people's judgments, and measuring the scores against them."""

from kg.workspace.base import WorkspaceBase


class Judging(WorkspaceBase):
    pass
