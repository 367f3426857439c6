"""Scoring a workspace against the stand-ins."""

import math
import re
from base64 import b64encode

import polars as pl
import pytest

from kg.errors import InputError, ServiceError, StoreError
from kg.jobs.count_sources import Service
from kg.scoring.measures import MEASURES
from tests.servers.standins import Library, Reply

VERDICTS = {
    "dill": "valid",
    "basil": "valid",
    "tree": "invalid",
    "pepper": "unknown",
    "unicorn": "unknown",
    "wheel": "valid",
    "new york": "valid",
}


def column(workspace, name):
    return dict(workspace.triples().select("subject", name).rows())


def hits(workspace, triple, counts):
    (patterns,) = workspace.explain(*triple, counts=counts)["patterns"]
    return {hit["pattern"]: (hit["a"], hit["b"], hit["ab"]) for hit in patterns}


def assessed(workspace, counts, *subjects, measure="webp"):
    triples = pl.DataFrame({"subject": subjects, "relation": "is_a", "object": "herb"})
    return workspace.assess(triples, [measure], counts=counts)


@pytest.fixture(params=["wiki", "infinigram"])
def service(request):
    return request.getfixturevalue(request.param)


def test_triples_are_validated_with_no_corpus_and_a_second_run_asks_nothing(loaded, service):
    loaded.validate("webp", 16, counts=service.address)
    assert column(loaded, "status") == VERDICTS
    assert column(loaded, "reason")["unicorn"] == f'"unicorn" is not in {service.address}'
    assert column(loaded, "webp")["unicorn"] is None
    assert len(set(service.queries)) == len(service.queries)
    first, asked = loaded.triples(), len(service.requests)
    loaded.validate("webp", 16, counts=service.address, rescore=True)
    loaded.score("webj", "nws_best", counts=service.address)
    assert len(service.requests) == asked
    assert loaded.triples().select(first.columns).equals(first)
    assert not loaded.reporter.warnings


def test_a_wiki_counts_articles_and_the_source_is_recorded(loaded, wiki):
    found = hits(loaded, ("dill", "is_a", "herb"), wiki.address)
    assert found == {"Y such as X": (1, 2, 1), "X is a|an Y": (1, 2, 1), "X and other Y": (1, 1, 1)}
    loaded.score("webp", "webp_mean", counts=wiki.address)
    half = 100 * math.log(47 / 2) / math.log(47)
    assert column(loaded, "webp")["dill"] == pytest.approx((100 + half) / 2)
    assert column(loaded, "webp_mean")["dill"] == pytest.approx((100 + 2 * half) / 8)
    record = loaded.store.snapshot().meta["scores"]["webp"]
    assert (record["source"], record["n"]) == (wiki.address, 47)


def test_infini_gram_counts_occurrences_exactly_even_where_it_would_sample(loaded, infinigram):
    infinigram.library = Library(
        ["herbs such as dill, herbs such as dills, herbs such as dill"] * 3 + ["a herb"]
    )
    infinigram.max_clause_freq = 2
    assert hits(loaded, ("dill", "is_a", "herb"), infinigram.address) == {"Y such as X": (9, 9, 9)}


def test_screening_finds_what_asking_for_every_pattern_would(loaded, wiki):
    sentences = ["herbs such as dill", "herbs including dill", "herbs like dill", "dill and other herbs"]
    sentences += ["dill or other herb", "dill is a herb", "dills are herbs", "dill is a type of herb"]
    for chosen in (0b1, 0b10000000, 0b10100110, 0b11111111):
        wanted = [place + 1 for place in range(8) if chosen >> place & 1]
        wiki.library = Library(["dill", "herb", *(sentences[n - 1] for n in wanted for _ in range(n))])
        found = hits(loaded, ("dill", "is_a", "herb"), f"mediawiki:{wiki.origin}/{chosen}/api.php")
        assert sorted(ab for _, _, ab in found.values()) == wanted


def test_a_triple_with_no_hits_costs_no_marginals(loaded, wiki):
    assert assessed(loaded, wiki.address, "pepper")["reason"].to_list() == ["no hits"]
    assert wiki.queries[:2] == ['"pepper"', '"herb"']
    assert all(
        "pepper" in phrase and "herb" in phrase for q in wiki.queries[2:] for phrase in q.split(" OR ")
    )
    assert len(wiki.queries) <= 6


def test_all_means_every_measure_that_the_service_can_supply(loaded, wiki, infinigram):
    scored = set(loaded.score("all", counts=wiki.address)["measure"])
    assert scored == {name for name, m in MEASURES.items() if m.needs in ("patterns", "pairs")}
    assert column(loaded, "webj_np")["dill"] == pytest.approx(1 / 3)
    assert loaded.store.snapshot().meta["scores"]["pmi"]["settings"]["unit"] == "document"
    for measure, service in (("lsa_t", wiki), ("webp_np", infinigram)):
        with pytest.raises(InputError, match=f"The measure {measure} cannot be computed from"):
            loaded.validate(measure, counts=service.address)
    assert not infinigram.requests


def test_terms_stay_text_in_a_wikis_query(loaded, wiki):
    odd = ['dill" OR "basil', "dil*", "insource:/dill/", "dill\\", '-dill"~2', "dill? (herb)", "x " * 90]
    wiki.library = Library([*odd, "herb"])
    assert assessed(loaded, wiki.address, *odd)["reason"].to_list() == ["no hits"] * len(odd)


def test_a_term_that_a_service_would_misread_is_not_scored(loaded, wiki, infinigram):
    for service, terms in ((wiki, ["c++", "WHO", "???"]), (infinigram, ["OR", "AND"])):
        rows = assessed(loaded, service.address, *terms)
        assert rows["reason"].str.contains("cannot search for").all() and rows["webp"].is_null().all()
        assert not any(service.queries)


def test_a_lower_bound_shows_that_a_term_occurs_but_is_not_scored(loaded, wiki):
    capped = Reply({"query": {"searchinfo": {"totalhits": 10_000, "approximate_totalhits": True}}})
    wiki.fault = lambda request: capped if request.fields.get("srsearch") == '"herb"' else None
    assert assessed(loaded, wiki.address, "dill")["status"].item() == "valid"
    row = assessed(loaded, wiki.address, "dill", measure="pmi").row(0, named=True)
    assert (row["pmi"], row["status"]) == (None, "unknown") and "at least 10000" in row["reason"]


def test_a_failed_look_up_keeps_the_earlier_score_and_is_tried_again(loaded, wiki, tmp_path):
    (tmp_path / "notes.txt").write_text("We grow herbs such as basil. Dill is a herb. The rest is lawn.")
    loaded.load(tmp_path / "notes.txt")
    loaded.validate("webp", 16)
    earlier = column(loaded, "webp")["basil"]
    wiki.fault = lambda request: Reply("", 500) if "basil" in request.fields.get("srsearch", "") else None
    loaded.validate("webp", 16, strict=True, counts=wiki.address)
    basil = loaded.triples().row(by_predicate=pl.col("subject") == "basil", named=True)
    assert (basil["webp"], basil["status"], basil["stale"]) == (earlier, "unknown", True)
    assert basil["reason"] == "look-up failed: HTTP 500"
    wiki.fault = lambda request: None
    loaded.validate("webp", 16, counts=wiki.address)
    assert column(loaded, "status") == VERDICTS and not loaded.triples()["stale"].any()


def test_a_limit_keeps_what_was_scored_and_later_runs_go_on_from_there(loaded, wiki):
    loaded.validate("webp", 16, counts=Service(wiki.address, max_requests=25))
    assert len(wiki.requests) == 25
    reasons = column(loaded, "reason").values()
    assert "look-up failed: stopped at --max-requests 25" in reasons
    assert any(reason.startswith("supported") for reason in reasons)
    assert "stopping at 25" in loaded.reporter.notices[-2] and "--max-requests" in loaded.reporter.warnings[0]
    loaded.validate("webp", 16, counts=wiki.address)
    assert column(loaded, "status") == VERDICTS and len(set(wiki.queries)) == len(wiki.queries)


def test_a_limit_of_zero_sends_nothing(loaded, wiki):
    with pytest.raises(ServiceError, match="--max-requests 0"):
        loaded.validate("webp", counts=Service(wiki.address, max_requests=0))
    assert not wiki.requests


def test_with_no_contact_wikimedia_is_asked_slowly_and_the_faster_way_is_named(
    loaded, wiki, pauses, monkeypatch
):
    monkeypatch.setattr("kg.scoring.remote.services._WIKIMEDIA", re.compile(r"127\.0\.0\.1"))
    loaded.validate("webp", 16, counts=wiki.address)
    assert column(loaded, "status") == VERDICTS
    assert len(pauses) == len(wiki.requests) - 1 and max(pauses) <= 6 < 2 * sum(pauses) / len(pauses)
    estimate, advice, _ = loaded.reporter.notices[-3:]
    assert "minutes, at 10 a minute" in estimate and "--contact" in advice
    few, many = map(int, re.search(r"about (\d+) to (\d+) requests", estimate).groups())
    assert few <= len(wiki.requests) <= many


def test_ctrl_c_loses_no_reply(loaded, wiki, monkeypatch):
    def interrupt(seconds):
        if len(wiki.requests) == 20:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("kg.scoring.remote.connection.sleep", interrupt)
        loaded.validate("webp", 16, counts=wiki.address)
    loaded.validate("webp", 16, counts=wiki.address)
    assert column(loaded, "status") == VERDICTS and len(set(wiki.queries)) == len(wiki.queries)


def test_a_service_that_dies_midway_leaves_what_was_scored(loaded, wiki, pauses):
    wiki.fault = lambda request: wiki.close() if len(wiki.requests) == 30 else None
    wiki._server.handle_error = lambda *request: None
    loaded.validate("webp", 16, counts=wiki.address)
    assert "look-up failed: no connection, 7 times in a row" in column(loaded, "reason").values()
    assert "valid" in column(loaded, "status").values() and pauses == [1, 2, 4, 8, 16, 32]


def test_a_service_that_is_down_changes_nothing(loaded, wiki, pauses):
    wiki.close()
    before = loaded.triples()
    with pytest.raises(ServiceError, match="no connection"):
        loaded.validate("webp", counts=Service(wiki.address, remember=True))
    assert loaded.triples().equals(before) and "counts" not in loaded.store.snapshot().meta


def test_offline_replays_the_cache_and_names_what_it_lacks(loaded, wiki):
    assessed(loaded, wiki.address, "dill")
    asked = len(wiki.requests)
    loaded.validate("webp", 16, counts=Service(wiki.address, offline=True))
    assert len(wiki.requests) == asked
    assert column(loaded, "status")["dill"] == "valid" and "--offline" in column(loaded, "reason")["basil"]


def test_terms_are_sent_only_to_a_service_that_is_named_or_remembered(loaded, wiki):
    loaded.score("webp", counts=wiki.address)
    assert loaded.explain("dill", "is_a", "herb", measure="webp")["counts"].item() != wiki.address
    loaded.score("webp", counts=Service(wiki.address, remember=True))
    assert loaded.explain("dill", "is_a", "herb", measure="webp")["counts"].item() == wiki.address
    loaded.score("webp", counts=Service("corpus", remember=True))
    assert f"`--counts {wiki.address}` restores them" in loaded.reporter.notices[-1]
    assert loaded.explain("dill", "is_a", "herb", measure="webp")["counts"].item() != wiki.address
    with pytest.raises(InputError, match="--remember needs --counts"):
        loaded.score("webp", counts=Service(remember=True))


def test_a_wiki_without_cirrussearch_and_an_unknown_index_are_refused(loaded, wiki, infinigram):
    wiki.extensions = ["Cite"]
    with pytest.raises(ServiceError, match="CirrusSearch"):
        loaded.validate(counts=wiki.address)
    with pytest.raises(ServiceError, match="Invalid index: v4_gone"):
        loaded.validate(counts=infinigram.address.replace("standin", "gone"))


def test_a_damaged_cache_is_named(loaded, wiki):
    loaded.validate(counts=wiki.address)
    (cache,) = loaded.path.glob("cache/counts/*.sqlite")
    cache.write_bytes(b"not a database" * 100)
    with pytest.raises(StoreError, match="delete it"):
        loaded.validate(counts=wiki.address)


def test_the_command_says_what_it_will_cost_and_stores_no_secret(loaded, wiki, run):
    def with_cookie(request):
        return Reply(wiki.answer(request).body, headers={"Set-Cookie": "session=crumbs"})

    wiki.fault = with_cookie
    address = wiki.address.replace("//", "//me:hunter2@")
    options = ["--counts", address, "--remember", "--contact", "me@example.org"]
    done = run("validate", "--measure", "webp", "--theta", 16, *options)
    assert f"7 triples to {wiki.address}: about" in done.stderr and "4 valid, 1 invalid" in done.stderr
    basic = b64encode(b"me:hunter2").decode()
    for request in wiki.requests:
        assert request.headers["Authorization"] == f"Basic {basic}"
        assert request.headers["User-Agent"].endswith(" (me@example.org)")
    kept = b"".join(path.read_bytes() for path in loaded.path.rglob("*") if path.is_file())
    assert b"totalhits" in kept
    for secret in ("hunter2", basic, "crumbs", "me@example.org"):
        assert secret.encode() not in kept and secret not in done.stderr + done.stdout
