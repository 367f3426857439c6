"""Checking an extractor's triples against their texts in one call, with no workspace to manage."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from kg.errors import InputError
from kg.model import MAX_TERM_LENGTH, STATEMENT
from kg.progress import Reporter
from kg.workspace import Workspace

_RESULT = {
    **dict.fromkeys((*STATEMENT, "status"), pl.String()),
    "confidence": pl.Float64(),
    **dict.fromkeys(("reason", "evidence"), pl.String()),
}
_INCOMPLETE = "a part of the triple is empty or too long"


def verify(
    triples: pl.DataFrame | Iterable[Sequence[str] | Mapping[str, Any]],
    texts: str | Iterable[str] | Mapping[Any, str],
    *,
    lang: str = "en",
    theta: float | None = None,
    reporter: Reporter | None = None,
) -> pl.DataFrame:
    """Check triples against the texts that they were extracted from, and store nothing.

    A triple is `(subject, relation, object)`, or a mapping or a frame's row with those keys. `texts` is one
    text for all, a list with one for each triple, or a mapping from the `document` that each triple names.
    Returns the triples as given and in order, with `status`, `confidence`, `reason` and `evidence`.
    """
    records = [_record(number, triple) for number, triple in enumerate(_rows(triples), 1)]
    own = _own_texts(records, texts)
    ids = {text: str(at) for at, text in enumerate(dict.fromkeys(own)) if text.strip()}
    rows = pl.DataFrame(
        [
            [*(record[part] for part in STATEMENT), ids.get(text)]
            for record, text in zip(records, own, strict=True)
        ],
        dict.fromkeys((*STATEMENT, "document"), pl.String),
        orient="row",
    ).with_row_index()
    lengths = pl.col(STATEMENT).str.strip_chars().str.len_chars()
    whole = pl.all_horizontal(lengths.is_between(1, MAX_TERM_LENGTH)).fill_null(False)
    verdicts = pl.DataFrame(schema={"index": pl.UInt32(), **_RESULT})
    # One stray triple from a language model must not stop a pipeline.
    if (usable := rows.filter(whole).drop_nulls("document")).height:
        with (
            TemporaryDirectory(prefix="kg-") as folder,
            Workspace(Path(folder, ".kg"), reporter=reporter) as workspace,
        ):
            corpus = Path(folder, "texts.jsonl")
            corpus.write_text(
                "".join(json.dumps({"id": id, "text": text}) + "\n" for text, id in ids.items())
            )
            workspace.load(corpus, kind="corpus", lang=lang)
            verdicts = workspace.assess(usable, ["confidence"], theta)
    excuse = pl.when(whole).then(pl.lit("its text is empty")).otherwise(pl.lit(_INCOMPLETE))
    return (
        rows.join(verdicts.select("index", *list(_RESULT)[3:]), "index", "left", maintain_order="left")
        .with_columns(pl.col("status").fill_null("unknown"), pl.col("reason").fill_null(excuse))
        .select(list(_RESULT))
    )


def _rows(triples: pl.DataFrame | Iterable[Any]) -> Iterable[Any]:
    return triples.iter_rows(named=True) if isinstance(triples, pl.DataFrame) else triples


def _record(number: int, triple: Any) -> dict[str, Any]:
    if isinstance(triple, Sequence) and not isinstance(triple, str) and len(triple) == 3:
        triple = dict(zip(STATEMENT, triple, strict=True))
    if not isinstance(triple, Mapping) or not all(part in triple for part in STATEMENT):
        raise InputError(
            f"Triple {number} must be (subject, relation, object), or a mapping with those keys."
        )
    return {**triple, **{part: None if triple[part] is None else str(triple[part]) for part in STATEMENT}}


def _own_texts(records: list[dict[str, Any]], texts: str | Iterable[str] | Mapping[Any, str]) -> list[str]:
    if isinstance(texts, Mapping):
        for number, record in enumerate(records, 1):
            if record.get("document") not in texts:
                raise InputError(f"The `document` of triple {number} is no key of `texts`.")
        own = [texts[record.get("document")] for record in records]
    else:
        own = [texts] * len(records) if isinstance(texts, str) else list(texts)
    if len(own) != len(records):
        raise InputError(
            f"There are {len(records):,} triples and {len(own):,} texts. Give one text, or one each."
        )
    if not all(isinstance(text, str) for text in own):
        raise InputError("Each text must be a string, such as a document's `page_content`.")
    return own
