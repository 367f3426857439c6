import pytest
from polars.testing import assert_frame_equal

from kg.errors import InputError


@pytest.fixture
def published(load, data):
    return lambda name, **options: load(data / "ontologies" / name, **options)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("dpv.ttl", "dpv.jsonld"),
        ("dpv-owl.rdf", "dpv-owl.omn"),
        ("fao.owl", "fao.obo"),
        ("primer.rdf", "primer.owx"),
        ("primer.rdf", "primer.ofn"),
    ],
)
def test_editions_in_two_syntaxes_agree(published, first, second):
    one, other = published(first).derived, published(second).derived
    assert not one.assertions.is_empty()
    for table in ("concepts", "subclasses", "labels", "assertions"):
        assert_frame_equal(
            *(getattr(each, table).drop("source", "sources", strict=False) for each in (one, other))
        )


def test_the_manchester_primer_differs_only_by_what_it_alone_declares(published):
    usual, manchester = published("primer.rdf"), published("primer.omn")
    own = {"x", "happy", "john brown", "mary brown"}
    assert manchester.names - own == usual.names
    assert {triple for triple in manchester.triples if not own & set(triple)} == usual.triples


def test_the_turtle_primer_is_refused_for_its_stray_full_stop(published):
    with pytest.raises(InputError, match=r"primer\.ttl, line 84: .*should end with a '\]'"):
        published("primer.ttl")


@pytest.mark.parametrize(
    ("name", "concepts", "triple", "only"),
    [
        ("dpv.ttl", 973, ("Public Relations", "is_a", "Marketing"), {"is_a"}),
        ("dpv-owl.rdf", 973, ("Public Relations", "is_a", "Marketing"), {"is_a"}),
        ("pd.ttl", 236, ("Call Log", "is_a", "personal data"), {"is_a"}),
        ("gdprtext.owl", 223, ("Public Interest", "is_a", "Lawful Basis"), {"is_a", "synonym"}),
        ("unesco-thesaurus.ttl", 4420, ("Core curriculum", "is_a", "Curriculum"), {"is_a"}),
        ("pizza.owl", 104, ("american", "hasTopping", "mozzarella topping"), None),
        ("pizza.owx", 106, ("American", "hasTopping", "Mozzarella"), None),
        ("wine.rdf", 343, ("california region", "locatedIn", "US region"), None),
        ("so.owl", 2747, ("upstream AUG codon", "part_of", "UTR"), None),
        ("envo.obo", 6923, ("land degradation", "part_of", "land consumption process"), None),
    ],
)
def test_published_ontologies_give_their_subject_matter(published, name, concepts, triple, only):
    loaded = published(name)
    assert loaded.ontology.concepts == loaded.derived.concepts.height == concepts
    assert triple in loaded.triples
    assert only in (None, {relation for _, relation, _ in loaded.triples})


def test_the_language_picks_the_labels(published):
    assert ("Fiorentina", "hasTopping", "Cobertura De Tomate") in published("pizza.owl", lang="pt").triples


def test_the_skos_xl_sample_is_one_concept(published):
    concepts = published("skosmos-xl.ttl").derived.concepts
    assert concepts.select("label", "definition").rows() == [("Concept", "Unit of thought")]
