"""From the evidence to each triple's plausibility, and to the facts that its verdict needs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from kg.corpus import term_statistics
from kg.corpus.counting import CorpusCounts, NumberedPairs
from kg.corpus.index import Corpus
from kg.scoring.formulas import Floats
from kg.scoring.plausibility.background import shipped
from kg.scoring.plausibility.cues import CLEAR, STRENGTHS, has_cues
from kg.scoring.plausibility.features import Evidence
from kg.scoring.plausibility.model import PRIORS, READINGS, posteriors, shipped_model
from kg.scoring.plausibility.profiles import Numbers

ENOUGH_WORDS = 100_000
"""Below this, a corpus's contexts say too little to decide a verdict."""
ENOUGH_MENTIONS = 20

FACTS: dict[str, pl.DataType] = {
    "value": pl.Float64(),
    "hits": pl.Int64(),  # of the relation's patterns
    "narrows": pl.Boolean(),  # whether the subject is the object with a modifier
    "rival": pl.String(),  # the likeliest other reading
    "refutable": pl.Boolean(),  # whether a low value counts against the triple
    "thin": pl.String(),  # why there is too little text, if there is
    "uncalibrated": pl.String(),  # what the model was not trained for, if anything
    "readings": pl.Struct(dict.fromkeys(READINGS, pl.Float64())),  # the probability of each
    "absent": pl.String(),
    "failed": pl.String(),
}

_TRAINED = "en"
_THREADS = 4  # at most, since each holds the profiles of a chunk


def weigh(triples: pl.DataFrame, source: CorpusCounts) -> pl.DataFrame:
    """A row of `FACTS` for each triple."""
    corpus = source.corpus
    if not corpus.words:
        batch = NumberedPairs(triples, corpus)
        absent = source.absences(batch, np.zeros(len(batch.names), np.bool_))
        return pl.DataFrame(schema=FACTS).clear(triples.height).with_columns(absent=absent)
    evidence = Evidence(triples, corpus)
    batch, mentions = evidence.batch, evidence.statistics.usage[:, term_statistics.MENTIONS]
    rarer = np.where(mentions[batch.x] <= mentions[batch.y], batch.x, batch.y)
    likelihoods, (narrows, widens) = (
        np.ones((triples.height, len(READINGS))),
        np.zeros((2, triples.height), np.bool_),
    )

    def read(rows: Numbers) -> None:
        model, (subjects, objects) = shipped_model(), evidence.features(rows)
        sides = (np.column_stack([side[name] for name in model.features]) for side in (subjects, objects))
        likelihoods[rows] = model.likelihoods(*sides)
        narrows[rows], widens[rows] = subjects["narrows"], objects["narrows"]

    chunks = evidence.chunks(np.flatnonzero(mentions[rarer]))
    with (
        corpus.reporter.task("Weighing", len(chunks)) as advance,
        ThreadPoolExecutor(min(corpus.workers, _THREADS)) as pool,
    ):
        for _ in pool.map(read, chunks):
            advance(1)

    small, rare = corpus.words < ENOUGH_WORDS, mentions[rarer] < ENOUGH_MENTIONS
    table = triples.with_row_index("row").with_columns(
        narrows=narrows, widens=widens, ample=~rare & (not small)
    )
    parts = [
        _weigh_relation(str(relation), rows, likelihoods[rows["row"]], evidence)
        for (relation,), rows in table.group_by("relation")
    ]
    seen = pl.Series(mentions[rarer]).cast(pl.String).replace({"1": "once"}).str.replace(r"\d$", "$0 times")
    few = pl.when(pl.Series(rare)).then('"' + batch.names.gather(rarer) + '" occurs only ' + seen)
    language = pl.lit(None if corpus.language.code == _TRAINED else "this language", pl.String)
    return (
        pl.concat(parts)
        .sort("row")
        .with_columns(
            pl.col("value").round(6),
            pl.coalesce("uncalibrated", language),
            thin=pl.lit(f"only {corpus.words:,} words in {source.name}") if small else few,
            absent=source.absences(batch, mentions > 0),
            failed=pl.lit(None, pl.String),
        )
        .select(pl.col(name).cast(dtype) for name, dtype in FACTS.items())
    )


def _weigh_relation(
    relation: str, triples: pl.DataFrame, likelihoods: Floats, evidence: Evidence
) -> pl.DataFrame:
    rows, ample, narrows = (triples[name].to_numpy() for name in ("row", "ample", "narrows"))
    narrows = narrows & (relation == "is_a")
    hits = evidence.hits(rows, relation, STRENGTHS)[0]
    clear, contrary = evidence.hits(rows, relation, CLEAR)
    contrary = contrary * (relation != "synonym")
    if relation == "is_a":
        # "Fruit trees such as apple trees" does not make a tree a fruit tree.
        clear, contrary = clear * ~triples["widens"].to_numpy(), contrary * ~narrows
    if relation in PRIORS:
        readings = posteriors(likelihoods, relation)
        value = readings[:, READINGS.index(relation)]
        names = ["reversed" if name == f"{relation} reversed" else name for name in READINGS]
        rivals = pl.Series(names).gather(np.where(np.equal(names, relation), 0, readings).argmax(axis=1))
        refutable = ample & has_cues(evidence.corpus.language)
        value = np.where((hits > 0) | narrows, value, _from_contexts(value, evidence.corpus))
        # With little text there is nothing to hold against a sentence that states the triple.
        value = np.where(~ample & (clear > contrary), np.maximum(value, _stated(clear, contrary)), value)
    else:
        readings = np.full_like(likelihoods, np.nan)
        related = 1 / (1 + likelihoods[:, -1] / likelihoods[:, :-1].mean(axis=1))
        # That two terms are related does not say how, so it cannot lift a triple over one half alone.
        value = related / 2 / (1 + 2 * contrary)
        stated = _stated(clear, contrary) * np.where(ample, (1 + related) / 2, 1)
        value = np.where(clear > contrary, np.maximum(value, stated), value)
        rivals, refutable = pl.repeat("reversed", len(rows), eager=True), np.zeros(len(rows), np.bool_)
    reversed_ = (contrary > 0) & (hits == 0) & (rivals == "reversed").to_numpy()
    return triples.select(
        "row",
        value=value,
        hits=hits,
        narrows=narrows,
        rival=rivals,
        refutable=refutable | reversed_,
        uncalibrated=pl.lit(None if relation in PRIORS else "this relation", pl.String),
        readings=pl.DataFrame(readings, READINGS, orient="row").fill_nan(None).to_struct(),
    )


def _from_contexts(value: Floats, corpus: Corpus) -> Floats:
    """Contexts alone tell true from false only on enough text, in a language that has a background."""
    if corpus.words < ENOUGH_WORDS or not len(shipped(corpus.language.code).keys):
        return value / 2
    if corpus.language.code == _TRAINED:
        return value
    # A translated background is a poorer guide, so more is left undecided, and the order stays.
    return np.interp(value, [0, 0.1, 0.8, 1], [0, 0.2, 0.5, 1])


def _stated(hits: np.ndarray, contrary: np.ndarray) -> Floats:
    """Laplace's rule of succession, on the sentences for and against."""
    return np.asarray((hits + 1) / (hits + contrary + 2))
