import json

import polars as pl
import pytest

from kg import Workspace
from kg.errors import StoreError
from kg.scoring.entailment import model, readers

TEXTS = {
    "microsoft": "Bill Gates founded Microsoft in 1975. The company is based in Redmond.",
    "curie": "Marie Curie was a physicist. She was born in Warsaw on 7 November 1867.",
    "lovelace": "Lovelace studied under Augustus De Morgan.",
    "aspirin": "Doctors prescribe aspirin for headaches. Some people believe that garlic cures influenza.",
    "town": "Tromsdal has 12,400 inhabitants.",
    "old": "Older books say that the tomato is a vegetable. The tomato is a vegetable.",
    "new": "The tomato is not a vegetable.",
    "flower": "The corolla is composed of petals, and the calyx is composed of sepals.",
    "eggs": "A large egg has 0.38 grams of carbohydrate.",
}
VERDICTS = [
    ("Microsoft", "FOUNDED_BY", "Bill Gates", "valid"),
    ("Bill Gates", "FOUNDED_BY", "Microsoft", "invalid"),
    ("Microsoft", "FOUNDED_BY", "Marie Curie", "unknown"),
    ("Microsoft", "foundingDate", "date", "unknown"),
    ("Warsaw", "city", "Warsaw", "unknown"),
    ("Route 0", "passes through", "Warsaw", "unknown"),
    ("Marie_Curie", "birthPlace", "Warsaw", "valid"),
    ("Marie Curie", "birthDate", "1867-11-07", "valid"),
    ("Marie Curie", "birthDate", "1869-11-07", "invalid"),
    ("Marie Curie", "deathPlace", "Warsaw", "unknown"),
    ("Ada Lovelace", "student of", "Augustus De Morgan", "valid"),
    ("aspirin", "is used to treat", "headache", "valid"),
    ("garlic", "cures", "influenza", "unknown"),
    ("Tromsdal", "populationTotal", "12400", "valid"),
    ("petal", "part_of", "corolla", "valid"),
    ("calyx", "part_of", "corolla", "unknown"),
    ("tomato", "is_a", "vegetable", "unknown"),
]


def frame(*rows, columns=("subject", "relation", "object")):
    return pl.DataFrame(rows, columns, orient="row")


def write_texts(path, texts):
    path.write_text("".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in texts.items()))
    return path


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    with Workspace(folder / ".kg") as workspace:
        workspace.load(write_texts(folder / "texts.jsonl", TEXTS))
        yield workspace


@pytest.fixture
def asked(monkeypatch):
    """The passages that the model is given."""
    passages, read = [], model.read
    monkeypatch.setattr(model, "read", lambda texts, claims: passages.extend(texts) or read(texts, claims))
    return passages


@pytest.mark.parametrize(("subject", "relation", "object", "status"), VERDICTS)
def test_a_verdict_comes_with_its_quotation(library, subject, relation, object, status):
    row = library.assess(frame((subject, relation, object))).row(0, named=True)
    assert (row["status"], row["basis"]) == (status, None if status == "unknown" else "text")
    assert ((row["confidence"] or 0) > 0.5) == (status == "valid")
    if status != "unknown":
        assert row["evidence"] in TEXTS[row["document"]]


def test_a_batch_gives_each_triple_the_verdict_that_it_gets_alone(library):
    for verdicts in (VERDICTS, VERDICTS[7:]):
        rows = library.assess(frame(*(row[:3] for row in verdicts)))
        assert rows["status"].to_list() == [row[3] for row in verdicts]


def test_reasons_tell_the_kinds_of_unknown_apart(library):
    triples = [
        ("tomato", "is_a", "vegetable"),
        ("garlic", "cures", "influenza"),
        ("okra", "is_a", "vegetable"),
    ]
    rows = library.assess(frame(*triples))
    assert rows["reason"][0].startswith("the sources disagree")
    assert rows["reason"][1:].to_list() == ["not stated", '"okra" is not in the corpus']
    assert rows["evidence"].to_list() == [TEXTS["new"], None, None]


def test_a_low_theta_does_not_pass_a_triple_without_grounds(library):
    row = library.assess(frame(("calyx", "part_of", "corolla")), ["confidence"], theta=0.05).row(
        0, named=True
    )
    assert row["confidence"] > 0.05
    assert row["status"] != "valid"


@pytest.mark.parametrize("value", ["0.4 grams", "about 0.5 grams", "0.2-0.5 grams", "380 mg", "0.013 ounces"])
def test_a_rounded_or_rough_value_is_not_refuted(library, value):
    assert library.assess(frame(("large egg", "carbohydrate", value)))["status"].item() != "invalid"


def test_evidence_is_sought_only_in_a_triples_document(library):
    names = ["old", "texts.jsonl#new", "town", "lost.txt"]
    columns = ("subject", "relation", "object", "document")
    rows = library.assess(frame(*(("tomato", "is_a", "vegetable", name) for name in names), columns=columns))
    assert rows["status"].to_list() == ["valid", "invalid", "unknown", "unknown"]
    assert rows["reason"][3] == 'its document, "lost.txt", is not loaded'


def test_a_passage_that_never_names_the_subject_is_no_ground(workspace, tmp_path):
    workspace.load(write_texts(tmp_path / "t.jsonl", {"a": "He was born in Ulm."}))
    triple = frame(("Albert Einstein", "birthPlace", "Ulm")).with_columns(document=pl.lit("a"))
    assert workspace.assess(triple)["status"].item() == "unknown"


def test_a_description_is_stated_only_if_all_its_sentences_are(library):
    first = "Marie Curie was born in Warsaw."
    claims = [
        f"{first} Marie Curie was a physicist, symbolizing an age of discovery.",
        f"{first} She later ran a bakery there.",
    ]
    triples = frame(
        *(("MARIE CURIE", "related_to", "WARSAW", "curie", claim) for claim in claims),
        columns=("subject", "relation", "object", "document", "claim"),
    )
    rows = library.assess(triples)
    assert rows["status"].to_list() == ["valid", "unknown"]
    assert rows["reason"][1].startswith("not stated in full")


def test_a_long_passage_is_narrowed_to_what_states_the_claim(workspace, tmp_path):
    filler = (
        "The weather that year was mild, and the harvest came in early across the whole of the valley. " * 3
    )
    workspace.load(
        write_texts(tmp_path / "t.jsonl", {"a": f"{filler}Bill Gates founded Microsoft. {filler}"})
    )
    triple = frame(
        ("Microsoft", "founder", "Bill Gates", "a"), columns=("subject", "relation", "object", "document")
    )
    assert workspace.assess(triple)["evidence"].item() == "Bill Gates founded Microsoft."


def test_explain_shows_passages_under_any_measure(library):
    for measure in ("confidence", "webp"):
        (passage,) = library.explain("Microsoft", "FOUNDED_BY", "Bill Gates", measure=measure)[
            "passages"
        ].item()
        assert "Bill Gates founded Microsoft" in passage["text"]
        assert passage["stated"] > 0.9


def test_only_what_is_plainly_stated_is_valid_and_plain_denials_are_invalid(workspace, cases):
    workspace.load(cases / "reading" / "negated-text")
    workspace.validate()
    subjects = {status: set(workspace.triples(status=status)["subject"]) for status in ("valid", "unknown")}
    assert subjects == {"valid": {"smoking"}, "unknown": {"sugar", "coffee", "chocolate"}}


def test_a_concept_is_read_under_its_other_labels(workspace, cases):
    workspace.load(cases / "reading" / "alt-labels-ignored")
    workspace.validate("entailment")
    assert workspace.triples()["status"].to_list() == ["valid", "valid"]


def test_a_reading_does_not_depend_on_the_other_claims():
    claims = ["Microsoft | founded by | Bill Gates", "Microsoft | is based in | Paris", "Gates left in 1975."]
    together = model.read([TEXTS["microsoft"]] * 3, claims)
    for claim, reading in zip(claims, together, strict=True):
        assert model.read([TEXTS["microsoft"]], [claim])[0] == pytest.approx(reading, abs=0.02)


def test_a_new_document_costs_only_its_own_passages(workspace, tmp_path, asked):
    frame(*(row[:3] for row in VERDICTS)).write_csv(tmp_path / "triples.csv")
    workspace.load(write_texts(tmp_path / "texts.jsonl", TEXTS), tmp_path / "triples.csv")
    workspace.validate()
    asked.clear()
    workspace.load(write_texts(tmp_path / "more.jsonl", {"more": "Garlic cures influenza."}))
    workspace.validate()
    assert set(asked) == {"Garlic cures influenza."}
    assert not any(
        b"arlic" in path.read_bytes() for path in (workspace.path / "cache" / "readings").rglob("rows-*")
    )


def test_an_interrupted_run_goes_on_where_it_stopped(workspace, tmp_path, asked, monkeypatch):
    frame(*(row[:3] for row in VERDICTS)).write_csv(tmp_path / "triples.csv")
    workspace.load(write_texts(tmp_path / "texts.jsonl", TEXTS), tmp_path / "triples.csv")
    read = readers.BuiltInReader.read

    def interrupted(self, questions):
        yield from read(self, questions[:5])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(readers.BuiltInReader, "read", interrupted)
        workspace.validate()
    assert len(asked) == 5
    workspace.validate()
    with Workspace(tmp_path / "other") as other:
        other.load(tmp_path / "texts.jsonl", tmp_path / "triples.csv")
        resumed = len(asked)
        other.validate()
        assert len(asked) == 2 * resumed
        assert other.triples()["status"].equals(workspace.triples()["status"])


def test_a_missing_model_is_an_error_and_no_weaker_verdict(library, tmp_path, monkeypatch):
    monkeypatch.setattr(model, "NETWORK", tmp_path / "gone")
    monkeypatch.setattr(model, "digest", model.digest.__wrapped__)
    with pytest.raises(StoreError, match="Install kg again"):
        library.assess(frame(("petal", "part_of", "corolla")))


def test_the_weights_stay_under_30_megabytes():
    assert sum(path.stat().st_size for path in model.NETWORK.parent.glob("*.*")) < 30e6


def test_in_portuguese_guarded_patterns_decide(workspace, tmp_path):
    (tmp_path / "t.txt").write_text(
        "Comemos frutas, tais como a maçã.\n\nA baleia não é um peixe.\n", "utf-8"
    )
    workspace.load(tmp_path / "t.txt", lang="pt")
    rows = workspace.assess(
        frame(("maçã", "is_a", "fruta"), ("fruta", "is_a", "maçã"), ("baleia", "is_a", "peixe"))
    )
    assert rows["status"].to_list() == ["valid", "invalid", "unknown"]
    assert rows.row(0, named=True)["evidence"] == "Comemos frutas, tais como a maçã."
    assert rows["reason"][0].endswith("(by patterns)")
