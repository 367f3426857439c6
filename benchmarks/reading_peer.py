"""kg beside a larger model in stock transformers, which is given the passages that kg finds.

python -m benchmarks.reading_peer PYTHON_WITH_TRANSFORMERS [--claims 100]

Both run as whole commands. The peer is slow, so it reads a balanced sample of each set. kg is timed on
the whole set, and the peer's time is its start-up plus its reading scaled to the set's size.
"""

import argparse
import json
import re
from pathlib import Path

import polars as pl

from benchmarks.harness import kg, print_table, timed
from benchmarks.reading import SETS, balanced_accuracy, claim_set
from kg import Workspace
from kg.scoring.entailment.wording import plain, relation_phrase

PEER = """
import json, sys, time
from transformers import pipeline
name = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
read = pipeline("text-classification", name, dtype="float32", top_k=None)
pairs = json.load(open(sys.argv[1]))
started, used = time.perf_counter(), time.process_time()
found = read(pairs, truncation=True, max_length=512)
scores = [next(each["score"] for each in labels if each["label"] == "entailment") for labels in found]
print(json.dumps([scores, time.perf_counter() - started, time.process_time() - used]))
"""
_VERBAL = r"^(is|are|was|were|has|have|had|can|may|does|do|did)\b"
_VERBAL += r"|^\w+(ed|s)\b|\b(by|in|of|at|to|for|on|from|with|as)$"


def sentence(subject: str, relation: str, object: str) -> str:
    """The peer has not learnt kg's bars, so it gets a sentence: with a verb, or with a noun."""
    subject, words, object = plain(subject), relation_phrase(relation), plain(object)
    return (
        f"{subject} {words} {object}."
        if re.search(_VERBAL, words)
        else f"The {words} of {subject} is {object}."
    )


def compare(name: str, python: str, count: int, share: float) -> list[object]:
    with claim_set(name, share) as (folder, claims):
        runs = [
            kg(folder / ".kg", *words)
            for words in (("load", folder / "texts.jsonl", folder / "triples.csv"), ("validate",))
        ]
        sample = claims.filter(pl.int_range(pl.len()).shuffle(0).over("label") < count // 2)
        with Workspace(folder / ".kg") as workspace:
            ours = workspace.assess(sample)["status"] == "valid"
            found = passages(workspace, sample)
        pairs = [
            {"text": passage["text"], "text_pair": sentence(*triple)}
            for triple, its in zip(sample.select("subject", "relation", "object").rows(), found, strict=True)
            for passage in its
        ]
        Path(folder, "pairs.json").write_text(json.dumps(pairs))
        peer = timed(python, "-c", PEER, folder / "pairs.json")
    scores, seconds, cpu = json.loads(peer.stdout)
    each = iter(scores)
    theirs = pl.Series([max([next(each) for _ in its], default=0) > 0.5 for its in found])
    more = claims.height / sample.height - 1
    times = [(sum(run.seconds for run in runs), peer.seconds + more * seconds)]
    times.append((sum(run.cpu_seconds for run in runs), peer.cpu_seconds + more * cpu))
    accuracies = (f"{balanced_accuracy(valid, sample['label']):.1f}" for valid in (ours, theirs))
    return [
        name,
        sample.height,
        *accuracies,
        claims.height,
        *(f"{a:.0f} / {b:.0f} ({b / a:.0f}×)" for a, b in times),
    ]


def passages(workspace: Workspace, triples: pl.DataFrame) -> list[list[dict[str, str]]]:
    from kg.jobs.count_sources import local_counts
    from kg.scoring.entailment.findings import findings
    from kg.scoring.measure import Batch

    state, found = workspace.state, []
    named = state.view().named(triples).with_columns(documents=pl.concat_list("document"))
    with local_counts(state) as source:
        for part in named.iter_slices(100):  # a larger batch does not keep its passages
            found += findings(Batch(part, source, state.view(), state.resources()), None)[
                "passages"
            ].to_list()
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python", help="an interpreter that has torch and transformers")
    parser.add_argument("--claims", type=int, default=100, help="of each set, for the peer to read")
    parser.add_argument("--share", type=float, default=1, help="of each set's documents")
    given = parser.parse_args()
    header = ["Set", "Sample", "kg", "Peer", "Claims timed", "Seconds, kg / peer", "CPU seconds, kg / peer"]
    print_table(header, [compare(name, given.python, given.claims, given.share) for name in SETS])


if __name__ == "__main__":
    main()
