"""How well `kg suggest` puts back what is taken out of DPV, and a sample of `kg extract` to label."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import enrichment_sets as sets
from benchmarks import thesaurus_sets
from benchmarks.harness import data_folder, kg, print_table
from benchmarks.thesaurus import TUNED, Peer
from kg import Workspace
from kg.corpus.terms import term_keys
from kg.jobs.parse import vocabulary_of
from kg.scoring.placement.signals import Hierarchy, headed

_TOP = 3
_METHODS = ("`kg suggest`", "`kg suggest TERM...`", "Nearest label by word2vec", "Head word")


def by_word2vec(peer: Peer, held: pl.DataFrame, hierarchy: Hierarchy) -> pl.DataFrame:
    """The nearest labels. A phrase with no vector of its own has the mean of its words' vectors."""

    def vector(name: str) -> np.ndarray:
        token = peer.seeds[name]
        tokens = [token] if token in peer.vectors else [peer.seeds[word] for word in name.split()]
        known = [token for token in tokens if token in peer.vectors]
        return peer.vectors.get_mean_vector(known, post_normalize=True) if known else 0 * peer.vectors[0]

    labels = np.array([vector(name) for name in hierarchy.labels["name"]])
    rows = [
        (key, uri)
        for name, key in held["name", "key"].rows()
        for uri in hierarchy.labels["uri"]
        .gather(np.argsort(-labels @ vector(name)))
        .unique(maintain_order=True)[:_TOP]
    ]
    return pl.DataFrame(rows, ["key", "uri"], orient="row")


def by_head_word(held: pl.DataFrame, hierarchy: Hierarchy) -> pl.DataFrame:
    """The concepts whose label is the term's longest tail, then others with its head, shortest first."""
    head = pl.col("key").str.split(" ").list.last()
    others = hierarchy.labels.sort(pl.col("key").str.len_chars(), "uri").select("uri", head=head)
    sharing = held.select("key", head=head).join(others, on="head", maintain_order="left_right").drop("head")
    rows = pl.concat([headed(held["key"], hierarchy).drop("dropped").sort("uri"), sharing])
    return rows.unique(maintain_order=True).group_by("key").head(_TOP)


def put_back(workspace: Workspace, peer: Peer, held: pl.DataFrame, scratch: Path) -> pl.DataFrame:
    """A row for each `method` and held-out `uri` that it gives a place, and whether one is `right`."""
    sets.load_only(workspace, sets.write_without("dpv.ttl", set(held["uri"]), scratch / "reduced.ttl"))
    hierarchy, language = sets.hierarchy(workspace), workspace.state.view().language
    ours = [
        workspace.suggest(),
        workspace.suggest(*held.join(hierarchy.labels, on="key", how="anti")["name"]),
    ]
    ranked = term_keys(ours[0]["subject"], language).unique(maintain_order=True)
    early = ranked.head(1000).is_in(held["key"].implode()).sum()
    print(f"`kg suggest` proposed {len(ranked):,} terms, with {early} held-out ones in the first 1,000.\n")
    lists = [
        *(rows.select("uri", "relation", key=term_keys(rows["subject"], language)) for rows in ours),
        by_word2vec(peer, held, hierarchy).with_columns(relation=pl.lit("is_a")),
        by_head_word(held, hierarchy).with_columns(relation=pl.lit("is_a")),
    ]
    right = pl.col("uri_proposed").is_in(pl.col("parents")) & (pl.col("relation") == "is_a")
    return pl.concat(
        held.join(places, on="key", suffix="_proposed")
        .group_by("uri")
        .agg(right=right.any(), method=pl.lit(method))
        for method, places in zip(_METHODS, lists, strict=True)
    )


def measure_suggest(keep: Path | None, folds: list[int]) -> None:
    with thesaurus_sets.corpus("privacy", keep) as workspace, tempfile.TemporaryDirectory() as scratch:
        leaves = sets.leaves(workspace, "dpv.ttl").filter("mentioned", pl.col("fold").is_in(folds))
        names = sets.hierarchy(workspace).labels["name"]
        peer = Peer(vocabulary_of(workspace.state, {}), sorted({*names, *names.str.split(" ").explode()}))
        peer.train(**TUNED)
        rows = pl.concat(
            put_back(workspace, peer, held, Path(scratch)) for held in leaves.partition_by("fold")
        )
    total, found = leaves["uri"].n_unique(), rows.filter(method=_METHODS[0])["uri"]
    counts = rows.group_by("method", maintain_order=True).agg(
        pl.len(), pl.sum("right"), among=(pl.col("right") & pl.col("uri").is_in(found.implode())).sum()
    )
    print_table(
        ["Method", f"Placed, of {total}", f"Parent in top 3, of {total}", f"Of the {len(found)} found again"],
        [
            [method, placed, f"{a} ({a / total:.0%})", f"{b} ({b / len(found):.0%})"]
            for method, placed, a, b in counts.rows()
        ],
    )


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
        summary = workspace.validate().select("relation", "triples", "valid")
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
    parser.add_argument("--fold", type=int, action="append", help="0 by default; 1 to 4 fitted the weights")
    parser.add_argument("--extract", type=int, metavar="SEED", help="sample Wikipedia's triples instead")
    options = parser.parse_args()
    if options.extract is None:
        measure_suggest(options.keep, options.fold or [sets.TEST_FOLD])
    else:
        sample_extract(options.keep, options.extract)


if __name__ == "__main__":
    main()
