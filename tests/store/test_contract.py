"""What `GraphStore` promises, on both back ends."""

import random
from contextlib import ExitStack, closing

import polars as pl
import pytest

from kg.errors import BusyError, InputError
from kg.model import JUDGMENTS, RELATED, TABLES, empty
from kg.queries.library import named_queries
from kg.store.embedded import EmbeddedStore
from kg.store.neo4j import connect
from tests import small_graph
from tests.store.sample import ODD, assert_same_rows, fill, judgment, table, tables, terms, triples


@pytest.fixture(params=["embedded", "neo4j"])
def open_store(request, tmp_path):
    """Opens the same graph each time it is called, as separate processes would."""
    uri = request.getfixturevalue("tool").uri if request.param == "neo4j" else None
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(connect(uri) if uri else EmbeddedStore(tmp_path / ".kg")))


@pytest.fixture
def store(open_store):
    return open_store()


def cypher(store, query, **parameters):
    return store.cypher(query, parameters, 120).rows()


def verdict(store, subject):
    query = "MATCH (:Term {name: $name})-[t:TRIPLE]->() RETURN t.judgment, t.valid, t.status, t.reason"
    return cypher(store, query, name=subject)[0]


def test_a_new_store_has_empty_tables_with_their_schemas(store):
    snapshot = store.snapshot()
    assert snapshot.meta == {}
    for name in TABLES:
        assert_same_rows(snapshot.read(name), empty(name))
    assert_same_rows(store.judgments(), pl.DataFrame(schema=JUDGMENTS))


def test_another_process_reads_back_every_table_and_the_settings(store, open_store):
    fill(store)
    meta = {"lang": "pt", "scores": {"webp": {"theta": 0.5, "units": [1, None, ODD]}}}
    with store.writing() as change:
        change.meta.update(meta)
    snapshot = open_store().snapshot()
    assert snapshot.meta == meta
    for name, frame in tables().items():
        assert_same_rows(snapshot.read(name), frame)


def test_a_record_table_of_several_megabytes_is_read_back(store, open_store):
    originals = table("originals", ("big.owl", "xml", "urn:", random.Random(1).randbytes(2_500_000)))
    fill(store, originals=originals)
    assert_same_rows(open_store().snapshot().read("originals"), originals)


def test_reads_take_columns_and_filters(store):
    fill(store)
    where = {"object": ["dog", "cat"], "status": ["invalid", "valid"]}
    assert store.snapshot().read("triples", ["subject", "webp"], where).rows() == [("tail", 0.0)]
    assert store.snapshot().read("terms", where={"name": []}).is_empty()


def test_each_put_replaces_the_whole_table(store, open_store):
    chance = random.Random(7)
    names = [f"t{number}" for number in range(7)]
    for _ in range(8):
        present = chance.sample(names, chance.randint(2, 7))
        claims = sorted({(chance.choice(present), "is_a", chance.choice(present)) for _ in range(12)})
        scores = {
            measure: [1.0] + [chance.choice([None, 0.0, 2.5]) for _ in claims[1:]]
            for measure in chance.sample(["webp", "pmi", "lin"], chance.randint(0, 3))
        }
        wanted = {"terms": terms(*present), "triples": triples(*claims, **scores)}
        with store.writing() as change:
            for name, frame in wanted.items():
                change.put(name, frame)
        snapshot = open_store().snapshot()
        for name, frame in wanted.items():
            assert_same_rows(snapshot.read(name), frame)
    counts = "MATCH ()-[t:TRIPLE]->() RETURN count(t), count(t.webp), count(t.pmi), count(t.lin)"
    stored = [sum(score is not None for score in scores.get(name, [])) for name in ("webp", "pmi", "lin")]
    assert cypher(store, counts) == [(len(claims), *stored)]


def test_a_writer_sees_its_changes_before_readers_do(store, open_store):
    fill(store)
    with store.writing() as change:
        change.put("related", empty("related"))
        change.meta["lang"] = "pt"
        assert change.read("related").is_empty()
        assert open_store().snapshot().read("related").height == 2
        assert store.snapshot().meta == {}
    assert store.snapshot().read("related").is_empty()


def test_an_error_in_a_write_changes_nothing_and_frees_the_lock(store):
    fill(store)
    with pytest.raises(ZeroDivisionError), store.writing() as change:
        change.put("triples", empty("triples"))
        change.meta["lang"] = 1 / 0
    with store.writing() as change:
        assert_same_rows(change.read("triples"), tables()["triples"])


def test_a_second_writer_is_refused(store, open_store):
    with store.writing(), pytest.raises(BusyError, match="Another kg command"), open_store().writing():
        pass


def test_a_snapshot_keeps_what_it_has_read(store, open_store):
    fill(store)
    snapshot = store.snapshot()
    before = snapshot.read("related")
    fill(open_store(), related=empty("related"))
    assert_same_rows(snapshot.read("related"), before)
    assert store.snapshot().read("related").is_empty()


def test_the_revision_changes_with_each_commit_and_judgment_but_not_with_reads(store, open_store):
    revisions = [store.revision()]
    fill(open_store())
    revisions.append(store.revision())
    open_store().append_judgments(judgment("dog", "is_a", "animal", 2))
    revisions.append(store.revision())
    store.snapshot().read("triples")
    assert len(set(revisions)) == 3
    assert store.revision() == revisions[-1]


def test_the_log_is_in_order_of_time_and_takes_each_entry_once(store, open_store):
    first, second = judgment("dog", "is_a", "animal", 2), judgment(ODD, "is_a", "nothing stored", None)
    store.append_judgments(second)
    store.append_judgments(pl.concat([first, second, first]))
    store.append_judgments(first.clear())
    assert open_store().judgments().equals(pl.concat([first, second]))


def test_cypher_sees_judgments_and_reads_see_the_scores_verdicts(store):
    fill(store)
    store.append_judgments(judgment("dog", "is_a", "animal", 0))
    store.append_judgments(judgment(ODD, "bites `at`", "dog", 2))
    store.append_judgments(judgment("tail", "part_of", "dog", 1))
    store.append_judgments(judgment("dog", RELATED, "hound", 2))
    assert verdict(store, "dog") == (0, False, "invalid", "judged incorrect")
    assert verdict(store, ODD) == (2, True, "valid", "judged correct")
    assert verdict(store, "tail") == (1, False, "invalid", "reversed")
    assert cypher(store, "MATCH ()-[r:RELATED]->() RETURN r.judgment") == [(2,), (2,)]
    for name in ("triples", "related"):
        assert_same_rows(store.snapshot().read(name), tables()[name])


def test_a_judgment_made_during_a_write_outlasts_it_and_can_be_withdrawn(store, open_store):
    fill(store)
    with store.writing() as change:
        rescored = change.read("triples").with_columns(
            valid=pl.lit(None, pl.Boolean), status=pl.lit("unknown"), reason=pl.lit("weak")
        )
        open_store().append_judgments(judgment("dog", "is_a", "animal", 0))
        change.put("triples", rescored)
    assert verdict(store, "dog") == (0, False, "invalid", "judged incorrect")
    store.append_judgments(judgment("dog", "is_a", "animal", None))
    assert verdict(store, "dog") == (None, None, "unknown", "weak")


def test_a_judgment_outlives_its_edge(store):
    store.append_judgments(judgment("tail", "part_of", "dog", 2))
    fill(store)
    fill(store, triples=empty("triples"))
    fill(store)
    assert verdict(store, "tail") == (2, True, "valid", "judged correct")


def test_cypher_gives_nodes_edges_and_paths_as_their_properties(store):
    fill(store)
    query = "MATCH p = (c:Concept)-[l:HAS_LABEL]->(t:Term {name: $name}) RETURN t, l, p"
    (term, label, path), *others = cypher(store, query, name="hound")
    assert term == {"id": "en:hound", "lang": "en", "name": "hound", "text": "Hound"}
    assert label == {"kind": "alternative", "scope": "exact"}
    assert [(step["uri"], step["kind"], step["name"]) for step in path] == [
        ("urn:dog", None, None),
        (None, "alternative", None),
        (None, None, "hound"),
    ]
    assert not others
    assert store.cypher("MATCH (t:Term {name: 'cat'}) RETURN t.id AS id", {}, 120).columns == ["id"]


def test_cypher_refuses_writes_files_and_nonsense(store, tmp_path):
    fill(store)
    (tmp_path / "own.csv").write_text("a,b\n")
    for query in (
        "CREATE (:Term {name: 'cat'})",
        "MATCH (n) DETACH DELETE n",
        "MATCH ()-[t:TRIPLE]->() SET t.webp = 1 RETURN t",
        "CREATE INDEX extra FOR (t:Term) ON (t.text)",
        f"LOAD CSV FROM '{(tmp_path / 'own.csv').as_uri()}' AS row RETURN row",
        "MATCH (n RETURN n",
    ):
        with pytest.raises(InputError):
            cypher(store, query)
    assert cypher(store, "MATCH ()-[t:TRIPLE]->() RETURN count(t), max(t.webp)") == [(3, 40.5)]


def test_cypher_stops_at_its_time_limit_and_then_works_again(store):
    fill(store)
    endless = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)"
    with pytest.raises(InputError, match="time limit"):
        store.cypher(endless, {}, 1)
    assert cypher(store, "MATCH (t:Term) RETURN count(t)") == [(5,)]


def test_every_named_query_gives_the_same_rows_on_both(workspace, remote, tool):
    tool("CREATE (:Concept {uri: 'urn:x', label: 'Dog'})-[:HAS_LABEL]->(:Term {name: 'dog', id: 'en:dog'})")
    for each in (workspace, remote):
        small_graph.fill(each.store)
        small_graph.judge(each.store, "cat", RELATED, "kitten", 0)
        small_graph.judge(each.store, "bat", "is_a", "mammal", 2)
    for name, query in named_queries().items():
        needed = [parameter for parameter, declared in query.parameters.items() if declared.default is None]
        found = 0
        for word in ("dog", "cat", "mammal", "animal")[: 4 if needed else 1]:
            here, there = (each.query(name, dict.fromkeys(needed, word)) for each in (workspace, remote))
            assert (there.columns, there.rows()) == (here.columns, here.rows()), (name, word)
            found += here.height
        assert found, f"{name} needs rows in tests/small_graph.py"
