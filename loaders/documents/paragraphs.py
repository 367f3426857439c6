"""Putting each paragraph on one line, by joining hard-wrapped lines and end-of-line hyphens."""

import re
from collections.abc import Sequence
from contextlib import suppress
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
# A line breaks after or before these far more often than a compound has them.
_PREFIXES = frozenset(
    [
        "ab",
        "ad",
        "auto",
        "be",
        "bio",
        "con",
        "counter",
        "de",
        "dis",
        "en",
        "ex",
        "for",
        "fore",
        "hyper",
        "hypo",
        "im",
        "in",
        "inter",
        "intra",
        "macro",
        "mis",
        "micro",
        "mono",
        "multi",
        "neuro",
        "out",
        "over",
        "para",
        "per",
        "photo",
        "poly",
        "post",
        "pre",
        "pro",
        "re",
        "semi",
        "sub",
        "super",
        "tele",
        "trans",
        "tri",
        "ultra",
        "un",
        "under",
        "with",
    ]
)
_SUFFIXES = frozenset(
    [
        "able",
        "age",
        "ate",
        "ation",
        "ed",
        "er",
        "ers",
        "es",
        "est",
        "ing",
        "ion",
        "ions",
        "ism",
        "ist",
        "less",
        "ly",
        "ment",
        "ments",
        "ness",
        "ship",
    ]
)
_LIST_ITEM = re.compile(r"[-*•●▪◦‣·–—\uf0b7]\s|\(?(?:\d{1,3}|[a-z]|[ivx]{1,4})\)\s|(?:\d{1,3}|[a-z])\.\s")
SENTENCE_END = re.compile(r"""[.!?…]["”’')\]]*$""")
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


def needs_unwrapping(texts: pl.Series) -> pl.Series:
    """A quick test for many documents, most of which need nothing."""
    return reduce(or_, map(texts.str.contains, _SUSPECTS))


def unwrapped(text: str, lang: str = "en") -> str:
    """`text` with the lines that belong together joined."""
    return joined([line.strip() for line in text.splitlines()], lang)[0]


def joined(lines: Sequence[str], lang: str, full: Sequence[bool] | None = None) -> tuple[str, list[int]]:
    """The paragraphs that trimmed lines make, and where each line starts in them.

    `full` says which lines ended for lack of room. Without it, that is told from their lengths.
    """
    is_list = full is None and _is_list(lines)
    width = None if full is not None or is_list else _wrap_width(lines)
    spelling = _Spelling(lines, lang)
    parts: list[str] = []
    starts, size, last = [], 0, ""
    for at, (before, line) in enumerate(pairwise(["", *lines])):
        if line:
            if is_list or not before:
                joint = "\n" if last else ""
            elif before[-1] in _HYPHENS and before[-2:-1].isalnum() and line[0].isalnum():
                last, joint = last[:-1], spelling.joint(before, line)
            else:
                # The line ended for lack of room, if the next word would not have fitted on it.
                filled = width is not None and len(before) + 1 + len(line.partition(" ")[0]) > 0.85 * width
                joint = " " if _goes_on(before, line, filled if full is None else full[at - 1]) else "\n"
            parts.append(last.replace("\xad", "") + joint)
            size, last = size + len(parts[-1]), line
        starts.append(size)
    return "".join(parts) + last.replace("\xad", ""), starts


def _is_list(lines: Sequence[str]) -> bool:
    """Whether lines are all that marks off items, as in a word list or in text stripped of punctuation."""
    if len(lines) < 6 or any(map(_SENTENCE_BREAK.search, lines)):
        return False
    width, pairs = max(map(len, lines)), [(a, b) for a, b in pairwise(lines) if a and b]
    full = sum(len(a) + 1 + len(b.partition(" ")[0]) > width for a, b in pairs)
    return len(pairs) >= 5 and (not 30 <= width <= _WIDEST_WRAP or full < 0.9 * len(pairs))


def _wrap_width(lines: Sequence[str]) -> int | None:
    """The width at which the text was wrapped, if it was."""
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[len(lengths) * 9 // 10] if lengths else 0
    if not 30 <= width <= _WIDEST_WRAP:
        return None
    pairs = pairwise(lines)
    broken = sum(len(a) > 0.7 * width and b[:1].islower() and not SENTENCE_END.search(a) for a, b in pairs)
    return width if broken >= max(2, len(lengths) / 5) else None


def _goes_on(before: str, line: str, full: bool) -> bool:
    last = before[-30:].rpartition(" ")[2]
    if _LIST_ITEM.match(line):
        return full and before[-1].isalpha() and last not in ("and", "or", "e", "ou")
    if full or before[-1] == "," or last in _OPEN_WORDS:
        return True
    if SENTENCE_END.search(last):
        return last in ("e.g.", "i.e.", "(e.g.", "(i.e.")
    return line.lstrip("(“\"'‘")[:1].islower()


class _Spelling:
    """Tells "infor-mation" from "beta-blocker", by the rest of the document and then by a dictionary."""

    def __init__(self, lines: Sequence[str], lang: str) -> None:
        self._lines, self._lang = lines, lang

    @cached_property
    def _words(self) -> set[str]:
        unbroken = re.sub(
            r"(?<![\w-])[\w-]++(?<=-)\s+\w+|\b\w++[\u2010\xad]\s+\w+", " ", "\n".join(self._lines)
        )
        return set(_WORD.findall(unbroken.lower().replace("\u2010", "-")))

    def joint(self, before: str, line: str) -> str:
        """What stands between a line that ends in a hyphen, less that hyphen, and the next."""
        if before[-1] == "\xad":
            return ""
        left, right = _WORD.findall(before[-60:-1])[-1], _WORD.findall(line[:60])[0]
        if right in ("and", "or", "ou", "to"):
            return "" if self._is_word((left + right).lower()) else "- "
        return "-" if self._keeps_hyphen(left, right) else ""

    def _keeps_hyphen(self, left: str, right: str) -> bool:
        if (left + right).lower() in self._words:
            return False
        if not (left[-1] + right[0]).isalpha() or left[-1].islower() != right[0].islower():
            return True
        left, right = left.lower(), right.lower()
        # No typesetter leaves one letter behind, so "β-" and "T-" have their own hyphen.
        if f"{left}-{right}" in self._words or left in _COMPOUND_STARTS or len(left) == 1:
            return True
        left, right = left.rpartition("-")[2], right.partition("-")[0]
        if self._is_word(left + right) or left in _PREFIXES or right in _SUFFIXES:
            return False
        return len(left) + len(right) > 5 and self._is_word(left) and self._is_word(right)

    def _is_word(self, word: str) -> bool:
        from simplemma import is_known

        with suppress(ValueError):  # it lacks the language
            return word in self._words or is_known(word, self._lang)
        return False
