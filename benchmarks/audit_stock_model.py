"""The peer of benchmarks.audit: JSON pairs of premise and claim in, log probabilities of entailment out.

It needs only torch and transformers.
"""

import json
import sys

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

NAME, BATCH = "cross-encoder/nli-deberta-v3-xsmall", 16

pairs = json.load(sys.stdin)
tokeniser, model = (
    AutoTokenizer.from_pretrained(NAME),
    AutoModelForSequenceClassification.from_pretrained(NAME),
)
order, scores = sorted(range(len(pairs)), key=lambda n: len("".join(pairs[n]))), {}
with torch.inference_mode():
    for first in range(0, len(order), BATCH):
        some = order[first : first + BATCH]
        inputs = tokeniser(
            *map(list, zip(*(pairs[n] for n in some), strict=True)), padding=True, return_tensors="pt"
        )
        entailed = model(**inputs).logits.log_softmax(1)[:, model.config.label2id["entailment"]]
        scores.update(zip(some, entailed.tolist(), strict=True))
json.dump([scores[n] for n in range(len(pairs))], sys.stdout)
