"""One immutable, memory-mapped piece of the corpus index. Counts over segments add up.

The file is an 8-byte length, a JSON header that places each array, and the arrays.
"""

import json
import mmap
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from xxhash import xxh3_64, xxh3_64_hexdigest, xxh3_64_intdigest

from kg.corpus import lexicon
from kg.corpus.index import TOKENISER
from kg.corpus.kernel import Bytes, Flags, Hashes, Ints, Traits, frozen, kernel
from kg.corpus.language import Language
from kg.corpus.tokeniser import tokenise
from kg.errors import StoreError
from kg.files import write_atomically, zstd

_BLOCK = 1 << 16  # bytes of text that are compressed together
_COMMON = 32  # a form in more than one sentence of this many has no postings: scanning is as quick
_ALIGNMENT = 64
# A small table compresses a third faster than level 1 alone, for a segment that is 6% larger.
_COMPRESSION: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 1,
    zstd.CompressionParameter.hash_log: 8,
    zstd.CompressionParameter.min_match: 7,
}

Entry = dict[str, Any]
"""What the catalogue keeps of a segment: `name`, `tokeniser`, `modified`, `content`, `bytes`, `sentences`,
`paragraphs`, `documents`, and the `words` of each source."""


class Segment:
    """Positions are indexes into `tokens`, whose values are indexes into `forms`."""

    def __init__(self, folder: Path, entry: Entry, language: Language) -> None:
        self.folder, self.entry, self.language = folder, entry, language
        self.name: str = entry["name"]
        path = folder / self.name
        try:
            with path.open("rb") as file:
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            # Kernels trust what they index with, so a file that was touched is checked before use.
            intact = path.stat().st_mtime_ns == entry["modified"] or xxh3_64_hexdigest(self._map) == self.name
        except (FileNotFoundError, ValueError):
            intact = False
        if not intact:
            sources = list(entry["words"])
            listed = ", ".join(sources[:5]) + (f" and {len(sources) - 5} more" if len(sources) > 5 else "")
            raise StoreError(f"The corpus segment {path} is damaged or missing. `kg load` again: {listed}.")
        self._start = 8 + int.from_bytes(self._map[:8], "little")
        self._header = json.loads(self._map[8 : self._start])
        self.tokens: Ints = self._array("tokens")
        self.starts: Ints = self._array("starts")
        """Each sentence's first position, and then the number of tokens."""

    def __reduce__(self) -> tuple[type["Segment"], tuple[Path, Entry, Language]]:
        return Segment, (self.folder, self.entry, self.language)

    @property
    def forms(self) -> pl.Series:
        """Each distinct token, as it was written."""
        return lexicon.split_lines(self._array("forms").tobytes())

    @property
    def traits(self) -> Traits:
        """The class and flags of each form; see `kg.corpus.lexicon`."""
        return self._lexicon["traits"]

    @property
    def keys(self) -> tuple[Hashes, Ints]:
        """The forms' hashed keys in ascending order, and the form that each belongs to."""
        return self._lexicon["keys"], self._lexicon["by_key"]

    @property
    def asked(self) -> Flags:
        """Whether each sentence is a question."""
        return self._array("asked")

    @cached_property
    def documents(self) -> pl.DataFrame:
        """Each document's `source`, and the columns of `kg.corpus.indexer.DOCUMENTS` but for `text`."""
        return pl.read_parquet(self._array("documents").tobytes())

    def whereabouts(self, sentences: Ints) -> pl.DataFrame:
        """Each sentence's `source`, `title` and `place`: its page or its heading, where it has one."""
        found = self.documents.select("source", "title")[self.units("document")[sentences]]
        if "place_of" not in self._header["arrays"]:
            return found.with_columns(place=pl.lit(None, pl.String))
        labels = pl.concat([pl.Series([None], dtype=pl.String), _places(self.documents)["label"]])
        return found.with_columns(place=labels.gather(self._array("place_of")[sentences]))

    def units(self, unit: str) -> Ints:
        """For each sentence, the number of its `sentence`, `paragraph` or `document`."""
        return (
            np.arange(len(self.starts) - 1, dtype=np.int32)
            if unit == "sentence"
            else self._array(f"{unit}_of")
        )

    def sentences_with(self, forms: Ints) -> Ints:
        """In order, the sentences that may hold one of `forms`."""
        marks = np.zeros(len(self.starts) - 1, np.bool_)
        _mark(self._array("postings"), self._array("posting_starts"), forms, marks)
        return np.flatnonzero(marks).astype(np.int32)

    def sentence_texts(self, sentences: Ints | None = None, stripped: bool = True) -> pl.Series:
        """The text of the given sentences, or of all. Unless `stripped`, neighbours join word for word."""
        bounds = self._array("sentence_bytes")
        chosen = slice(None) if sentences is None else sentences
        texts = self._texts(bounds[:-1][chosen], bounds[1:][chosen])
        return texts.str.strip_chars() if stripped else texts

    def whole_documents(self) -> pl.DataFrame:
        """`documents` with their `text`, as they were indexed."""
        bounds = self._array("document_bytes")
        return self.documents.with_columns(self._texts(bounds[:-1], bounds[1:] - 1))

    def _texts(self, begins: Ints, ends: Ints) -> pl.Series:
        blocks, bounds = self._array("text"), self._array("block_starts")
        texts, first, last, window = [], 0, -1, b""
        for begin, end in zip(begins.tolist(), ends.tolist(), strict=True):
            if begin // _BLOCK < first or (end - 1) // _BLOCK > last:
                first, last = begin // _BLOCK, (end - 1) // _BLOCK
                window = b"".join(
                    zstd.decompress(blocks[bounds[n] : bounds[n + 1]].data) for n in range(first, last + 1)
                )
            texts.append(window[begin - first * _BLOCK : end - first * _BLOCK].decode())
        return pl.Series("text", texts, pl.String)

    @cached_property
    def _lexicon(self) -> dict[str, NDArray[Any]]:
        if self._header["lexicon"] != self.language.lexicon_fingerprint:
            return _lexicon_arrays(self.forms, self.language)
        return {name: self._array(name) for name in ("keys", "by_key", "traits")}

    def _array(self, name: str) -> NDArray[Any]:
        dtype, count, offset = self._header["arrays"][name]
        return np.frombuffer(self._map, dtype, count, self._start + offset)


def build_segment(documents: pl.DataFrame, folder: Path, language: Language) -> Entry:
    """Index documents (`source` and the columns of `DOCUMENTS`) into a new file in `folder`."""
    text = lexicon.join_lines(documents["text"])
    document_bytes = np.concatenate([[0], (documents["text"].str.len_bytes() + 1).cum_sum()]).astype(np.int32)
    found = tokenise(text, language)
    tokens, forms = found.numbered()
    first_bytes = found.begins[found.sentences[:-1]]
    document_of = (np.searchsorted(document_bytes, first_bytes, side="right") - 1).astype(np.int32)
    arrays = _lexicon_arrays(lexicon.split_lines(forms), language)
    words = np.zeros(len(first_bytes), np.int32)
    arrays |= _postings(tokens, found.sentences, arrays["traits"], words)
    writer, view = zstd.ZstdCompressor(options=_COMPRESSION), memoryview(text)
    blocks = [
        writer.compress(view[at : at + _BLOCK], writer.FLUSH_FRAME) for at in range(0, len(text), _BLOCK)
    ]
    table = BytesIO()
    documents.drop("text").write_parquet(table)
    arrays |= {
        "tokens": tokens,
        "forms": np.frombuffer(forms, np.uint8),
        "starts": found.sentences,
        "asked": found.asked,
        "paragraph_of": found.paragraphs,
        "document_of": document_of,
        "sentence_bytes": np.append(_with_opening_quotes(found.data, first_bytes), len(text)).astype(
            np.int32
        ),
        "document_bytes": document_bytes,
        "text": np.frombuffer(b"".join(blocks), np.uint8),
        "block_starts": np.cumsum([0, *map(len, blocks)]),
        "documents": np.frombuffer(table.getvalue(), np.uint8),
    }
    if documents["places"].list.len().sum():
        arrays["place_of"] = _place_of(_places(documents), found.data, document_bytes, first_bytes)
    name = _write(folder, arrays, language)
    per_document = np.bincount(document_of, words, documents.height).astype(np.int64)
    per_source = documents.select("source", words=per_document).group_by("source", maintain_order=True).sum()
    spans = zip(document_bytes[:-1].tolist(), document_bytes[1:].tolist(), strict=True)
    return {
        "name": name,
        "tokeniser": TOKENISER,
        "modified": (folder / name).stat().st_mtime_ns,
        # A sum, so that a corpus has one fingerprint however its documents are ordered or segmented.
        "content": sum(xxh3_64_intdigest(view[begin:end]) for begin, end in spans) % 2**48,
        "bytes": len(text),
        "sentences": len(first_bytes),
        "paragraphs": int(found.paragraphs[-1]) + 1 if len(first_bytes) else 0,
        "documents": int(np.count_nonzero(np.diff(document_of, prepend=-1))),
        "words": dict(per_source.iter_rows()),
    }


def _places(documents: pl.DataFrame) -> pl.DataFrame:
    """A row for each place, in order: `document`, `start` and `label`."""
    listed = documents.select("places").with_row_index("document").filter(pl.col("places").list.len() > 0)
    return listed.explode("places").unnest("places")


def _place_of(places: pl.DataFrame, data: Bytes, document_bytes: Ints, first_bytes: Ints) -> Ints:
    """For each sentence, the number from 1 of its document's last place to start by then; 0 for none."""
    # Places start at characters, so take off the bytes that continue one.
    trailing = np.flatnonzero(data >> 6 == 2)
    documents, sentences = (at - np.searchsorted(trailing, at) for at in (document_bytes, first_bytes))
    owner = places["document"].to_numpy()
    ends = documents[owner + 1]
    starts = np.minimum(documents[owner] + places["start"].to_numpy(), ends - 1)
    last = np.searchsorted(starts, sentences, side="right")
    return np.where(sentences < np.append(0, ends)[last], last, 0).astype(np.int32)


def _with_opening_quotes(data: NDArray[np.uint8], first_bytes: Ints) -> Ints:
    """Move each sentence's start back to the white space before it, which always exists."""
    starts = first_bytes.copy()
    moving = np.flatnonzero(starts)
    for _ in range(4):
        moving = moving[(starts[moving] > 0) & (data[starts[moving] - 1] > 32)]
        starts[moving] -= 1
    return np.where((starts == 0) | (data[starts - 1] <= 32), starts, first_bytes)


def _lexicon_arrays(forms: pl.Series, language: Language) -> dict[str, NDArray[Any]]:
    keys, traits = lexicon.hashed(forms, language)
    by_key = np.argsort(keys).astype(np.int32)
    arrays: dict[str, NDArray[Any]] = {"keys": keys[by_key], "by_key": by_key, "traits": traits}
    for array in arrays.values():
        frozen(array)
    return arrays


def _postings(tokens: Ints, starts: Ints, traits: Traits, words: Ints) -> dict[str, NDArray[Any]]:
    counts = np.zeros(len(traits), np.int32)
    _tally(tokens, starts, traits, counts, words)
    counts[counts * np.int64(_COMMON) > len(starts)] = 0
    bounds = np.concatenate([[0], np.cumsum(counts)]).astype(np.int32)
    postings = np.empty(bounds[-1] + 1, np.int32)
    _scatter(tokens, starts, np.where(counts, bounds[:-1], bounds[-1]), postings)
    return {"postings": postings[:-1], "posting_starts": bounds}


def _write(folder: Path, arrays: dict[str, NDArray[Any]], language: Language) -> str:
    places, offset = {}, 0
    parts: list[bytes | memoryview] = []
    for name, array in arrays.items():
        places[name] = (array.dtype.str, len(array), offset)
        parts += [array.view(np.uint8).data, bytes(-array.nbytes % _ALIGNMENT)]
        offset += array.nbytes + len(parts[-1])
    header = json.dumps({"lexicon": language.lexicon_fingerprint, "arrays": places}).encode()
    header += b" " * (-(8 + len(header)) % _ALIGNMENT)
    parts.insert(0, len(header).to_bytes(8, "little") + header)
    digest = xxh3_64()
    for part in parts:
        digest.update(part)
    write_atomically(folder / digest.hexdigest(), parts)
    return digest.hexdigest()


@kernel
def _tally(tokens: Ints, starts: Ints, traits: Traits, counts: Ints, words: Ints) -> None:
    """Count each form's tokens, and each sentence's words."""
    for sentence in range(len(words)):
        total = 0
        for at in range(starts[sentence], starts[sentence + 1]):
            counts[tokens[at]] += 1
            kind = traits[tokens[at]] & lexicon.CLASS
            total += (kind < lexicon.COMMA) & (kind != lexicon.POSSESSIVE)
        words[sentence] = total


@kernel
def _scatter(tokens: Ints, starts: Ints, cursors: Ints, postings: Ints) -> None:
    # Common forms all write to the spare last cell, which saves a branch that cannot be predicted.
    spare = len(postings) - 1
    for sentence in range(len(starts) - 1):
        for at in range(starts[sentence], starts[sentence + 1]):
            cursor = cursors[tokens[at]]
            postings[cursor] = sentence
            cursors[tokens[at]] = cursor + (cursor != spare)


@kernel
def _mark(postings: Ints, bounds: Ints, forms: Ints, marks: NDArray[np.bool_]) -> None:
    for form in forms:
        if bounds[form] == bounds[form + 1]:
            for sentence in range(len(marks)):
                marks[sentence] = True
            return
        for at in range(bounds[form], bounds[form + 1]):
            marks[postings[at]] = True
