"""WordNet's nouns, read through nltk."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import is_zipfile

import polars as pl

from kg.errors import InputError
from kg.model import TABLES, term_name

_PLACES = ("", "dict", "wordnet", "wordnet.zip", "corpora/wordnet", "corpora/wordnet.zip")
_SENSES = {name: dtype for name, dtype in TABLES["senses"].items() if name != "source"}


def read_senses(folder: Path | None) -> pl.DataFrame:
    """A row for each sense of each noun: `word`, `sense` (1 is the usual one), `synset`, `gloss`, and the
    `broader` synsets and the `wholes` that it is part of. A synset's words keep their order."""
    from nltk.corpus.reader.wordnet import WordNetError

    try:
        with _reader(folder) as reader:
            rows = list(_senses(reader))
    except (WordNetError, OSError, ValueError, LookupError, AssertionError, AttributeError) as error:
        raise InputError(f"Cannot read WordNet in {folder or 'nltk_data'}: {error}") from error
    return pl.DataFrame(rows, schema=_SENSES, orient="row").with_columns(
        term_name(pl.col("word")).alias("word")
    )


def relations_of(senses: pl.DataFrame) -> pl.DataFrame:
    """`is_a`, `part_of` and `synonym` triples. A term has no senses, so a word speaks only for its first."""
    usual = senses.filter(pl.col("sense") == 1)
    names = usual.group_by("synset").agg(object=pl.col("word").first())
    leading = usual.unique("synset", keep="first", maintain_order=True)
    links = pl.concat(
        [
            leading.select("word", relation=pl.lit("is_a"), synset="broader").explode("synset"),
            leading.select("word", relation=pl.lit("part_of"), synset="wholes").explode("synset"),
            usual.select("word", relation=pl.lit("synonym"), synset="synset"),
        ]
    )
    triples = links.join(names, on="synset").select(subject="word", relation="relation", object="object")
    return triples.filter(pl.col("subject") != pl.col("object")).unique().sort(pl.all())


def _senses(reader: Any) -> Iterator[tuple[str, int, str, str, list[str], list[str]]]:
    # The index lists each word's synsets by use. Asking nltk for them word by word takes twice as long.
    with reader.open("index.noun") as index:
        entries = [line.split() for line in index.read().splitlines() if not line.startswith(" ")]
    by_use = {fields[0]: [int(offset) for offset in fields[-int(fields[2]) :]] for fields in entries}
    for synset in reader.all_synsets("n"):
        broader = _names(synset.hypernyms() + synset.instance_hypernyms())
        about = synset.name(), synset.definition(), broader, _names(synset.part_holonyms())
        for word in synset.lemma_names():
            sense = by_use[word.lower()].index(synset.offset()) + 1
            yield word.replace("_", " "), sense, *about


def _names(synsets: list[Any]) -> list[str]:
    return sorted(synset.name() for synset in synsets)


@contextmanager
def _reader(folder: Path | None) -> Iterator[Any]:
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):  # type: ignore[misc]
        def map_wn(self, version: str = "wordnet") -> None:
            """Only translations need the map to nltk's own copy, which is slow and may not be there."""

    usual = list(nltk.data.path)
    roots = map(Path, usual) if folder is None else [folder.resolve()]
    places = [folder.resolve()] if folder and folder.is_file() else [r / p for r in roots for p in _PLACES]
    found = next((p for p in places if (p / "data.noun").is_file() or is_zipfile(p)), None)
    if found is None:
        raise InputError(
            f"There is no WordNet (a folder with data.noun, or wordnet.zip) in {folder or 'nltk_data'}. "
            "Name its folder, or get it with `python -m nltk.downloader wordnet`."
        )
    nltk.data.path.append(str(found.parent))  # nltk reads nothing outside its path
    try:
        root = nltk.data.ZipFilePathPointer(str(found), "wordnet/") if found.is_file() else str(found)
        with warnings.catch_warnings(action="ignore"):  # that it has no translations
            yield Reader(root, None)
    finally:
        nltk.data.path[:] = usual
