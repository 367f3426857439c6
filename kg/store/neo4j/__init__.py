"""The back end in which a Neo4j server holds the graph."""

from pathlib import Path

from kg.progress import Reporter
from kg.store.neo4j.server import Server
from kg.store.neo4j.store import Neo4jStore


def connect(uri: str, reporter: Reporter | None = None, workspace: Path | None = None) -> Neo4jStore:
    """Open the graph at `uri`, as NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE say.

    Fetched tables are kept in the cache of `workspace`.
    """
    return Neo4jStore(Server(uri), reporter or Reporter(), workspace)
