import pytest

GARDEN = "http://example.org/garden#"


def test_every_label_is_kept_with_its_language(load, cases):
    loaded = load(cases / "multilingual.ttl")
    assert {label[:2] for label in loaded.labels} == {("spade", "en"), ("pá", "pt"), ("Spaten", "de")}
    assert loaded.names == {"spade"}
    assert load(cases / "multilingual.ttl", lang="pt").names == {"pá"}


def test_a_skos_label_names_a_class(load, cases):
    assert load(cases / "preflabel-only.ttl").labels == {("watering can", "en", "preferred", None)}


def test_an_iri_stands_in_for_a_label_unless_it_is_a_number(load, cases):
    loaded = load(cases / "no-label.ttl")
    assert {(text, kind) for text, _, kind, _ in loaded.labels} == {
        ("raised bed", "derived"),
        ("PVC hose", "derived"),
        ("cold frame", "preferred"),
    }
    assert loaded.derived.unnamed == [GARDEN + "GRD_0000413"]
    assert loaded.ontology.concepts == 4


@pytest.mark.parametrize(
    ("local", "name"),
    [
        ("garden_hose", "garden hose"),
        ("garden-hose", "garden hose"),
        ("Caf%C3%A9Table", "café table"),
        ("ÁrvoreDeFruto", "árvore de fruto"),
        ("ShortURLs", "short URLs"),
        ("mRNA", "mRNA"),
        ("VitaminB12", "vitamin B12"),
        ("RedWine1998", "red wine 1998"),
        ("Trees/", "trees"),
        ("Q42", None),
        ("concept17", None),
        ("c_8f3a41d2", None),
        ("NCBITaxon_4751", None),
        ("0b9c6c1e-2f4d-4c1a-9a57-abcdefabcdef", None),
        ("R7pXkqWmZtLbNvHsYdQeFgA", None),
    ],
)
def test_words_are_read_from_an_iri(load, local, name):
    assert load(f"<http://example.org/{local}> a owl:Class .").names == {name}


def test_one_label_is_preferred_and_synonyms_keep_their_scope(load):
    loaded = load(
        """:G1 skos:prefLabel "courgette"@en-GB, "zucchini"@en ; rdfs:label "baby marrow" ;
        oio:hasBroadSynonym "squash" ; oio:hasExactSynonym "zucchini" ; skos:hiddenLabel "zuchini" ;
        xl:altLabel [ xl:literalForm "abobrinha"@pt-BR ] ; skos:altLabel " " ."""
    )
    assert loaded.labels == {
        ("zucchini", "en", "preferred", None),
        ("courgette", "en", "alternative", None),
        ("baby marrow", "en", "alternative", None),
        ("squash", "en", "alternative", "broad"),
        ("zuchini", "en", "alternative", "hidden"),
        ("abobrinha", "pt", "alternative", None),
    }


def test_skos_xl_labels_and_definitions_held_by_nodes_are_no_concepts(load):
    loaded = load(
        """:G1 a skos:Concept ; xl:prefLabel :l ; skos:definition :d ; rdfs:comment "A remark." .
        :l a xl:Label ; xl:literalForm "trowel"@en . :d rdf:value "A small spade." ."""
    )
    assert loaded.derived.concepts.select("label", "definition").rows() == [("trowel", "A small spade.")]


def test_an_ontologys_own_label_properties_count(load):
    loaded = load(':common rdfs:subPropertyOf skos:prefLabel . :G1 a owl:Class ; :common "daisy" .')
    assert loaded.names == {"daisy"}


def test_labels_written_as_identifiers_are_split_but_brand_names_are_not(load):
    assert load(':G1 rdfs:label "RaisedBed" . :G2 rdfs:label "ColdFrame" .').names == {
        "Raised Bed",
        "Cold Frame",
    }
    mixed = ':G1 rdfs:label "YouTube" . :G2 rdfs:label "video site" . :G3 rdfs:label "start_codon" .'
    assert load(mixed).names == {"YouTube", "video site", "start codon"}


def test_a_label_in_another_language_is_shown_but_makes_no_triple(load):
    loaded = load(':G1 rdfs:label "pá"@pt ; rdfs:subClassOf :Tool .')
    assert (loaded.names, loaded.triples, loaded.derived.unnamed) == ({"pá", "tool"}, set(), [GARDEN + "G1"])


def test_what_cannot_be_a_term_is_skipped_with_a_warning(load):
    loaded = load(f':Hoe a owl:Class ; rdfs:label "{"x" * 3000}" . [] a :Hoe ; rdfs:label "my hoe" .')
    assert loaded.names == {"hoe"}
    assert ["#Hoe" in loaded.warnings[0], "my hoe" in loaded.ontology.warnings[1]] == [True, True]
