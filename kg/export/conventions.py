"""How an ontology already says things, so that additions look like the rest of it."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, Triple

from kg.export.namespaces import DCTERMS, KG, OBO, OBO_IN_OWL, OWL, RDF, RDFS, SKOS
from kg.model import RELATED
from kg.relations import resolve_relation

SKOS_LINKS = {SKOS + name for name in ("broader", "related", "closeMatch")}
_PART_OF = OBO + "BFO_0000050"
_OWN_RELATIONS = "urn:kg:relation:"
_PROPERTY_TYPES = {OWL + "ObjectProperty", OWL + "TransitiveProperty", RDF + "Property"}
_NO_LINKS = {OWL + "DatatypeProperty", OWL + "AnnotationProperty"}
_DEFINITIONS = (SKOS + "definition", OBO + "IAO_0000115", OBO_IN_OWL + "hasDefinition")
_CLASS_TYPES = {OWL + "Class", RDFS + "Class", SKOS + "Concept"}


@dataclass(frozen=True)
class Conventions:
    """The defaults are those of a plain OWL ontology."""

    skos: bool = False
    obo: bool = False
    label: str = RDFS + "label"
    definition: str = SKOS + "definition"
    tagged: bool = True  # whether labels have a language tag
    properties: Mapping[str, str] = field(default_factory=dict)  # its own, by relation in lower case
    types: Mapping[str, set[str]] = field(default_factory=dict)
    classes: set[str] = field(default_factory=set)
    schemes: Mapping[str, str] = field(default_factory=dict)
    used: Collection[str] = ()  # the properties of its statements

    @property
    def source(self) -> str:
        """The property that names a document. Dublin Core's holds no text where it is an object property."""
        is_link = OWL + "ObjectProperty" in self.types.get(DCTERMS + "source", ())
        return KG + "source" if is_link else DCTERMS + "source"

    @property
    def concept_type(self) -> str:
        return SKOS + "Concept" if self.skos else OWL + "Class"

    def predicate(self, relation: str, between_concepts: bool = True) -> str:
        """The property for a relation, whose object is a concept or else a wording."""
        if relation == "is_a":
            return SKOS + "broader" if self.skos else RDFS + "subClassOf"
        # Equivalence would merge the two concepts' subclasses, which no score can justify.
        if relation == "synonym" and between_concepts:
            return SKOS + "closeMatch"
        if relation == "synonym":
            return OBO_IN_OWL + "hasExactSynonym" if self.obo else SKOS + "altLabel"
        if relation == RELATED and between_concepts:
            return SKOS + "related"
        if relation == RELATED:
            return OBO_IN_OWL + "hasRelatedSynonym" if self.obo else KG + "relatedTerm"
        usual = _PART_OF if relation == "part_of" else _OWN_RELATIONS + _property_name(relation)
        return self.properties.get(relation.lower(), usual)

    def declaration(self, property: str, kind: str = "AnnotationProperty") -> str | None:
        """The type that OWL must still be told for a property. A SKOS vocabulary stays informal."""
        if property.startswith(RDFS) or any(each.startswith(OWL) for each in self.types.get(property, ())):
            return None
        if self.skos and property in self.used:
            return None
        return OWL + ("ObjectProperty" if self.skos and property in SKOS_LINKS else kind)

    def is_new(self, property: str) -> bool:
        return property not in self.types and property not in self.used

    def is_individual(self, iri: str) -> bool:
        types = self.types.get(iri)
        return bool(types and not types & _CLASS_TYPES and iri not in self.classes)


def conventions_of(statements: Sequence[Triple]) -> Conventions:
    uses: Counter[str] = Counter()
    types: dict[str, set[str]] = {}
    classes: set[str] = set()
    names, schemes, tags = {}, {}, 0
    for subject, node, object in statements:
        predicate = node.value
        uses[predicate] += 1
        if not isinstance(subject, NamedNode):
            continue
        if isinstance(object, Literal) and predicate in (RDFS + "label", SKOS + "prefLabel"):
            tags += 1 if object.language else -1
            if subject.value not in names or object.language == "en":
                names[subject.value] = object.value
        elif isinstance(object, NamedNode):
            if predicate == RDF + "type":
                types.setdefault(subject.value, set()).add(object.value)
            elif predicate == RDFS + "subClassOf":
                classes.update((subject.value, object.value))
            elif predicate == SKOS + "inScheme":
                schemes[subject.value] = object.value
    properties: dict[str, str] = {}
    for iri in sorted(
        iri for iri, kinds in types.items() if kinds & _PROPERTY_TYPES and not kinds & _NO_LINKS
    ):
        for name in (names.get(iri, iri), re.split("[#/:]", iri)[-1]):
            relation, flipped = resolve_relation(name)
            if not flipped:
                properties.setdefault(relation.lower(), iri)
    is_skos = any(SKOS + "Concept" in kinds for kinds in types.values())
    skos = is_skos and uses[SKOS + "broader"] + uses[SKOS + "narrower"] >= uses[RDFS + "subClassOf"]
    obo = any(predicate.startswith(OBO_IN_OWL) for predicate in uses)
    return Conventions(
        skos=skos,
        obo=obo,
        definition=max(_DEFINITIONS, key=lambda iri: (uses[iri], obo and iri.startswith(OBO))),
        used=uses,
        label=SKOS + "prefLabel"
        if uses[SKOS + "prefLabel"] + skos > uses[RDFS + "label"]
        else RDFS + "label",
        tagged=tags >= 0,
        properties=properties,
        types=types,
        classes=classes,
        schemes=schemes,
    )


def _property_name(relation: str) -> str:
    """A local name that XML can hold."""
    return quote(relation.replace(" ", "_"), safe="").replace("%", ".").replace("~", ".7E")
