"""Against a real OpenSearch."""

import polars as pl
import pytest

from kg.errors import InputError, ServiceError
from kg.jobs.count_sources import Service, count_source
from tests.servers.search import add_documents, create_index, opensearch


@pytest.fixture(scope="module")
def server():
    with opensearch() as url:
        yield url


@pytest.fixture
def index(server, documents):
    create_index(f"{server}/kg-test", documents, shards=2)
    return f"{server}/kg-test"


def test_an_index_gives_the_scores_of_a_wiki_with_the_same_documents(loaded, index, wiki):
    loaded.validate("webp", 16, counts=wiki.address)
    expected = loaded.triples().drop("reason")
    loaded.validate("webp", 16, counts=index)
    assert loaded.triples().drop("reason").equals(expected) and not loaded.reporter.warnings
    loaded.validate("webp", 16, counts=Service(index, offline=True), rescore=True)
    assert loaded.triples().drop("reason").equals(expected)


def test_plain_phrase_counts_equal_the_local_indexs_also_past_ten_thousand(
    loaded, index, documents, tmp_path
):
    texts = [*documents, *(f"Oaks stood by road {number}." for number in range(10_050))]
    create_index(index, texts)
    pl.DataFrame({"text": texts}).write_ndjson(tmp_path / "documents.jsonl")
    loaded.load(tmp_path / "documents.jsonl")
    pairs = pl.DataFrame(
        {"subject": ["dill", "new york", "oak", "oak"], "object": ["herb", "city", "road", "dill"]}
    )
    tables = []
    for source in ("corpus", index):
        with count_source(loaded.state, source) as counts:
            found = counts.pair_counts(pairs.with_columns(relation=pl.lit("is_a")), "document")
            tables.append((found.n, found.table.select("a", "b", "ab").rows()))
    assert tables[0] == tables[1]
    assert tables[1][1][2] == (10_051, 10_050, 10_050)


def test_a_changed_index_voids_the_cache_and_the_scores(loaded, index, documents):
    def valid():
        loaded.validate("webp", 16, counts=index)
        return set(loaded.triples(status="valid")["subject"])

    assert {"wheel", "pepper"} & valid() == {"wheel"}
    place = next(number for number, text in enumerate(documents) if "wheel" in text)
    add_documents(index, ["Pepper is a herb, say some who like herbs such as pepper."], first=place)
    assert {"wheel", "pepper"} & valid() == {"pepper"}


@pytest.mark.parametrize(
    "mapping", [{"analyzer": "english"}, {"analyzer": "standard", "search_analyzer": "stop"}], ids=str
)
def test_an_analyser_that_drops_the_patterns_words_is_refused(loaded, index, documents, mapping):
    loaded.validate(counts=index)
    create_index(index, documents, {**mapping, "fields": {"plain": {"type": "text"}}})
    with pytest.raises(InputError, match="drops 'such', 'as'"):
        loaded.validate(counts=index)
    assert loaded.validate("webp", 16, counts=f"{index}?field=text.plain")["valid"].sum() == 4


def test_an_index_that_would_count_only_zeros_is_refused(loaded, index, documents):
    with pytest.raises(InputError, match="no text field 'txet'"):
        loaded.validate(counts=f"{index}?field=txet")
    with pytest.raises(ServiceError, match="no such index"):
        loaded.validate(counts=f"{index}-missing")
    for texts, mapping, message in (
        (documents, {"type": "keyword"}, "no text field 'text'"),
        (documents, {"index_options": "freqs"}, "positions"),
        (documents, {"analyzer": "whitespace"}, "letter case"),
    ):
        create_index(index, texts, mapping)
        with pytest.raises(InputError, match=message):
            loaded.validate(counts=index)
    create_index(index, [])
    with pytest.raises(ServiceError, match="holds no text"):
        loaded.validate(counts=index)
