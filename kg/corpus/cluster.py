"""Running the per-segment functions on a Dask cluster whose workers share the workspace's folder."""

import pickle
import re
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TypeVar

from xxhash import xxh3_128_hexdigest

import kg
from kg.errors import InputError, ServiceError

CONNECT_SECONDS = 10.0
"""How long the scheduler, and then a first worker, may take to appear."""
DESERTED_SECONDS = 60.0
"""How long a job waits for a worker to come back, once all are gone."""
_SHARED_BYTES = 1 << 16
_KEPT = "Nothing was changed in the workspace."

_Result = TypeVar("_Result")


@contextmanager
def cluster_executor(address: str, workspace: Path) -> Iterator["ClusterExecutor"]:
    """Connect to a scheduler, and check that its workers run this kg and see `workspace`."""
    try:
        import dask
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Install kg with the extra `dask`.") from None
    # Dask leaves a client with a malformed address half open, and can then hang when it is collected.
    shape = re.fullmatch(r"(?:(?:tcp|tls|wss?)://)?(?:[\w.-]+|\[[\w:.%]+\]):([0-9]{1,5})", address)
    if shape is None or not 0 < int(shape[1]) < 1 << 16:
        raise InputError("A scheduler's address reads tcp://HOST:PORT or tls://HOST:PORT.")
    with ExitStack() as stack:
        # A batch of documents is large by design.
        stack.enter_context(dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}))
        try:
            client = stack.enter_context(Client(address, timeout=CONNECT_SECONDS, set_as_default=False))
        except OSError as error:
            raise ServiceError(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
            ) from error
        _check_workers(client, address, workspace)
        executor = ClusterExecutor(client, address)
        stack.callback(executor.shutdown)
        yield executor


class ClusterExecutor(Executor):
    """Unlike Dask's own executor, it sends a large argument once, and fails when the cluster is gone.

    Arguments travel pickled, so the scheduler never opens a segment. A large one is a task of its own
    and is not scattered, so the scheduler can make it again for the successor of a worker that died.
    """

    def __init__(self, client: Any, address: str) -> None:
        self.threads: int = sum(client.nthreads().values())
        """How many tasks the cluster can run at once."""
        self._client, self._address = client, address
        self._shared: dict[str, Any] = {}
        self._tasks: dict[Future[Any], Any] = {}
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, fn: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        if self._client.status != "running":
            raise self._lost()
        parts: list[Any] = [pickle.dumps(part, 5) for part in (partial(fn, **kwargs), *args)]
        earlier, shared = self._shared, {}
        for place, part in enumerate(parts):
            if len(part) >= _SHARED_BYTES:
                key = f"argument-{xxh3_128_hexdigest(part)}"
                task = earlier[key] if key in earlier else self._client.submit(bytes, part, key=key)
                parts[place] = shared[key] = task
        self._shared = shared
        future: Future[_Result] = Future()
        task = self._tasks[future] = self._client.submit(_call, *parts, pure=False)
        # Dask cancels a task once nothing refers to it.
        future.add_done_callback(lambda done: self._tasks.pop(done).release())
        task.add_done_callback(partial(self._settle, future))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()
        for future in list(self._tasks):
            future.cancel()

    def _settle(self, future: Future[Any], task: Any) -> None:
        from distributed import KilledWorker

        try:
            result = task.result()
        except KilledWorker:
            advice = "Give the workers more memory or fewer threads."
            _fail(future, ServiceError(f"One task killed several Dask workers in turn. {advice} {_KEPT}"))
        except CancelledError:
            _fail(future, self._lost())
        except Exception as error:
            _fail(future, error if self._client.status == "running" else self._lost())
        else:
            with suppress(InvalidStateError):
                future.set_result(result)

    def _watch(self) -> None:
        """Dask would wait for ever for a worker to come back."""
        staffed = time.monotonic()
        while not self._closed.wait(1):
            with suppress(Exception):  # the scheduler is gone, which Dask reports through the tasks
                if not self._tasks or self._client.nthreads():
                    staffed = time.monotonic()
            if time.monotonic() - staffed > DESERTED_SECONDS:
                for future in list(self._tasks):
                    _fail(future, ServiceError(f"All the workers of {self._address} are gone. {_KEPT}"))

    def _lost(self) -> ServiceError:
        return ServiceError(f"The connection to the Dask scheduler at {self._address} was lost. {_KEPT}")


def _fail(future: Future[Any], error: BaseException) -> None:
    with suppress(InvalidStateError):
        future.set_exception(error)


def _call(function: bytes, *arguments: bytes) -> Any:
    return pickle.loads(function)(*map(pickle.loads, arguments))


def _check_workers(client: Any, address: str, workspace: Path) -> None:
    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except TimeoutError:
        raise ServiceError(
            f"The Dask scheduler at {address} has no workers. Start some with `dask worker {address}`."
        ) from None

    # A local function travels by value, so it also runs where kg is not installed.
    def look(marker: str) -> tuple[str | None, bool]:
        import importlib.util
        import os

        installed = importlib.util.find_spec("kg") and importlib.import_module("kg")
        return getattr(installed, "__version__", None), os.path.exists(marker)

    folder = next(path for path in (workspace, *workspace.parents) if path.is_dir())
    with NamedTemporaryFile(dir=folder, prefix=".cluster-") as marker:
        # A worker that has just died is no reason to stop.
        sights = client.run(look, marker.name, on_error="ignore")
    for worker, (version, sees) in sorted(sights.items()):
        if version != kg.__version__:
            has = f"kg {version}" if version else "no kg"
            raise ServiceError(f"The Dask worker {worker} has {has}. Install kg {kg.__version__} there.")
        if not sees:
            raise ServiceError(
                f"The Dask worker {worker} cannot see {workspace}. Put the workspace in a folder "
                "that every worker mounts at the same path."
            )
