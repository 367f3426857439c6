import random
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from benchmarks.plausibility import portuguese
from kg import Workspace
from kg.corpus.counting import CorpusCounts
from kg.corpus.language import load_language
from kg.errors import InputError
from kg.jobs.count_sources import offered_by
from kg.scoring.evaluation.metrics import at_theta
from kg.scoring.measure import Batch, Options
from kg.scoring.measures import MEASURES, default_measure, plausibility
from kg.scoring.plausibility import features, spaces
from kg.scoring.plausibility.background import known_spaces
from kg.scoring.plausibility.cues import CUES, cues_for
from kg.scoring.plausibility.model import shipped_model
from kg.scoring.plausibility.spelling import Spelling
from kg.scoring.plausibility.weighing import weigh
from tests.corpus.building import corpus_of

TEXT = """We grow herbs such as basil and dill. Basil, dill and other herbs need sun.

Fruit trees such as apple trees need room. The blade is part of the hoe. Drought causes bolting.

Mint is here, and so are weeds. A slug is near the shed. Sorrel counts among the greens.
"""


def frame(*triples):
    return pl.DataFrame([t.split("|") for t in triples], ["subject", "relation", "object"], orient="row")


def verdict(workspace, triple):
    return workspace.assess(frame(triple), ["plausibility"]).select("status", "reason").row(0)


def load(workspace, name, text, **options):
    path = workspace.path.parent / name
    path.write_text(text, "utf-8")
    workspace.load(path, **options)


def cached(workspace):
    return list(workspace.path.glob("cache/text/*/spaces/*/*"))


@pytest.fixture
def garden(workspace):
    load(workspace, "text.txt", TEXT)
    return workspace


@pytest.mark.parametrize(
    ("triple", "status", "reason"),
    [
        ("dill|is_a|herb", "valid", "supported: 2 pattern hits"),
        ("blade|part_of|hoe", "valid", "supported: 1 pattern hit"),
        ("apple tree|is_a|tree", "valid", "supported: "),
        ("herb|is_a|basil", "invalid", "probably reversed"),
        ("tree|is_a|fruit tree", "unknown", "too little text"),
        ("mint|is_a|herb", "unknown", "too little text: only 51 words in the corpus"),
        ("slug|is_a|shed", "unknown", "too little text"),
        ("okra|is_a|herb", "unknown", '"okra" is not in the corpus'),
        ("drought|causes|bolting", "valid", "supported: 1 pattern hit (not calibrated for this relation)"),
        ("bolting|causes|drought", "invalid", "probably reversed"),
        ("basil|causes|dill", "unknown", "too little text"),
        ("mint|need|sun", "unknown", "too little text"),
        ("herb|need|sun", "valid", "supported: 1 pattern hit (not calibrated for this relation)"),
    ],
)
def test_a_short_text_decides_only_what_it_states(garden, triple, status, reason):
    found = verdict(garden, triple)
    assert (found[0], found[1][: len(reason)]) == (status, reason)


def test_an_absent_term_gets_no_score(garden):
    scores = garden.assess(frame("okra|is_a|herb", "...|is_a|herb", "dill|is_a|herb"), ["plausibility"])[
        "plausibility"
    ]
    assert scores.is_null().to_list() == [True, True, False]


@pytest.mark.parametrize("text", ["The of and.", "Owl.", "Owl owl owl the owl.", "- , -"])
def test_a_text_with_next_to_no_words_is_no_evidence(tmp_path, text):
    scores = weigh(frame("owl|is_a|the", "owl|is_a|owl"), CorpusCounts(corpus_of(tmp_path, text)))
    assert not (scores["value"] > 0.5).any()
    assert not scores["value"].is_nan().any()


def test_a_users_pattern_counts_as_a_statement(garden):
    assert verdict(garden, "sorrel|is_a|greens")[0] == "unknown"
    load(garden, "mine.toml", '[patterns]\nis_a = ["{x} counts among {y}"]\n')
    assert verdict(garden, "sorrel|is_a|greens") == ("valid", "supported: 1 pattern hit")


def test_another_language_is_not_called_calibrated(workspace):
    load(workspace, "texto.txt", "Cultivamos ervas tais como salsa e coentro.", lang="pt")
    assert verdict(workspace, "salsa|is_a|erva") == (
        "valid",
        "supported: 1 pattern hit (not calibrated for this language)",
    )


@pytest.mark.parametrize("lang", ["en", "pt"])
def test_every_cue_has_a_pattern(lang):
    assert set(cues_for(load_language(lang), []).numbers) == set(range(len(CUES)))


def test_a_value_depends_on_neither_the_batch_nor_the_segments(tmp_path, monkeypatch):
    rng, nouns = (
        random.Random(0),
        ["dog", "cat", "animal", "tool", "hammer", "tree", "oak", "house", "room", "door"],
    )
    shapes = ["{} such as {} and {}.", "The {} of a {} is in the {}.", "A {} {} is a {}."]
    texts = [rng.choice(shapes).format(*rng.sample(nouns, 3)) for _ in range(300)]
    monkeypatch.setattr(features, "_SNIPPETS", 20)
    monkeypatch.setattr(features, "_CHUNK", 7)
    triples = frame(
        *(f"{x}|{r}|{y}" for x in ["oak tree", *nouns[:2]] for r in ("is_a", "eats") for y in nouns)
    )
    whole = weigh(triples, CorpusCounts(corpus_of(tmp_path / "a", *texts)))["value"]
    source = CorpusCounts(corpus_of(tmp_path / "b", *texts[::-1], segment_bytes=2000))
    alone = [weigh(triples[row], source)["value"][0] for row in range(0, 60, 7)]
    assert whole.n_unique() > 30
    assert alone == whole.gather_every(7).to_list()


@pytest.mark.parametrize(
    ("lang", "x", "y", "narrows"),
    [
        ("en", "barn owls", "owl", True),
        ("en", "angle of incidence", "angle", True),
        ("en", "angle of incidence", "incidence", False),
        ("en", "owl feather", "owl", False),
        ("en", "non-personal data", "personal data", False),
        ("pt", "dados pessoais", "dado", True),
        ("pt", "base de dados", "dado", False),
    ],
)
def test_a_modifier_narrows_its_head(tmp_path, lang, x, y, narrows):
    corpus = corpus_of(tmp_path, x, lang=lang)
    spelling = Spelling(pl.Series([x, y]), corpus.language, spaces.count_common_words(corpus))
    assert spelling.compare(np.array([0]), np.array([1]))["narrows"][0] == narrows


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("en", "Dogs, cats, cats, theorems, theorems, theorems."),
        ("pt", "Cães, gatos, gatos, leis, leis, leis."),
    ],
)
def test_the_background_is_keyed_as_the_corpus_is(tmp_path, lang, text):
    built = spaces.build_spaces(corpus_of(tmp_path, text, lang=lang))
    other, cat, dog = known_spaces(built, lang)["known topic"].words[built.vocabulary.content]
    assert dog @ cat > dog @ other + 0.3
    assert not known_spaces(built, "fi")["known topic"].words.any()


def test_statistics_are_built_once_and_again_when_damaged(garden, monkeypatch):
    builds, build = [], spaces.build_spaces
    monkeypatch.setattr(spaces, "build_spaces", lambda corpus: builds.append(1) or build(corpus))
    first, second = (
        garden.assess(frame("mint|is_a|herb"), ["plausibility"])["plausibility"][0] for _ in range(2)
    )
    assert len(builds) == 1
    (path,) = cached(garden)
    content = path.read_bytes()
    path.unlink()
    path.write_bytes(content[:-100] + b"\xff" * 20 + content[-80:])
    garden.close()
    assert first == second == garden.assess(frame("mint|is_a|herb"), ["plausibility"])["plausibility"][0]
    assert len(builds) == 2


def test_statistics_go_with_the_text(garden):
    garden.assess(frame("mint|is_a|herb"), ["plausibility"])
    assert cached(garden)
    garden.unload("text.txt")
    assert not cached(garden)


def test_a_cache_that_cannot_be_written_only_warns(garden, caplog):
    (garden.path / "cache").write_text("in the way")
    assert verdict(garden, "dill|is_a|herb")[0] == "valid"
    assert "could not be kept" in caplog.text


def test_a_new_model_rescores(garden, monkeypatch):
    load(garden, "triples.csv", "subject,relation,object\ndill,is_a,herb\n")
    assert garden.validate("plausibility").select("measure", "theta").row(0) == ("plausibility", 0.5)
    before = garden.store.snapshot().meta["scores"]["plausibility"]["settings"]
    other = replace(shipped_model(), output_bias=shipped_model().output_bias + 1)
    monkeypatch.setattr(plausibility, "shipped_model", lambda: other)
    garden.validate("plausibility")
    assert garden.store.snapshot().meta["scores"]["plausibility"]["settings"] != before


def test_a_service_refuses_it_by_name(tmp_path):
    service = CorpusCounts(corpus_of(tmp_path, TEXT), "the service")
    service.offers = frozenset({"patterns", "pairs"})
    assert default_measure(offered_by(service)).name == "webp"
    with pytest.raises(InputError, match="plausibility cannot be computed from the service"):
        Batch(frame("dill|is_a|herb"), service, None).scores(MEASURES["plausibility"], Options())


def test_explain_lists_the_readings(garden):
    row = garden.explain("herb", "is_a", "basil").row(0, named=True)
    assert row["readings"][0]["reading"] == "is_a reversed"
    assert sum(reading["probability"] for reading in row["readings"]) == pytest.approx(1)
    assert garden.explain("okra", "is_a", "herb")["readings"][0].is_empty()


def test_definitions_alone_refute_next_to_nothing(workspace, data):
    workspace.load(data / "ontologies" / "dpv.ttl")
    counts = workspace.validate("plausibility").select("triples", "valid", "invalid").sum().row(0, named=True)
    assert counts["valid"] > 0
    assert counts["invalid"] <= counts["triples"] / 200
    assert not cached(workspace)


def test_it_beats_accepting_everything_on_a_domain_corpus(tmp_path, data):
    gold = pl.read_csv(data / "gold" / "dpv.tsv", separator="\t", quote_char=None)
    with Workspace(tmp_path / ".kg") as workspace:
        workspace.load(data / "privacy")
        scored = workspace.assess(gold.filter(pl.col("kind") != "reversed"), ["plausibility"])
    scores, labels = scored["plausibility"].to_numpy(), scored["label"].to_numpy() == 1
    assert at_theta(scores, labels, 0.5).f1 > at_theta(scores, labels, -1).f1
    refused = (scored["status"] == "invalid").to_numpy()
    assert refused[~labels].mean() > 3 * refused[labels].mean()
    assert scored["reason"].str.starts_with("probably unrelated").any()


def test_contexts_alone_decide_nothing_in_a_language_with_no_background(workspace, data):
    workspace.load(data / "portuguese" / "bosque-000.jsonl", lang="gl")
    nouns = ["governo", "partido", "cidade", "país", "empresa", "mercado", "jogo", "equipa", "filme", "livro"]
    pairs = pl.DataFrame([(x, "is_a", y) for x in nouns for y in nouns if x != y], orient="row")
    scored = workspace.assess(
        pairs.rename(dict(zip(pairs.columns, ("subject", "relation", "object"), strict=True))),
        ["plausibility"],
    )
    assert scored["plausibility"].null_count() == 0
    assert scored["status"].unique().to_list() == ["unknown"]


def test_portuguese_verdicts_are_seldom_wrong(workspace, data):
    workspace.load(data / "portuguese", lang="pt")
    scored = workspace.assess(portuguese(workspace, ["HIPERONIMO*"]), ["plausibility"])
    true, false = (scored.filter(label=label)["status"] for label in (1, 0))
    assert (true == "valid").mean() > 3 * (false == "valid").mean()
    assert (false == "invalid").mean() > 3 * (true == "invalid").mean()
