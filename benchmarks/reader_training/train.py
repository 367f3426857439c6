"""One pass over a file of lessons. This needs PyTorch, which kg itself does not."""

import json
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch.nn import functional

from benchmarks.reader_training.network import FROZEN, Network, pretrained
from kg.scoring.entailment.packing import packs

_STEP_TOKENS = 1100
_WARM_UP = 40  # steps

Example = tuple[str, list[torch.Tensor], torch.Tensor]


def _steps(lessons: Path, tokenizer: Tokenizer) -> Iterator[list[Example]]:
    examples = []
    for lesson in map(json.loads, lessons.read_text(encoding="utf-8").splitlines()):
        labels = torch.tensor(list(lesson["claims"].values()))
        for pack in packs(tokenizer, lesson["passage"], list(lesson["claims"])):
            examples.append((lesson["set"], list(map(torch.from_numpy, pack)), labels[: len(pack.heads)]))
            labels = labels[len(pack.heads) :]
    random.Random(0).shuffle(examples)
    step: list[Example] = []
    for example in examples:
        step.append(example)
        if sum(len(pack[0]) for _, pack, _ in step) >= _STEP_TOKENS:
            yield step
            step = []


def _optimiser(network: Network) -> torch.optim.Optimizer:
    network.requires_grad_(False)
    slow = [
        p for part in (*network.layers[FROZEN:], network.pool, network.classifier) for p in part.parameters()
    ]
    for parameter in (*slow, network.marks.weight):
        parameter.requires_grad_(True)
    groups = [{"params": slow, "speed": 1}, {"params": [network.marks.weight], "speed": 10}]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def train(lessons: Path, weights: Path, start: Path | None, rate: float, last_rate: float) -> None:
    """Train from `start`, or from the published model. The rate holds for half the pass and then falls."""
    network, tokenizer = pretrained()
    if start:
        network.load_state_dict(torch.load(start))
    optimiser, steps = _optimiser(network), list(_steps(lessons, tokenizer))
    right = defaultdict(list)
    for number, step in enumerate(steps, 1):
        left = min(1, 1.6 * (1 - number / len(steps)))
        for group in optimiser.param_groups:
            group["lr"] = group["speed"] * min(number / _WARM_UP, 1) * (last_rate + left * (rate - last_rate))
        with torch.autocast("cpu", torch.bfloat16):
            logits = network([pack for _, pack, _ in step]).float()
        labels = torch.cat([its for _, _, its in step])
        functional.cross_entropy(logits, labels, label_smoothing=0.02).backward()
        torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        names = [name for name, _, its in step for _ in its]
        for name, hit in zip(names, (logits.argmax(1) == labels).tolist(), strict=True):
            right[name].append(hit)
        if number % 50 == 0 or number == len(steps):
            shares = ", ".join(f"{name} {sum(hits) / len(hits):.2f}" for name, hits in sorted(right.items()))
            print(f"step {number} of {len(steps)}, {time.process_time():.0f} s: {shares}", flush=True)
            right.clear()
            torch.save(network.state_dict(), weights.with_suffix(".part"))
            weights.with_suffix(".part").replace(weights)
