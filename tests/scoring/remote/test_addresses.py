"""These tests only read addresses. Nothing is sent."""

import pytest

from kg.errors import InputError, ServiceError
from kg.jobs.count_sources import Service
from kg.scoring.remote.address import parse_address
from kg.scoring.remote.services import request_rules

INFINI_GRAM = "https://api.infini-gram.io/"


@pytest.mark.parametrize(
    ("text", "kind", "url", "setting"),
    [
        ("wikipedia", "mediawiki", "https://de.wikipedia.org/w/api.php", ""),
        (" Wikipedia:PT ", "mediawiki", "https://pt.wikipedia.org/w/api.php", ""),
        ("wikipedia:http://127.0.0.1:8/api.php", "mediawiki", "http://127.0.0.1:8/api.php", ""),
        ("https://Wiki.example/w/api.php?rate=5", "mediawiki", "https://wiki.example/w/api.php", ""),
        ("infini-gram", "infini-gram", INFINI_GRAM, "v4_dolma-v1_7_llama"),
        ("infini-gram:v4_c4train_llama?rate=9", "infini-gram", INFINI_GRAM, "v4_c4train_llama"),
        ("infini-gram:http://127.0.0.1:8?index=mine", "infini-gram", "http://127.0.0.1:8/", "mine"),
        ("http://[::1]:9200/docs/", "opensearch", "http://[::1]:9200/docs", "text"),
        (
            "elasticsearch:https://es.example/a,b?field=body.plain",
            "opensearch",
            "https://es.example/a,b",
            "body.plain",
        ),
    ],
)
def test_an_address_names_a_service_and_reads_back(text, kind, url, setting):
    address = parse_address(text, "de")
    assert (address.kind, address.url, address.setting) == (kind, url, setting)
    assert parse_address(address.remembered, "en") == address


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wikipeda", "Did you mean 'wikipedia'"),
        ("", "not the address"),
        ("opensearch", "no usable URL"),
        ("http://me:hunter2@127.0.0.1:9200", "names no index"),
        ("http://me:hunter2@127.0.0.1:port/docs", "no usable URL"),
        ("me:hunter2@127.0.0.1:9200/docs", "not the address"),
        ("opensearch:me:hunter2@127.0.0.1/docs", "no usable URL"),
        ("mediawiki:ftp://127.0.0.1/api.php", "no usable URL"),
        ("mediawiki:http://127.0.0.1/wiki/Main_Page", "that of its API"),
        ("http://127.0.0.1/docs?token=hunter2", "takes only field=... and rate=..."),
        ("wikipedia?rate=0", "whole number"),
    ],
)
def test_a_bad_address_gets_a_remedy_and_is_not_repeated(text, message):
    with pytest.raises(InputError, match=message) as refusal:
        parse_address(text, "en")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("written", ["h/u?n#t@r", "h%2Fu%3Fn%23t%40r"])
def test_a_password_is_set_apart_whether_or_not_it_is_encoded(written):
    address = parse_address(f"opensearch:https://me:{written}@es.example/docs", "en")
    assert address.login == ("me", "h/u?n#t@r")
    assert address.name == "opensearch:https://es.example/docs?field=text"
    assert "h/u" not in repr(address)


@pytest.mark.parametrize(
    ("text", "contact", "rate"),
    [
        ("wikipedia", None, 10),
        ("wikipedia?rate=999", None, 10),
        ("wikipedia", "me@example.org", 200),
        ("wikipedia?rate=30", "me@example.org", 30),
        ("https://en.wiktionary.org/w/api.php", None, 10),
        ("https://wiki.example/w/api.php", None, 120),
        ("infini-gram", None, 120),
        ("https://es.example/docs", None, None),
    ],
)
def test_each_service_has_its_rate(text, contact, rate):
    assert request_rules(parse_address(text, "en"), contact).rate == rate


def test_an_indexs_credentials_go_to_no_other_kind_of_service(monkeypatch):
    monkeypatch.setenv("KG_INDEX_API_KEY", "abc==")
    assert (
        request_rules(parse_address("https://es.example/docs", "en"), None).headers["Authorization"]
        == "ApiKey abc=="
    )
    for public in ("wikipedia", "infini-gram"):
        assert list(request_rules(parse_address(public, "en"), None).headers) == ["User-Agent"]


@pytest.mark.parametrize("contact", ["me", "me@example.org\r\nX-Other: 1", "mé@example.org"])
def test_a_contact_must_be_fit_for_a_header(contact):
    with pytest.raises(InputError, match="email address or a URL"):
        request_rules(parse_address("wikipedia", "en"), contact)


def test_offline_with_nothing_cached_says_so_and_warns_of_another_language(loaded, monkeypatch):
    monkeypatch.delattr("kg.scoring.remote.connection.HTTPAdapter.send")
    with pytest.raises(ServiceError, match=r"wikipedia:pt: the reply is not in the cache, and --offline"):
        loaded.validate("webp", counts=Service("wikipedia:pt", offline=True))
    assert "are in 'en'" in loaded.reporter.warnings[0]
