"""The evidence on pairs of terms, as numbers.

Every feature describes a term x as seen against a term y. The model reads them both ways round.
"""

from collections.abc import Iterable, Mapping

import numpy as np
import polars as pl

from kg.corpus import term_statistics as columns
from kg.corpus.counting import NumberedPairs
from kg.corpus.index import UNITS, Corpus
from kg.corpus.term_statistics import gather_statistics
from kg.scoring.plausibility.background import known_spaces
from kg.scoring.plausibility.cues import CLEAR, CUES, STRENGTHS, cues_for
from kg.scoring.plausibility.profiles import Features, Numbers, Profiles
from kg.scoring.plausibility.spaces import spaces_of
from kg.scoring.plausibility.spelling import Spelling

_SNIPPETS = 1000  # of a one-word term
_CHUNK = 4096  # pairs whose terms' profiles are held at once


class Evidence:
    def __init__(self, triples: pl.DataFrame, corpus: Corpus) -> None:
        self.corpus, self.spaces = corpus, spaces_of(corpus)
        self._known, vocabulary = known_spaces(self.spaces, corpus.language.code), self.spaces.vocabulary
        self.batch = NumberedPairs(triples, corpus)
        self.cues = cues_for(corpus.language, triples["relation"].unique())
        self.spelling = Spelling(self.batch.names, corpus.language, vocabulary)
        counts = np.where(self.batch.terms.lengths == 1, vocabulary.counts[self.spelling.heads], 0)
        rates = _SNIPPETS / np.maximum(counts, 1)
        self.statistics = gather_statistics(
            corpus, self.batch, self.cues.patterns, self.cues.numbers, len(self.cues.names), vocabulary, rates
        )

    def hits(
        self, rows: Numbers, relation: str, cues: Mapping[str, Iterable[str]]
    ) -> tuple[Numbers, Numbers]:
        """The hits of a relation's `cues` for the triples in `rows`, and for their reverses."""
        found = self.statistics
        if relation in CLEAR:
            chosen = [CUES.index(cue) for cue in cues[relation]]
        else:
            chosen = [self.cues.names.index(relation, len(CUES))]
        forward, backward = (
            found.hits[pairs[rows]][:, chosen].sum(axis=1) for pairs in (found.forward, found.backward)
        )
        return forward, backward

    def chunks(self, rows: Numbers) -> list[Numbers]:
        """`rows` in parts of a size for `features`, with those that share an object together."""
        rows = rows[np.argsort(self.batch.y[rows], kind="stable")]
        return [rows[start : start + _CHUNK] for start in range(0, len(rows), _CHUNK)]

    def features(self, rows: Numbers) -> tuple[Features, Features]:
        """Those of some triples' subjects, and those of their objects."""
        terms, places = np.unique(np.append(self.batch.x[rows], self.batch.y[rows]), return_inverse=True)
        profiles = Profiles(terms, self.statistics, self.spelling, self.spaces, self._known)
        own = profiles.own | self._usage(terms)

        def side(x: Numbers, y: Numbers, pairs: Numbers) -> Features:
            return {
                **{name: values[x] for name, values in own.items()},
                **self.spelling.compare(terms[x], terms[y]),
                **self._patterns(terms[x], terms[y], pairs),
                **self._cooccurrences(terms[x], terms[y], pairs),
                **profiles.compare(x, y),
            }

        subjects, objects = places.reshape(2, -1)
        return side(subjects, objects, self.statistics.forward[rows]), side(
            objects, subjects, self.statistics.backward[rows]
        )

    def _usage(self, terms: Numbers) -> Features:
        usage, fills = self.statistics.usage[terms], self.statistics.fills[terms]
        mentions = usage[:, columns.MENTIONS] + 1.0
        features: Features = {
            "corpus": np.full(len(terms), np.log1p(self.corpus.words)),
            "mentions": np.log(mentions),
            "head mentions": np.log1p(self.spaces.vocabulary.counts[self.spelling.heads[terms]]),
            "documents": np.log1p(usage[:, columns.DOCUMENTS]),
            "opens": np.log1p(usage[:, columns.OPENS]),
        }
        for column in range(columns.CAPITALISED, usage.shape[1]):
            features[f"usage {column}"] = np.sqrt(usage[:, column] / mentions)
        for role in range(2 * len(CUES)):
            features[f"fills {CUES[role // 2]} {role % 2}"] = np.sqrt(fills[:, role] / mentions)
        return features

    def _patterns(self, x: Numbers, y: Numbers, pairs: Numbers) -> Features:
        hits, fills, features = self.statistics.hits[pairs].toarray(), self.statistics.fills, {}
        for number, cue in enumerate(CUES):
            features[f"hits {cue}"] = np.log1p(hits[:, number])
        for name, weights in STRENGTHS.items():
            cues, weight = np.array([CUES.index(cue) for cue in weights]), np.array([*weights.values()])
            joint, left, right = (
                (counts * weight).sum(axis=1)
                for counts in (hits[:, cues], fills[x][:, 2 * cues], fills[y][:, 2 * cues + 1])
            )
            features[f"all hits {name}"] = np.log1p(joint)
            features[f"subject's share {name}"] = np.sqrt(joint / (left + 1))
            features[f"object's share {name}"] = np.sqrt(joint / (right + 1))
            features[f"pmi {name}"] = np.log1p(joint * self.corpus.words / 300 / (left + 1) / (right + 1))
        return features

    def _cooccurrences(self, x: Numbers, y: Numbers, pairs: Numbers) -> Features:
        usage, cooccurrences, features = self.statistics.usage, self.statistics.cooccurrences[pairs], {}
        for number, unit_name in enumerate(UNITS):
            a, b = (usage[term, columns.SENTENCES + number] + 1.0 for term in (x, y))
            ab, expected = cooccurrences[:, number], a * b / (self.corpus.size(unit_name) + 1)
            features[f"together {unit_name}"] = np.log1p(ab)
            features[f"share {unit_name}"] = np.sqrt(ab / a)
            features[f"pmi {unit_name}"] = np.log((ab + 0.5) / (expected + 0.5))
            features[f"opens {unit_name}"] = np.log1p(self.statistics.openings[pairs, number])
        modifies = columns.JUST_AFTER if self.corpus.language.head_first else columns.JUST_BEFORE
        precedes = cooccurrences[:, columns.NEAR_BEFORE] - cooccurrences[:, columns.JUST_BEFORE]
        for name, count in (("modifies", cooccurrences[:, modifies]), ("precedes", precedes)):
            features[name] = np.log1p(count)
            features[f"{name} share"] = count / (cooccurrences[:, columns.IN_SENTENCE] + 2)
        return features
