"""Telling what a file holds. Its content decides; its extension only breaks ties."""

import re

from kg.errors import InputError
from kg.loaders.documents import DOCUMENT_COLUMNS
from kg.loaders.documents.articles import is_article
from kg.loaders.documents.conllu import TOKEN_LINE
from kg.loaders.graphs.files import holds_graph, is_nested_graph
from kg.loaders.graphs.graphml import is_graphml
from kg.loaders.headerless_triples import has_known_relations
from kg.loaders.inputs import EmptyError, Input
from kg.loaders.judgments import is_filled_in
from kg.loaders.level_tables import has_level_header
from kg.loaders.ontology import SUFFIXES, sniff
from kg.loaders.table_cells import Grid, container, is_delimited, read_grids
from kg.loaders.tables import TRIPLE_COLUMNS, Columns, find_header
from kg.loaders.triples import has_triple_header, three_tab_columns

KINDS = ("ontology", "triples", "graph", "corpus", "seeds", "judgments", "wordnet", "patterns")

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_BOOK_SUFFIXES = (".xlsx", ".xls", ".ods", ".parquet")
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mdx")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_PROSE_SUFFIXES = ("", ".txt", ".text", ".rst", ".adoc", ".org")
_HTML = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_PATTERNS = re.compile(r"^[ \t]*\[{1,2} *patterns *[\].]", re.MULTILINE)
_SENTENCE = re.compile(r"\w[.!?]$|(?: \S+){4}")
_ANSWER = {"judgment": ("judgment", "judgement")}


class OtherKindError(InputError):
    """A file of no known kind, or not of the kind that was asked for."""


def chosen_kind(file: Input, wanted: str | None, earlier: str | None) -> str:
    """The kind to load a file as, given the one that `--as` names and the one that it had before."""
    if not file.head.strip():
        raise file.error("the file is empty.", kind=EmptyError)
    if wanted and not file.in_folder:
        # RDF data is triples too, and the ontology reader reads it.
        if wanted == "triples" and sniff(file.head):
            return "ontology"
        return "graph" if wanted == "triples" and is_nested_graph(file) else wanted
    told = kind_of(file, graphs=wanted not in ("corpus", "seeds"))
    if (wanted, told) == ("triples", "graph"):
        return "graph"
    # Plain text and odd tables say little about themselves, so the user's word counts.
    said = wanted or earlier
    if (
        said in ("seeds", "triples")
        and told in (None, "corpus")
        and file.suffix in ("", ".txt", *_TABLE_SUFFIXES)
    ):
        return str(said)
    # The table reader can say best what a table lacks.
    if told is None and not file.in_folder and file.suffix in (*_TABLE_SUFFIXES, *_BOOK_SUFFIXES):
        return "triples"
    if told is None and not earlier:
        raise file.error(
            "it is no ontology, triple table or document that kg knows. If it is one, say which with --as.",
            kind=OtherKindError,
        )
    if wanted not in (None, told):
        raise file.error(f"it is not of the kind {wanted}.", kind=OtherKindError)
    return str(told or earlier)


def is_expendable(file: Input) -> bool:
    """Whether a folder may do without this file if it cannot be opened: not an ontology or a table."""
    return file.suffix not in (*SUFFIXES, *_TABLE_SUFFIXES, *_BOOK_SUFFIXES)


def kind_of(file: Input, graphs: bool = True) -> str | None:
    """The kind that the file shows itself to be, or None. Without `graphs`, what else it is."""
    prose = file.suffix in (*_MARKDOWN_SUFFIXES, *_HTML_SUFFIXES)
    if not prose and sniff(file.head):
        return "ontology"
    if not prose and is_graphml(file):
        return "graph"
    holder = container(file)
    if holder in ("pdf", "docx") or file.suffix in (".pdf", ".docx"):
        return "corpus"
    if holder == "binary":
        return None
    if holder == "text" and (prose or is_article(file)):
        return "corpus"
    if file.suffix in SUFFIXES:
        return "ontology"
    if holder != "text":
        return _table_kind(file, read_grids(file, preview=True), graphs)
    if _PATTERNS.search(file.preview) or (file.suffix == ".toml" and _PATTERNS.search(file.text())):
        return "patterns"
    if document_format(file) in ("conllu", "html"):
        return "corpus"
    tabular = file.suffix in _TABLE_SUFFIXES
    if tabular or is_delimited(file):
        kind = _table_kind(file, read_grids(file, preview=True), graphs and tabular)
        if tabular or kind in ("triples", "judgments"):
            return kind
    # Prose is welcome under any name, but a folder also holds code and settings.
    welcome = file.suffix in _PROSE_SUFFIXES or not (
        file.in_folder or file.preview.startswith(("<?xml", "{\\rtf"))
    )
    return "corpus" if welcome else None


def _table_kind(file: Input, grids: list[Grid], graphs: bool) -> str | None:
    if any(map(_is_review_sheet, grids)) and is_filled_in(file):
        return "judgments"
    if graphs and holds_graph(file, grids):
        return "graph"
    # The surest signs come first: without a header, "text" or "body" may be just some triple's term.
    signs = (
        (has_triple_header, "triples"),
        (_has_text_field, "corpus"),
        (has_known_relations, "triples"),
        (_has_text_column, "corpus"),
        (has_level_header, "triples"),
        (three_tab_columns, "triples"),
    )
    return next((kind for shows, kind in signs if any(map(shows, grids))), None)


def _has_text_field(grid: Grid) -> bool:
    return grid.has_names and find_header(grid, DOCUMENT_COLUMNS, ["text"]) is not None


def _has_text_column(grid: Grid) -> bool:
    if not (header := find_header(grid, DOCUMENT_COLUMNS, ["text"])):
        return False
    name, *cells = grid.cells[header[1]["text"]][header[0] :]
    return name.strip().lower() == "text" or any(_SENTENCE.search(cell or "") for cell in cells)


def _is_review_sheet(grid: Grid) -> bool:
    def has(columns: Columns) -> bool:
        return find_header(grid, columns, columns) is not None

    return has({**TRIPLE_COLUMNS, **_ANSWER}) or has({"seed": ["seed"], **_ANSWER})


def document_format(file: Input) -> str:
    """How to read a file of the corpus."""
    holder = container(file)
    if holder in ("text", "binary") and file.suffix in (".pdf", ".docx"):
        raise file.error(f"it is damaged, or is no {file.suffix[1:].upper()} file.")
    if holder == "binary":
        raise file.error("it is not text. Save it as plain text, HTML, PDF or DOCX.")
    if holder != "text":
        return holder
    if file.suffix in _MARKDOWN_SUFFIXES:
        return "markdown"
    if file.suffix not in _HTML_SUFFIXES and is_article(file):
        return "xml"
    if file.suffix in _HTML_SUFFIXES or (
        file.preview.lstrip().startswith("<") and _HTML.search(file.preview)
    ):
        return "html"
    rows = (line for line in file.preview.split("\n") if line.strip() and not line.startswith("#"))
    if file.suffix == ".conllu" or TOKEN_LINE.match(next(rows, "")):
        return "conllu"
    return "table" if file.suffix in _TABLE_SUFFIXES else "text"
