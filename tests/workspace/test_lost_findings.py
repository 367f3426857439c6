"""What was found in a text alone goes with it."""

import pytest

from tests.treebank import GARDEN, load_parsed

ONTOLOGY = """@prefix : <http://example.org/> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
:Herb a owl:Class . :Rose a owl:Class ."""


@pytest.mark.parametrize("edited", [False, True])
def test_extracted_triples_and_suggestions_go_unless_other_text_has_them(workspace, tmp_path, edited):
    files = {
        "o.ttl": ONTOLOGY,
        "open.txt": "We grow herbs such as dill. Hemp is tall.",
        "secret.txt": "We grow herbs such as dill, hemp and zorblat.",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    workspace.load(tmp_path)
    assert set(workspace.extract()["subject"]) == {"dill", "hemp", "zorblat"}
    assert {"dill", "hemp", "zorblat"} <= set(workspace.suggest(min_score=0)["subject"])
    if edited:
        (tmp_path / "secret.txt").write_text("Nothing to see.")
        workspace.load(tmp_path)
    else:
        workspace.unload("secret.txt")
    assert workspace.triples()["subject"].to_list() == ["dill"]
    suggested = workspace.store.snapshot().read("suggestions").filter(object="herb", relation="is_a")
    assert suggested["subject"].to_list() == ["dill"]
    assert not any(b"zorblat" in workspace.export_bytes(name) for name in ("graphml", "json"))


def test_related_terms_go_when_no_text_has_them(workspace, tmp_path):
    load_parsed(workspace, *GARDEN)
    parsed = workspace.status()["source"]
    (tmp_path / "o.ttl").write_text(ONTOLOGY)
    (tmp_path / "open.txt").write_text("A rose climbs like a vine.")
    workspace.load(tmp_path / "o.ttl")
    workspace.thesaurus("second", encoder="none")
    assert workspace.counts()["related"].item() > 1
    workspace.load(tmp_path / "open.txt")
    workspace.unload(*parsed)
    assert workspace.store.snapshot().read("related")["seed", "term"].rows() == [("rose", "vines")]
    assert set(workspace.store.snapshot().read("terms")["name"]) == {"herb", "rose", "vines"}
