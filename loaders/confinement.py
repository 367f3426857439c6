"""Running a native reader in a process of its own, with limits on its memory and time.

A small PDF or workbook can ask its reader for gigabytes, in more ways than a look at the file can foresee.
Only Linux enforces the limit on memory. The process stays for a moment, so a folder pays for one start.
"""

import atexit
import os
import pickle
import re
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

_MB = 1 << 20
BASE_MEMORY, MEMORY_PER_BYTE = 512 * _MB, 100
BASE_SECONDS, SECONDS_PER_MB = 30, 30
_IDLE_SECONDS = 2

T = TypeVar("T")


class Exhausted(Exception):
    """The reader passed a limit, or crashed."""


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()
        self._idle: threading.Timer | None = None
        atexit.register(self.stop)

    def ask(self, request: object) -> Any:
        with self._lock:
            if self._idle:
                self._idle.cancel()
            self._process = process = self._process or _started()
            assert process.stdin and process.stdout
            try:
                pickle.dump(request, process.stdin)
                process.stdin.flush()
                reply = pickle.load(process.stdout)
            except BaseException:
                self.stop()
                raise
            self._idle = threading.Timer(_IDLE_SECONDS, self.stop)
            self._idle.daemon = True
            self._idle.start()
            return reply

    def stop(self) -> None:
        with self._lock:
            if process := self._process:
                self._process = None
                with suppress(OSError), process:
                    process.kill()


_worker = _Worker()


def confined(read: Callable[..., T], library: str, content: bytes, *arguments: object) -> T:
    """`read(content, *arguments)`, with memory and time in step with `content`. It may use `library`."""
    memory = BASE_MEMORY + MEMORY_PER_BYTE * len(content)
    seconds = BASE_SECONDS + SECONDS_PER_MB * len(content) // _MB
    result: T
    try:
        result, error = _worker.ask((read, library, (content, *arguments), memory, seconds))
    except (EOFError, OSError, pickle.UnpicklingError):
        raise Exhausted(f"{memory // _MB:,} MB of memory or {seconds:,} seconds") from None
    if error:
        raise error
    return result


def _started() -> subprocess.Popen[bytes]:
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": path, "POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )


def _limit(memory: int | None, seconds: int | None) -> None:
    """Allow this much more than the process has used so far, or lift the limits."""
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds and seconds + round(sum(os.times()[:2]))}
    if sys.platform == "linux":
        (used,) = re.findall(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())
        limits[resource.RLIMIT_DATA] = memory and memory + 1024 * int(used)
    for kind, wanted in limits.items():
        hard = resource.getrlimit(kind)[1]
        allowed = wanted is not None and (hard == resource.RLIM_INFINITY or wanted < hard)
        resource.setrlimit(kind, (wanted or 0 if allowed else hard, hard))


def _serve() -> None:
    # Whatever a library prints must not mix with the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        read, library, arguments, memory, seconds = pickle.load(sys.stdin.buffer)
        reply: tuple[object, Exception | None]
        try:
            import_module(library)
            _limit(memory, seconds)
            reply = read(*arguments), None
        except MemoryError:
            return
        except Exception as error:
            reply = None, error
        _limit(None, None)
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
