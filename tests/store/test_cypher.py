import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import polars as pl
import psutil
import pytest

from kg.errors import InputError, StoreError
from kg.graph import EDGES, ENDS, NODES, property_graph
from kg.store.arcade.child import Child
from kg.store.embedded import EmbeddedStore
from tests.small_graph import ENDLESS, TRIPLES, WRITES, csv_server, fill, judge, table, wait_until

COUNT = "MATCH ()-[t:TRIPLE]->() RETURN count(t)"


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    with closing(EmbeddedStore(tmp_path_factory.mktemp("zoo"))) as store:
        fill(store)
        yield store


@pytest.fixture
def store(tmp_path):
    with closing(EmbeddedStore(tmp_path / "the workspace é")) as store:
        fill(store)
        yield store


def ask(store, query, timeout=60, **parameters):
    return store.engine().query(query, parameters, timeout)


def assert_projects_the_tables(store):
    def canonical(rows):
        return sorted(repr(sorted((k, v) for k, v in row.items() if v is not None)) for row in rows)

    graph = property_graph(store.snapshot().read, store.judgments())
    for label in NODES:
        nodes = ask(store, f"MATCH (n:{label}:Kg) RETURN n")["n"]
        assert canonical(nodes) == canonical(graph[label].to_dicts())
    for label, (source, target) in EDGES.items():
        ends = f"{ENDS[0]}: a.{NODES[source]}, {ENDS[1]}: b.{NODES[target]}"
        for pattern in (
            f"(a:{source}) WITH a MATCH (a)-[e:{label}]->(b)",
            f"(b:{target}) WITH b MATCH (b)<-[e:{label}]-(a)",
        ):
            edges = ask(store, f"MATCH {pattern} RETURN e {{.*, {ends}}} AS e")["e"]
            assert canonical(edges) == canonical(graph[label].to_dicts())
    names = graph["Term"]["name"].to_list()
    assert ask(store, "UNWIND $names AS x MATCH (n:Term {name: x}) RETURN n.name", names=names).height == len(
        names
    )


def test_the_projection_holds_the_tables(zoo):
    assert_projects_the_tables(zoo)


def test_a_null_is_no_property_and_a_whole_score_is_a_float(zoo):
    query = "MATCH (:Term {name: $name})-[t:TRIPLE]->() RETURN keys(t), toString(t.webp)"
    assert sorted(ask(zoo, query, name="1984")[0, 0]) == ["axioms", "id", "relation", "sources"]
    assert ask(zoo, query, name="dog")[0, 1] == "40.0"


def test_nodes_paths_and_other_values_are_plain(zoo):
    query = (
        "MATCH p = (s {name: 'tail'})-[t]->() RETURN s, p, {edge: t} AS map, date('2020-01-02'), 1.0 / 0.0"
    )
    node, path, nested, day, infinity = ask(zoo, query).row(0)
    assert node == {"id": "en:tail", "lang": "en", "name": "tail", "text": "tail"}
    assert [step["name"] or step["relation"] for step in path] == ["tail", "part_of", "dog"]
    assert (nested["edge"]["webp"], day, infinity) == (16.0, "2020-01-02", float("inf"))


def test_no_rows_keeps_the_columns(zoo):
    assert ask(zoo, "MATCH (n:Term {name: 'unicorn'}) RETURN n.name, n AS node").columns == ["n.name", "node"]


@pytest.mark.parametrize("text", ["\"'\\ \x00\x01\n", "𝔡𝔬𝔤 🐕", "#1:0", "2020-01-02", "' RETURN 1 //", ""])
def test_text_stays_text(zoo, text):
    assert ask(zoo, "RETURN $text, {key: [$text]}", text=text).row(0) == (text, {"key": [text]})


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("MATCH (n RETURN n", "Syntax error at line 1"),
        ("RETURN $x", "parameter.*x"),
        ("RETURN 1 / 0", "by zero"),
    ],
)
def test_a_faulty_query_says_why(zoo, query, message):
    with pytest.raises(InputError, match=message):
        ask(zoo, query)


def test_writes_are_refused(zoo):
    for query in WRITES:
        with pytest.raises(InputError):
            ask(zoo, query)
    assert_projects_the_tables(zoo)


def test_files_and_the_network_are_out_of_reach(zoo, tmp_path):
    (file := tmp_path / "rows.csv").write_text("a,b\n")
    with csv_server() as (url, requests):
        for address in (file.as_uri(), str(file), url):
            with pytest.raises(InputError, match="disabled"):
                ask(zoo, "LOAD CSV FROM $address AS row RETURN row", address=address)
    assert not requests


def test_a_runaway_query_is_stopped_and_harms_no_other(zoo):
    with ThreadPoolExecutor(3) as threads:
        runaway = threads.submit(ask, zoo, ENDLESS, 1)
        answers = threads.map(lambda n: ask(zoo, "RETURN $n", n=n).item(), range(50))
        assert list(answers) == list(range(50))
        with pytest.raises(InputError, match="time limit of 1 s"):
            runaway.result()
    assert ask(zoo, COUNT).item() == len(TRIPLES)


def test_a_judgment_shows_at_once_and_rewrites_one_edge(store, monkeypatch):
    query = "MATCH (:Term {name: 'whale'})-[t:TRIPLE]->() RETURN t.status, t.valid, t.judgment"
    assert ask(store, query).rows() == [("invalid", False, None)]
    calls, call = [], Child.call
    monkeypatch.setattr(
        Child, "call", lambda self, *what, **how: calls.append(what) or call(self, *what, **how)
    )
    judge(store, "whale", "is_a", "fish", 2)
    assert ask(store, query).rows() == [("valid", True, 2)]
    assert [what[2].count("_src") for what in calls if what[0].startswith("writer.add")] == [1]
    judge(store, "whale", "is_a", "fish", None)
    assert ask(store, query).rows() == [("invalid", False, None)]
    assert len(list(store.projection_folder.glob("graph-*"))) == 1


def test_any_series_of_changes_gives_the_graph_of_a_full_build(store):
    chance = random.Random(0)
    words = ["dog", "a", "b", 'c"\\\n', "#9:0", "🐕", "2020-01-02", "x" * 2000]
    for step in range(10):
        keys = {
            (chance.choice(words), chance.choice(["is_a", "causes"]), chance.choice(words)) for _ in range(9)
        }
        triples = [(*key, chance.choice([None, 1.0, 1e-300, 0.1 + 0.2]), None, False) for key in sorted(keys)]
        fill(store, [*TRIPLES, *triples], [("Dog", chance.choice(["Pet", "Mammal"]))])
        with store.writing() as graph:
            definition = pl.when(pl.col("label") == "Dog").then(
                pl.lit(chance.choice([None, "barks"]), pl.String)
            )
            graph.put("concepts", graph.read("concepts").with_columns(definition=definition))
            graph.put("triples", graph.read("triples").rename({"webp": "pmi"} if step == 5 else {}))
        assert_projects_the_tables(store)


def test_scores_that_change_places_between_parallel_edges_are_a_change(store):
    for first, second in [(1.0, 2.0), (2.0, 1.0)]:
        fill(store, [("a", "causes", "b", first, None, False), ("a", "is_a", "b", second, None, False)])
        assert ask(store, "MATCH ()-[t:TRIPLE {relation: 'causes'}]->() RETURN t.webp").item() == first


def test_a_large_change_is_built_afresh(store):
    for score in (1.0, 2.0):
        fill(store, [(f"t{i}", "is_a", "dog", score, None, False) for i in range(200)])
        assert ask(store, "MATCH ()-[t:TRIPLE]->() RETURN sum(t.webp)").item() == 200 * score


def test_a_damaged_or_half_built_projection_is_replaced(store):
    ask(store, COUNT)
    store.close()
    next(store.projection_folder.glob("graph-*/database/TRIPLE*")).write_bytes(b"")
    (store.projection_folder / ".killed").mkdir()
    assert ask(store, COUNT).item() == len(TRIPLES)
    assert not list(store.projection_folder.glob(".*"))


def test_a_kill_during_a_refresh_loses_nothing(store, monkeypatch):
    ask(store, COUNT)
    fill(store, TRIPLES[:3])
    call = Child.call

    def dying(self, method, *arguments, **options):
        if method == "writer.close":
            self.kill()
        return call(self, method, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(StoreError, match="engine stopped"):
        patch.setattr(Child, "call", dying)
        ask(store, COUNT)
    assert_projects_the_tables(store)


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs a limit on another process's files")
def test_a_full_disk_is_an_error_and_never_a_smaller_graph(store):
    before = set(psutil.Process().children())
    ask(store, COUNT)
    (child,) = set(psutil.Process().children()) - before
    child.rlimit(psutil.RLIMIT_FSIZE, (300_000, 300_000))
    fill(store, [(f"t{i // 70}", "is_a", f"t{i % 70}", 1.0, None, True) for i in range(4900)])
    with pytest.raises(StoreError, match="File too large"):
        ask(store, COUNT)
    assert ask(store, "MATCH ()-[t:TRIPLE]->() RETURN sum(t.webp)").item() == 4900


def test_readers_see_whole_commits_while_a_writer_works(store):
    def read(_):
        with closing(EmbeddedStore(store.folder)) as reader:
            counts = [ask(reader, COUNT).item()]
            while counts[-1] > 1:
                counts.append(ask(reader, COUNT).item())
            return counts

    with ThreadPoolExecutor(2) as threads:
        readers = threads.map(read, range(2))
        for count in range(len(TRIPLES), 0, -1):
            fill(store, TRIPLES[:count])
            assert ask(store, COUNT).item() == count
        assert all(counts == sorted(counts, reverse=True) for counts in readers)


def test_the_words_of_an_unloaded_source_do_not_linger(store):
    with store.writing() as graph:
        graph.put("sources", table("sources", [{"source": "zoo.ttl"}]))
    ask(store, COUNT)
    with store.writing() as graph:
        graph.put("sources", graph.read("sources").clear())
    assert [path.name for path in store.projection_folder.rglob("*") if path.name != "build.lock"] == []


def test_an_absent_workspace_is_an_empty_graph_and_stays_absent(tmp_path):
    with closing(EmbeddedStore(tmp_path / "none")) as store:
        assert ask(store, COUNT).item() == 0
        spare = store.engine().projection.folder
    assert not store.folder.exists()
    assert not spare.exists()


def test_one_child_serves_until_close(store):
    before = set(psutil.Process().children())
    for _ in range(3):
        ask(store, COUNT)
    (child,) = set(psutil.Process().children()) - before
    assert not child.net_connections()
    store.close()
    assert not child.is_running()


def test_a_busy_child_dies_with_its_parent(zoo):
    script = (
        "import sys, pathlib; from kg.store.embedded import EmbeddedStore\n"
        "store = EmbeddedStore(pathlib.Path(sys.argv[1]))\n"
        "for query in 'RETURN 1', sys.argv[2]: store.cypher(query, {}, 100); print(flush=True)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script, zoo.folder, ENDLESS], stdout=subprocess.PIPE
    ) as parent:
        parent.stdout.readline()
        (child,) = psutil.Process(parent.pid).children()
        idle = child.cpu_times().user
        wait_until(lambda: child.cpu_times().user > idle + 0.3)
        parent.kill()
    wait_until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)
