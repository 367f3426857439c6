"""The running text of Word files: paragraphs, table cells and notes, with tracked changes accepted."""

import re
from io import StringIO

from kg.loaders.documents.reference_marks import raised
from kg.loaders.documents.running_text import HEADING, RunningText, under_headings
from kg.loaders.documents.xml_walk import XmlWalk
from kg.loaders.inputs import Input

_SIGNS = {"br": "\n", "cr": "\n", "tab": " ", "noBreakHyphen": "-"}
# These hold a second copy of text that is elsewhere, or formatting that no longer applies.
_SKIPPED = frozenset({"Fallback", "moveFrom", "del", "rPrChange", "pPrChange", "tabs", "rt"})


def docx_text(file: Input, lang: str) -> RunningText:
    styles = _Styles()
    for part in file.members(r"word/styles\.xml"):
        styles.walk(file, part)
    body = _Body(styles.traits)
    for part in file.members(r"word/document\d*\.xml"):
        body.walk(file, part)
    notes = _Body(styles.traits)
    for part in file.members(r"word/(footnotes|endnotes)\.xml"):
        notes.walk(file, part)
    main = under_headings(body.written.getvalue(), lang)
    if not (rest := under_headings(notes.written.getvalue(), lang).text):
        return main
    return RunningText(f"{main.text}\n{rest}", [*main.places, (len(main.text) + 1, "notes")])


def _value(attributes: dict[str, str], name: str = "val") -> str:
    return next((value for key, value in attributes.items() if key.rpartition(":")[2] == name), "")


def _trait(tag: str, attributes: dict[str, str]) -> str | None:
    """What a property of a style, a paragraph or a run makes of its text."""
    match tag:
        case "vertAlign" if _value(attributes) == "superscript":
            return "raised"
        case "vanish" if _value(attributes) not in ("0", "false", "off"):
            return "hidden"
        case "outlineLvl" if _value(attributes) != "9":
            return "heading"
        # A style's name is English in every edition of Word, though its id is not.
        case "name" | "pStyle" if re.fullmatch(r"(?i)heading ?\d|title", _value(attributes)):
            return "heading"
    return None


class _Styles(XmlWalk):
    def __init__(self) -> None:
        super().__init__()
        self.traits: dict[str, str] = {}
        self._style = ""

    def start(self, tag: str, attributes: dict[str, str]) -> bool:
        if tag == "style":
            self._style = _value(attributes, "styleId")
        elif trait := _trait(tag, attributes):
            self.traits[self._style] = trait
        return True


class _Body(XmlWalk):
    def __init__(self, styles: dict[str, str]) -> None:
        super().__init__()
        self.written = StringIO()
        self._styles = styles
        self._run: str | None = None
        # A text box holds paragraphs inside another, whose sentence it must not cut.
        self._paragraphs: list[list[str]] = [[]]
        self._raised = ""

    def start(self, tag: str, attributes: dict[str, str]) -> bool:
        if tag == "p":
            self._paragraphs.append([])
        elif tag == "r":
            self._run = None
        elif tag in _SIGNS:
            self._write(_SIGNS[tag])
        elif self.open and self.open[-1] in ("rPr", "pPr"):
            styled = self._styles.get(_value(attributes)) if tag in ("pStyle", "rStyle") else None
            trait = styled or _trait(tag, attributes)
            if trait == "heading":
                self._write(HEADING * (self.open[-1] == "pPr"))
            elif trait and self.open[-1] == "rPr":
                self._run = trait
        return tag not in _SKIPPED

    def end(self, tag: str) -> None:
        if tag == "p":
            self._write("")
            if paragraph := "".join(self._paragraphs.pop()):
                self.written.write(paragraph + "\n\n")
        elif tag in ("r", "pPr"):
            self._run = None

    def text(self, text: str) -> None:
        if self.open[-1] == "t" and self._run == "raised":
            self._raised += text
        elif self.open[-1] == "t" and self._run != "hidden":
            self._write(text.replace("\n", " "))

    def _write(self, text: str) -> None:
        """Word cuts one raised "12,13" into any number of runs, so they wait for the next plain text."""
        if self._raised:
            text, self._raised = raised(self._raised) + text, ""
        if text:
            self._paragraphs[-1].append(text)
