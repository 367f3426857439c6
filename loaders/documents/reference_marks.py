"""Taking citations' and footnotes' marks out of text, while formulas, charges and units stay whole."""

import re
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Final

import polars as pl

MARK: Final = "\ufdd0"
"""Stands for what a format itself calls a reference. It is a noncharacter, so no text holds it."""

_DIGITS, _LETTERS = "⁰¹²³⁴⁵⁶⁷⁸⁹", "ᵃᵇᶜᵈᵉᶠᵍʰ"
_RAISE = str.maketrans("0123456789+-−–abcdefgh", f"{_DIGITS}⁺⁻⁻⁻{_LETTERS}")
# Apart, each of these skips to its literals; joined, they would look at every byte.
_SUSPECTS = ("[¹²³]", "[⁰⁴-⁹†‡]", f"[{_LETTERS}]", r"\[(?:\^| ?[1-9]|[a-d]\]|note |nb |citation )")

_NUMBER = r"[1-9]\d{0,2}[a-c]?"
_IN_BRACKETS = (
    rf"\[(?: ?{_NUMBER}(?: ?[,;–—−-] ?{_NUMBER})*+(?:, pp?\. ?[\d–-]++)? ?"
    r"|\^[\w-]{1,30}|[a-d]|(?:note|nb) \d\d?|citation needed)\]"
)
_RAISED = rf"[{_DIGITS}]++(?:(?:[,˒⸴’–⁻-]| ?, )[{_DIGITS}]++)*+"
_ONE = (
    rf"(?:{_IN_BRACKETS}|{_RAISED}|[{_LETTERS}†‡{MARK}]|⁽{_RAISED}⁾"
    rf"|[(\[] ?{MARK}[{MARK},;–\- ]{{0,200}}+[)\]])"
)
_MARKS = re.compile(rf"{_ONE}(?: ?[,;–-]? ?{_ONE})*+")
_OPENING = rf"\[⁽{_DIGITS}{_LETTERS}†‡"
_WORD_BEFORE = re.compile(r"[^\W_⁰¹²³⁴-⁹]*\Z")
_POWERS = re.compile(r"\d*(?:[kcdmµμn]?m|ft|in|mi|yd|sec|sp|sin|cos|tan|log|chi)")
_ISOTOPE = re.compile(r"ᵐ?(?:[A-Z][a-z]?)+(?![a-z])")


def raised(text: str) -> str:
    """Superscript as plain text. Numbers stay raised, for `without_marks` to judge by their neighbours."""
    bare = text.strip()
    if re.fullmatch(r"\d+[+−–-]|[+−–-]\d+|[−–-]|[a-h]", bare):
        shown = bare.translate(_RAISE)
    elif numbers := re.fullmatch(r"[(\[]?(\d[\d,;–−\- ]*)[)\]]?|(\d+)\)", bare):
        listed = re.sub(r"\D+", ",", numbers[1] or numbers[2]).translate(_RAISE)
        shown = listed if bare[0].isdigit() and bare[-1] not in ")]" else MARK
    elif re.fullmatch(r"[*∗†‡§¶]+|[a-h\d*†‡]{1,3}(?:, ?[a-h\d*†‡]{1,3})+", bare):
        shown = MARK
    else:
        shown = f" {bare}" if bare[:1].isalpha() and bare not in ("st", "nd", "rd", "th", "o", "m") else bare
    return text.replace(bare, shown) if bare else text


def may_hold_marks(texts: pl.Series) -> pl.Series:
    """A quick test for many plain texts."""
    return reduce(or_, map(texts.str.contains, _SUSPECTS))


def without_marks(text: str) -> str:
    pieces, position = [], 0
    for found in _candidates(text):
        start, end = found.span()
        before, after = text[max(start - 30, 0) : start], text[end : end + 12]
        if MARK in found[0] or not _is_notation(before, found[0], after):
            kept = text[position:start].rstrip(" \xa0")
            starts_line = not before.rstrip(" ") or before.rstrip(" ")[-1] == "\n"
            pieces += [kept, " " * (after[:1].isalnum() and not starts_line)]
            position = end + (starts_line and after[:1] in (" ", "\n"))
    return "".join(pieces) + text[position:]


def _candidates(text: str) -> Iterator[re.Match[str]]:
    """As `finditer`, but skipping quickly to the characters with which a mark may start."""
    end = 0
    for opening in re.finditer(f"[{_OPENING}({MARK}]" if MARK in text else f"[{_OPENING}]", text):
        if opening.start() >= end and (found := _MARKS.match(text, opening.start())):
            end = found.end()
            yield found


def _is_notation(before: str, mark: str, after: str) -> bool:
    """Whether what looks like a mark is chemistry, a unit, mathematics or a list's own label."""
    word, first = _WORD_BEFORE.search(before)[0], mark[0]  # type: ignore[index]
    if first == "[":
        # benzo[a]pyrene, [2]-rotaxane and x[1]; a bibliography's "[1] Smith"; "[a] person" in a quotation.
        return (
            bool(re.match(r"-?[a-z]", after))
            or (len(word) == 1 and word.islower())
            or (before[-1:] in ("", "\n") and "^" not in mark)
            or (len(mark) == 3 and mark[1].isalpha() and not (word or before.endswith((".", ","))))
        )
    if first in _LETTERS:
        return (bool(word) and len(word) < 3) or after[:1].isalpha() or before[-1:].isspace()
    if first in "†‡":
        return not before[-1:].strip("( \n")
    if first not in _DIGITS:
        return False
    if after[:1] in ("⁺", "⁻", "⁄") or re.search(r"(?:[⁻^=/×·]|(?<![⁰¹²³⁴-⁹])⁺)\Z", before):
        return True
    if not mark.isdigit():
        return False
    if not word:
        isotope = before[-1:] in " \n([-/" and _ISOTOPE.match(after)
        return bool(isotope or (mark in "²³" and re.search(r"[\d\s(+−-][a-z\d]\)$", before)))
    if word.isdigit():
        return len(word) < 4 and not re.search(rf"[^\W\d]-{word}$", before)
    return bool(_POWERS.fullmatch(word) and mark in "²³") or (
        len(word) == 1 and (mark in "²³" or word.islower()) and not re.search(r"[a-z]{4} [A-HK]$", before)
    )
