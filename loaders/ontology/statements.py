"""RDF triples to stored statements: what a document says of its subject matter, less its metadata."""

import re
from collections.abc import Iterable, Mapping

import polars as pl

from kg.loaders.ontology import vocabulary as v
from kg.loaders.ontology.class_expressions import implied_links, is_blank, members
from kg.loaders.ontology.repairs import Repairs
from kg.loaders.ontology.wikibase import without_bookkeeping
from kg.model import MAX_TERM_LENGTH

_SUBJECT, _PREDICATE, _OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")
_TEXT = pl.col("text")
_CITATION_STEPS = 3  # from an ontology to its author, the author's employer, and the employer's town

# The kind that a node must have to be the subject, or the object, of these properties.
_SUBJECT_KINDS = {
    **dict.fromkeys([v.SUBCLASS, v.EQUIVALENT, *v.BROADER, *v.NARROWER], "concept"),
    **v.meanings(
        concept="owl:disjointWith",
        individual="owl:differentFrom",
        property="rdfs:subPropertyOf rdfs:domain rdfs:range owl:inverseOf",
        metadata="skos:member skos:hasTopConcept owl:imports xl:literalForm owl:onDatatype",
    ),
}
_OBJECT_KINDS = v.meanings(
    concept="owl:disjointWith owl:allValuesFrom owl:complementOf owl:onClass owl:unionOf "
    "owl:someValuesFrom rdfs:subClassOf",
    individual="owl:differentFrom owl:sourceIndividual owl:targetIndividual owl:oneOf",
)


def select_statements(triples: pl.DataFrame, repairs: Repairs) -> pl.DataFrame:
    """The statements to store, each once, in the words of `vocabulary`."""
    triples = without_bookkeeping(triples)
    triples = triples.with_columns(_PREDICATE.replace(_specialisations(triples)))
    links = triples.select("subject", "predicate", "object").drop_nulls()
    kinds = _kinds(triples, links)
    # What is only cited here is left out, but not marked: another source may describe it in earnest.
    aside = _with_citations(_of_kind(kinds, "metadata"), links, kinds)
    texts = _texts(triples, repairs).filter(~_among(_SUBJECT, aside))
    for text in texts.filter(is_blank(_SUBJECT), _PREDICATE.is_in(v.NAMING))["object"]:
        repairs.note("skipped what has a label but no IRI", text)
    facts = pl.concat([_facts(links, kinds, aside), implied_links(triples, links)]).filter(
        ~_within(_OBJECT, v.BUILT_IN), ~is_blank(_OBJECT)
    )
    kinds = kinds.filter((_OBJECT == "metadata") | ~_among(_SUBJECT, aside))
    return (
        pl.concat([texts, facts, kinds.with_columns(predicate=pl.lit("kind"))], how="diagonal")
        .filter(~is_blank(_SUBJECT), ~_within(_SUBJECT, v.BUILT_IN))
        .unique(maintain_order=True)
    )


def _within(iri: pl.Expr, namespaces: Iterable[str]) -> pl.Expr:
    return iri.str.contains(f"^(?:{'|'.join(map(re.escape, namespaces))})")


def _namespace(iri: pl.Expr) -> pl.Expr:
    return iri.str.replace(r"[^#/]*$", "")


def _among(node: pl.Expr, nodes: pl.Series) -> pl.Expr:
    return node.is_in(nodes.implode())


def _specialisations(triples: pl.DataFrame) -> dict[str, str]:
    """The document's own label properties, each with the standard one that it specialises."""
    declared = triples.filter(
        _PREDICATE == v.RDFS + "subPropertyOf", _OBJECT.is_in(list(v.TEXTS)), ~_SUBJECT.is_in(list(v.TEXTS))
    )
    # An abbreviation or a sort key may specialise rdfs:label, and must not displace the real one.
    return {
        own: v.SKOS + "altLabel" if standard == v.RDFS + "label" else standard
        for own, standard in declared.select("subject", "object").sort(pl.all()).iter_rows()
    }


def _kinds(triples: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Each `subject` with a kind, declared or plain from its use, as `object`."""

    def by_use(rows: pl.DataFrame, node: pl.Expr, key: pl.Expr, kinds: Mapping[str, str]) -> pl.DataFrame:
        return rows.filter(key.is_in(list(kinds))).select(subject=node, object=key.replace(kinds))

    typings = links.filter(predicate=v.TYPE)
    declared = by_use(typings, _SUBJECT, _OBJECT, v.KINDS)
    operands = members(links.filter(_PREDICATE.is_in(list(_OBJECT_KINDS))), links)
    # An alias in the subject's own namespace is no pointer into other people's data.
    aliases = links.filter(predicate=v.OWL + "sameAs").filter(_namespace(_SUBJECT) == _namespace(_OBJECT))
    kinds = pl.concat(
        [
            declared,
            aliases.select(subject=_OBJECT, object=pl.lit("individual")),
            by_use(triples, _SUBJECT, _PREDICATE, _SUBJECT_KINDS),
            by_use(operands, _OBJECT, _PREDICATE, _OBJECT_KINDS),
        ]
    )
    # A class of schemes or groups, its instances, and a name for a range of data values.
    arranging = by_use(links.filter(predicate=v.SUBCLASS), _SUBJECT, _OBJECT, v.KINDS).filter(
        object="metadata"
    )
    datatypes = typings.filter(object=v.RDFS + "Datatype")["subject"]
    metadata = pl.concat(
        [
            arranging["subject"],
            typings.filter(_among(_OBJECT, arranging["subject"]))["subject"],
            links.filter(_among(_OBJECT, datatypes), predicate=v.EQUIVALENT)["subject"],
        ]
    )
    flag = _TEXT.str.strip_chars().str.to_lowercase()
    flagged = triples.filter(_PREDICATE.is_in(v.iris("owl:deprecated vs:term_status"))).filter(
        flag.is_in(["true", "1", "deprecated", "obsolete"])
    )
    retired = links.filter(predicate=v.SUBCLASS, object=v.OBO_IN_OWL + "ObsoleteClass")
    return pl.concat(
        [
            kinds.filter((_OBJECT != "metadata") | ~_among(_SUBJECT, _of_kind(declared, "concept"))),
            metadata.to_frame().with_columns(object=pl.lit("metadata")),
            *(rows.select("subject", object=pl.lit("deprecated")) for rows in (flagged, retired)),
        ]
    ).unique()


def _of_kind(kinds: pl.DataFrame, *wanted: str) -> pl.Series:
    return kinds.filter(_OBJECT.is_in(wanted))["subject"]


def _with_citations(metadata: pl.Series, links: pl.DataFrame, kinds: pl.DataFrame) -> pl.Series:
    """`metadata`, and the people, papers and pages that occur only in it or in a term's credits."""
    terms = _of_kind(kinds, "concept", "property", "annotation")
    topic = pl.when(_PREDICATE == v.TYPE).then(_OBJECT).otherwise(_PREDICATE)
    in_earnest = links.filter(~_within(topic, (*v.BUILT_IN, *v.DESCRIPTIVE)))["subject"]
    credit = _within(_PREDICATE, v.DESCRIPTIVE) & ~_PREDICATE.is_in(v.PARTITIVE)
    credit |= _PREDICATE.is_in([*v.TEXTS, *v.iris("rdfs:isDefinedBy rdfs:seeAlso")])
    leads = links.filter(
        _SUBJECT != _OBJECT, ~_among(_OBJECT, terms), ~_among(_OBJECT, in_earnest)
    ).with_columns(
        credit=credit & _among(_SUBJECT, terms),
        # Schemes, groups and datasets also point at the subject matter itself.
        citing=(credit | ~_within(_PREDICATE, v.BUILT_IN)) & ~_PREDICATE.is_in(v.CONTENTS),
    )
    aside = pl.col("credit") | _among(_SUBJECT, metadata)
    for _ in range(_CITATION_STEPS):
        cited = leads.filter(aside, "citing").join(leads.filter(~aside), on="object", how="anti")
        found = pl.concat([metadata, cited["object"]]).unique()
        aside = pl.col("credit") | _among(_SUBJECT, found)
    return found


def _facts(links: pl.DataFrame, kinds: pl.DataFrame, aside: pl.Series) -> pl.DataFrame:
    descriptive = _within(_PREDICATE, v.DESCRIPTIVE) & ~_PREDICATE.is_in(v.PARTITIVE)
    return links.filter(
        _PREDICATE.is_in(v.STRUCTURAL) | ~_within(_PREDICATE, v.BUILT_IN),
        ~_PREDICATE.is_in([*v.POINTERS, *v.TEXTS]),
        ~(descriptive & _among(_SUBJECT, _of_kind(kinds, "concept"))),
        ~_among(_SUBJECT, pl.concat([aside, _of_kind(kinds, "property", "annotation")])),
        ~_among(_OBJECT, aside),
    )


def _texts(triples: pl.DataFrame, repairs: Repairs) -> pl.DataFrame:
    """Labels and definitions, whether given as literals or, as in SKOS-XL, as nodes that hold one."""
    given = triples.with_columns(_PREDICATE.replace_strict(v.TEXTS, default=None)).drop_nulls("predicate")
    held = triples.filter(_PREDICATE.is_in(v.iris("xl:literalForm rdf:value rdfs:label")))
    indirect = given.drop("text", "lang").join(held.select("text", "lang", object=_SUBJECT), on="object")
    texts = (
        pl.concat([given, indirect])
        .select(
            "subject", "predicate", object=_TEXT.str.strip_chars().str.replace_all("\r\n", "\n"), lang="lang"
        )
        .filter(_OBJECT != "")
    )
    too_long = _PREDICATE.is_in(list(v.LABELS)) & (_OBJECT.str.len_chars() > MAX_TERM_LENGTH)
    for subject in texts.filter(too_long)["subject"]:
        repairs.note(f"skipped a label of more than {MAX_TERM_LENGTH:,} characters", subject)
    return texts.filter(~too_long)
