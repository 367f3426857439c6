"""The processes that parse. spaCy holds the GIL, so threads would use one core."""

import os
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager

from kg.corpus.index import Corpus
from kg.errors import ServiceError

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "POLARS_MAX_THREADS"), "1"
)


@contextmanager
def workers(corpus: Corpus, wanted: int) -> Iterator[Executor]:
    """A pool of up to `wanted` processes; where one would do, the corpus's own executor."""
    if min(wanted, corpus.workers) == 1:
        yield corpus.executor
        return
    # Unlike the standard pool, loky does not run the user's script again in each worker.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        min(wanted, corpus.workers), initializer=_end_with, initargs=(os.getpid(),), env=_ONE_THREAD
    )
    try:
        yield pool
    except BrokenExecutor as error:
        raise ServiceError(
            "A parsing process died, perhaps for want of memory. What was parsed is kept: "
            "run the command again, with a lower --jobs."
        ) from error
    finally:
        pool.shutdown(kill_workers=True)


def _end_with(parent: int) -> None:
    """A worker whose parent was killed would wait for ever to hand over its result."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # elsewhere a launcher may stand between the two
        threading.Thread(target=watch, daemon=True).start()
