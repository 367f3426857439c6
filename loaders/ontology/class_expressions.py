"""What OWL class expressions say about named classes and individuals."""

from collections.abc import Iterator

import polars as pl

from kg.loaders.ontology.syntaxes import ParseError
from kg.loaders.ontology.vocabulary import EQUIVALENT, OWL, RDF, SUBCLASS, TYPE, iris

# Lists that share their tails can stand for far more members than the file has lines.
_MAX_VISITS_PER_LINK = 50

_SUBJECT, _PREDICATE, _OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")


def is_blank(node: pl.Expr) -> pl.Expr:
    return node.str.starts_with("_:")


def implied_links(triples: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """The `subject`, `predicate`, `object` links that intersections and existential restrictions imply.

    Unions, complements, `only` and maximums promise nothing, so they give nothing.
    """
    named, anonymous = links.filter(~is_blank(_SUBJECT)), links.filter(is_blank(_SUBJECT))
    bounds = pl.concat(
        [
            named.filter(_PREDICATE.is_in([SUBCLASS, EQUIVALENT, TYPE]), is_blank(_OBJECT)),
            anonymous.filter(_PREDICATE == EQUIVALENT, ~is_blank(_OBJECT)).select(
                subject=_OBJECT, predicate=_PREDICATE, object=_SUBJECT
            ),
            # OWL 1 puts an expression's parts on the named class itself.
            named.filter(_PREDICATE == OWL + "intersectionOf"),
            named.filter(_PREDICATE == OWL + "onProperty").with_columns(object=_SUBJECT),
        ]
    ).with_columns(predicate=pl.when(_PREDICATE == TYPE).then(_PREDICATE).otherwise(pl.lit(SUBCLASS)))
    if bounds.is_empty():
        return bounds
    bounds = members(bounds, links)
    promised = bounds.select("subject", restriction=_OBJECT).join(_existentials(triples), on="restriction")
    promised = members(promised.drop("restriction"), links)
    inverses = anonymous.filter(_PREDICATE == OWL + "inverseOf").select(predicate=_SUBJECT, inverse=_OBJECT)
    inverted = promised.join(inverses, on="predicate").select(
        subject=_OBJECT, predicate="inverse", object=_SUBJECT
    )
    return pl.concat([bounds, promised, inverted]).filter(
        ~pl.any_horizontal(is_blank(pl.all())), _SUBJECT != _OBJECT
    )


def _existentials(triples: pl.DataFrame) -> pl.DataFrame:
    """Each `restriction` that promises a value, with its property and filler."""
    at_least_one = triples.filter(
        _PREDICATE.is_in(
            iris("owl:minQualifiedCardinality owl:qualifiedCardinality owl:minCardinality owl:cardinality")
        ),
        pl.col("text").str.contains("[1-9]"),
    )
    fillers = triples.filter(
        _PREDICATE.is_in(iris("owl:someValuesFrom owl:hasValue"))
        | ((_PREDICATE == OWL + "onClass") & _SUBJECT.is_in(at_least_one["subject"].implode()))
    )
    return (
        triples.filter(_PREDICATE == OWL + "onProperty")
        .select(restriction=_SUBJECT, predicate=_OBJECT)
        .join(fillers.select("object", restriction=_SUBJECT), on="restriction")
        .drop_nulls()
    )


def members(chosen: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """The `chosen` links, with each object that is a list or an intersection replaced by its members."""
    structure = links.filter(
        _PREDICATE.is_in([OWL + "intersectionOf", RDF + "first", RDF + "rest"]), is_blank(_SUBJECT)
    )
    roots = chosen.join(structure, left_on="object", right_on="subject", how="semi")["object"].unique()
    if roots.is_empty():
        return chosen
    parts: dict[str, list[str]] = {}
    for whole, _, part in structure.iter_rows():
        parts.setdefault(whole, []).append(part)
    budget = _MAX_VISITS_PER_LINK * structure.height

    def leaves(root: str) -> Iterator[str]:
        nonlocal budget
        seen, pending = {root, RDF + "nil"}, [root]
        while pending:
            node = pending.pop()
            if node not in parts:
                yield node
            fresh = set(parts.get(node, ())) - seen
            seen |= fresh
            pending += fresh
        budget -= len(seen)
        if budget < 0:
            cause = "its class expressions share so many parts that they cannot be written out"
            raise ParseError(cause, remedy="Make the shared parts named classes.")

    table = pl.DataFrame(
        [(root, member) for root in roots for member in leaves(root)],
        schema={"object": pl.String, "member": pl.String},
        orient="row",
    )
    return chosen.join(table, on="object", how="left").select(
        "subject", "predicate", object=pl.coalesce("member", "object")
    )
