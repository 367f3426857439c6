"""Rebuild the background vectors of `plausibility` for a language other than English.

python -m benchmarks.plausibility_translation [--work FOLDER] [--corpus portuguese] [--lang pt]

It needs `pip install sentence-transformers`. A multilingual encoder links the commonest words of one of
KG_DATA's corpora to English words, whose vectors they then take. No labelled pair is read.
"""

from dataclasses import asdict

import numpy as np
import polars as pl
from sentence_transformers import SentenceTransformer

from benchmarks.gold import arguments, indexed
from kg.corpus import lexicon
from kg.corpus.index import Corpus
from kg.scoring.algebra import unit_rows
from kg.scoring.plausibility import background

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDS = 20_000
TRANSLATIONS = 8


def common_words(corpus: Corpus) -> pl.DataFrame:
    """Each content word's `key`, usual `form` and `count`, commonest first."""
    parts = []
    for segment in corpus.segments:
        keys, traits = lexicon.hashed(segment.forms, corpus.language)
        counts = np.bincount(segment.tokens, minlength=len(keys))
        forms = pl.DataFrame({"key": keys, "form": segment.forms, "count": counts})
        parts.append(forms.filter(traits & lexicon.CLASS <= lexicon.VERB))
    return (
        pl.concat(parts)
        .filter(pl.col("form").str.contains(r"^\p{L}+$"))
        .group_by("key", "form")
        .sum()
        .sort("count", "form", descending=True)
        .group_by("key")
        .agg(pl.first("form"), pl.sum("count"))
        .sort("count", "form", descending=True)
    )


def translated(words: pl.DataFrame, english: pl.DataFrame, spaces: list[np.ndarray]) -> list[np.ndarray]:
    """In each space, halfway between a word's likeliest translations and a linear map of its encoding."""
    encoder = SentenceTransformer(ENCODER, device="cpu")
    encodings = (encoder.encode(side["form"].to_list(), batch_size=256) for side in (words, english))
    ours, theirs = (unit_rows(vectors - vectors.mean(axis=0)) for vectors in encodings)
    likeness = ours @ theirs.T
    likeness -= np.partition(likeness, -10, axis=0)[-10:].mean(axis=0) / 2  # some words are near everything
    nearest = np.argpartition(likeness, -TRANSLATIONS, axis=1)[:, -TRANSLATIONS:]
    weights = (
        np.exp(30 * np.take_along_axis(likeness, nearest, 1)) * english["count"].to_numpy()[nearest] ** 0.3
    )
    gram = theirs.T @ theirs + np.eye(theirs.shape[1])
    return [
        unit_rows(np.einsum("ik,ikd->id", weights, space[nearest]))
        + unit_rows(ours @ np.linalg.solve(gram, theirs.T @ space))
        for space in spaces
    ]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--corpus", default="portuguese")
    parser.add_argument("--lang", default="pt")
    options, known = parser.parse_args(), background.shipped("en")
    with indexed("wikipedia", options.work) as workspace:
        rows = pl.DataFrame({"key": known.keys}).with_row_index("row")
        english = (
            common_words(workspace.state.corpus()).join(rows, on="key", maintain_order="left").head(WORDS)
        )
    with indexed(options.corpus, options.work, options.lang) as workspace:
        words = common_words(workspace.state.corpus()).head(WORDS)
    spaces = [unit_rows(space[english["row"]].astype(np.float32)) for space in (known.topic, known.syntax)]
    made = background.Background.rounded(words["key"].to_numpy(), translated(words, english, spaces))
    np.savez_compressed(background.path_of(options.lang), **asdict(made))


if __name__ == "__main__":
    main()
