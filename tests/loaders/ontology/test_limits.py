import json

import pytest

from kg.errors import InputError

DEEP = 100_000
RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2000/01/rdf-schema#"'
OWL = 'xmlns="http://www.w3.org/2002/07/owl#"'
MANCHESTER = "Prefix: : <http://example.org/>\nOntology: <a:o>\nClass: Rake SubClassOf: "
LAUGHS = '<!ENTITY e0 "laugh">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


def nested(start, core, end, depth=DEEP):
    return start * depth + core + end * depth


def with_entities(entities, label):
    body = f'<Class rdf:about="a:Rake"><label>{label}</label></Class>'
    return f"<!DOCTYPE r [{entities}]><rdf:RDF {RDF}>{body}</rdf:RDF>"


@pytest.mark.parametrize(
    "document",
    [with_entities(LAUGHS, "&e10;"), with_entities(f'<!ENTITY e "{"x" * 50_000}">', "&e;" * 50_000)],
    ids=["nested", "repeated"],
)
def test_entity_expansion_is_refused(load, write, document):
    with pytest.raises(InputError, match="entities expand"):
        load(write("o.rdf", document))


def test_entities_that_are_never_used_are_never_expanded(load, write):
    assert load(write("o.rdf", with_entities(LAUGHS, "rake"))).names == {"rake"}


NESTED = {
    "o.rdf": lambda: (
        f"<rdf:RDF {RDF}>{nested('<Class><subClassOf>', '<Class/>', '</subClassOf></Class>')}</rdf:RDF>"
    ),
    "o.owx": lambda: (
        f"<Ontology {OWL}>{nested('<ObjectComplementOf>', '', '</ObjectComplementOf>')}</Ontology>"
    ),
    "o.ofn": lambda: f"Ontology(SubClassOf(<a:A> {nested('ObjectComplementOf(', '<a:B>', ')')}))",
    "o.omn": lambda: MANCHESTER + nested("(", "Tool", ")"),
    "o.jsonld": lambda: nested('{"@id": "a:a", "a:p": ', "1", "}"),
    "c.jsonld": lambda: '{"@context": "c.json", "a:p": ' + nested("[", "1", "]") + "}",
    "o.ttl": lambda: f"<a:a> <a:p> {nested('<<( <a:a> <a:p> ', '<a:o>', ' )>>')} .",
}


@pytest.mark.parametrize("name", NESTED)
def test_deep_nesting_is_refused(load, write, name):
    with pytest.raises(InputError, match="more than 500 levels"):
        load(write(name, NESTED[name]()))


def test_depth_without_brackets_cannot_crash_the_process(load, write):
    with pytest.raises(InputError, match="very long or deep expression"):
        load(write("o.omn", MANCHESTER + "hasPart some " * DEEP + "Tine"))


def test_manchester_nested_within_the_limit_loads(load, write):
    text = MANCHESTER + nested("Tool and (hasPart some (", "Tine", "))", 100)
    assert ("rake", "is_a", "tool") in load(write("o.omn", text)).triples


@pytest.mark.parametrize("name", ["o.ttl", "o.nq", "o.rdf", "o.jsonld", "o.obo", "o.ofn", "o.omn"])
def test_one_endless_word_is_refused_briefly(load, write, name):
    with pytest.raises(InputError, match=name) as refusal:
        load(write(name, b"a" * 17_000_000))
    assert len(str(refusal.value)) < 500


def test_deeply_nested_turtle_loads(load):
    loaded = load(f":Rake rdfs:subClassOf {nested('[ owl:intersectionOf (', ':Tool', ') ]', 20_000)} .")
    assert loaded.triples == {("rake", "is_a", "tool")}


def test_a_very_deep_hierarchy_loads(load):
    loaded = load("".join(f':G{n} rdfs:label "t{n}" ; rdfs:subClassOf :G{n + 1} .\n' for n in range(DEEP)))
    assert (loaded.derived.subclasses.height, len(loaded.triples)) == (DEEP, DEEP - 1)


def test_lists_that_share_a_long_tail_are_refused(load):
    cell = ":C{0} owl:intersectionOf _:l{0} . _:l{0} rdf:first :M{0} ; rdf:rest _:l{1} .\n"
    with pytest.raises(InputError, match="share so many parts"):
        load("".join(cell.format(n, n + 1) for n in range(2000)))


def test_contexts_that_include_each_other_are_refused(load, write):
    write("loop.json", json.dumps({"@context": "loop.json"}))
    with pytest.raises(InputError, match="without end"):
        load(write("o.jsonld", json.dumps({"@context": "loop.json", "@id": "a:a"})))


def test_contexts_that_multiply_are_refused(load, write):
    for n in range(9):
        write(f"{n}.json", json.dumps({"@context": [f"{n + 1}.json"] * 10 if n < 8 else {"a": "a:"}}))
    with pytest.raises(InputError, match="contexts"):
        load(write("o.jsonld", json.dumps({"@context": "0.json", "@id": "a:a"})))
