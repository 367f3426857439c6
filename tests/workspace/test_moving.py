"""A source is the same source after its file, its folder or the whole project has moved."""

import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

from kg import Workspace, locations
from kg.errors import InputError

HEADER = "subject,relation,object\n"
ROWS = ["rosemary,is_a,herb", "snail,is_a,pest", "nettle,is_a,weed", "radish,is_a,vegetable"]
TEXTS = {
    "a.txt": "Rosemary is a herb. It likes sun. It hates frost.",
    "b.txt": "A snail is a pest. It eats at night.",
    "c.txt": "A nettle is a weed.",
    "d.txt": "A radish is a vegetable.",
}
WORDS = 29


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content)
    return path


def table(path, rows):
    return write(path, HEADER + "\n".join(rows))


def subjects(workspace):
    return workspace.triples()["subject"].to_list()


def names(workspace):
    return workspace.status()["source"].to_list()


def words(workspace):
    assert workspace.counts()["words"].item() == workspace.state.corpus().words
    return workspace.state.corpus().words


@pytest.fixture
def opened():
    with ExitStack() as stack:
        yield lambda folder, neo4j=None: stack.enter_context(Workspace(folder / ".kg", neo4j=neo4j))


@pytest.fixture
def project(tmp_path, opened):
    folder = tmp_path / "p1"
    for name, text in TEXTS.items():
        write(folder / "docs" / name, text)
    opened(folder).load(table(folder / "t.csv", ROWS), folder / "docs")
    return folder


@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree])
def test_a_project_that_is_moved_or_copied_keeps_its_sources(project, tmp_path, opened, transfer):
    before = names(opened(project))
    new = Path(transfer(project, tmp_path / "deeper" / "p2"))
    workspace = opened(new)
    assert not workspace.status()["gone"].any()
    assert all(Path(path).is_relative_to(new) for path in workspace.status()["path"])
    table(new / "t.csv", ["mint,is_a,herb"])
    (new / "docs/d.txt").unlink()
    workspace.load(new)
    assert (names(workspace), subjects(workspace), words(workspace)) == (before[:-1], ["mint"], WORDS - 5)


def test_a_clone_without_the_documents_keeps_their_text(project, tmp_path, opened):
    clone = shutil.copytree(project, tmp_path / "p2", ignore=shutil.ignore_patterns("docs"))
    opened(clone).load(clone)
    assert words(opened(clone)) == WORDS


def test_a_workspace_that_moves_alone_still_finds_its_files(project, tmp_path, opened):
    (tmp_path / "elsewhere").mkdir()
    shutil.move(project / ".kg", tmp_path / "elsewhere")
    workspace = opened(tmp_path / "elsewhere")
    workspace.load(table(project / "t.csv", ["mint,is_a,herb"]), project / "docs")
    assert (subjects(workspace), words(workspace)) == (["mint"], WORDS)


def test_files_outside_the_project_stay_where_they_are(project, tmp_path, opened):
    opened(project).load(table(tmp_path / "shared/u.csv", ["dog,is_a,pet"]))
    new = Path(shutil.copytree(project, tmp_path / "deeper" / "p2"))
    opened(new).load(table(tmp_path / "shared/u.csv", ["cat,is_a,pet"]))
    assert "dog" not in subjects(opened(new))


def test_a_renamed_folder_is_followed_with_its_edits_and_deletions(project, opened):
    workspace, new = opened(project), (project / "docs").rename(project / "texts")
    assert workspace.status()["gone"].to_list() == [False, True, True, True, True]
    write(new / "c.txt", "Wholly new.")
    (new / "d.txt").unlink()
    workspace.load(new)
    assert names(workspace) == ["t.csv", "texts/a.txt", "texts/b.txt", "texts/c.txt"]
    assert words(workspace) == WORDS - 8
    assert workspace.concord("snail")["source"].to_list() == ["texts/b.txt"]
    assert workspace.counts()["documents"].item() == 3


def test_a_rename_leaves_the_verdicts_fresh(project, opened):
    workspace = opened(project)
    workspace.validate("webp", 16)
    before = workspace.triples().drop("sources")
    workspace.load((project / "t.csv").rename(project / "new.csv"), (project / "docs").rename(project / "d"))
    assert workspace.triples().drop("sources").equals(before)
    assert workspace.triples()["sources"].to_list() == [["new.csv"]] * 4


@pytest.mark.parametrize("name", ["data/t.csv", "t-v2.csv"])
def test_a_table_that_is_moved_and_edited_replaces_itself(project, opened, name):
    (project / "t.csv").unlink()
    opened(project).load(table(project / name, ROWS[1:]))
    assert subjects(opened(project)) == ["nettle", "radish", "snail"]


def test_a_document_that_is_moved_and_edited_replaces_itself(project, opened):
    (project / "docs/a.txt").unlink()
    opened(project).load(write(project / "a.txt", TEXTS["a.txt"] + " Truly."))
    assert words(opened(project)) == WORDS + 1


def test_another_file_of_the_same_name_takes_nothing_away(project, tmp_path, opened):
    """The first files may be on a drive that is not plugged in."""
    shutil.rmtree(project / "docs")
    (project / "t.csv").unlink()
    write(tmp_path / "other/docs/a.txt", "Other words.")
    write(tmp_path / "other/docs/d.txt", TEXTS["d.txt"])
    opened(project).load(table(tmp_path / "other/t.csv", ["dog,is_a,pet"]), tmp_path / "other/docs")
    assert (len(subjects(opened(project))), words(opened(project))) == (5, WORDS + 2)


def test_copies_of_a_document_count_once_for_as_long_as_any_is_loaded(project, opened):
    workspace = opened(project)
    shutil.copytree(project / "docs", project / "backup")
    write(project / "docs/a (1).txt", TEXTS["a.txt"])
    workspace.load(project / "docs", project / "backup")
    assert (words(workspace), workspace.counts()["documents"].item()) == (WORDS, 4)
    workspace.load(write(project / "docs/b.txt", "Two words."))
    assert words(workspace) == WORDS + 2
    workspace.unload("docs")
    assert (words(workspace), workspace.counts()["documents"].item()) == (WORDS, 4)
    assert workspace.concord("rosemary")["source"].to_list() == ["backup/a.txt"]
    workspace.unload("backup")
    assert words(workspace) == 0


@pytest.mark.parametrize("damage", [b"", b"\x1f\x8b\x08cut short", b"\0\1\2\3" * 99])
def test_a_document_that_is_damaged_keeps_its_text_until_it_is_mended(project, opened, damage):
    workspace = opened(project)
    workspace.validate("webp", 16)
    (project / "docs/b.txt").write_bytes(damage)
    report = workspace.load(project / "docs").filter(source="docs/b.txt")
    assert report["result"].item() == "skipped"
    assert "earlier text stays" in report["warnings"][0][0]
    assert (words(workspace), workspace.counts()["stale"].item()) == (WORDS, 0)
    write(project / "docs/b.txt", "Mended.")
    workspace.load(project / "docs")
    assert words(workspace) == WORDS - 8


def test_an_import_goes_with_its_last_importer_unless_it_was_named(workspace, cases, tmp_path):
    folder = shutil.copytree(cases / "imports", tmp_path / "imports")
    workspace.load(folder / "main.ttl")
    assert workspace.unload("main.ttl")["source"].to_list() == ["main.ttl", "base.ttl"]
    workspace.load(folder / "main.ttl")
    workspace.load(folder / "base.ttl")
    workspace.load(folder / "main.ttl")
    workspace.unload("main.ttl")
    assert names(workspace) == ["base.ttl"]


def test_the_terminal_marks_a_source_whose_file_is_gone(workspace, tmp_path, run):
    workspace.load(table(tmp_path / "t.csv", ROWS), table(tmp_path / "u.csv", ROWS))
    (tmp_path / "t.csv").unlink()
    lines = run("status").stdout.splitlines()
    assert ["gone" in line for line in lines if ".csv" in line] == [True, False]


def test_on_a_server_a_moved_project_keeps_its_sources(tool, tmp_path, opened):
    opened(tmp_path / "p1", tool.uri).load(table(tmp_path / "p1/t.csv", ROWS))
    workspace = opened(Path(shutil.move(tmp_path / "p1", tmp_path / "p2")), tool.uri)
    workspace.load(table(tmp_path / "p2/t.csv", ["mint,is_a,herb"]))
    assert (names(workspace), subjects(workspace)) == (["t.csv"], ["mint"])


def test_on_a_server_a_colleagues_files_are_never_taken_for_ones_own(tool, tmp_path, opened, monkeypatch):
    """The two have the same folder, each on their own machine."""
    home = tmp_path / "project"
    opened(home, tool.uri).load(table(home / "t.csv", ROWS), table(home / "u.csv", ["dog,is_a,pet"]))
    shutil.rmtree(home)
    monkeypatch.setattr("kg.jobs.catalogue.this_host", lambda: locations.this_host() + "2")
    bob = opened(home, tool.uri)
    table(home / "t.csv", ["mint,is_a,herb"])
    bob.load(home)
    assert (len(subjects(bob)), bob.status()["gone"].any()) == (6, False)


def test_on_a_server_a_clone_shares_a_source_and_a_rival_version_is_refused(tool, tmp_path, opened):
    ana, bob = (opened(tmp_path / name, tool.uri) for name in ("ana", "bob"))
    ana.load(table(tmp_path / "ana/t.csv", ROWS))
    assert bob.load(table(tmp_path / "bob/t.csv", ROWS))["result"].item() == "unchanged"
    bob.load(table(tmp_path / "bob/t.csv", ROWS[1:]))
    with pytest.raises(InputError, match=r"another version of t\.csv"):
        ana.load(tmp_path / "ana/t.csv")
    ana.load(table(tmp_path / "ana/t.csv", ROWS[1:]))
    ana.load(table(tmp_path / "ana/t.csv", ROWS[2:]))
    assert (names(bob), subjects(bob)) == (["t.csv"], ["nettle", "radish"])


def test_a_moved_project_can_push_again(tool, tmp_path, opened):
    opened(tmp_path / "p1").load(table(tmp_path / "p1/t.csv", ROWS))
    opened(tmp_path / "p1").push(tool.uri)
    workspace = opened(Path(shutil.move(tmp_path / "p1", tmp_path / "p2")))
    workspace.load(table(tmp_path / "p2/t.csv", ["mint,is_a,herb"]))
    workspace.push(tool.uri)
    assert tool("MATCH (s)-[:TRIPLE]->() RETURN s.name") == [["mint"]]
