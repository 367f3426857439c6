"""Fitting the network of `plausibility`: AdamW on the cross-entropy, with dropout.

scikit-learn's network has no dropout, which matters with labels as few and as noisy as these.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from kg.scoring.plausibility.model import MIRROR, READINGS, Model

UNITS, EPOCHS, BATCH = 256, 7, 256
RATE, DECAY, DROPOUT = 0.002, 0.2, 0.25
WHOLE = 3  # times that the first and largest corpus is shown in an epoch


def fit(pairs: pl.DataFrame, features: np.ndarray, names: list[str]) -> Model:
    """`pairs` have a `reading` and a `corpus`. Each is shown one way round or the other, at random."""
    rng, width, classes = np.random.default_rng(0), 2 * len(names), len(READINGS)
    forward = pairs["reading"].replace_strict(READINGS, range(classes)).to_numpy()
    labels = np.column_stack([forward, np.take(MIRROR, forward)])
    # Every corpus gets the same mix of readings, so that its size and topic say nothing of the answer.
    overall, local = (
        pl.len().over("reading") / pl.len(),
        pl.len().over("corpus", "reading") / pl.len().over("corpus"),
    )
    weights = pairs.select((overall / local).cast(pl.Float32)).to_numpy()
    layers = [
        rng.standard_normal((width, UNITS), np.float32) / width**0.5,
        np.zeros(UNITS, np.float32),
        rng.standard_normal((UNITS, classes), np.float32) / UNITS**0.5,
        np.zeros(classes, np.float32),
    ]
    sample = features[::7].astype(np.float64)
    centre, scale = (
        value.astype(np.float32) for value in (sample.mean(axis=(0, 1)), sample.std(axis=(0, 1)) + 1e-3)
    )
    model = Model(np.array(names), centre, scale, *layers)
    masks = (rng.random((16 * BATCH, width + UNITS)) > DROPOUT) / np.float32(1 - DROPOUT)
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    shown = np.repeat(np.arange(pairs.height), np.where(pairs["corpus"] == 0, WHOLE, 1))
    order = np.concatenate([rng.permutation(shown) for _ in range(EPOCHS)])
    batches = order[: len(order) // BATCH * BATCH].reshape(-1, BATCH)
    for step, rows in enumerate(batches, 1):
        side, mask = rng.integers(2, size=BATCH), masks[rng.integers(15 * BATCH) :][:BATCH]
        inputs = np.hstack([model.standard(features[rows, first]) for first in (side, 1 - side)])
        gradients = _gradients(
            layers, inputs * mask[:, :width], mask[:, width:], labels[rows, side], weights[rows]
        )
        rate = RATE * min(step / 100, 1) * (1 - step / len(batches))
        for layer, gradient, (mean, square) in zip(layers, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-7) + DECAY * layer)
    # Taking out how common each reading was here leaves the priors to `model.PRIORS`.
    shares = np.bincount(labels.ravel()) / labels.size
    return replace(model, hidden=layers[0].astype(np.float16), output_bias=layers[3] - np.log(shares))


def _gradients(
    layers: list[np.ndarray], inputs: np.ndarray, mask: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> list[np.ndarray]:
    hidden = inputs @ layers[0] + layers[1]
    gate = (hidden > 0) * mask
    hidden *= gate
    logits = hidden @ layers[2] + layers[3]
    error = np.exp(logits - logits.max(axis=1, keepdims=True))
    error /= error.sum(axis=1, keepdims=True)
    error[np.arange(BATCH), labels] -= 1
    error *= weights / BATCH
    inner = error @ layers[2].T * gate
    return [inputs.T @ inner, inner.sum(axis=0), hidden.T @ error, error.sum(axis=0)]
