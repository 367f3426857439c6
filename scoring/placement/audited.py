"""Where the audit of axioms would put new terms, had they been concepts."""

import numpy as np
import polars as pl

from kg.corpus.language import Language
from kg.scoring.fit.audit import Audit
from kg.scoring.fit.hierarchies import Hierarchies
from kg.scoring.fit.likeness import Encode, Likeness
from kg.scoring.fit.network import load_networks

_FLOOR = 1e-4  # a chance at which `audit` is 0, as it is for a parent that the audit does not offer


def audited_parents(
    loaded: Hierarchies, terms: pl.DataFrame, language: Language, encode: Encode
) -> pl.DataFrame:
    """For `terms` (`key`, `label`, `definition`), each `key` with a `uri` and the `audit`'s word on it."""
    known = loaded.concepts
    if terms.is_empty() or loaded.axioms.is_empty():
        return pl.DataFrame(schema={"key": pl.String, "uri": pl.String, "audit": pl.Float64})
    new = terms.select("label", "definition", synonyms=pl.lit([], pl.List(pl.String)))
    concepts = pl.concat([known.drop("uri"), new], how="diagonal_relaxed")
    audit = Audit(Likeness(concepts, language, encode), loaded.axioms, load_networks())
    children = np.arange(known.height, concepts.height)
    offers = audit.candidates(children, 0 * children)
    term, column = np.nonzero((offers >= 0) & (offers < known.height))
    parents = offers[term, column]
    chances = audit.chances(children[term], 0 * parents, parents) if len(term) else np.empty(0)
    return pl.DataFrame(
        {
            "key": terms["key"][term],
            "uri": known["uri"][parents],
            "audit": np.log1p(chances / _FLOOR, dtype=float),
        }
    )
