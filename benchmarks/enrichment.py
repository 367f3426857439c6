"""How well `kg suggest` and `kg synonyms` put back what is taken out of an ontology."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import enrichment_sets as sets
from benchmarks import thesaurus_sets
from benchmarks.harness import data_folder, kg, print_table
from benchmarks.thesaurus import TUNED, Peer
from kg import Workspace
from kg.jobs.parse import vocabulary_of
from kg.known_terms import keyed

_TOP = 3
_RECURRING = 5  # mentions


def _share(count: int, total: int) -> str:
    return f"{count} ({count / total:.0%})" if total else ""


def leaves_put_back(workspace: Workspace, whole: sets.Outline) -> list[object]:
    """The leaves taken out, those that `kg suggest` lists, and those with their parent; then the same of the
    leaves that recur in the text."""
    held = whole.leaves(0)
    whole.without(held["uri"]).load_into(workspace)
    rows = keyed(workspace.suggest(), "subject", workspace.state.view())
    found = held.join(rows.select("key", "relation", parent="uri"), on="key")
    placed = found.filter(pl.col("parent").is_in(pl.col("parents")), relation="is_a")
    cells: list[object] = []
    for uris in (held["uri"].unique(), held.filter(pl.col("mentions") >= _RECURRING)["uri"].unique()):
        counts = (uris.is_in(part["uri"].implode()).sum() for part in (found, placed))
        cells += [len(uris), *(_share(int(count), len(uris)) for count in counts)]
    return cells


def by_word2vec(workspace: Workspace, labels: pl.DataFrame, held: pl.DataFrame) -> pl.DataFrame:
    """The `key` of the corpus's terms that are nearest to each concept's labels, and are no label.

    It chooses among the noun phrases that kg does. A phrase with no vector has the mean of its words'.
    """
    vocabulary, view = vocabulary_of(workspace.state, {}), workspace.state.view()
    terms = keyed(vocabulary.phrases(), "name", view).join(labels, on="key", how="anti")
    asked = labels.join(held, on="uri", how="semi")
    names = pl.concat([terms["name"], asked["name"]])
    peer = Peer(
        vocabulary, sorted({*asked["name"], *names.str.split(" ").explode(), *vocabulary.table["name"]})
    )
    peer.train(**TUNED)

    def vector(name: str) -> np.ndarray:
        tokens = (
            [peer.seeds[name]] if peer.seeds.get(name) in peer.vectors else map(peer.seeds.get, name.split())
        )
        known = [token for token in tokens if token in peer.vectors]
        return peer.vectors.get_mean_vector(known, post_normalize=True) if known else 0 * peer.vectors[0]

    ours, theirs = (np.array([vector(name) for name in rows["name"]]) for rows in (asked, terms))
    cosines = ours @ theirs.T
    best = np.argsort(-cosines, axis=1)[:, :_TOP]
    rows = pl.DataFrame(
        {
            "uri": asked["uri"],
            "key": terms["key"].to_numpy()[best].tolist(),
            "cosine": np.take_along_axis(cosines, best, 1).tolist(),
        }
    ).explode("key", "cosine")
    rows = rows.sort("cosine", descending=True).unique(["uri", "key"], keep="first", maintain_order=True)
    return rows.group_by("uri").head(_TOP)


def synonyms_put_back(workspace: Workspace, whole: sets.Outline) -> list[object]:
    """The synonyms taken out, and those in their concept's top three, for kg and for word2vec."""
    held = whole.synonyms().unique(["uri", "key"])
    if held.is_empty():
        return [0, "", "", ""]
    rest = whole.without(keys=held["key"])
    rest.load_into(workspace)
    view = workspace.state.view()
    lists = (
        keyed(workspace.synonyms(), "subject", view),
        keyed(workspace.synonyms(top=3 * whole.concepts.height, min_score=0), "subject", view),
        by_word2vec(workspace, rest.labels, held),
    )
    found = (held.join(rows, on=["uri", "key"], how="semi").height for rows in lists)
    return [held.height, *(_share(count, held.height) for count in found)]


def first_suggestions(workspace: Workspace, count: int) -> None:
    rows = workspace.suggest().head(count).select("label", "relation", "object", "score", "evidence")
    print_table(rows.columns, [list(row) for row in rows.rows()])


def measure(names: list[str], keep: Path | None, shown: int) -> None:
    lists, leaves, synonyms = [], [], []
    for name in names:
        with sets.pair(name, keep) as workspace:
            title, whole = f"{name}, {sets.CORPORA[name]}", sets.outline_of(workspace)
            concepts, listed, seeds, inferred = workspace.thesaurus()[
                "concepts", "listed", "seeds", "inferred"
            ].row(-1)
            lists.append([title, concepts, _share(listed, concepts), _share(inferred, seeds)])
            if shown:
                first_suggestions(workspace, shown)
            leaves.append([title, *leaves_put_back(workspace, whole)])
            synonyms.append([title, *synonyms_put_back(workspace, whole)])
    put_back = ["In the first 200 terms", "With the parent"]
    print_table(["Pair", "Leaves", *put_back, f"With {_RECURRING} mentions", *put_back], leaves)
    print_table(["Pair", "Synonyms", "In the default list", "In the top three", "word2vec"], synonyms)
    print_table(["Pair", "Concepts", "With a list", "Labels with an inferred list"], lists)


def sample_extract(keep: Path | None, seed: int) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        Workspace((keep or Path(scratch)) / "wikipedia") as workspace,
    ):
        if not workspace.state.corpus().catalogue:
            workspace.load(data_folder() / "wikipedia")
        timing = kg(workspace.path, "extract", "--limit", 0)
        print_table(
            ["Command", "Seconds", "CPU seconds", "MB"],
            [["`kg extract`", timing.seconds, timing.cpu_seconds, timing.megabytes]],
        )
        summary = workspace.validate("plausibility").select("relation", "triples", "valid")
        print_table(summary.columns, [list(row) for row in summary.rows()])
        valid = workspace.triples(status="valid").select("subject", "relation", "object")
    shuffled = valid.sample(fraction=1, shuffle=True, seed=seed)
    # The first hundred are mostly is_a, so each other relation gets a sample of its own.
    for sample in (
        shuffled.head(100),
        shuffled.filter(pl.col("relation") != "is_a").group_by("relation").head(20),
    ):
        print_table(
            valid.columns,
            [list(row) for row in sample.select(valid.columns).sort("relation", "subject").rows()],
        )


def main() -> None:
    parser = thesaurus_sets.arguments(__doc__)
    parser.add_argument("--pair", action="append", choices=sets.CORPORA, help="all by default")
    parser.add_argument(
        "--show", type=int, default=0, metavar="N", help="print the first suggestions, to grade"
    )
    parser.add_argument("--extract", type=int, metavar="SEED", help="sample Wikipedia's triples instead")
    options = parser.parse_args()
    if options.extract is None:
        measure(options.pair or list(sets.CORPORA), options.keep, options.show)
    else:
        sample_extract(options.keep, options.extract)


if __name__ == "__main__":
    main()
