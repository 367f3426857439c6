"""Putting each paragraph on one line, by mending hard-wrapped lines and end-of-line hyphens."""

import re
from functools import cached_property, reduce
from itertools import pairwise
from operator import or_

import polars as pl

# No sentence ends in one of these, so the next line goes on with it, even from a capital.
_OPEN = (
    "a|an|the|and|or|of|as|to|in|on|for|by|with|from|at|than|that|is|are|was|were|its|their|other|including|"
    "o|os|um|uma|e|ou|de|do|da|dos|das|em|na|nas|nos|por|para|com|como|que"
)
_OPEN_WORDS = frozenset(_OPEN.split("|"))
_COMPOUND_STARTS = frozenset({"self", "non", "well", "third", "cross", "anti", "opt", "e", "so", "long"})
_LIST_ITEM = re.compile(r"[-*•●▪◦‣·–—\uf0b7]\s|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})\)\s|(?:\d{1,3}|[a-z])\.\s")
_SENTENCE_END = re.compile(r"""[.!?…]["”’')\]]*$""")
_SENTENCE_BREAK = re.compile(r"[.!?](?:\s|$)")
_WORD = re.compile(r"\w+(?:-\w+)*")
_HYPHENS = "-\u2010\xad"
_WIDEST_WRAP = 140

# Quick tests for the documents in which `unwrapped` may find something to do. Apart, each one
# skips from line break to line break; joined, they would look at every byte.
_SUSPECTS = (
    r"""[^\n.!?] *\n[ \t]*[(“"'‘]*\p{Ll}""",
    rf"(?:[,\-\u2010]|e\.g\.|i\.e\.| (?:{_OPEN})) *\n[^\n]",
    r"\r|\x0c|\xad",
)


def unwrapped_column(texts: pl.Series) -> pl.Series:
    """`unwrapped` for many documents, most of which need nothing."""
    suspects = reduce(or_, map(texts.str.contains, _SUSPECTS)).arg_true()
    if suspects.is_empty():
        return texts
    return texts.scatter(suspects, [unwrapped(text) for text in texts.gather(suspects)])


def unwrapped(text: str, wrapped: bool = False) -> str:
    """Join the lines that belong together. `wrapped` says that the text is known to be set to a width."""
    lines = [line.strip() for line in text.splitlines()]
    if not wrapped and _is_list(text, lines):
        return "\n".join(filter(None, lines)).replace("\xad", "")
    width = _wrap_width(lines, wrapped)
    spelling = _Spelling(text)
    parts: list[str] = []
    for before, line in pairwise(["", *lines]):
        if not line:
            continue
        if before and before[-1] in _HYPHENS and before[-2:-1].isalnum() and line[0].isalnum():
            parts[-1] = before[:-1] + spelling.joint(before, line)
        elif before and _goes_on(before, line, width):
            parts.append(" ")
        elif parts:
            parts.append("\n")
        parts.append(line)
    return "".join(parts).replace("\xad", "")


def _is_list(text: str, lines: list[str]) -> bool:
    """Whether lines are all that marks off items, as in a word list or in text stripped of punctuation."""
    if len(lines) < 6 or _SENTENCE_BREAK.search(text):
        return False
    width, pairs = max(map(len, lines)), [(a, b) for a, b in pairwise(lines) if a and b]
    full = sum(len(a) + 1 + len(b.partition(" ")[0]) > width for a, b in pairs)
    return len(pairs) >= 5 and (not 30 <= width <= _WIDEST_WRAP or full < 0.9 * len(pairs))


def _wrap_width(lines: list[str], wrapped: bool) -> int | None:
    """The width at which the text was wrapped, if it was."""
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    if wrapped or not 30 <= width <= _WIDEST_WRAP:
        return width if wrapped else None
    pairs = pairwise(lines)
    broken = sum(len(a) > 0.7 * width and b[:1].islower() and not _SENTENCE_END.search(a) for a, b in pairs)
    return width if broken >= max(2, len(lengths) / 5) else None


def _goes_on(before: str, line: str, width: int | None) -> bool:
    last = before[-30:].rpartition(" ")[2]
    # The line ended for lack of room, if the next word would not have fitted on it.
    full = width is not None and len(before) + 1 + len(line.partition(" ")[0]) > 0.85 * width
    if _LIST_ITEM.match(line):
        return full and before[-1].isalpha() and last not in ("and", "or", "e", "ou")
    if full or before[-1] == "," or last in _OPEN_WORDS:
        return True
    if _SENTENCE_END.search(last):
        return last in ("e.g.", "i.e.", "(e.g.", "(i.e.")
    return line.lstrip("(“\"'‘")[:1].islower()


class _Spelling:
    """Tells "infor-mation" from "third-party", by how the rest of the document writes its words."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _words(self) -> set[str]:
        unbroken = re.sub(rf"(?<![\w-])[\w-]+[{_HYPHENS}]\s+\w+", " ", self._text)
        return set(_WORD.findall(unbroken.lower()))

    def joint(self, before: str, line: str) -> str:
        """What stands between a line that ends in a hyphen, less that hyphen, and the next."""
        if before[-1] == "\xad":
            return ""
        left, right = _WORD.findall(before[-60:-1])[-1], _WORD.findall(line[:60])[0]
        if right in ("and", "or"):
            return "- "
        if (left + right).lower() in self._words:
            return ""
        if not (left[-1] + right[0]).isalpha() or left[-1].islower() != right[0].islower():
            return "-"
        left, right = left.lower(), right.lower()
        known = f"{left}-{right}" in self._words or left in _COMPOUND_STARTS or "-" in left + right
        return "-" if known or (len(left) > 2 and {left, right} <= self._words) else ""
