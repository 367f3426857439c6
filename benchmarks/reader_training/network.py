"""DeBERTa-v3 over packs (see `kg.scoring.entailment.packing`), with no padding and a smaller vocabulary."""

import json
import math
from collections.abc import Sequence

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

BASE = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
REVISION = "262ae02f29173eec1c250f90804dc7edc677dcff"
_PIECES = 48_000  # the commonest of 128,000, which is what fits in the package
FROZEN = 2  # the lowest layers, whose gradients are not worth their time
_WIDTH, _HEADS, _LAYERS, _BUCKETS, _FARTHEST = 384, 6, 12, 256, 1024
_RENAMED = {
    "deberta.embeddings.word_embeddings": "words",
    "deberta.embeddings.LayerNorm": "word_norm",
    "deberta.encoder.rel_embeddings": "distances",
    "deberta.encoder.LayerNorm": "distance_norm",
    "deberta.encoder.layer": "layers",
    "attention.self.query_proj": "query",
    "attention.self.key_proj": "key",
    "attention.self.value_proj": "value",
    "attention.output.dense": "mix",
    "attention.output.LayerNorm": "mix_norm",
    "intermediate.dense": "widen",
    "output.dense": "narrow",
    "output.LayerNorm": "norm",
    "pooler.dense": "pool",
}

Layout = tuple[Tensor, Tensor, Tensor]
"""Of one pack: the bucket of each pair's distance, what each token may not see, and the farthest bucket."""


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(_WIDTH, _WIDTH) for _ in range(4))
        self.widen, self.narrow = nn.Linear(_WIDTH, 4 * _WIDTH), nn.Linear(4 * _WIDTH, _WIDTH)
        self.mix_norm, self.norm = nn.LayerNorm(_WIDTH, 1e-7), nn.LayerNorm(_WIDTH, 1e-7)

    def forward(self, x: Tensor, distances: Tensor, layouts: Sequence[Layout], kept: Tensor | None) -> Tensor:
        scale = (3 * _WIDTH / _HEADS) ** -0.5
        with torch.no_grad():
            far_queries = _by_head(self.query(distances) * scale).transpose(1, 2).contiguous()
            far_keys = _by_head(self.key(distances)).transpose(1, 2).contiguous()
        projected = self.query(x) * scale, self.key(x), self.value(x)
        sizes = [len(buckets) for buckets, _, _ in layouts] if len(layouts) > 1 else None
        parts = zip(*(part.split(sizes) for part in projected), strict=True) if sizes else [projected]
        attended = []
        for part, (buckets, hidden, reach) in zip(parts, layouts, strict=True):
            query, key, value = map(_by_head, part)
            used = slice(_BUCKETS - reach, _BUCKETS + reach + 1)
            scores = (
                query @ key.transpose(1, 2)
                + (query @ far_keys[:, :, used]).gather(2, buckets.expand(_HEADS, -1, -1))
                + (key @ far_queries[:, :, used]).gather(2, buckets.T.expand(_HEADS, -1, -1)).transpose(1, 2)
            )
            weights = (scores + hidden.to(scores.dtype)).softmax(-1)
            attended.append((weights @ value).transpose(0, 1).reshape(-1, _WIDTH))
        mixed = torch.cat(attended)
        if kept is not None:
            x, mixed = x[kept], mixed[kept]
        x = self.mix_norm(x + self.mix(mixed))
        return self.norm(x + self.narrow(functional.gelu(self.widen(x))))


class Network(nn.Module):
    """Gives each claim's logits for stated, denied and not stated."""

    def __init__(self, pieces: int) -> None:
        super().__init__()
        self.words, self.marks = nn.Embedding(pieces, _WIDTH), nn.Embedding(3, _WIDTH, padding_idx=0)
        self.distances = nn.Embedding(2 * _BUCKETS, _WIDTH)
        self.word_norm, self.distance_norm = nn.LayerNorm(_WIDTH, 1e-7), nn.LayerNorm(_WIDTH, 1e-7)
        self.layers = nn.ModuleList(Layer() for _ in range(_LAYERS))
        self.pool, self.classifier = nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, 3)
        self.bucket_of = _buckets()

    def forward(self, packs: Sequence[Sequence[Tensor]]) -> Tensor:
        ids, marks, positions, owners, heads = zip(*packs, strict=True)
        layouts = [self._layout(*pair) for pair in zip(positions, owners, strict=True)]
        starts = [sum(map(len, ids[:number])) for number in range(len(ids))]
        kept = torch.cat([its + start for its, start in zip(heads, starts, strict=True)])
        x = self.word_norm(self.words(torch.cat(ids)))
        distances = self.distance_norm(self.distances.weight)
        for number, layer in enumerate(self.layers, 1):
            if number == FROZEN + 1:
                x = x + self.marks(torch.cat(marks))
            x = layer(x, distances, layouts, kept if number == _LAYERS else None)
        return self.classifier(functional.gelu(self.pool(x)))

    def _layout(self, positions: Tensor, owners: Tensor) -> Layout:
        buckets = self.bucket_of[positions[:, None] - positions[None, :] + _FARTHEST]
        reach = buckets.max()
        group = owners.clamp(min=0)
        seen = (owners[None, :] == 0) | (group[:, None] == group[None, :])
        return buckets + reach, torch.where(seen, 0.0, -1e4), reach


def _by_head(x: Tensor) -> Tensor:
    return x.reshape(-1, _HEADS, _WIDTH // _HEADS).transpose(0, 1)


def _buckets() -> Tensor:
    """DeBERTa tells near distances apart exactly, and far ones on a logarithmic scale."""
    distance, near = torch.arange(-_FARTHEST, _FARTHEST + 1), _BUCKETS // 2
    far = (torch.log(distance.abs().clamp(min=1) / near) / math.log(511 / near) * (near - 1)).ceil() + near
    return torch.where(distance.abs() <= near, distance, far.long().clamp(max=_BUCKETS - 1) * distance.sign())


def pretrained() -> tuple[Network, Tokenizer]:
    """The published model, with the commonest pieces and the letters of European scripts."""
    with open(hf_hub_download(BASE, "tokenizer.json", revision=REVISION), encoding="utf-8") as file:
        rules = json.load(file)
    pieces = rules["model"]["vocab"]
    kept = [n for n, (piece, _) in enumerate(pieces) if n < _PIECES or (len(piece) == 1 and piece < "\u2300")]
    rules["model"]["vocab"] = [[pieces[n][0], round(pieces[n][1], 3)] for n in kept]
    rules["added_tokens"] = []  # so that "[SEP]" in a user's text stays text
    for special in rules["model"]["vocab"][:260]:
        special[1] = -1e3
    weights = {}
    for name, tensor in load_file(hf_hub_download(BASE, "model.safetensors", revision=REVISION)).items():
        for old, new in _RENAMED.items():
            name = name.replace(old, new)
        weights[name] = tensor.float()
    weights.pop("deberta.embeddings.position_ids", None)
    weights["words.weight"] = weights["words.weight"][kept]
    weights["marks.weight"] = torch.zeros(3, _WIDTH)
    for name in ("classifier.weight", "classifier.bias"):
        weights[name] = weights[name][[0, 1, 1]]  # it knows only entailed and not entailed
    weights["classifier.bias"][1] -= 1
    network = Network(len(kept))
    network.load_state_dict(weights)
    return network, Tokenizer.from_str(json.dumps(rules))
