import socket

import pytest

from kg.web.guard import MAX_BODY

JUDGMENT = {"subject": "rose", "relation": "is_a", "object": "flower", "value": 2, "rater": "ana"}


@pytest.mark.parametrize("token", ["", "Bearer", "Bearer wrong", "Basic a2c6"])
def test_every_route_needs_the_password(api, token):
    paths = api.get("/api/openapi.json").json()["paths"]
    for path, methods in {**paths, "/api/session": ["post"]}.items():
        for method in methods:
            assert api.request(method, path, headers={"authorization": token}).status_code == 401, path


def test_the_password_buys_a_key_that_works_on_this_server_alone(api, connect, garden):
    headers = {"authorization": f"Bearer {api.post('/api/session').json()['key']}"}
    assert api.get("/api/status", headers=headers).status_code == 200
    assert connect(garden).get("/api/status", headers=headers).status_code == 401


def test_health_needs_nothing_and_tells_nothing(api):
    assert api.get("/health", headers={"authorization": "", "host": "balancer.test"}).text == "ok"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9000", 200),  # a container's published port
        ("[::1]:8000", 200),
        ("KG:8000", 200),
        ("other.test:8000", 403),
        ("localhost.other.test", 403),
        ("", 403),
    ],
)
def test_only_known_host_names_are_answered(connect, garden, host, status):
    api = connect(garden, ["kg"])
    assert {api.get(path, headers={"host": host}).status_code for path in ("/", "/api/status")} == {status}


@pytest.mark.parametrize("origin", ["http://other.test", "http://127.0.0.1:8001", "null"])
def test_another_origin_can_neither_read_nor_post(api, garden, origin):
    for method in ("GET", "POST", "OPTIONS"):
        response = api.request(method, "/api/judgments", json=JUDGMENT, headers={"origin": origin})
        assert response.status_code == 403
        assert "access-control-allow-origin" not in response.headers
    assert garden.judgments().is_empty()
    assert api.post("/api/judgments", json=JUDGMENT, headers={"origin": "http://127.0.0.1:8000"}).is_success


def test_what_is_too_large_is_refused(api):
    headers = {"content-type": "application/json"}
    assert api.post("/api/score", content=b" " * (MAX_BODY + 1), headers=headers).status_code == 413
    assert api.post("/api/score", content=iter([b" " * MAX_BODY, b" "]), headers=headers).status_code == 413
    assert api.post("/api/score", content=b"[" * 100_000, headers=headers).status_code == 400
    assert api.get("/api/triples", params={"search": "a" * 40_000}).status_code == 414
    response = api.post("/api/score", json={"triples": [JUDGMENT] * 10_001})
    assert (response.status_code, "at most 10000" in response.text, len(response.text) < 200) == (
        422,
        True,
        True,
    )


def test_a_chosen_password_is_never_printed_and_the_server_is_on_loopback(serve):
    with serve() as kg:
        assert "pässword" not in kg.printed
        assert kg.origin.startswith("http://127.0.0.1:")
        kg.terminate()
        assert kg.wait(60) == 0


def test_a_taken_port_is_explained(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in run("serve", "--port", taken.getsockname()[1], status=1).stderr
