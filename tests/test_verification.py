import json
from types import SimpleNamespace as Thing

import polars as pl
import pytest

import kg
from kg.errors import InputError
from tests.docs.test_manual import ROOT, blocks

FOUNDED = "Bill Gates founded Microsoft in 1975."
RAINED = "It rained in Paris all day."
TRIPLE = ("Microsoft", "FOUNDED_BY", "Bill Gates")


def test_each_triple_is_checked_against_its_own_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    triples = [TRIPLE, TRIPLE, ("Microsoft", "FOUNDED_BY", ""), TRIPLE, ("Microsoft", "founded in", 1975)]
    verdicts = kg.verify(triples, [FOUNDED, RAINED, FOUNDED, "", FOUNDED])
    assert verdicts["status"].to_list() == ["valid", "unknown", "unknown", "unknown", "valid"]
    assert verdicts.select("subject", "relation", "object", "evidence").row(0) == (*TRIPLE, FOUNDED)
    assert verdicts["reason"].null_count() == 0
    assert list(tmp_path.iterdir()) == []


def test_a_frame_may_name_its_documents():
    triples = pl.DataFrame(
        [(*TRIPLE, 2), (*TRIPLE, 1)], ["subject", "relation", "object", "document"], orient="row"
    )
    assert kg.verify(triples, {1: FOUNDED, 2: RAINED})["status"].to_list() == ["unknown", "valid"]
    assert kg.verify([], FOUNDED).is_empty()


@pytest.mark.parametrize(
    ("triples", "texts", "message"),
    [
        (TRIPLE, FOUNDED, "Triple 1 must be"),
        ([TRIPLE], [FOUNDED, RAINED], "1 triples and 2 texts"),
        ([TRIPLE], {"a": FOUNDED}, "no key of `texts`"),
        ([TRIPLE], [Thing()], "must be a string"),
    ],
)
def test_bad_arguments_are_named(triples, texts, message):
    with pytest.raises(InputError, match=message):
        kg.verify(triples, texts)


def test_the_guides_filter_drops_what_the_text_does_not_state():
    (example,) = blocks(ROOT / "docs" / "your-graph.md", "python")
    exec(example, names := {})
    edges = [
        Thing(source=Thing(id="Microsoft"), type="FOUNDED_BY", target=Thing(id=n))
        for n in ("Ada Byron", "Bill Gates")
    ]
    (kept,) = names["supported"]([Thing(relationships=list(edges), source=Thing(page_content=FOUNDED))])
    assert kept.relationships == edges[1:]


def test_two_files_that_number_their_records_alike_keep_their_own_texts(workspace, tmp_path):
    for name, text, triples in (("a", FOUNDED, []), ("b", RAINED, [TRIPLE])):
        records = [
            {"id": 1, "text": text, "triples": triples},
            {"id": 2, "text": FOUNDED, "triples": [TRIPLE]},
        ]
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, records)))
        workspace.load(tmp_path / f"{name}.jsonl")
    workspace.validate()
    workspace.annotate("b.jsonl", tmp_path / "checked.jsonl")
    assert pl.read_ndjson(tmp_path / "checked.jsonl")["kg_status"].to_list() == [["unknown"], ["valid"]]
