"""ArcadeDB's Bolt server, on private copies of the projection, for one user who may only read."""

import json
import secrets
from typing import Any

import jpype

from kg.errors import InputError
from kg.store.arcade.jvm.runtime import arcade, java

_READERS = {"access": [], "types": {"*": {"access": ["readRecord"]}}, "resultSetLimit": -1, "readTimeout": -1}


class Server:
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

    def retire(self, database: str) -> bool:
        """Close a database, unless a query still runs on it."""
        if any(query.getDatabase() == database for query in self._server.getRunningQueries().getRunning()):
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
        if not late:
            return False
        executor = arcade("bolt.BoltNetworkExecutor")
        connection_id = executor.class_.getDeclaredField("connectionId")
        connection_id.setAccessible(True)
        return any(
            isinstance(thread, executor)
            and connection_id.get(thread) in late
            and any(frame.getClassName().startswith("com.arcadedb.query.") for frame in stack)
            for thread, stack in java("lang.Thread").getAllStackTraces().items()
        )
