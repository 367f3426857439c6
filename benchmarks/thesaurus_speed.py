"""Time and memory from raw text to a thesaurus, beside spaCy and word2vec. Downloads are not timed."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import Timing, data_folder, kg, print_table, timed

_PIPELINE = "en_core_web_sm"
_SAMPLE = 12  # the peers read one paragraph in so many
_HEADER = ["Run", "Seconds", "CPU seconds", "Peak MB"]


def peer(tuned: bool, pipeline: str, file: str) -> None:
    """Parse paragraphs and train word2vec on the lemmas. Print the seconds that grow with the text."""
    import spacy
    from gensim.models import Word2Vec

    nlp = spacy.load(pipeline, exclude=["ner"] if tuned else [])
    started = time.perf_counter()
    settings = {"n_process": 2, "batch_size": 64} if tuned else {}
    docs = nlp.pipe(Path(file).read_text("utf-8").splitlines(), **settings)
    sentences = [[token.lemma_.lower() for token in sentence] for doc in docs for sentence in doc.sents]
    Word2Vec(sentences, **{"workers": 2} if tuned else {})
    print(time.perf_counter() - started)


def _row(name: str, *runs: Timing) -> list[object]:
    seconds, cpu = sum(run.seconds for run in runs), sum(run.cpu_seconds for run in runs)
    return [name, seconds, cpu, max(run.megabytes for run in runs)]


def _runs(workspace: Path, corpus: Path, ontology: str, term: str) -> list[list[object]]:
    load = kg(workspace, "load", corpus, data_folder() / "ontologies" / ontology)
    rows = [
        _row("`kg load`, `kg thesaurus`", load, kg(workspace, "thesaurus")),
        _row("`kg thesaurus` again", kg(workspace, "thesaurus")),
        _row("`kg related`", kg(workspace, "related", term)),
        _row("`kg related --why`", kg(workspace, "related", term, "--why")),
        _row("`kg thesaurus --method all`, first time", kg(workspace, "thesaurus", "--method", "all")),
    ]
    (added := workspace.with_name("added.txt")).write_text(
        "A newly added document names one more recipient.\n"
    )
    return [*rows, _row("One more document", kg(workspace, "load", added), kg(workspace, "thesaurus"))]


def _peers(workspace: Path, pipeline: Path, ours: float) -> None:
    from kg import Workspace

    with Workspace(workspace) as opened:
        documents = [
            text for segment in opened.state.corpus().segments for text in segment.whole_documents()["text"]
        ]
    paragraphs = [line for text in documents for line in text.splitlines() if line.strip()]
    (sample := workspace.with_name("sample.txt")).write_text("\n".join(paragraphs[::_SAMPLE]), "utf-8")
    scale = sum(map(len, paragraphs)) / sum(map(len, paragraphs[::_SAMPLE]))
    rows = []
    for name, kind in (("Stock", "stock"), ("No NER, 2 processes", "tuned")):
        run = timed(sys.executable, "-m", __spec__.name, "--peer", kind, pipeline, sample)
        whole = run.seconds + float(run.stdout) * (scale - 1)
        rows.append([name, run.seconds, whole, whole / ours])
    print(
        f"The peers read every {_SAMPLE}th paragraph. Their time after start-up is scaled by {scale:.1f}.\n"
    )
    print_table(["spaCy and word2vec", "Seconds on the sample", "Seconds, scaled", "Times kg's"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, help="run kg alone, on so many words of Wikipedia")
    parser.add_argument("--peer", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        return peer(options.peer[0] == "tuned", *options.peer[1:])
    from benchmarks.inputs import write_slice
    from kg.corpus.parsing.pipelines import pipeline_folder
    from kg.progress import Reporter
    from kg.scoring.thesaurus.encoder import MINILM, Encoder

    pipeline = pipeline_folder(_PIPELINE, Reporter())
    Encoder(MINILM, 1, Reporter()).encode(["fetched"])
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Path(scratch, "workspace")
        if options.words:
            files = sorted((data_folder() / "wikipedia").glob("enwiki-*"))
            text = write_slice(files, options.words, Path(scratch, "wikipedia.jsonl"))
            print(f"{options.words:,} words of Wikipedia, with the UNESCO Thesaurus\n")
            return print_table(_HEADER, _runs(workspace, text, "unesco-thesaurus.ttl", "river"))
        rows = _runs(workspace, data_folder() / "privacy", "dpv.ttl", "consent")
        print("The privacy corpus, with DPV\n")
        print_table(_HEADER, rows)
        return _peers(workspace, pipeline, rows[0][1])


if __name__ == "__main__":
    main()
