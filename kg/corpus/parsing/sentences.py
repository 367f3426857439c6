"""The corpus as the units that are parsed and cached: sentences, or pieces of very long ones."""

import re
from collections.abc import Collection, Iterator

import polars as pl

from kg.corpus.parsing.conllu import parsed_sentences
from kg.corpus.parsing.tokens import sentence_keys
from kg.corpus.segment import Segment

# Parsing takes memory in proportion to a sentence's length, and no real one is longer than this.
LONGEST = 1500


def sentences_of(segment: Segment) -> pl.DataFrame:
    """In order, each sentence's `key`, `text`, `document` and whether it is `annotated` (in CoNLL-U).

    `document` depends on the document's content alone, so sorting by it undoes the order of loading.
    """
    annotations = segment.documents["annotation"]
    blocks = pl.DataFrame(
        [(number, parsed_sentences(text)) for number, text in enumerate(annotations) if text],
        schema={"document": pl.Int32, "text": pl.List(pl.String)},
        orient="row",
    ).filter(pl.col("text").list.len() > 0)
    plain = (
        pl.DataFrame({"document": segment.units("document"), "text": segment.sentence_texts()})
        .join(blocks, on="document", how="anti", maintain_order="left")
        .with_columns(pl.col("text").str.replace_all(r"[\s\p{Cc}]{2,}|[[\s\p{Cc}]--[ ]]", " "))
    )
    stops = segment.language.function_words
    pieces = [list(_pieces(text, stops)) if len(text) > LONGEST else [text] for text in plain["text"]]
    plain = plain.with_columns(text=pl.Series(pieces, dtype=pl.List(pl.String)))
    sentences = (
        pl.concat([plain.with_columns(annotated=False), blocks.with_columns(annotated=True)])
        .explode("text")
        .filter(pl.col("text").str.contains(r"\p{L}"))
    )
    return sentences.with_columns(sentence_keys(sentences["text"])).with_columns(
        document=(pl.col("key") % 2**40).sum().over("document")
    )


def _pieces(text: str, function_words: Collection[str]) -> Iterator[str]:
    """Cut where no term is split: after a mark if there is one, else before a function word, else a space."""
    start = 0
    while len(text) - start > LONGEST:
        low, high = start + LONGEST // 2, start + LONGEST
        gaps = list(re.compile(r"([;:,])? (?=(\S*))").finditer(text, low, high))
        best = max(
            gaps,
            key=lambda gap: (
                gap[1] == ";",
                gap[1] is not None,
                gap[2] in function_words and gap.end(2) < high,
                gap.end(),
            ),
            default=None,
        )
        end = best.end() if best else high
        yield text[start:end].strip()
        start = end
    yield text[start:]
