"""The graph as users see it. The CLI, Python, the page, the API and exports all ask here."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any
from uuid import uuid4

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.concept_tree import ConceptTree
from kg.corpus.language import Language, load_language
from kg.corpus.wordings import concept_wordings, other_wordings
from kg.errors import InputError, require_choice
from kg.judgments import attached, followed, judged_triples, standing
from kg.model import (
    DETAILS,
    JUDGMENTS,
    MAX_TERM_LENGTH,
    RELATED,
    RELATIONS,
    STATEMENT,
    STATUSES,
    VERDICT,
    identified,
    measure_columns,
    name_of,
    verdict_score,
)
from kg.relations import oriented, respelled, stored_spellings
from kg.scoring.measure import Measure, Options
from kg.scoring.measures import MEASURES, default_measure, measure_named
from kg.scoring.verdicts import Validation
from kg.store.protocol import Snapshot

UNCHECKED = "unchecked"
SORTS = ("name", "highest", "lowest")


@dataclass(frozen=True)
class Selection:
    """Which triples to look at, and in what order."""

    status: str | None = None
    """One of `STATUSES`, or `UNCHECKED`."""
    relation: str | Sequence[str] | None = None
    source: str | None = None
    search: str | None = None
    """Part of either term."""
    id: str | Sequence[str] | None = None
    measure: str | None = None
    theta: float | None = None
    """Keeps the scores above it."""
    sort: str | None = None
    """One of `SORTS`. By default the highest come first if there is a measure or a theta, the lowest among
    the invalid, and otherwise they come by name."""
    limit: int | None = None
    concept: str | None = None
    """An IRI, a label or a bare term. Keeps the triples with it at either end."""
    documents: Sequence[str] = ()
    """Keeps the triples that came from one of these, or have their evidence there."""
    thetas: Mapping[str, float] = field(default_factory=dict)
    """In place of `theta`, for these relations."""

    def but(self, **changes: Any) -> "Selection":
        """A copy with those of the changes that are not None."""
        return replace(self, **{name: value for name, value in changes.items() if value is not None})


class View:
    """One commit and one state of the judgments. Whatever it works out, it keeps."""

    def __init__(self, graph: Snapshot, judgments: Callable[[], pl.DataFrame] | None = None) -> None:
        self.graph, self._judgments = graph, judgments or (lambda: pl.DataFrame(schema=JUDGMENTS))
        self.token = uuid4().hex
        """Tells this reading of a commit from any other. More judgments leave it as it is."""

    def rejudged(self) -> "View":
        """The same commit, for when more has been judged."""
        view = copy(self)
        for name in ("log", "judged"):
            vars(view).pop(name, None)
        return view

    @property
    def lang(self) -> str:
        return self.graph.meta.get("lang", "en")

    @cached_property
    def language(self) -> Language:
        """The workspace's language, with the user's patterns."""
        return load_language(self.lang, self.graph.read("patterns").sort("source")["content"].to_list())

    def read(self, table: str) -> pl.DataFrame:
        """A stored table. Triples are marked `stale` as they are now, even if no commit has said so yet."""
        rows = self.graph.read(table)
        return all_stale(rows) if table == "triples" and self.outdated else rows

    @cached_property
    def basis(self) -> str:
        """A fingerprint of all that scores are made from: the text, the patterns and the ontologies."""
        digests = self.graph.read("sources", ["digest"], {"kind": ["ontology"]})["digest"]
        ontologies = xxh3_64_hexdigest("".join(digests.drop_nulls().sort()).encode())
        return f"{self.graph.meta.get('corpus', '')}-{self.language.fingerprint}-{ontologies}"

    @property
    def outdated(self) -> bool:
        """Whether the basis has changed since the scores were marked, as when kg's own patterns change."""
        return bool(self.graph.meta.get("scores")) and self.graph.meta.get("basis") != self.basis

    @cached_property
    def stale(self) -> int:
        """How many triples are stale."""
        if not self.outdated and (self.graph.meta.get("fresh") or not self.graph.meta.get("scores")):
            return 0
        return int(self.read("triples")["stale"].sum())

    @cached_property
    def log(self) -> pl.DataFrame:
        """All judgments, oldest first."""
        log = followed(self._judgments(), self.graph.read("judged"))
        return attached(log, lambda: self.graph.read("triples"))

    @property
    def concepts_in_use(self) -> pl.Series:
        return self.read("concepts").filter(~pl.col("deprecated").fill_null(False))["uri"]

    @property
    def judged_concepts(self) -> pl.DataFrame:
        """The concepts that judged edges stand for, whatever their names: `edge` and each end's `_uri`."""
        uris, loaded = pl.col("subject_uri", "object_uri"), self.concepts_in_use.implode()
        rows = (
            standing(self.log)
            .select("id", "edge")
            .join(self.read("judged").drop("edge"), on="id", maintain_order="left")
        )
        return (
            rows.with_columns(pl.when(uris.is_in(loaded)).then(uris))
            .group_by("edge")
            .agg(uris.last(ignore_nulls=True))
        )

    @cached_property
    def judged(self) -> pl.DataFrame:
        """Every triple, in no order, with people's judgments applied."""
        triples = judged_triples(self.read("triples"), self.log)
        scores = measure_columns(triples)
        columns = (*STATEMENT, *scores, *VERDICT, "judgment", "sources", "axioms", "id", *DETAILS)
        return self.spelled(triples.select(columns))

    def spelled(self, triples: pl.DataFrame) -> pl.DataFrame:
        """Add `subject_text` and `object_text`: the names as their sources wrote them."""
        terms = self.read("terms").filter(pl.col("name") != pl.col("text"), lang=self.lang).unique("name")
        return triples.with_columns(
            pl.col("subject", "object").replace(terms["name"], terms["text"]).name.suffix("_text")
        )

    def triples(self, selection: Selection) -> pl.DataFrame:
        kept, score = self._kept(selection)
        scored = selection.measure is not None or selection.theta is not None
        usual = "highest" if scored else "lowest" if (selection.status or "").lower() == "invalid" else "name"
        sort = require_choice("sort", selection.sort or usual, SORTS)
        first = {"name": [], "highest": [-score], "lowest": [score]}[sort]
        rows = self.judged.lazy().filter(kept)
        return rows.sort(*first, *STATEMENT, "id", nulls_last=True).slice(0, selection.limit).collect()

    def count(self, selection: Selection) -> int:
        """How many rows `triples` has with no limit."""
        return int(self.judged.lazy().filter(self._kept(selection)[0]).select(pl.len()).collect().item())

    def _kept(self, selection: Selection) -> tuple[pl.Expr, pl.Expr]:
        """Whether a row is selected, and the score that it is selected and ordered by."""
        kept = self.matching(selection)
        if selection.measure is None and selection.theta is None and selection.sort not in SORTS[1:]:
            return kept, verdict_score(self.judged)
        rule = self.stored_validation(selection.measure, selection.theta)
        score = pl.col(rule.measure.name)
        if selection.theta is not None:
            kept &= score > replace(rule, thetas=selection.thetas).limit
        return kept, score

    def matching(self, selection: Selection) -> pl.Expr:
        """Whether a row is selected, whatever its score."""
        wanted = [pl.lit(True)]
        if selection.status:
            status = require_choice("status", selection.status.lower(), [*STATUSES, UNCHECKED])
            wanted.append(pl.col("status").fill_null(UNCHECKED) == status)
        if selection.relation:
            wanted.append(pl.col("relation").is_in(self.meant(selection.relation)))
        if selection.source:
            source = require_choice(
                "source", selection.source, self.read("sources")["source"].sort().to_list()
            )
            wanted.append(pl.col("sources").list.contains(source))
        if selection.id:
            ids = [selection.id] if isinstance(selection.id, str) else selection.id
            wanted.append(pl.col("id").is_in(ids))
        if selection.concept:
            wanted.append(pl.any_horizontal(self.ends_at(selection.concept)))
        if selection.documents:
            given = pl.col("documents").list.eval(pl.element().is_in(selection.documents)).list.any()
            wanted.append(given | pl.col("document").is_in(selection.documents))
        if selection.search:
            part, terms = name_of(selection.search).lower(), pl.col("subject", "object").str.to_lowercase()
            wanted.append(pl.any_horizontal(terms.str.contains(part, literal=True)))
        return pl.all_horizontal(wanted)

    def meant(self, relation: str | Sequence[str] | None) -> list[str]:
        """The stored relations that one or several names stand for."""
        names = [relation] if relation and isinstance(relation, str) else relation or ()
        return [stored for name in names for stored in stored_spellings(name, self.relations)]

    def meaning(self, asked: str) -> tuple[str | None, list[str]]:
        """The concept with this IRI or label, if any, and its names in the workspace's language."""
        name = name_of(asked)
        known = asked in self.read("concepts")["uri"]
        uri = asked if known else next(iter(self.labels.filter(name=name)["uri"]), None)
        labels = self.labels.filter(pl.col("uri").eq_missing(uri), lang=self.lang)
        return uri, labels["name"].to_list() or [name]

    def ends_at(self, asked: str) -> list[pl.Expr]:
        """Whether a triple's subject is this concept or term, and whether its object is."""
        uri, names = self.meaning(asked)
        # An axiom between concepts belongs to them, and not to another concept with the same label.
        axiom = (pl.col("axioms").list.len() > 0) & pl.lit(uri is not None)
        return [
            pl.when(axiom & pl.col(f"{end}_key").is_not_null())
            .then(pl.col(f"{end}_key").eq_missing(uri))
            .otherwise(pl.col(end).is_in(names))
            for end in ("subject", "object")
        ]

    @cached_property
    def relations(self) -> list[str]:
        return self.graph.read("triples")["relation"].unique().sort().to_list()

    def named(self, triples: pl.DataFrame) -> pl.DataFrame:
        """A user's triples as the graph would hold them, with `id`, and each end's `_id` and `_text`."""
        for part in STATEMENT:
            if triples.schema.get(part) != pl.String:
                raise InputError(f"The triples need a text column named {part!r}.")
            lengths = triples[part].str.strip_chars().str.len_chars().fill_null(0)
            if (bad := (~lengths.is_between(1, MAX_TERM_LENGTH)).arg_true()).len():
                raise InputError(
                    f"The {part} of triple {bad[0] + 1} must have from 1 to {MAX_TERM_LENGTH} characters."
                )
        triples = oriented(triples).with_columns(subject_text="subject", object_text="object")
        if not triples["relation"].is_in([*RELATIONS, RELATED]).all():  # else a server need not be asked
            triples = triples.with_columns(respelled(triples["relation"], self.relations))
        return identified(triples, self.lang)

    def validation(
        self,
        usable: Callable[[Measure], bool],
        measure: str | None = None,
        theta: float | None = None,
        thetas: Mapping[str, float] | None = None,
        strict: bool | None = None,
        **options: Any,
    ) -> Validation:
        """What is asked for. A named `measure` starts from its defaults, and none from the last `validate`.

        A `theta` replaces the relations' remembered ones too. An option that is None is not given.
        """
        last = self.graph.meta.get("verdicts")
        if measure is None and last and usable(chosen := MEASURES[last["measure"]]):
            start = Validation(
                chosen, last["theta"], last["thetas"], last["strict"], Options.among(last["options"])
            )
        else:
            chosen = measure_named(measure) if measure else default_measure(usable)
            start = Validation(chosen, float(chosen.theta))
        own = {r: t for name, t in (thetas or {}).items() for r in stored_spellings(name, self.relations)}
        given = {name: value for name, value in options.items() if value is not None}
        return Validation(
            chosen,
            start.theta if theta is None else float(theta),
            {**start.thetas, **own} if theta is None else own,
            start.strict if strict is None else strict,
            Options(**asdict(start.options) | given),
        )

    def looking(
        self, usable: Callable[[Measure], bool], measure: str | None, theta: float | None
    ) -> Validation:
        """`validation` for a look at the triples, where naming the last measure keeps its settings."""
        last = self.validation(usable)
        repeats = measure is None or measure_named(measure) is last.measure
        if not repeats:
            return self.validation(usable, measure, theta)
        return last if theta is None else replace(last, theta=float(theta), thetas={})

    def stored_validation(self, measure: str | None, theta: float | None) -> Validation:
        """`looking`, among the measures whose values are stored."""
        stored = measure_columns(self.graph.read("triples"))
        validation = self.looking(lambda each: each.name in stored, measure, theta)
        if (name := validation.measure.name) not in stored:
            raise InputError(f"No triple has {name} yet. Run `kg score --measure {name}`.")
        return validation

    @cached_property
    def labels(self) -> pl.DataFrame:
        """Every label: `uri`, `term_id`, `kind`, `scope`, `name`, `text`, `lang`, and `deprecated`.

        Of a concept's labels, the one that stands for it comes first.
        """
        retired = self.read("concepts").filter("deprecated")["uri"].implode()
        return (
            self.read("labels")
            .join(self.read("terms"), left_on="term_id", right_on="id")
            .with_columns(deprecated=pl.col("uri").is_in(retired))
            .sort(pl.col("lang") != self.lang, pl.col("kind") == "alternative", "lang", "name", "uri")
        )

    @cached_property
    def wordings(self) -> pl.DataFrame:
        """Each concept's `uri`, with each `name` under which text may mention it, the main one first."""
        return concept_wordings(self.labels, self.lang, self.language.head_first)

    @cached_property
    def other_wordings(self) -> dict[str, list[str]]:
        """For a term that labels a concept, the other names under which it is sought."""
        return other_wordings(self.wordings)

    def keys(self, names: pl.Series) -> pl.Series:
        """For each name, the key that its singular and plural share."""
        from kg.corpus.terms import term_keys

        return term_keys(names, self.language)

    def twins(self, keys: pl.Series, column: str) -> pl.Series:
        """The `name` or `text` of the stored term with each key, or null. A concept's label comes first."""
        terms = self.read("terms").filter(lang=self.lang)
        terms = terms.sort(~pl.col("id").is_in(self.read("labels")["term_id"].implode()), "name")
        terms = terms.with_columns(key=self.keys(terms["name"])).unique("key", keep="first")
        return keys.replace_strict(terms["key"], terms[column], default=None, return_dtype=pl.String)

    @cached_property
    def tree(self) -> ConceptTree:
        return ConceptTree(self.graph, self.labels, self.keys)


def all_stale(triples: pl.DataFrame) -> pl.DataFrame:
    """Set `stale` on every triple that has a score or a verdict."""
    scored = pl.any_horizontal(pl.col("status", *measure_columns(triples)).is_not_null())
    return triples.with_columns(stale=scored)
