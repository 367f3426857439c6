import networkx as nx
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import InputError
from kg.scoring.hierarchy import redundant, with_cycles

EDGES = st.sets(st.tuples(*[st.sampled_from("abcdefgh")] * 2), max_size=16)
HEADER = """@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


def frame(edges):
    return pl.DataFrame(sorted(edges), {"child": pl.String, "parent": pl.String}, orient="row")


def checked(workspace, tmp_path, ontology="", triples="", text=""):
    contents = {
        "o.ttl": ontology and HEADER + ontology,
        "t.csv": triples and f"subject,relation,object\n{triples}",
    }
    for name, content in {**contents, "text.txt": text}.items():
        if content:
            (tmp_path / name).write_text(content)
            workspace.load(tmp_path / name)
    return workspace.check().rows()


def assert_reduced_as_networkx_does(edges):
    graph = nx.DiGraph(edges)
    found = redundant(frame(edges)).rows()
    assert {row[:2] for row in found} == set(edges) - set(nx.transitive_reduction(graph).edges)
    assert all(via != p and graph.has_edge(c, via) and nx.has_path(graph, via, p) for c, p, via in found)


@given(EDGES)
def test_an_edge_is_on_a_cycle_when_its_parent_leads_back(edges):
    graph = nx.DiGraph(edges)
    for child, parent, cycle in with_cycles(frame(edges)).rows():
        assert (cycle is not None) == nx.has_path(graph, parent, child)


@given(EDGES)
def test_redundant_edges_are_those_outside_the_transitive_reduction(edges):
    assert_reduced_as_networkx_does({edge for edge in edges if edge[0] < edge[1]})


def test_redundant_edges_are_found_across_batches_of_ancestors():
    random = np.random.default_rng(0)
    assert_reduced_as_networkx_does(
        {(str(n), str(p)) for n in range(1, 3000) for p in random.integers(n, size=3)}
    )


def test_a_hierarchy_may_be_100_000_deep():
    chain = [(str(n), str(n + 1)) for n in range(100_000)]
    assert redundant(frame([*chain, ("0", "100000")])).rows() == [("0", "100000", "1")]
    assert with_cycles(frame([*chain, ("100000", "0")]))["cycle"].null_count() == 0


def test_a_cycle_may_run_through_the_ontology_and_a_table(workspace, tmp_path):
    ontology = ":Ash rdfs:subClassOf :Tree . :Tree rdfs:subClassOf :Wood ."
    assert checked(workspace, tmp_path, ontology, "wood,is_a,ash") == [
        ("cycle", "ash", "tree", "is_a: ash → tree → wood → ash")
    ]
    workspace.judge("wood", "is_a", "ash", 0)
    assert workspace.check().is_empty()


def test_both_ways_is_a_fault_only_where_direction_matters(workspace, tmp_path):
    triples = "".join(f"a,{r},b\nb,{r},a\n" for r in ("part_of", "synonym", "likes"))
    assert checked(workspace, tmp_path, triples=triples) == [
        ("both_ways", "a", "b", "part_of is asserted in both directions")
    ]


def test_an_unchecked_triple_never_makes_the_ontologys_edge_redundant(workspace, tmp_path):
    ontology = ":Ash rdfs:subClassOf :Tree, :Plant, :Fuel . :Tree rdfs:subClassOf :Plant ."
    assert checked(workspace, tmp_path, ontology, "tree,is_a,fuel") == [
        ("redundant", "ash", "plant", "is_a already follows through tree")
    ]


def test_a_shared_label_is_reported_and_makes_no_false_cycle(workspace, tmp_path):
    ontology = """:a rdfs:label "bed" ; rdfs:subClassOf :Plot .
    :Plot rdfs:subClassOf :b . :b rdfs:label "Bed" .
    :c a owl:Class ; rdfs:label "plot" ; owl:deprecated true ."""
    assert checked(workspace, tmp_path, ontology) == [
        ("shared_label", "bed", None, "labels http://example.org/a, http://example.org/b")
    ]


def test_any_label_in_either_number_is_a_mention(workspace, tmp_path):
    ontology = ':Hoe a owl:Class . :Rake a owl:Class . :Barrow a owl:Class ; skos:altLabel "hand cart" .'
    found = checked(workspace, tmp_path, ontology, text="Put the hoes in the hand cart.")
    assert [row[:2] for row in found] == [("unmentioned", "rake")]


def test_the_command_fails_only_when_asked(workspace, tmp_path, run):
    checked(workspace, tmp_path, triples="a,is_a,b\nb,is_a,a")
    assert run("check", "--format", "json").rows()[0]["check"] == "both_ways"
    run("check", "--only", "both_ways", "--fail", status=1)
    with pytest.raises(InputError, match="Did you mean 'cycle'"):
        workspace.check(["cycles"])
