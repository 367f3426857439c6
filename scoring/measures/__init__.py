"""The catalogue of measures. Each kind has a file here, and `kg.scoring.measure` says what a measure is."""

from collections.abc import Callable, Iterable

from kg.errors import require_choice
from kg.scoring import formulas
from kg.scoring.formulas import Formula
from kg.scoring.measure import Measure
from kg.scoring.measures.confidence import CONFIDENCE
from kg.scoring.measures.cooccurrence import Cooccurrence, FrequencyMeasure
from kg.scoring.measures.entailment import ENTAILMENT
from kg.scoring.measures.fit import FIT
from kg.scoring.measures.patterns import Combination, PatternMeasure
from kg.scoring.measures.plausibility import PLAUSIBILITY

# Thetas in the order of `Combination`, then without patterns. Those for two best, best and mean are the
# paper's (Table 2, hyponymy, C+I), as are the counts' zeros. The rest are from `python -m benchmarks.thetas`.
_WEB: dict[str, tuple[Formula, float | None, tuple[float | None, ...], float]] = {
    "webj": (formulas.jaccard, 1, (0.0002, 0.0002, 0.0002), 0.0001),
    "webo": (formulas.overlap, 1, (0, 0, 0), 0.0025),
    "webd": (formulas.dice, 1, (0.0002, 0.0002, 0.0002), 0.0002),
    "webp": (formulas.normalised_pmi, 100, (16, 26, 3), 2.3),
    "nws": (formulas.web_similarity, 1, (0.05, 0.05, 0.05), 0.15),
    "nhits": (formulas.hits, None, (0, 0, 0), 0),
    "hashits": (formulas.has_hits, 1, (0, 0, None), 0),
}


def _web_measures() -> Iterable[Measure]:
    for name, (formula, top, thetas, no_pattern) in _WEB.items():
        for combination, theta in zip(Combination, thetas, strict=True):
            if theta is not None:
                yield PatternMeasure(name + combination, theta, top, formula, combination)
        yield Cooccurrence(f"{name}_np", no_pattern, top, formula, by_sentence=True)


MEASURES: dict[str, Measure] = {
    measure.name: measure
    for measure in (
        CONFIDENCE,
        ENTAILMENT,
        FIT,
        PLAUSIBILITY,
        Cooccurrence("cocitation", 0.036, 100, formulas.cocitation),
        FrequencyMeasure("lsa_o", 0.14, 100, formulas.cosine, ("aa_o", "bb_o", "ab_o")),
        FrequencyMeasure("lsa_t", 0.19, 100, formulas.cosine, ("aa_t", "bb_t", "ab_t")),
        Cooccurrence("lin", 10, 100, formulas.lin),
        Cooccurrence("pmi", 7.8, 100, formulas.normalised_pmi),
        FrequencyMeasure("sigma", 17, 100, formulas.sigma, ("fa", "fb", "words")),
        *_web_measures(),
    )
}


def default_measure(usable: Callable[[Measure], bool]) -> Measure:
    """The best measure of those that are `usable`."""
    return next(filter(usable, (CONFIDENCE, MEASURES["webp"], *MEASURES.values())), CONFIDENCE)


def measure_named(name: str) -> Measure:
    return MEASURES[require_choice("measure", name.strip().lower(), MEASURES)]


def measures_named(names: Iterable[str], usable: Callable[[Measure], bool]) -> list[Measure]:
    """The measures with these names, each once; `all` stands for every one that is `usable`."""
    chosen = [name.strip().lower() for given in names for name in given.split(",")]
    if "all" in chosen:
        return list(filter(usable, MEASURES.values()))
    return [measure_named(name) for name in dict.fromkeys(chosen)]
