import subprocess
import sys

import polars as pl
import pytest

from kg import Workspace
from kg.corpus.parsing import cache, parser, pipelines
from kg.corpus.parsing.sentences import LONGEST
from kg.corpus.parsing.tokens import Tag
from kg.errors import InputError, ServiceError
from tests.small_graph import csv_server
from tests.treebank import GARDEN, Notes, clause, load_parsed, require_pipeline


@pytest.fixture
def parsed(monkeypatch):
    """The sentences that spaCy is given."""
    require_pipeline("en_core_web_sm")
    seen, parse = [], parser.parse_chunk

    def watched(pipeline, keys, texts):
        seen.extend(texts)
        return parse(pipeline, keys, texts)

    monkeypatch.setattr(parser, "parse_chunk", watched)
    return seen


def load_text(workspace, text, name="notes.txt", lang=None):
    path = workspace.path.with_name(name)
    path.write_text(text, encoding="utf-8")
    workspace.load(path, lang=lang)


def frequencies(workspace):
    return dict(workspace.corpus_terms()["name", "frequency"].rows())


def test_rules_run_once_a_word_give_what_stock_spacy_gives():
    import spacy

    text = "The children were sharing personal data with better advertisers, who paid them."
    stock = spacy.load(require_pipeline("en_core_web_sm"))(text)
    tokens = parser.parse_chunk("en_core_web_sm", [1], [text])
    assert tokens["lemma"].to_list() == [token.lemma_.lower() for token in stock]
    assert (tokens["tag"] == Tag.NOUN).to_list() == [token.pos_ == "NOUN" for token in stock]


def test_a_changed_document_costs_only_its_new_sentences(workspace, parsed):
    load_text(workspace, "Gardeners prune roses. Gardeners prune roses. Bees visit roses.")
    assert frequencies(workspace)["roses"] == 3
    assert parsed == ["Gardeners prune roses.", "Bees visit roses."]
    load_text(workspace, "Bees visit roses. Aphids attack roses.")
    assert frequencies(workspace)["roses"] == 2
    assert parsed[2:] == ["Aphids attack roses."]


def test_an_interrupted_parse_goes_on_where_it_stopped(tmp_path, parsed, monkeypatch):
    monkeypatch.setattr(cache, "_CHUNK_BYTES", 1)
    watched = parser.parse_chunk

    def interrupted(pipeline, keys, texts):
        if "Aphids" in texts[0]:
            raise KeyboardInterrupt
        return watched(pipeline, keys, texts)

    with Workspace(tmp_path / ".kg", jobs=1) as workspace:
        load_text(workspace, "Gardeners prune roses. Bees visit roses. Aphids attack roses.")
        monkeypatch.setattr(parser, "parse_chunk", interrupted)
        with pytest.raises(KeyboardInterrupt):
            workspace.corpus_terms()
        assert not workspace.is_parsed()
        monkeypatch.setattr(parser, "parse_chunk", watched)
        assert frequencies(workspace)["roses"] == 3
        assert workspace.is_parsed()
    assert len(parsed) == 3


def test_one_endless_line_is_parsed_in_pieces_that_split_no_term(workspace, parsed):
    load_text(workspace, "the compost heap needs air " * 52_000)
    assert frequencies(workspace)["compost heap"] == 52_000
    assert max(map(len, parsed)) <= LONGEST


def test_terms_fold_case_and_number_but_never_show_a_lemma(workspace, parsed, cases):
    workspace.load(cases / "case-and-lemma.txt")
    found = frequencies(workspace)
    assert found["soil data"] == 3
    assert found.get("compost bin", found.get("compost bins")) == 2


def test_the_tiny_corpus_has_vine_nearest_to_rose(workspace, parsed, cases):
    workspace.load(cases / "tiny-corpus.txt")
    assert workspace.related("rose", method="second")["term"][0] == "vines"


def test_portuguese_is_parsed_with_its_own_pipeline(workspace):
    require_pipeline("pt_core_news_md")
    things = ("os dados pessoais", "as imagens")
    sentences = (f"A empresa {verb} {thing}." for verb in ("recolhe", "guarda", "vende") for thing in things)
    load_text(workspace, "\n".join(sentences), lang="pt")
    assert "imagens" in workspace.related("dado pessoal", method="second")["term"]


def test_worker_processes_serve_a_script_with_no_main_guard(tmp_path, cases):
    require_pipeline("en_core_web_sm")
    (script := tmp_path / "script.py").write_text(
        "import kg, kg.corpus.parsing.cache as cache\n"
        "cache._CHUNK_BYTES, cache._BYTES_A_SECOND = 40, 1\n"
        "import logging; logging.basicConfig(level='INFO')\n"
        "workspace = kg.Workspace(jobs=2)\n"
        f"workspace.load({str(cases / 'tiny-corpus.txt')!r})\n"
        "print(workspace.related('rose', method='second')['term'][0])\n"
    )
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.stdout == "vines\n", done.stderr
    assert "Parsing 5 sentences will take about 55 seconds" in done.stderr


def test_workers_end_when_their_parent_is_killed():
    script = (
        "import os, time, types\n"
        "from kg.corpus.parsing.workers import workers\n"
        "with workers(types.SimpleNamespace(workers=2), 2) as pool:\n"
        "    print(pool.submit(os.getpid).result(), flush=True)\n"
        "    pool.submit(time.sleep, 100).result()\n"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as parent:
        assert int(parent.stdout.readline()) != parent.pid
        parent.kill()
        parent.communicate(timeout=60)  # the workers hold the pipes open for as long as they live


def test_a_cluster_parses_as_this_machine_does(tmp_path, cases):
    require_pipeline("en_core_web_sm")
    distributed = pytest.importorskip("distributed")
    local = {
        "n_workers": 1,
        "processes": False,
        "protocol": "tcp",
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with (
        distributed.LocalCluster(**local) as cluster,
        Workspace(tmp_path / ".kg", scheduler=cluster.scheduler_address) as workspace,
    ):
        workspace.load(cases / "tiny-corpus.txt")
        assert workspace.related("rose", method="second")["term"][0] == "vines"


def test_a_pipeline_can_be_a_folder_and_is_remembered(workspace, parsed, cases):
    workspace.load(cases / "tiny-corpus.txt")
    workspace.thesaurus("second", pipeline=require_pipeline("en_core_web_sm"))
    assert workspace.related("rose", method="second")["term"][0] == "vines"
    assert len(parsed) == 5


def test_a_folder_that_is_no_pipeline_is_refused_and_not_remembered(workspace, tmp_path):
    load_parsed(workspace, *GARDEN)
    with pytest.raises(InputError, match="not a spaCy pipeline"):
        workspace.thesaurus("second", pipeline=tmp_path)
    assert workspace.related("rose", method="second").height


def test_a_language_with_no_pipeline_is_told_its_options(workspace):
    load_text(workspace, "Gärtner schneiden Rosen.", lang="de")
    with pytest.raises(InputError, match=r"--pipeline.*CoNLL-U"):
        workspace.corpus_terms()


def test_a_failed_download_names_the_other_ways_and_leaves_nothing(tmp_path, monkeypatch):
    async def refuse(*arguments, **options):
        raise OSError("no route")

    monkeypatch.setenv("KG_CACHE", str(tmp_path))
    monkeypatch.setattr("rattler.Gateway.query", refuse)
    with pytest.raises(ServiceError, match=r"no route.*--pipeline DIR"):
        pipelines.pipeline_folder("xx_absent_sm", Notes())
    assert not list(tmp_path.glob("pipelines/*"))


def test_unloading_a_source_removes_its_words_from_the_cache(workspace):
    load_parsed(workspace, *GARDEN)
    secret = load_parsed(
        workspace, *(clause("spies", verb, "passwords") for verb in ("steal", "sell")), name="x.conllu"
    )
    assert "passwords" in frequencies(workspace)
    workspace.unload(secret)
    folder = workspace.path / "cache/thesaurus"
    forms = pl.read_parquet(list(folder.glob("parses/*/*")))["form"]
    assert "roses" in forms and "passwords" not in forms
    assert not list(workspace.path.glob("cache/text/*/thesaurus"))


def test_a_damaged_cache_is_built_again(workspace):
    load_parsed(workspace, *GARDEN)
    before = workspace.related("rose", method="second")
    for path in (workspace.path / "cache").rglob("*"):
        if path.is_file():
            path.write_bytes(path.read_bytes()[:20])
    assert workspace.related("rose", method="second").equals(before)


def test_a_pipeline_is_sought_on_the_users_mirror(tmp_path, monkeypatch):
    monkeypatch.setenv("KG_CACHE", str(tmp_path))
    with csv_server() as (url, requests), pytest.raises(ServiceError):
        monkeypatch.setenv("CONDA_CHANNEL_ALIAS", url.replace("rows.csv", "mirror/"))
        pipelines.pipeline_folder("xx_absent_sm", Notes())
    assert requests and all(path.startswith("/mirror/conda-forge/noarch/") for path in requests)
