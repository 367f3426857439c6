"""What kg makes of each kind of reply."""

import json
from contextlib import closing, contextmanager
from email.utils import formatdate
from pathlib import Path
from time import time

import pytest

from kg.progress import Reporter
from kg.scoring.remote.address import parse_address
from kg.scoring.remote.connection import Connection, Unanswered
from kg.scoring.remote.services import ENGINES, request_rules
from tests.servers.standins import Reply, StandIn

CASES = json.loads((Path(__file__).parents[2] / "cases/count-replies.json").read_text())
SEVEN = {
    "mediawiki": {"query": {"searchinfo": {"totalhits": 7}}},
    "infini-gram": {"count": 7, "approx": False},
    "opensearch": {"hits": {"total": {"value": 7, "relation": "eq"}}},
}


@pytest.fixture
def serving(tmp_path, pauses):
    @contextmanager
    def serve(kind, *replies, options=""):
        """An engine whose service gives `replies`, and from then on counts 7."""
        queue = list(replies)
        with closing(StandIn()) as server:
            server.fault = lambda request: queue.pop(0) if queue else Reply(SEVEN[kind])
            address = parse_address(f"{kind}:{server.origin}/api.php{options}", "en")
            with closing(
                Connection(tmp_path / "cache.sqlite", request_rules(address, None), None, Reporter())
            ) as connection:
                yield ENGINES[kind](address, connection), server

    return serve


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_each_recorded_case_is_handled_as_expected_and_never_cached(case, serving, pauses):
    with serving(case["service"], Reply(case["body"], case["status"], case.get("headers"))) as (
        engine,
        server,
    ):
        if case["expect"] == "retry":
            assert engine.count(["dill"]) == 7
            assert pauses == [int(case["headers"]["Retry-After"])]
        else:
            reason = "not a count|shards answered" if case["expect"] == "unknown" else case["expect"]
            with pytest.raises(Unanswered, match=reason):
                engine.count(["dill"])
        assert engine.count(["dill"]) == engine.count(["dill"]) == 7
        assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("kind", "reply"),
    [
        ("mediawiki", Reply("<html>Sign in to this network</html>")),
        ("mediawiki", Reply({"query": {"searchinfo": {}}})),
        ("mediawiki", Reply({**SEVEN["mediawiki"], "warnings": {"search": {"warnings": "timed out"}}})),
        ("mediawiki", Reply({"error": {"code": "cirrussearch-query-too-long"}})),
        ("infini-gram", Reply({"count": -1})),
        ("infini-gram", Reply({"count": "7"})),
        ("infini-gram", Reply({"count": 10**30})),
        ("infini-gram", Reply({"count": 7}, 204)),
        ("infini-gram", Reply([7])),
        ("opensearch", Reply({**SEVEN["opensearch"], "timed_out": True})),
        ("opensearch", Reply({"error": {"root_cause": [{"type": "parsing_exception"}]}, "status": 400}, 400)),
    ],
)
def test_a_reply_with_no_whole_count_is_neither_a_zero_nor_kept(kind, reply, serving):
    with serving(kind, reply) as (engine, _):
        with pytest.raises(Unanswered):
            engine.count(["dill"])
        assert engine.count(["dill"]) == 7


CRASHES = [
    ("infini-gram", Reply({"error": "[Flask] Internal server error. Please try again later."}, 500)),
    ("mediawiki", Reply({"error": {"code": "cirrussearch-backend-error"}})),
    ("mediawiki", Reply({"error": {"code": "internal_api_error_DBConnectionError"}})),
    ("mediawiki", Reply(SEVEN["mediawiki"], 500)),
    ("opensearch", Reply("<html>Internal Server Error</html>", 500)),
]


@pytest.mark.parametrize(("kind", "fault"), [*CRASHES, ("mediawiki", Reply("", 503))])
def test_a_passing_fault_is_retried_and_for_longer_once_the_service_has_answered(kind, fault, serving):
    with serving(kind, fault, Reply(SEVEN[kind]), *[fault] * 6) as (engine, server):
        assert engine.count(["dill"]) == engine.count(["basil"]) == 7
        assert len(server.requests) == 9


@pytest.mark.parametrize(("kind", "crash"), CRASHES)
def test_a_question_that_always_crashes_the_service_fails_alone(kind, crash, serving):
    with serving(kind, *[crash] * 4) as (engine, _):
        with pytest.raises(Unanswered):
            engine.count(["dill"])
        assert engine.count(["basil"]) == 7


def test_retry_after_may_be_a_date(serving, pauses):
    later = {"Retry-After": formatdate(time() + 300, usegmt=True)}
    with serving("mediawiki", Reply("", 429, later)) as (engine, _):
        assert engine.count(["dill"]) == 7
    assert len(pauses) == 1 and 100 < pauses[0] <= 300


@pytest.mark.parametrize(
    ("replies", "reason", "waits"),
    [
        ([Reply("", 429, {"Retry-After": "3600"})], "a pause of 60 minutes", []),
        ([Reply("", 429)] * 4, "HTTP 429, 4 times in a row", [15, 30, 60]),
        ([Reply("", 503)] * 4, "HTTP 503, 4 times in a row", [1, 2, 4]),
        ([Reply("", 401)], "check the credentials", []),
    ],
)
def test_a_service_that_keeps_refusing_is_left_alone(replies, reason, waits, serving, pauses):
    with serving("mediawiki", *replies) as (engine, server):
        for term in ("dill", "basil"):
            with pytest.raises(Unanswered, match=reason):
                engine.count([term])
        assert (len(server.requests), pauses) == (len(replies), waits)


def test_ten_errors_in_a_row_end_the_asking(serving):
    with serving("infini-gram", *[Reply({"error": "broken"}, 400)] * 20) as (engine, server):
        for number in range(20):
            with pytest.raises(Unanswered, match="broken"):
                engine.count([f"term {number}"])
        assert len(server.requests) == 10


def test_requests_are_paced_and_cached_replies_are_not(serving, pauses):
    with serving("mediawiki", options="?rate=1") as (engine, _):
        for term in ("dill", "basil", "dill", "basil"):
            engine.count([term])
    assert len(pauses) == 1 and 30 < pauses[0] <= 60


def test_no_redirect_is_followed(serving):
    with closing(StandIn()) as elsewhere:
        moved = Reply("", 307, {"Location": f"{elsewhere.origin}/api.php"})
        with serving("opensearch", moved) as (engine, _), pytest.raises(Unanswered, match="no redirect"):
            engine.count(["dill"])
        assert not elsewhere.requests
