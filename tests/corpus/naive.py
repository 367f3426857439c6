"""A slow, obvious counter over lists of words, to check the index and its kernels against.

It knows a small fragment of English: the words of `NOUNS` in both numbers, a few function words, and
the patterns of `PATTERNS`. Noun phrases are found with regular expressions over the words' classes.
"""

import math
import re
from collections import Counter

NOUNS = {
    "herb": "herbs",
    "berry": "berries",
    "box": "boxes",
    "leaf": "leaves",
    "dill": "dills",
    "café": "cafés",
}
SINGULAR = {plural: singular for singular, plural in NOUNS.items()}
CLASSES = {
    "the": "d",
    "a": "d",
    "other": "d",
    "such": "d",
    "and": "c",
    "or": "c",
    ",": ",",
    "we": "o",
    "near": "p",
}
CLASSES |= {"as": "p", "contains": "v"}

# Text, wordings, whether the subject comes first, and whether the left and the right slot take lists.
PATTERNS = [
    ("{y} ,? such as {x:list}", ["such as", ", such as"], False, False, True),
    ("{x:list} and|or other {y}", ["and other", "or other"], True, True, False),
    ("{y} contains {x}", ["contains"], False, False, False),
]


def keys(words):
    return [SINGULAR.get(word.lower(), word.lower()) for word in words]


def starts(sentence, phrase):
    sought, words = keys(phrase.split()), keys(sentence)
    return [at for at in range(len(words)) if words[at : at + len(sought)] == sought]


def frequencies(units, term):
    """How often `term` is in each unit, a unit being a list of sentences."""
    return [sum(len(starts(sentence, term)) for sentence in unit) for unit in units]


def pair_counts(units, x, y):
    fx, fy = frequencies(units, x), frequencies(units, y)
    wx, wy = ([1 + math.log2(f) if f else 0 for f in side] for side in (fx, fy))

    def dot(u, v):
        return sum(p * q for p, q in zip(u, v, strict=True))

    held_x, held_y = [f > 0 for f in fx], [f > 0 for f in fy]
    return {
        "a": sum(held_x),
        "b": sum(held_y),
        "ab": dot(held_x, held_y),
        "fa": sum(fx),
        "fb": sum(fy),
        "aa_o": dot(fx, fx),
        "bb_o": dot(fy, fy),
        "ab_o": dot(fx, fy),
        "aa_t": dot(wx, wx),
        "bb_t": dot(wy, wy),
        "ab_t": dot(wx, wy),
    }


def pattern_counts(sentences, x, y):
    """(a, b, ab) for each pattern that joins the terms."""
    counts = {}
    for number, (_, wordings, subject_first, left_list, right_list) in enumerate(PATTERNS):
        tally = Counter()
        for sentence in sentences:
            found = set()
            classes = "".join(CLASSES.get(word.lower(), "n") for word in sentence)
            spans = [(at, at + len(words.split())) for words in wordings for at in starts(sentence, words)]
            for at, end in spans:
                earlier = max((stop for _, stop in spans if stop <= at), default=-1)
                later = min((start for start, _ in spans if start >= end), default=math.inf)
                left = _left_heads(classes, at, left_list, earlier)
                right = _right_heads(classes, at, end, right_list, later)
                x_heads, y_heads = (left, right) if subject_first else (right, left)
                has_x, has_y = _ends_at(sentence, x, x_heads), _ends_at(sentence, y, y_heads)
                found |= {name for name, has in (("a", has_x), ("b", has_y)) if has}
                if has_y and _ends_at(sentence, x, _not_just_a_head(classes, x, y, x_heads)):
                    found.add("ab")
            tally.update(found)
        if tally["ab"]:
            counts[number] = (tally["a"], tally["b"], tally["ab"])
    return counts


def _not_just_a_head(classes, x, y, ends):
    """Where `x` is also the head of `y`, it counts only as a whole phrase."""
    size = len(x.split())
    if len(y.split()) > size and keys(y.split())[-size:] == keys(x.split()):
        return [end for end in ends if not classes[: end - size].endswith("n")]
    return ends


def _ends_at(sentence, term, ends):
    return any(at + len(term.split()) in ends for at in starts(sentence, term))


def _right_heads(classes, pattern, at, listed, later):
    """Where the phrases of the slot that starts at `at` end. The pattern comes again at `later`."""
    phrase, ends = re.compile(r"d{0,3}n{1,11}(?!n)"), []
    closing, link, had_verb = False, None, re.search(r"v[ndp]*$", classes[:pattern])
    while item := phrase.match(classes, at):
        has_verb = classes[item.end() :].startswith("v")
        if ends and (item.end() >= later or (has_verb and had_verb)):
            break
        if len(ends) == 1 and link[1] == ",c" and (has_verb or classes[pattern] == ","):
            break
        ends.append(item.end())
        # A complement before a comma is stepped over: "dill near the box, leaves".
        link = re.compile(r"(?:pd{0,3}n{1,11}(?=,))?(,?c|,)").match(classes, item.end())
        if not listed or closing or not link:
            break
        at, closing = link.end(), "c" in link[1]
    return ends


def _left_heads(classes, at, listed, earlier):
    ends = []
    while item := re.search(r"d{0,3}n+$", classes[:at]):
        if ends and item.start() <= earlier:
            break
        ends.append(at)
        link = re.search(r"(,?c|,)$", classes[: item.start()])
        if not listed or not link:
            break
        at = link.start()
    return ends
