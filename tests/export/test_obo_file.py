from difflib import SequenceMatcher

import pytest

from kg import Workspace
from kg.errors import InputError
from kg.model import RELATED

PLANT = """\
format-version: 1.2
subsetdef: slim "A few terms"
synonymtypedef: Plural "Plural form" EXACT
ontology: po

! A remark that only the file has.
[Term]
id: PO:0000001
name: organ
namespace: anatomy
def: "A part with a job." [PO:curators "The curators"]
subset: slim
synonym: "organs" EXACT Plural []
xref: BTO:0000001 "plant organ"

[Term]
id: PO:0000002
name: leaf
namespace: anatomy
alt_id: PO:0030000
is_a: PO:0000001 {source="PO:x"} ! organ
relationship: develops_from CL:0000034
created_by: ana

[Term]
id: PO:0040000
name: root
is_a: PO:0000002 ! leaf

[Typedef]
id: develops_from
name: develops from
xref: RO:0002202
transitive_over: next_to

[Typedef]
id: next_to
name: next to
holds_over_chain: next_to next_to
"""


def plant(workspace, folder, content=None):
    (folder / "po.obo").write_bytes(content or PLANT.encode())
    (folder / "book.txt").write_text('A bract is a small "leaf" that grows {just} below a flower ! It is.\n')
    workspace.load(folder / "po.obo")
    workspace.judge("bracts", "is_a", "leaf", 2)
    workspace.judge("leaf blade", "part_of", "leaf", 2)
    workspace.judge("leaf", "synonym", 'frond\'s "blade" {1} ! \\', 2)
    workspace.judge("leaf", RELATED, "foliage", 2)
    workspace.judge("root", "is_a", "organ", 2)
    workspace.judge("root", "is_a", "leaf", 0)
    workspace.judge("root", "develops from", "organ", 2)
    workspace.judge("root", "causes", "leaf", 2)
    workspace.judge("root", "synonym", "bract", 2)
    workspace.judge("wow! {x}", "is_a", "organ", 2)
    return workspace


def only_insertions(before, after):
    steps = SequenceMatcher(None, before.splitlines(True), after.splitlines(True), False).get_opcodes()
    return {step[0] for step in steps} == {"equal", "insert"}


@pytest.mark.parametrize(
    "content",
    [
        PLANT.encode(),
        PLANT.replace("\n", "\r\n").encode(),
        PLANT.encode("utf-8-sig"),
        PLANT.encode() + b"! caf\xe9\n\n",
    ],
    ids=["plain", "crlf", "bom", "stray byte"],
)
def test_only_lines_are_added(workspace, tmp_path, content):
    written = plant(workspace, tmp_path, content).export_bytes("obo")
    assert only_insertions(content, written)
    assert written.count(b"\r") in (0, written.count(b"\n"))


def test_each_line_stands_where_a_curator_would_put_it(workspace, tmp_path):
    stanzas = plant(workspace, tmp_path).export_bytes("obo", ids="PO:0030000").decode().split("\n\n")
    assert stanzas[2].splitlines()[4:8] == [
        "alt_id: PO:0030000",
        'synonym: "foliage" RELATED []',
        r"""synonym: "frond's \"blade\" {1} ! \\" EXACT []""",
        'is_a: PO:0000001 {source="PO:x"} ! organ',
    ]
    assert stanzas[3] == "[Term]\nid: PO:0030001\nname: bract\nnamespace: anatomy\nis_a: PO:0000002 ! leaf"
    assert stanzas[4].endswith("relationship: part_of PO:0000002 ! leaf")
    assert "relationship: develops_from PO:0000001 ! organ" in stanzas[6]
    assert stanzas[-2] == "[Typedef]\nid: part_of\nname: part of\nxref: BFO:0000050"


@pytest.mark.parametrize("ids", [None, "PO:0030000"])
def test_kg_reads_back_what_it_added_and_then_adds_nothing(workspace, tmp_path, ids):
    path = plant(workspace, tmp_path).export(tmp_path / "enriched.obo", ids=ids)
    with Workspace(tmp_path / "other") as other:
        other.load(path)
        assert {
            ("bract", "is_a", "leaf"),
            ("leaf blade", "part_of", "leaf"),
            ("wow! {x}", "is_a", "organ"),
        } < set(other.triples().select("subject", "relation", "object").rows())
    workspace.unload("po.obo")
    workspace.load(path)
    assert workspace.export_bytes("obo") == path.read_bytes()


def test_without_an_obo_file_the_error_names_the_way(garden):
    with pytest.raises(InputError, match="robot convert"):
        garden.export_bytes("obo")
