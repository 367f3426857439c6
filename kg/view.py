"""The graph as users see it. The CLI, Python, the page, the API and exports all ask here."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.concept_tree import ConceptTree
from kg.corpus.language import Language, load_language
from kg.errors import InputError, require_choice
from kg.judgments import attached, judged_triples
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
from kg.scoring.measures import MEASURES, default_measure, measure_named
from kg.scoring.measures.base import Measure, Options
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
    id: str | None = None
    measure: str | None = None
    theta: float | None = None
    """Keeps the scores above it."""
    sort: str | None = None
    """One of `SORTS`. By default the highest come first if there is a measure or a theta, the lowest among
    the invalid, and otherwise they come by name."""
    limit: int | None = None


class View:
    """One commit and one state of the judgments. Whatever it works out, it keeps."""

    def __init__(self, graph: Snapshot, judgments: Callable[[], pl.DataFrame] | None = None) -> None:
        self.graph, self._judgments = graph, judgments or (lambda: pl.DataFrame(schema=JUDGMENTS))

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
        return attached(self._judgments(), lambda: self.graph.read("triples"))

    @cached_property
    def judged(self) -> pl.DataFrame:
        """Every triple, in no order, with people's judgments applied."""
        triples = judged_triples(self.read("triples"), self.log)
        scores = measure_columns(triples)
        return triples.select(*STATEMENT, *scores, *VERDICT, "judgment", "sources", "axioms", "id", *DETAILS)

    def triples(self, selection: Selection) -> pl.DataFrame:
        rows, score = self.judged.lazy().filter(self.matching(selection)), verdict_score(self.judged)
        scored = selection.measure is not None or selection.theta is not None
        usual = "highest" if scored else "lowest" if (selection.status or "").lower() == "invalid" else "name"
        sort = require_choice("sort", selection.sort or usual, SORTS)
        if scored or selection.sort in SORTS[1:]:
            score = pl.col(self.stored_validation(selection.measure, selection.theta).measure.name)
        if selection.theta is not None:
            rows = rows.filter(score > selection.theta)
        first = {"name": [], "highest": [-score], "lowest": [score]}[sort]
        return rows.sort(*first, *STATEMENT, "id", nulls_last=True).slice(0, selection.limit).collect()

    def matching(self, selection: Selection) -> pl.Expr:
        """Whether a row is selected, whatever its score."""
        wanted = [pl.lit(True)]
        if selection.status:
            status = require_choice("status", selection.status.lower(), [*STATUSES, UNCHECKED])
            wanted.append(pl.col("status").fill_null(UNCHECKED) == status)
        if selection.relation:
            names = [selection.relation] if isinstance(selection.relation, str) else selection.relation
            meant = [stored for name in names for stored in stored_spellings(name, self.relations)]
            wanted.append(pl.col("relation").is_in(meant))
        if selection.source:
            source = require_choice(
                "source", selection.source, self.read("sources")["source"].sort().to_list()
            )
            wanted.append(pl.col("sources").list.contains(source))
        if selection.id:
            wanted.append(pl.col("id") == selection.id)
        if selection.search:
            part, terms = name_of(selection.search).lower(), pl.col("subject", "object").str.to_lowercase()
            wanted.append(pl.any_horizontal(terms.str.contains(part, literal=True)))
        return pl.all_horizontal(wanted)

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
        return ConceptTree(self.graph, self.labels)


def all_stale(triples: pl.DataFrame) -> pl.DataFrame:
    """Set `stale` on every triple that has a score or a verdict."""
    scored = pl.any_horizontal(pl.col("status", *measure_columns(triples)).is_not_null())
    return triples.with_columns(stale=scored)
