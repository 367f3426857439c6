"""Finding faults in the shape of the graph."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import polars as pl

from kg.errors import require_choice
from kg.model import EXACT
from kg.state import State

if TYPE_CHECKING:
    from kg.corpus.phrases import Phrases
    from kg.corpus.segment import Segment

CHECKS = ("cycle", "both_ways", "redundant", "shared_label", "unmentioned")


def check(state: State, checks: Sequence[str] | None = None) -> pl.DataFrame:
    """Faults in the shape of the graph, as rows of `check`, `subject`, `object` and `detail`.

    `checks` chooses among `CHECKS`. Deprecated concepts, and triples from outside the ontology that
    people rejected, are not looked at.
    """
    from kg.scoring import consistency

    wanted = [require_choice("check", name, CHECKS) for name in checks or CHECKS]
    view = state.view()
    concepts, labels = view.read("concepts"), view.labels.filter(EXACT, lang=view.lang, deprecated=False)
    triples = view.judged.filter(pl.col("judgment").ne_missing(0) | (pl.col("axioms").list.len() > 0))
    findings = [consistency.shared_labels(labels)]
    if set(wanted) & set(CHECKS[:3]):
        findings.append(consistency.hierarchy_findings(view.read("subclasses"), triples, concepts, labels))
    if "unmentioned" in wanted and labels.height:
        if state.corpus().words:
            findings.append(
                consistency.unmentioned(concepts, labels, mentioned(state, labels["name"].unique()))
            )
        else:
            state.reporter.notice(
                "There is no corpus, so concepts that it never mentions were not looked for."
            )
    return (
        pl.concat(findings)
        .filter(pl.col("check").is_in(wanted))
        .sort(pl.col("check").cast(pl.Enum(CHECKS)), "subject", "object", "detail")
    )


def mentioned(state: State, names: pl.Series) -> pl.Series:
    from kg.corpus.terms import term_phrases

    corpus = state.corpus()
    phrases = term_phrases(names, corpus.language, state.view().other_wordings)
    found = corpus.map(_phrases_in, phrases, description="Looking for labels")
    return names.gather(pl.concat(found).unique())


def _phrases_in(segment: "Segment", phrases: "Phrases") -> pl.Series:
    return phrases.bind(segment).occurrences()["phrase"].unique()
