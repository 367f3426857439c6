"""The network that reads a pair's features, and the odds that turn its readings into a plausibility.

`python -m benchmarks.plausibility_training` rebuilds its weights.
"""

from dataclasses import dataclass, fields
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from kg.scoring.formulas import Floats

PATH = Path(__file__).with_name("model.npz")

READINGS = ("is_a", "is_a reversed", "part_of", "part_of reversed", "synonym", "siblings", "unrelated")
MIRROR = [1, 0, 3, 2, 4, 5, 6]
"""What each reading becomes when the terms change places."""

# Among the triples that claim a relation, how common each reading is taken to be before any evidence.
# They were chosen on the training and development sets.
PRIORS = {
    "is_a": (1, 0.15, 0.2, 0.02, 0.02, 0.12, 0.8),
    "part_of": (0.13, 0.02, 1, 0.1, 0.02, 0.05, 1.6),
    "synonym": (0.15, 0.15, 0.02, 0.02, 1, 0.05, 0.8),
}


@dataclass(frozen=True)
class Model:
    """One hidden layer, over the features of the subject and then those of the object."""

    features: NDArray[np.str_]
    centre: Floats
    scale: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    @cached_property
    def digest(self) -> str:
        """Changes with whatever can change a plausibility, besides the text."""
        files = [PATH.with_name("cues.toml"), *sorted(PATH.parent.glob("background-*.npz"))]
        cues = b"".join(file.read_bytes() for file in files)
        return xxh3_64_hexdigest(
            b"".join([cues, repr(PRIORS).encode(), *(getattr(self, f.name).tobytes() for f in fields(self))])
        )

    def likelihoods(self, subjects: NDArray[np.floating], objects: NDArray[np.floating]) -> Floats:
        """For each pair, the probability of each of `READINGS` if all were equally common."""
        x, y = (self.standard(side.astype(np.float64)) for side in (subjects, objects))
        logits = (self._logits(np.hstack([x, y])) + self._logits(np.hstack([y, x]))[:, MIRROR]) / 2
        return _shares(np.exp(logits - logits.max(axis=1, keepdims=True)))

    def standard(self, features: NDArray[np.floating]) -> NDArray[np.floating]:
        # The clip keeps a corpus unlike any in training from driving the network to extremes.
        return np.clip((features - self.centre) / self.scale, -6, 6)

    def _logits(self, inputs: NDArray[np.floating]) -> Floats:
        return np.maximum(inputs @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias


def posteriors(likelihoods: Floats, relation: str) -> Floats:
    """The probability of each of `READINGS`, for triples that claim `relation`."""
    return _shares(likelihoods * PRIORS[relation])


def _shares(odds: Floats) -> Floats:
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@cache
def shipped_model() -> Model:
    with np.load(PATH) as arrays:
        return Model(**arrays)
