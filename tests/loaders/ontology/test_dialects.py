"""Wikidata, OBO Graphs JSON, and the habits of thesauri and of OBO files."""

import json

import pytest

from kg.errors import InputError
from kg.loaders.ontology import original_triples

OBO = "http://purl.obolibrary.org/obo/"
WIKIDATA = {
    ("dill", "is_a", "herb"),
    ("borage", "is_a", "herb"),
    ("dill", "used_for", "pickling"),
    ("dill", "country of origin", "Egypt"),
}
MORE_BOOKKEEPING = """
wd:Q900001 wdt:P18 <http://commons.wikimedia.org/wiki/Special:FilePath/Dill%20plant.jpg> ;
    wdt:P856 <https://example.org/dill> ; wdt:P910 wd:Q900009 ; a <http://www.wikidata.org/prop/novalue/P40> .
s:Q900001-aa <http://www.wikidata.org/prop/qualifier/P17> wd:Q900004 ;
    <http://www.w3.org/ns/prov#wasDerivedFrom>
        <http://www.wikidata.org/reference/fa278ebfc458360e5aed63d5058cca83c46134f1> .
<https://www.wikidata.org/wiki/Special:EntityData/Q900001> a schema:Dataset ; schema:about wd:Q900001 .
<https://en.wikipedia.org/> wikibase:wikiGroup "wikipedia" .
wd:P495 wdt:P31 wd:Q900002 .
wd:Q900002 rdfs:label "Herba"@mul .
"""


@pytest.mark.parametrize("host", ["www.wikidata.org", "wikibase.example.org"])
def test_wikibase_gives_its_claims_and_no_bookkeeping(load, write, cases, host):
    text = (cases / "tables/wikidata-rdf/t.ttl").read_text() + MORE_BOOKKEEPING
    if host == "www.wikidata.org":
        loaded = load(write("t.ttl", text))
        assert loaded.triples == WIKIDATA
        assert loaded.names == {"dill", "herb", "borage", "pickling", "Egypt"}
    else:
        triples = load(write("t.ttl", text.replace("www.wikidata.org", host))).triples
        assert {relation for _, relation, _ in triples} == {"P279", "P366", "country of origin"}


def test_obo_graphs_json(load, cases):
    assert load(cases / "tables/obographs-json/g.json").triples == {("dill", "is_a", "herb")}


def test_obo_graphs_json_says_what_the_obo_file_says(load, write):
    meta = {
        "definition": {"val": 'A "tooth" !', "xrefs": ["a:b"]},
        "synonyms": [{"pred": "hasExactSynonym", "val": "prong"}],
        "basicPropertyValues": [{"pred": "http://purl.org/dc/terms/creator", "val": "Ana"}],
    }
    graph = {
        "nodes": [
            {"id": f"{OBO}GRD_1", "lbl": "rake", "type": "CLASS"},
            {"id": "GRD:2", "lbl": "tine", "meta": meta},
            {"id": f"{OBO}GRD_3", "lbl": "old rake", "meta": {"deprecated": True}},
            {"id": f"{OBO}GRD_4", "lbl": "my rake", "type": "INDIVIDUAL"},
            {"id": f"{OBO}GRD_5", "lbl": "leaf rake"},
            {"id": f"{OBO}GRD_9", "lbl": "fits", "type": "PROPERTY"},
        ],
        "edges": [
            {"sub": f"{OBO}GRD_2", "pred": f"{OBO}BFO_0000050", "obj": f"{OBO}GRD_1"},
            {"sub": f"{OBO}GRD_3", "pred": "is_a", "obj": f"{OBO}GRD_1"},
            {"sub": f"{OBO}GRD_4", "pred": "type", "obj": f"{OBO}GRD_1"},
            {"sub": f"{OBO}GRD_9", "pred": "subPropertyOf", "obj": f"{OBO}GRD_8"},
        ],
        "logicalDefinitionAxioms": [
            {
                "definedClassId": f"{OBO}GRD_5",
                "genusIds": [f"{OBO}GRD_1"],
                "restrictions": [{"propertyId": f"{OBO}GRD_9", "fillerId": f"{OBO}GRD_2"}],
            }
        ],
    }
    loaded = load(write("g.json", json.dumps({"@context": "x", "graphs": [graph]}, indent=2)))
    assert sorted(map(" ".join, loaded.triples)) == [
        "leaf rake fits tine",
        "leaf rake is_a rake",
        "my rake is_a rake",
        "tine part_of rake",
    ]
    assert ("prong", "en", "alternative", "exact") in loaded.labels
    assert 'A "tooth" !' in loaded.derived.concepts["definition"].to_list()
    assert len(list(original_triples(loaded.ontology.original, "obographs", loaded.ontology.base))) > 20


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        ('{"edges": [{"sub": "a:b"}]}', "has no 'pred'"),
        ('{"nodes": [7]}', "wrong type"),
        ('{"id": ', "line 1"),
    ],
)
def test_broken_obo_graphs_json_is_named_as_such(load, write, graph, message):
    with pytest.raises(InputError, match=message) as refusal:
        load(write("g.json", f'{{"graphs": [{graph}]}}'))
    assert "OBO Graphs JSON" in str(refusal.value)


@pytest.mark.parametrize(
    ("links", "triple"),
    [
        (":Wheel iso:broaderPartitive :Cart ; skos:broader :Cart .", "wheel part_of cart"),
        (":Wheel gvp:broaderPartitive :Cart . :Cart skos:narrower :Wheel .", "wheel part_of cart"),
        (":Wheel skos:broader :Cart . :Cart dct:hasPart :Wheel .", "wheel part_of cart"),
        (":Alps gvp:broaderInstantial :Range ; skos:broader :Range .", "alps broaderInstantial range"),
    ],
)
def test_a_precise_link_replaces_the_broader_beside_it(load, links, triple):
    prefixes = "PREFIX iso: <http://purl.org/iso25964/skos-thes#> PREFIX gvp: <http://example.org/gvp#>"
    loaded = load(f"{prefixes} {links} :Rake skos:broader :Tool .")
    assert set(map(" ".join, loaded.triples)) == {triple, "rake is_a tool"}
    assert loaded.derived.subclasses.height == 1


def test_a_synonyms_scope_is_no_part_of_its_text(load):
    loaded = load(
        ':Lamina rdfs:label "lamina (broad)" ; skos:altLabel "blade [NARROW]", "Mercury (planet)" ;'
        'oio:hasExactSynonym "leaf blade (exact)", "laminae (exact, plural)" .'
    )
    assert {(text, scope) for text, _, _, scope in loaded.labels} == {
        ("lamina (broad)", None),
        ("blade", "narrow"),
        ("Mercury (planet)", None),
        ("leaf blade", "exact"),
        ("laminae", "exact"),
    }


@pytest.mark.parametrize(
    "statement", ["<{}> a owl:Class .", ":Rake rdfs:subClassOf <{}> .", ":Rake <{}> :Tool ."]
)
def test_an_iri_too_long_for_an_index_is_refused(load, statement):
    with pytest.raises(InputError, match="longer than 4,000 bytes"):
        load(statement.format("http://example.org/" + "é" * 2000))
