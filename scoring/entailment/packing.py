"""A passage and its claims as one input of the network, in training and in use.

The passage is encoded once. Each claim sees the passage and itself, and no other claim, so a claim costs
only its own tokens and its reading does not depend on its company.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

PASSAGE_TOKENS = 480
CLAIM_TOKENS = 160
_CLAIMS_TOGETHER = 200  # tokens; attention costs the square of a pack's length
_FIRST, _LAST = 1, 2  # the ids of [CLS] and [SEP]
_NEW, _ECHOED = 1, 2
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")


class Pack(NamedTuple):
    """The network's inputs. All but `heads` have one value for each token."""

    ids: NDArray[np.int64]
    marks: NDArray[np.int64]
    """For a word of a claim, whether the passage has it too."""
    positions: NDArray[np.int64]
    owners: NDArray[np.int64]
    """0 in the passage and n in the nth claim. The first token, which only the passage sees, has -1."""
    heads: NDArray[np.int64]
    """Where each claim starts."""


@lru_cache(1 << 16)
def stem(word: str) -> str:
    """A rough key that a word shares with its inflections, and a number with its other spellings."""
    if word[0].isdigit():
        return word.replace(",", "").lstrip("0")
    plain = "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))
    return re.sub(r"(?<=...)(?:ies|ied|ing|es|ed|[sey])$", "", plain)[:6]


def stems(text: str) -> list[str]:
    return [stem(word) for word in _WORD.findall(text)]


def packs(tokenizer: Any, passage: str, claims: Sequence[str]) -> Iterator[Pack]:
    """As few packs as hold the claims, in their order."""
    read = [_FIRST, *tokenizer.encode(passage, add_special_tokens=False).ids[:PASSAGE_TOKENS], _LAST]
    known = set(stems(passage))
    waiting: list[tuple[list[int], list[int]]] = []
    for claim in claims:
        if sum(len(ids) for ids, _ in waiting) > max(_CLAIMS_TOGETHER, len(read)):
            yield _pack(read, waiting)
            waiting = []
        waiting.append(_encoded(tokenizer, claim, known))
    if waiting:
        yield _pack(read, waiting)


def _encoded(tokenizer: Any, claim: str, known: set[str]) -> tuple[list[int], list[int]]:
    ids = list(tokenizer.encode(claim, add_special_tokens=False).ids[:CLAIM_TOKENS])
    pieces = [tokenizer.id_to_token(id) for id in ids]
    by_character = [0] * sum(map(len, pieces))
    for word in _WORD.finditer("".join(pieces)):
        by_character[word.start() : word.end()] = [_ECHOED if stem(word[0]) in known else _NEW] * len(word[0])
    marks = [by_character[end - 1] for end in accumulate(map(len, pieces))]
    return [_FIRST, *ids, _LAST], [0, *marks, 0]


def _pack(passage: list[int], claims: list[tuple[list[int], list[int]]]) -> Pack:
    length = len(passage)
    ids, marks, positions, owners = (
        list(passage),
        [0] * length,
        list(range(length)),
        [-1] + [0] * (length - 1),
    )
    heads = []
    for number, (claim, its_marks) in enumerate(claims, 1):
        heads.append(len(ids))
        ids += claim
        marks += its_marks
        # Each claim stands as if it were alone: its first token before the passage, the rest after.
        positions += [0, *range(length, length + len(claim) - 1)]
        owners += [number] * len(claim)
    return Pack(*(np.array(values, np.int64) for values in (ids, marks, positions, owners, heads)))
