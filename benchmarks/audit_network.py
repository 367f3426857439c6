"""Fitting a `Perceptron`: AdamW on the cross-entropy, with dropout."""

import numpy as np

from kg.scoring.fit.network import Perceptron

BATCH, RATE = 512, 0.003


def train(
    inputs: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    units: list[int],
    steps: int,
    dropout: float,
    decay: float,
    seed: int = 0,
) -> Perceptron:
    """Rows are drawn in proportion to their `weights`. The last of `units` counts the classes besides 0,
    whose logit is fixed at 0."""
    random = np.random.default_rng(seed)
    sample = inputs[random.integers(len(inputs), size=20_000)].astype(np.float32)
    arrays = [sample.mean(axis=0), sample.std(axis=0) + 0.02]
    for fan_in, fan_out in zip([inputs.shape[1], *units], units, strict=False):
        arrays += [
            random.standard_normal((fan_in, fan_out), np.float32) / fan_in**0.5,
            np.zeros(fan_out, np.float32),
        ]
    network, layers = Perceptron(arrays), arrays[2:]
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    masks = (random.random((16 * BATCH, inputs.shape[1])) > dropout) / np.float32(1 - dropout)
    for step, rows in enumerate(random.choice(len(inputs), (steps, BATCH), p=weights / weights.sum()), 1):
        values = [
            network.standard(inputs[rows].astype(np.float32)) * masks[random.integers(15 * BATCH) :][:BATCH]
        ]
        for at in range(0, len(layers), 2):
            values.append(values[-1] @ layers[at] + layers[at + 1])
            if at + 2 < len(layers):
                np.maximum(values[-1], 0, out=values[-1])
        odds = np.exp(values.pop().clip(-30, 30))
        error = (
            odds / (1 + odds.sum(axis=1, keepdims=True)) - (labels[rows, None] == np.arange(1, units[-1] + 1))
        ) / BATCH
        rate = RATE * min(step / 50, 1) * (1 - step / steps)
        for at in range(len(layers) - 2, -1, -2):
            seen = values.pop()
            gradients = seen.T @ error, error.sum(axis=0)
            if at:
                error = error @ layers[at].T * (seen > 0)
            for layer, gradient, (mean, square) in zip(layers[at:], gradients, moments[at:], strict=False):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square) + 1e-20
                layer -= rate * (mean / (np.sqrt(square) + 1e-7) + (decay if layer.ndim > 1 else 0) * layer)
    return network
