import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from kg import Workspace
from kg.errors import InputError, NotFoundError
from kg.model import RELATED
from kg.queries.library import named_queries, resolve
from tests.small_graph import EX, TRIPLES, fill, judge, ladder


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("zoo")) as workspace:
        fill(workspace.store)
        judge(workspace.store, "cat", RELATED, "kitten", 0)
        yield workspace


ANSWERS = [
    (
        "triples-over",
        {"theta": 20},
        [
            ("dog", "is_a", "mammal", 40.0, "valid"),
            ("mammal", "is_a", "animal", 30.0, "valid"),
            ("cat", "is_a", "mammal", 20.5, "valid"),
        ],
    ),
    ("triples-over", {"relation": "partOf"}, []),
    ("triples-over", {"relation": "Part of", "theta": "15.5"}, [("tail", "part_of", "dog", 16.0, "valid")]),
    ("verdict-counts", {}, [("is_a", 3, 1, 1, 1, 6), ("part_of", 1, 0, 0, 0, 1), ("synonym", 1, 0, 0, 0, 1)]),
    ("verdict-counts", {"source": "zoo.ttl"}, [("is_a", 3, 1, 0, 0, 4)]),
    ("doubtful-axioms", {}, [("whale", "is_a", "fish", None, f"{EX}Whale subClassOf {EX}Fish")]),
    ("doubtful-axioms", {"status": "unknown"}, []),
    ("ancestors", {"term": " Dog "}, [("animal",), ("mammal",)]),
    ("ancestors", {"term": "whale"}, []),
    ("descendants", {"term": "animal"}, [("cat",), ("dog",), ("mammal",)]),
    ("descendants", {"term": "dog", "relation": "part_of"}, [("tail",)]),
    ("concepts-named", {"term": "Ca\u0303o"}, [(f"{EX}Dog", "Dog", "alternative", "pt", False)]),
    (
        "related-terms",
        {"concept": "Hound", "top": 1},
        [("Dog", "puppy", 0.9, None, f"{EX}Dog"), ("Dog", "pet", 0.85, None, f"{EX}Dog")],
    ),
    (
        "related-terms",
        {"concept": f"{EX}Cat"},
        [("Cat", "pet", 0.6, None, f"{EX}Cat"), ("Cat", "fur", 0.4, None, f"{EX}Cat")],
    ),
    (
        "related-terms-below",
        {"concept": "animal", "top": 1},
        [
            ("Cat", "pet", 0.6, None, f"{EX}Cat"),
            ("Dog", "puppy", 0.9, None, f"{EX}Dog"),
            ("Dog", "pet", 0.85, None, f"{EX}Dog"),
        ],
    ),
    (
        "expand-query",
        {"term": "dog", "top": 2},
        [
            ("hound", "synonym", None),
            ("pooch", "synonym", None),
            ("puppy", "related", 0.9),
            ("pet", "related", 0.8),
        ],
    ),
    ("expand-query", {"term": "mammal"}, [("cat", "narrower", None), ("dog", "narrower", None)]),
    ("expand-query", {"term": "fish"}, []),
    ("shared-related-terms", {}, [("Cat", "Dog", 2, ["fur", "pet"], f"{EX}Cat", f"{EX}Dog")]),
    ("shared-related-terms", {"shared": 3}, []),
]


@pytest.mark.parametrize(("name", "parameters", "rows"), ANSWERS)
def test_a_named_query_answers_its_question(zoo, name, parameters, rows):
    answer = zoo.query(name, parameters)
    assert answer.rows() == rows
    assert answer.width


def test_every_query_is_documented_ordered_and_tested(zoo):
    assert set(zoo.named_queries()["name"]) == {name for name, _, _ in ANSWERS}
    for query in named_queries().values():
        assert query.question.endswith("?")
        assert "ORDER BY" in query.cypher
        assert set(pl.Series([query.cypher]).str.extract_all(r"\$\w+")[0]) == {
            f"${p}" for p in query.parameters
        }


def test_cycles_and_diamonds_do_not_explode(workspace):
    steps = ladder()
    triples = [(child, "is_a", parent, 20.0, "valid", False) for child, parent in steps]
    fill(workspace.store, triples, [*steps, ("Dog", "n7a")])
    for name in ("ancestors", "descendants"):
        assert workspace.query(name, {"term": "n0a"}).height == 89
    assert workspace.query("related-terms-below", {"concept": "n0a"}).height == 4


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("ancestors", {}, "Give --param term="),
        ("triples-over", {"thetta": 3}, "Did you mean 'theta'"),
        ("triples-over", {"theta": "high"}, "theta must be a number"),
        ("triples-over", {"theta": "nan"}, "theta must be a number"),
        ("related-terms", {"concept": "dog", "top": -1}, "top must be a whole number"),
        ("ancestors", {"term": "dog", "relation": "has_part"}, "other way round, as part_of"),
        ("doubtful-axioms", {"status": "bad"}, "Choose from: valid"),
        ("RETURN $n", {"n": 2**70}, "64-bit"),
    ],
)
def test_a_bad_parameter_is_named(name, parameters, message):
    with pytest.raises(InputError, match=message):
        resolve(name).bind(parameters)


def test_a_misspelt_name_gets_the_near_one():
    with pytest.raises(NotFoundError, match="Did you mean 'ancestors'"):
        resolve("ancestor")


def test_arrays_and_series_are_lists(zoo):
    parameters = {"a": np.arange(2), "b": pl.Series(["x"]), "c": (np.float32(0.5),)}
    assert zoo.query("RETURN $a, $b, $c", parameters).rows() == [([0, 1], ["x"], [0.5])]


def test_a_measure_that_was_never_computed_is_pointed_out(zoo, caplog):
    assert zoo.query("triples-over", {"measure": "pmi"}).is_empty()
    assert "No triple has a score named 'pmi'" in caplog.text


def test_the_manual_lists_every_query_and_its_recipes_give_rows(workspace):
    fill(workspace.store, [*TRIPLES, ("dog", "is_a", "animal", 18.0, "valid", False)])
    with workspace.store.writing() as graph:
        graph.put("triples", graph.read("triples").with_columns(pmi=pl.col("webp") / 4))
    page = (Path(__file__).parents[2] / "docs/graph.md").read_text()
    assert all(f"| `{name}` |" in page for name in named_queries())
    recipes = re.findall(r"```cypher\n(.*?)```", page, re.DOTALL)
    assert [workspace.query(recipe).height for recipe in recipes] == [4, 1, 8, 3, 2]
