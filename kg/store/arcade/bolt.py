"""Keeping a Bolt server up to date, and up."""

import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event, Lock, Thread
from time import monotonic

from filelock import FileLock

from kg.errors import KgError, StoreError
from kg.store.arcade.child import Child
from kg.store.arcade.engine import Engine
from kg.store.arcade.projection import is_whole, sweep_servers
from kg.store.arcade.startup import startup_options

_POLL_SECONDS = 0.25
# How long past the time limit the engine has to stop a query itself, before the server is restarted.
_GRACE_SECONDS = 2
# The server holds a connection still while it moves it to a new revision.
_SOCKETS = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.net", "sun.nio.ch")]


class BoltServer:
    """Serves the latest revision from `__enter__` to `__exit__`. `port` is the one in use, if 0 was asked."""

    def __init__(
        self,
        engine: Engine,
        address: tuple[str, int],
        account: tuple[str, str],
        timeout: float,
        warn: Callable[[str], None],
    ) -> None:
        self._host, self.port = address
        self._engine, self._account, self._timeout, self._warn = engine, account, timeout, warn
        self._stopping = Event()
        self._lock = Lock()
        self._outdated: dict[str, float] = {}  # each database, and when its last transaction must end

    def __enter__(self) -> "BoltServer":
        with ExitStack() as stack:
            self._root = stack.enter_context(self._private_folder())
            self._served, self._database = self._copy()
            self._start()
            stack.callback(lambda: self._child.close())
            # A long rebuild must not delay the time limit, so each has a thread.
            for step in (self._follow, self._guard):
                thread = Thread(target=self._repeat, args=[step], daemon=True)
                thread.start()
                stack.callback(thread.join)
            stack.callback(self._stopping.set)
            self._resources = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def _start(self) -> None:
        # The server would otherwise find the last run's accounts.
        shutil.rmtree(self._root / "config", ignore_errors=True)
        limit = f"-Darcadedb.command.timeout={max(1, round(self._timeout * 1000))}"
        self._child = Child([*startup_options(brief=False), *_SOCKETS, limit])
        try:
            self.port = self._child.call(
                "server.start", str(self._root), self._database, self._host, self.port, *self._account
            )
        except KgError:
            self._child.close()
            raise

    def _repeat(self, step: Callable[[], None]) -> None:
        failure, pause = "", _POLL_SECONDS
        while not self._stopping.wait(pause):
            try:
                step()
                failure, pause = "", _POLL_SECONDS
            except (KgError, OSError) as error:
                if str(error) != failure:
                    self._warn(f"Bolt: {error}")
                failure, pause = str(error), min(2 * pause, 30)

    def _guard(self) -> None:
        with self._lock:
            if not self._child.alive:
                self._warn("Bolt: the engine ran out of memory or was killed, so the server restarts.")
            elif self._child.call(
                "server.overruns", self._timeout + _GRACE_SECONDS, timeout=self._timeout + 10
            ):
                self._warn(
                    f"Bolt: a query ignored the time limit of {self._timeout:g} s, so the server restarts."
                )
            else:
                return
            self._child.close()
            self._start()

    def _follow(self) -> None:
        if self._engine.projection.wanted() != self._served:
            served, database = self._copy()
            with self._lock:
                self._outdated[self._database] = monotonic() + self._timeout + 2 * _GRACE_SECONDS
                self._served, self._database = served, database
                if self._child.alive:
                    self._child.call("server.switch", database)
        with self._lock:
            for name, deadline in list(self._outdated.items()):
                if self._child.alive and self._child.call("server.retire", name, monotonic() > deadline):
                    del self._outdated[name]
                    shutil.rmtree(self._root / "databases" / name)

    def _copy(self) -> tuple[Path, str]:
        """Copy the projection, since the driver's transactions need a database that is open for writing."""
        name, draft = f"kg{uuid.uuid4().hex[:8]}", self._root / "draft"
        while True:
            with self._engine.child() as child:
                path = self._engine.projection.current(child)
            shutil.rmtree(draft, ignore_errors=True)
            with suppress(OSError):
                shutil.copytree(path, draft)
            if is_whole(draft):
                break
            if is_whole(path):
                raise StoreError(f"Cannot copy the graph to {self._root}. Is the disk full?")
        (self._root / "databases").mkdir(exist_ok=True)
        (draft / "database").rename(self._root / "databases" / name)
        shutil.rmtree(draft)
        return path, name

    @contextmanager
    def _private_folder(self) -> Iterator[Path]:
        projection = self._engine.projection
        with ExitStack() as stack:
            with projection.locked():
                sweep_servers(projection.folder)
                root = projection.folder / f"server-{uuid.uuid4().hex}"
                root.mkdir(mode=0o700)
                stack.callback(shutil.rmtree, root, ignore_errors=True)
                stack.enter_context(FileLock(root / "lock", thread_local=False))
            yield root
