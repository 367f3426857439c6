import gzip
import json
import textwrap
import zipfile
from io import BytesIO

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import InputError
from kg.loaders import inputs
from kg.loaders.documents import read_documents
from kg.loaders.documents.paragraphs import unwrapped, unwrapped_column
from kg.loaders.inputs import Input, zstd
from kg.loaders.kinds import OtherKindError, chosen_kind, document_format

SENTENCE = "A café is a shop."
CONLLU = """\
# newdoc id = one
# newpar
1-2\tdo\t_\t_\t_\t_\t_\t_\t_\t_
1\tde\tde\tADP\t_\t_\t3\tcase\t_\t_
2\to\to\tDET\t_\t_\t3\tdet\t_\t_
3\tmar\tmar\tNOUN\t_\t_\t0\troot\t_\tSpaceAfter=No
3.1\té\tser\tAUX\t_\t_\t_\t_\t_\t_
4\t.\t.\tPUNCT\t_\t_\t3\tpunct\t_\t_

1\tSim\tsim\tINTJ\t_\t_\t0\troot\t_\t_

# newdoc id = two
1\tNão\tnão\tINTJ\t_\t_\t0\troot\t_\t_

"""


def docx(body):
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="w"><w:body>{body}</w:body></w:document>')
    return buffer.getvalue()


def pdf(*pages):
    """A PDF with these lines on each page."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Courier>>"]
    for lines in pages:
        stream = "BT /F 10 Tf 14 TL 50 750 Td " + " ".join(f"({line}) Tj T*" for line in lines) + " ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(len(pages)))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()


@pytest.fixture
def read(tmp_path):
    def documents(name, content, notes=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        file = Input(tmp_path / name)
        assert chosen_kind(file, None, None) == "corpus"
        return pl.concat(read_documents(file, document_format(file), [] if notes is None else notes))

    return documents


SAME = {
    "plain.txt": "A café\nis a shop.\n",
    "windows.txt": "A café\r\nis a shop.".encode("cp1252"),
    "unicode.txt": SENTENCE.encode("utf-16"),
    "notes.log": SENTENCE,
    "packed.txt.gz": gzip.compress(SENTENCE.encode()),
    "page.md": "---\ntitle: x\n---\nA *café*\nis a [shop](a_(b).html).<!-- no --> ![no](x.png)",
    "page.html": "<title>no</title><nav>no</nav><p>A caf&eacute;\n is a <b>sh</b>op.<script>no</script>",
    "page.php": f"<!DOCTYPE html><body>{SENTENCE}",
    "lines.jsonl": json.dumps({"id": 1, "text": "A café\nis a shop."}),
    "lines.jsonl.zst": zstd.compress(json.dumps({"Content": SENTENCE}).encode()),
    "bom.jsonl": json.dumps({"text": SENTENCE}).encode("utf-8-sig"),
    "graded.jsonl": json.dumps({"grade": "A", "by": "type", "text": SENTENCE}),
    "array.json": json.dumps([{"title": "T", "body": SENTENCE}], indent=1),
    "one.json": json.dumps({"text": SENTENCE, "links": [{"to": 1}]}),
    "rows.csv": f"id,text\n1,{SENTENCE}\n",
    "word.docx": docx(
        "<w:p><w:r><w:t>A ca</w:t></w:r><w:ins><w:t>fé is</w:t></w:ins>"
        "<w:del><w:delText>no</w:delText></w:del>"
        "<w:moveFrom><w:t>no</w:t></w:moveFrom><w:br/><w:t>a shop.</w:t></w:p>"
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_every_format_gives_the_running_text(read, name):
    assert read(name, SAME[name])["text"].to_list() == [SENTENCE]


@pytest.mark.parametrize(
    ("text", "paragraphs"),
    [
        ("herbs such as\nbasil", "herbs such as basil"),
        ("cities such as\nParis,\nRome", "cities such as Paris, Rome"),
        ("SOIL DATA\nSoil Data are kept.\nwe keep it.", "SOIL DATA\nSoil Data are kept.\nwe keep it."),
        ("a heading\n\nand its text", "a heading\nand its text"),
        ("We sell:\n- rakes\n- hoes\n(a) one\nb) two", "We sell:\n- rakes\n- hoes\n(a) one\nb) two"),
        ("personal infor-\nmation", "personal information"),
        ("personal infor\xad\nma\xadtion", "personal information"),
        ("a by-\nproduct, or by-product", "a by-product, or by-product"),
        (
            "the data set is a data-\ndriven one, driven well",
            "the data set is a data-driven one, driven well",
        ),
        ("a car or a pet on a car-\npet, that carpet", "a car or a pet on a carpet, that carpet"),
        ("non-\nEU, COVID-\n19, pre-\nand post-war", "non-EU, COVID-19, pre- and post-war"),
    ],
)
def test_lines_are_joined_only_where_a_sentence_goes_on(text, paragraphs):
    assert unwrapped(text) == paragraphs


def test_text_with_no_punctuation_keeps_its_lines_unless_it_was_wrapped():
    words = "rake\nhoe\nspade\nwatering can\nfork\ntrowel"
    sentences = "\n".join("the heap needs air " * length + "now" for length in (1, 4, 2, 5, 3, 1))
    assert (unwrapped(words), unwrapped(sentences)) == (words, sentences)
    assert unwrapped(textwrap.fill(sentences, 40)) == sentences.replace("\n", " ")


@pytest.mark.parametrize("width", range(40, 100, 7))
def test_wrapping_a_text_changes_nothing(width):
    paragraph = (
        "The European Data Protection Board advises many national bodies. Its members meet every month, "
        "where they discuss personal data held within Member States. Each opinion gets published online. "
    ) * 3
    paragraphs = ["Heading", paragraph.strip(), paragraph.strip()]
    assert unwrapped("\n\n".join(textwrap.fill(text, width) for text in paragraphs)) == "\n".join(paragraphs)


@given(st.lists(st.sampled_from(["the", "Dog", "cat", "end.", "so,", "co-", "(a", "\n", "\n", "\r\n"])))
def test_the_quick_test_misses_no_text_that_needs_mending(words):
    def lines(text):
        return [line.strip() for line in text.split("\n") if line.strip()]

    text = " ".join(words)
    assert lines(unwrapped_column(pl.Series([text]))[0]) == lines(unwrapped(text))


@pytest.mark.parametrize(
    "prose", ["Smoking causes cancer.", "Rakes, hoes, spades\nPots, trays, lids", "[1] Notes"]
)
def test_prose_is_not_taken_for_a_table(read, prose):
    assert read("notes.txt", prose)["text"].to_list() == [prose]


def test_html_blocks_and_cells_are_paragraphs(read):
    page = "<h1>Tools</h1>rakes<table><tr><td>hoe<td>spade<sup>1</sup></table><pre>One.\nTwo.</pre>"
    assert read("page.html", page)["text"][0] == "Tools\nrakes\nhoe\nspade 1\nOne.\nTwo."


def test_a_pdf_sentence_runs_on_past_page_numbers_and_running_heads(read):
    bodies = [
        ["We keep all of your personal infor-", "mation, and also your own email"],
        ["address."],
        ["End."],
    ]
    pages = [["Acme policy", *body, f"Page {number}"] for number, body in enumerate(bodies, 1)]
    text = read("policy.pdf", pdf(*pages))["text"][0]
    assert text == "We keep all of your personal information, and also your own email address.\nEnd."


def test_conllu_gives_surface_text_and_keeps_its_annotation(read):
    documents = read("parsed.txt", CONLLU)
    assert documents.select("title", "text").rows() == [("one", "do mar. Sim"), ("two", "Não")]
    assert "".join(documents["annotation"]) == CONLLU


def test_records_with_no_text_are_counted(read):
    notes = []
    assert read("lines.jsonl", '{"text": "One."}\n\n{"text": " "}\n{"id": 3}\n', notes).height == 1
    assert notes == ["records skipped for having no text: 2"]


def test_long_records_are_json_lines_under_any_name(read):
    assert read("dump", (json.dumps({"text": "word " * 20_000}) + "\n") * 2).height == 2


def test_a_large_file_comes_in_bounded_frames_that_lose_nothing(read, monkeypatch):
    monkeypatch.setattr(inputs, "BLOCK", 100)
    lines = [f"Line é {number}." for number in range(100)]
    documents = read("long.txt", "\n".join(lines))
    assert documents["text"].str.len_bytes().max() < 200
    assert "\n".join(documents["text"]).split("\n") == lines


def test_a_fault_in_a_later_block_names_its_own_line(read, monkeypatch):
    monkeypatch.setattr(inputs, "BLOCK", 1000)
    with pytest.raises(InputError, match="line 5001: this is not valid JSON"):
        read("lines.jsonl", '{"text": "One sentence."}\n' * 5000 + '{"text": "cut')


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("scan.pdf", pdf([], ["2"]), "probably a scan"),
        ("cut.pdf", pdf(["Text"])[:60], "damaged"),
        ("error-page.pdf", "<html>Not found</html>", "is no PDF"),
        ("cut.docx", docx("<w:p>")[:-30], "damaged"),
        ("bad.docx", docx("<w:p>"), "damaged"),
        ("blank.html", "<html><script>x</script></html>", "holds no text"),
        ("bad.conllu", CONLLU.replace("Sim\tsim", "Sim sim"), "line 10: a CoNLL-U row"),
        ("deep.html", "<div>" * 200_000 + "text", "nested"),
        ("deep.md", ">" * 200_000 + "text", "nested"),
    ],
    ids=lambda value: "",
)
def test_a_damaged_document_is_refused_with_its_cause(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(name, content)


@pytest.mark.parametrize("name", ["photo.png", "data.xml", "settings.json"])
def test_other_files_are_of_no_kind(read, name):
    content = {"photo.png": bytes(range(256)), "data.xml": "<?xml version='1.0'?><a/>"}.get(name, '{"a": 1}')
    with pytest.raises(OtherKindError):
        read(name, content)


def test_an_archive_that_inflates_without_end_is_refused(read):
    with pytest.raises(InputError, match="unpacks to more than"):
        read("endless.jsonl.zst", zstd.compress(b'{"text": "' + b"Word. " * 20_000 + b'"}\n') * 100_000)


def test_a_word_file_that_inflates_is_refused_unread(read, monkeypatch):
    monkeypatch.setattr(inputs, "FREE_INFLATION", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read("endless.docx", docx(" " * 1_000_000))


@pytest.mark.parametrize("name", ["line.txt", "line.md", "line.html"])
def test_an_endless_line_is_refused(read, monkeypatch, name):
    monkeypatch.setattr(inputs, "BLOCK", 100)
    monkeypatch.setattr(inputs, "MAX_LINE", 1000)
    with pytest.raises(InputError, match="a line is longer than"):
        read(name, "word " * 1000)


def test_the_same_policy_as_pdf_and_as_docx_has_the_same_paragraphs(data):
    def paragraphs(suffix):
        file = Input(data / "privacy-documents" / f"eagle-id-policy.{suffix}")
        (frame,) = read_documents(file, suffix, [])
        return {" ".join(line.lstrip("\uf0b7•").split()) for line in frame["text"][0].split("\n")}

    assert len(paragraphs("pdf") & paragraphs("docx")) > 0.8 * len(paragraphs("docx"))
