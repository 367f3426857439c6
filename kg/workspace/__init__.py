"""The jobs: each reads tables, calls the layer below, and commits."""

from kg.workspace.browsing import Browsing
from kg.workspace.enriching import Enriching
from kg.workspace.exporting import Exporting
from kg.workspace.judging import Judging
from kg.workspace.loading import Loading
from kg.workspace.pushing import Pushing
from kg.workspace.querying import Querying
from kg.workspace.thesaurus import Thesaurus
from kg.workspace.validating import Validating

__all__ = ["Workspace"]


# A job that builds on another comes before it.
class Workspace(Browsing, Exporting, Enriching, Loading, Judging, Thesaurus, Querying, Pushing, Validating):
    """An ontology, its triples and a corpus, with one method for each `kg` command.

    Methods return Polars frames and raise `kg.KgError`. Use it in a `with` block, or call `close`.
    """
