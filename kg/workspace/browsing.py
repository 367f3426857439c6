"""The views behind the review page. They are for many small questions from several threads at once."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import Any

import polars as pl

from kg.errors import InputError, KgError, NotFoundError, require_choice
from kg.export.additions import verdict_score
from kg.judgments import judged_related, judged_triples, standing
from kg.model import RELATED, STATUSES, identified, measure_columns, name_of, term_id
from kg.relations import oriented
from kg.scoring.measures import MEASURES, measure_named
from kg.scoring.thesaurus import METHODS
from kg.scoring.verdicts import Thresholds
from kg.workspace.explaining import stored_relations
from kg.workspace.judging import Judging, rater_name
from kg.workspace.loading import Loading
from kg.workspace.thesaurus import Thesaurus
from kg.workspace.views import GraphView

UNCHECKED = "unchecked"
SORTS = ("name", "highest", "lowest")

_STATEMENT = ["subject", "relation", "object"]
_SHOWN = 100
_EXAMPLES = 3
# One at a time, since the first list of a method builds that method's model.
_RANKING = Lock()
_REFRESHING = Lock()


@dataclass(frozen=True)
class Selection:
    """Which triples to look at. `search` is part of either term, and `status` may also be `unchecked`."""

    status: str | None = None
    relation: str | None = None
    source: str | None = None
    search: str | None = None
    id: str | None = None


@dataclass(frozen=True)
class _Revision:
    name: str
    view: GraphView
    log: pl.DataFrame

    @cached_property
    def triples(self) -> pl.DataFrame:
        return judged_triples(self.view.triples, self.log)


class Browsing(Loading, Judging, Thesaurus):
    _revision: _Revision | None = None

    def overview(self) -> dict[str, Any]:
        """`counts`, and the relations, sources, measures and raters that there are to choose from."""
        now = self._current()
        graph, triples = now.view.graph, now.view.triples
        last = graph.meta.get("verdicts", {})
        measures = [MEASURES[name] for name in measure_columns(triples) if name in MEASURES]
        return {
            **self.counts().row(0, named=True),
            "workspace": self.path.parent.name if self.path.name == ".kg" else self.path.name,
            "has_text": bool(self._corpus().catalogue),
            "suggestions": graph.read("suggestions", ["id"]).height,
            "relations": triples["relation"].unique().sort().to_list(),
            "sources": triples["sources"].explode().drop_nulls().unique().sort().to_list(),
            "measure": last.get("measure"),
            "thetas": {m.name: last["theta"] if m.name == last.get("measure") else m.theta for m in measures},
            "methods": METHODS,
            "raters": dict(standing(now.log).group_by("rater").len().sort("rater").iter_rows()),
        }

    def concepts(self, *, parent: str | None = None, search: str | None = None) -> pl.DataFrame:
        """The concepts that match `search`, or those right below the IRI `parent`, or else the roots."""
        view = self._current().view
        return view.search(search) if search else view.children(parent)

    def concept(self, asked: str) -> dict[str, Any]:
        """What the graph holds on the concept with this IRI or label, or else on the bare term.

        `name` is the term that stands for it. `children` and `triples` stop at 100, and have a `_total`.
        """
        now, name = self._current(), name_of(asked)
        view, concepts = now.view, now.view.graph.read("concepts")
        uri = asked if asked in concepts["uri"] else view.labels.filter(name=name)["uri"].first()
        labels = view.labels.filter(pl.col("uri").eq_missing(uri))
        names = labels.filter(lang=self.lang)["name"].to_list() or [name]
        found = concepts.filter(pl.col("uri").eq_missing(uri)).to_dicts() or [{"uri": None, "label": name}]
        triples = now.triples.filter(pl.col("subject").is_in(names) | pl.col("object").is_in(names))
        triples = triples.sort(~pl.col("subject").is_in(names), maintain_order=True)
        children = view.children(str(uri))
        return {
            **found[0],
            "name": names[0],
            "names": names,
            "has_related": names[0] in view.graph.read("related")["seed"],
            "labels": labels.drop("uri"),
            "path": view.path(str(uri)),
            "parents": view.parents(str(uri)),
            "children": children.head(_SHOWN),
            "children_total": children.height,
            "triples": triples.head(_SHOWN),
            "triples_total": triples.height,
        }

    def find_triples(
        self, selection: Selection, measure: str | None = None, theta: float | None = None, sort: str = "name"
    ) -> pl.DataFrame:
        """The rows of `triples`, only those above `theta` if it is given, in one of the `SORTS`."""
        triples = self._matching(selection)
        if require_choice("sort", sort, SORTS) == "name" and measure is None and theta is None:
            return triples
        limit = self._threshold(measure, theta)
        if theta is not None:
            triples = triples.filter(pl.col(limit.measure.name) > theta)
        if sort == "name":
            return triples
        return triples.sort(
            limit.measure.name, descending=sort == "highest", nulls_last=True, maintain_order=True
        )

    def histogram(
        self, selection: Selection, measure: str | None = None, theta: float | None = None
    ) -> dict[str, Any]:
        """What passes `at` this theta, and at each of about a hundred `steps` across the scores."""
        from kg.scoring.evaluation.histogram import selections, theta_steps

        triples, limit = self._matching(selection), self._threshold(measure, theta)
        scores, judgments = triples[limit.measure.name], triples["judgment"]
        table = selections(scores, judgments, [limit.theta, *theta_steps(scores, limit.theta)])
        return {
            "measure": limit.measure.name,
            "triples": triples.height,
            "scored": scores.count(),
            "judged": judgments.is_in([0, 2]).sum(),
            "at": table.row(0, named=True),
            "steps": table[1:],
        }

    def evidence(self, subject: str, relation: str, object: str) -> dict[str, Any]:
        """The quick part of `explain`: the stored `triple`, if any, and `sentences` that a pattern matches.

        Where there are none, `sentences` are any that hold both terms, and have no `relation`.
        """
        from kg.corpus.concordance import examples
        from kg.corpus.shared_sentences import shared_sentences

        named = self._named(pl.DataFrame([(subject, relation, object)], _STATEMENT, orient="row"))
        subject, relation, object, edge = named.select(*_STATEMENT, "id").row(0)
        with self._text() as corpus:
            patterns = corpus.language.patterns_for([relation])
            readings = pl.DataFrame(
                [(p.relation, p.subject_first) for p in patterns], ["relation", "subject_first"], orient="row"
            )
            found = examples(corpus, subject, object, patterns, _EXAMPLES)
            if found.is_empty():
                found = shared_sentences(corpus, subject, object, _EXAMPLES)
            else:
                found = (
                    found.hstack(readings[found["pattern"]])
                    .with_columns(pl.col("subject_first") != pl.col("reversed"))
                    .sort(pl.col("relation") != relation, "reversed", "pattern", maintain_order=True)
                    .drop("pattern")
                )
        stored = self._current().triples.filter(id=edge).to_dicts()
        return {"triple": stored[0] if stored else None, "sentences": found}

    def related_now(self, term: str, method: str = "fused", top: int = 10, why: bool = False) -> pl.DataFrame:
        """`related` with each pair's `judgment`, from the stored edges if they suffice. It never parses."""
        now = self._current()
        graph, method = now.view.graph, require_choice("method", method, METHODS)
        rows = (
            graph.read("related", where={"seed": [name_of(term)], "method": [method]}).sort("rank").head(top)
        )
        if why or rows.height < top or graph.meta.get("related_corpus") != self._corpus().fingerprint:
            if self.is_parsed():
                with _RANKING:
                    rows = self.related(term, method=method, top=top, why=why)
            elif why or rows.is_empty():
                raise NotFoundError("The corpus is not parsed yet. Run `kg thesaurus` to find related terms.")
        ids = {f"{end}_id": term_id(pl.col(end), self.lang) for end in ("seed", "term")}
        return judged_related(rows.with_columns(**ids), now.log).drop(*ids)

    def votes(self, statement: tuple[str, str, str] | None = None, rater: str | None = None) -> pl.DataFrame:
        """The rows of `judgments`: all, or those on one statement, or those of one rater."""
        votes = standing(self._current().log)
        if statement is not None:
            edge = self._with_edges(oriented(pl.DataFrame([statement], _STATEMENT, orient="row")))["edge"]
            votes = votes.filter(edge=edge[0])
        if rater is not None:
            votes = votes.filter(pl.col("rater").str.to_lowercase() == rater_name(rater).lower())
        return votes

    def review(
        self,
        kind: str,
        rater: str,
        order: str = "random",
        relation: str | None = None,
        skip: int = 0,
        size: int = 20,
    ) -> tuple[pl.DataFrame, int]:
        """The next `size` triples or suggestions of `to_judge`, with their scores, and how many wait."""
        now = self._current()
        waiting = self.to_judge(kind, rater=rater, order=order, relation=relation)
        rows = identified(waiting.slice(skip, size), self.lang).select("id")
        if kind == "triples":
            known = now.triples.filter(pl.col("id").is_in(rows["id"].implode()))
            known = known.select(*_STATEMENT, "id", "status", "measure", score=verdict_score(known))
        else:
            known = now.view.graph.read("suggestions").unique("id")
        return rows.join(known, on="id", maintain_order="left"), waiting.height

    def review_seed(self, rater: str, seed: str | None = None, skip: int = 0) -> tuple[pl.DataFrame, int]:
        """All related terms of `seed` or of the next seed to judge, and how many seeds wait.

        Rows have the rater's `value` and `rank`, and the `methods` that found the term. Their order tells
        nothing of either.
        """
        now = self._current()
        seeds = self.to_judge("related", rater=rater)["subject"].unique(maintain_order=True)
        chosen = seeds.slice(skip, 1).to_list() if seed is None else [name_of(seed)]
        terms = (
            now.view.graph.read("related", where={"seed": chosen})
            .sort("rank", "method")
            .group_by(subject="seed", object="term")
            .agg(methods=pl.struct("method", "rank", "score"))
            .with_columns(relation=pl.lit(RELATED))
        )
        if chosen and terms.is_empty():
            raise NotFoundError(f"{seed!r} has no related terms. `kg thesaurus` finds them for each seed.")
        own = self.votes(rater=rater).select("value", "rank", id="edge")
        rows = identified(terms, self.lang).join(own, on="id", how="left").sort("id")
        return rows.select(*_STATEMENT, "id", "value", "rank", "methods"), len(seeds)

    def warm_up(self) -> None:
        """Load what the first look-ups would wait for. A failure is left for them to report."""
        with suppress(KgError):
            self.concepts(search="a")
            for statement in self._current().triples.select(_STATEMENT).head(1).rows():
                self.evidence(*statement)
                self.concord(statement[0], 1)

    def _current(self) -> _Revision:
        # The name comes first, so that what it labels is never older than it.
        name = self.store.revision()
        with _REFRESHING:
            last = self._revision
            if last is None or last.name != name:
                graph = self.store.snapshot()
                view = (
                    last.view
                    if last and last.view.graph is graph
                    else GraphView(graph, self._language(graph))
                )
                last = self._revision = _Revision(name, view, self.store.judgments())
            return last

    def _matching(self, selection: Selection) -> pl.DataFrame:
        now = self._current()
        triples, wanted = now.triples, [pl.lit(True)]
        if selection.status:
            status = require_choice("status", selection.status.lower(), [*STATUSES, UNCHECKED])
            wanted.append(pl.col("status").fill_null(UNCHECKED) == status)
        if selection.relation:
            wanted.append(pl.col("relation").is_in(stored_relations(triples, [selection.relation])))
        if selection.source:
            known = now.view.graph.read("sources")["source"].sort().to_list()
            wanted.append(pl.col("sources").list.contains(require_choice("source", selection.source, known)))
        if selection.id:
            wanted.append(pl.col("id") == selection.id)
        if selection.search:
            part = name_of(selection.search).lower()
            terms = pl.col("subject", "object").str.to_lowercase()
            wanted.append(pl.any_horizontal(terms.str.contains(part, literal=True)))
        return triples.filter(wanted)

    def _threshold(self, measure: str | None, theta: float | None) -> Thresholds:
        """What is asked for, completed by the last `validate`."""
        view = self._current().view
        last = view.graph.meta.get("verdicts", {})
        chosen = measure_named(measure or last.get("measure", "webp"))
        if chosen.name not in view.triples.columns:
            raise InputError(f"No triple has {chosen.name} yet. Run `kg score --measure {chosen.name}`.")
        return Thresholds(
            chosen, last["theta"] if theta is None and chosen.name == last.get("measure") else theta
        )
