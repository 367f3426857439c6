import json
import socket
from pathlib import Path

import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import InputError
from kg.loaders.ontology import SUFFIXES, original_triples, sniff
from kg.loaders.ontology.rdf_frame import tabulated

SYNTAX = Path(__file__).parents[2] / "cases" / "syntax"
READABLE = sorted({path.name for path in SYNTAX.iterdir()} - {"truncated.rdf", "remote-context.jsonld"})
WARNED = {
    "bad-lang.rdf": "language tag",
    "digit-id.rdf": "1Cafe",
    "imports.rdf": "other.owl has no local copy",
    "langstring-no-tag.ttl": "langString",
    "percent-iri.ttl": "100%Zest",
    "space-iri.jsonld": "Corner Cafe",
    "space-iri.rdf": "Corner Cafe",
    "space-iri.ttl": "Corner Cafe",
    "synonym-no-scope.obo": "coffee house",
}
CAFE = {("café", "is_a", "shop")}
SUBCLASS = "<http://www.w3.org/2000/01/rdf-schema#subClassOf>"


def edited(name, old, new):
    text = (SYNTAX / name).read_text(encoding="utf-8")
    assert old in text
    return text.replace(old, new)


@pytest.mark.parametrize("name", READABLE)
def test_every_syntax_and_quirk_gives_the_same_triple(load, name):
    loaded = load(SYNTAX / name)
    assert loaded.triples == CAFE
    assert [WARNED[name] in warning for warning in loaded.warnings] == [True] * (name in WARNED)


@pytest.mark.parametrize("name", READABLE)
def test_the_original_holds_each_axiom_and_is_valid_rdf(load, name):
    loaded = load(SYNTAX / name)
    triples = original_triples(loaded.ontology.original, loaded.ontology.format, loaded.ontology.base)
    written = ox.serialize(triples, format=ox.RdfFormat.N_TRIPLES)
    strict = {
        " ".join(str(term).strip("<>") for term in quad.triple)
        for quad in ox.parse(written, ox.RdfFormat.N_TRIPLES)
    }
    assert loaded.derived.assertions["axioms"].explode().item() in strict


@pytest.mark.parametrize("path", sorted(SYNTAX.iterdir()), ids=lambda path: path.name)
def test_the_content_shows_the_syntax(path):
    expected = "turtle" if path.name == "turtle-named.owl" else SUFFIXES[path.suffix]
    assert sniff(path.read_bytes()) == expected


@pytest.mark.parametrize(
    ("text", "syntax"),
    [
        (f"<a:Rake> {SUBCLASS} <a:Tool> .\n", "ntriples"),
        (f'<a:Hoe> <a:note> "x"@en .\n<a:Rake> {SUBCLASS} <a:Tool> <a:graph> .\n', "nquads"),
        (f"# Tools\nPREFIX : <a:>\n:g {{ :Rake {SUBCLASS} :Tool }}", "turtle"),
        (f"<a:Rake> a <a:Tool> ; {SUBCLASS} <a:Tool> .", "turtle"),
        ('[{"@id": "a:g", "@graph": {"@id": "a:Rake", "@type": "a:Tool"}}]', "jsonld"),
        ("Ontology(SubClassOf(<a:Rake> <a:Tool>))", "functional"),
        ("Ontology: <http://example.org/o>\nClass: Rake SubClassOf: Tool", "manchester"),
        ("[Term]\nid: Rake\nis_a: Tool", "obo"),
        (
            '<Tool xmlns="a:" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" rdf:about="a:Rake"/>',
            "rdfxml",
        ),
    ],
)
def test_sparse_documents_and_named_graphs_are_read(load, write, text, syntax):
    loaded = load(write("tools.txt", text))
    assert (loaded.ontology.format, loaded.triples) == (syntax, {("rake", "is_a", "tool")})


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Ontology (from the Greek) is the study of being.",
        "Ontology: a short history\nClass: 4B\n",
        "Prefix the name with <b>.",
        "Base <camp> was cold.",
        "# Notes\n\nWrite `@prefix : <a:> .` first.",
        '[A guide](guide.html) explains "@context": and more.',
        '<!DOCTYPE html><html><script type="application/ld+json">{"@context": {}}</script>',
        "subject,relation,object\ndog,is_a,animal\n",
        "<a:dog>\t<a:is_a>\t<a:animal>\n",
        '{"title": "On \\"@context\\": a note", "text": "Hello"}',
        '{"@id": "1", "text": "One"}\n{"@id": "2", "text": "Two"}\n',
        '<?xml version="1.0"?><catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"/>',
        "title: Notes\nauthor: Someone\n\nText.",
        "# " * 30_000,
        "<!-- -->" * 8_000,
    ],
    ids=lambda text: text[:30],
)
def test_other_files_are_no_ontology(text):
    assert sniff(text.encode()) is None


@pytest.mark.parametrize(
    "name", ["plain.ttl", "plain.obo", "plain.ofn", "plain.omn", "plain.jsonld", "plain.rdf"]
)
def test_files_saved_on_windows_read_the_same(load, write, name):
    text = (SYNTAX / name).read_text(encoding="utf-8").replace("\n", "\r\n")
    for encoding in ("utf-8-sig", "utf-16", "cp1252")[: 2 if name == "plain.rdf" else 3]:
        assert load(write(name, text.encode(encoding))).triples == CAFE


def test_a_late_fault_names_its_file_and_line(load, cases):
    with pytest.raises(InputError, match=r"broken-late\.ttl, line 7: .*Turtle"):
        load(cases / "broken-late.ttl")
    with pytest.raises(InputError, match=r"truncated\.rdf, line 6: .*cut short"):
        load(SYNTAX / "truncated.rdf")


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("space-iri.ttl", "Shop> a owl:Class .", 'Shop> rdfs:label "shop .', "line 3"),
        ("space-iri.ttl", "Shop> a owl:Class", "Shop a owl:Class", "line 3"),
        ("plain.ttl", "; rdfs:subClassOf", "; oops:subClassOf", "line 4.*oops"),
        ("entities.rdf", "<rdfs:subClassOf", "<oops:subClassOf", "line 6.*oops"),
        ("entities.rdf", '"&o;Cafe"', '"&p;Cafe"', "line 6.*undefined entity"),
        ("plain.jsonld", '"owl:Class"\n', "owl:Class\n", "line 9"),
        ("plain.ofn", "SubClassOf(:Cafe :Shop)", "SubClassOf(:Cafe)", "line 6"),
        ("plain.ofn", ":Cafe :Shop", ":Cafe oops:Shop", "line 6.*undefined prefix.*oops:Shop"),
        ("plain.ofn", "@en)\n)", "@en)", "line [78]"),
        ("plain.omn", "SubClassOf:", "SubKlassOf:", "line 7.*SubKlassOf"),
        ("plain.owx", "SubClassOf>", "SubKlassOf>", "line 5.*SubKlassOf"),
        ("plain.owx", "</Ontology>", "", "cut short"),
        ("plain.obo", "name: shop", "shop", "line 6.*tag: value"),
        ("plain.obo", "id: EX:2\n", "", "line 8.*one id"),
        ("plain.obo", "name: shop", 'def: "A place', "line 6.*quotation marks"),
    ],
)
def test_each_syntax_names_the_line_of_a_fault(load, write, name, old, new, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load(write(name, edited(name, old, new)))


def test_a_file_that_yields_nothing_is_an_error(load):
    with pytest.raises(InputError, match="holds no classes"):
        load('<http://example.org/o> a owl:Ontology ; rdfs:label "Empty" .')


def test_manchester_takes_that_and_bare_cardinalities(load, write):
    text = edited("plain.omn", "SubClassOf: Shop", "SubClassOf: Shop that sells max 9 and sells some Tea")
    assert load(write("o.omn", text)).triples == CAFE | {("café", "sells", "tea")}


def test_an_ontology_without_an_iri_keeps_its_imports(load, write):
    text = "Ontology(Import(<http://example.org/more>) SubClassOf(<a:Rake> <a:Tool>))"
    assert "http://example.org/more" in load(write("o.ofn", text)).warnings[0]


def test_repairs_leave_strings_comments_and_quoted_triples_alone(load):
    loaded = load(
        '# a stray " and <a b>\n<a:Corner Cafe> rdfs:label "<the cafe>"@en_GB ; rdfs:subClassOf :Shop .'
        "<<:Tea :soldIn :Shop>> :certainty 0.5 ."
    )
    assert loaded.triples == {("<the cafe>", "is_a", "shop")}


@given(st.text(), st.sampled_from([None, "en", "pt-br"]))
def test_any_literal_survives_tabulation(text, lang):
    node = ox.NamedNode("a:b")
    quad = ox.Quad(node, node, ox.Literal(text, language=lang), node)
    assert tabulated([quad]).rows() == [("a:b", "a:b", None, text, lang)]


def test_nothing_is_fetched(load, write):
    with socket.create_server(("127.0.0.1", 0)) as server:
        here = f"127.0.0.1:{server.getsockname()[1]}"
        assert load(write("i.rdf", edited("imports.rdf", "127.0.0.1:18765", here))).triples == CAFE
        with pytest.raises(InputError, match=f"line 2: .*{here}/ctx.jsonld.*local copy.*catalog-v001.xml"):
            load(write("c.jsonld", edited("remote-context.jsonld", "127.0.0.1:18765", here)))
        entity = f'<!ENTITY name SYSTEM "http://{here}/name"> ]>'
        with pytest.raises(InputError, match="external entity"):
            load(write("e.rdf", edited("entities.rdf", "]>", entity).replace("café", "&name;")))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_local_context_is_used_and_kept_with_the_original(load, write):
    context = json.loads((SYNTAX / "plain.jsonld").read_text())["@context"]
    copies = [
        write("ctx.jsonld", json.dumps({"@context": ["owl.jsonld", {"rdfs": context["rdfs"]}]})),
        write("owl.jsonld", json.dumps({"@context": {"owl": context["owl"]}})),
    ]
    loaded = load(write("shops.jsonld", (SYNTAX / "remote-context.jsonld").read_bytes()))
    for copy in copies:
        copy.unlink()
    assert loaded.triples == CAFE
    assert len(list(original_triples(loaded.ontology.original, "jsonld", loaded.ontology.base))) == 4


OWL_SYNTAXES = {
    "plain.ofn": (
        "SubClassOf(",
        'AnnotationAssertion(rdfs:comment :Cafe "not\nSubClassOf( here")\nSubClassOf(',
        8,
    ),
    "plain.omn": ("Class: Cafe", 'Annotations: rdfs:comment "not\nClass: here"\nClass: Cafe', 9),
    "plain.owx": ("<SubClassOf>", "<!-- not\n<SubClassOf> here -->\n<SubClassOf>", 7),
}


@pytest.mark.parametrize("name", OWL_SYNTAXES)
def test_a_document_converted_in_pieces_keeps_its_axioms_and_lines(load, write, monkeypatch, name):
    monkeypatch.setattr("kg.loaders.ontology.owl.PIECE_LENGTH", 0)
    old, new, line = OWL_SYNTAXES[name]
    text = edited(name, old, new)
    assert load(write(name, text)).triples == CAFE
    before, _, after = text.rpartition("Shop")
    with pytest.raises(InputError, match=f"line {line}"):
        load(write(name, before + ('Shop"/><Oops IRI="' if name == "plain.owx" else "Shop ;") + after))


def test_owl_xml_is_mended_too(load, write):
    text = edited("plain.owx", '"en"', '"en_US"').replace("#Cafe", "#Corner Cafe")
    loaded = load(write("o.owx", text))
    assert (loaded.triples, len(loaded.warnings)) == (CAFE, 2)
