"""RDF triples to stored statements: what a document says of its subject matter, less its metadata."""

import re
from collections.abc import Iterable

import polars as pl

from kg.loaders.ontology import vocabulary as v
from kg.loaders.ontology.expressions import implied_links, is_blank
from kg.loaders.ontology.mending import Repairs
from kg.model import MAX_TERM_LENGTH

_SUBJECT, _PREDICATE, _OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")
_TEXT = pl.col("text")
_CREDIT_STEPS = 3  # an ontology, its author, the author's employer, the employer's type


def select_statements(triples: pl.DataFrame, repairs: Repairs) -> pl.DataFrame:
    """The statements to store, each once and in order, in the words of `vocabulary`."""
    triples = triples.with_columns(_PREDICATE.replace(_specialisations(triples)))
    links = triples.select("subject", "predicate", "object").drop_nulls()
    kinds = _kinds(triples, links)
    metadata = _metadata(links, kinds)
    texts = _texts(triples, repairs).filter(~_among(_SUBJECT, metadata))
    for text in texts.filter(is_blank(_SUBJECT), _PREDICATE.is_in(v.NAMING))["object"]:
        repairs.note("skipped what has a label but no IRI", text)
    facts = pl.concat([_facts(links, kinds, metadata), implied_links(triples)]).filter(
        ~_within(_OBJECT, v.BUILT_IN), ~is_blank(_OBJECT)
    )
    kinds = pl.concat(
        [
            kinds.filter(~_among(_SUBJECT, metadata)),
            metadata.to_frame().with_columns(object=pl.lit("metadata")),
        ]
    )
    return (
        pl.concat([texts, facts, kinds.with_columns(predicate=pl.lit("kind"))], how="diagonal")
        .lazy()
        .filter(~is_blank(_SUBJECT), ~_within(_SUBJECT, v.BUILT_IN))
        .unique()
        .sort(pl.all())
        .collect()
    )


def _within(iri: pl.Expr, namespaces: Iterable[str]) -> pl.Expr:
    return iri.str.contains(f"^(?:{'|'.join(map(re.escape, namespaces))})")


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
    flag = _TEXT.str.strip_chars().str.to_lowercase()
    uses = {
        "concept": _PREDICATE.is_in([v.SUBCLASS, v.EQUIVALENT, *v.BROADER, *v.NARROWER]),
        "property": _PREDICATE.is_in(v.iris("rdfs:subPropertyOf rdfs:domain rdfs:range owl:inverseOf")),
        "metadata": _PREDICATE.is_in(
            v.iris("skos:member skos:hasTopConcept owl:imports xl:literalForm owl:onDatatype")
        ),
        "deprecated": ((_PREDICATE == v.OWL + "deprecated") & flag.is_in(["true", "1"]))
        | (_PREDICATE.is_in(v.iris("vs:term_status")) & flag.is_in(["deprecated", "obsolete"]))
        | ((_PREDICATE == v.SUBCLASS) & (_OBJECT == v.OBO_IN_OWL + "ObsoleteClass")),
    }
    declared = (
        links.lazy()
        .filter(_PREDICATE == v.TYPE)
        .select("subject", _OBJECT.replace_strict(v.KINDS, default=None))
    )
    used = (triples.lazy().filter(use).select("subject", object=pl.lit(kind)) for kind, use in uses.items())
    return pl.concat([declared.drop_nulls(), *used]).unique().collect()


def _of_kind(kinds: pl.DataFrame, *wanted: str) -> pl.Series:
    return kinds.filter(_OBJECT.is_in(wanted))["subject"]


def _metadata(links: pl.DataFrame, kinds: pl.DataFrame) -> pl.Series:
    """The nodes that describe the ontology: headers, schemes and groups, and the people and papers cited."""
    terms = _of_kind(kinds, "concept", "property", "annotation")
    arranging = links.filter(
        _PREDICATE == v.SUBCLASS, _OBJECT.replace_strict(v.KINDS, default=None) == "metadata"
    )["subject"]
    typings = links.filter(_PREDICATE == v.TYPE)
    found = pl.concat(
        [_of_kind(kinds, "metadata"), arranging, typings.filter(_among(_OBJECT, arranging))["subject"]]
    )
    instances = typings.filter(~_within(_OBJECT, (*v.BUILT_IN, *v.DESCRIPTIVE)))["subject"]
    leads = links.filter(
        ~_PREDICATE.is_in([*v.STRUCTURAL, *v.PARTITIVE]), ~_among(_OBJECT, pl.concat([terms, instances]))
    )
    credit = _within(_PREDICATE, v.DESCRIPTIVE) | _PREDICATE.is_in([*v.TEXTS, v.RDFS + "isDefinedBy"])
    cited = leads.filter(credit, _among(_SUBJECT, terms))["object"]
    found = pl.concat([found, cited]).unique()
    leads = leads.filter(~_within(_PREDICATE, v.BUILT_IN))
    for _ in range(_CREDIT_STEPS):
        found = pl.concat([found, leads.filter(_among(_SUBJECT, found))["object"]]).unique()
    return found


def _facts(links: pl.DataFrame, kinds: pl.DataFrame, metadata: pl.Series) -> pl.DataFrame:
    descriptive = _within(_PREDICATE, v.DESCRIPTIVE) & ~_PREDICATE.is_in(v.PARTITIVE)
    return links.filter(
        _PREDICATE.is_in(v.STRUCTURAL) | ~_within(_PREDICATE, v.BUILT_IN),
        ~_PREDICATE.is_in([*v.POINTERS, *v.TEXTS]),
        ~(descriptive & _among(_SUBJECT, _of_kind(kinds, "concept"))),
        ~_among(_SUBJECT, pl.concat([metadata, _of_kind(kinds, "property", "annotation")])),
        ~_among(_OBJECT, metadata),
    )


def _texts(triples: pl.DataFrame, repairs: Repairs) -> pl.DataFrame:
    """Labels and definitions, whether given as literals or, as in SKOS-XL, as nodes that hold one."""
    given = triples.with_columns(_PREDICATE.replace_strict(v.TEXTS, default=None)).drop_nulls("predicate")
    held = triples.filter(_PREDICATE.is_in(v.iris("xl:literalForm rdf:value rdfs:label")))
    indirect = given.drop("text", "lang").join(held.select("text", "lang", object=_SUBJECT), on="object")
    texts = (
        pl.concat([given, indirect])
        .select("subject", "predicate", object=_TEXT.str.strip_chars(), lang="lang")
        .filter(_OBJECT != "")
    )
    too_long = _PREDICATE.is_in(list(v.LABELS)) & (_OBJECT.str.len_chars() > MAX_TERM_LENGTH)
    for subject in texts.filter(too_long)["subject"]:
        repairs.note(f"skipped a label of more than {MAX_TERM_LENGTH:,} characters", subject)
    return texts.filter(~too_long)
