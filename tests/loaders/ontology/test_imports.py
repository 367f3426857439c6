import pytest

from kg.errors import InputError

OWL = "http://www.w3.org/2002/07/owl#"
IMPORTER = "<http://example.org/main> a owl:Ontology ; owl:imports <{}> . :Hoe a owl:Class ."
PART = f"<http://example.org/tools> a <{OWL}Ontology> .\n<a:Tool> a <{OWL}Class> ."


def test_a_catalog_finds_imports_and_one_warning_names_the_absent(load, cases):
    main, base = cases / "imports" / "main.ttl", cases / "imports" / "base.ttl"
    loaded = load(main, base)
    assert [each.imports for each in loaded.ontologies] == [[base], [main]]
    assert loaded.triples == {("hoe", "is_a", "hand tool")}
    (warning,) = loaded.ontology.warnings
    assert "http://example.org/garden/absent" in warning


def test_loading_follows_a_cycle_of_imports_once(workspace, cases):
    workspace.load(cases / "imports" / "main.ttl")
    assert workspace.status().height == 2
    assert workspace.store.snapshot().read("triples").select("subject", "object").rows() == [
        ("hoe", "hand tool")
    ]


@pytest.mark.parametrize(
    ("address", "name"),
    [
        ("http://example.org/tools", "any name.owl"),
        ("http://example.org/tools/", "tools.ttl"),
        ("http://example.org/v2/kit.owl", "kit.owl"),
        ("http://example.org/imports/kit.owl", "imports/kit.owl"),
        ("parts/my%20kit.ttl", "parts/my kit.ttl"),
    ],
)
def test_a_neighbour_is_found_by_its_name_or_its_own_iri(load, write, address, name):
    part = write(name, PART)
    assert load(IMPORTER.format(address)).ontology.imports == [part]


def test_a_neighbour_that_only_imports_the_same_address_is_not_taken(load):
    importer = IMPORTER.format("http://example.org/tools")
    assert [each.imports for each in load(importer, importer).ontologies] == [[], []]


def test_a_catalog_may_group_its_entries_under_a_base(load, write):
    part = write("vendor/my kit.ttl", PART)
    entry = '<uri name="urn:kit" uri="my%20kit.ttl"/>'
    write("catalog-v001.xml", f'<catalog><group xml:base="vendor/">{entry}</group></catalog>')
    assert load(IMPORTER.format("urn:kit")).ontology.imports == [part]


def test_a_broken_catalog_is_named(load, write):
    write("catalog-v001.xml", "<catalog>\n<uri></catalog>")
    with pytest.raises(InputError, match=r"catalog-v001\.xml, line 2"):
        load(IMPORTER.format("urn:kit"))


def test_a_file_of_nothing_but_imports_is_no_error(load, write):
    part = write("tools.ttl", PART)
    assert load("<a:all> owl:imports <http://example.org/tools> .").ontology.imports == [part]


def test_the_standard_vocabularies_need_no_local_copy(load):
    assert load(IMPORTER.format("http://www.w3.org/2004/02/skos/core")).ontology.warnings == []
