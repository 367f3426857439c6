"""The statements of all sources to concepts, labels, the hierarchy and triples."""

from dataclasses import dataclass

import polars as pl

from kg.loaders.ontology import vocabulary as v
from kg.loaders.ontology.concept_names import derived_labels, in_language, local_name, written_labels
from kg.model import RELATIONS, node_name, term_name
from kg.relations import resolve_relation

_SUBJECT, _PREDICATE, _OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")
_IS_LINK = _PREDICATE.str.contains(":", literal=True)


@dataclass(frozen=True)
class Derived:
    concepts: pl.DataFrame  # as in kg.model
    subclasses: pl.DataFrame  # as in kg.model
    labels: pl.DataFrame  # uri, text, lang, kind, scope
    assertions: pl.DataFrame  # source, subject, relation, object, each end's IRI as its `_key`, axioms
    unnamed: list[str]  # live concepts with no name in the language, which therefore give no triples


def derive(statements: pl.DataFrame, lang: str) -> Derived:
    """The graph that `statements` describe in the language `lang`, whatever their order."""
    written = written_labels(statements, lang)
    links = _links(statements)
    sources = _mentions(statements, links).group_by("uri").agg(sources=pl.col("source").unique().sort())
    preferred = written.filter(kind="preferred")
    relations = _relations(links["predicate"].unique(), preferred, lang)
    links = _without_vague_links(links, relations)
    derived = derived_labels(sources.join(preferred.filter(lang=lang), on="uri", how="anti")["uri"], lang)
    names = pl.concat([preferred.filter(lang=lang), derived]).select("uri", "text")
    concepts = (
        sources.join(names, on="uri", how="left")
        .join(preferred.unique("uri", keep="first").select("uri", foreign="text"), on="uri", how="left")
        .join(_definitions(statements, lang), on="uri", how="left")
        .with_columns(
            label=pl.coalesce("text", "foreign"),
            deprecated=pl.col("uri").is_in(_of_kind(statements, "deprecated")),
        )
        .sort("uri")
    )
    live = concepts.filter(~pl.col("deprecated"))
    labels = pl.concat([derived, written.join(sources, on="uri", how="semi")])
    return Derived(
        concepts=concepts.select("uri", "label", "definition", "deprecated", "sources"),
        subclasses=_hierarchy(links),
        labels=labels.unique(["uri", "lang", "text"], keep="first").sort("uri", "lang", "text"),
        assertions=_assertions(links, live.select("uri", "text").drop_nulls(), relations),
        unnamed=live.filter(pl.col("text").is_null())["uri"].to_list(),
    )


def count_concepts(statements: pl.DataFrame) -> int:
    """How many concepts one source's statements give on their own."""
    statements = statements.with_columns(source=pl.lit(""))
    return _mentions(statements, _links(statements))["uri"].n_unique()


def _of_kind(statements: pl.DataFrame, *kinds: str) -> pl.Series:
    return statements.filter(_PREDICATE == "kind", _OBJECT.is_in(kinds))["subject"].implode()


def _not_concepts(statements: pl.DataFrame) -> pl.Series:
    in_use = statements["predicate"].unique()
    return pl.concat([_of_kind(statements, "property", "annotation", "metadata").explode(), in_use]).implode()


def _links(statements: pl.DataFrame) -> pl.DataFrame:
    """The links between concepts. One source may say that another's property is only an annotation."""
    others = _not_concepts(statements)
    annotations = [
        iri
        for iri in _of_kind(statements, "annotation").item()
        if resolve_relation(iri)[0] not in RELATIONS and iri not in v.RELATION_NAMES
    ]
    return statements.filter(
        _IS_LINK,
        ~_PREDICATE.is_in(annotations),
        ~_SUBJECT.is_in(others),
        ~_OBJECT.is_in(others),
        _SUBJECT != _OBJECT,
    ).drop("lang")


def _without_vague_links(links: pl.DataFrame, relations: pl.DataFrame) -> pl.DataFrame:
    """`skos:broader` also stands for "part of" and "instance of". A link beside it that says which is all."""
    vague = _PREDICATE.is_in(v.iris("skos:broader skos:narrower"))
    if not relations.select(vague.any()).item():
        return links
    precise = relations.filter(
        (pl.col("relation") == "part_of") | _PREDICATE.str.contains("(?i)(?:partitive|instantial)$")
    )
    pair = pl.struct(a=pl.min_horizontal(_SUBJECT, _OBJECT), b=pl.max_horizontal(_SUBJECT, _OBJECT))
    explained = _PREDICATE.is_in([v.TYPE, *precise["predicate"]]).any().over(pair)
    return links.filter(~(vague & explained))


def _mentions(statements: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Each `uri` of a concept, with each `source` that declares, names or links it."""
    described = statements.filter(
        _PREDICATE.is_in(["kind", *v.NAMING]), ~_SUBJECT.is_in(_not_concepts(statements))
    )
    return pl.concat(
        [
            described.select("source", uri=_SUBJECT),
            links.select("source", uri=_SUBJECT),
            links.filter(~_PREDICATE.is_in(v.MAPPINGS)).select("source", uri=_OBJECT),
        ]
    )


def _definitions(statements: pl.DataFrame, lang: str) -> pl.DataFrame:
    return (
        in_language(statements.filter(_PREDICATE.is_in(["definition", "comment"])), lang)
        .filter(lang=lang)
        .sort(_PREDICATE == "comment", "distance", "object")
        .unique("subject", keep="first")
        .select(uri=_SUBJECT, definition=_OBJECT)
    )


def _hierarchy(links: pl.DataFrame) -> pl.DataFrame:
    upward = links.filter(_PREDICATE.is_in([v.SUBCLASS, *v.BROADER])).select(child=_SUBJECT, parent=_OBJECT)
    downward = links.filter(_PREDICATE.is_in(v.NARROWER)).select(child=_OBJECT, parent=_SUBJECT)
    return pl.concat([upward, downward]).unique().sort("child", "parent")


def _relations(properties: pl.Series, preferred: pl.DataFrame, lang: str) -> pl.DataFrame:
    """The `relation` of each property, and whether it is `flipped`."""
    labels = preferred.filter(pl.col("uri").is_in(properties.implode()), pl.col("lang").is_in([lang, "en"]))
    label = {(uri, tag): text for uri, tag, text in labels.select("uri", "lang", "text").iter_rows()}
    rows = []
    for iri, local in properties.to_frame().with_columns(local=local_name(_PREDICATE)).iter_rows():
        names = (v.RELATION_NAMES.get(iri), label.get((iri, lang)), label.get((iri, "en")), local or iri)
        readings = [resolve_relation(name) for name in names if name]
        rows.append((iri, *next((each for each in readings if each[0] in RELATIONS), readings[0])))
    schema = {"predicate": pl.String, "relation": pl.String, "flipped": pl.Boolean}
    return pl.DataFrame(rows, schema=schema, orient="row")


def _assertions(links: pl.DataFrame, names: pl.DataFrame, relations: pl.DataFrame) -> pl.DataFrame:
    names = names.with_columns(name=term_name(pl.col("text")))
    start, end = pl.col("text"), pl.col("text_end")
    # Equivalence has no direction, and the syntaxes do not agree on one.
    flipped = (
        pl.when(_PREDICATE.is_in([v.EQUIVALENT, *v.MAPPINGS]) & (pl.col("relation") == "synonym"))
        .then(node_name(pl.col("name")) > node_name(pl.col("name_end")))
        .otherwise("flipped")
    )
    return (
        links.lazy()
        .join(names.lazy(), left_on="subject", right_on="uri")
        .join(names.lazy(), left_on="object", right_on="uri", suffix="_end")
        .filter(pl.col("name") != pl.col("name_end"))
        .join(relations.lazy(), on="predicate")
        .select(
            "source",
            subject=pl.when(flipped).then(end).otherwise(start),
            relation="relation",
            object=pl.when(flipped).then(start).otherwise(end),
            subject_key=pl.when(flipped).then("object").otherwise("subject"),
            object_key=pl.when(flipped).then("subject").otherwise("object"),
            axioms=pl.concat_str("subject", "predicate", "object", separator=" "),
        )
        .sort(pl.all())
        .group_by("source", "subject", "relation", "object", "subject_key", "object_key", maintain_order=True)
        .agg("axioms")
        .collect()
    )
