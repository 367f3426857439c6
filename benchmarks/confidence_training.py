"""Rebuild the model of `confidence` from gold/wordnet-train.tsv, and print its cross-validation.

    python -m benchmarks.confidence_training [--work FOLDER] [--folds 4]

The pairs are seen in all of Wikipedia and in smaller corpora cut from it, most of them on one topic.
The other gold files are read only to keep their pairs out of the ones that are generated here.
"""

import argparse
import zlib
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.harness import data_folder, print_table
from kg import Workspace
from kg.corpus import survey
from kg.corpus.index import Corpus
from kg.corpus.indexer import Indexer
from kg.model import term_name
from kg.scoring.confidence.cache import spaces_of
from kg.scoring.confidence.features import Evidence
from kg.scoring.confidence.model import MIRROR, PATH, READINGS, Model

# The words of each smaller corpus, and those that choose its documents; none for a random choice.
CUTS = [
    (12_000_000, ""),
    (3_000_000, ""),
    (3_000_000, "law|court|government|rights|company|business|economic|policy|legal"),
    (3_000_000, "species|plant|animal|disease|cell|food|body|blood"),
    (3_000_000, "system|computer|device|energy|machine|data|engine|theory"),
    (1_000_000, "music|language|church|art|word|religion|game"),
    (1_000_000, "river|city|region|island|ship|army|building"),
    (300_000, "chemical|acid|metal|water|rock|mineral"),
    (300_000, "social|person|behavior|mind|family|education"),
    (60_000, "food|fruit|meat|dish|drink"),
    (60_000, "bone|muscle|organ|brain|skin"),
    (60_000, "number|triangle|function|shape|unit"),
    (60_000, "tool|vehicle|weapon|instrument|clothing"),
]


def gold(name: str) -> pl.DataFrame:
    table = pl.read_csv(data_folder() / "gold" / f"{name}.tsv", separator="\t", quote_char=None)
    return table.with_columns(term_name(pl.col(side)).alias(side) for side in ("subject", "object"))


def labelled_pairs() -> pl.DataFrame:
    """Each pair once, with its `reading`. Reversed and wrong-relation rows only repeat the true pairs."""
    readings = {"random": "unrelated", "sibling": "siblings"}
    return (
        gold("wordnet-train")
        .filter(pl.col("kind").is_in(["correct", *readings]))
        .select(
            "subject", "object", reading=pl.col("kind").replace_strict(readings, default=pl.col("relation"))
        )
    )


def unseen(pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs that are in no gold file, either way round."""
    names = [path.stem for path in (data_folder() / "gold").glob("*.tsv") if "neighbours" not in path.name]
    known = pl.concat(gold(name).select("subject", "object") for name in names)
    known = pl.concat([known, known.select(subject="object", object="subject")])
    fresh = pairs.join(known, on=["subject", "object"], how="anti", maintain_order="left")
    return fresh.filter(pl.col("subject") != pl.col("object")).unique(
        ["subject", "object"], keep="first", maintain_order=True
    )


def shuffled(pairs: pl.DataFrame, times: int) -> pl.DataFrame:
    """Unrelated pairs whose terms are just as common as those of the related ones."""
    related = pairs.filter(pl.col("reading") != "unrelated")
    true = related.filter(pl.col("reading") != "siblings")
    drawn = (
        true.with_columns(
            subject=related["subject"].sample(true.height, shuffle=True, seed=seed),
            reading=pl.lit("unrelated"),
        )
        for seed in range(times)
    )
    return unseen(pl.concat(drawn))


def corpora(workspace: Workspace, work: Path) -> list[Corpus]:
    whole = workspace._corpus()
    documents = pl.concat(segment.whole_documents() for segment in whole.segments)
    documents = documents.with_columns(words=pl.col("text").str.count_matches(" ")).filter(
        pl.col("words") > 50
    )
    documents, made = documents.sort("title", "words"), [whole]
    for number, (words, topic) in enumerate(CUTS):
        chosen = documents.sample(fraction=1, shuffle=True, seed=number)
        if topic:
            density = pl.col("text").str.count_matches(f" ({topic})") / (pl.col("words") + 300)
            chosen = chosen.sort(density, descending=True, maintain_order=True)
        place = (whole.language, whole.executor, whole.workers, whole.reporter, work / f"cut-{number}")
        indexer = Indexer(Corpus(place[-1], [], *place))
        indexer.add("cut", chosen.filter(pl.col("words").cum_sum() <= words))
        indexer.finish()
        made.append(Corpus(place[-1], indexer.catalogue, *place))
    return made


def examples(corpus: Corpus, pairs: pl.DataFrame) -> tuple[pl.DataFrame, np.ndarray, list[str]]:
    """The pairs whose terms are in the corpus; their features, as pair x side x feature; and the names."""
    present = pairs.filter(_seen(corpus, pairs))
    pairs = pl.concat([present, shuffled(present, 2)])
    evidence = Evidence(pairs.with_columns(relation=pl.lit("is_a")), corpus, spaces_of(corpus))
    order, blocks = [], []
    for rows, subjects, objects in evidence.chunks(np.arange(pairs.height)):
        order.append(rows)
        blocks.append(np.array([[*subjects.values()], [*objects.values()]], np.float32).transpose(2, 0, 1))
    return pairs[np.concatenate(order)].with_columns(words=corpus.words), np.concatenate(blocks), [*subjects]


def _seen(corpus: Corpus, pairs: pl.DataFrame) -> pl.Series:
    from kg.corpus.counting import CorpusCounts

    return CorpusCounts(corpus).pair_counts(pairs, "document").absent.is_null()


def fit(
    pairs: pl.DataFrame,
    features: np.ndarray,
    names: list[str],
    units: int = 192,
    epochs: int = 10,
    dropout=0.2,
    decay=0.2,
    seed=0,
) -> Model:
    """AdamW on the cross-entropy, with dropout. Each pair is shown one way round or the other, at random."""
    rng, batch, classes = np.random.default_rng(seed), 256, len(READINGS)
    labels = pairs["reading"].replace_strict(READINGS, range(classes)).to_numpy()
    # Every corpus gets the same mix of readings, so that its size and topic say nothing of the answer.
    shares = (
        (np.bincount(labels, minlength=classes) + np.bincount(np.take(MIRROR, labels), minlength=classes))
        / 2
        / len(labels)
    )
    overall = pl.len().over("reading") / pl.len()
    weights = (
        pairs.select(overall / (pl.len().over("words", "reading") / pl.len().over("words")))
        .to_series()
        .to_numpy()
        .astype(np.float32)
    )
    width = 2 * len(names)
    layers = [
        rng.standard_normal((width, units), np.float32) / width**0.5,
        np.zeros(units, np.float32),
        rng.standard_normal((units, classes), np.float32) / units**0.5,
        np.zeros(classes, np.float32),
    ]
    model = Model(np.array(names), features.mean(axis=(0, 1)), features.std(axis=(0, 1)) + 1e-3, *layers)
    inputs = model.standard(features)
    masks = (rng.random((16 * batch, width + units)) > dropout).astype(np.float32) / np.float32(1 - dropout)
    moments = [np.zeros((2, *layer.shape), np.float32) for layer in layers]
    batches = np.concatenate([rng.permutation(len(labels)) for _ in range(epochs)])
    batches = batches[: len(batches) // batch * batch].reshape(-1, batch)
    for step, rows in enumerate(batches, 1):
        flip, mask = rng.integers(2, size=batch), masks[rng.integers(15 * batch) :][:batch]
        x = np.hstack([inputs[rows, flip], inputs[rows, 1 - flip]]) * mask[:, :width]
        hidden = x @ layers[0] + layers[1]
        gate = (hidden > 0) * mask[:, width:]
        hidden *= gate
        logits = hidden @ layers[2] + layers[3]
        error = np.exp(logits - logits.max(axis=1, keepdims=True))
        error /= error.sum(axis=1, keepdims=True)
        error[np.arange(batch), np.where(flip, np.take(MIRROR, labels[rows]), labels[rows])] -= 1
        error *= weights[rows, None] / batch
        inner = error @ layers[2].T * gate
        gradients = (x.T @ inner, inner.sum(axis=0), hidden.T @ error, error.sum(axis=0))
        rate = 0.002 * min(step / 100, 1) * (1 - step / len(batches))
        for layer, gradient, (mean, square) in zip(layers, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer -= rate * (mean / (np.sqrt(square) + 1e-7) + decay * layer)
    layers[3] -= np.log(shares)
    return model
