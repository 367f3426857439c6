"""Cutting UTF-8 text into tokens, sentences and paragraphs. Terms and documents both go through it.

A token is a run of letters and digits with any signs at its end (`C++`, `Na+`), or one mark. A hyphen or
an apostrophe inside a word starts a new token and stays on it (`decision`, `-making`; `dog`, `'s`).
Quotes, primes, emphasis marks and full stops are not tokens. Every line is a paragraph.
"""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
import polars as pl

from kg.corpus.kernel import Bytes, Flags, Hashes, Ints, inlined, kernel
from kg.corpus.language import Language

_LETTER, _DIGIT, _SPACE, _LINE, _SILENT, _STOP, _HYPHEN, _APOSTROPHE, _SIGN, _MARK = range(10)
_KINDS = {
    _LETTER: r"[\p{L}\p{M}\p{N}\u00ad\u200c\u200d]+",
    _DIGIT: "[0-9]+",
    _SPACE: r"[\s\p{Cc}\u200b\u200e\u200f\u2060\ufeff]+",
    _LINE: r"\n",
    _SILENT: '["“”„«»‘`*_®™]',
    _STOP: "[.!?…。]",
    _HYPHEN: "[-‐‑–]",
    _APOSTROPHE: "['’′″ʹ]",
    _SIGN: "[+#♯⁺⁻−₊₋]",
}
_COMMA, _PERIOD, _QUESTION, _MINUS, _BLANK, _PARENTHESIS, _BRACKET = b",.?- )]"
_A, _Z, _SMALL_A, _SMALL_Z, _ZERO, _NINE = b"AZaz09"
# What a word means for a full stop near it: the lists of the language file that give each role.
_ABBREVIATION, _FINAL, _LETTERED, _OPENER = 1, 2, 4, 8
_ROLES = {
    "abbreviations": _ABBREVIATION,
    "final_abbreviations": _FINAL,
    "lettered": _LETTERED,
    **dict.fromkeys(("determiners", "prepositions", "others"), _OPENER),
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
    asked: Flags
    """Whether each sentence is a question."""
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


def tokenise(text: bytes, language: Language) -> Tokens:
    data = np.frombuffer(text + b"\n" * _PADDING, np.uint8)
    begins, ends, starts, paragraphs = (np.empty(len(data), np.int32) for _ in range(4))
    asked = np.zeros(len(data), np.bool_)
    count, sentences = _scan(
        data, _eights(data), _kinds(), _roles(language), begins, ends, starts, paragraphs, asked
    )
    starts[sentences] = count
    return Tokens(
        begins[:count], ends[:count], starts[: sentences + 1], paragraphs[:sentences], asked[:sentences], data
    )


@lru_cache(maxsize=8)
def _roles(language: Language) -> Hashes:
    """Two rows: the last eight bytes of each listed word as a number, in order, and the word's roles."""
    roles = {2**64 - 1: 0}
    for name, role in _ROLES.items():
        for word in language.words[name]:
            packed = int.from_bytes(word.encode()[-8:])
            roles[packed] = roles.get(packed, 0) | role
    return np.array(sorted(roles.items()), np.uint64).T.copy()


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


def _eights(data: Bytes) -> Hashes:
    """Overlapping views, which let a kernel read eight bytes at any offset."""
    eights: Hashes = np.ndarray(len(data) - 7, "<u8", data, strides=1)
    eights.flags.aligned = False
    return eights


def _hashes(data: Bytes, begins: Ints, ends: Ints) -> Hashes:
    hashes = np.empty(len(begins), np.uint64)
    _hash(_eights(data), begins, ends, hashes)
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
def _letters(eight: np.uint64) -> int:
    """How many ASCII letters eight bytes start with. A loop would cost a wrong guess at each word's end."""
    ones = np.uint64(0x0101010101010101)
    highs = ones << np.uint64(7)
    small = (eight | ones << np.uint64(5)) & ~highs
    # Adding to a byte sets its high bit from "a" on, or from just past "z" on.
    letters = (small + ones * np.uint64(128 - _SMALL_A)) & ~(small + ones * np.uint64(127 - _SMALL_Z))
    others = (eight | ~letters) & highs
    before = ((others - np.uint64(1)) & ~others) >> np.uint64(7) & ones
    return int(np.int64(before * ones >> np.uint64(56)))


@inlined
def _word_end(data: Bytes, eights: Hashes, kinds: Bytes, at: int) -> int:
    while True:
        at += _letters(eights[at])
        if data[at] == _BLANK:
            return at
        kind, width = _character(data, kinds, at)
        between_digits = _ZERO <= data[at - 1] <= _NINE and _ZERO <= data[at + 1] <= _NINE
        if kind > _DIGIT and not (data[at] in (_COMMA, _PERIOD) and between_digits):
            return at
        at += width


@inlined
def _signs_end(data: Bytes, kinds: Bytes, begin: int, end: int) -> int:
    """The end of a word with its signs. Those of "C++" and "Cl-" are part of it, unlike "a+b" and "pre-"."""
    at, signs = end, 0
    while signs < 3 and _character(data, kinds, at)[0] == _SIGN:
        at, signs = at + _character(data, kinds, at)[1], signs + 1
    if data[end] == _MINUS and _A <= data[begin] <= _Z and (end - begin <= 2 or data[end - 1] <= _Z):
        return end + int(_character(data, kinds, end + 1)[0] > _DIGIT and data[end + 1] != _MINUS)
    return end if signs == 1 and (_SMALL_A <= data[at] <= _SMALL_Z or _ZERO <= data[at] <= _NINE) else at


@inlined
def _role(data: Bytes, roles: Hashes, begin: int, end: int) -> int:
    packed, low, high = np.uint64(0), 0, roles.shape[1] - 1
    for at in range(begin, end):
        packed = packed << np.uint64(8) | np.uint64(data[at] | 32 if _A <= data[at] <= _Z else data[at])
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if roles[0, middle] < packed else (low, middle)
    return int(np.int64(roles[1, low])) if roles[0, low] == packed else 0


@inlined
def _ends_sentence(data: Bytes, roles: Hashes, begins: Ints, ends: Ints, last: int, at: int) -> bool:
    """Whether the full stop that follows the token `last`, and stands before `at`, can end a sentence."""
    role = _role(data, roles, begins[last], ends[last])
    capital = data[at] == _BLANK and _A <= data[at + 1] <= _Z
    if role & (_ABBREVIATION | _FINAL):
        return bool(role & _FINAL and capital)
    if ends[last] - begins[last] > 1 or data[begins[last]] <= _NINE:
        return True
    if not capital or (data[begins[last]] > _Z and data[begins[last] - 1] == _PERIOD):
        return False  # "E. coli", "e.g. The Hague"
    # One letter is an initial, unless it is as in "vitamin C. Lemons" or in "plan B. The".
    if last and _role(data, roles, begins[last - 1], ends[last - 1]) & _LETTERED:
        return True
    end = at + 2
    while _SMALL_A <= data[end] <= _SMALL_Z:
        end += 1
    return bool(data[end] in (_BLANK, _COMMA) and _role(data, roles, at + 1, end) & _OPENER)


@kernel
def _scan(
    data: Bytes,
    eights: Hashes,
    kinds: Bytes,
    roles: Hashes,
    begins: Ints,
    ends: Ints,
    sentences: Ints,
    paragraphs: Ints,
    asked: Flags,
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
            period = data[begin] == _PERIOD
            if period and data[begin - 1] <= _BLANK and _A <= data[at] <= _Z and _A <= data[at + 1] <= _Z:
                kind = _LETTER  # .NET
            else:
                after_word = period and begin == word_end
                stopped = not after_word or _ends_sentence(data, roles, begins, ends, count - 1, at)
                if data[begin] == _QUESTION and not new_sentence and _character(data, kinds, at)[0] > _DIGIT:
                    asked[sentence - 1] = True
                continue
        joins = (
            kind in (_HYPHEN, _APOSTROPHE) and begin == word_end and _character(data, kinds, at)[0] <= _DIGIT
        )
        if kind <= _DIGIT or joins:
            at = _word_end(data, eights, kinds, at)
            at = word_end = at if data[at] == _BLANK else _signs_end(data, kinds, begin, at)
        elif kind in (_SILENT, _APOSTROPHE):
            word_end = at if kind == _APOSTROPHE and begin == word_end else word_end  # 5′-nucleotidase
            continue
        if new_sentence:
            paragraph += new_line
            sentences[sentence], paragraphs[sentence] = count, paragraph
            sentence += 1
        stopped = stopped and not new_sentence and data[begin] in (_PARENTHESIS, _BRACKET)
        new_line = new_sentence = False
        begins[count], ends[count] = begin, at
        at += data[at] == _BLANK and not stopped  # spares most spaces a turn of the loop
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
