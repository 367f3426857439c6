"""Bringing the graph on a user's Neo4j server into a load."""

from kg.jobs.catalogue import Catalogue, Source
from kg.jobs.intake import Intake, Outcome
from kg.jobs.server_sources import connected, database_of, source_for
from kg.loaders.graphs.contents import frame_digest
from kg.loaders.graphs.neo4j_graph import read_server
from kg.settings import GraphQueries
from kg.state import Change, State


def take_server(
    state: State, change: Change, catalogue: Catalogue, intake: Intake, address: str, given: GraphQueries
) -> None:
    """Read a server's graph. Where no query is given, that of the last load is used again."""
    with connected(address) as server:
        database = database_of(server)
        name = (
            source_for(database, {name: s.digest for name, s in catalogue.sources.items()}) or database.name
        )
        earlier, remembered = catalogue.sources.get(name), change.local.meta.get("queries", {})
        queries: GraphQueries = (remembered.get(name, {}) if earlier else {}) | given
        ((total,),) = [page["n"] for page in server.pages("MATCH ()-[r]->() RETURN count(r) AS n")]
        with state.reporter.task("Reading from Neo4j", total) as advance:
            contents = read_server(server.pages, queries.get("edges"), queries.get("text"), advance)
    if queries or name in remembered:
        change.local.meta["queries"] = remembered | {name: queries}
    if any(queries.values()) and not given:
        contents.notes.append("it was read with the queries that you gave before")
    digest = f"{database.id}:{frame_digest(contents.edges)}{frame_digest(contents.chunks)}"
    outcome = Outcome(Source(name, None, "graph", digest=digest))
    if earlier and earlier.digest == digest:
        outcome = Outcome(earlier, "unchanged")
    intake.outcomes.append(outcome)
    intake.add_graph(outcome, contents)
