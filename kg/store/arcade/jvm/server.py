"""ArcadeDB's Bolt server, on private copies of the projection, for one user who may only read."""

import json
import secrets
import time
from functools import cache
from typing import Any

import jpype

from kg.errors import InputError
from kg.store.arcade.jvm.runtime import arcade, java

_READERS = {"access": [], "types": {"*": {"access": ["readRecord"]}}, "resultSetLimit": -1, "readTimeout": -1}


class BoltService:
    _server: Any

    def start(self, root: str, database: str, host: str, port: int, user: str, password: str) -> int:
        """Serve `root`/databases/`database`, and return the port."""
        settings = arcade("ContextConfiguration")()
        for key, value in {
            "server.rootPath": root,
            "server.rootPassword": secrets.token_urlsafe(32),
            "server.httpIncomingHost": "127.0.0.1",
            "server.httpIncomingPort": "0",
            "server.healthCheck.enabled": "false",
            "serverMetrics": "false",
            "support.autoRegister": "false",
            "bolt.host": host,
            "bolt.port": str(port),
        }.items():
            settings.setValue(f"arcadedb.{key}", value)
        self._server = arcade("server.ArcadeDBServer")(settings)
        self._server.start()
        # ArcadeDB cannot start without its HTTP port. That closes before anyone has a password.
        self._server.getHttpServer().stopService()
        self.switch(database)
        security, document = self._server.getSecurity(), arcade("serializer.json.JSONObject")
        security.saveGroup("*", "readers", document(json.dumps(_READERS)))
        account = {
            "name": user,
            "password": security.encodePassword(password),
            "databases": {"*": ["readers"]},
        }
        security.createUser(document(json.dumps(account)))
        bolt = arcade("bolt.BoltProtocolPlugin")()
        bolt.configure(self._server, settings)
        try:
            bolt.startService()
        except jpype.JException:
            raise InputError(
                f"Cannot listen on port {port} of {host}. Is it in use? Choose another with --bolt-port."
            ) from None
        return int(bolt.getPort())

    def switch(self, database: str) -> None:
        """Send new queries to this database. Permissions hold only if the server opens it by name."""
        self._server.getDatabase(database)
        arcade("GlobalConfiguration").BOLT_DEFAULT_DATABASE.setValue(database)

    def retire(self, database: str, force: bool) -> bool:
        """Close a database if each connection can be moved off it between two transactions, or by `force`."""
        deadline = time.monotonic() + 0.2
        users = _connections()
        while users := [connection for connection in users if not _leaves(connection, database)]:
            if time.monotonic() > deadline:
                break
            time.sleep(0.001)
        if users and not force:
            return False
        opened = self._server.getDatabase(database)
        self._server.removeDatabase(database)
        opened.getEmbedded().close()
        return True

    def overruns(self, seconds: float) -> bool:
        """Whether a query is still computing after `seconds`, as opposed to waiting for its client."""
        ages: dict[str, int] = {}
        for query in self._server.getRunningQueries().getRunning():
            connection, age = query.getConnectionId(), query.getElapsedMillis()
            ages[connection] = min(age, ages.get(connection, age))
        late = {connection for connection, age in ages.items() if age > seconds * 1000}
        return bool(late) and any(
            _field("connectionId").get(connection) in late and not _waits_for_client(connection)
            for connection in _connections()
        )


def _connections() -> list[Any]:
    """Each connection is a thread."""
    threads = java("lang.Thread").getAllStackTraces().keySet()
    return [thread for thread in threads if isinstance(thread, arcade("bolt.BoltNetworkExecutor"))]


@cache
def _field(name: str, owner: str = "com.arcadedb.bolt.BoltNetworkExecutor") -> Any:
    """A private field. ArcadeDB has no public way to see what a connection is doing."""
    field = jpype.JClass(owner).class_.getDeclaredField(name)
    field.setAccessible(True)
    return field


def _waits_for_client(connection: Any) -> bool:
    stack = connection.getStackTrace()
    return not len(stack) or stack[0].getClassName() in ("sun.nio.ch.Net", "sun.nio.ch.SocketDispatcher")


def _leaves(connection: Any, database: str) -> bool:
    """Whether a connection is off `database`. Left alone, it would keep the one that it first used."""
    used = _field("database").get(connection)
    if used is None or used.getName() != database or not connection.isAlive():
        return True
    socket = _field("impl", "java.net.Socket").get(_field("socket").get(connection))
    # A read takes this lock as it ends, so a connection that is seen in one cannot begin a transaction.
    with jpype.synchronized(_field("stateLock", "sun.nio.ch.NioSocketImpl").get(socket)):
        calls = {frame.getMethodName() for frame in connection.getStackTrace()}
        reading = "implRead" in calls and bool(calls & {"tryRead", "park"})
        idle: bool = reading and _field("state").get(connection).name() == "READY"
        if idle:
            _field("database").set(connection, None)
    return idle
