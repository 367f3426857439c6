"""The parent's end of a JVM process."""

import os
import pickle
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Sequence
from contextlib import suppress
from threading import Event, Timer
from typing import IO, Any

from kg.errors import InputError, KgError, StoreError

# These would change the JVM's options or the engine's guards, or are secrets that it has no use for.
_WITHHELD = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH", "ARCADEDB", "NEO4J_", "KG_")


class Child:
    """A process that runs the methods of `kg.store.arcade.jvm`, for one thread at a time.

    Some queries never look at the engine's own deadline, so killing it is the only sure way to stop one.
    """

    def __init__(self, options: Sequence[str]) -> None:
        environment = {
            name: value for name, value in os.environ.items() if not name.upper().startswith(_WITHHELD)
        }
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "kg.store.arcade.jvm", *options],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._output,
            env={**environment, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            start_new_session=True,
        )
        self.close = weakref.finalize(self, _end, self._process, self._output)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        """End the process from any thread; a call in progress fails."""
        self._process.kill()

    def call(self, method: str, *arguments: object, timeout: float | None = None) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        expired = Event()

        def expire() -> None:
            expired.set()
            self.kill()

        timer = Timer(timeout or 0, expire)
        try:
            if timeout is not None:
                timer.start()
            requests.write(pickle.dumps((method, arguments)))
            requests.flush()
            reply = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.kill()
            self._process.wait()
            if expired.is_set():
                raise InputError(
                    f"The query reached its time limit of {timeout:g} s. Narrow it, or raise --timeout."
                ) from None
            raise self._cause_of_death() from None
        except BaseException:
            # After Ctrl-C, the reply to this call would be taken for that of the next.
            self.close()
            raise
        finally:
            timer.cancel()
        if expired.is_set():
            self.close()
        if isinstance(reply, KgError):
            raise reply
        return reply

    def _cause_of_death(self) -> KgError:
        self._output.seek(0)
        output = self._output.read().decode(errors="replace").strip()
        if "OutOfMemoryError" in output:
            return InputError("The query ran out of memory. Narrow it, or add a LIMIT.")
        last_words = output.rpartition("\n")[2] or f"exit status {self._process.returncode}"
        return StoreError(f"The Cypher engine stopped ({last_words}). The workspace is unharmed; try again.")


def _end(process: subprocess.Popen[bytes], output: IO[bytes]) -> None:
    process.kill()
    with suppress(OSError), output, process:
        pass
