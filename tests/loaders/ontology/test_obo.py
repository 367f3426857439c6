import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import InputError
from kg.loaders.ontology import original_triples
from kg.loaders.ontology.syntaxes import ParseError

OBO = "http://purl.obolibrary.org/obo/"
TERMS = "format-version: 1.2\nontology: grd\n[Term]\nid: GRD:1\nname: rake\n[Term]\nid: GRD:2\nname: tine\n"


@pytest.fixture
def tine(load, write):
    """Load two terms, with more clauses on the second."""
    return lambda clauses: load(write("grd.obo", TERMS + clauses))


def test_a_short_synonym_keeps_its_capitals_and_scope(load, cases):
    assert ("AN", "en", "alternative", "exact") in load(cases / "short-synonym.obo").labels


def test_a_dangling_parent_is_an_unnamed_concept(load, cases):
    assert load(cases / "syntax" / "dangling.obo").derived.unnamed == [OBO + "OTHER_9"]


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ("relationship: part_of GRD:1 ! rake", ["tine part_of rake"]),
        ("is_a: GRD:1!rake", ["tine is_a rake"]),
        ('is_a: GRD:1{source="a"}! rake', ["tine is_a rake"]),
        ("is_a: GRD:1{ }", ["tine is_a rake"]),
        ("relationship: part_of GRD:1{cardinality=0}", []),
        ("is_a: GRD:1\nis_obsolete: true!since May", []),
        ('[Term]\nid: GRD:3!new\nname: Go! rake{source="a"}\nis_a: GRD:1', ["Go! rake is_a rake"]),
        ("relationship: BFO:0000051 GRD:1", ["rake part_of tine"]),
        ('relationship: part_of GRD:1 {source="a ! b", cardinality="2"} ! rake', ["tine part_of rake"]),
        ("relationship: part_of GRD:1 {cardinality=0}", []),
        ("relationship: part_of GRD:1 {minCardinality=1, maxCardinality=3}", ["tine part_of rake"]),
        ('relationship: part_of GRD:1 {all_only="true"}', []),
        ('is_a: GRD:1 {gci_relation="part_of", gci_filler="GRD:9"}', []),
        ("intersection_of: GRD:1\nintersection_of: fits GRD:1", ["tine fits rake", "tine is_a rake"]),
        ("union_of: GRD:1\nunion_of: GRD:9", []),
        ("is_a: GRD:1\nis_obsolete: true", []),
        ("is_a: GRD:1\nis_obsolete: false\nalt_id: GRD:1", ["tine is_a rake"]),
        ("disjoint_from: GRD:1\nconsider: GRD:1\nproperty_value: seenWith GRD:1", []),
        ("relationship: never_in GRD:1\n[Typedef]\nid: never_in\nis_metadata_tag: true", []),
        ("[Instance]\nid: GRD:3\nname: my rake\ninstance_of: GRD:1", ["my rake is_a rake"]),
    ],
)
def test_what_a_clause_asserts(tine, clauses, expected):
    assert sorted(" ".join(triple) for triple in tine(clauses).triples) == expected


def test_a_typedefs_cross_reference_is_its_iri(tine):
    loaded = tine("relationship: in GRD:1\n\n[Typedef]\nid: in\nxref: OBO_REL:in\nxref: BFO:0000050")
    assert loaded.derived.assertions["axioms"].to_list() == [[f"{OBO}GRD_2 {OBO}BFO_0000050 {OBO}GRD_1"]]


def test_escapes_comments_and_braces_in_text(tine):
    loaded = tine(
        'def: "A \\"tooth\\" ! {really}." [a:b\\,c "note"] ! remark\nexact_synonym: "prong" []\n'
        "[Term]\nid: GRD:3\nname: N-{2-methyl}urea! ! remark"
    )
    assert 'A "tooth" ! {really}.' in loaded.derived.concepts["definition"].to_list()
    assert {
        ("prong", "en", "alternative", "exact"),
        ("N-{2-methyl}urea!", "en", "preferred", None),
    } < loaded.labels


def test_a_fault_in_a_typedef_has_its_own_line(tine):
    with pytest.raises(InputError, match="line 11"):
        tine("[Typedef]\nid: fits\nnonsense")


TAGS = [
    "id",
    "is_a",
    "relationship",
    "def",
    "synonym",
    "property_value",
    "intersection_of",
    "import",
    "idspace",
    "xref",
]
CLAUSES = st.tuples(st.sampled_from(TAGS), st.text('a1: "\\{}=![]/#%')).map(": ".join)


@given(st.lists(CLAUSES | st.sampled_from(["[Term]\nid: a", "[Typedef]\nid: b"]), max_size=6))
def test_any_clauses_are_read_or_refused_with_a_line(lines):
    try:
        assert list(original_triples("\n".join(lines).encode(), "obo", "file:///a.obo"))
    except ParseError as error:
        assert error.line
