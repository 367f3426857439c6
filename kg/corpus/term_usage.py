"""What the text tells of a term that is to become a concept: its singular, and a sentence that defines it."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import takewhile

import polars as pl

from kg.corpus import lexicon
from kg.corpus.concordance import quoted
from kg.corpus.dictionary import is_ordinary
from kg.corpus.index import Corpus
from kg.corpus.language import Language
from kg.corpus.phrases import Phrases
from kg.corpus.segment import Segment
from kg.corpus.terms import term_phrases, term_words
from kg.model import term_name

_SAMPLE = 40  # of a term's mentions in each segment, and again of those that open a sentence
_OPENING = 6  # tokens, as in: (12) The ‘term’
_LINES = {"phrase": pl.Int32, **dict.fromkeys(("left", "match", "right", "source", "place"), pl.String)}
_MARKS = r"""["'‘’“”«»*_]*"""


@dataclass(frozen=True)
class _Wording:
    """Regular expressions for one language."""

    article: str
    means: str
    is_a: str
    remark: str
    """What follows `is_a` in a sentence that only says something about the term."""
    one: str
    """A verb after a singular."""
    uncounted: str
    """Plurals that name a concept as they are."""


_WORDINGS = {
    "en": _Wording(
        "an?|the|the term",
        "means?|shall mean|refers? to|(?:is|are|can be) defined as",
        r"is (?:an?|the|any)|are (?:the )?(?:[\w-]+,? ){0,3}[\w-]+s (?:that|which|who|of|found|located|used)",
        "not|also|only|most|more|less|very|same|good|important|main|major|key|primary|first|second|third|next|"
        "last|other|example|examples|exception|result|reason|problem|one|two|three|best|worst|[a-z]{2,}[^rt]est|"
        "largest|shortest|bit|lot|little",
        "is|was|has",
        "data|metadata|media|people|agenda|sales|arts|sciences|earnings|savings|proceeds|feces|faeces|pons|"
        "[a-z]+ceps|[a-z]+ics|molasses|meninges|ascites|rickets|scissors|shears|secateurs|pliers|tongs",
    ),
    "pt": _Wording(
        "um|uma|os?|as?|o termo",
        "significa|designa|refere-se a|(?:é|são) definid[oa]s? como|define-se como",
        "é (?:um|uma|o|a)|são (?:os|as)",
        "mais|menos|mesm[oa]s?|únic[oa]s?|principal|principais|maior|melhor|pior|primeir[oa]|exemplo|problema",
        "é|foi|tem",
        "dados",
    ),
}


def usage_of(corpus: Corpus, terms: pl.DataFrame) -> pl.DataFrame:
    """For each term's `text`: its `singular`, and a `definition` with its `document` and `place`, or nulls.

    A word may have several senses, so a definition comes first if it names the term's `parent`, and next if
    it is in the term's `document`. Either may be null.
    """
    terms = terms.with_row_index("phrase").cast({"phrase": pl.Int32})
    lines, language = pl.DataFrame(schema=_LINES), corpus.language
    if terms.height and corpus.catalogue:
        phrases = term_phrases(terms.select(term_name(pl.col("text")))["text"], language)
        lines = pl.concat([lines, *corpus.map(_mentions, phrases, description="Seeking definitions")])
    wording = _WORDINGS.get(language.code)
    found = (
        _definitions(lines.join(terms, on="phrase", maintain_order="left"), wording)
        if wording
        else lines.clear().with_columns(definition="left")
    )
    singulars = _singulars(_recased(terms, lines, language), lines, language, wording)
    return terms.join(found, on="phrase", how="left", maintain_order="left").select(
        "definition", "place", document="source", singular=singulars
    )


def _mentions(segment: Segment, phrases: Phrases) -> pl.DataFrame:
    found = phrases.bind(segment).occurrences()
    if found.is_empty():
        return pl.DataFrame(schema=_LINES)
    opens = pl.Series(found["position"].to_numpy() - segment.starts[found["sentence"].to_numpy()] < _OPENING)
    found = found.with_columns(opens=opens).filter(pl.int_range(pl.len()).over("phrase", "opens") < _SAMPLE)
    spans = found.select("position", "end").to_numpy()
    lines = quoted(segment, found["sentence"].to_numpy(), spans, ("left", "match", "right"))
    return lines.with_columns(found["phrase"].cast(pl.Int32)).select(list(_LINES))


def _definitions(lines: pl.DataFrame, wording: _Wording) -> pl.DataFrame:
    """A whole sentence that opens with the term and says what it means, or else what it is."""
    right, number = pl.col("right"), r"^\W*(?:\(?\w{1,3}[.)]\s*)?"
    after = rf"^{_MARKS}(?: \([^()]{{1,60}}\))?(?:, (?:or|ou) [^,]{{1,40}},)? "
    means = right.str.contains(rf"{after}(?:{wording.means})[ ,:]")
    is_a = right.str.contains(rf"{after}(?:{wording.is_a}) ") & ~right.str.contains(
        rf"{after}\w+ (?:(?:{wording.article}) )?(?:{wording.remark})\b"
    )
    names_parent = right.str.to_lowercase().str.contains(pl.col("parent").str.to_lowercase(), literal=True)
    return (
        lines.filter(
            pl.col("left").str.contains(rf"(?i){number}(?:(?:{wording.article}) )?{_MARKS}$"),
            means | is_a,
            right.str.contains(r"(?:\S+\s+){6}.*[.;]\W*$"),
        )
        .sort(
            ~names_parent.fill_null(False),
            pl.col("source").ne_missing(pl.col("document")),
            ~means,
            maintain_order=True,
        )
        .unique("phrase", keep="first")
        .with_columns(left=pl.col("left").str.replace(r"^\s*\(?\w{1,3}[.)]\s*", ""))
        .select("phrase", "source", "place", definition=pl.concat_str("left", "match", "right"))
    )


def _recased(terms: pl.DataFrame, lines: pl.DataFrame, language: Language) -> pl.Series:
    """Each term with the capitals that it has inside a sentence, and none from a heading or an opening."""
    match, inside = pl.col("match"), pl.col("left").str.contains(r"\p{Ll}[,;]? $")
    seen = lines.group_by("phrase").agg(
        small=(match == match.str.to_lowercase()).any(), inside=match.filter(inside).mode().min()
    )
    rows = terms.join(seen, on="phrase", how="left", maintain_order="left")
    capitalised = rows["text"].str.contains(r"^(?:\p{Lu}\p{Ll}{2,}\b[ -]?|\p{Ll}+\b[ -]?)+$")
    lower = rows["text"].str.to_lowercase()
    opens = rows["inside"].is_null() & (rows["text"].str.slice(1) == lower.str.slice(1))
    if opens.any():
        opens &= is_ordinary(lower.str.extract(r"^\w*", 0), language)
    lowered = lower.zip_with((capitalised & (rows["small"] | opens)).fill_null(False), rows["text"])
    # A term that only a judgment names has lost its capitals.
    is_name = (rows["text"] == lower) & ~rows["small"] & (rows["inside"].str.to_lowercase() == lower)
    return rows["inside"].zip_with(is_name.fill_null(False), lowered)


def _singulars(
    texts: pl.Series, lines: pl.DataFrame, language: Language, wording: _Wording | None
) -> pl.Series:
    """Only the head changes, with the words that agree with it where they follow it."""
    if texts.is_empty():
        return texts
    words = term_words(texts, language)
    joins = (pl.col("traits") & lexicon.CLASS).is_in(
        [lexicon.PREPOSITION, lexicon.GENITIVE, lexicon.CONJUNCTION]
    )
    words = words.with_columns(place=pl.int_range(pl.len()).over("term"))
    links = (joins | (pl.col("form") == "(")) & (pl.col("place") > 0) & ~pl.col("form").str.contains("^['’]")
    words = words.filter(links.cum_sum().over("term") == 0)
    if not language.head_first:
        words = words.unique("term", keep="last")
    changed = words.filter(pl.col("key") != pl.col("form").str.to_lowercase())
    mentions, singulars = lines.partition_by("phrase", as_dict=True), texts.to_list()
    for term, form, key in changed.select("term", pl.col("form").str.strip_chars_start("-‐‑–"), "key").rows():
        seen = mentions.get((term,), lines.clear())
        if wording and _stays(form, seen, wording):
            continue
        singular = _singular(
            form, key, seen["match"], language, is_name=_is_name(singulars[term], form, seen)
        )
        singulars[term] = re.sub(
            rf"\b{re.escape(form)}\b", singular.replace("\\", ""), singulars[term], count=1
        )
    return pl.Series(singulars, dtype=pl.String)


def _stays(form: str, seen: pl.DataFrame, wording: _Wording) -> bool:
    """Whether the word only looks like a plural, as in "the pons is"."""
    opening = pl.col("left").str.contains(rf"(?i)^(?:(?:{wording.article}) )?$")
    subjects = seen.filter(opening, pl.col("match").str.to_lowercase().str.ends_with(form.lower()))
    agreeing = subjects["right"].str.contains(rf"^ (?:{wording.one}) ").sum()
    return bool(re.fullmatch(wording.uncounted, form.lower())) or 3 * agreeing > subjects.height


def _is_name(text: str, form: str, seen: pl.DataFrame) -> bool:
    """Athens and the United States have capitals inside a sentence too. With no text, capitals decide."""
    inside = seen.filter(pl.col("left").str.contains(r"\p{Ll} $"))["match"]
    if inside.len():
        return bool(inside.str.contains(r"^\p{Lu}").all())
    return form[0].isupper() and seen.is_empty() and not re.fullmatch(r"[A-Z\d]+s", form)


def _singular(form: str, key: str, matches: pl.Series, language: Language, is_name: bool) -> str:
    """A key may have lost its accents or its last letter, so a spelling known to exist comes first."""
    word = form.lower()
    bare = "".join(unicodedata.normalize("NFD", letter)[0] for letter in word)
    if bare == key or form.endswith("S"):
        return form
    shared = sum(
        1 for _ in takewhile(lambda at: key[at] in (word[at], bare[at]), range(min(len(key), len(word))))
    )
    guesses = pl.Series([form[:shared] + key[shared:], *([form[:-1]] if word.endswith("s") else [])])
    lower = guesses.str.to_lowercase()
    written = matches.str.to_lowercase().str.extract_all(r"\w+").explode().implode()
    if seen := guesses.filter(lower.is_in(written)).to_list():
        return str(seen[0])
    if is_name or not shared:
        return form
    return str([*guesses.filter(is_ordinary(lower, language)), *guesses][0])
