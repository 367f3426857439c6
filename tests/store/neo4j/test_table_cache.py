"""Tables that an earlier command fetched serve the next one, for exactly as long as they are right."""

import pytest

from kg import Workspace
from kg.store.neo4j import log, tables

LINK = (
    "MATCH (a:Kg:Term {name: 'spade'}), (b:Kg:Term {name: 'rake'}) "
    "CREATE (a)-[:TRIPLE {relation: 'part_of'}]->(b)"
)


@pytest.fixture
def fetches(remote, garden, monkeypatch):
    """The tables fetched since the garden was validated and listed."""
    remote.load(*garden)
    remote.validate("webp")
    remote.triples()
    names, fetch = [], tables.fetch
    monkeypatch.setattr(
        tables, "fetch", lambda run, layout, *rest: names.append(layout.table) or fetch(run, layout, *rest)
    )
    return names


def listed(remote, path=None):
    with Workspace(path or remote.path, neo4j=remote.neo4j) as later:
        return later.triples()


def test_a_later_command_fetches_nothing(remote, fetches, tmp_path):
    copied = listed(remote)
    assert fetches == []
    assert copied.equals(listed(remote, tmp_path / "nowhere"))
    assert not (tmp_path / "nowhere").exists()


@pytest.mark.parametrize("value", [0, 2])
def test_a_judgment_shows_without_a_fetch(remote, fetches, tmp_path, value):
    remote.judge("mint", "is_a", "weed", value, rater="a")
    here, later = remote.triples(), listed(remote)
    assert fetches == []
    assert here.filter(subject="mint")["judgment"].item() == value
    assert here.equals(later)
    assert here.equals(listed(remote, tmp_path / "nowhere"))


def test_another_tools_edit_shows(remote, fetches, tool):
    tool("MATCH (:Term {name: 'mint'})-[t:TRIPLE]->() SET t.webp = 77.0")
    remote.judge("basil", "is_a", "herb", 2, rater="a")
    assert listed(remote).filter(subject="mint")["webp"].item() == 77


def test_a_triple_added_during_a_judgment_shows(remote, fetches, tool, monkeypatch):
    append = log.append
    monkeypatch.setattr(log, "append", lambda run, **given: (tool(LINK), append(run, **given)))
    remote.judge("basil", "is_a", "herb", 2, rater="a")
    assert remote.triples().filter(subject="spade", object="rake").height == 1


def test_a_damaged_copy_is_fetched_again(remote, fetches):
    whole = listed(remote)
    next(remote.path.glob("cache/neo4j/*/triples")).write_bytes(b"PAR1")
    assert listed(remote).equals(whole)
    assert fetches == ["triples"]


def test_unloaded_triples_leave_the_disk(remote, fetches, garden):
    remote.unload(*garden)
    assert list(remote.path.glob("cache/neo4j/*/*")) == []
