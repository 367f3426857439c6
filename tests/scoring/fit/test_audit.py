import polars as pl
import pytest

from kg.errors import InputError
from kg.scoring.fit.proposals import proposed
from kg.scoring.thesaurus.encoder import Encoder

EX = "http://example.org/"


def statuses(rows, status):
    return {key for key, row in rows.items() if row["status"] == status}


def test_a_sound_ontology_is_valid_with_grounds(audit, plants):
    rows = audit(plants)
    assert statuses(rows, "valid") == set(rows)
    row = rows["cotyledon is_a leaf"]
    assert row["reason"].startswith("fits: its definition calls it a kind of “leaf”")
    assert (row["basis"], row["proposal"]) == ("ontology", None)
    assert "A leaf that is formed in the embryo." in row["evidence"]


@pytest.mark.parametrize(
    ("right", "wrong", "proposal", "ground", "mended"),
    [
        (
            "taproot | is_a | root",
            "taproot | is_a | plant cell",
            "root",
            "a kind of “root”: its definition calls it a kind of “root”",
            ("taproot", "is_a", "root"),
        ),
        (
            "root epidermis | part_of | root",
            "root epidermis | is_a | root",
            "part_of",
            "part_of, not is_a: its definition places it in “root”",
            ("root epidermis", "part_of", "root"),
        ),
        (
            "aerial root | is_a | root | A root that grows above the ground.",
            "root | is_a | aerial root",
            "reversed",
            "reversed: the label of “aerial root” names a kind of “root”",
            ("aerial root", "is_a", "root"),
        ),
    ],
)
def test_an_error_gets_a_reason_and_a_proposal(
    audit, plants, workspace, right, wrong, proposal, ground, mended
):
    rows = audit(plants.replace(right, wrong))
    key = wrong.replace(" |", "")
    assert statuses(rows, "invalid") == {key}
    assert rows[key]["reason"].startswith("probably " + ground)
    assert (rows[key]["proposal"], rows[key]["basis"]) == (proposal, "ontology")
    keys = (EX + name.replace(" ", "_") for name in mended[::2])
    assert proposed(rows[key], workspace.state.view().labels) == (*mended, *keys)


def test_labels_alone_show_a_reversed_axiom(audit):
    assert audit("bud | is_a | axillary bud")["bud is_a axillary bud"]["status"] == "invalid"
    assert audit("axillary bud | is_a | bud")["axillary bud is_a bud"]["status"] == "valid"


def test_a_union_is_wider_than_the_label_that_it_holds(audit):
    rows = audit("deposit account | is_a | investment or deposit account")
    assert not statuses(rows, "invalid")


def test_an_axiom_is_not_its_own_evidence(audit, workspace):
    assert audit("zork | is_a | blivet")["zork is_a blivet"]["status"] == "unknown"
    asked = pl.DataFrame({"subject": ["Zork"], "relation": ["is_a"], "object": ["blivet"]})
    assert workspace.assess(asked)["status"].to_list() == ["unknown"]


def test_a_thesaurus_may_put_a_part_under_its_whole(audit, plants):
    rows = audit(plants.replace("part_of", "is_a"), link="skos:broader")
    assert not statuses(rows, "invalid")


def test_two_concepts_with_one_label_have_their_own_verdicts(audit, plants, workspace):
    audit(
        plants,
        more=""":other a owl:Class ; rdfs:label "bract"@en ; rdfs:subClassOf :leaf ;
            skos:definition "A plant cell that conducts sugars and has a thick wall."@en .""",
    )
    rows = workspace.triples().filter(subject="bract", object="leaf").sort("subject_key")
    assert rows["subject_key"].to_list() == [EX + "bract", EX + "other"]
    assert rows["status"][0] == "valid" and rows["status"][1] != "valid"
    assert rows["proposal"].to_list() == [None, "plant cell"]


def test_a_proposal_names_the_iri_where_the_label_is_shared(audit, plants, workspace):
    other = ':radix a owl:Class ; rdfs:label "root"@en ; rdfs:subClassOf :number . :number a owl:Class .'
    row = audit(plants.replace("taproot | is_a | root", "taproot | is_a | xylem"), more=other)[
        "taproot is_a xylem"
    ]
    assert row["proposal"] == f"root <{EX}root>"
    assert proposed(row, workspace.state.view().labels).object_key == EX + "root"


def test_a_table_is_checked_against_the_ontology(audit, plants, workspace, tmp_path):
    expected = {
        "taproots is_a plant organ": "valid",
        "leaf epidermis part_of plant organ": "valid",
        "seed leaf is_a leaf": "valid",
        "seed leaf synonym cotyledon": "valid",
        "plant structure is_a rhizome": "invalid",
        "leaf epidermis is_a plant organ": "unknown",
        "bract is_a cotyledon": "unknown",
        "dog is_a animal": "unknown",
        "prop root is_a plant tissue": "unknown",  # it follows from the wrong axiom alone
    }
    lines = (
        key.replace(f" {r} ", f",{r},") for key in expected for r in key.split() if "_" in r or r == "synonym"
    )
    (tmp_path / "table.csv").write_text("\n".join(["subject,relation,object", *lines]))
    workspace.load(tmp_path / "table.csv")
    broken = plants.replace("prop root | is_a | root", "prop root | is_a | phloem")
    rows = audit(broken, more=':cotyledon skos:altLabel "seed leaf"@en .')
    assert {key: rows[key]["status"] for key in expected} == expected
    assert rows["taproots is_a plant organ"]["evidence"] == "“taproot” is_a “root” is_a “plant organ”"
    assert rows["plant structure is_a rhizome"]["proposal"] == "reversed"


def test_what_a_whole_has_is_not_part_of_it_in_every_kind(audit, workspace):
    audit("car | has_part | wheel\nbicycle wheel | is_a | wheel")
    asked = pl.DataFrame({"subject": ["bicycle wheel"], "relation": ["part_of"], "object": ["car"]})
    assert workspace.assess(asked)["status"].to_list() == ["unknown"]


def test_an_edit_encodes_only_its_own_texts(audit, plants, monkeypatch):
    before = audit(plants)
    encode, asked = Encoder.encode, []
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: asked.extend(texts) or encode(self, texts))
    after = audit(plants.replace("below a flower", "below a bud"))
    assert "bract: A leaf that stands below a bud." in asked and len(asked) < 4
    assert statuses(after, "valid") == statuses(before, "valid")


@pytest.mark.parametrize(
    "lines",
    [
        "a | is_a | b\nb | is_a | c\nc | is_a | a",
        "the | is_a | of | ...",
        "猫 | is_a | 动物 | 一种小型的哺乳动物",
        "%21 | is_a | %3F",
        "\n".join(f"step {n} | is_a | step {n + 1}" for n in range(300)),
    ],
    ids=["cycle", "function words", "chinese", "signs", "deep"],
)
def test_odd_ontologies_get_a_verdict(audit, lines):
    rows = audit(lines)
    assert len(rows) == len(lines.splitlines())
    assert all(0 <= row["fit"] <= 1 and row["reason"] for row in rows.values())


def test_a_folder_without_the_encoder_is_named(audit, workspace, tmp_path):
    audit("axillary bud | is_a | bud")
    with pytest.raises(InputError, match="Give a folder with a copy of"):
        workspace.validate(encoder=tmp_path, rescore=True)


def test_text_adds_to_the_ontology_and_takes_nothing_away(audit, plants, workspace, tmp_path):
    lines = plants.replace("taproot | is_a | root", "taproot | is_a | plant cell") + "zork | is_a | blivet"
    alone = audit(lines, "confidence")
    assert all(row["confidence"] == row["fit"] for row in audit(lines).values())
    (tmp_path / "book.txt").write_text(
        "A stolon is a stem.\n\nA bract is not a leaf.\n\nA taproot is a plant cell.\n\nA zork is a blivet.\n"
    )
    workspace.load(tmp_path / "book.txt")
    rows = audit(lines, "confidence")
    assert statuses(rows, "valid") == statuses(alone, "valid") | {"zork is_a blivet"}
    assert statuses(rows, "invalid") == statuses(alone, "invalid") == {"taproot is_a plant cell"}
    stated, denied = rows["stolon is_a stem"], rows["bract is_a leaf"]
    assert (stated["basis"], stated["evidence"]) == ("text", "A stolon is a stem.")
    assert stated["reason"].startswith("stated in the text, and fits: its definition")
    assert stated["confidence"] > alone["stolon is_a stem"]["confidence"]
    assert denied["reason"].endswith("; but a passage says otherwise")
    assert "In the text: A bract is not a leaf." in denied["evidence"]
    assert rows["taproot is_a plant cell"]["proposal"] == "root"
    assert rows["xylem is_a plant tissue"]["reason"] == alone["xylem is_a plant tissue"]["reason"]
