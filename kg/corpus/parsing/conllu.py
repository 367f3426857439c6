"""Taking the parses that CoNLL-U files already hold."""

import re
from collections.abc import Iterator, Sequence

import polars as pl

from kg.corpus.parsing.tokens import normalised

_WORD = re.compile(r"^(\d+)(?:-(\d+))?\t(.*)$", re.MULTILINE)
_PARSED_WORD = re.compile(r"^\d+\t(?:[^\t]*\t){5}\d+\t", re.MULTILINE)
_COLUMNS = {"key": pl.UInt64, "form": str, "lemma": str, "pos": str, "dep": str, "head": int, "space": bool}


def parsed_sentences(annotation: str) -> list[str]:
    """The blocks of a document, one for each sentence; none if it is only tagged and still needs a parser."""
    blocks = [block for block in re.split(r"\n\s*\n", annotation) if _WORD.search(block)]
    return blocks if all(map(_PARSED_WORD.search, blocks)) else []


def read_chunk(keys: Sequence[int], blocks: Sequence[str]) -> pl.DataFrame:
    """The tokens of sentences in CoNLL-U."""
    rows = [(key, *token) for key, block in zip(keys, blocks, strict=True) for token in _tokens(block)]
    return normalised(pl.DataFrame(rows, schema=_COLUMNS, orient="row"))


def _tokens(block: str) -> Iterator[tuple[str, str, str, str, int, bool]]:
    """A contraction ("das" for "de as") stays one token, as spaCy has it, with its first word's analysis."""
    words: dict[int, list[str]] = {}
    contractions: dict[int, tuple[int, list[str]]] = {}
    for first, last, rest in _WORD.findall(block):
        fields = (rest.rstrip("\r").split("\t") + ["_"] * 9)[:9]
        if last:
            contractions[int(first)] = int(last), fields
        else:
            words[int(first)] = fields
    kept: list[tuple[str, list[str], bool]] = []
    places: dict[str, int] = {}
    for number, fields in words.items():
        if str(number) in places:
            continue
        last, surface = contractions.get(number, (number, fields))
        parts = [n for n in words if number <= n <= last] if last > number else [number]
        # "Google's" is two words written together, and spaCy splits it too.
        split = len(parts) > 1 and surface[0] == "".join(words[n][0] for n in parts)
        for part in parts:
            if split or part == number:
                space = "SpaceAfter=No" not in surface[8] and (not split or part == parts[-1])
                kept.append((words[part][0] if split else surface[0], words[part], space))
            places[str(part)] = len(kept) - 1
    for place, (form, (_, lemma, pos, _, _, head, dep, _, _), space) in enumerate(kept):
        yield form, form if lemma == "_" else lemma, pos, dep, places.get(head, place) - place, space
