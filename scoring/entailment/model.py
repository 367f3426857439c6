"""The small model in the package, which reads English. `benchmarks/reader_training` makes it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kg.errors import StoreError
from kg.files import zstd
from kg.scoring.entailment.packing import packs

NETWORK = Path(__file__).with_name("network.onnx.zst")
_loading = Lock()


@cache
def digest() -> str:
    """Changes with the weights. A zstd file ends in the checksum of its content."""
    try:
        with NETWORK.open("rb") as file:
            return f"{file.seek(-4, 2)}-{file.read().hex()}"
    except OSError as error:
        raise _damaged() from error


def read(passages: Sequence[str], claims: Sequence[str]) -> NDArray[np.float32]:
    """For each passage and its claim, the probabilities of stated, denied and not stated.

    A claim is a sentence, or what `wording.claim_of` makes of a triple. A passage that is given with
    several claims is encoded once. It uses one core, and may be called from several threads.
    """
    with _loading:
        network, tokenizer = _loaded()
    readings, rows_of = np.empty((len(claims), 3), np.float32), defaultdict(list)
    for row, passage in enumerate(passages):
        rows_of[passage].append(row)
    for passage, rows in rows_of.items():
        inputs = packs(tokenizer, passage, [claims[row] for row in rows])
        readings[rows] = np.concatenate([network.run(None, pack._asdict())[0] for pack in inputs])
    return readings


@cache
def _loaded() -> tuple[Any, Any]:
    from kg.models import session, tokeniser

    try:
        graph = zstd.decompress(NETWORK.read_bytes())
    except (OSError, EOFError, zstd.ZstdError) as error:
        raise _damaged() from error
    return session(graph, threads=1), tokeniser(NETWORK.with_name("tokenizer.json"))


def _damaged() -> StoreError:
    return StoreError(f"The model that reads text, {NETWORK}, is missing or damaged. Install kg again.")
