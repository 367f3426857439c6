"""Faults in the shape of a graph. Each finding is a `check`, a `subject`, an `object` and a `detail`."""

from collections.abc import Callable

import polars as pl

from kg.scoring.hierarchy import one_cycle, redundant, with_cycles

FINDINGS = dict.fromkeys(("check", "subject", "object", "detail"), pl.String)

_LONGEST_SHOWN = 8


def hierarchy_findings(
    subclasses: pl.DataFrame, triples: pl.DataFrame, concepts: pl.DataFrame, labels: pl.DataFrame
) -> pl.DataFrame:
    """Cycles, edges asserted both ways, and redundant `is_a` edges.

    The ontology's hierarchy is followed by IRI, since concepts can share a label. A triple from
    elsewhere joins it where its terms name one concept each.
    """
    sole = labels.filter(pl.col("kind") != "alternative").unique("name", keep="none")
    node = {end: pl.col(end).replace(sole["name"], sole["uri"]) for end in ("subject", "object")}
    outside = triples.filter(pl.col("relation") == "is_a", pl.col("axioms").list.len().fill_null(0) == 0)
    added = outside.select(child=node["subject"], parent=node["object"])
    hierarchy = with_cycles(pl.concat([subclasses, added]).unique())
    named = concepts.drop_nulls("label")

    def shown(nodes: pl.Series) -> pl.Series:
        return nodes.replace(named["uri"], named["label"])

    findings = [_circular(hierarchy, "is_a", shown)]
    for relation in ("part_of", "causes"):
        edges = triples.filter(relation=relation).select(child="subject", parent="object")
        found = _circular(with_cycles(edges), relation, shown)
        # Causes may well go round in a loop.
        findings.append(found.filter(check="both_ways") if relation == "causes" else found)
    acyclic = hierarchy.filter(pl.col("cycle").is_null()).drop("cycle")
    # Only the ontology's own edges can make one of its edges needless.
    implied = [redundant(acyclic.join(subclasses, on=["child", "parent"], how="semi"))]
    if added.height:
        implied.append(redundant(acyclic).join(subclasses, on=["child", "parent"], how="anti"))
    edges = pl.concat(implied)
    findings.append(
        pl.DataFrame(map(shown, edges)).select(
            check=pl.lit("redundant"),
            subject="child",
            object="parent",
            detail=pl.format("is_a already follows through {}", "via"),
        )
    )
    return pl.concat(findings)


def _circular(edges: pl.DataFrame, relation: str, shown: Callable[[pl.Series], pl.Series]) -> pl.DataFrame:
    """Each pair that is asserted both ways, and one cycle for each tangle that those pairs do not explain."""
    tangled = edges.drop_nulls("cycle").sort("child", "parent")
    mutual = tangled.join(tangled, left_on=["child", "parent"], right_on=["parent", "child"], how="semi")
    pairs = mutual.filter(pl.col("child") < pl.col("parent"))
    one_way = tangled.join(pairs, on=["child", "parent"], how="anti").join(
        pairs, left_on=["child", "parent"], right_on=["parent", "child"], how="anti"
    )
    first = one_way.unique("cycle", keep="first")
    tangles = pl.concat([first, tangled.join(first, on="cycle", how="semi")])
    cycles = [one_cycle(tangle) for tangle in tangles.partition_by("cycle")]
    nodes = pl.Series([node for cycle in cycles for node in cycle[:_LONGEST_SHOWN]], dtype=pl.String)
    name = dict(zip(nodes, shown(nodes), strict=True))
    rows = [
        ("both_ways", child, parent, f"{relation} is asserted in both directions")
        for child, parent in zip(shown(pairs["child"]), shown(pairs["parent"]), strict=True)
    ]
    for cycle in cycles:
        steps = [name[node] for node in cycle[:_LONGEST_SHOWN]]
        rest = [f"({len(cycle) - len(steps):,} more)"] if len(cycle) > len(steps) else []
        path = " → ".join([*steps, *rest, steps[0]])
        rows.append(("cycle", steps[0], steps[1 % len(steps)], f"{relation}: {path}"))
    return pl.DataFrame(rows, FINDINGS, orient="row")


def shared_labels(labels: pl.DataFrame) -> pl.DataFrame:
    """The labels that name more than one concept."""
    return (
        labels.filter(pl.col("name").is_duplicated())
        .group_by(subject="name")
        .agg(uris=pl.col("uri").unique().sort())
        .filter(pl.col("uris").list.len() > 1)
        .select(
            check=pl.lit("shared_label"),
            subject="subject",
            object=pl.lit(None, pl.String),
            detail=pl.format("labels {}", pl.col("uris").list.join(", ")),
        )
    )


def unmentioned(concepts: pl.DataFrame, labels: pl.DataFrame, mentioned: pl.Series) -> pl.DataFrame:
    """The concepts that have labels, none of them among the `mentioned` names."""
    silent = (
        labels.group_by("uri")
        .agg(seen=pl.col("name").is_in(mentioned.implode()).any())
        .filter(~pl.col("seen"))
    )
    return concepts.join(silent, on="uri", how="semi").select(
        check=pl.lit("unmentioned"),
        subject=pl.coalesce("label", "uri"),
        object=pl.lit(None, pl.String),
        detail=pl.format("no label of {} is in the corpus", "uri"),
    )
