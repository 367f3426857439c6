"""The connection: credentials, retries, and the driver's errors as kg's."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any, Protocol, TypeVar

import neo4j
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from kg.errors import InputError, StoreError

# Long enough for a cluster to elect a leader.
RETRY_SECONDS = 15
PAGE_ROWS = 5000

_FORBIDDEN = (
    "Neo.ClientError.Security.Forbidden",
    "Neo.ClientError.General.ForbiddenOnReadOnlyDatabase",
    "Neo.ClientError.General.WriteOnReadOnlyAccessDatabase",
)

T = TypeVar("T")

# Without a handler, Python would print each of the driver's retries.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Run(Protocol):
    """Runs one statement and returns its rows."""

    def __call__(self, query: str, /, **parameters: Any) -> list[list[Any]]: ...


class Server:
    def __init__(self, uri: str) -> None:
        if "@" in uri or "password" in uri.lower():
            raise InputError(
                "Leave the user and password out of the Neo4j URI, and set NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        self.uri = uri.strip()
        self._user = os.environ.get("NEO4J_USERNAME") or "neo4j"
        self._database = os.environ.get("NEO4J_DATABASE") or None
        password = os.environ.get("NEO4J_PASSWORD")
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        malformed = InputError(f"{uri!r} is not a Neo4j URI. Write bolt://localhost:7687 or neo4j+s://HOST.")
        if not self.uri.lower().startswith(("bolt", "neo4j")):
            raise malformed
        with ExitStack() as on_failure:
            try:
                self._driver = neo4j.GraphDatabase.driver(
                    self.uri,
                    auth=(self._user, password) if password else None,
                    connection_timeout=10,
                    max_transaction_retry_time=RETRY_SECONDS,
                    notifications_min_severity="OFF",
                    telemetry_disabled=True,
                )
                on_failure.callback(self.close)
                self.attempt("RETURN 1")
            except (ConfigurationError, ValueError):
                raise malformed from None
            on_failure.pop_all()

    @property
    def account(self) -> str:
        return f"{self._user} {self.uri} {self._database}"

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def session(self, access: str = neo4j.WRITE_ACCESS, **options: Any) -> Iterator[neo4j.Session]:
        try:
            with self._driver.session(
                database=self._database,
                default_access_mode=access,
                bookmark_manager=self._bookmarks,
                **options,
            ) as session:
                yield session
        except (Neo4jError, DriverError) as error:
            raise StoreError(self._explain(error)) from error

    def transact(self, work: Callable[[Run], T]) -> T:
        """Do `work` in one transaction, and again after a deadlock or a lost connection."""
        with self.session() as session:
            return session.execute_write(lambda tx: work(lambda query, /, **p: tx.run(query, p).values()))

    def run(self, query: str, /, **parameters: Any) -> list[list[Any]]:
        """Run one statement in a transaction of its own."""
        return self.transact(lambda run: run(query, **parameters))

    def attempt(self, query: str, /, **parameters: Any) -> None:
        """Run one statement with no retry, so that a server that is down is reported at once."""
        with self.session() as session:
            session.run(query, parameters).consume()

    def pages(self, query: str, /, **parameters: Any) -> Iterator[dict[str, Sequence[Any]]]:
        """The rows of a query, a page at a time and by column. The server refuses one that would write."""
        with self.session(neo4j.READ_ACCESS, fetch_size=PAGE_ROWS) as session:
            result = session.run(query, parameters)
            keys, records = result.keys(), iter(result)
            # A record's own iterator looks at each value in Python.
            while rows := [tuple.__iter__(record) for record in islice(records, PAGE_ROWS)]:
                yield dict(zip(keys, zip(*rows, strict=True), strict=True))

    def position(self) -> str:
        """A token that changes whenever anyone commits to the database."""
        with self.session() as session:
            session.execute_write(lambda tx: tx.run("MATCH (m:KgMeta) RETURN count(m)").consume())
            return " ".join(sorted(session.last_bookmarks().raw_values))

    def _explain(self, error: Neo4jError | DriverError) -> str:
        if isinstance(error, AuthError):
            return (
                f"Neo4j at {self.uri} refused the login of user {self._user!r}. "
                "Check NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        if not isinstance(error, Neo4jError):
            cause = str(error).partition("\n")[0].rstrip(":.")
            return f"Cannot reach Neo4j at {self.uri}: {cause}. Check that it is running, and run this again."
        if error.code == "Neo.ClientError.Database.DatabaseNotFound":
            return f"Neo4j at {self.uri} has no database {self._database or 'neo4j'!r}. Check NEO4J_DATABASE."
        if error.code in _FORBIDDEN:
            return (
                f"Neo4j at {self.uri} does not let user {self._user!r} do this: {error.message} "
                "Set NEO4J_USERNAME and NEO4J_PASSWORD to a user who may, and check the database."
            )
        return f"Neo4j at {self.uri} answered: {error.message}"
