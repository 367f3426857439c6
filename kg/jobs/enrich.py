"""Finding the triples that the corpus states."""

from collections.abc import Sequence

import polars as pl

from kg.errors import InputError, require_choice
from kg.model import STATEMENT, identified
from kg.relations import resolve_relation
from kg.state import State

SOURCE = "extracted"

# From each of these sizes on a triple needs one more sentence, since chance alone states more.
_LARGE = (1_000_000, 10_000_000)


def extract(state: State, *, min_support: int | None = None, relations: Sequence[str] = ()) -> pl.DataFrame:
    """Store the triples that the corpus states as the source `extracted`, in place of the last run's.

    With `relations`, the triples of other relations stay as they are.

    A triple needs `min_support` sentences: by default 1, 2 from a million words on, and 3 from ten
    million. Rows hold `subject`, `relation`, `object`, `support`, whether it is `new`, and a `sentence`.
    """
    from kg.corpus.extraction import ENDS, sentences_of, statements
    from kg.derivation import replace_source

    if min_support is not None and min_support < 1:
        raise InputError(f"min_support must be 1 or more, not {min_support}.")
    require_corpus(state)
    with state.writing() as change:
        corpus, graph = state.corpus(change), change.graph
        known = list(dict.fromkeys(pattern.relation for pattern in corpus.language.precise))
        if not known:
            raise InputError(
                f"There are no patterns for the language {corpus.language.code!r}. "
                "Write some as docs/languages.md shows, and `kg load` the file."
            )
        wanted = [require_choice("relation", resolve_relation(name)[0], known) for name in relations]
        found = statements(corpus).filter(pl.col("relation").is_in(wanted or known))
        least = min_support or 1 + sum(corpus.words >= size for size in _LARGE)
        rows, view = found.filter(pl.col("support") >= least), state.view(change)
        rows = rows.with_columns(
            view.twins(rows[f"{end}_key"], "text").fill_null(rows[end]).alias(end) for end in ENDS
        )
        earlier = graph.read("assertions", where={"source": [SOURCE]}).select(STATEMENT)
        kept = earlier.filter(~pl.col("relation").is_in(wanted or known))
        replace_source(graph, SOURCE, "triples", pl.concat([kept, rows.select(STATEMENT)]))
        others = graph.read("triples", ["id", "sources"]).filter(pl.col("sources") != [SOURCE])
    if rows.height < found.height:
        state.reporter.notice(
            f"{found.height - rows.height:,} triples with fewer than {least} sentences are left out; "
            "see --min-support."
        )
    return identified(rows, corpus.language.code).select(
        "subject",
        "relation",
        "object",
        "support",
        new=~pl.col("id").is_in(others["id"].implode()),
        sentence=sentences_of(corpus, rows),
    )


def require_corpus(state: State) -> None:
    if not state.corpus().catalogue:
        raise InputError("There is no corpus to read. Load documents first: `kg load FOLDER`.")
