import json
import threading
from contextlib import closing

import httpx
import pytest

from kg.jobs.count_sources import Service
from tests.servers.fixtures import remote, tool  # noqa: F401
from tests.servers.standins import Library, Reply, Wiki

ROSE = {"subject": "rose", "relation": "is_a", "object": "flower"}
PUMP = {"subject": "pump", "relation": "is_a", "object": "machine"}
ENGINE = {"subject": "engine", "relation": "is_a", "object": "flower"}


def get(api, path, **parameters):
    response = api.get(f"/api/{path}", params=parameters)
    assert response.status_code == 200, response.text
    return response.json()


def judge(api, statement, value, rater="ana", **more):
    response = api.post("/api/judgments", json={**statement, "value": value, "rater": rater, **more})
    assert response.status_code == 200, response.text


def column(rows, name):
    return [row[name] for row in rows]


@pytest.mark.parametrize(
    "options",
    [{}, {"status": "valid"}, {"source": "found.csv"}, {"measure": "webp"}, {"measure": "webp", "theta": 1}],
)
def test_triples_are_those_of_the_command(api, garden, options):
    garden.judge(*ENGINE.values(), 2)
    rows = get(api, "triples", **options)
    assert rows
    assert rows == json.loads(garden.triples(**options).write_json())


def test_triples_are_filtered_and_paged(api):
    assert column(get(api, "triples", relation="has part"), "subject") == ["petal"]
    assert column(get(api, "triples", search="ROS"), "subject") == ["petal", "rose"]
    assert get(api, "triples", search=".*") == []
    page = api.get("/api/triples?offset=1&limit=2")
    assert (column(page.json(), "subject"), page.headers["x-total-count"]) == (["flower", "petal"], "6")


def test_answers_follow_later_commits_and_judgments(api, garden, tmp_path):
    assert get(api, "triples", status="unchecked") == []
    (tmp_path / "more.csv").write_text("subject,relation,object\nmill,is_a,machine\n")
    garden.load(tmp_path / "more.csv")
    assert column(get(api, "triples", status="unchecked"), "subject") == ["mill"]
    judge(api, ROSE, 0)
    assert column(get(api, "triples", status="invalid"), "subject") == ["rose"]
    judge(api, ROSE, None)
    assert column(get(api, "triples", status="valid"), "subject") == ["pump", "rose"]


def test_the_tree_is_walked_and_searched(api):
    roots = get(api, "concepts")
    assert [(row["label"], row["children"]) for row in roots] == [("plant", 2), ("machine", 0)]
    assert column(get(api, "concepts", parent=roots[0]["uri"]), "label") == ["flower", "vine"]
    assert column(get(api, "concepts", search="flow"), "match") == ["flower", "queen of flowers"]
    for text in ("Flowers Queen", "roseira-cha", "http://example.org/Rose"):
        assert column(get(api, "concepts", search=text), "label") == ["Rose"]


def test_a_concept_is_found_by_iri_or_label_and_any_term_has_a_page(api):
    rose = get(api, "concept", term="http://example.org/Rose")
    assert rose == get(api, "concept", term="Queen of flowers")
    assert column(rose["path"], "label") == ["plant", "flower"]
    assert column(rose["labels"], "text") == ["Rose", "queen of flowers", "roseira-chá"]
    assert column(rose["triples"], "subject") == ["rose", "petal"]
    pump = get(api, "concept", term="Pump")
    assert (pump["uri"], column(pump["triples"], "object")) == (None, ["machine"])


def test_the_topmost_cycle_and_listed_seeds_are_roots(connect, workspace, tmp_path):
    links = ["Hen Egg", "Egg Hen", "Yolk Egg", "Yolk Ball", "Ball Yolk"]
    below = "<urn:x:{}> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <urn:x:{}> .\n"
    (tmp_path / "cycle.ttl").write_text("".join(below.format(*link.split()) for link in links))
    (tmp_path / "seeds.txt").write_text("nest box\n")
    workspace.load(tmp_path / "cycle.ttl")
    workspace.load(tmp_path / "seeds.txt", kind="seeds")
    api = connect(workspace)
    assert column(get(api, "concepts"), "uri") == ["urn:x:Egg", "urn:x:Hen", None]
    assert column(get(api, "concept", term="urn:x:Ball")["path"], "uri") == ["urn:x:Egg", "urn:x:Yolk"]


def test_the_histogram_counts_what_passes_and_measures_it_against_judgments(api):
    assert get(api, "histogram")["at"] == {"theta": 1, "passing": 2, "precision": None, "recall": None}
    for statement, value in ((ROSE, 2), (PUMP, 0), (ENGINE, 2), ({**ROSE, "subject": "vine"}, 2)):
        judge(api, statement, value)
    found = get(api, "histogram")
    assert (found["judged"], found["at"]["precision"], found["at"]["recall"]) == (3, 0.5, 0.5)
    assert found["steps"][-1]["passing"] == 0
    for step in found["steps"][::10]:
        assert step["passing"] == len(get(api, "triples", theta=step["theta"]))


def test_related_terms_are_those_of_the_command_stored_or_not(api, garden):
    for term, method, top in (("rose", "second", 1), ("rose", "fused", 10), ("engine", "second", 10)):
        rows = get(api, "related", term=term, method=method, top=top)
        assert column(rows, "term") == garden.related(term, method=method, top=top)["term"].to_list() != []
    judge(api, {"subject": "rose", "relation": "RELATED", "object": "vine"}, 2)
    assert get(api, "related", term="rose", method="second", top=1)[0]["judgment"] == 2


def test_a_request_never_starts_the_parser(connect, workspace, tmp_path):
    (tmp_path / "text.txt").write_text("Flowers such as roses grow here.")
    workspace.load(tmp_path / "text.txt")
    response = connect(workspace).get("/api/related?term=rose")
    assert (response.status_code, "kg thesaurus" in response.text) == (404, True)


def test_evidence_has_the_terms_apart_from_their_sentences(api):
    sentence = get(api, "explain", **ROSE)["sentences"][0]
    assert (sentence["first"], sentence["between"], sentence["second"]) == ("Flowers", " such as ", "roses")
    assert column(get(api, "concordance", term="rose", limit=2), "match") == ["roses", "roses"]


def test_quick_evidence_tells_the_terms_apart_with_or_without_a_pattern(api):
    def quoted(subject, object):
        found = get(api, "evidence", subject=subject, relation="is_a", object=object)
        parts = ("first", "second", "subject_first", "relation", "reversed")
        return bool(found["triple"]), *map(found["sentences"][0].get, parts)

    assert quoted("rose", "flower") == (True, "Flowers", "roses", False, "is_a", False)
    assert quoted("flower", "rose") == (False, "Flowers", "roses", True, "is_a", True)
    assert quoted("sweet pea", "gardener") == (False, "gardeners", "sweet peas", False, None, None)
    assert get(api, "evidence", subject="sweet pea", relation="is_a", object="pea")["sentences"] == []


def test_a_batch_is_scored_in_order_and_not_stored(api, garden):
    before = garden.store.revision()
    batch = [
        {**ROSE, "subject": "Tulip"},
        ENGINE,
        {"subject": "machine", "relation": "hyponym", "object": "mill"},
    ]
    rows = api.post("/api/score", json={"triples": batch, "measures": ["webp"], "theta": 1}).json()
    assert column(rows, "subject") == ["tulip", "engine", "mill"]
    assert column(rows, "status") == ["valid", "unknown", "valid"]
    assert api.post("/api/score", json={"triples": []}).json() == []
    assert garden.store.revision() == before


def test_no_request_chooses_where_to_count(api):
    assert get(api, "explain", **ROSE, counts="nowhere")["counts"] == "the corpus"
    assert api.post("/api/score", json={"triples": [ROSE], "counts": "nowhere"}).status_code == 422


def test_a_batch_follows_the_workspaces_measure_and_theta(api):
    (row,) = api.post("/api/score", json={"triples": [ROSE]}).json()
    assert (row["measure"], row["theta"], row["status"]) == ("webp", 1, "valid")


@pytest.mark.parametrize("fault", ["hangs", "fails"])
def test_a_count_service_that_hangs_or_fails_gives_503_in_time(api, garden, fault):
    released = threading.Event()
    with closing(Wiki(Library(["Flowers such as roses grow here."]))) as wiki:
        garden.validate("webp", counts=Service(wiki.address, remember=True))
        assert api.post("/api/score", json={"triples": [ROSE]}).status_code == 200
        api.app.state.timeout = 0.5

        def answer(request):
            if "fern" in request.fields.get("srsearch", ""):
                released.wait(30 if fault == "hangs" else 0)
                return Reply("broken", 500)

        wiki.fault, fern = answer, {**ROSE, "subject": "fern"}
        responses = [api.post("/api/score", json={"triples": [fern]}), api.get("/api/explain", params=fern)]
        released.set()
    assert [response.status_code for response in responses] == [503, 503]
    assert "time limit" in responses[0].text


def test_a_quotation_of_several_passages_is_shown_as_several(connect, estate, give_verdict):
    give_verdict(estate, "whale", evidence="They breathe air, as we do.\n\nTrees such as oaks grow here.")
    found = get(connect(estate), "grounds", id=estate.triples().filter(subject="whale")["id"].item())
    assert column(found["passages"], "text") == [
        "They breathe air, as we do.",
        "Trees such as oaks grow here.",
    ]
    assert found["passages"][0]["before"].endswith("whales are fish. ")


def test_several_judgments_are_recorded_together_or_not_at_all(api, garden):
    good = {**ROSE, "value": 2, "rater": "ana"}
    assert (
        api.post("/api/judgments/batch", json={"judgments": [good, good | {"value": 3}]}).status_code == 400
    )
    assert garden.judgments().is_empty()
    assert len(api.post("/api/judgments/batch", json={"judgments": [good, good | PUMP]}).json()) == 2


def test_a_queue_starts_at_a_given_question_even_if_it_is_judged(api):
    ids = column(rows := get(api, "review/triples", rater="ana"), "id")
    for row in rows[2:4]:
        judge(api, {part: row[part] for part in ROSE}, 0)
    rest = get(api, "review/triples", rater="ana", start=ids[2])
    assert [(row["id"], row["value"]) for row in rest] == [(ids[2], 0), (ids[4], None), (ids[5], None)]


def test_only_named_queries_run(api):
    assert "ancestors" in column(get(api, "queries"), "name")
    judge(api, {"subject": "flower", "relation": "is_a", "object": "plant"}, 2)
    assert column(get(api, "queries/ancestors", term="rose"), "term") == ["flower", "plant"]
    assert api.get("/api/queries/MATCH (n) RETURN n").status_code == 400


def test_each_rater_has_a_queue_and_blind_ones_show_no_scores(api):
    first, *rest = get(api, "review/triples", rater="ana")
    assert "score" in first
    judge(api, {part: first[part] for part in ROSE}, 1)
    assert get(api, "review/triples", rater="ana") == rest
    assert len(get(api, "review/triples", rater="ben")) == 6
    assert column(get(api, "judgments", rater="Ana"), "value") == [1]
    assert column(get(api, "judgments", **{part: first[part].title() for part in ROSE}), "rater") == ["ana"]
    for kind in ("triples", "suggestions", "related"):
        (row, *_) = get(api, f"review/{kind}", rater="ben", blind=True)
        assert not {"score", "status", "measure", "methods"} & row.keys()


def test_the_best_can_be_reviewed_first(api):
    scores = column(get(api, "review/triples", rater="ana", order="best"), "score")
    assert scores[0] > 0
    assert scores == sorted(scores, key=lambda score: -1 if score is None else score, reverse=True)


@pytest.mark.parametrize(
    ("path", "status", "named"),
    [
        ("triples?status=good", 400, "valid, invalid"),
        ("triples?measure=pmi", 400, "kg score"),
        ("triples?theta=nan", 400, "outside the range"),
        ("triples?limit=-1", 422, "limit"),
        ("histogram?theta=inf", 400, "outside the range"),
        ("explain?subject=rose", 422, "relation"),
        ("concordance?term=" + "a" * 2001, 422, "2000"),
        ("related?term=submarine", 404, "not in the corpus"),
        ("related?term=rose&method=fourth", 400, "fused"),
        ("judgments?subject=rose", 400, "together"),
        ("review/related?rater=ana&seed=fence", 404, "no related terms"),
        ("grounds?id=none", 404, "No triple"),
        ("export/pdf", 400, "turtle"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_named(api, path, status, named):
    response = api.get(f"/api/{path}")
    assert (response.status_code, named in response.json()["detail"]) == (status, True)


@pytest.mark.parametrize(
    "change", [{"value": 3}, {"value": True}, {"rater": " "}, {"rank": 1}, {"object": "\ud800"}]
)
def test_a_faulty_judgment_is_not_recorded(api, garden, change):
    body = json.dumps({**ROSE, "value": 2, "rater": "ana", **change})
    response = api.post("/api/judgments", content=body, headers={"content-type": "application/json"})
    assert response.status_code in (400, 422)
    assert garden.judgments().is_empty()


def test_an_empty_workspace_answers_every_route_and_stays_empty(connect, workspace):
    api = connect(workspace)
    given = {**ROSE, "term": "rose", "rater": "ana", "id": "none"}
    paths = get(api, "openapi.json")["paths"]
    for path in (path for path in paths if "get" in paths[path] and "{name}" not in path):
        response = api.get(path.format(kind="triples", format="turtle"), params=given)
        assert response.status_code in (200, 400, 404), path
    assert not workspace.path.exists()


def test_a_confirmed_judgment_survives_a_running_writer_and_a_kill(serve, garden):
    with serve() as kg, garden.state.writing() as change:
        change.graph.put("triples", change.graph.read("triples").reverse())
        with httpx.Client(base_url=kg.origin, headers={"authorization": f"Bearer {kg.key}"}) as api:
            judge(api, ENGINE, 2)
        kg.kill()
    garden.validate("webp", 2)
    assert garden.triples().filter(subject="engine")["status", "judgment"].rows() == [("valid", 2)]


def test_the_same_answers_come_from_neo4j(api, connect, plant_garden, remote, serve):  # noqa: F811
    other = connect(plant_garden(remote))
    for client in (api, other):
        judge(client, ENGINE, 0)
    for path in (
        "triples",
        "concepts?search=ros",
        "concept?term=rose",
        "review/related?rater=ana",
    ):
        assert other.get(f"/api/{path}").json() == api.get(f"/api/{path}").json()
    there, here = (client.get("/api/histogram").json() for client in (other, api))
    assert f"--neo4j {remote.neo4j}" in there.pop("command") and "--neo4j" not in here.pop("command")
    assert there == here
    with serve("--neo4j", remote.neo4j) as kg:
        assert f"Bolt: use the Neo4j server, at {remote.neo4j}" in kg.printed
        status = httpx.get(
            f"{kg.origin}/api/status", headers={"authorization": f"Bearer {kg.key}"}, timeout=60
        )
        assert status.json()["invalid"] == 1
