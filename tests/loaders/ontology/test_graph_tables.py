import pytest
from polars.testing import assert_frame_equal

from kg.loaders.ontology import derive
from kg.model import TABLES, empty

GARDEN = "http://example.org/garden#"


def some(prop, filler):
    return f"[ owl:onProperty {prop} ; owl:someValuesFrom {filler} ]"


ASH_HANDLE = f"[ owl:intersectionOf (:Handle {some(':madeOf', ':Ash')}) ]"


def test_only_restrictions_that_promise_existence_give_triples(load, cases):
    loaded = load(cases / "restrictions.ttl")
    assert loaded.triples == {
        ("rake", "is_a", "tool"),
        ("barrow", "is_a", "tool"),
        ("handle", "part_of", "rake"),
        ("wheel", "part_of", "barrow"),
    }
    assert "_:" not in loaded.statements.write_csv()
    handle = loaded.derived.assertions.filter(subject="handle")
    assert handle["axioms"].to_list() == [[f"{GARDEN}Rake {GARDEN}hasPart {GARDEN}Handle"]]


@pytest.mark.parametrize(
    ("turtle", "expected"),
    [
        (f":Tine rdfs:subClassOf {some('obo:BFO_0000050', ':Rake')} .", ["tine part_of rake"]),
        (f":Tine rdfs:subClassOf {some('[ owl:inverseOf :hasPart ]', ':Rake')} .", ["tine part_of rake"]),
        (
            f':Rake rdfs:subClassOf {some(":P1", ":Tine")} . :P1 rdfs:label "has part" .',
            ["tine part_of rake"],
        ),
        (f":Rake rdfs:subClassOf {some(':madeOf', '[ owl:unionOf (:Ash :Oak) ]')} .", []),
        (f":Rake rdfs:subClassOf [ owl:complementOf {some(':hasPart', ':Blade')} ] .", []),
        (f":Rake rdfs:subClassOf {some(':hasPart', 'owl:Thing')}, owl:Thing .", []),
        (f":Rake rdfs:subClassOf {some(':length', '<http://www.w3.org/2001/XMLSchema#int>')} .", []),
        (f"{some(':hasPart', ':Tine')} rdfs:subClassOf :Rake .", []),
        (
            ":Hoe a [ owl:onProperty :has ; owl:minQualifiedCardinality 0 ; owl:onClass :Tine ] .",
            [],
        ),
        (":Rose rdfs:subClassOf [ owl:onProperty :colour ; owl:hasValue :Red ] .", ["rose colour red"]),
        (
            f":Rake rdfs:subClassOf {some(':hasPart', ASH_HANDLE)} .",
            ["handle part_of rake"],
        ),
        (
            ":Rose owl:intersectionOf (:Shrub [ owl:intersectionOf (:Flower) ]) .",
            ["rose is_a flower", "rose is_a shrub"],
        ),
        ("[ owl:intersectionOf (:Shrub) ] owl:equivalentClass :Rose .", ["rose is_a shrub"]),
        (
            ":Rose owl:equivalentClass [ owl:intersectionOf _:l ] . _:l rdf:first :Shrub ; rdf:rest _:l .",
            ["rose is_a shrub"],
        ),
        (":Zucchini owl:equivalentClass :Courgette .", ["courgette synonym zucchini"]),
        (":Herb skos:narrower :Dill . :Dill skos:related :Fennel .", ["dill is_a herb"]),
        (":Dill a skos:Concept ; skos:exactMatch <http://example.com/Anethum> .", []),
        (':G1 rdfs:label "Herb" ; rdfs:subClassOf :Herb .', []),
    ],
)
def test_what_an_axiom_asserts(load, turtle, expected):
    assert sorted(" ".join(triple) for triple in load(turtle).triples) == expected


def test_the_hierarchy_links_iris_and_leaves_out_types(load):
    loaded = load(":Rake rdfs:subClassOf :Tool . :Herb skos:narrower :Dill . :mine a :Rake .")
    pairs = [(GARDEN + "Dill", GARDEN + "Herb"), (GARDEN + "Rake", GARDEN + "Tool")]
    assert loaded.derived.subclasses.rows() == pairs


def test_an_individual_is_its_class_in_either_load_order(load, cases):
    files = [cases / "instances" / "data.ttl", cases / "instances" / "schema.ttl"]
    assert load(*files).triples == load(*files[::-1]).triples == {("the old oak", "is_a", "tree")}


def test_the_order_of_statements_never_matters(load, cases):
    rival = """:Spade rdfs:label "shovel"@en-US ; rdfs:comment "b", "a" ; rdfs:subClassOf :Tool .
        :G1 rdfs:label "pá"@pt, "a"@de ."""
    loaded = load(cases / "restrictions.ttl", cases / "multilingual.ttl", rival)
    for seed in range(3):
        shuffled = derive(loaded.statements.sample(fraction=1, shuffle=True, seed=seed), "en")
        for table in ("concepts", "subclasses", "labels", "assertions"):
            assert_frame_equal(getattr(shuffled, table), getattr(loaded.derived, table))


def test_concepts_that_share_a_label_keep_their_own_axioms(load):
    loaded = load(
        ':G1 rdfs:label "mint" ; skos:broader :Herb . :G2 rdfs:label "mint" ; rdfs:subClassOf :Herb .'
    )
    assert loaded.derived.assertions["subject_key"].str.tail(2).to_list() == ["G1", "G2"]


@pytest.mark.parametrize(
    "mark", ["owl:deprecated true", "a owl:DeprecatedClass", "rdfs:subClassOf oio:ObsoleteClass"]
)
def test_an_obsolete_class_is_kept_but_gives_no_triples(load, mark):
    loaded = load(":Scythe rdfs:subClassOf :Tool . :Sickle rdfs:subClassOf :Scythe .", f":Scythe {mark} .")
    assert loaded.derived.concepts.filter("deprecated")["label"].to_list() == ["scythe"]
    assert loaded.triples == set()


def test_plain_data_gives_triples(load):
    loaded = load(
        """:ana a foaf:Person ; foaf:name "Ana" ; foaf:knows :rui ; foaf:homepage <a:home> .
        :almanac dct:creator :ana ; dct:isPartOf :library . :frost :leadsTo :wilt ; :degrees -2 ."""
    )
    assert loaded.triples == {
        ("Ana", "is_a", "person"),
        ("Ana", "knows", "rui"),
        ("almanac", "creator", "Ana"),
        ("almanac", "part_of", "library"),
        ("frost", "causes", "wilt"),
    }


def test_metadata_gives_neither_triples_nor_concepts(load):
    loaded = load(
        """<a:onto> a owl:Ontology ; dct:title "Tools" ; dct:creator :ana ; :reviewedBy :rui .
        :ana a foaf:Person, owl:NamedIndividual ; foaf:name "Ana" ; foaf:member :club .
        :club foaf:name "Club" .
        :scheme a skos:ConceptScheme ; skos:prefLabel "Scheme" ; skos:hasTopConcept :Tool .
        :Group rdfs:subClassOf skos:Collection . :shed a :Group ; skos:prefLabel "Shed" .
        :Rake rdfs:subClassOf :Tool ; skos:inScheme :scheme ; dct:source :almanac ; dct:contributor :eva ;
            rdfs:isDefinedBy <a:onto> ; rdfs:seeAlso :Hoe ; :status :stable .
        :almanac a foaf:Document ; dct:title "Almanac" .
        :hasPart a owl:ObjectProperty ; rdfs:label "has part" ; skos:broader :relatedTo .""",
        ":status a owl:AnnotationProperty .",
    )
    assert (loaded.triples, loaded.names) == ({("rake", "is_a", "tool")}, {"rake", "tool"})


def test_a_class_that_a_header_cites_is_not_lost(load):
    header = "<a:onto> a owl:Ontology ; dct:subject :Tool, :Herb . :Rake rdfs:subClassOf :Tool ."
    loaded = load(header, ":Dill rdfs:subClassOf :Herb .")
    assert loaded.triples == {("rake", "is_a", "tool"), ("dill", "is_a", "herb")}


def test_no_statements_give_empty_tables():
    derived = derive(empty("statements"), "en")
    assert dict(derived.concepts.schema) == TABLES["concepts"]
    assert dict(derived.subclasses.schema) == TABLES["subclasses"]
    assert derived.assertions.is_empty() and derived.labels.is_empty()
