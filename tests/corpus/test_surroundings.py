import json

import pytest

from kg.corpus.surroundings import surroundings

QUOTATION = "O'Brien's well-known café opened in 1999. It closed."


@pytest.fixture
def corpus(workspace, tmp_path):
    records = [{"id": name, "text": f"Before {name}.\n{QUOTATION} After {name}."} for name in "ab"]
    records.append({"id": "long", "text": "Much is said. " * 99 + "Then 42. " + "More is said. " * 99})
    (tmp_path / "texts.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    workspace.load(tmp_path / "texts.jsonl")
    return workspace.state.corpus()


def test_a_quotation_is_found_in_its_own_document_and_never_borrows_from_the_next(corpus):
    assert surroundings(corpus, QUOTATION, "b") == ("Before b. ", " After b.")
    assert surroundings(corpus, QUOTATION, "unheard of") == ("Before a. ", " After a.")
    assert surroundings(corpus, QUOTATION, "long") is None


def test_long_surroundings_are_cut_between_words(corpus):
    before, after = surroundings(corpus, "Then 42.", None)
    assert before.endswith("said. ") and after.startswith(" More")
    assert max(len(before), len(after)) < 250
