"""The catalogue of measures: each is a formula, a kind of count, and a way to combine patterns."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum

from kg.errors import require_choice
from kg.scoring import formulas
from kg.scoring.formulas import Formula


class Family(StrEnum):
    COOCCURRENCE = "co-occurrence"
    PATTERN = "pattern"
    MODEL = "model"


class Combination(StrEnum):
    """The paper's 2B, B, Av and NP, named by the suffix that each gives a measure."""

    TWO_BEST = ""
    BEST = "_best"
    MEAN = "_mean"
    NO_PATTERN = "_np"


@dataclass(frozen=True)
class Measure:
    name: str
    family: Family
    theta: float
    """The default threshold."""
    top: float | None
    """The top of the range, if it has one."""
    formula: Formula | None = None
    """Over a, b, ab and n; None for a measure that needs more than those."""
    combination: Combination | None = None

    @property
    def needs(self) -> str:
        """What a `CountSource` must offer."""
        if self.family is Family.PATTERN:
            return "patterns"
        return "frequencies" if self.formula is None else "pairs"


# Thetas in the order of `Combination`. Those for two best, best and mean are the paper's (Table 2,
# hyponymy, C+I), as are the counts' zeros. The rest, and those below, are from `python -m benchmarks.thetas`.
_WEB: dict[str, tuple[Formula, float | None, tuple[float | None, ...]]] = {
    "webj": (formulas.jaccard, 1, (0.0002, 0.0002, 0.0002, 0.0001)),
    "webo": (formulas.overlap, 1, (0, 0, 0, 0.0025)),
    "webd": (formulas.dice, 1, (0.0002, 0.0002, 0.0002, 0.0002)),
    "webp": (formulas.normalised_pmi, 100, (16, 26, 3, 2.3)),
    "nws": (formulas.web_similarity, 1, (0.05, 0.05, 0.05, 0.15)),
    "nhits": (formulas.hits, None, (0, 0, 0, 0)),
    "hashits": (formulas.has_hits, 1, (0, 0, None, 0)),
}

MEASURES = {
    measure.name: measure
    for measure in (
        Measure("confidence", Family.MODEL, 0.5, 1),
        Measure("cocitation", Family.COOCCURRENCE, 0.036, 100, formulas.cocitation),
        Measure("lsa_o", Family.COOCCURRENCE, 0.14, 100),
        Measure("lsa_t", Family.COOCCURRENCE, 0.19, 100),
        Measure("lin", Family.COOCCURRENCE, 10, 100, formulas.lin),
        Measure("pmi", Family.COOCCURRENCE, 7.8, 100, formulas.normalised_pmi),
        Measure("sigma", Family.COOCCURRENCE, 17, 100),
        *(
            Measure(
                name + combination,
                Family.COOCCURRENCE if combination is Combination.NO_PATTERN else Family.PATTERN,
                theta,
                top,
                formula,
                combination,
            )
            for name, (formula, top, thetas) in _WEB.items()
            for combination, theta in zip(Combination, thetas, strict=True)
            if theta is not None
        ),
    )
}


def default_measure(offers: Collection[str]) -> Measure:
    """The best measure that a source's counts allow."""
    confidence = MEASURES["confidence"]
    return confidence if confidence.needs in offers else MEASURES["webp"]


def measure_named(name: str) -> Measure:
    return MEASURES[require_choice("measure", name.strip().lower(), MEASURES)]


def measures_named(names: Iterable[str], offers: Collection[str]) -> list[Measure]:
    """The measures with these names, each once; `all` stands for every one that a source `offers`."""
    chosen = [name.strip().lower() for given in names for name in given.split(",")]
    if "all" in chosen:
        return [measure for measure in MEASURES.values() if measure.needs in offers]
    return [measure_named(name) for name in dict.fromkeys(chosen)] or [default_measure(offers)]
