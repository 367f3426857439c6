"""Parsing the corpus, and the choice of the models that read it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from kg.errors import InputError
from kg.state import State

if TYPE_CHECKING:
    from kg.corpus.parsing.vocabulary import Vocabulary

Models = dict[str, str]
"""The user's `pipeline` and `encoder`, where they differ from the default."""

Choice = str | os.PathLike[str] | None


def corpus_terms(state: State) -> pl.DataFrame:
    """The corpus's nouns and noun phrases, most frequent first. The first call parses the corpus.

    Columns: `name`, `text` (the usual written form), `frequency`, `mentions` (in distinct sentences),
    `documents`, and `alone` (the share of mentions that are a whole noun phrase).
    """
    return vocabulary_of(state, chosen_models(state)).table.drop("phrase")


def is_parsed(state: State) -> bool:
    """Whether `related` can answer without first parsing the corpus, which may take minutes."""
    from kg.corpus.parsing.vocabulary import cache_of

    corpus = state.corpus()
    pipeline = chosen_models(state).get("pipeline", corpus.language.pipeline)
    return "candidates" in cache_of(corpus, pipeline)


def chosen_models(state: State, pipeline: Choice = None, encoder: Choice = None) -> Models:
    """The stored choices, with these laid over them."""
    from kg.corpus.parsing.pipelines import is_package

    models = dict(state.local.snapshot().meta.get("thesaurus", {}))
    for name, given in (("pipeline", pipeline), ("encoder", encoder)):
        if given is not None:
            text, folder = os.fspath(given), Path(given).expanduser()
            is_name = text in ("default", "none") or (is_package(text) and not folder.exists())
            models[name] = text if is_name else str(folder.absolute())
    return {name: choice for name, choice in models.items() if choice != "default"}


def vocabulary_of(state: State, models: Models) -> "Vocabulary":
    from kg.corpus.parsing.vocabulary import Vocabulary

    corpus = state.corpus()
    if not corpus.catalogue:
        raise InputError("A thesaurus needs a corpus. Load documents first: `kg load FOLDER`.")
    pipeline = models.get("pipeline", corpus.language.pipeline)
    return Vocabulary(state.path / "cache" / "thesaurus", corpus, pipeline, state.scheduler is None)
