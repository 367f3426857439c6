import json

import pytest

from kg.loaders.documents.reference_marks import without_marks
from tests.loaders.document_files import docx, drawn, pdf

CLEAN = "Pests such as aphids, slugs and mites."


@pytest.mark.parametrize(
    "text",
    [
        "Pests such as aphids¹, slugs²³ and mites⁴.",
        "Pests such as aphids,¹² slugs³,⁴ and mites.⁵⁻⁷",
        "Pests such as aphids [ 1 ], slugs [2, 3] and mites [4–7].",
        "Pests such as aphids,[1] slugs[2][3] and mites.[citation needed]",
        "Pests [1], [2] such as aphids [3]–[5], slugs[a] and mites.[note 1]",
        "Pests† such as aphids ¹², slugsᵃ and mites[^last].",
        "¹ Pests such as aphids⁽¹⁾, slugs and mites.",
    ],
)
def test_marks_are_no_words(read, text):
    assert without_marks(text) == CLEAN
    assert read("a.jsonl", json.dumps({"text": text}))["text"][0] == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        "Ca²⁺, SO₄²⁻, Na⁺ and ¹⁴C, ⁹⁹ᵐTc or (³H)",
        "5 m², 3cm³, 10⁶ cells, 2 s⁻¹, R², χ², x⁴, (a+b)², sp³ and ¹⁄₂",
        "benzo[a]pyrene, calix[4]arene, pyrrolo[2,3-d]pyrimidine, [1,2,4]triazole, [18F]FDG and [3H]",
        "x[1] in [0, 1], argv[0], [2019] UKSC 5, and “[a] person” († 1920)",
        "[1] Ng, A.\n[2] Ito, B.",
    ],
)
def test_notation_stays(text):
    assert without_marks(text) == text


def test_a_mark_after_a_name_with_digits_or_a_letter_goes():
    assert without_marks("TP53¹², COVID-19³, CO₂⁴, vitamin C², Ca²⁺¹² and DNA²") == (
        "TP53, COVID-19, CO₂, vitamin C, Ca²⁺ and DNA"
    )


RAISED = "Ions such as Ca^2+^, aphids,^12^ slugs^3, 4^ and mites^a^ in 5 m^2^.^5-7^ CD4^+^ cells^*^ too."


def word_runs():
    raised = '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>'
    for number, part in enumerate(RAISED.split("^")):
        yield from (f"<w:r>{raised * (number % 2)}<w:t>{letter}</w:t></w:r>" for letter in part)


TAGGED = "".join(
    f"<sup>{part}</sup>" if number % 2 else part for number, part in enumerate(RAISED.split("^"))
)
FILES = {
    "a.html": TAGGED,
    "a.md": TAGGED.replace("*", "\\*"),
    "a.xml": f"<article><body><p>{TAGGED}</p></body></article>",
    "a.docx": docx(f"<w:p>{''.join(word_runs())}</w:p>"),
    "a.pdf": pdf([drawn(30, 200, RAISED)]),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_tells_marks_from_charges_and_units(read, name):
    assert (
        read(name, FILES[name])["text"][0]
        == "Ions such as Ca²⁺, aphids, slugs and mites in 5 m². CD4+ cells too."
    )


def test_a_link_to_a_note_is_a_mark_whatever_it_follows(read):
    assert read("a.md", "It is 10[^n] m[^n].\n\n[^n]: Or so.")["text"][0] == "It is 10 m.\nOr so."


@pytest.mark.parametrize("case", ["superscript-citations", "pdf-real-hyphen", "jats-xml"])
def test_the_text_states_every_triple_of_its_case(workspace, cases, case):
    workspace.load(cases / "documents" / case)
    workspace.validate("webp", 0)
    assert set(workspace.triples()["status"]) == {"valid"}
