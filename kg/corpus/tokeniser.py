"""Cutting UTF-8 text into tokens, sentences and paragraphs. Terms and documents both go through it.

A token is a run of letters and digits, or one mark. A hyphen or an apostrophe inside a word starts
a new token and stays on it (`decision`, `-making`; `dog`, `'s`). Quotes, emphasis marks and full
stops are not tokens. Every line is a paragraph.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from kg.corpus.kernel import Bytes, Hashes, Ints, inlined, kernel

_LETTER, _DIGIT, _SPACE, _LINE, _SILENT, _STOP, _HYPHEN, _APOSTROPHE, _MARK = range(9)
_KINDS = {
    _LETTER: r"[\p{L}\p{M}\p{N}\u00ad\u200c\u200d]+",
    _DIGIT: "[0-9]+",
    _SPACE: r"[\s\p{Cc}\u200b\u200e\u200f\u2060\ufeff]+",
    _LINE: r"\n",
    _SILENT: '["“”„«»‘`*_®™]',
    _STOP: "[.!?…。]",
    _HYPHEN: "[-‐‑]",
    _APOSTROPHE: "['’]",
}
_PADDING = 8
_SURROGATES = slice(0xD800, 0xE000)


@dataclass(frozen=True)
class Tokens:
    begins: Ints
    """Each token's first byte."""
    ends: Ints
    sentences: Ints
    """Each sentence's first token, and then the number of tokens."""
    paragraphs: Ints
    """The paragraph of each sentence."""
    data: Bytes

    def numbered(self) -> tuple[Ints, bytes]:
        """An id for each token, and the distinct forms in the order of their ids, one a line."""
        ids, firsts = np.empty_like(self.begins), np.empty_like(self.begins)
        hashes = _hashes(self.data, self.begins, self.ends)
        bits = min(20, len(ids).bit_length() + 2)
        while (count := _number(hashes, np.zeros((1 << bits, 2), np.uint64), bits, ids, firsts)) < 0:
            bits += 2
        begins, ends = self.begins[firsts[:count]], self.ends[firsts[:count]]
        lines = np.empty(int((ends - begins).sum()) + count, np.uint8)
        _copy_lines(self.data, begins, ends, lines)
        return ids, lines.tobytes()


def tokenise(text: bytes, abbreviations: Sequence[str]) -> Tokens:
    data = np.frombuffer(text + b"\n" * _PADDING, np.uint8)
    begins, ends, sentences, paragraphs = (np.empty(len(data), np.int32) for _ in range(4))
    packed = [int.from_bytes(word.encode(), "big") for word in abbreviations if len(word.encode()) < 8]
    known = np.array(packed, np.int64)
    count, sentence_count = _scan(data, _kinds(), known, begins, ends, sentences, paragraphs)
    sentences[sentence_count] = count
    return Tokens(
        begins[:count], ends[:count], sentences[: sentence_count + 1], paragraphs[:sentence_count], data
    )


def hash_lines(lines: bytes) -> Hashes:
    """A stable 64-bit hash of each line. Every line, the last too, ends in a line break."""
    data = np.frombuffer(lines + b"\0" * _PADDING, np.uint8)
    ends = np.flatnonzero(data == 10).astype(np.int32)
    begins = np.zeros_like(ends)
    begins[1:] = ends[:-1] + 1
    return _hashes(data, begins, ends)


@cache
def _kinds() -> Bytes:
    """The kind of each character of the Basic Multilingual Plane."""
    codes = np.arange(0x10000, dtype="<u4")
    codes[_SURROGATES] = 0xFFFD
    plane = pl.Series([codes.tobytes().decode("utf-32-le")])
    kinds = np.full(0x10000, _MARK, np.uint8)
    for kind, characters in _KINDS.items():
        found = plane.str.extract_all(characters).list.join("").item()
        kinds[np.frombuffer(found.encode("utf-32-le"), "<u4")] = kind
    return kinds


def _hashes(data: Bytes, begins: Ints, ends: Ints) -> Hashes:
    # Overlapping views let the kernel read eight bytes at any offset.
    eights: Hashes = np.ndarray(len(data) - 7, "<u8", data, strides=1)
    eights.flags.aligned = False
    hashes = np.empty(len(begins), np.uint64)
    _hash(eights, begins, ends, hashes)
    return hashes


@inlined
def _character(data: Bytes, kinds: Bytes, at: int) -> tuple[int, int]:
    """The kind and the width in bytes of the character at `at`."""
    first = int(data[at])
    if first < 0x80:
        return kinds[first], 1
    if first < 0xE0:
        return kinds[(first & 0x1F) << 6 | data[at + 1] & 0x3F], 2
    if first < 0xF0:
        return kinds[(first & 0x0F) << 12 | (data[at + 1] & 0x3F) << 6 | data[at + 2] & 0x3F], 3
    return (_MARK if first == 0xF0 and data[at + 1] == 0x9F else _LETTER), 4  # U+1Fxxx holds the emoji


@inlined
def _word_end(data: Bytes, kinds: Bytes, at: int) -> int:
    while True:
        while (data[at] | 32) >= 97 and (data[at] | 32) <= 122:
            at += 1
        if data[at] == 32:
            return at
        kind, width = _character(data, kinds, at)
        in_number = (
            (data[at] == 44 or data[at] == 46) and 48 <= data[at - 1] <= 57 and 48 <= data[at + 1] <= 57
        )
        if kind > _DIGIT and not in_number:
            return at
        at += width


@inlined
def _abbreviated(data: Bytes, begin: int, end: int, known: np.ndarray) -> bool:
    if end - begin == 1:
        return bool(data[begin] > 57)
    if end - begin >= 8:
        return False
    packed = 0
    for at in range(begin, end):
        packed = packed << 8 | (data[at] | 32 if 65 <= data[at] <= 90 else data[at])
    for word in known:  # noqa: SIM110 (numba has no generators)
        if word == packed:
            return True
    return False


@kernel
def _scan(
    data: Bytes, kinds: Bytes, known: np.ndarray, begins: Ints, ends: Ints, sentences: Ints, paragraphs: Ints
) -> tuple[int, int]:
    count = sentence = at = 0
    paragraph = word_end = -1
    new_line = new_sentence = True
    stopped = False  # a full stop was seen, and a space would now end the sentence
    while at < len(data) - _PADDING:
        kind, width = _character(data, kinds, at)
        begin = at
        at += width
        if kind == _SPACE:
            new_sentence |= stopped
            continue
        if kind == _LINE:
            new_line = new_sentence = True
            continue
        if kind == _STOP:
            after_word = begin == word_end and data[begin] == 46
            stopped = not (after_word and _abbreviated(data, begins[count - 1], begin, known))
            continue
        joins = (
            kind in (_HYPHEN, _APOSTROPHE) and begin == word_end and _character(data, kinds, at)[0] <= _DIGIT
        )
        if kind <= _DIGIT or joins:
            at = word_end = _word_end(data, kinds, at)
        elif kind in (_SILENT, _APOSTROPHE):
            continue
        if new_sentence:
            paragraph += new_line
            sentences[sentence], paragraphs[sentence] = count, paragraph
            sentence += 1
        stopped = stopped and not new_sentence and (data[begin] == 41 or data[begin] == 93)  # ) and ]
        new_line = new_sentence = False
        begins[count], ends[count] = begin, at
        count += 1
    return count, sentence


@kernel
def _hash(eights: Hashes, begins: Ints, ends: Ints, hashes: Hashes) -> None:
    for token in range(len(begins)):
        value = np.uint64(0)
        for at in range(begins[token], ends[token], 8):
            unused = np.uint64(8 * max(0, 8 - (ends[token] - at)))
            value = (value ^ (eights[at] << unused >> unused)) * np.uint64(0x9E3779B97F4A7C15)
            value ^= value >> np.uint64(32)
            value *= np.uint64(0xD6E8FEB86659FD93)
        hashes[token] = value


@kernel
def _number(hashes: Hashes, table: Hashes, bits: int, ids: Ints, firsts: Ints) -> int:
    """Number the hashes in order of appearance. Return how many differ, or -1 if `table` is too small."""
    count = 0
    for token in range(len(hashes)):
        slot = np.int64(hashes[token] >> np.uint64(64 - bits))
        while table[slot, 0] != hashes[token] and table[slot, 1] != 0:
            slot = (slot + 1) & (len(table) - 1)
        if table[slot, 1] == 0:
            firsts[count] = token
            count += 1
            if 2 * count > len(table):
                return -1
            table[slot, 0], table[slot, 1] = hashes[token], count
        ids[token] = np.int64(table[slot, 1]) - 1
    return count


@kernel
def _copy_lines(data: Bytes, begins: Ints, ends: Ints, lines: Bytes) -> None:
    size = 0
    for line in range(len(begins)):
        for at in range(begins[line], ends[line]):
            lines[size] = data[at]
            size += 1
        lines[size] = 10
        size += 1
