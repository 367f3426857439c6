"""A small pretrained sentence encoder, which knows the words that a corpus uses too rarely."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64_hexdigest

from kg import models
from kg.progress import Reporter
from kg.scoring.algebra import Floats, unit_rows

MINILM = "Xenova/all-MiniLM-L6-v2"
ENCODER = models.HubModel(
    MINILM, "751bff37182d3f1213fa05d7196b954e230abad9", ("onnx/model_quantized.onnx", "tokenizer.json"), 23
)
_BATCH, _MOST_PIECES = 128, 64


class Encoder:
    """all-MiniLM-L6-v2 from Hugging Face, or a copy of it in a folder. Nothing is loaded until it is used."""

    def __init__(self, source: str, threads: int, reporter: Reporter) -> None:
        self._source, self._threads, self._reporter = source, threads, reporter
        self.identity = xxh3_64_hexdigest(f"{source} {ENCODER.revision}".encode())

    def encode(self, texts: Sequence[str]) -> Floats:
        """Unit vectors. A quantised network scales by the batch, so they vary a little with it."""
        session, tokeniser = self._loaded
        pieces = [list(tokeniser.encode(text).ids)[:_MOST_PIECES] for text in texts]
        by_length = defaultdict(list)  # texts of one length need no padding
        for place, row in enumerate(pieces):
            by_length[len(row)].append(place)
        vectors = np.empty((len(texts), session.get_outputs()[0].shape[-1]), dtype=np.float32)
        for places in by_length.values():
            for first in range(0, len(places), _BATCH):
                batch = places[first : first + _BATCH]
                ids = np.array([pieces[place] for place in batch], dtype=np.int64)
                inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
                vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
        return unit_rows(vectors)

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        folder = None if self._source == MINILM else Path(self._source)
        network, words = ENCODER.paths(self._reporter, folder)
        return models.session(network, self._threads), models.tokeniser(words)
