"""How often `valid` agrees with people's labels on four sets of claims, through the Python interface.

python -m benchmarks.reading [--share 0.2] [--anywhere]
"""

import argparse
import json
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.harness import data_folder, print_table
from kg import Workspace

SETS = {"WebNLG": "webnlg", "Re-DocRED": "docred", "RefChecker": "refchecker", "Google": "grec"}


@contextmanager
def claim_set(name: str, share: float = 1, anywhere: bool = False) -> Iterator[tuple[Path, pl.DataFrame]]:
    """A folder with the set's `texts.jsonl` and `triples.csv`, and its claims with their labels.

    A share of Google's set keeps all the few unsupported claims.
    """
    lines = (data_folder() / "claims" / f"{SETS[name]}-dev.jsonl").read_bytes().splitlines()
    documents = [json.loads(line) for line in lines]
    random.Random(0).shuffle(documents)
    documents = [
        document
        for number, document in enumerate(documents)
        if number < share * len(documents) or (name == "Google" and not document["claims"][0]["label"])
    ]
    claims = pl.DataFrame([{**claim, "document": str(d["id"])} for d in documents for claim in d["claims"]])
    claims = claims.filter(pl.all_horizontal(pl.col("subject", "relation", "object").str.strip_chars() != ""))
    claims = claims.drop("document") if anywhere else claims
    with TemporaryDirectory() as folder:
        texts = pl.DataFrame(
            {"id": [str(d["id"]) for d in documents], "text": [d["text"] for d in documents]}
        )
        texts.write_ndjson(Path(folder, "texts.jsonl"))
        claims.drop("label", "kind").write_csv(Path(folder, "triples.csv"))
        yield Path(folder), claims


def assessed(name: str, share: float = 1, anywhere: bool = False) -> pl.DataFrame:
    """The claims with their verdicts. Unlike `validate`, `assess` does not merge equal triples."""
    with claim_set(name, share, anywhere) as (folder, claims), Workspace(folder / ".kg") as workspace:
        workspace.load(folder / "texts.jsonl")
        return workspace.assess(claims)


def balanced_accuracy(valid: pl.Series, labels: pl.Series) -> float:
    return 50 * (valid.filter(labels == 1).mean() + 1 - valid.filter(labels == 0).mean())


def figures(name: str, rows: pl.DataFrame) -> list[object]:
    valid, true, invalid = rows["status"] == "valid", rows["label"] == 1, rows.filter(status="invalid")
    return [
        name,
        rows.height,
        f"{balanced_accuracy(valid, rows['label']):.1f}",
        f"{valid.filter(true).mean():.0%}",
        f"{valid.filter(~true).mean():.0%}",
        f"{invalid.height - invalid['label'].sum()} of {invalid.height}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="of each set's documents")
    parser.add_argument("--anywhere", action="store_true", help="do not tell kg each claim's document")
    given, table = parser.parse_args(), []
    for name in SETS:
        started = time.process_time()
        table.append(
            [
                *figures(name, assessed(name, given.share, given.anywhere)),
                round(time.process_time() - started),
            ]
        )
    header = ["Set", "Claims", "Balanced accuracy", "True called valid", "False called valid"]
    print_table([*header, "Invalid that are false", "CPU seconds"], table)


if __name__ == "__main__":
    main()
