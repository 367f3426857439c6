"""The scan of the tables gives the engine's answer, or leaves the query to it."""

from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from kg.graph import property_graph
from kg.queries.library import resolve
from kg.store.embedded import EmbeddedStore
from kg.store.table_scan import scanned
from tests.small_graph import WRITES, fill, judge

OWNERS = "MATCH (s)-[t:TRIPLE]->(o) WHERE t.webp > 16 RETURN s.name, t.relation, o.name, t.webp"
PARAMETERS = {"theta": 17, "m": "webp", "name": "dog", "none": None, "names": ["dog", "cat"], "top": 3}


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    with closing(EmbeddedStore(tmp_path_factory.mktemp("zoo"))) as store:
        fill(store)
        judge(store, "bat", "is_a", "mammal", 0)
        yield store


def scan(store, query, parameters=PARAMETERS):
    return scanned(query, parameters, property_graph(store.snapshot().read, store.judgments()).__getitem__)


def assert_as_the_engine(store, query, parameters=PARAMETERS):
    expected = store.engine().query(query, parameters, 60)
    assert_frame_equal(scan(store, query, parameters), expected, check_row_order="ORDER BY" in query)


@pytest.mark.parametrize(
    "query",
    [
        OWNERS,
        "match (s:Kg {name: $name})-[t:TRIPLE]->(o:Term) return t.relation AS r, o.text, t.sources;",
        "MATCH (o:Term {name: 'mammal'})<-[t:TRIPLE {valid: true}]-(s) RETURN s.name ORDER BY t.webp DESC",
        "MATCH ()-[t:TRIPLE]->() RETURN count(t)",
        "MATCH ()-[t:TRIPLE]->() WHERE t.webp > 999 RETURN count(*) AS n",
        "MATCH ()-[t:TRIPLE]->() WHERE t.webp > 999 RETURN t.status, count(*)",
        "MATCH ()-[t:TRIPLE]->() RETURN t.status, count(*) AS n ORDER BY n DESC, t.status",
        "MATCH ()-[t:TRIPLE]->() RETURN t.nothing, t.evidence, t.judgment",
        "MATCH ()-[t:TRIPLE]->() RETURN DISTINCT t.valid ORDER BY t.valid DESC SKIP 1 LIMIT $top",
        "MATCH (c:Concept {label: 'Dog'})-[l:HAS_LABEL]->(t) // a comment\n RETURN t.name, l.scope",
        "MATCH (a)-[:SUBCLASS_OF]->(b) RETURN a.uri, b.label",
        "MATCH (t:Kg:Term) WHERE t.name STARTS WITH 'p' RETURN t.id",
        "MATCH (:Term)-[r:RELATED]->(t) WHERE r.rank <= 2.5 RETURN t.name, r.score, r.rank",
    ],
)
def test_common_queries_are_scanned(zoo, query):
    assert_as_the_engine(zoo, query)


def test_the_named_threshold_query_is_scanned(zoo):
    query = resolve("triples-over")
    for parameters in ({}, {"relation": "is_a", "theta": 0}, {"measure": "pmi"}):
        assert_as_the_engine(zoo, query.cypher, query.bind(parameters))


TESTS = st.sampled_from(
    [
        "t.webp > 16",
        "t.webp <= $theta",
        "t[$m] = 30",
        "-1 < t.webp",
        "t.webp <> 0.0",
        "t.pmi > 1",
        "t.valid",
        "t.valid = false",
        "t.status IS NULL",
        "t.judgment IS NOT NULL",
        "t.status <> 'valid'",
        "s.name IN $names",
        "t.status IN ['valid']",
        "o.name CONTAINS 'a'",
        "t.status ENDS WITH 'valid'",
        "s.name = o.name",
        "$none IS NULL",
        "t.relation = $none",
        "true",
    ]
)
CONDITIONS = st.recursive(
    TESTS,
    lambda inner: (
        st.builds("NOT {}".format, inner)
        | st.builds("({})".format, inner)
        | st.builds("{} {} {}".format, inner, st.sampled_from(["AND", "OR"]), inner)
    ),
    max_leaves=5,
)


@settings(max_examples=150)
@given(CONDITIONS, st.sampled_from(["t.webp", "t.valid", "status"]), st.sampled_from(["", "ASC", "DESC"]))
def test_any_filter_and_order_gives_the_engines_rows(zoo, condition, key, direction):
    returned = f"RETURN s.name, t.status AS status ORDER BY {key} {direction}, s.name"
    assert_as_the_engine(zoo, f"MATCH (s)-[t:TRIPLE]->(o) WHERE {condition} {returned}")


@pytest.mark.parametrize(
    "query",
    [
        *WRITES,
        "",
        "MATCH (s)-[t:TRIPLE]-(o) RETURN s.name",
        "MATCH (s)-[t:TRIPLE]->(s) RETURN s.name",
        "MATCH (s)-[t:TRIPLE*]->(o) RETURN s.name",
        "MATCH (s:Concept)-[t:TRIPLE]->(o) RETURN s.uri",
        "MATCH (s:Term) RETURN s",
        "MATCH (s:Term) RETURN s.name + 'x'",
        "MATCH (s:Term) WHERE s.name > 1 RETURN s.name",
        "MATCH (s:Term) WHERE s.name = 'a\\'b' RETURN s.name",
        "MATCH (s:Term) WHERE s.name = $missing RETURN s.name",
        "MATCH (s:Term) RETURN DISTINCT s.name ORDER BY s.id",
        "MATCH (s:Term) RETURN s.name UNION MATCH (s:Term) RETURN s.name",
        "MATCH ()-[t:TRIPLE]->() WHERE t.webp > 1e1 RETURN t.id",
        "MATCH ()-[t:TRIPLE]->() WHERE t.webp -1 > 1 RETURN t.id",
        "MATCH ()-[t:TRIPLE]->() WHERE 1 < t.webp < 20 RETURN t.id",
        f"MATCH (s:Term) WHERE {'(' * 5000}true{')' * 5000} RETURN s.name",
    ],
    ids=lambda query: query[:70],
)
def test_anything_else_is_left_to_the_engine(zoo, query):
    assert scan(zoo, query) is None


def test_the_owners_query_needs_no_projection_and_sees_each_change(workspace):
    fill(workspace.store)
    assert workspace.query(OWNERS).height == 4
    judge(workspace.store, "dog", "is_a", "mammal", 0)
    assert workspace.query(OWNERS.replace("WHERE", "WHERE t.valid AND")).height == 3
    assert not workspace.store.projection_folder.exists()
