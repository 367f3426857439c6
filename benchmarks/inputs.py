"""The large inputs that several benchmarks share."""

from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.gold import gold


def write_triples(path: Path, count: int) -> pl.DataFrame:
    """Write `count` distinct triples: those of wordnet-dev.tsv, then seeded random pairs of its terms."""
    known = (
        gold("wordnet-dev").select("subject", "relation", "object").filter(pl.col("relation") != "synonym")
    )
    terms, random = pl.concat([known["subject"], known["object"]]).unique().sort(), np.random.default_rng(0)
    drawn = pl.DataFrame(
        {
            "subject": terms.gather(random.integers(len(terms), size=2 * count)),
            "relation": random.choice(["is_a", "part_of"], 2 * count),
            "object": terms.gather(random.integers(len(terms), size=2 * count)),
        }
    )
    lowered = pl.concat([known, drawn]).select(pl.all().str.to_lowercase())
    triples = lowered.filter(pl.col("subject") != pl.col("object")).unique(maintain_order=True).head(count)
    triples.write_csv(path, separator="\t")
    return triples
