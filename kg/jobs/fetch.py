"""Fetching the models ahead of time."""

from collections.abc import Sequence

import polars as pl

from kg.corpus.language import load_language, shipped_languages
from kg.errors import require_choice
from kg.state import State


def fetch(state: State, languages: Sequence[str] = ()) -> pl.DataFrame:
    """Download every model that kg may need for `languages`, by default all that ship, unless it is here.

    Returns each `model` and the `folder` that holds it. No job then needs a network.
    """
    from kg.corpus.parsing.pipelines import pipeline_folder
    from kg.scoring.thesaurus.encoder import ENCODER

    codes = [require_choice("language", code.lower(), shipped_languages()) for code in languages]
    folders = {ENCODER.name: ENCODER.paths(state.reporter)[-1].parent}
    for code in codes or shipped_languages():
        if pipeline := load_language(code, []).pipeline:
            folders[pipeline] = pipeline_folder(pipeline, state.reporter)
    return pl.DataFrame({"model": list(folders), "folder": list(map(str, folders.values()))})
