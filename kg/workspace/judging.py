"""Recording people's judgments, and measuring the scores against them."""

import getpass
import os
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.errors import InputError, NotFoundError, require_choice
from kg.export.additions import RELATED_ID, verdict_score
from kg.files import write_atomically
from kg.judgments import standing
from kg.model import JUDGMENTS, MAX_TERM_LENGTH, RELATED, RELATIONS, edge_id, identified, name_of
from kg.relations import resolve_relation
from kg.scoring.measures import MEASURES
from kg.workspace.validating import Validating

JUDGED = ("triples", "suggestions", "related")
ORDERS = ("random", "uncertain", "best")
TABLES = (
    "f1",
    "correlation",
    "recommended",
    "curves",
    "calibration",
    "methods",
    "similar",
    "ranks",
    "agreement",
)


class Judging(Validating):
    def judge(
        self,
        subject: str,
        relation: str,
        object: str,
        value: int | None,
        *,
        rater: str | None = None,
        rank: int | None = None,
    ) -> pl.DataFrame:
        """Record one judgment, and return its entry. It never waits for a running job.

        A triple, which need not be in the graph, is 0 (incorrect), 1 (partly right) or 2 (correct).
        With the relation `kg.model.RELATED`, a seed's term is 0 (not similar) or 2 (similar), and a similar
        one may have a `rank`, from 1. None withdraws the rater's earlier judgment. The rater is by
        default `KG_RATER`, or else the login name.
        """
        rater = rater_name(rater)
        for part, text in {
            "subject": subject,
            "relation": relation,
            "object": object,
            "rater": rater,
        }.items():
            if len(text) > MAX_TERM_LENGTH or not name_of(text):
                raise InputError(f"The {part} must have 1 to {MAX_TERM_LENGTH} characters.")
        if relation == RELATED and value not in (0, 2, None):
            raise InputError(f"A related term is judged 0 (not similar) or 2 (similar), not {value!r}.")
        if value not in (0, 1, 2, None):
            raise InputError(f"A triple is judged 0 (incorrect), 1 (partly) or 2 (correct), not {value!r}.")
        if rank is not None and not (relation == RELATED and value == 2 and 0 < rank < 2**31):
            raise InputError(f"Cannot rank this {rank}: ranks start at 1, and only similar terms have one.")
        relation, flipped = resolve_relation(relation)
        if flipped:
            subject, object = object, subject
        row = {"subject": subject, "relation": relation, "object": object, "rater": rater}
        frame = pl.DataFrame([row]).with_columns(value=pl.lit(value, pl.Int64), rank=pl.lit(rank, pl.Int64))
        return self._record(self._with_edges(frame))

    def judgments(self, *, history: bool = False) -> pl.DataFrame:
        """Each rater's standing judgment of each edge, oldest first; with `history`, the whole log."""
        log = self.store.judgments()
        return log if history else standing(log)

    def to_judge(
        self,
        kind: str = "triples",
        *,
        rater: str | None = None,
        order: str = "random",
        relation: str | None = None,
        seeds: Sequence[str] = (),
    ) -> pl.DataFrame:
        """The `triples`, `suggestions` or `related` terms that `rater` has not judged, in the order to ask.

        Rows are `subject`, `relation` and `object`. The `random` order is the same for all raters, so their
        samples overlap; `uncertain` puts first the scores nearest to theta, and `best` the highest. Related
        terms come seed by seed (those in `seeds`, if given), with the terms of all methods mixed.
        """
        require_choice("order", order, ORDERS)
        rows = self.store.snapshot().read(require_choice("kind", kind, JUDGED))
        if kind == "related":
            if order != "random":
                raise InputError("Related terms have no theta, so they come only in random order.")
            rows = rows.select(subject="seed", relation=pl.lit(RELATED), object="term").unique()
            names = [name_of(seed) for seed in seeds]
            for name in set(names) - set(rows["subject"]):
                raise NotFoundError(
                    f"{name!r} has no related terms. `kg thesaurus` finds them for each seed."
                )
            rows = identified(rows.filter(pl.col("subject").is_in(names)) if names else rows, self.lang)
            first = edge_id(pl.col("subject_id"), pl.lit(RELATED), pl.col("subject_id"))
        elif order == "random":
            first = None  # the id is a digest, so as good as random
        elif kind == "suggestions":
            first = -pl.col("score") if order == "best" else (pl.col("score") - 0.5).abs()
        elif rows.height and not rows["theta"].count():
            raise InputError("No triple has a score to be ordered by. Run `kg validate` first.")
        else:
            score = verdict_score(rows)
            distance = -score if order == "best" else (score - pl.col("theta")).abs()
            first = distance / score.max().over("measure").clip(1e-12)
        if relation is not None:
            rows = rows.filter(pl.col("relation").str.to_lowercase() == resolve_relation(relation)[0].lower())
        done = self.judgments().filter(pl.col("rater").str.to_lowercase() == rater_name(rater).lower())
        return (
            rows.lazy()
            .sort("id" if first is None else [first, pl.col("id")], nulls_last=True)
            .filter(~pl.col("id").is_in(done["edge"].implode()))
            .select("subject", "relation", "object")
            .collect()
        )

    def evaluate(
        self,
        gold: str | os.PathLike[str] | None = None,
        measures: Sequence[str] | None = None,
        *,
        precision: float | None = None,
        report: str | os.PathLike[str] | None = None,
        unit: str = "paragraph",
        split_terms: bool = False,
        counts: str | None = None,
    ) -> dict[str, pl.DataFrame]:
        """Compare the scores and the related terms with a `gold` table, or else with the stored judgments.

        Returns those of the tables named in `TABLES` that the judgments allow. Nothing is stored. `measures`
        are all by default; `precision` (0 to 1) asks for a theta that reaches it; `report` is an HTML file.
        """
        from kg.export.report import evaluation_page
        from kg.loaders.inputs import Input
        from kg.loaders.judgments import read_judgments
        from kg.scoring.evaluation.related import agreement
        from kg.scoring.evaluation.triples import sample_of

        if precision is not None and not 0 < precision <= 1:
            raise InputError(f"The wanted precision is a share, such as 0.95, not {precision:g}.")
        file = None if gold is None else Path(gold).expanduser()
        target = None if report is None else self._output(report, *filter(None, [file]))
        if file is None:
            votes = self.judgments().with_columns(kind=pl.lit(None, pl.String))
        else:
            votes = self._with_edges(read_judgments(Input(file), gold=True))
        if votes.is_empty():
            raise InputError(
                f"{file} holds no judgments."
                if file
                else "Nothing is judged yet. Run `kg judge`, or give a gold file."
            )
        of_terms = pl.col("relation") == RELATED
        tables = {
            **self._evaluate_related(votes.filter(of_terms)),
            "agreement": agreement(votes.drop_nulls("rater").unique(["edge", "rater"], keep="last")),
        }
        if (sample := sample_of(votes.filter(~of_terms))).height:
            scored = self.assess(
                sample, measures or ["all"], unit=unit, split_terms=split_terms, counts=counts
            )
            tables |= self._evaluate_triples(scored, precision)
        tables = {name: tables[name] for name in TABLES if name in tables and tables[name].height}
        if not tables:
            raise InputError("No judged term is among the related terms. Run `kg thesaurus` first.")
        if target is not None:
            page = evaluation_page(tables, file.name if file else "the stored judgments")
            write_atomically(target, [page.encode()])
        return tables

    def _evaluate_triples(self, scored: pl.DataFrame, precision: float | None) -> dict[str, pl.DataFrame]:
        from kg.scoring.evaluation.triples import doubts, triple_tables

        thetas = {name: MEASURES[name].theta for name in scored.columns if name in MEASURES}
        if not any(scored[name].count() for name in thetas):
            raise InputError(
                "No judged triple has both its terms in the text. Add documents with `kg load FOLDER`."
            )
        tables = triple_tables(scored, thetas, precision)
        for doubt, relations in doubts(scored, tables["f1"]).items():
            self.reporter.warn(f"For {', '.join(relations[:10])}: {doubt}.")
        return tables

    def _evaluate_related(self, votes: pl.DataFrame) -> dict[str, pl.DataFrame]:
        from kg.scoring.evaluation.related import related_tables, votes_from_list

        related = self.store.snapshot().read("related")
        if votes.is_empty() or related.is_empty():
            return {}
        votes = votes.rename({"subject": "seed", "object": "term"})
        if (votes["kind"] == "listed").any():
            votes = votes_from_list(related, votes, self._keys)
        return related_tables(related, votes.select("seed", "term", "value", "rank"))

    def _load_judgments(self, path: Path) -> int:
        """Record what a sheet says that it did not say when it was last loaded; return how many it holds."""
        from kg.loaders.inputs import Input
        from kg.loaders.judgments import read_judgments

        rows = self._with_edges(read_judgments(Input(path)))
        if rows["rater"].null_count():
            # The login name would let one person's sheet replace another's.
            rows = rows.with_columns(pl.col("rater").fill_null(path.stem))
            self.reporter.notice(f"{path.name}: rows that name no rater count as judged by {path.stem!r}.")
        said = ["edge", "rater", "value", "rank"]
        rows = rows.unique(said[:2], keep="last", maintain_order=True)
        earlier = standing(self.store.judgments().filter(pl.col("id").str.starts_with(_origin(path))))
        new = rows.join(earlier, on=said, how="anti", nulls_equal=True, maintain_order="left")
        graph = self.store.snapshot()
        known = pl.concat(
            [
                graph.read("triples", ["id"]),
                graph.read("suggestions", ["id"]),
                graph.read("related").select(id=RELATED_ID),
            ]
        )
        strays = new.join(known, left_on="edge", right_on="id", how="anti", maintain_order="left")
        if strays.height:
            self.reporter.warn(
                f"{path.name}: {strays.height:,} judged rows are not in the graph, such as at "
                f"{strays['place'][0]}. They are kept, and `kg export` adds those judged correct."
            )
        if new.height:
            self._record(new, _origin(path))
        return rows.height

    def _with_edges(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Add `edge`. A relation of the user's own is spelled as the graph spells it."""
        if not set(rows["relation"]) <= {*RELATIONS, RELATED}:
            stored = self.store.snapshot().read("triples", ["relation"])["relation"].unique()
            spellings = {name.lower(): name for name in stored}
            own = {n: spellings.get(n.lower(), n) for n in set(rows["relation"]) - {RELATED, *stored}}
            rows = rows.with_columns(pl.col("relation").replace(own))
        return identified(rows, self.lang).rename({"id": "edge"})

    def _keys(self, names: pl.Series) -> pl.Series:
        from kg.corpus.terms import term_keys

        return term_keys(names, self._language())

    def _output(self, path: str | os.PathLike[str], *inputs: Path) -> Path:
        """The real path to write to: no file that was loaded, none of `inputs`, none of the workspace's."""
        target = Path(os.path.realpath(Path(path).expanduser()))
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is a folder or a device. Give the name of a file.")
        tables = (self.store.snapshot().read("sources"), self._local.snapshot().read("corpus_sources"))
        loaded = [*inputs, *(Path(name) for table in tables for name in table["path"].drop_nulls())]
        if target.exists() and (
            any(each.exists() and each.samefile(target) for each in loaded)
            or self.store.judgments()["id"].str.starts_with(_origin(target)).any()
            or self._was_moved(target, pl.concat(tables))
        ):
            raise InputError(f"{path} is an input file, which kg never overwrites. Choose another name.")
        if target.is_relative_to(self.path.resolve()) and target.exists():
            raise InputError(f"{path} is in the workspace's own folder. Choose another name.")
        return target

    @staticmethod
    def _was_moved(file: Path, sources: pl.DataFrame) -> bool:
        from kg.loaders.inputs import Input

        digests = {d for p, d in sources.select("path", "digest").drop_nulls().rows() if not Path(p).exists()}
        return bool(digests) and Input(file).digest in digests

    def _record(self, rows: pl.DataFrame, origin: str = "") -> pl.DataFrame:
        entries = rows.with_columns(
            id=pl.Series([origin + uuid.uuid4().hex for _ in range(rows.height)], dtype=pl.String),
            time=pl.lit(datetime.now(UTC), JUDGMENTS["time"]),
        ).select(list(JUDGMENTS))
        self.store.append_judgments(entries)
        return entries


def _origin(sheet: Path) -> str:
    """How the ids of a sheet's entries begin."""
    return f"{xxh3_64_hexdigest(os.fsencode(sheet.resolve()))}-"


def rater_name(name: str | None) -> str:
    try:
        return " ".join((name or os.environ.get("KG_RATER") or getpass.getuser()).split())
    except (KeyError, OSError):  # a container may run under an id that has no account
        raise InputError("Say who is judging, with --rater or KG_RATER.") from None
