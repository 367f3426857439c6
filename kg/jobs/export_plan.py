"""What an export will change, and what it leaves out."""

import polars as pl

from kg.errors import require_choice
from kg.export import plan as planning
from kg.export.candidates import ENDS, candidates, placed
from kg.export.formats import ASSERTING
from kg.export.labelling import in_house_style
from kg.export.namespaces import RDF
from kg.jobs.review import JUDGED
from kg.model import STATEMENT, term_name
from kg.state import State
from kg.view import View

_HINTS = {
    planning.NOT_ACCEPTED: "see --valid",
    planning.UNDECIDED: "see `kg judge`",
    planning.STALE: "run `kg validate`",
}


def export_plan(
    state: State, format: str | None = None, *, valid: bool = False, unreviewed: bool = False
) -> pl.DataFrame:
    """What `export` would do with each triple, suggestion and related term that the ontology lacks, and
    with each axiom that people rejected. The default `format` is Turtle.

    Rows have the three parts, the `status` (accepted, rejected, disputed, valid, invalid, stale or
    unreviewed), and either a `change` (add, remove or move) or the `reason` why it is left out. `new` lists
    the labels of the concepts that a row creates. Changes come first.
    """
    view = state.view()
    plan = plan_of(view, require_choice("format", format or "turtle", ASSERTING), valid, unreviewed)
    new = new_concepts(state, view, plan)
    labels = (
        pl.col(f"{end}_node").replace_strict(new["node"], new["text"], default=None, return_dtype=pl.String)
        for end in ENDS
    )
    created = pl.concat_list(pl.when(planning.ADDED).then(label) for label in labels).list.drop_nulls()
    rows = planning.with_changes(plan).with_columns(new=created).sort("reason", maintain_order=True)
    return rows.select(*STATEMENT, "status", "change", "reason", "new", "id")


def plan_of(view: View, format: str, valid: bool, unreviewed: bool) -> pl.DataFrame:
    labels = view.labels.filter(deprecated=False, lang=view.lang)
    triples, suggestions, related = map(view.read, JUDGED)
    found = candidates(triples, suggestions, related, view.log)
    found = found.update(view.judged_concepts, left_on="id", right_on="edge")
    rows = placed(found, labels, view.read("terms").filter(lang=view.lang), view.keys)
    individuals = pl.Series(dtype=pl.String) if format == "skos" else individuals_of(view.read("statements"))
    existing = planning.Existing(view.labels.height > 0, labels, view.read("subclasses"), individuals)
    plan = planning.planned(rows, existing, _with_cycles, valid, unreviewed)
    return planning.for_format(plan, format).with_columns(one_line(pl.col("evidence", "document", "place")))


def new_concepts(state: State, view: View, plan: pl.DataFrame) -> pl.DataFrame:
    """Each `node` that has to become a concept, with its label as `text`, its `definition` and `document`."""
    from kg.corpus.term_usage import usage_of

    new = planning.concepts_of(plan)
    used = usage_of(state.corpus(), new.select(one_line(pl.col("text")), "parent", "document"))
    labels = view.read("concepts").filter(~pl.col("deprecated"))["label"].drop_nulls()
    own = labels.filter(labels.is_in(written_labels(view)["text"].implode())) if new.height else labels
    text = in_house_style(used["singular"], own, view.language.function_words)
    return used.select(
        *new["node", "parent_uri"], text.alias("text"), one_line(pl.col("definition", "document", "place"))
    )


def written_labels(view: View) -> pl.DataFrame:
    """The `text` in which each concept (`uri`) writes each `name`. A term keeps only one spelling."""
    from kg.loaders.ontology.vocabulary import LABELS

    rank = pl.col("predicate").replace_strict({word: place for place, word in enumerate(LABELS)})
    return (
        view.read("statements")
        .filter(pl.col("predicate").is_in(list(LABELS)))
        .sort(rank, "object")
        .select(
            uri="subject",
            name=term_name(pl.col("object")),
            text="object",
            lang=pl.col("lang").str.extract("^[A-Za-z]+", 0).str.to_lowercase().fill_null(view.lang),
        )
        .unique(["uri", "name", "lang"], keep="first")
    )


def one_line(text: pl.Expr) -> pl.Expr:
    """Without the breaks and control characters of a page's layout, which XML and OBO cannot hold."""
    return text.str.replace_all(r"[\s\p{Cc}\x{fffe}\x{ffff}]+", " ").str.strip_chars()


def left_out(plan: pl.DataFrame) -> str:
    """How many rows each reason keeps out, as lines of a message."""
    counts = plan.drop_nulls("reason").group_by("reason").len().sort("len", "reason", descending=True)
    hinted = {reason: f"{reason}; {hint}" for reason, hint in _HINTS.items()}
    return "".join(f"\n  {count:,} left out: {hinted.get(reason, reason)}" for reason, count in counts.rows())


def individuals_of(statements: pl.DataFrame) -> pl.Series:
    kind, typing = pl.col("predicate") == "kind", pl.col("predicate") == RDF + "type"
    typed = statements.filter(typing | (kind & (pl.col("object") == "individual")))["subject"]
    classes = statements.filter(kind, object="concept")["subject"], statements.filter(typing)["object"]
    return typed.filter(~typed.is_in(pl.concat(classes).implode()))


def _with_cycles(edges: pl.DataFrame) -> pl.DataFrame:
    from kg.scoring.hierarchy import with_cycles  # slow to import, and seldom needed

    return with_cycles(edges)
