"""A small pretrained sentence encoder, which knows the words that a corpus uses too rarely."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64_hexdigest

from kg.errors import InputError, ServiceError
from kg.progress import Reporter
from kg.scoring.thesaurus.algebra import Floats, unit_rows

MINILM = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_NETWORK, _TOKENISER = "onnx/model_quantized.onnx", "tokenizer.json"
_BATCH, _MOST_PIECES = 128, 64


class Encoder:
    """all-MiniLM-L6-v2 from Hugging Face, or a copy of it in a folder. Nothing is loaded until it is used."""

    def __init__(self, source: str, threads: int, reporter: Reporter) -> None:
        self._source, self._threads, self._reporter = source, threads, reporter
        self.identity = xxh3_64_hexdigest(f"{source} {_REVISION}".encode())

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
        import onnxruntime
        from tokenizers import Tokenizer

        network, words = self._file(_NETWORK), self._file(_TOKENISER)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        onnxruntime.disable_telemetry_events()
        try:
            tokeniser = Tokenizer.from_file(words)
            tokeniser.padding = None
            return onnxruntime.InferenceSession(
                network, options, ["CPUExecutionProvider"]
            ), tokeniser.compile()
        except Exception as error:  # neither library has a narrower base
            raise InputError(f"Cannot load the encoder {self._source}: {error}") from error

    def _file(self, name: str) -> str:
        if self._source != MINILM:
            if not Path(self._source, name).is_file():
                raise InputError(
                    f"{self._source} has no {name}. Give a folder with a copy of {MINILM}, or `none`."
                )
            return str(Path(self._source, name))
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        if isinstance(cached := try_to_load_from_cache(MINILM, name, revision=_REVISION), str):
            return cached
        if name == _NETWORK:
            self._reporter.notice(f"Fetching the encoder {MINILM} (23 MB) from huggingface.co, once.")
        try:
            return str(hf_hub_download(MINILM, name, revision=_REVISION, token=False))
        except Exception as error:  # the hub's own errors, and its HTTP client's
            raise ServiceError(
                f"Could not fetch the encoder {MINILM} from huggingface.co ({type(error).__name__})."
            ) from error
