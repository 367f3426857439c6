"""Verdicts on the triples that Vicuna extracted for Text2KGBench, and a sample of them to check by reading.

python -m benchmarks.reading_extractor [--share 0.5]
"""

import argparse
import json
import random

import polars as pl

import kg
from benchmarks.harness import data_folder, print_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--share", type=float, default=1, help="of the sentences")
    share, rng = parser.parse_args().share, random.Random(0)
    files = sorted((data_folder() / "graphs" / "text2kgbench").glob("*.jsonl"))
    records = [json.loads(line) for path in files for line in path.read_bytes().splitlines()]
    texts = {record["id"]: record["sent"] for record in records if "sent" in record and rng.random() < share}
    replies = [record for record in records if "response" in record and record["id"] in texts]
    triples = [(triple, texts[reply["id"]]) for reply in replies for triple in reply["triples"]]
    rows = kg.verify([triple for triple, _ in triples], [text for _, text in triples])
    print_table(["Status", "Triples"], rows["status"].value_counts().sort("status").rows())
    for status in ("valid", "invalid"):
        chosen = rows.filter(pl.col("status") == status)
        sample = chosen.sample(min(50, chosen.height), seed=0)
        columns = ["subject", "relation", "object", "reason", "evidence"]
        print_table(
            columns, sample.select(columns).with_columns(pl.col("reason").str.extract(r"^\w+", 0)).rows()
        )


if __name__ == "__main__":
    main()
