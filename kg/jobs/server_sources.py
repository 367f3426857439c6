"""A user's Neo4j server as a source: its address, its name, and how it is known again."""

import os
import re
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from kg.store.neo4j.server import Server


class Database(NamedTuple):
    name: str
    """As a source. It has nothing of the address but its scheme, host and port."""
    id: str
    """The same under every address of the server, and new when the database is made anew."""


def is_address(source: object) -> bool:
    """Whether a source is a Neo4j URI, even a mistyped one, whose password must not be printed as a path."""
    return isinstance(source, str) and bool(re.match(r"(?i)\s*(?:bolt|neo4j)(?:\+\w+)?:", source))


def connected(address: str) -> "closing[Server]":
    from kg.store.neo4j.server import Server

    return closing(Server(address))


def database_of(server: "Server") -> Database:
    address = urlsplit(server.uri.lower())
    named = os.environ.get("NEO4J_DATABASE") or "neo4j"
    ((id,),) = [page["id"] for page in server.pages("CALL db.info() YIELD id RETURN id")]
    return Database(f"{address.scheme}://{address.netloc}" + f"/{named}" * (named != "neo4j"), id)


def source_for(database: Database, digests: Mapping[str, str | None]) -> str | None:
    """Which source came from this database, or else from this address."""
    same = (name for name, digest in digests.items() if (digest or "").startswith(f"{database.id}:"))
    return next(same, database.name if database.name in digests else None)
