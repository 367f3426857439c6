"""Settling a workspace's language: the one that is asked for, or else that of its first documents."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from kg.corpus.language import load_language, shipped_languages
from kg.errors import InputError
from kg.loaders.documents import read_documents
from kg.loaders.inputs import MB, Input
from kg.loaders.kinds import document_format
from kg.state import Change, State

DEFAULT = "en"

_FILES, _CHARACTERS = 12, 20_000  # the sample
_SHORT_WORD = re.compile(r"(?<![\w'’])[^\W\d_]{1,3}(?![\w'’])")
_LEAST_WORDS, _LEAST_SHARE = 3, 0.7


def set_language(state: State, change: Change, lang: str | None) -> None:
    current = change.graph.meta.setdefault("lang", DEFAULT)
    if lang is None:
        return
    if not (tag := re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z\d]+)*", lang.strip().lower())):
        raise InputError(f"{lang!r} is no language code. Give one such as en or pt.")
    settled = _holds_sources(change)
    if settled and tag[1] != current:
        raise InputError(
            f"This workspace's language is {current!r}, and it can have only one. "
            f"Use another --workspace for {tag[1]!r}, or unload every source first."
        )
    if not settled:
        change.graph.meta["lang"], change.graph.meta["lang_given"] = tag[1], True
        if tag[1] not in shipped_languages():
            state.reporter.warn(
                f"kg ships no patterns for {tag[1]!r}. Load a pattern file before you validate."
            )


def follow_documents(
    state: State, change: Change, files: Sequence[Input], chunks: Sequence[pl.Series]
) -> bool:
    """Give the workspace the language of its first text, and say whether that changed it."""
    meta, fresh = change.graph.meta, not _holds_sources(change)
    if meta.get("lang_given") or meta.get("corpus") or not (fresh or meta["lang"] == DEFAULT):
        return False
    sample = [_start(file) for file in files[:: -(-len(files) // _FILES) or 1]]
    sample += [" ".join(texts.drop_nulls().head(100))[:_CHARACTERS] for texts in chunks]
    found = language_of(" ".join(sample))
    if found in (None, meta["lang"]):
        return False
    tags = _label_languages(change.graph.read("statements"))
    if (meta["lang"] in tags and not tags & {found, ""}) or change.graph.read("senses").height:
        raise InputError(
            f"These documents are in {found!r}, and what the workspace holds is in {meta['lang']!r}. "
            f"Use another --workspace for them, or give --lang {meta['lang']} to load them as they are."
        )
    _change(state, change, str(found), "documents")
    return True


def follow_labels(state: State, change: Change, statements: Sequence[pl.DataFrame]) -> None:
    """A first load with no text takes the language of its labels, if they have only one that kg ships."""
    if statements and not (change.graph.meta.get("lang_given") or _holds_sources(change)):
        tags = {tag for rows in statements for tag in _label_languages(rows)} & {"", *shipped_languages()}
        if len(tags) == 1 and not tags & {"", change.graph.meta["lang"]}:
            _change(state, change, tags.pop(), "labels")


def language_of(text: str) -> str | None:
    """The shipped language whose function words make up most of the text's short words, if one does."""
    words = Counter(word for word in _SHORT_WORD.findall(text.lower()))
    known = {
        code: sum(words[word] for word in load_language(code).function_words) for code in shipped_languages()
    }
    (best, most), (_, second) = Counter(known).most_common(2)
    return best if most >= max(_LEAST_WORDS, _LEAST_SHARE * words.total(), 1.5 * second) else None


def _start(file: Input) -> str:
    with suppress(InputError):  # the load itself says why a file cannot be read
        format = document_format(file)
        if format in ("text", "markdown") or (
            format in ("jsonl", "table") and file.size > MB and file.preview
        ):
            return file.preview[:_CHARACTERS]
        for frame in read_documents(Input(file.path), format, []):
            return " ".join(frame["text"].head(100))[:_CHARACTERS]
    return ""


def _label_languages(statements: pl.DataFrame) -> set[str]:
    labels = statements.filter(pl.col("predicate").is_in(["label", "preferred"]))
    return {(tag or "").lower().partition("-")[0] for tag in labels["lang"].unique()}


def _holds_sources(change: Change) -> bool:
    return bool(change.graph.read("sources").height + change.local.read("corpus_sources").height)


def _change(state: State, change: Change, lang: str, what: str) -> None:
    change.graph.meta["lang"] = lang
    state.reporter.notice(f"The {what} are in {lang!r}, so that is this workspace's language. See --lang.")
