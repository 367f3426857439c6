"""What each release stored opens whole. released/write.py made the archives, with that release's code."""

import base64
import json
import shutil
from pathlib import Path

import pytest

from kg import Workspace
from kg.model import FORMAT_VERSION
from tests.store.released.write import FILES, TABLES

ARCHIVES = sorted((Path(__file__).parent / "released").glob("format-*.zip"))


def restore(record, tool):
    for statement in record["schema"]:
        tool(statement.replace(" FOR ", " IF NOT EXISTS FOR ", 1))
    for labels, properties in record["nodes"]:
        if "parquet" in properties:
            properties["parquet"] = base64.b64decode(properties["parquet"])
        tool(f"CREATE (n:{':'.join(labels)}) SET n = $properties", properties=properties)
    for start, kind, end, properties in record["edges"]:
        ends = "MATCH (a:Kg), (b:Kg) WHERE $start IN [a.id, a.uri] AND $end IN [b.id, b.uri]"
        tool(f"{ends} CREATE (a)-[e:{kind}]->(b) SET e = $values", start=start, end=end, values=properties)


@pytest.fixture(
    params=[(a, s) for a in ARCHIVES for s in ("embedded", "neo4j")], ids=lambda p: p[0].stem + p[1]
)
def released(request, tmp_path):
    """A workspace that a release wrote, in another folder than this, and what that release showed of it."""
    archive, store = request.param
    shutil.unpack_archive(archive, tmp_path)
    record, uri = json.loads((tmp_path / "record.json").read_text()), None
    if store == "neo4j":
        tool = request.getfixturevalue("tool")
        restore(record, tool)
        uri = tool.uri
    with Workspace(tmp_path / store, neo4j=uri) as workspace:
        yield workspace, record[store]


def assert_holds(frame, rows, but=()):
    """The frame has just these rows, in every column that they had then."""
    assert rows
    columns = [name for name in rows[0] if name not in but]
    now = json.loads(frame.select(columns).write_json())
    assert sorted(now, key=repr) == sorted(({name: row[name] for name in columns} for row in rows), key=repr)


def test_every_earlier_format_has_an_archive():
    assert {f"format-{number}" for number in range(1, FORMAT_VERSION)} <= {path.stem for path in ARCHIVES}


def test_all_that_was_stored_is_there(released):
    workspace, shown = released
    # The patterns have changed since, so the scores are rightly stale.
    assert_holds(workspace.triples(), shown["triples"], but=["stale"])
    assert_holds(workspace.status(), shown["status"], but=["path"])
    assert_holds(workspace.judgments(history=True), shown["judgments"])
    assert_holds(workspace.concord("herb"), shown["concord"])
    for table in TABLES:
        assert_holds(workspace.store.snapshot().read(table), shown[table])
    assert workspace.triples(relations=["works at"]).height == 2
    assert b"okra" in workspace.export_bytes("turtle")


def test_the_first_write_upgrades_it_and_keeps_what_people_decided(released):
    workspace, shown = released
    assert {*workspace.validate().select("measure", "theta").rows()} == {("pmi", 5), ("pmi", 33)}
    assert workspace.store.snapshot().meta["scores"]["pmi"]["settings"]["unit"] == "sentence"
    triples = workspace.triples()
    assert not triples["stale"].any() and triples["pmi"].null_count() == 0
    assert triples["relation"].n_unique() == 3
    judged = {row["subject"]: row["judgment"] for row in shown["triples"] if row["judgment"] is not None}
    assert {
        name.lower(): value for name, value in triples["subject", "judgment"].drop_nulls().rows()
    } == judged
    found = workspace.query("MATCH (s:Term {name: 'alice'})-[t:TRIPLE]->() RETURN t.judgment, t.status")
    assert found.rows() == [(2, "valid")]
    for table in ("concepts", "subclasses", "labels", "related", "suggestions"):
        assert_holds(workspace.store.snapshot().read(table), shown[table])


@pytest.fixture
def moved(released, tmp_path):
    """The workspace, with its files beside it in their new place."""
    for name, content in FILES.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    return released[0]


def test_moved_before_its_first_write_it_keeps_its_sources_and_its_sheet(moved, tmp_path):
    sources, words = moved.status()["source"], moved.counts()["words"].item()
    assert not moved.status()["gone"].any()
    moved.judge("handle", "part_of", "rake", 0, rater="ana")
    history = moved.judgments(history=True).height
    (tmp_path / "triples.csv").write_text("subject,relation,object\nhandle,part_of,rake\n")
    (tmp_path / "garden.ttl").write_text(FILES["garden.ttl"].replace('"herb"', '"potherb"'))
    moved.load(*(tmp_path / name for name in ("garden.ttl", "triples.csv", "texts", "ana.csv")))
    assert moved.status()["source"].equals(sources)
    assert (moved.counts()["words"].item(), moved.judgments(history=True).height) == (words, history)
    assert set(moved.triples()["subject"]) == {"basil", "handle", "mint"}
    judged = moved.triples()["subject", "object", "judgment"].drop_nulls()
    assert judged.rows() == [("handle", "rake", 0), ("mint", "potherb", 2)]
    (tmp_path / "ana.csv").write_text(FILES["ana.csv"].replace(",2", ",1"))
    moved.load(tmp_path / "ana.csv")
    assert moved.votes(rater="ana")["value"].to_list() == [1]
