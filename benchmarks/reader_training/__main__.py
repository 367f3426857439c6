"""Train the model that reads passages, in about 70 minutes on one core.

python -m benchmarks.reader_training lessons FOLDER    in kg's environment, with KG_DATA set
python -m benchmarks.reader_training weights FOLDER    with torch, onnx, safetensors and zstandard

The second step replaces the model in scoring/entailment/. It skips a pass whose weights are in FOLDER.
"""

import argparse
from pathlib import Path

_RATES = ((1.1e-4, 2.5e-5), (7e-5, 2e-6))  # at the start and at the end of each pass


def train_and_export(work: Path) -> None:
    from benchmarks.reader_training.export import export
    from benchmarks.reader_training.train import train

    start = None
    for number, rates in enumerate(_RATES, 1):
        if not (weights := work / f"pass-{number}.pt").exists():
            train(work / f"lessons-{number}.jsonl", work / "unfinished.pt", start, *rates)
            (work / "unfinished.pt").replace(weights)
        start = weights
    export(weights, Path(__file__).parents[2] / "scoring" / "entailment")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["lessons", "weights"])
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    if given.step == "weights":
        train_and_export(given.folder)
    else:
        from benchmarks.reader_training.curriculum import write_lessons

        write_lessons(given.folder)


if __name__ == "__main__":
    main()
