"""The formats that `kg export` writes, and how a file's name picks one."""

from pathlib import Path
from typing import NamedTuple

from kg.errors import InputError, require_choice


class ExportFormat(NamedTuple):
    suffix: str
    media_type: str
    purpose: str


FORMATS = {
    "rdfxml": ExportFormat(".owl", "application/rdf+xml", "The ontology with its additions, in RDF/XML"),
    "turtle": ExportFormat(".ttl", "text/turtle", "The ontology with its additions, in Turtle"),
    "obo": ExportFormat(".obo", "text/plain", "The OBO file that was loaded, with only lines added"),
    "kgcl": ExportFormat(".kgcl", "text/plain", "The additions, and the removal of rejected axioms, in KGCL"),
    "skos": ExportFormat(".skos.ttl", "text/turtle", "A SKOS thesaurus"),
    "robot": ExportFormat(".robot.tsv", "text/tab-separated-values", "The additions, as a ROBOT template"),
    "sssom": ExportFormat(".sssom.tsv", "text/tab-separated-values", "Mappings from terms to concepts"),
    "solr": ExportFormat(".txt", "text/plain", "Synonyms for Solr, Elasticsearch and OpenSearch"),
    "graphml": ExportFormat(".graphml", "application/graphml+xml", "The graph, for Gephi or Cytoscape"),
    "csv": ExportFormat(".csv", "text/csv", "Every row with its scores and verdict, as CSV"),
    "tsv": ExportFormat(".tsv", "text/tab-separated-values", "Every row with its scores and verdict, as TSV"),
    "json": ExportFormat(".json", "application/json", "Every row with its scores and verdict, as JSON"),
    "xlsx": ExportFormat(
        ".xlsx",
        "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        "An Excel sheet to judge in and load back",
    ),
}

LISTINGS = ("csv", "tsv", "json", "xlsx")
"""These list every row of a table. The others, but for GraphML, assert what they hold."""
ASSERTING = [name for name in FORMATS if name not in (*LISTINGS, "graphml")]
XML_SUFFIXES = (".owl", ".rdf", ".xml")

_ALIASES = {"ttl": "turtle", "rdf": "rdfxml", "rdf/xml": "rdfxml", "xml": "rdfxml", "excel": "xlsx"}


def format_for(name: str | None, path: Path) -> str:
    """The format that `name` stands for, or else the one that the file's name suggests."""
    file = path.name.lower()
    if name is not None and name.lower() in ("owl", "ontology"):
        return "turtle" if file.endswith(".ttl") else "rdfxml"
    if name is not None:
        return require_choice("format", _ALIASES.get(name.lower(), name.lower()), FORMATS)
    if file.endswith(XML_SUFFIXES):
        return "skos" if path.stem.lower().endswith(".skos") else "rdfxml"
    fitting = [name for name, format in FORMATS.items() if file.endswith(format.suffix)]
    if not fitting:
        raise InputError(
            f"The name {path.name!r} suggests no format. Give --as one of: {', '.join(FORMATS)}."
        )
    return max(fitting, key=lambda name: len(FORMATS[name].suffix))
