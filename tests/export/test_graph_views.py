import pytest
from rdflib import Graph

from kg import Workspace
from kg.errors import InputError
from tests.small_graph import EX, csv_server, fill, judge


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("zoo")) as workspace:
        fill(workspace.store)
        judge(workspace.store, "bat", "is_a", "mammal", 2)
        yield workspace


def test_sparql_sees_scores_and_verdicts(zoo):
    query = """SELECT ?s ?o ?webp { ?t a kg:Triple; kg:subject/kg:name ?s; kg:object/kg:name ?o; kg:webp ?webp
               FILTER (?webp > 25) } ORDER BY ?s"""
    assert zoo.sparql(query).rows() == [("dog", "mammal", 40.0), ("mammal", "animal", 30.0)]
    query = "SELECT * { ?t kg:judgment ?judgment; kg:valid ?valid; kg:subject/kg:name ?a; kg:source ?b }"
    assert zoo.sparql(query).drop("t").rows() == [(2, True, "bat", "notes.tsv")]


def test_concepts_use_the_standard_vocabulary(zoo):
    query = f"SELECT ?label {{ <{EX}Dog> rdfs:subClassOf+/rdfs:label ?label }} ORDER BY ?label"
    assert zoo.sparql(query)["label"].to_list() == ["Animal", "Mammal"]
    assert zoo.sparql('SELECT ?c { ?c skos:altLabel "cão"@pt }').rows() == [(f"{EX}Dog",)]


def test_every_form_of_query_gives_rows(zoo):
    assert zoo.sparql('ASK { ?t kg:status "invalid" }').to_dicts() == [{"answer": True}]
    built = zoo.sparql('CONSTRUCT { ?c rdfs:label "x" } { ?c rdfs:label "Dog" }')
    assert built.rows() == [(f"{EX}Dog", "http://www.w3.org/2000/01/rdf-schema#label", "x")]
    assert zoo.sparql(f"DESCRIBE <{EX}Cat>").height > 3
    assert zoo.sparql("SELECT ?a ?b { ?a kg:nothing ?b }").shape == (0, 2)
    assert zoo.sparql("SELECT (1/2 AS ?half) (0 AS ?zero) ?unbound {}").rows() == [(0.5, 0, None)]


def test_the_copy_has_the_statements_that_sparql_sees_and_survives_turtle(zoo):
    graph = zoo.to_rdflib()
    assert len(graph) == zoo.sparql("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }").item()
    assert set(Graph().parse(data=graph.serialize(format="turtle"))) == set(graph)


def test_sparql_never_writes_or_fetches(zoo):
    with csv_server() as (url, requests):
        for query, message in [
            (f"SELECT * {{ SERVICE <{url}> {{ ?s ?p ?o }} }}", "SERVICE"),
            (
                f"ASK {{ FILTER EXISTS {{ {{ SELECT * {{ service silent <{url}> {{ ?s ?p ?o }} }} }} }} }}",
                "SERVICE",
            ),
            (f"SELECT * FROM <{url}> {{ ?s ?p ?o }}", "FROM"),
            (f"SELECT * FROM NAMED <{url}> {{ ?s ?p ?o }}", "FROM"),
            (f"LOAD <{url}>", "read-only"),
            ("DELETE WHERE { ?s ?p ?o }", "read-only"),
        ]:
            with pytest.raises(InputError, match=message):
                zoo.sparql(query)
    assert not requests


@pytest.mark.parametrize(
    ("query", "message"), [("SELECT ?s {", "line:1"), ("ASK { ?s nope:p ?o }", "nope"), ("", "not valid")]
)
def test_faulty_sparql_says_why(zoo, query, message):
    with pytest.raises(InputError, match=message):
        zoo.sparql(query)


def test_networkx_has_every_node_and_edge_with_its_properties(zoo):
    graph = zoo.to_networkx()
    assert graph.nodes[f"{EX}Dog"]["type"] == "Concept"
    assert graph.nodes["en:dog"]["name"] == "dog"
    assert graph[f"{EX}Dog"][f"{EX}Mammal"][0] == {"type": "SUBCLASS_OF"}
    assert graph["en:bat"]["en:mammal"][0]["status"] == "valid"
    assert "status" not in graph["en:1984"]["en:year"][0]
    assert graph.number_of_edges() == 4 + 9 + 8 + 8


def test_an_empty_workspace_gives_empty_views(workspace):
    assert len(workspace.to_rdflib()) == len(workspace.to_networkx()) == 0


def test_a_runaway_query_is_stopped(zoo):
    with pytest.raises(InputError, match="reached its time limit"):
        zoo.sparql("SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }", timeout=0.2)


def test_indexed_look_ups_give_what_a_plain_graph_does(zoo):
    query = "SELECT ?s ?p ?t { ?s ?p ?o . ?t ?q ?o FILTER isIRI(?o) }"
    assert sorted(zoo.sparql(query).rows()) == sorted(
        tuple(map(str, row)) for row in zoo.to_rdflib().query(query)
    )
