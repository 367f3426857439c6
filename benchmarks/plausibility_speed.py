"""`kg validate` by `plausibility` on 100,000 triples and all of Wikipedia, against training word2vec on it.

python -m benchmarks.plausibility_speed [--work FOLDER] [--share 1]

word2vec is gensim's with its defaults, on all cores, from a file that is already tokenised. It is timed on a
share of the paragraphs and scaled up, which flatters it, since a smaller vocabulary trains faster.
"""

import shutil
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.gold import arguments, gold, indexed
from benchmarks.harness import kg, print_table, timed
from benchmarks.inputs import write_triples
from kg import Workspace

TRIPLES = 100_000
WORD2VEC = "import sys, gensim; gensim.models.Word2Vec(corpus_file=sys.argv[1], workers=int(sys.argv[2]))"


def write_tokens(path: Path, workspace: Workspace, share: float) -> None:
    with path.open("wb") as file:
        for segment in workspace.state.corpus().segments:
            lines = segment.whole_documents()["text"].str.split("\n").explode().sample(fraction=share, seed=0)
            tokens = lines.str.to_lowercase().str.extract_all(r"\w+").list.join(" ")
            tokens.filter(tokens != "").to_frame().write_csv(file, include_header=False, quote_style="never")


def warm_milliseconds(workspace: Workspace) -> list[float]:
    """The median times of `assess` and `explain` for one true triple, in a process that is running."""
    triples, times = gold("wordnet-dev").filter(kind="correct").sample(21, seed=0), []
    for triple in triples.select("subject", "relation", "object").iter_slices(1):
        started = time.perf_counter()
        workspace.assess(triple, ["plausibility"])
        assessed = time.perf_counter()
        workspace.explain(*triple.row(0))
        times.append((assessed - started, time.perf_counter() - assessed))
    return [1000 * statistics.median(column) for column in zip(*times, strict=True)]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--share", type=float, default=0.05, help="of the text, on which word2vec is timed")
    options = parser.parse_args()
    with indexed("wikipedia", options.work) as source, TemporaryDirectory() as spare:
        folder, path = Path(spare), Path(spare) / "workspace"
        shutil.copytree(source.path, path, ignore=shutil.ignore_patterns("cache"))
        runs = {}
        for case, count, name in (("triples and no cache", TRIPLES, "wordnet-dev"), ("more", 10, "bless")):
            write_triples(folder / f"{count}.tsv", count, name)
            kg(path, "load", folder / f"{count}.tsv")
            runs[f"`kg validate`, {count:,} {case}"] = kg(path, "validate", "--measure", "plausibility")
        with Workspace(path) as workspace:
            warm = warm_milliseconds(workspace)
        write_tokens(folder / "tokens.txt", source, options.share)
        peer = timed(sys.executable, "-c", WORD2VEC, folder / "tokens.txt", source.jobs)
        start = timed(sys.executable, "-c", "import gensim")
    seconds, cpu = (
        (getattr(peer, n) - getattr(start, n)) / options.share for n in ("seconds", "cpu_seconds")
    )
    rows: list[list[object]] = [
        [name, run.seconds, run.cpu_seconds, run.megabytes] for name, run in runs.items()
    ]
    rows.append([f"word2vec, from {options.share:.0%} of the text", seconds, cpu, ""])
    print_table(["Work", "Seconds", "CPU seconds", "Peak MB"], rows)
    print_table(
        ["Times faster than word2vec", "Warm `assess`, ms", "Warm `explain`, ms"],
        [[seconds / rows[0][1], *warm]],
    )


if __name__ == "__main__":
    main()
