"""From scores to ranked lists, and the evidence behind them."""

from collections.abc import Callable

import numpy as np
import polars as pl

from kg.corpus.parsing import contexts
from kg.corpus.parsing.candidates import least_mentions
from kg.corpus.parsing.text import Ints
from kg.corpus.parsing.tokens import Role
from kg.corpus.parsing.vocabulary import Terms, Vocabulary
from kg.scoring.algebra import Floats
from kg.scoring.thesaurus.encoder import Encoder
from kg.scoring.thesaurus.fused import fused
from kg.scoring.thesaurus.orders import first_order, second_order, third_order

_ORDERS = {"first": first_order, "second": second_order, "third": third_order}
_LISTS = {"seed": pl.String, "term": pl.String, "score": pl.Float64, "rank": pl.Int64, "text": pl.String}
_EVIDENCE = ("seed", "term", "context", "seed_sentence", "term_sentence")
_CELLS = 8_000_000  # scores held at once
_DIGITS = 5
_MENTIONS_READ = 1000
_READABLE = 12  # tokens: the length of the sentences that make the best examples


def neighbours(
    vocabulary: Vocabulary, seeds: Terms, method: str, top: int, encoder: Encoder | None
) -> pl.DataFrame:
    """`seed`, `term`, `score`, `rank` and the term's usual `text`. A seed with too few mentions has no rows.

    Of terms with equal scores, the more frequent comes first.
    """
    covered = np.flatnonzero(seeds.counts >= least_mentions(vocabulary.text))

    def scores(some: Ints) -> Floats:
        batch = seeds.only(covered[some])
        return fused(vocabulary, batch, encoder) if method == "fused" else _ORDERS[method](vocabulary, batch)

    return ranked_lists(vocabulary, seeds.names[covered], seeds.candidate[covered], scores, top, method)


def ranked_lists(
    vocabulary: Vocabulary,
    names: pl.Series,
    own: Ints,
    scorer: Callable[[Ints], Floats],
    top: int,
    method: str,
) -> pl.DataFrame:
    """`neighbours`, from a `scorer` of some of the `names`. Each is the candidate `own`, or that is -1."""
    table = vocabulary.table
    step = _CELLS // max(table.height, 1)
    lists = [pl.DataFrame(schema=_LISTS)]
    with vocabulary.reporter.task(f"Ranking by {method}", len(names)) as advance:
        for first in range(0, len(names) if table.height else 0, step):
            batch = np.arange(first, min(first + step, len(names)))
            scores = scorer(batch).astype(np.float64).round(_DIGITS)
            itself = np.flatnonzero(own[batch] >= 0)
            scores[itself, own[batch][itself]] = 0
            last = min(top, table.height)
            floor = np.partition(scores, -last, axis=1)[:, [-last]]
            seed, term = np.nonzero((scores >= floor) & (scores > 0))
            lists.append(
                pl.DataFrame({"place": seed, "term": table["name"][term], "score": scores[seed, term]})
                .with_columns(seed=names[batch[seed]], text=table["text"][term])
                .sort("place", "score", descending=[False, True], maintain_order=True)
                .with_columns(rank=pl.int_range(1, pl.len() + 1).over("place"))
                .filter(pl.col("rank") <= last)
                .select(list(_LISTS))
            )
            advance(len(batch))
    return pl.concat(lists)


def shared_contexts(vocabulary: Vocabulary, pairs: pl.DataFrame, most: int) -> pl.DataFrame:
    """For each `seed` and `term`, each telling `context`, with a `seed_sentence` and a `term_sentence`.

    Syntactic contexts come first; words that are merely near stand in where a pair has too few.
    """
    if pairs.is_empty():
        return pl.DataFrame(schema=dict.fromkeys(_EVIDENCE, pl.String))
    text = vocabulary.text
    terms = vocabulary.find(pl.concat([pairs["seed"], pairs["term"]]).unique(maintain_order=True))
    finder = contexts.together(contexts.syntactic, contexts.listed, contexts.nearby)
    uses = pl.concat(
        pl.DataFrame({"name": terms.names[owners.term], "context": found, "head": owners.head}).with_columns(
            sentence=text.sentence_of(owners.head), modified=text.role[owners.start - 1] == Role.MODIFIER
        )
        for owners, found in contexts.find_contexts(text, terms.mentions.sampled(_MENTIONS_READ), finder)
    )
    sentence = uses["sentence"].to_numpy()
    examples = (
        uses.with_columns(misfit=np.abs(text.bounds[sentence + 1] - text.bounds[sentence] - _READABLE))
        .group_by("name", "context")
        .agg(pl.col("head", "sentence").sort_by("modified", "misfit", "head").first(), count=pl.len())
    )
    both = (
        pairs.select("seed", "term")
        .unique()
        .join(examples, left_on="seed", right_on="name")
        .join(examples, left_on=["term", "context"], right_on=["name", "context"], suffix="_term")
    )
    codes = both["context"].to_numpy()
    lemma_counts = np.bincount(text.words["lemma"], np.bincount(text.word, minlength=text.words.height))
    best = (
        both.with_columns(
            near=contexts.kinds(codes) == contexts.Kind.NEAR,
            weight=pl.min_horizontal("count", "count_term").log1p()
            * pl.Series(np.log(len(text) / lemma_counts[contexts.words(codes)])),
        )
        .sort("near", "weight", "context", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("seed", "term") < most)
    )
    described = [contexts.describe(context, head, text) for context, head in best["context", "head"].rows()]
    return best.select(
        "seed",
        "term",
        context=pl.Series(described, dtype=pl.String),
        seed_sentence=text.sentences(best["sentence"].to_numpy()),
        term_sentence=text.sentences(best["sentence_term"].to_numpy()),
    )
