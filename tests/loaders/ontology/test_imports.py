import pytest

from kg.errors import InputError
from kg.loaders.ontology import LocalCopies, missing_imports

OWL = "http://www.w3.org/2002/07/owl#"
IMPORTER = "<http://example.org/main> a owl:Ontology ; owl:imports <{}> . :Hoe a owl:Class ."
PART = f"<http://example.org/tools> a <{OWL}Ontology> .\n<a:Tool> a <{OWL}Class> ."


def test_a_catalog_finds_imports_and_one_warning_names_the_absent(load, cases):
    main, base = cases / "imports" / "main.ttl", cases / "imports" / "base.ttl"
    loaded = load(main, base)
    assert [each.imports for each in loaded.ontologies] == [[base], [main]]
    assert loaded.triples == {("hoe", "is_a", "hand tool")}
    (warning,) = loaded.warnings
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
    assert load(IMPORTER.format("http://www.w3.org/2004/02/skos/core")).warnings == []


def test_a_catalog_may_rewrite_the_start_of_an_address_and_name_another(load, write):
    part = write("vendor/kit/tools.ttl", PART)
    write("catalog-v001.xml", '<catalog><nextCatalog catalog="vendor/more.xml"/></catalog>')
    write(
        "vendor/more.xml",
        '<catalog><rewriteURI uriStartString="http://example.org/" rewritePrefix="old/"/>'
        '<rewriteURI uriStartString="http://example.org/v2/" rewritePrefix="kit/"/>'
        '<nextCatalog catalog="../catalog-v001.xml"/></catalog>',
    )
    assert load(IMPORTER.format("http://example.org/v2/tools.ttl")).ontology.imports == [part]


@pytest.mark.parametrize(
    "address",
    [
        "{root}/private/notes.ttl",
        "../private/notes.ttl",
        ".private/notes.ttl",
        "http://example.org/linked.ttl",
        "http://example.org/tools",
        "http://example.org/v2/%2E%2E/%2E%2E/private/notes.ttl",
    ],
)
def test_an_import_cannot_leave_the_folder_that_was_named(load, write, tmp_path, address):
    write("downloads/.private/notes.ttl", PART)
    (tmp_path / "downloads/linked.ttl").symlink_to(write("private/notes.ttl", PART))
    rewrite = '<rewriteURI uriStartString="http://example.org/v2/" rewritePrefix="vendor/"/>'
    write("downloads/catalog-v001.xml", f"<catalog>{rewrite}</catalog>")
    text = f"<a:main> <{OWL}imports> <{address.format(root=tmp_path.as_uri())}> ."
    loaded = load(write("downloads/main.ttl", text))
    assert loaded.ontology.imports == []
    assert "no local copy in the folders that you named" in loaded.warnings[0]


def test_a_catalog_reaches_outside_but_what_it_names_does_not(write):
    main, part, _ = (write(name, PART) for name in ("own/main.ttl", "vendor/kit.ttl", "vendor/secret.ttl"))
    write("own/catalog-v001.xml", '<catalog><uri name="urn:kit" uri="../vendor/kit.ttl"/></catalog>')
    copies = LocalCopies([main])
    assert copies.find("urn:kit", main) == part
    assert copies.find("http://example.org/secret.ttl", part) is None
    assert copies.find(main.as_uri(), part) == main


def test_a_context_cannot_leave_the_folder_either(load, write):
    write("private/context.jsonld", '{"@context": {}}')
    with pytest.raises(InputError, match="needs the context"):
        load(write("downloads/a.jsonld", '{"@context": "../private/context.jsonld", "@id": "a:b"}'))


def test_the_base_of_an_external_context_is_ignored(load, write):
    write("context.jsonld", f'{{"@context": {{"@base": "http://elsewhere.org/", "owl": "{OWL}"}}}}')
    contexts = '[{"@base": "http://example.org/"}, "file:context.jsonld"]'
    loaded = load(write("a.jsonld", f'{{"@context": {contexts}, "@id": "Rake", "@type": "owl:Class"}}'))
    assert loaded.derived.concepts["uri"].to_list() == ["http://example.org/Rake"]


def test_imports_resolve_among_the_files_of_a_load_and_of_the_workspace(workspace, write, tmp_path):
    def module(name, *imports):
        wanted = "".join(f"; <{OWL}imports> <http://example.org/{each}/>" for each in imports)
        return f"<http://example.org/{name}/> a <{OWL}Ontology> {wanted} .\n"

    workspace.load(write("earlier/a.ttl", PART))
    write("all/index.ttl", module("index", "deep", "tools", "absent"))
    write("all/header.ttl", module("header"))
    write("all/x/y/any.ttl", module("deep", "absent", "lost") + f"<a:Rake> a <{OWL}Class> .")
    report = workspace.load(tmp_path / "all")
    assert report["result"].to_list() == ["skipped", "loaded", "loaded"]
    (summary,) = report.filter(result="loaded")["warnings"].explode().drop_nulls()
    assert "the imports http://example.org/absent/, http://example.org/lost/ have no local copy" in summary


def test_missing_imports_are_one_short_summary():
    wanted = [f"https://example.org/{number}/" for number in range(50)] * 2
    summary = missing_imports(wanted, ["http://example.org/0"])
    assert "example.org/1/, " in summary and "and 46 more" in summary and "/0/" not in summary
    assert missing_imports(wanted[:1], ["http://example.org/0"]) is None
