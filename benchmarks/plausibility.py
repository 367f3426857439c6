"""The accuracy of `plausibility` on the gold sets that it was not trained on, beside `webp`.

python -m benchmarks.plausibility [--work FOLDER]
"""

import numpy as np
import polars as pl

from benchmarks.gold import SETS, arguments, gold, indexed
from benchmarks.harness import data_folder, print_table
from kg import Workspace
from kg.corpus.counting import CorpusCounts
from kg.model import term_name
from kg.scoring.evaluation.metrics import at_theta, average_precision, best_f1, calibration_error

MEASURES = ["plausibility", "webp"]
PORTUGUESE = {
    "Portuguese C+I": ["HIPERONIMO*", "hyponymOf*"],
    "Portuguese C+I, TALES alone": ["HIPERONIMO*"],
}
HEADER = [
    *("Set", "True", "False", "Best F1", "F1 at 0.5", "Average precision", "Calibration error"),
    *("Unknown", "True called invalid", "False called valid", "webp, best F1", "Accept all, F1"),
]


def figures(name: str, scored: pl.DataFrame, relation: str, kinds: list[str] | None = None) -> list[object]:
    rows = scored.filter(pl.col("relation") == relation, pl.col("kind").is_in(kinds) if kinds else True)
    labels, status = rows["label"].to_numpy() == 1, rows["status"].to_numpy()
    plausibility, webp = (rows[measure].fill_null(np.nan).to_numpy() for measure in MEASURES)
    unknown, refused, accepted = status == "unknown", status[labels] == "invalid", status[~labels] == "valid"
    return [
        f"{name}, `{relation}`",
        int(labels.sum()),
        int((~labels).sum()),
        *(
            f"{100 * cut.f1:.1f}"
            for cut in (best_f1(plausibility, labels), at_theta(plausibility, labels, 0.5))
        ),
        *(f"{metric(plausibility, labels):.3f}" for metric in (average_precision, calibration_error)),
        *(f"{share.mean():.1%}" for share in (unknown, refused, accepted)),
        f"{100 * best_f1(webp, labels).f1:.1f}",
        f"{200 * labels.sum() / (labels.sum() + len(labels)):.1f}",
    ]


def direction(name: str, scored: pl.DataFrame, relation: str) -> list[object]:
    """How often a true triple outranks its reverse. A tie, or no score, counts against it."""
    rows = scored.filter(relation=relation).with_columns(pl.col("plausibility").fill_null(0))
    both = rows.filter(kind="correct").join(
        rows.filter(kind="reversed"), left_on=["subject", "object"], right_on=["object", "subject"]
    )
    return [
        f"{name}, `{relation}`",
        both.height,
        f"{(both['plausibility'] > both['plausibility_right']).mean():.1%}",
    ]


def common_nouns(scored: pl.DataFrame) -> pl.DataFrame:
    """The rows of wordnet-dev.tsv with no capital letter, which leaves out WordNet's geography."""
    written = pl.read_csv(data_folder() / "gold" / "wordnet-dev.tsv", separator="\t", quote_char=None)
    return scored.filter(~(written["subject"] + written["object"]).str.contains(r"\p{Lu}"))


def portuguese(workspace: Workspace, files: list[str]) -> pl.DataFrame:
    """`is_a` pairs of TALES and OpenWordnet-PT whose terms are seen 20 times, and as many shuffled."""
    folder, pairs = data_folder() / "portuguese-relations", []
    for path in (path for pattern in files for path in sorted(folder.glob(pattern))):
        for line in path.read_text("utf-8").splitlines():
            word, others = line.split("\t")
            # TALES lists the hyponyms of a word, and OpenWordnet-PT its hypernyms.
            pairs += [(word, o) if path.name.startswith("hyponym") else (o, word) for o in others.split("/")]
    terms = ["subject", "object"]
    known = pl.DataFrame(pairs, terms, orient="row").select(
        term_name(pl.col(side)).alias(side) for side in terms
    )
    known = known.filter(pl.col("subject") != pl.col("object")).unique(maintain_order=True)
    counts = CorpusCounts(workspace.state.corpus()).pair_counts(known, "sentence").table
    true = known.filter((counts["fa"] >= 20) & (counts["fb"] >= 20))
    random = (
        true.with_columns(pl.col("subject").shuffle(seed=0))
        .filter(pl.col("subject") != pl.col("object"))
        .join(
            pl.concat([known, known.select(subject="object", object="subject")]),
            on=terms,
            how="anti",
            maintain_order="left",
        )
        .unique(maintain_order=True)
        .head(true.height * 1010 // 1100)  # the paper's proportion
    )
    parts = [
        true.with_columns(label=1, kind=pl.lit("correct")),
        random.with_columns(label=0, kind=pl.lit("random")),
    ]
    return pl.concat(parts).with_columns(relation=pl.lit("is_a"))


def main() -> None:
    work = arguments(__doc__).parse_args().work
    names = ("wordnet-dev", "bless", "webisalod-dev", "conceptnet-dev")
    with indexed("wikipedia", work) as workspace:
        scored = workspace.assess(
            pl.concat(gold(name).with_columns(set=pl.lit(name)) for name in names), MEASURES
        )
    wordnet, bless, webisalod, conceptnet = (scored.filter(set=name) for name in names)
    with indexed("privacy", work) as workspace:
        dpv = workspace.assess(gold("dpv"), MEASURES)
    with indexed("portuguese", work, "pt") as workspace:
        news = {name: workspace.assess(portuguese(workspace, f), MEASURES) for name, f in PORTUGUESE.items()}

    directed = ("is_a", "part_of")
    rows = [
        figures(f"WordNet {name}", wordnet, r, kinds)
        for r in (*directed, "synonym")
        for name, kinds in SETS.items()
    ]
    rows += [
        figures(f"WordNet {name}, common nouns", common_nouns(wordnet), "part_of", kinds)
        for name, kinds in SETS.items()
    ]
    for kind in ("sibling", "reversed"):
        rows += [figures(f"WordNet C+{kind}", wordnet, r, ["correct", kind]) for r in directed]
    rows += [figures("WordNet, all rows", wordnet, r) for r in directed]
    rows += [figures("BLESS", bless, r) for r in directed]
    rows += [figures("WebIsALOD", webisalod, "is_a")]
    rows += [figures("ConceptNet", conceptnet, r) for r in (*directed, "causes", "used_for")]
    rows += [figures("DPV C+I", dpv, "is_a", SETS["C+I"])]
    rows += [figures(name, scored, "is_a") for name, scored in news.items()]
    print_table(HEADER, rows)
    print_table(
        ["Set", "Pairs", "Outranks its reverse"],
        [*(direction("WordNet", wordnet, r) for r in directed), direction("DPV", dpv, "is_a")],
    )


if __name__ == "__main__":
    main()
