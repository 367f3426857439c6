"""Rebuild the background vectors and the network of `plausibility`.

python -m benchmarks.plausibility_training [--work FOLDER] [--folds N]

The true pairs are those of gold/wordnet-train.tsv and of two ontologies. They are seen in all of Wikipedia,
and in smaller corpora cut from it, most of them on one topic. The other gold files are read only to keep
their pairs out.
"""

import zlib
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.gold import arguments, gold, indexed
from benchmarks.harness import data_folder, print_table
from benchmarks.plausibility_network import fit
from kg import Workspace
from kg.corpus.counting import CorpusCounts
from kg.corpus.index import Corpus
from kg.corpus.indexer import Indexer
from kg.scoring.evaluation.metrics import best_f1
from kg.scoring.plausibility import background, model
from kg.scoring.plausibility.features import Evidence
from kg.scoring.plausibility.spaces import spaces_of

Examples = tuple[pl.DataFrame, np.ndarray, list[str]]

TERMS = ["subject", "object"]
ONTOLOGIES = ["envo.obo", "so.owl"]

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
    (1_500_000, "law|legal|court|contract|statute"),
    (1_500_000, "software|computer|data|network|protocol"),
    (1_500_000, "patient|disease|treatment|symptom|medic"),
    (1_500_000, "market|business|financ|management|econom"),
]


def labelled_pairs(work: Path, whole: Corpus) -> pl.DataFrame:
    """Each pair once, with its `reading`, its `origin`, and how common its terms usually are."""
    readings = {"random": "unrelated", "sibling": "siblings"}
    # Reversed and wrong-relation rows only repeat the true pairs.
    wordnet = gold("wordnet-train").filter(pl.col("kind").is_in(["correct", *readings]))
    wordnet = wordnet.select(
        *TERMS, reading=pl.col("kind").replace_strict(readings, default=pl.col("relation"))
    )
    parts = {"wordnet": wordnet, "chains": _chains(wordnet)}
    for name in ONTOLOGIES:
        with Workspace(work / name) as workspace:
            workspace.load(data_folder() / "ontologies" / name)
            axioms = workspace.triples(relations=["is_a", "part_of"]).select(*TERMS, reading="relation")
        parts[name] = pl.concat([axioms, _siblings(axioms)])
    near = [
        _siblings(wordnet, 12),
        _siblings(parts["chains"], 4),
        *(_uncles(wordnet, r) for r in ("is_a", "part_of")),
    ]
    parts["near misses"] = pl.concat(near)
    pairs = pl.concat(part.with_columns(origin=pl.lit(name)) for name, part in parts.items())
    pairs = with_counts(
        pl.concat([pairs.head(wordnet.height), unseen(pairs.slice(wordnet.height))]), whole, " usually"
    )
    # WordNet's terms are mostly rare, while common siblings, such as cat and dog, gather stray pattern hits.
    common = pl.min_horizontal("fa usually", "fb usually") > 4
    return pairs.filter((pl.col("origin") != "near misses") | (pl.col("reading") == "unrelated") | common)


def _chains(pairs: pl.DataFrame) -> pl.DataFrame:
    """What follows in two or three steps, since people also say that a spaniel is an animal."""
    steps = [pairs.filter(pl.col("reading").is_in(["is_a", "part_of"]))]
    for _ in range(2):
        joined = steps[-1].join(
            steps[0],
            left_on=["object", "reading"],
            right_on=["subject", "reading"],
            maintain_order="left_right",
        )
        steps.append(joined.select("subject", object="object_right", reading="reading"))
    return pl.concat(steps[1:])


def _siblings(pairs: pl.DataFrame, times: int = 1, relation: str = "is_a") -> pl.DataFrame:
    children, subject = pairs.filter(reading=relation), pl.col("subject")
    return pl.concat(
        children.select(subject, object=subject.shuffle(seed=seed).over("object"), reading=pl.lit("siblings"))
        for seed in range(times)
    )


def _uncles(pairs: pl.DataFrame, relation: str) -> pl.DataFrame:
    """A term with a sibling of its object, as in "Paris is part of Germany"."""
    aside = _siblings(pairs, 3, relation).filter(pl.col("subject") != pl.col("object"))
    joined = pairs.filter(reading=relation).join(
        aside, left_on="object", right_on="subject", maintain_order="left_right"
    )
    return joined.select("subject", object="object_right", reading=pl.lit("unrelated"))


def unseen(pairs: pl.DataFrame) -> pl.DataFrame:
    """The pairs that are in no gold file, either way round."""
    names = [path.stem for path in (data_folder() / "gold").glob("*.tsv") if "neighbours" not in path.name]
    known = pl.concat(gold(name).select("subject", "object") for name in names)
    known = pl.concat([known, known.select(subject="object", object="subject")])
    fresh = pairs.join(known, on=["subject", "object"], how="anti", maintain_order="left")
    return fresh.filter(pl.col("subject") != pl.col("object")).unique(
        ["subject", "object"], keep="first", maintain_order=True
    )


def shuffled(pairs: pl.DataFrame, times: int, known: pl.DataFrame) -> pl.DataFrame:
    """Unrelated pairs of the true pairs' terms. In every other draw they keep to one source and relation."""
    true = pairs.filter(~pl.col("reading").is_in(["unrelated", "siblings"]))
    draws = (pl.col("subject").shuffle(seed=seed) for seed in range(times))
    drawn = pl.concat(
        true.with_columns(draw if n % 2 else draw.over("origin", "reading"), reading=pl.lit("unrelated"))
        for n, draw in enumerate(draws)
    )
    related = pl.concat([known.select(TERMS), known.select(subject="object", object="subject")])
    return unseen(drawn.join(related, on=TERMS, how="anti", maintain_order="left"))


def with_counts(pairs: pl.DataFrame, corpus: Corpus, suffix: str = "") -> pl.DataFrame:
    """Add how often each term occurs in a million words, as `fa` and `fb`."""
    counts = CorpusCounts(corpus).pair_counts(pairs, "document").table
    return pairs.hstack(counts.select((pl.col("fa", "fb") * 1e6 / corpus.words).name.suffix(suffix)))


def corpora(workspace: Workspace, work: Path) -> list[Corpus]:
    whole = workspace.state.corpus()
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


def examples(corpus: Corpus, pairs: pl.DataFrame) -> Examples:
    """The pairs whose terms are in the corpus; their features, as pair x side x feature; and the names."""
    present = with_counts(pairs, corpus).filter(pl.col("fa") > 0, pl.col("fb") > 0)
    # An ontology's terms all belong to its corpus's subject, so even its unrelated pairs have much in common.
    topical = present.filter(
        pl.col("reading") != "unrelated",
        *(
            pl.col(f) > pl.max_horizontal(2 * pl.col(f"{f} usually"), 2.5e6 / corpus.words)
            for f in ("fa", "fb")
        ),
    )
    pairs = pl.concat([present, shuffled(present, 1, pairs), *[topical] * 3, shuffled(topical, 8, pairs)])
    evidence = Evidence(pairs.with_columns(relation=pl.lit("is_a")), corpus)
    chunks, blocks = evidence.chunks(np.arange(pairs.height)), []
    for subjects, objects in corpus.executor.map(evidence.features, chunks):
        blocks.append(np.array([[*subjects.values()], [*objects.values()]], np.float32).transpose(2, 0, 1))
    return pairs[np.concatenate(chunks)].with_columns(words=corpus.words), np.concatenate(blocks), [*subjects]


def pooled(parts: list[Examples]) -> Examples:
    """All the corpora's examples, and some again as another language would give them: with no background."""
    names = parts[0][2]
    foreign = np.array(["known" not in name for name in names])
    parts = [*parts, *((pairs, features * foreign, names) for pairs, features, _ in parts[2::3])]
    pairs = pl.concat(pairs.with_columns(corpus=number) for number, (pairs, _, _) in enumerate(parts))
    return pairs, np.concatenate([features for _, features, _ in parts]), names


def cross_validate(pairs: pl.DataFrame, features: np.ndarray, names: list[str], folds: int) -> None:
    """Print the best F1 of each relation against unrelated pairs, with the folds' objects kept apart."""
    fold = np.array([zlib.crc32(name.encode()) % folds for name in pairs["object"]])
    likelihoods = np.zeros((pairs.height, len(model.READINGS)))
    for held in (fold == number for number in range(folds)):
        network = fit(pairs.filter(~held), features[~held], names)
        likelihoods[held] = network.likelihoods(features[held, 0], features[held, 1])
    rows = []
    for (_, words), part in pairs.with_row_index().group_by("corpus", "words", maintain_order=True):
        rows.append([f"{words:,}"])
        for relation in model.PRIORS:
            true, false = (part.filter(reading=reading)["index"] for reading in (relation, "unrelated"))
            chosen = np.append(true, false.sample(len(true), seed=0))
            scores = model.posteriors(likelihoods[chosen], relation)[:, model.READINGS.index(relation)]
            rows[-1].append(100 * best_f1(scores, np.arange(len(chosen)) < len(true)).f1)
    print_table(["Words", *model.PRIORS], rows)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--folds", type=int, help="cross-validate the network in place of saving it")
    options = parser.parse_args()
    with indexed("wikipedia", options.work) as workspace, TemporaryDirectory() as spare:
        if not options.folds:
            vectors = background.Background.of(spaces_of(workspace.state.corpus()))
            np.savez_compressed(background.path_of("en"), **asdict(vectors))
        pairs = labelled_pairs(Path(spare), workspace.state.corpus())
        data = pooled([examples(corpus, pairs) for corpus in corpora(workspace, Path(spare))])
    if options.folds:
        cross_validate(*data, options.folds)
    else:
        np.savez_compressed(model.PATH, **asdict(fit(*data)))


if __name__ == "__main__":
    main()
