import pytest

from kg.errors import InputError
from kg.jobs.language_choice import language_of

PORTUGUESE = "O cão é um animal que vive com os donos. As ervas, como a salsa e o endro, crescem no jardim."
ENGLISH = "The dog is an animal that lives with its owner. Herbs, such as dill, grow in the garden."
ONTOLOGY = '<urn:x:a> <http://www.w3.org/2000/01/rdf-schema#label> "cão"@{} .'


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        (tmp_path / name).write_text(content)
        return tmp_path / name

    return written


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (PORTUGUESE, "pt"),
        (PORTUGUESE.upper(), "pt"),
        (ENGLISH, "en"),
        (f"{ENGLISH} {ENGLISH} It is the view of Rio de Janeiro and of Vasco da Gama.", "en"),
        ("El perro es un animal que vive con los dueños, y la hierba crece en el jardín de la casa.", None),
        ("Le chien est un animal qui vit avec les maîtres de la maison.", None),
        ("dog\ncat\nrose", None),
    ],
)
def test_a_language_is_told_from_its_short_words(text, code):
    assert language_of(text) == code


@pytest.mark.parametrize(
    ("name", "form"), [("a.txt", "{}"), ("a.html", "<html><p>{}"), ("a.jsonl", '{{"text": "{}"}}')]
)
def test_the_first_documents_set_the_language(workspace, write, name, form):
    workspace.load(write(name, form.format(PORTUGUESE)))
    workspace.load(write("b.txt", ENGLISH))
    assert workspace.lang == "pt"


def test_they_do_so_after_triples_which_keep_their_judgments(workspace, write):
    workspace.load(write("t.csv", "cão,is_a,animal\nsalsa,is_a,erva"))
    workspace.judge("salsa", "is_a", "erva", 0)
    workspace.load(write("a.txt", PORTUGUESE))
    workspace.validate("webp", 16)
    assert workspace.triples()["status"].to_list() == ["valid", "invalid"]


def test_a_language_that_was_given_stands(workspace, write):
    workspace.load(write("t.csv", "cão,is_a,animal"), lang="en")
    workspace.load(write("a.txt", PORTUGUESE))
    assert workspace.lang == "en"


def test_an_ontology_alone_gives_the_language_of_its_labels(workspace, write):
    workspace.load(write("o.nt", ONTOLOGY.format("pt-BR")))
    assert workspace.lang == "pt"


def test_documents_that_would_leave_the_concepts_unnamed_are_refused(workspace, write):
    workspace.load(write("o.nt", ONTOLOGY.format("en")))
    with pytest.raises(InputError, match="--lang en"):
        workspace.load(write("a.txt", PORTUGUESE))
