"""RDF from Wikidata, or any other Wikibase, without its bookkeeping: items, labels and direct claims."""

import polars as pl

from kg.loaders.ontology import vocabulary as v

_SUBJECT, _PREDICATE, _OBJECT = pl.col("subject"), pl.col("predicate"), pl.col("object")
_SCHEMA = "http://wikiba.se/ontology"
_DIRECT_CLAIM = r"/prop/direct/P\d+$"
_ENTITY = r"/entity/[QL]\d+$"
_PROPERTY = r"/entity/(P\d+)$"
# Statements with their qualifiers, references and values, and the properties that lead to them.
_RECORDS = (
    r"/prop/(?:(?:statement|qualifier|reference)(?:/value(?:-normalized)?)?/|novalue/|direct-normalized/)?P\d+$"
    r"|/entity/statement/|/(?:reference|value)/[\da-f]{32,40}$|/Special:(?:EntityData|FilePath)/"
    r"|^http://wikiba\.se/ontology"
)
# Claims about Wikimedia's own categories, templates, lists, portals and projects.
_HOUSEKEEPING = v.iris(
    "wdt:P910 wdt:P301 wdt:P1424 wdt:P1423 wdt:P1151 wdt:P1204 wdt:P2354 wdt:P5008 wdt:P6104 wdt:P1687"
)


def without_bookkeeping(triples: pl.DataFrame) -> pl.DataFrame:
    """`triples`, with each property's labels moved to the predicate of its direct claims."""
    terms = pl.concat([triples["predicate"].unique(), triples.filter(predicate=v.TYPE)["object"].unique()])
    if not terms.str.contains(f"{_DIRECT_CLAIM}|^{_SCHEMA}").any():
        return triples
    sitelinks = triples.filter(
        _PREDICATE.is_in(v.iris("schema:about")),
        _SUBJECT.str.contains("/wiki/"),
        _OBJECT.str.contains("/entity/"),
    )
    labels = triples.filter(_SUBJECT.str.contains(_PROPERTY), _PREDICATE.is_in(list(v.TEXTS))).with_columns(
        _SUBJECT.str.replace(_PROPERTY, "/prop/direct/$1")
    )
    no_text = pl.lit(None, pl.String)
    declared = labels.with_columns(
        predicate=pl.lit(v.TYPE), object=pl.lit(v.RDF + "Property"), text=no_text, lang=no_text
    )
    # A claim's other values are pictures, web pages and "unknown value".
    elsewhere = (
        _PREDICATE.str.contains(_DIRECT_CLAIM)
        & _SUBJECT.str.contains(_ENTITY)
        & ~_OBJECT.str.contains(_ENTITY)
    )
    bookkeeping = pl.any_horizontal(
        pl.col("subject", "predicate", "object").str.contains(f"{_RECORDS}|{_PROPERTY}"),
        _SUBJECT.is_in(sitelinks["subject"].implode()),
        _PREDICATE.is_in(_HOUSEKEEPING),
        elsewhere,
    )
    return pl.concat([triples.filter(~bookkeeping.fill_null(False)), labels, declared])
