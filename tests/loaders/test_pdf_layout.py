"""However a page is laid out and drawn, its sentences come out the same."""

import sys
import textwrap
import zlib
from itertools import chain, zip_longest

import pytest

from kg.errors import InputError
from kg.loaders import confinement
from tests.loaders.document_files import drawn, lines, pdf

HERBS = (
    "In the kitchen garden we grow herbs such as basil and dill. The beds are dug in the autumn and then "
    "are left under a thick cover of straw until the frost has gone."
)
TOOLS = (
    "In the shed at the back we keep tools such as rakes and hoes. They are oiled in the winter and then "
    "are hung on the wall above the bench, away from the damp."
)
PESTS = (
    "By the middle of June we had found on all the plots pests such as aphids and slugs, which came over "
    "from the fields that lie beyond the old Roman Road."
)
TEXT = f"{HERBS} {TOOLS} {PESTS}"
WIDE = textwrap.wrap(TEXT, 62)


@pytest.fixture
def text(read):
    return lambda *pages: read("a.pdf", pdf(*pages))["text"][0].replace("\n", " ")


def across(*columns):
    return list(chain.from_iterable(zip_longest(*columns, fillvalue="")))


def test_the_cases(read, cases):
    def case(name):
        return read("a.pdf", (cases / "documents" / name).read_bytes())["text"][0]

    assert case("pdf-columns-by-row/colsrow.pdf") == f"{HERBS}\n{TOOLS}"
    assert case("pdf-line-numbers/numbered.pdf") == case("pdf-line-numbers/plain.pdf")
    assert "leaf mould" in case("pdf-line-numbers/numbered.pdf")


@pytest.mark.parametrize("drop", [0, 3, 7])
@pytest.mark.parametrize("order", [across, chain])
@pytest.mark.parametrize("count", [2, 3])
def test_columns_come_one_after_the_other(text, count, order, drop):
    width = 84 // count
    rows = textwrap.wrap(TEXT, width)
    height = -(-len(rows) // count)
    columns = (
        lines(rows[height * number :][:height], 20 + (6 * width + 14) * number, 120 + drop * number)
        for number in range(count)
    )
    title, end = "A title that runs across the whole of the page, above its columns", "The end of it all " * 4
    page = [drawn(50, 90, title, 12), *order(*columns), drawn(50, 400, end)]
    assert text(page) == f"{title} {TEXT} {end.strip()}"


def test_a_table_and_a_labelled_list_are_read_by_rows(text):
    table = across(
        lines(["basil", "rake", "slug", "dill"]),
        lines(["is a herb", "is a tool", "is a pest", "is too"], 200),
    )
    assert text(table) == "basil is a herb rake is a tool slug is a pest dill is too"
    years = across(lines(["2001", "2002", "2003"]), lines(["dry", "wet", "cold"], 200))
    assert text(years) == "2001 dry 2002 wet 2003 cold"


@pytest.mark.parametrize("step", [1, 5])
@pytest.mark.parametrize("order", [across, chain])
@pytest.mark.parametrize("x", [20, 440])
def test_line_numbers_go_from_either_margin(text, x, order, step):
    numbers = [f"{number:>3}" if number % step == 0 else "" for number in range(95, 95 + len(WIDE))]
    assert text(list(order(lines(numbers, x), lines(WIDE)))) == TEXT


@pytest.mark.parametrize("count", [2, 3, 4])
@pytest.mark.parametrize(
    "heads", [("Ng et al.", "tools of the trade"), ("{} Garden Science", "Herbs in beds {}")]
)
def test_running_heads_go_though_they_differ_on_odd_and_even_pages(read, count, heads):
    height = -(-len(WIDE) // count)
    pages = [
        [drawn(50, 50, heads[number % 2].format(number + 7)), *lines(WIDE[height * number :][:height])]
        for number in range(count)
    ]
    documents = read("a.pdf", pdf(*pages))
    assert documents["text"][0] == TEXT
    starts = [TEXT.index(WIDE[height * number]) for number in range(count)]
    assert documents["places"][0].to_list() == [
        {"start": start, "label": f"page {number}"} for number, start in enumerate(starts, 1)
    ]


@pytest.mark.parametrize("cut", [2, 4])
def test_footnotes_captions_and_stamps_wait_for_the_end_of_the_paragraph(text, cut):
    stamp = "q 0 1 -1 0 800 0 cm " + drawn(300, 20, "Preprint, not reviewed.") + "Q\n"
    first = [*lines(WIDE[:cut]), drawn(50, 700, "^1^See also weeds.", 8), stamp]
    second = [drawn(50, 150, "Figure 1. Some beds."), *lines(WIDE[cut:], y=300)]
    assert text(first, second) == f"{TEXT} See also weeds. Preprint, not reviewed. Figure 1. Some beds."


@pytest.mark.parametrize("turn", ["0 1 -1 0 800 0", "-1 0 0 -1 612 792", "0 -1 1 0 -200 700"])
def test_a_page_may_lie_on_its_side(text, turn):
    columns = across(lines(textwrap.wrap(HERBS, 40), y=300), lines(textwrap.wrap(TOOLS, 40), 320, 300))
    assert text([f"{turn} cm\n", *columns]) == f"{HERBS} {TOOLS}"


def test_a_title_at_the_top_of_each_page_is_no_running_head(text):
    slides = {"Herbs of the north": HERBS, "Tools of the trade": TOOLS}
    pages = ([drawn(50, 50, title), *lines(textwrap.wrap(body, 60))] for title, body in slides.items())
    assert text(*pages) == " ".join(chain(*slides.items()))


@pytest.mark.parametrize("count", [32, 33])
def test_every_page_of_a_long_file_is_read(text, count):
    sentences = [f"Bed {chr(65 + number // 26)}{chr(97 + number % 26)} is dug." for number in range(count)]
    assert text(*(lines([sentence]) for sentence in sentences)) == " ".join(sentences)


def test_a_heading_is_a_paragraph_of_its_own(read):
    page = [*lines(WIDE), drawn(50, 250, "Weeds such as", 14), *lines(["Rakes are tools."], y=270)]
    assert read("a.pdf", pdf(page))["text"][0] == f"{TEXT}\nWeeds such as\nRakes are tools."


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on memory")
def test_a_pdf_that_unpacks_hugely_is_refused(read, monkeypatch):
    monkeypatch.setattr(confinement, "BASE_MEMORY", 32 << 20)
    stream = zlib.compress(zlib.compress(b"BT /F 9 Tf (a) Tj ET\n" * 3_000_000, 1)).decode("latin-1")
    with pytest.raises(InputError, match=r"takes more than \d+ MB of memory"):
        read("a.pdf", pdf([stream], stream_keys="/Filter[/FlateDecode/FlateDecode]"))
