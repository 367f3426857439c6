import pytest

from kg import Workspace
from kg.errors import InputError, NotFoundError, ServiceError
from kg.progress import Reporter
from kg.scoring.thesaurus import METHODS
from kg.scoring.thesaurus.encoder import MINILM, Encoder
from tests.conftest import unavailable
from tests.treebank import GARDEN, Notes, clause, load_parsed

ONTOLOGY = """
@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:Rose a owl:Class ; skos:prefLabel "Rose"@en, "rosa"@pt ; skos:altLabel "queen of flowers"@en .
:Vine a owl:Class ; skos:prefLabel "vine"@en .
:Fence a owl:Class ; skos:prefLabel "fence"@en .
:Pump a owl:Class ; skos:prefLabel "pump"@en ; owl:deprecated true .
"""


@pytest.fixture
def garden(workspace, tmp_path):
    workspace.reporter = Notes()
    load_parsed(workspace, *GARDEN)
    (tmp_path / "garden.ttl").write_text(ONTOLOGY)
    workspace.load(tmp_path / "garden.ttl")
    workspace.thesaurus("second", encoder="none")
    return workspace


def edges(workspace, **where):
    related = workspace.store.snapshot().read("related")
    return (related.filter(**where) if where else related).sort("method", "seed", "rank")


def term_texts(workspace):
    return dict(workspace.store.snapshot().read("terms")["name", "text"].rows())


def test_the_summary_reports_coverage_and_the_papers_methods_give_rare_seeds_no_list(garden):
    summary = garden.thesaurus("second")
    assert summary.rows(named=True) == [
        {"method": "second", "seeds": 4, "covered": 2, "rare": 1, "absent": 1, "edges": 4}
        | {"concepts": 3, "listed": 2, "inferred": 0}
    ]
    assert set(edges(garden)["seed"]) == {"rose", "vine"}


def test_a_corpus_term_joins_the_stored_term_that_differs_only_in_number(garden):
    assert edges(garden, seed="rose")["term", "term_id", "rank"].rows() == [
        ("vine", "en:vine", 1),
        ("sweet peas", "en:sweet peas", 2),
    ]
    assert "vines" not in term_texts(garden)


def test_running_again_replaces_one_methods_edges_and_drops_unused_terms(garden):
    garden.thesaurus("fused", top=1)
    assert "sweet peas" in term_texts(garden)
    garden.thesaurus("second", top=1)
    assert edges(garden, seed="rose")["method", "term"].rows() == [("fused", "vine"), ("second", "vine")]
    assert "sweet peas" not in term_texts(garden)


def test_no_methods_edges_are_left_from_an_earlier_corpus(garden):
    load_parsed(garden, *(sentence.replace("sweet", "snap") for sentence in GARDEN))
    assert garden.thesaurus("fused")["method"].to_list() == ["second", "fused"]
    assert "sweet peas" not in edges(garden)["term"]


def test_listed_seeds_get_lists(garden, tmp_path):
    (tmp_path / "seeds.txt").write_text("Engine\n")
    garden.load(tmp_path / "seeds.txt", kind="seeds")
    garden.thesaurus()
    assert edges(garden, seed="engine", method="fused")["term"][0] == "pump"


@pytest.mark.parametrize("asked", ["  Rose ", "http://example.org/Rose", "<http://example.org/Rose>", "rosa"])
def test_a_concept_is_found_by_its_iri_or_any_label(garden, asked):
    assert garden.related(asked)["seed", "term"].row(0) == ("rose", "vine")


@pytest.mark.parametrize("method", METHODS)
def test_related_agrees_with_the_stored_edges(garden, method):
    garden.thesaurus(method)
    columns = ["seed", "term", "score", "rank"]
    assert garden.related("queen of flowers", "rose", "vine", method=method)[columns].equals(
        edges(garden, method=method)[columns]
    )


def test_a_label_that_the_text_lacks_gets_a_marked_list_from_its_concept(garden, tmp_path):
    more = ':Liana a owl:Class ; skos:prefLabel "liana"@en ; skos:broader :Vine .'
    (tmp_path / "garden.ttl").write_text(ONTOLOGY + more)
    garden.load(tmp_path / "garden.ttl")
    assert garden.thesaurus()["covered", "inferred", "listed"].row(0) == (4, 2, 3)
    first = {
        seed: rest for seed, *rest in edges(garden, method="fused", rank=1)["seed", "term", "basis"].rows()
    }
    assert first["rose"] == ["vine", "mentions"]
    assert first["queen of flowers"] == ["vine", "other label"]
    assert first["liana"] in (["vine", "description"], ["rose", "description"])
    assert garden.related("liana", why=True)["basis"][0] == "description"


def test_a_label_with_two_senses_gets_the_terms_of_its_concepts(workspace, tmp_path):
    def chapter(verbs, things, places):
        return [clause(place, verb, thing) for place in places for verb in verbs for thing in things]

    plants = chapter(("prune", "graft", "water"), ("cortex", "pith", "xylem", "phloem"), "abcdefghij")
    brains = chapter(
        ("scan", "probe", "excite", "map"), ("cortex", "thalamus"), map("doctor{}".format, range(60))
    )
    load_parsed(workspace, *plants, *brains)
    workspace.thesaurus(encoder="none")
    assert workspace.related("cortex")["term"][0] == "thalamus"
    tissues = "".join(
        f':{name} a owl:Class ; skos:prefLabel "{name}"@en .' for name in ("cortex", "xylem", "phloem")
    )
    (tmp_path / "plant.ttl").write_text(ONTOLOGY + tissues)
    workspace.load(tmp_path / "plant.ttl")
    assert set(workspace.related("cortex", top=3)["term"]) == {"pith", "xylem", "phloem"}


def test_an_unknown_term_is_offered_near_spellings(garden):
    with pytest.raises(NotFoundError, match="Did you mean 'engines'"):
        garden.related("enginse")


@pytest.mark.parametrize("term", ["fence", "paint"])
def test_a_term_with_too_little_text_gets_a_warning_and_no_rows(garden, term):
    assert garden.related(term, why=True).is_empty()
    assert f"too little of {term!r}" in garden.reporter.said[-1]


@pytest.mark.parametrize(
    ("term", "options"),
    [("", {}), ("x" * 3000, {}), ("rose", {"top": 0}), ("rose", {"method": "4th"}), ("--", {})],
)
def test_bad_requests_are_refused(garden, term, options):
    with pytest.raises(InputError):
        garden.related(term, **options)


def test_without_a_corpus_the_error_says_to_load_one(workspace):
    with pytest.raises(InputError, match="kg load"):
        workspace.thesaurus()
    assert not workspace.path.exists()


def test_a_corpus_with_no_recurring_term_gives_empty_lists(workspace):
    load_parsed(workspace, clause("bees", "visit", "roses"))
    workspace.thesaurus(METHODS, encoder="none")
    assert workspace.corpus_terms().is_empty()
    assert workspace.related("bee").is_empty()


def test_why_gives_each_shared_context_with_a_sentence_for_both_terms(garden):
    rows = garden.related("rose", method="second", why=True).filter(term="sweet peas")
    assert rows["context", "seed_sentence", "term_sentence"].row(0) == (
        "object of water",
        "gardeners water roses",
        "gardeners water sweet peas",
    )


def test_fused_leaves_out_terms_that_only_add_words_to_the_seed(garden):
    assert "sweet peas" in garden.related("pea", method="second")["term"]
    assert "sweet peas" not in garden.related("pea")["term"]


def test_the_order_of_loading_changes_no_list(tmp_path):
    def lists(name, order):
        with Workspace(tmp_path / name) as workspace:
            for part in order:
                load_parsed(workspace, *GARDEN[part::2], name=f"{part}.conllu")
                workspace.thesaurus(encoder="none")
            return [workspace.neighbours(["rose", "pump"], method).rows() for method in METHODS]

    assert lists("one", [0, 1]) == lists("other", [1, 0])


def test_the_encoder_separates_terms_that_the_corpus_uses_alike(workspace):
    try:
        Encoder(MINILM, 1, Notes()).encode(["fetched"])
    except ServiceError as error:
        unavailable(str(error))
    things = ("hammers", "roses", "mallets", "tulips")
    load_parsed(workspace, *(clause("shops", verb, thing) for verb in ("sell", "stock") for thing in things))
    assert workspace.related("rose", "hammer", top=1)["term"].to_list() == ["tulips", "mallets"]


def test_without_the_encoders_download_fused_warns_and_uses_the_corpus(workspace, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError("no route")

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *arguments, **options: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    workspace.reporter = Notes()
    load_parsed(workspace, *GARDEN)
    assert workspace.related("rose")["term"][0] == "vines"
    assert any("from the corpus alone" in note for note in workspace.reporter.said)


def test_a_folder_that_is_no_encoder_is_refused(garden, tmp_path):
    with pytest.raises(InputError, match=r"model_quantized\.onnx"):
        garden.thesaurus(encoder=tmp_path)


def test_the_commands_print_rows_coverage_and_evidence(garden, run):
    assert "3 of 4 seeds (75%)" in run("thesaurus", "--method", "all").stderr
    row = run("related", "rose", "--top", "1", "--format", "json").rows()[0]
    assert (row["seed"], row["term"], row["rank"]) == ("rose", "vine", 1)
    assert "  object of prune\n    gardeners prune roses\n" in run("related", "rose", "--why").stdout


def test_readers_are_warned_while_the_edges_come_from_an_earlier_corpus(garden, tmp_path, caplog):
    (tmp_path / "more.txt").write_text("Gardeners feed roses.")
    garden.reporter = Reporter()
    garden.triples()
    assert not caplog.text
    garden.load(tmp_path / "more.txt")
    garden.triples()
    assert "kg thesaurus" in caplog.text
