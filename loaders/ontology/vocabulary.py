"""The RDF terms that kg understands, and the words that stand for them in stored statements.

A stored statement has one of three shapes. They are a stored format: add words, never redefine one.

- `predicate` is `kind`, and `object` is one of the kinds below.
- `predicate` is a key of `LABELS`, `definition` or `comment`; `object` is text, and `lang` its tag or null.
- `predicate` is a property's IRI, and `object` an IRI. A restriction is stored as the link it promises.
"""

from collections.abc import Mapping
from typing import Final

RDF: Final = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS: Final = "http://www.w3.org/2000/01/rdf-schema#"
OWL: Final = "http://www.w3.org/2002/07/owl#"
XSD: Final = "http://www.w3.org/2001/XMLSchema#"
SKOS: Final = "http://www.w3.org/2004/02/skos/core#"
SKOSXL: Final = "http://www.w3.org/2008/05/skos-xl#"
OBO: Final = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL: Final = "http://www.geneontology.org/formats/oboInOwl#"

# What these prefixes mean in a file that does not declare them.
PREFIXES: Final = {
    "rdf": RDF,
    "rdfs": RDFS,
    "owl": OWL,
    "xsd": XSD,
    "skos": SKOS,
    "oboInOwl": OBO_IN_OWL,
    "dc": "http://purl.org/dc/elements/1.1/",
    "dcterms": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
}

_NAMESPACES: Final = {
    **{prefix: (namespace,) for prefix, namespace in PREFIXES.items()},
    "xl": (SKOSXL,),
    "obo": (OBO,),
    "oio": (OBO_IN_OWL,),
    "dc": (PREFIXES["dc"], PREFIXES["dcterms"]),
    "schema": ("https://schema.org/", "http://schema.org/"),
    "iso": ("http://purl.org/iso25964/skos-thes#",),
    "void": ("http://rdfs.org/ns/void#",),
    "vs": ("http://www.w3.org/2003/06/sw-vocab-status/ns#",),
    "cmns": ("https://www.omg.org/spec/Commons/AnnotationVocabulary/",),
    "wdt": ("http://www.wikidata.org/prop/direct/",),
}


def iris(names: str) -> list[str]:
    """The IRIs for prefixed names such as "owl:Class skos:Concept"."""
    pairs = (name.split(":") for name in names.split())
    return [namespace + local for prefix, local in pairs for namespace in _NAMESPACES[prefix]]


def meanings(**names: str) -> Mapping[str, str]:
    return {iri: word for word, listed in names.items() for iri in iris(listed)}


TYPE: Final = RDF + "type"
SUBCLASS: Final = RDFS + "subClassOf"
EQUIVALENT: Final = OWL + "equivalentClass"
BROADER: Final = iris("skos:broader iso:broaderGeneric iso:broaderInstantial")
NARROWER: Final = iris("skos:narrower iso:narrowerGeneric iso:narrowerInstantial")
# These mostly point into other people's data, so they do not make their objects concepts.
MAPPINGS: Final = iris("owl:sameAs skos:exactMatch skos:broadMatch skos:narrowMatch")

# `metadata` is whatever describes or arranges an ontology without being part of its subject matter.
KINDS: Final = meanings(
    concept="owl:Class rdfs:Class skos:Concept",
    individual="owl:NamedIndividual owl:Thing",
    property="rdf:Property owl:ObjectProperty owl:DatatypeProperty owl:TransitiveProperty "
    "owl:SymmetricProperty owl:AsymmetricProperty owl:FunctionalProperty owl:InverseFunctionalProperty "
    "owl:ReflexiveProperty owl:IrreflexiveProperty owl:DeprecatedProperty",
    annotation="owl:AnnotationProperty owl:OntologyProperty",
    metadata="owl:Ontology owl:Axiom rdf:Statement rdfs:Datatype skos:ConceptScheme skos:Collection "
    "skos:OrderedCollection xl:Label iso:ConceptGroup iso:ThesaurusArray void:Dataset void:Linkset",
    deprecated="owl:DeprecatedClass",
)

TEXTS: Final = meanings(
    preferred="skos:prefLabel xl:prefLabel",
    label="rdfs:label",
    name="foaf:name schema:name dc:title obo:IAO_0000111",
    exact="oio:hasExactSynonym",
    alternative="skos:altLabel xl:altLabel schema:alternateName dc:alternative obo:IAO_0000118 "
    "cmns:synonym cmns:abbreviation",
    narrow="oio:hasNarrowSynonym",
    broad="oio:hasBroadSynonym",
    related="oio:hasRelatedSynonym oio:hasSynonym",
    hidden="skos:hiddenLabel xl:hiddenLabel",
    definition="skos:definition obo:IAO_0000115 oio:hasDefinition",
    comment="rdfs:comment skos:scopeNote dc:description schema:description",
)

# The words for labels, best first, each with the scope that it has when it is not the preferred label.
LABELS: Final[Mapping[str, str | None]] = {
    "preferred": None,
    "label": None,
    "name": None,
    "exact": "exact",
    "alternative": None,
    "narrow": "narrow",
    "broad": "broad",
    "related": "related",
    "hidden": "hidden",
}
NAMING: Final = ("preferred", "label", "name")

# Properties whose IRIs do not say what they mean, by a name that kg.relations knows.
RELATION_NAMES: Final = meanings(
    is_a="iso:broaderInstantial wdt:P31 wdt:P279",
    has_instance="iso:narrowerInstantial",
    part_of="obo:BFO_0000050 obo:BFO_0000176 obo:BFO_0000132 wdt:P361",
    has_part="obo:BFO_0000051 obo:BFO_0000178 obo:BFO_0000117 wdt:P527",
    causes="obo:RO_0003303 wdt:P1542",
    caused_by="wdt:P828",
    used_for="wdt:P366",
)

# The languages that ontologies are written in. Their own terms are never concepts or relations.
BUILT_IN: Final = (
    *iris("rdf: rdfs: owl: skos: xl: oio: iso:"),
    XSD,
    "http://www.w3.org/2003/11/swrl",
    "http://www.w3.org/ns/shacl#",
    "http://protege.stanford.edu/",
    "http://swrl.stanford.edu/",
)
# The built-in properties that do state something about the subject matter.
STRUCTURAL: Final = (
    TYPE,
    SUBCLASS,
    EQUIVALENT,
    *BROADER,
    *NARROWER,
    *MAPPINGS,
    *iris("iso:broaderPartitive iso:narrowerPartitive"),
)

# Vocabularies for credits and provenance: metadata on a class or concept, but facts in plain data.
DESCRIPTIVE: Final = (
    *iris("dc: foaf: schema: void: vs: obo:IAO_0000 obo:IAO_01 obo:OMO_"),
    "http://purl.org/dc/dcam/",
    "http://purl.org/vocab/vann/",
    "http://purl.org/pav/",
    "http://creativecommons.org/ns#",
    "http://www.w3.org/ns/prov#",
    "http://www.w3.org/ns/org#",
    "http://www.w3.org/ns/dcat#",
    "http://www.w3.org/ns/adms#",
    "http://www.w3.org/ns/dx/prof/",
    "http://www.w3.org/2006/vcard/ns#",
)
PARTITIVE: Final = iris("dc:hasPart dc:isPartOf schema:hasPart schema:isPartOf")
CONTENTS: Final = iris("void:exampleResource void:rootResource foaf:primaryTopic foaf:topic dc:hasPart")
# Links to pages, pictures and licences, which are never facts to check against text.
POINTERS: Final = iris(
    "foaf:homepage foaf:page foaf:mbox foaf:depiction foaf:img foaf:logo foaf:thumbnail foaf:weblog "
    "foaf:phone foaf:isPrimaryTopicOf foaf:primaryTopic foaf:workplaceHomepage schema:url schema:image "
    "schema:logo schema:sameAs schema:license schema:mainEntityOfPage dc:source dc:license dc:rights "
    "dc:conformsTo dc:format dc:identifier dc:language void:inDataset"
)
