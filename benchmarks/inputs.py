"""The large inputs that several benchmarks share."""

import io
import json
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.gold import gold
from kg.files import zstd


def write_triples(path: Path, count: int, name: str = "wordnet-dev", seed: int = 0) -> pl.DataFrame:
    """Write `count` distinct triples: those of a gold set, then seeded random pairs of its terms."""
    known = gold(name).select("subject", "relation", "object").filter(pl.col("relation") != "synonym")
    terms = pl.concat([known["subject"], known["object"]]).unique().sort()
    random = np.random.default_rng(seed)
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


def write_slice(files: list[Path], words: int, to: Path) -> Path:
    """The first documents of some JSON Lines files, up to so many words."""
    with to.open("w", encoding="utf-8") as out:
        for file in files:
            with io.TextIOWrapper(
                (zstd.open if file.suffix == ".zst" else open)(file, "rb"), "utf-8"
            ) as lines:
                for line in lines:
                    out.write(line)
                    words -= len(json.loads(line)["text"].split())
                    if words <= 0:
                        return to
    return to
