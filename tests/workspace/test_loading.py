import gzip
import os
import shutil
import sys

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kg import Workspace
from kg.derivation import rebuild, replace_source
from kg.errors import InputError, NotFoundError
from kg.model import GRAPH_TABLES, empty, identified

HEADER = "subject,relation,object\n"


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return written


def table(workspace, name, *columns):
    return sorted(workspace.store.snapshot().read(name).select(columns).rows())


def edges(workspace):
    return table(workspace, "triples", "subject", "relation", "object", "sources")


def graph(workspace):
    return {name: workspace.store.snapshot().read(name).rows() for name in GRAPH_TABLES}


def results(report):
    return dict(report.select("source", "result").rows())


def words(workspace):
    assert workspace.counts()["words"].item() == workspace.state.corpus().words
    return workspace.state.corpus().words


def test_each_file_is_reported_with_its_kind_and_what_came_from_it(workspace, cases):
    report = workspace.load(cases / "restrictions.ttl", cases / "odd-relations.tsv", cases / "direction.txt")
    assert report.select("source", "kind", "format", "items", "words").rows() == [
        ("restrictions.ttl", "ontology", "turtle", 8, None),
        ("odd-relations.tsv", "triples", "tsv", 2, None),
        ("direction.txt", "corpus", "text", 1, 15),
    ]
    assert ("hose", "fits `quick` tap", "tap", ["odd-relations.tsv"]) in edges(workspace)
    assert ("handle", "part_of", "rake", ["restrictions.ttl"]) in edges(workspace)
    assert workspace.counts().select("triples", "unchecked", "documents").row(0) == (6, 6, 1)


def test_loading_twice_changes_nothing_by_whatever_path(workspace, cases, monkeypatch):
    names = ["imports", "unseen-term.tsv", "direction.txt"]
    workspace.load(*(cases / name for name in names))
    revision = workspace.store.revision()
    monkeypatch.chdir(cases / "syntax")
    report = workspace.load(*(f"../{name}" for name in [*names, "imports/base.ttl"]))
    assert set(report["result"]) == {"unchanged", "skipped"}
    assert workspace.store.revision() == revision


def test_two_files_of_one_name_are_two_sources(workspace, write):
    workspace.load(write("a/t.csv", "dog,is_a,pet"), write("b/t.csv", "dog,is_a,pet\ncat,is_a,pet"))
    assert edges(workspace) == [
        ("cat", "is_a", "pet", ["b/t.csv"]),
        ("dog", "is_a", "pet", ["b/t.csv", "t.csv"]),
    ]
    workspace.unload("b/t.csv")
    assert edges(workspace) == [("dog", "is_a", "pet", ["t.csv"])]
    assert table(workspace, "terms", "id") == [("en:dog",), ("en:pet",)]


def test_a_moved_folder_is_not_counted_twice(workspace, write, tmp_path):
    write("old/docs/a.txt", "One two.")
    workspace.load(tmp_path / "old/docs")
    shutil.move(tmp_path / "old", tmp_path / "new")
    assert results(workspace.load(tmp_path / "new/docs")) == {"docs/a.txt": "unchanged"}
    assert workspace.status()["path"].to_list() == [str((tmp_path / "new/docs/a.txt").resolve())]


def test_a_folder_loaded_again_follows_its_files(workspace, write, tmp_path):
    gone = [write("docs/a.txt", "One."), write("docs/t.csv", "dog,is_a,pet")]
    write("docs/deep/b.md", "One two.")
    write("docs/c.txt", "One two three.")
    workspace.load(tmp_path / "docs")
    for path in gone:
        path.unlink()
    write("docs/c.txt", "One two three four.")
    assert results(workspace.load(tmp_path / "docs")) == {
        "docs/a.txt": "removed",
        "docs/t.csv": "removed",
        "docs/c.txt": "loaded",
        "docs/deep/b.md": "unchanged",
    }
    assert (words(workspace), edges(workspace)) == (6, [])


def test_a_linked_file_is_one_source_that_follows_its_link(workspace, write, tmp_path):
    link = write("docs/a.txt", "One.").with_name("link.txt")
    link.symlink_to(write("store/v1.txt", "One two."))
    workspace.load(link.parent, tmp_path / "store")
    assert results(workspace.load(tmp_path / "store/v1.txt")) == {"docs/link.txt": "unchanged"}
    link.unlink()
    link.symlink_to(write("store/v2.txt", "One two three."))
    (tmp_path / "store/v1.txt").unlink()
    workspace.load(link.parent, tmp_path / "store")
    assert words(workspace) == 4
    link.unlink()
    assert results(workspace.load(link.parent))["docs/link.txt"] == "removed"


def test_a_link_reaches_only_what_was_named(workspace, write, tmp_path):
    docs, secret = write("docs/a.txt", "One.").parent, write("private/secret.txt", "Two words.")
    (docs / "file.txt").symlink_to(secret)
    (docs / "folder").symlink_to(secret.parent)
    (docs / "hidden.txt").symlink_to(write("docs/.keys/key.txt", "A key."))
    (docs / "kept.txt").symlink_to(write("docs/.git/annex/objects/1.txt", "Kept by git-annex."))
    skipped = dict.fromkeys(["docs/file.txt", "docs/folder", "docs/hidden.txt"], "skipped")
    assert results(workspace.load(docs)) == skipped | {"docs/a.txt": "loaded", "docs/kept.txt": "loaded"}
    assert results(workspace.load(docs, docs / "folder"))["docs/file.txt"] == "loaded"


def test_a_folder_names_and_skips_what_it_cannot_use(workspace, write, tmp_path, caplog):
    write("docs/good.txt", "One two.")
    write("docs/.git/notes.txt", "Hidden.")
    write("docs/~$open.docx", "Word's lock.")
    (tmp_path / "docs/loop").symlink_to(tmp_path / "docs")
    (tmp_path / "docs/dangling.txt").symlink_to("dangling.txt")
    bad = {
        "scan.pdf": "%PDF-1.4 cut",
        "run.py": "print()",
        "people.csv": "name,city\nAnn,Oslo",
        "empty.csv": "",
        "cut.txt.gz": gzip.compress(b"Some text. " * 100)[:-9],
        "late.jsonl": '{"text": "Some text here."}\n' * 400_000 + "{",
    }
    for name, content in bad.items():
        write(f"docs/{name}", content)
    skipped = [f"docs/{name}" for name in [*bad, "dangling.txt"]]
    assert results(workspace.load(tmp_path / "docs")) == {"docs/good.txt": "loaded"} | dict.fromkeys(
        skipped, "skipped"
    )
    assert all(f"{name} was skipped" in caplog.text for name in skipped)
    assert words(workspace) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_need_not_be_utf8(workspace, write):
    folder = write(os.fsdecode(b"docs/caf\xe9.txt"), "One.").parent
    assert results(workspace.load(folder)) == {"docs/caf\\xe9.txt": "loaded"}
    assert results(workspace.load(folder)) == {"docs/caf\\xe9.txt": "unchanged"}


def test_patterns_for_another_language_get_a_warning(workspace, write):
    report = workspace.load(write("p.toml", 'language = "de"\n[patterns]\nis_a = ["{y} wie {x}"]'))
    assert "no effect" in report["warnings"][0][0]


def test_the_workspace_is_never_its_own_source(write, tmp_path):
    write("a.txt", "One.")
    with Workspace(tmp_path / "visible") as workspace:
        workspace.load(tmp_path)
        assert workspace.load(tmp_path).height == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", HEADER + "dog,is_a\n", "t.csv, line 2"),
        ("t.jsonl", '{"s": "a", "p": "is_a", "o": "b"}\n{"s"\n', "t.jsonl, line 2"),
        ("o.ttl", "@prefix : <http://e.org/> .\n:a :b\n", "o.ttl, line"),
        ("p.toml", '[patterns]\nis_a = "x"', "p.toml"),
        ("sheet.csv", "subject,relation,object,judgment\ndog,is_a,pet,7\n", "sheet.csv, line 2"),
    ],
)
def test_a_broken_file_leaves_the_workspace_as_it_was(workspace, write, tmp_path, name, content, message):
    workspace.load(write("first.txt", "One."))
    revision = workspace.store.revision()
    write("docs/a.txt", "Fine text.")
    write("docs/a.csv", "cat,is_a,pet")
    write(f"docs/{name}", content)
    with pytest.raises(InputError, match=message):
        workspace.load(tmp_path / "docs")
    assert workspace.store.revision() == revision


def test_a_damaged_document_that_is_named_outright_is_an_error(workspace, write):
    with pytest.raises(InputError, match=r"cut\.pdf"):
        workspace.load(write("a.txt", "One."), write("cut.pdf", "%PDF-1.4"))
    assert workspace.status().is_empty()


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("absent.csv", {}, "no file or folder"),
        ("", {}, "no file or folder"),
        ("https://example.org/o.owl", {}, "fetches nothing"),
        (".", {}, "Nothing in"),
        (".", {"kind": "tripels"}, "Did you mean 'triples'"),
        (".", {"lang": "english!"}, "no language code"),
        (".", {"relations": True}, "goes with --as wordnet"),
    ],
)
def test_mistaken_arguments_are_explained(workspace, tmp_path, monkeypatch, path, options, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        workspace.load(path, **options)


def test_the_first_load_sets_the_language(workspace, write):
    workspace.load(write("a.csv", "cão,é um,animal"), lang="pt-BR")
    workspace.load(write("b.csv", "gato,é um,animal"))
    assert table(workspace, "terms", "id") == [("pt:animal",), ("pt:cão",), ("pt:gato",)]
    with pytest.raises(InputError, match="language is 'pt'"):
        workspace.load(write("c.txt", "Text."), lang="en")


def test_a_kind_that_was_given_is_remembered_and_can_be_changed(workspace, write):
    workspace.load(write("list.txt", "rake\n"))
    workspace.load(write("list.txt", "rake\n"), kind="seeds")
    workspace.load(write("list.txt", "rake\nWatering Can\n"))
    assert table(workspace, "terms", "name", "text") == [("rake", "rake"), ("watering can", "Watering Can")]
    assert words(workspace) == 0


def test_a_kind_picks_its_files_from_a_folder(workspace, write, tmp_path):
    workspace.load(write("docs/t.csv", "dog,is_a,pet"))
    write("docs/a.txt", "One.")
    assert results(workspace.load(tmp_path / "docs", kind="corpus")) == {
        "docs/a.txt": "loaded",
        "t.csv": "skipped",
    }
    assert len(edges(workspace)) == 1


def test_imports_become_sources_and_follow_their_files(workspace, cases, tmp_path):
    folder = shutil.copytree(cases / "imports", tmp_path / "imports")
    assert workspace.load(folder / "main.ttl")["source"].to_list() == ["main.ttl", "base.ttl"]
    assert edges(workspace) == [("hoe", "is_a", "hand tool", ["main.ttl"])]
    (folder / "base.ttl").write_text((folder / "base.ttl").read_text().replace("hand tool", "implement"))
    assert results(workspace.load(folder / "main.ttl")) == {"main.ttl": "unchanged", "base.ttl": "loaded"}
    assert edges(workspace) == [("hoe", "is_a", "implement", ["main.ttl"])]


def test_an_iri_in_a_table_stands_for_its_label(workspace, write):
    workspace.load(write("t.csv", "s,p,o\n<http://e.org/c1>,is_a,tool"))
    workspace.load(write("o.nt", '<http://e.org/c1> <http://www.w3.org/2000/01/rdf-schema#label> "Rake" .'))
    assert edges(workspace) == [("rake", "is_a", "tool", ["t.csv"])]


def test_one_relation_in_two_letter_cases_is_one(workspace, write):
    workspace.load(write("a.csv", HEADER + "dog,Lives In,kennel\ndog,lives in,kennel"))
    workspace.load(write("b.csv", HEADER + "dog,LIVES IN,kennel"))
    assert edges(workspace) == [("dog", "lives in", "kennel", ["a.csv", "b.csv"])]


def test_edges_that_live_on_keep_their_verdicts(workspace, write, cases):
    workspace.load(write("t.csv", "dill,is_a,herb\nrue,is_a,herb"), cases / "direction.txt")
    workspace.validate(measure="webp", theta=16)
    before = workspace.triples().filter(subject="dill").select("id", "webp", "status").rows()
    workspace.load(write("t.csv", "dill,is_a,herb\nbasil,is_a,herb"))
    workspace.load(cases / "preflabel-only.ttl")
    after = workspace.triples()
    assert after.filter(subject="dill").select("id", "webp", "status").rows() == before
    assert after.filter(subject="basil").select("webp", "status", "stale").rows() == [(None, None, False)]
    workspace.load(cases / "tiny-corpus.txt")
    assert workspace.counts().select("triples", "unchecked", "stale").row(0) == (2, 1, 1)


def test_another_tools_edge_stays_with_its_terms(workspace, write):
    foreign = identified(pl.DataFrame({"subject": ["ant"], "relation": ["is_a"], "object": ["insect"]}), "en")
    with workspace.state.writing() as change:
        change.graph.put("triples", pl.concat([empty("triples"), foreign], how="diagonal"))
        rebuild(change.graph)
    workspace.load(write("t.csv", "bee,is_a,insect"))
    workspace.unload("t.csv")
    assert table(workspace, "triples", "subject") == [("ant",)]
    assert table(workspace, "terms", "id") == [("en:ant",), ("en:insect",)]


def test_related_terms_go_with_their_seed(workspace, write):
    workspace.load(write("seeds.txt", "rose\nrake"), kind="seeds")
    rows = {"seed_id": ["en:rose", "en:rake"], "term": ["vine", "hoe"], "term_id": ["en:vine", "en:hoe"]}
    with workspace.state.writing() as change:
        change.graph.put("related", pl.concat([empty("related"), pl.DataFrame(rows)], how="diagonal"))
        rebuild(change.graph, only=())
    workspace.load(write("seeds.txt", "rose"))
    assert table(workspace, "related", "term") == [("vine",)]
    assert table(workspace, "terms", "id") == [("en:rose",), ("en:vine",)]


def test_a_source_with_no_file_is_replaced_and_unloaded(workspace):
    for subject in ("dog", "cat"):
        with workspace.state.writing() as change:
            rows = pl.DataFrame({"subject": [subject], "relation": ["is_a"], "object": ["pet"]})
            replace_source(change.graph, "extracted", "extracted", rows)
    assert edges(workspace) == [("cat", "is_a", "pet", ["extracted"])]
    workspace.unload("extracted")
    assert edges(workspace) == []


def test_unloading_by_folder_leaves_nothing_behind(workspace, write, cases, tmp_path):
    shutil.copytree(cases / "instances", tmp_path / "docs")
    write("docs/a.txt", "Private words.")
    write("docs/p.toml", '[patterns]\nis_a = ["{y} namely {x}"]')
    assert set(workspace.load(tmp_path / "docs")["kind"]) == {"ontology", "corpus", "patterns"}
    with pytest.raises(NotFoundError, match=r"Did you mean 'docs/a\.txt'"):
        workspace.unload("docs/a.text")
    assert workspace.unload("docs").height == 4
    snapshot = workspace.store.snapshot()
    assert not any(snapshot.read(name).height for name in snapshot.manifest["tables"])
    assert not list(workspace.path.glob("segments/*"))


def test_a_damaged_index_is_mended_by_loading_again(workspace, cases):
    workspace.load(cases / "direction.txt")
    next(workspace.path.glob("segments/*")).write_bytes(b"damaged")
    assert results(workspace.load(cases / "direction.txt")) == {"direction.txt": "loaded"}
    assert workspace.concord("basil").height == 2


def test_a_filled_sheet_is_judgments_and_waits_for_no_writer(workspace, write):
    sheet = "subject,relation,object,judgment\ndog,is_a,pet,{}\n"
    assert workspace.load(write("sheet.csv", sheet.format("")))["kind"].item() == "triples"
    with workspace.state.writing():
        assert workspace.load(write("sheet.csv", sheet.format(0))).select("kind", "items").row(0) == (
            "judgments",
            1,
        )
    assert workspace.counts()["invalid"].item() == 1


def test_accents_match_however_they_are_stored(workspace, write):
    workspace.load(write("a.txt", "A cafe\u0301 is a shop."))
    assert workspace.concord("café").height == 1


_terms = st.sampled_from(["rake", "Rake", "tool", "handle"])
_rows = st.lists(st.tuples(_terms, st.sampled_from(["is_a", "has part"]), _terms), min_size=1, max_size=3)


@settings(max_examples=12)
@given(st.lists(st.tuples(st.sampled_from("ab"), st.none() | _rows), max_size=5), st.integers(0, 5))
def test_any_history_gives_the_graph_of_one_fresh_load(tmp_path_factory, cases, steps, ontology_at):
    folder, ontology = tmp_path_factory.mktemp("history"), cases / "restrictions.ttl"
    with Workspace(folder / "stepwise") as stepwise, Workspace(folder / "fresh") as fresh:
        for at, (name, rows) in enumerate(steps):
            path = folder / f"{name}.csv"
            if at == ontology_at:
                stepwise.load(ontology)
            if rows:
                path.write_text(HEADER + "\n".join(map(",".join, rows)))
                stepwise.load(path)
            elif path.exists():
                path.unlink()
                stepwise.unload(path)
        stepwise.load(ontology)
        fresh.load(ontology, *folder.glob("*.csv"))
        assert graph(stepwise) == graph(fresh)
