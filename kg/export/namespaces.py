"""The vocabularies that exports are written in."""

import re

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
DUBLIN_CORE = "http://purl.org/dc/"
DCTERMS = DUBLIN_CORE + "terms/"
KG = "urn:kg:schema:"

PREFIXES = {
    "rdf": RDF,
    "rdfs": RDFS,
    "owl": OWL,
    "xsd": XSD,
    "skos": SKOS,
    "obo": OBO,
    "oboInOwl": OBO_IN_OWL,
    "dcterms": DCTERMS,
    "kg": KG,
}

# What comes before an IRI's local name.
NAMESPACE = r"^.*[#/:]"


def declared_prefixes(content: bytes) -> dict[str, str]:
    """The prefixes at the top of a file in XML, Turtle, Manchester or functional syntax."""
    found = re.findall(
        r"""(?:xmlns:|(?i:prefix)[:( ]\s*)([A-Za-z][\w-]*)(?:=["']|:=?\s*<)([a-z]+:[\w/.:#~-]*)["'>]""",
        content[:50_000].decode(errors="replace"),
        re.ASCII,
    )
    return {prefix: namespace for prefix, namespace in found if not prefix.lower().startswith("xml")}


def obo_curie(iri: str) -> str | None:
    """PO:0009005 for the IRI of an OBO Foundry term, and None for any other."""
    found = re.fullmatch(rf"{re.escape(OBO)}([A-Za-z]\w*?)_(\d+)", iri, re.ASCII)
    return f"{found[1]}:{found[2]}" if found else None
