import pytest

from kg.model import RELATED
from tests.export.conftest import outdate, with_valid


def added(workspace, *format, **options):
    plan = workspace.export_plan(*format, **options).filter(change="add")
    return set(plan.select("subject", "object").rows())


def reasons(workspace, *format, **options):
    plan = workspace.export_plan(*format, **options).drop_nulls("reason")
    return {(row["subject"], row["object"]): row["reason"] for row in plan.to_dicts()}


ACCEPTED = {("rake", "tool"), ("sweet cicely", "herb"), ("tool", "gear, etc"), ("kew", "botanic garden")}


def test_by_default_only_what_people_accepted_leaves(garden):
    assert added(garden) == ACCEPTED
    assert "nobody has accepted" in reasons(garden)["basil", "herbs"]
    for format in ("turtle", "rdfxml", "skos", "robot", "sssom", "kgcl", "solr"):
        text = garden.export_bytes(format).decode().lower()
        assert "gear" in text and not any(word in text for word in ("basil", "implement", "tine", "dill"))


def test_the_plan_names_the_concepts_that_a_row_creates(garden):
    new = dict(garden.export_plan().filter(change="add").select("subject", "new").rows())
    assert (new["sweet cicely"], new["rake"]) == (["Sweet Cicely"], [])


def test_a_stale_verdict_is_never_exported_as_valid(garden):
    assert ("basil", "herbs") in added(garden, valid=True)
    outdate(garden)
    assert added(garden, valid=True) == ACCEPTED
    assert "stale" in reasons(garden, valid=True)["basil", "herbs"]
    text = garden.export_bytes("turtle", unreviewed=True).decode()
    assert '"valid"' not in text and "42.5" not in text and "spade" not in text


@pytest.mark.parametrize("votes", [[1], [2, 0], [2, 1], [1, 1, 2]])
def test_what_people_doubt_is_never_added(garden, votes):
    for term, parent in (("dill", "herb"), ("basil", "potherb")):
        for rater, value in enumerate(votes):
            garden.judge(term, "is_a", parent, value, rater=f"rater {rater}")
    assert not {"dill", "basil"} & {subject for subject, _ in added(garden, unreviewed=True)}
    assert "partly" in reasons(garden, unreviewed=True)["basil", "herbs"]


def test_a_withdrawn_judgment_of_a_triple_that_no_source_has_leaves_nothing(garden):
    garden.judge("brick", "is_a", "herb", 2, rater="ana")
    garden.judge("brick", "is_a", "herb", None, rater="ana")
    assert "brick" not in garden.export_plan(unreviewed=True)["subject"]


def test_valid_adds_only_what_hangs_from_the_ontology(garden, tmp_path):
    attached = {("thai basil", "basil"), ("prong", "tine"), ("wisley", "botanic garden")}
    loose = {("hospital", "employee"), ("herb", "unusual places"), ("rake", "raking"), ("car", "auto")}
    with_valid(
        garden,
        tmp_path,
        *("thai basil,is_a,basil", "prong,part_of,tine", "wisley,is_a,botanic garden"),
        *("hospital,is_a,employee", "herb,is_a,unusual places", "rake,used_for,raking", "car,synonym,auto"),
    )
    assert attached <= added(garden, valid=True)
    for options in ({"valid": True}, {"unreviewed": True}):
        assert all("attach" in reasons(garden, **options)[pair] for pair in loose)


def test_what_the_hierarchy_implies_is_not_repeated(garden, tmp_path):
    with_valid(garden, tmp_path, "basil,is_a,plant")
    garden.judge("plant", RELATED, "herb", 2)
    garden.judge("sweet cicely", RELATED, "plant", 2)
    left = reasons(garden, "skos", valid=True)
    assert all(
        "implies" in left[pair] for pair in [("basil", "plant"), ("plant", "herb"), ("sweet cicely", "plant")]
    )
    assert b"skos:related" not in garden.export_bytes("skos", valid=True)


def test_nothing_becomes_a_kind_of_an_individual(garden):
    garden.judge("palm house", "is_a", "Kew", 2)
    assert "individual" in reasons(garden)["palm house", "kew"]


def test_a_rejected_axiom_is_moved_or_removed_by_kgcl_alone(garden):
    garden.judge("herb", "is_a", "plant", 0)
    changes = dict(garden.export_plan("kgcl").filter(status="rejected").select("subject", "change").rows())
    assert changes == {"rake": "move", "herb": "remove", "hose": None}
    assert "KGCL" in reasons(garden)["herb", "plant"]
    lines = garden.export_bytes("kgcl").decode().replace("http://example.org/garden#", "").splitlines()
    at = lines.index("delete edge <Rake> rdfs:subClassOf <Plant>")
    assert lines[at + 1] == "create edge <Rake> rdfs:subClassOf <Tool>"


def test_the_command_counts_only_what_the_file_holds(garden, run, tmp_path):
    told = run("export", "synonyms.txt").stderr
    assert "Additions: 1 statement." in told and "3 left out: a Solr file holds only" in told
    assert "--valid" in told
    assert "people rejected it" in run("export", "out.owl", "--dry-run").stdout
    assert not (tmp_path / "out.owl").exists()
