"""When a reading of "denied" is safe to act on. The small model sees too many conflicts."""

import re
from collections.abc import Sequence

from kg.scoring.entailment.packing import stems

_NEGATIVE = re.compile(r"\b(not|no|never|cannot|without|none)\b|n['’]t\b")
_DENYING = re.compile(
    r"\b(no|not|never|neither|nor|none|cannot|without|unlike|rather than|instead|lack\w*|fail\w*|useless)\b"
    r"|\b(myth|false|wrong|untrue|incorrect|erroneous|mistak|misconce|disprov|refut|debunk|hoax|differen)"
    r"|\bineffective|n['’]t\b",
    re.IGNORECASE,
)
_ROUGH = re.compile(
    r"\b(about|around|approx\w*|roughly|nearly|almost|over|under|up to|than|least|most|range\w*|between)\b"
    r"|\d\s*(-|–|to)\s*\W?\d|[~<>]"
)
_NUMBER = re.compile(r"\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,9})?")
_UNIT = re.compile(r"\d ?\(?([a-z]+)\)?$")
_ARTICLES = {"a", "an", "the", "of"}


def is_sound(claim: str, passage: str, others: Sequence[str] = ()) -> bool:
    """Whether `passage` can be trusted to deny `claim`, beside `others` that neither state nor deny it."""
    if _NEGATIVE.search(claim):
        return False
    subject, bar, _ = claim.partition(" | ")
    if bar and not _is_named(subject, passage):
        return False
    given = _numbers(passage)
    if not (new := [number for number in _numbers(claim) if number not in given]):
        # Unless another name stands in the object's place, a claim is denied only in so many words.
        name = claim.rpartition(" | ")[2]
        return bool(_DENYING.search(passage)) or (name.istitle() and not _is_named(name, passage))
    if set(given) <= set(_numbers(claim)):  # the claim is only more exact
        return bool(_DENYING.search(passage))
    # The same quantity may be in another unit.
    digits = {number.replace(".", "").strip("0") for number in given}
    if any(n.replace(".", "").strip("0") in digits for n in new if len(n) > 2) or not set(
        stems(passage)
    ).issuperset(stems(" ".join(_UNIT.findall(claim)))):
        return False
    elsewhere = {number for other in others for number in _numbers(other)}
    if _ROUGH.search(claim) or elsewhere.issuperset(new):
        return False
    return not all(any(_rounds_to(float(exact), number) for exact in given) for number in new)


def is_about_one_thing(claim: str) -> bool:
    """A name has one height or date, where "an egg" has as many as there are sources."""
    return not _NUMBER.search(claim) or claim.partition(" | ")[0].istitle()


def _is_named(subject: str, passage: str) -> bool:
    """In full, or by a proper name's last word. What holds of "beef" need not hold of "ground beef"."""
    subject = re.sub(r" \(.*\)$", "", subject)
    words, present = [w for w in stems(subject) if w not in _ARTICLES], set(stems(passage))
    return present.issuperset(words[-1:] if subject.istitle() else words)


def _numbers(text: str) -> list[str]:
    return [number.replace(",", "") for number in _NUMBER.findall(text)]


def _rounds_to(exact: float, number: str) -> bool:
    whole, _, decimals = number.partition(".")
    if not decimals and len(whole) <= 4 and exact.is_integer():  # a year or a count
        return False
    return round(exact, len(decimals) or len(whole.rstrip("0")) - len(whole)) == float(number)
