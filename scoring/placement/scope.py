"""How much the passages around a term are about what the ontology is about."""

import numpy as np
import polars as pl

from kg.corpus import lexicon
from kg.corpus.index import Corpus
from kg.corpus.phrases import Phrases
from kg.corpus.segment import Segment
from kg.corpus.terms import term_phrases
from kg.scoring.algebra import Floats

DENSITIES = ("passage", "passage_phrases", "section", "section_phrases")

_MOST_WORDS = 10_000_000  # of a larger corpus, segments are sampled
_PASSAGE, _SECTION = 4, 60  # sentences on either side, within the document
_LONGEST_JOIN = 7  # tokens, as in: , also referred to as the
_RENAMING = "or called known termed referred named aka ou chamado chamada conhecido conhecida"


def surroundings(corpus: Corpus, terms: pl.Series, labels: pl.Series) -> tuple[pl.DataFrame, ...]:
    """A frame for the `terms`, one for the `labels`, and one of the pairs that are listed together.

    The first two count each name's `sentences` and `documents`, say how `free` of longer terms it is, and
    have the `DENSITIES`: the logarithm of how many times denser in labels than the whole corpus the text
    around it is, in all labels or in those of several words, which seldom have a second sense. The third has
    `term`, `row`, the `times` in a list, and the `asides` that may rename one as the other.
    """
    phrases = term_phrases(pl.concat([terms, labels]), corpus.language)
    sample = corpus.segments[:: corpus.words // _MOST_WORDS + 1]
    parts, owners = [], [np.empty(0, np.int64)]
    for number, segment in enumerate(sample):
        first = sum(map(len, owners))
        parts.append(_mentions(segment, phrases).with_columns(pl.col("sentence") + first))
        owners.append(segment.units("document") + np.int64(number << 32))
    found, document = pl.concat(parts), np.unique(np.concatenate(owners), return_inverse=True)[1]
    ours, theirs = (found.filter((pl.col("phrase") < len(terms)) == side) for side in (True, False))
    theirs = _outermost(theirs)
    several = labels.str.contains(" ").to_numpy()
    distinct = found.unique(["phrase", "sentence"], maintain_order=True)
    phrase, sentence = (distinct[name].to_numpy() for name in ("phrase", "sentence"))
    label, place = theirs["phrase"].to_numpy() - len(terms), theirs["sentence"].to_numpy()
    weight = _telling(label, place, document)
    count = np.bincount(phrase, minlength=len(terms) + len(labels))
    spread = distinct.select("phrase", document=document[sentence]).unique()["phrase"].to_numpy()
    columns = {"sentences": count, "documents": np.bincount(spread, minlength=len(count))}
    free = np.bincount(_outermost(found)["phrase"], minlength=len(count))
    columns["free"] = np.sqrt((free + 0.5) / (np.bincount(found["phrase"], minlength=len(count)) + 1))
    for suffix, weights in (("", weight), ("_phrases", weight * several[label])):
        mass = np.bincount(place, weights, len(document))
        for unit, reach in (("passage", _PASSAGE), ("section", _SECTION)):
            density = _density(mass, document, reach)
            # One more mention, in average text, keeps a rare term from the extremes.
            mean = (np.bincount(phrase, density[sentence], len(count)) + 1) / (count + 1)
            columns[unit + suffix] = np.log(mean)
    frame = pl.DataFrame(columns)
    return frame.head(len(terms)), frame.slice(len(terms)), _listed(ours, theirs, len(terms))


def _mentions(segment: Segment, phrases: Phrases) -> pl.DataFrame:
    """The occurrences, each with where the `next` member of its list, or an `aside` on it, would start."""
    found = phrases.bind(segment).occurrences().cast(pl.Int64)
    end = found["end"].to_numpy()
    tokens = segment.tokens.take(end[:, None] + np.arange(_LONGEST_JOIN), mode="clip")
    after = segment.traits[tokens] & lexicon.CLASS
    joins = np.isin(after, [lexicon.COMMA, lexicon.CONJUNCTION])
    joins[:, 1:] |= after[:, 1:] == lexicon.DETERMINER
    listing = joins.cumprod(axis=1).sum(axis=1)
    cues = segment.forms.is_in(_RENAMING.split()).to_numpy()[tokens] | (after == lexicon.OPEN)
    passed = (cues | ((after >= lexicon.DETERMINER) & (after != lexicon.GENITIVE))).cumprod(axis=1)
    return found.with_columns(
        next=np.where(listing, end + listing, -1),
        aside=np.where((cues & passed).any(axis=1), end + passed.sum(axis=1), -1),
    )


def _outermost(mentions: pl.DataFrame) -> pl.DataFrame:
    """Without those inside a longer one: "bone marrow" is no mention of "bone"."""
    spans = (
        mentions.select("sentence", "position", "end").unique().sort("sentence", "position", -pl.col("end"))
    )
    code = pl.col("sentence") * 2**32 + pl.col("end")
    return mentions.join(
        spans.filter(code > code.cum_max().shift(fill_value=-1)), on=spans.columns, how="semi"
    )


def _density(mass: np.ndarray, document: np.ndarray, reach: int) -> Floats:
    """For each sentence, the mean `mass` of its neighbours over that of all sentences."""
    mass = mass / mass.mean() if mass.any() else np.ones(len(mass))
    at, sums = np.arange(len(mass)), np.append(0, mass.cumsum())
    low = np.maximum(at - reach, np.searchsorted(document, document, "left"))
    high = np.minimum(at + reach + 1, np.searchsorted(document, document, "right"))
    return np.asarray((sums[high] - sums[low] - mass + 1) / (high - low))


def _telling(label: np.ndarray, place: np.ndarray, document: np.ndarray) -> Floats:
    """The weight of each mention of a label: less if the label is common, or far from other labels.

    So "cortex" in a chapter on the brain says little for an ontology of plants.
    """
    weight = np.bincount(label)[label] ** -0.7
    company = _density(np.bincount(place, weight, len(document)), document, _SECTION)[place]
    return np.asarray(weight * np.sqrt(company))


def _listed(ours: pl.DataFrame, theirs: pl.DataFrame, terms: int) -> pl.DataFrame:
    pairs = (
        ours.join(theirs, left_on=["sentence", one], right_on=["sentence", other]).select(
            term="phrase", row=pl.col("phrase_right") - terms, aside=join == "aside"
        )
        for join in ("next", "aside")
        for one, other in ((join, "position"), ("position", join))
    )
    counts = {"times": (~pl.col("aside")).sum(), "asides": pl.col("aside").sum()}
    return pl.concat(pairs).group_by("term", "row").agg(**counts).cast(pl.Int64)
