"""Running spaCy over a chunk of sentences. This is what each worker process does."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from kg.corpus.parsing.pipelines import pipeline_folder
from kg.corpus.parsing.tokens import normalised
from kg.errors import InputError
from kg.progress import Reporter

_UNUSED = ["ner", "senter", "entity_ruler", "entity_linker", "spancat", "textcat", "textcat_multilabel"]
_WORD = ["ORTH", "TAG", "POS", "MORPH", "LEMMA"]
_BATCH = 64
# spaCy keeps every word that it has met. A fresh pipeline is cheaper than a vocabulary without bound.
_MOST_WORDS = 150_000
# A Dask worker runs tasks in threads, and a pipeline's layers pass their output through shared state.
_turn = threading.Lock()


def parse_chunk(pipeline: str, keys: Sequence[int], texts: Sequence[str]) -> pl.DataFrame:
    """The tokens of `texts`, each of which is parsed alone."""
    with _turn:
        parser = _parser(pipeline)
        tokens = parser.parse(keys, texts)
        if len(parser.known) > _MOST_WORDS:
            _parser.cache_clear()
        return normalised(tokens)


@lru_cache(maxsize=1)
def _parser(pipeline: str) -> "_Parser":
    return _Parser(pipeline)


class _Parser:
    """A pipeline whose rule components run once for each distinct tagged word, instead of once a token."""

    def __init__(self, pipeline: str) -> None:
        import spacy
        from spacy.pipeline import AttributeRuler, Lemmatizer
        from thinc.api import Model, NumpyOps

        folder = pipeline_folder(pipeline, Reporter())
        try:
            self.nlp = spacy.load(folder, exclude=_UNUSED)
        except (OSError, ValueError, ImportError) as error:
            raise InputError(f"spaCy cannot load the pipeline in {folder}: {error}") from error
        if not any("token.dep" in self.nlp.get_pipe_meta(name).assigns for name in self.nlp.pipe_names):
            raise InputError(f"The pipeline {pipeline} has no dependency parser. Choose one that has.")
        self.rules = {
            n: pipe for n, pipe in self.nlp.pipeline if isinstance(pipe, AttributeRuler | Lemmatizer)
        }
        self.known: dict[tuple[int, ...], tuple[str, str, str]] = {}
        # NumPy's BLAS multiplies these matrices more than twice as fast as the BLIS that thinc ships.
        ops = NumpyOps(use_blis=False)
        for _, pipe in self.nlp.pipeline:
            model = getattr(pipe, "model", None)
            for layer in model.walk() if isinstance(model, Model) else ():
                layer.ops = ops

    def parse(self, keys: Sequence[int], texts: Sequence[str]) -> pl.DataFrame:
        docs = self.nlp.pipe(texts, batch_size=_BATCH, disable=list(self.rules))
        arrays = [doc.to_array([*_WORD, "DEP", "SPACY", "HEAD"]) for doc in docs]
        table = np.concatenate(arrays)
        words = [self.known.get(word) or self._analyse(word) for word in map(tuple, table[:, :-3].tolist())]
        deps, which = np.unique(table[:, -3], return_inverse=True)
        return pl.DataFrame(words, schema=["form", "lemma", "pos"], orient="row").with_columns(
            key=np.repeat(np.array(keys, dtype=np.uint64), [len(array) for array in arrays]),
            dep=pl.Series([self.nlp.vocab.strings[dep] for dep in deps.tolist()]).gather(which),
            space=table[:, -2].astype(bool),
            head=table[:, -1].astype(np.int32),
        )

    def _analyse(self, word: tuple[int, ...]) -> tuple[str, str, str]:
        from spacy.tokens import Doc

        doc: Any = Doc(self.nlp.vocab, words=[self.nlp.vocab.strings[word[0]]])
        doc.from_array(_WORD[1:], np.array([word[1:]], dtype=np.uint64))
        for rule in self.rules.values():
            doc = rule(doc)
        self.known[word] = doc[0].text, doc[0].lemma_ or doc[0].text, doc[0].pos_
        return self.known[word]
