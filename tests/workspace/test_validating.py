import polars as pl
import pytest

from kg import Workspace
from kg.errors import BusyError, InputError

TEXT = """We grow herbs such as basil and dill. Basil, dill and other herbs need sun.

The handle of a rake is long. Mint is here, and so are weeds.
"""
TRIPLES = """subject,relation,object
dill,is_a,herb
herb,is_a,basil
mint,is_a,weed
handle,is_a,rake
handle,part_of,rake
zorblewort,is_a,herb
"""


@pytest.fixture
def garden(workspace, tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    (tmp_path / "triples.csv").write_text(TRIPLES)
    workspace.load(tmp_path / "text.txt", tmp_path / "triples.csv")
    return workspace


def column(workspace, name):
    return {
        " ".join(row[:3]): row[3]
        for row in workspace.triples().select("subject", "relation", "object", name).rows()
    }


def add_text(workspace, tmp_path, text):
    (tmp_path / "more.txt").write_text(text)
    workspace.load(tmp_path / "more.txt")


def test_each_verdict_comes_with_its_reason(garden):
    summary = garden.validate("webp", 16)
    assert summary.select("relation", "valid", "invalid", "unknown").rows() == [
        ("is_a", 1, 1, 3),
        ("part_of", 1, 0, 0),
    ]
    assert column(garden, "reason") == {
        "dill is_a herb": "supported: 2 hits of 2 patterns",
        "herb is_a basil": "reversed: the triple passes with subject and object exchanged",
        "mint is_a weed": "no hits",
        "handle is_a rake": "hits only for another relation: part_of",
        "handle part_of rake": "supported: 1 hit of 1 pattern",
        "zorblewort is_a herb": '"zorblewort" is not in the corpus',
    }
    assert column(garden, "webp")["zorblewort is_a herb"] is None
    assert garden.triples().select("status", "valid").unique().sort("status").rows() == [
        ("invalid", False),
        ("unknown", None),
        ("valid", True),
    ]


def test_a_score_must_exceed_its_relations_theta(garden):
    garden.validate("webp", 16, thetas={"has part": 50})
    assert column(garden, "webp")["handle part_of rake"] == 50
    assert column(garden, "reason")["handle part_of rake"].startswith("weak evidence")
    assert column(garden, "theta")["dill is_a herb"] == 16


def test_strict_has_no_unknown_and_can_be_undone(garden):
    usual = garden.validate("webp")
    assert garden.validate("webp", strict=True).select("invalid", "unknown").sum().row(0) == (4, 0)
    assert garden.validate("webp").equals(usual)


def test_low_cooccurrence_counts_against_only_with_enough_text(garden, tmp_path):
    garden.validate("pmi", 99)
    assert column(garden, "reason")["mint is_a weed"].startswith("above theta")
    add_text(garden, tmp_path, "".join(f"Mint {n}.\n\nWeeds {n}.\n\n" for n in range(19)) + "Dill alone.")
    garden.validate("pmi", 99)
    assert column(garden, "status")["mint is_a weed"] == "invalid"
    assert column(garden, "reason")["dill is_a herb"].startswith("too little text")


def test_score_leaves_verdicts_alone(garden):
    garden.validate("webp")
    before = column(garden, "status")
    summary = garden.score("all")
    assert summary.filter(pl.col("scored") != 5)["measure"].to_list() == ["fit"]  # there is no ontology
    assert column(garden, "status") == before
    assert not garden.triples()["stale"].any()


def test_new_text_makes_scores_stale_until_validate_renews_them_all(garden, tmp_path, caplog):
    garden.score("cocitation")
    garden.validate("webp")
    add_text(garden, tmp_path, "Mint is a weed. Mint spreads.\n\nMint again.")
    assert garden.triples()["stale"].all()
    assert "stale" in caplog.text
    garden.score("webp")
    assert garden.triples()["stale"].all()
    garden.validate("webp", relations=["is_a"])
    assert [triple for triple, stale in column(garden, "stale").items() if stale] == ["handle part_of rake"]
    assert column(garden, "status")["mint is_a weed"] == "valid"
    assert column(garden, "cocitation")["mint is_a weed"] == pytest.approx(100 * 2 / 3)


def test_other_settings_or_patterns_make_scores_stale(garden, tmp_path):
    garden.validate("pmi")
    garden.score("pmi", unit="sentence")
    assert garden.triples()["stale"].all()
    garden.validate("webp")
    (tmp_path / "mine.toml").write_text('[patterns]\nis_a = ["{x} is here , and so are {y}"]')
    garden.load(tmp_path / "mine.toml")
    assert garden.triples()["stale"].all()
    garden.validate("webp")
    assert column(garden, "status")["mint is_a weed"] == "valid"


def test_validating_again_changes_nothing(garden):
    garden.validate("webp")
    revision = garden.store.revision()
    garden.validate("webp")
    assert garden.store.revision() == revision


def test_with_no_corpus_the_definitions_are_the_text(workspace, tmp_path, caplog):
    (tmp_path / "garden.ttl").write_text(
        """@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :Dill rdfs:subClassOf :Herb ; rdfs:comment "Dill is a herb." . :Mint rdfs:subClassOf :Herb ."""
    )
    workspace.load(tmp_path / "garden.ttl")
    workspace.validate("webp", 16)
    assert column(workspace, "status") == {"dill is_a herb": "valid", "mint is_a herb": "unknown"}
    assert "kg load" in caplog.text
    assert "--counts wikipedia" in caplog.text


def test_an_ontology_without_any_prose_still_validates(workspace, cases):
    workspace.load(cases / "restrictions.ttl")
    assert workspace.validate("webp", 16)["unknown"].sum() == workspace.validate()["unknown"].sum() == 4


def test_triples_filter_and_sort(garden):
    garden.validate("webp")
    assert garden.triples(theta=16)["subject"].to_list() == ["dill", "handle"]
    assert garden.triples(status="Valid", relations=["partOf"], source="triples.csv").height == 1


def test_explain_gives_the_stored_verdict_with_its_evidence(garden):
    garden.validate("webp", 99)
    row = garden.explain("Herbs", "hypernym of", "dill").row(0, named=True)
    assert (row["subject"], row["object"], row["theta"], row["stored"]) == ("dill", "herbs", 99, False)
    row = garden.explain("dill", "is_a", "herb").row(0, named=True)
    assert (row["status"], row["webp"], row["sources"]) == ("valid", 100, ["triples.csv"])
    assert [(hit["pattern"], hit["ab"], hit["pmi_bits"]) for hit in row["patterns"]] == [
        ("Y such as X", 1, 2),
        ("X and other Y", 1, 2),
    ]
    assert row["sentences"][0]["sentence"] == "We grow herbs such as basil and dill."


def test_assess_stores_nothing(garden):
    revision = garden.store.revision()
    found = garden.assess(
        pl.DataFrame({"subject": ["Basil"], "relation": ["IsA"], "object": ["herb"]}), ["webp"]
    )
    assert found.select("subject", "relation", "status").row(0) == ("basil", "is_a", "valid")
    assert garden.store.revision() == revision


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.validate("wepb"), "Did you mean 'webp'"),
        (lambda w: w.validate("webj", 16), "from 0 to 1"),
        (lambda w: w.validate("webp", float("nan")), "outside the range"),
        (lambda w: w.validate("webp", relations=["is_b"]), "Choose from: is_a"),
        (lambda w: w.score("pmi", unit="page"), "paragraph"),
        (lambda w: w.triples(measure="lin"), "kg score --measure lin"),
        (lambda w: w.triples(source="other.csv"), "triples.csv"),
        (lambda w: w.explain(" ", "is_a", "herb"), "subject"),
        (lambda w: Workspace(w.path / "elsewhere").validate(), "kg load"),
    ],
)
def test_a_mistake_names_its_remedy_and_changes_nothing(garden, call, message):
    revision = garden.store.revision()
    with pytest.raises(InputError, match=message):
        call(garden)
    assert garden.store.revision() == revision


def test_a_second_writer_is_refused_while_readers_go_on(garden):
    with garden.state.writing(), Workspace(garden.path) as other:
        with pytest.raises(BusyError):
            other.validate("webp")
        assert other.triples().height == 6


def test_a_rater_has_one_vote_however_the_name_is_typed(garden):
    for rater, value in (("Ana", 0), ("ana", 0), ("Rui", 2), ("ANA", 2)):
        garden.judge("mint", "is_a", "weed", value, rater=rater)
    assert garden.judgments()["rater"].sort().to_list() == ["Ana", "Rui"]
    assert column(garden, "status")["mint is_a weed"] == "valid"
