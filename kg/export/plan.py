"""Which candidates an export acts on, and why it leaves out each of the others."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import polars as pl

from kg.export.candidates import ENDS, LEXICAL, STANDINGS
from kg.model import RELATED

NOT_ACCEPTED = "valid, but nobody has accepted it"
UNDECIDED = "nobody has judged it, and no verdict decides it"
STALE = "its verdict is stale"
SHARED = "a term labels several concepts"
CYCLE = "it would close a cycle"
ONLY_KGCL = "a rejected axiom, which only KGCL can remove"
_KNOWN = "the ontology says it already"
_NEVER = {
    "rejected": "people rejected it",
    "disputed": "people judged it partly right, or are tied",
    "invalid": "its verdict is invalid",
}

OPEN = pl.col("reason").is_null()
ADDED = OPEN & ~pl.col("axiom")
_UNCHECKED = pl.col("status") != "accepted"
_IS_A = pl.col("relation") == "is_a"
_NODES = ("subject_node", "object_node")

Cycles = Callable[[pl.DataFrame], pl.DataFrame]
Links = Mapping[str, list[str]]


@dataclass(frozen=True)
class Existing:
    """The ontology that an export adds to."""

    has_concepts: bool
    labels: pl.DataFrame  # `uri` and `name`
    subclasses: pl.DataFrame
    individuals: pl.Series


def planned(
    rows: pl.DataFrame, existing: Existing, with_cycles: Cycles, valid: bool, unreviewed: bool
) -> pl.DataFrame:
    """The `placed` candidates, each with the `reason` to leave it out, or null.

    Of the ontology's own axioms, only those that people rejected are among them.
    """
    held = {} if unreviewed else {"unreviewed": UNDECIDED, "stale": STALE}
    held |= {} if valid or unreviewed else {"valid": NOT_ACCEPTED}
    reason = pl.col("status").replace_strict(_NEVER | held, default=None, return_dtype=pl.String)
    rows = _each_once(rows.with_columns(reason=pl.when(~pl.col("axiom")).then(reason)))
    rows = _without(rows, pl.any_horizontal("subject_shared", "object_shared"), SHARED)
    rows = _without(rows, (pl.col("subject_node") == pl.col("object_node")) | _is_a_label(existing), _KNOWN)
    below_one = _IS_A & pl.col("object_uri").is_in(existing.individuals.implode())
    rows = _without(rows, below_one, "its parent is an individual, which has no kinds")
    retracted = rows.filter("axiom", _IS_A).select(child="subject_uri", parent="object_uri")
    hierarchy = existing.subclasses.join(retracted, on=["child", "parent"], how="anti")
    rows = _without(rows, _on_a_cycle(rows, existing.subclasses, with_cycles), CYCLE)
    if existing.has_concepts:
        rows = _without(rows, _detached(rows), "it does not attach to the ontology")
    rows = _without(rows, _implied(rows, hierarchy), "the hierarchy implies it")
    return rows.sort("subject", "relation", "object", "id")


def for_format(plan: pl.DataFrame, format: str) -> pl.DataFrame:
    """Leave out what `format` has no way to say."""
    if format != "kgcl":
        plan = plan.with_columns(reason=pl.when("axiom").then(pl.lit(ONLY_KGCL)).otherwise("reason"))
    if format == "solr":
        plan = _without(plan, ~LEXICAL, "a Solr file holds only synonyms and related terms")
        searchable = pl.all_horizontal(has_a_word(pl.col(f"{end}_text")) for end in ENDS)
        return _without(plan, ~searchable, "a wording has no letter or digit")
    if format == "sssom":
        unmapped = pl.all_horizontal(pl.col("subject_uri", "object_uri").is_null())
        return _without(plan, unmapped, "a mapping needs a concept that the ontology has")
    if format == "kgcl":
        linked = LEXICAL & _between(concepts_of(plan)["node"])
        return _without(plan, linked, "KGCL cannot say that two concepts are alike")
    return plan


def has_a_word(text: pl.Expr) -> pl.Expr:
    return text.str.contains(r"[\p{L}\p{Nd}]")


def concepts_of(plan: pl.DataFrame) -> pl.DataFrame:
    """The `node` and `text` of each term that has to become a concept, in the order of their acceptance.

    Each also has the `parent` and `parent_uri` that it is linked to, and the `document` that says so.
    """

    def unplaced(frame: pl.DataFrame, end: str) -> pl.DataFrame:
        new = frame.filter(pl.col(f"{end}_uri").is_null())
        return new.select("since", node=f"{end}_node", text=f"{end}_text")

    added = plan.filter(ADDED)
    linked = pl.concat(unplaced(added.filter(~LEXICAL), end) for end in ENDS)
    # Of two wordings that are both new, the first becomes the concept.
    loose = added.filter(LEXICAL, *(~_is_concept(end, linked["node"]) for end in ENDS))
    new = pl.concat([linked, unplaced(loose, "subject")]).sort("since", "text", nulls_last=True)
    links = added.sort(~_IS_A, pl.col("object_uri").is_null(), "object_node").unique(
        "subject_node", keep="first"
    )
    links = links.select("document", node="subject_node", parent="object_text", parent_uri="object_uri")
    new = new.unique("node", keep="first", maintain_order=True).drop("since")
    return new.join(links, on="node", how="left", maintain_order="left")


def with_changes(plan: pl.DataFrame) -> pl.DataFrame:
    """Add `change`: add, remove, or move for an axiom whose subject gets another object in its place."""
    replaced = ADDED.any().over("subject_node", "relation")
    kind = pl.when(ADDED).then(pl.lit("add")).when(replaced).then(pl.lit("move")).otherwise(pl.lit("remove"))
    return plan.with_columns(change=pl.when(OPEN).then(kind))


def _without(rows: pl.DataFrame, condition: pl.Expr, reason: str) -> pl.DataFrame:
    return rows.with_columns(reason=pl.when(ADDED & condition).then(pl.lit(reason)).otherwise("reason"))


def _each_once(rows: pl.DataFrame) -> pl.DataFrame:
    """Other labels can spell the same statement, so compare what the ends stand for."""
    subject, object = map(pl.col, _NODES)
    turn = LEXICAL & (subject > object)
    statement = (
        pl.when(turn).then(object).otherwise(subject).alias("low"),
        "relation",
        pl.when(turn).then(subject).otherwise(object).alias("high"),
        pl.when(pl.any_horizontal("subject_shared", "object_shared")).then("id"),
    )
    rows = rows.sort(pl.col("status").cast(pl.Enum(STANDINGS)), "id").with_columns(
        decides=pl.int_range(pl.len()).over(statement) == 0, fate=pl.first("status").over(statement)
    )
    reason = pl.col("fate").replace_strict(_NEVER | {"asserted": _KNOWN}, default="it repeats another one")
    repeat = ~pl.col("decides") & ~pl.col("axiom")
    return (
        rows.filter(pl.col("status") != "asserted")
        .with_columns(reason=pl.when(repeat).then(reason).otherwise("reason"))
        .drop("decides", "fate")
    )


def _is_a_label(existing: Existing) -> pl.Expr:
    """A wording that the concept already has, in whatever role, is no news."""
    known = existing.labels.select(pl.concat_str("uri", "name", separator=" ")).to_series().implode()
    pairs = (pl.concat_str(f"{end}_uri", other, separator=" ") for end, other in (ENDS, ENDS[::-1]))
    return LEXICAL & pl.any_horizontal(pair.is_in(known) for pair in pairs)


def _on_a_cycle(rows: pl.DataFrame, subclasses: pl.DataFrame, with_cycles: Cycles) -> pl.Expr:
    """A reasoner takes the classes on a cycle for one class, which only a person may decide."""
    added = rows.filter(ADDED, _IS_A).select("id", "status", child="subject_node", parent="object_node")
    if added.filter(_UNCHECKED).is_empty():
        return pl.lit(False)
    edges = with_cycles(pl.concat([added, subclasses], how="diagonal"))
    return pl.col("id").is_in(edges.filter(pl.col("cycle").is_not_null(), _UNCHECKED)["id"].implode())


def _detached(rows: pl.DataFrame) -> pl.Expr:
    """A new concept belongs if people accepted it, or if it is a kind or a part of one that belongs."""
    added = rows.filter(ADDED)
    accepted = concepts_of(added.filter(~_UNCHECKED))["node"].to_list()
    upward = added.filter(pl.col("relation").is_in(["is_a", "part_of"]))
    below = _links(upward.select(_NODES[::-1]).rows())
    anchored = {*accepted, *_reached(below, [*accepted, *upward["object_uri"].drop_nulls()])}
    ends = [_is_concept(end, pl.Series(list(anchored), dtype=pl.String)) for end in ENDS]
    return _UNCHECKED & ~pl.when(LEXICAL).then(pl.any_horizontal(ends)).otherwise(pl.all_horizontal(ends))


def _implied(rows: pl.DataFrame, hierarchy: pl.DataFrame) -> pl.Expr:
    """An `is_a` that skips a step, unless people chose it; and a related ancestor, which SKOS forbids."""
    added = rows.filter(ADDED)
    doubtful = added.filter((_IS_A & _UNCHECKED) | (pl.col("relation") == RELATED))
    if doubtful.is_empty():
        return pl.lit(False)
    parents = _links(
        [*hierarchy.select("child", "parent").rows(), *added.filter(_IS_A).select(_NODES).rows()]
    )
    implied = []
    for id, relation, start, end in doubtful.select("id", "relation", *_NODES).rows():
        if relation == RELATED:
            found = end in _reached(parents, [start]) or start in _reached(parents, [end])
        else:
            others = set(parents[start]) - {end}
            found = bool(others) and end in _reached(parents, others - _reached(parents, [end]))
        if found:
            implied.append(id)
    return pl.col("id").is_in(implied)


def _is_concept(end: str, new: pl.Series) -> pl.Expr:
    return pl.col(f"{end}_uri").is_not_null() | pl.col(f"{end}_node").is_in(new.implode())


def _between(new: pl.Series) -> pl.Expr:
    return pl.all_horizontal(_is_concept(end, new) for end in ENDS)


def _links(pairs: Iterable[tuple[str, str]]) -> Links:
    links: dict[str, list[str]] = {}
    for start, end in pairs:
        links.setdefault(start, []).append(end)
    return links


def _reached(links: Links, starts: Iterable[str]) -> set[str]:
    """What lies one step or more from any of `starts`."""
    reached: set[str] = set()
    waiting = list(starts)
    while waiting:
        new = set(links.get(waiting.pop(), ())) - reached
        reached |= new
        waiting += new
    return reached
