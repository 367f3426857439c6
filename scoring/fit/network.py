"""The small networks that weigh the signals. `python -m benchmarks.audit_training` rebuilds their weights."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

Reals = NDArray[np.float32]

WEIGHTS = Path(__file__).with_name("weights.npz")


@dataclass(frozen=True)
class Perceptron:
    """Rectified layers. `arrays` are the inputs' centre and scale, then each layer and its bias."""

    arrays: list[Reals]

    def standard(self, inputs: Reals) -> Reals:
        # The clip keeps an ontology unlike any in training from driving the network to extremes.
        scaled = inputs - self.arrays[0]
        scaled /= self.arrays[1]
        return scaled.clip(-6, 6, out=scaled)

    def logits(self, inputs: Reals) -> Reals:
        values = self.standard(inputs)
        for at in range(2, len(self.arrays), 2):
            values = (np.maximum(values, 0, out=values) if at > 2 else values) @ self.arrays[at]
            values += self.arrays[at + 1]
        return values


@dataclass(frozen=True)
class Networks:
    ranker: Perceptron
    """From the signals of a child and a place, the log odds that the child belongs right there."""
    judges: list[Perceptron]
    """From an axiom's signals and its rivals, the log odds of a wrong parent, direction and relation."""

    def odds(self, seen: Reals) -> Reals:
        """For each axiom, the odds of each fault against its being right."""
        return np.asarray(
            np.exp(np.mean([judge.logits(seen) for judge in self.judges], axis=0).clip(-25, 25))
        )

    def save(self, path: Path) -> None:
        each = enumerate([self.ranker, *self.judges])
        arrays = {f"{n}_{at}": array for n, network in each for at, array in enumerate(network.arrays)}
        np.savez_compressed(path, allow_pickle=False, **{k: a.astype(np.float16) for k, a in arrays.items()})


@cache
def weights_digest() -> str:
    return xxh3_64_hexdigest(WEIGHTS.read_bytes())


@cache
def load_networks(path: Path = WEIGHTS) -> Networks:
    networks: dict[str, list[Reals]] = {}
    with np.load(path) as arrays:
        for name in arrays.files:
            networks.setdefault(name.split("_")[0], []).append(arrays[name].astype(np.float32))
    ranker, *judges = map(Perceptron, networks.values())
    return Networks(ranker, judges)
