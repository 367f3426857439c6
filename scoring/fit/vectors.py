"""The sentence encoder behind a cache, so that an edit costs only its own texts."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

from kg.scoring.fit.products import SCALE, Vectors
from kg.scoring.measure import Resources
from kg.scoring.thesaurus.encoder import MINILM, Encoder

_STEP = 16_384  # texts that an interrupt may lose


class CachedEncoder:
    """An `Encode`. Vectors are kept under the hashes of their texts."""

    def __init__(self, resources: Resources) -> None:
        self._reporter = resources.reporter
        self._encoder = Encoder(resources.encoder or MINILM, resources.threads, resources.reporter)
        self.identity = self._encoder.identity
        self._cache = resources.cache.keyed("vectors", self.identity)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        keys = pl.Series("key", [xxh3_64_intdigest(text.encode()) for text in texts], pl.UInt64)
        kept = self._cache.rows()
        known = [] if kept is None else [kept.filter(pl.col("key").is_in(keys.implode()))]
        del kept
        new = keys.is_first_distinct() & ~keys.is_in(
            pl.concat([keys.clear(), *(k["key"] for k in known)]).implode()
        )
        places = new.arg_true()
        if len(places):
            with self._reporter.task("Reading labels and definitions", len(places)) as advance:
                for first in range(0, len(places), _STEP):
                    some = places.slice(first, _STEP)
                    vectors = self._encoder.encode([texts[place] for place in some])
                    small = (vectors * SCALE).round().clip(-127, 127).astype(np.int8)
                    known.append(pl.DataFrame({"key": keys.gather(some), "vector": small}))
                    self._cache.append(known[-1])
                    advance(len(some))
        rows = pl.concat(known).unique("key", keep="first")
        found = keys.to_frame().join(rows, on="key", how="left", maintain_order="left")
        return found["vector"].to_numpy(writable=True)
