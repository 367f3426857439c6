import gzip
import json
import textwrap

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.errors import InputError
from kg.loaders import inputs
from kg.loaders.documents import read_documents
from kg.loaders.documents.paragraphs import unwrapped
from kg.loaders.documents.reading import cleaned_column
from kg.loaders.inputs import Input, zstd
from kg.loaders.kinds import OtherKindError
from tests.loaders.document_files import docx, lines, pdf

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
        ("beta-\nblockers, β-\ncarotene, leaf-\nblowers", "beta-blockers, β-carotene, leaf-blowers"),
        ("cauli-\nflower, white-\nfly, toma-\nto, de-\nsalt", "cauliflower, whitefly, tomato, desalt"),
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
    def trimmed(text):
        return [line.strip() for line in text.split("\n") if line.strip()]

    text = " ".join(words)
    assert trimmed(cleaned_column(pl.Series([text]), "en")[0]) == trimmed(unwrapped(text))


@pytest.mark.parametrize(
    "prose", ["Smoking causes cancer.", "Rakes, hoes, spades\nPots, trays, lids", "[1] Notes"]
)
def test_prose_is_not_taken_for_a_table(read, prose):
    assert read("notes.txt", prose)["text"].to_list() == [prose]


def places(documents):
    text = documents["text"][0]
    return [(place["label"], text[place["start"] :].partition("\n")[0]) for place in documents["places"][0]]


def heading(text, style="berschrift1"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


HEADED = {
    "a.md": "Café[1].\n\n## Herbs {#herbs}\nDill.\n\nTools\n---\nRake.",
    "a.html": '<p>Café[1].<h2>Herbs<a class="headerlink">¶</a></h2>Dill.'
    "<h3><div>Tools</div></h3><h4></h4>Rake.",
    "a.docx": docx(
        heading("Café[1].", "Body")
        + heading("Herbs")
        + heading("Dill.", "")
        + heading("Tools", "Heading2")
        + heading("Rake.", ""),
        styles='<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>',
    ),
    "a.xml": "<article><body><p>Café[1].</p><sec><label>1</label><title>Herbs</title><p>Dill.</p>"
    "<sec><title>Tools</title><p>Rake.</p></sec></sec></body></article>",
}


@pytest.mark.parametrize("name", HEADED)
def test_a_passage_knows_its_heading(read, name):
    documents = read(name, HEADED[name])
    assert documents["text"][0] == "Café.\nHerbs\nDill.\nTools\nRake."
    assert places(documents) == [("Herbs", "Herbs"), ("Tools", "Tools")]


def test_a_record_keeps_its_id(read):
    assert read("a.jsonl", '{"_id": 7, "text": "One."}\n{"text": "Two."}')["id"].to_list() == ["7", None]
    assert read("a.csv", "doc_id,text\nA-1,One.")["id"].to_list() == ["A-1"]


def test_jats_gives_the_authors_text_and_no_tags(read, cases):
    paper = (cases / "documents/jats-xml/paper.nxml").read_bytes()
    assert read("paper.nxml", paper)["text"][0] == "Results\nWe found moulds such as Fusarium and Botrytis."
    article = """<?xml version="1.0"?><!DOCTYPE article PUBLIC "x" "absent.dtd"><article><front>
    <journal-meta><journal-title>Pests</journal-title></journal-meta><article-meta><title-group>
    <article-title>On &beta;-carotene</article-title></title-group><abstract><p>CO<sub>2</sub> and
    Ca<sup>2+</sup>.</p></abstract></article-meta></front><body><p>Pests such as aphids (<xref ref-type="bibr"
    >1</xref>, <xref ref-type="bibr">2</xref>), slugs<sup><xref ref-type="bibr">3</xref></sup><fn><p>Not
    snails.</p></fn> and mites, as <xref ref-type="bibr">Ng (2001)</xref> saw.</p></body>
    <back><ref-list><ref>Ng, A.</ref></ref-list></back></article>"""
    assert read("a.xml", article)["text"][0].split("\n") == [
        "On β-carotene",
        "CO2 and Ca²⁺.",
        "Pests such as aphids, slugs and mites, as Ng (2001) saw.",
        "Not snails.",
    ]


def test_kramdowns_attributes_and_blocks_are_no_text(read):
    page = (
        'The **pancreas**{: data-type="term" title="a } b"} is an organ.\n{:.note #one}\n\n{:toc}\n\n'
        '<div markdown="1">\n### Sets\nTake {1, 2} and *x*.\n</div>\n*End.*'
    )
    assert read("a.md", page)["text"][0] == "The pancreas is an organ.\nSets\nTake {1, 2} and x.\nEnd."


def test_a_text_box_does_not_cut_its_sentence_and_hidden_text_is_left_out(read):
    box = "<w:r><w:txbxContent><w:p><w:r><w:t>Box.</w:t></w:r></w:p></w:txbxContent></w:r>"
    hidden = "<w:r><w:rPr><w:vanish/></w:rPr><w:t>not </w:t></w:r>"
    body = f"<w:p><w:r><w:t>Dill is </w:t></w:r>{box}{hidden}<w:r><w:t>a herb.</w:t></w:r></w:p>"
    documents = read("a.docx", docx(body, footnotes="<w:p><w:r><w:t>Note.</w:t></w:r></w:p>"))
    assert documents["text"][0] == "Box.\nDill is a herb.\nNote."
    assert places(documents) == [("notes", "Note.")]


def test_a_page_is_read_in_the_encoding_that_it_declares(read):
    for encoding in ("cp1250", "utf-8"):
        assert read("a.html", '<meta charset="windows-1250"><p>Łódź'.encode(encoding))["text"][0] == "Łódź"


def test_html_blocks_and_cells_are_paragraphs(read):
    page = "<h1>Tools</h1>rakes<table><tr><td>hoe<td>spade<sup>1</sup></table><pre>One.\nTwo.</pre>"
    assert read("page.html", page)["text"][0] == "Tools\nrakes\nhoe\nspade\nOne.\nTwo."


def test_a_pdf_sentence_runs_on_past_page_numbers_and_running_heads(read):
    bodies = [
        ["We keep all of your personal infor-", "mation, and also your own email"],
        ["address."],
        ["End."],
    ]
    pages = [["Acme policy", *body, f"Page {number}"] for number, body in enumerate(bodies, 1)]
    text = read("policy.pdf", pdf(*map(lines, pages)))["text"][0]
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
        ("scan.pdf", pdf([], lines(["2"])), "probably a scan"),
        ("cut.pdf", pdf(lines(["Text"]))[:60], "damaged"),
        ("error-page.pdf", "<html>Not found</html>", "is no PDF"),
        ("cut.docx", docx("<w:p>")[:-30], "damaged"),
        ("bad.docx", docx("<w:p>"), "damaged"),
        ("blank.html", "<html><script>x</script></html>", "holds no text"),
        ("deep.docx", docx("<w:p>" * 6000), "nested"),
        ("cut.nxml", "<article><body><p>Text", "damaged"),
        (
            "swollen.xml",
            '<!DOCTYPE article [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><article>&b;</article>',
            "&b;",
        ),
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
        return {" ".join(line.lstrip("•").split()) for line in frame["text"][0].split("\n")}

    assert len(paragraphs("pdf") & paragraphs("docx")) > 0.95 * len(paragraphs("docx"))
