"""Loading people's answers from sheets: whose they are, and what has changed since the last time."""

import os
import re
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl
from xxhash import xxh3_64_hexdigest

from kg.errors import InputError
from kg.jobs.judge import rater_name, record, with_edges
from kg.jobs.register import Noted, Register
from kg.judged_concepts import relabelled
from kg.judgments import majorities, standing
from kg.loaders.inputs import Input, storable
from kg.loaders.judgments import read_sheet
from kg.locations import exists, original_stem, real
from kg.model import JUDGMENTS, RELATED_ID
from kg.state import State
from kg.view import View

_WHO = pl.col("rater").str.to_lowercase().alias("who")
_ORIGIN = pl.col("id").str.extract("^([^-]+-)")
_ANSWER = ["edge", "value", "rank"]
_VERSION = r"(?i)(?<![^\W_])(?:(?:v|version|round|batch|part)[ _-]?\d+|final|new|old|\d{4}[\d_.-]*)(?![^\W_])"
# Fewer answers than this are too few to tell a sheet that was revised from one that was replaced.
_SEVERAL = 4


@dataclass
class Sheet:
    """What loading one file will record."""

    noted: Noted
    answers: int
    entries: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


class Sheets:
    """All sheets of a load are read before any is recorded, so a refusal leaves the log as it was."""

    def __init__(self, state: State, view: View, rater: str | None) -> None:
        self._state, self._view, self._register = state, view, Register(state)
        self._given = None if rater is None else rater_name(rater)
        self._log = view.log.with_columns(_WHO, origin=_ORIGIN)
        self._raters = {who: bool(n) for who, n in self._log.group_by("who").agg(pl.count("origin")).rows()}
        """Whether each of them has answered in a sheet."""
        self._read: list[Sheet] = []

    def read(self, path: Path) -> Sheet:
        file = Input(path)
        rows = self._rows(file)
        edition = xxh3_64_hexdigest(
            str(sorted(set(rows.select("edge", "shown").drop_nulls().rows()))).encode()
        )
        known = self._register.sheet_at(real(path)) or self._moved(path, rows)
        earlier = self._said(known.origin if known else None)
        # A listing shows the raters' majority in the very column in which people answer.
        echoes = rows.filter("listed").join(
            majorities(self._view.log), left_on=["edge", "value"], right_on=["edge", "judgment"], how="semi"
        )
        echoes = echoes.join(earlier, on="edge", how="anti")
        rows = rows.join(echoes, on="place", how="anti", maintain_order="left")
        if self._register.exported(file.digest):
            rows = rows.clear()
        answers = rows.drop_nulls("value")

        later = known is not None and known.edition != edition and (known.edition or rows["shown"].count())
        rater = (
            self._rater(path, known, answers, earlier, bool(later)) if answers["rater"].null_count() else None
        )
        answers = answers.with_columns(pl.col("rater").fill_null(pl.lit(rater, pl.String))).with_columns(_WHO)
        answers = answers.unique(["edge", "who"], keep="last", maintain_order=True)
        self._raters |= dict.fromkeys(answers["who"], True)
        remembered = rater or (known.rater if known else None)
        noted = Noted(
            real(path), self._register.root, None, known.origin if known else None, remembered, edition
        )
        sheet = Sheet(noted, answers.height, pl.DataFrame())
        if rater and not self._given:
            sheet.notes.append(f"rows that name no rater count as judged by {rater!r}; --rater names another")

        unnamed = self._unnamed(path, earlier, answers, sheet)
        blanked = _blanked(rows, answers, earlier.join(unnamed, on="id", how="anti"))
        refilled = answers.height and blanked.height == earlier.height >= _SEVERAL
        if known is None or later or refilled:
            if blanked.height:
                sheet.notes.append("it is a new sheet in the place of another, whose answers stay")
            sheet.noted = replace(noted, origin=f"{uuid.uuid4().hex[:16]}-")
            earlier, blanked = earlier.clear(), blanked.clear()
        new = answers.join(earlier, on=[*_ANSWER, "who"], how="anti", nulls_equal=True, maintain_order="left")
        new = self._dated(new, unnamed, bool(earlier.height), bool(later))
        sheet.entries = pl.concat([self._withdrawals(pl.concat([unnamed, blanked])), new], how="diagonal")
        if blanked.height:
            sheet.notes.append(f"answers withdrawn, since their cells are now empty: {blanked.height:,}")
        self._warn_of_strays(new, sheet)
        self._read.append(sheet)
        return sheet

    def record(self) -> None:
        for sheet in self._read:
            if sheet.answers or sheet.entries.height:
                self._register.note(sheet.noted)
            if sheet.entries.height:
                record(self._state, sheet.entries, str(sheet.noted.origin))

    def _rows(self, file: Input) -> pl.DataFrame:
        rows = with_edges(self._view, read_sheet(file).rename({"id": "given"}))
        twin = pl.col("given").str.starts_with(pl.col("edge") + "-")
        return relabelled(rows.with_columns(edge=pl.when(twin).then("given").otherwise("edge")), self._view)

    def _said(self, origin: str | None) -> pl.DataFrame:
        """A sheet's answers when it was last loaded."""
        return standing(self._log.filter(pl.col("origin").eq_missing(origin or "")))

    def _moved(self, path: Path, rows: pl.DataFrame) -> Noted | None:
        """The sheet that this one was: in another place, in format 1, or in a colleague's workspace."""
        register, stem = self._register, storable(path.stem)
        first = f"{xxh3_64_hexdigest(os.fsencode(path.resolve()))}-"  # format 1's origin for this place
        if self._state.neo4j is None and first in self._log["origin"]:
            return Noted(real(path), register.root, origin=first, rater=stem)
        names = {name.lower() for name in (self._given or original_stem(path), stem)}
        stated = {*rows.drop_nulls("value").select(_WHO).to_series(), self._given and self._given.lower()}
        noted = {sheet.origin: sheet for sheet in reversed(register.sheets)}
        for origin in self._log["origin"].drop_nulls().unique(maintain_order=True).reverse():
            sheet, said = noted.get(origin), self._said(origin)
            if said.is_empty() or origin in (each.noted.origin for each in self._read):
                continue
            if sheet and exists(register.place(sheet)):
                continue
            namesake = Path(sheet.path).name == storable(path.name) if sheet else origin == first
            own = names | (
                {sheet.rater.lower()} if sheet and sheet.rater and namesake and not self._given else set()
            )
            pairs = said.join(rows, on=_ANSWER, nulls_equal=True, suffix="_now")
            same = pairs.filter(
                (pl.col("who") == pl.col("rater_now").str.to_lowercase()).fill_null(pl.col("who").is_in(own))
            )
            if same["id"].n_unique() == said.height or (namesake and stated & set(said["who"])):
                rater = next(iter(said.filter(pl.col("who").is_in(own))["rater"]), None)
                return sheet or Noted(real(path), register.root, origin=origin, rater=rater)
        return None

    def _rater(
        self, path: Path, known: Noted | None, answers: pl.DataFrame, earlier: pl.DataFrame, later: bool
    ) -> str:
        """Who gave the answers that name nobody. The login name would let one sheet replace another's."""

        def refusal(doubt: str) -> InputError:
            return InputError(
                f"{path}: {doubt} Say who judged: `kg load --rater NAME` with this file alone, or fill a "
                "column headed rater. Nothing was recorded."
            )

        if self._given:
            return self._given
        name = rater_name(known.rater if known and known.rater else original_stem(path))
        named = set(answers.select(_WHO).to_series().drop_nulls())
        if named and name.lower() not in named and earlier["who"].n_unique() < 2:
            unsigned = answers.filter(pl.col("rater").is_null())["place"][0]
            raise refusal(f"some answers name a rater, and others do not, as at {unsigned}.")
        if known and known.rater:
            own = earlier.filter(who=name.lower())
            other = own.join(answers, on=_ANSWER, how="anti", nulls_equal=True)
            changed = other.join(answers, on="edge", how="semi").height
            if changed if later else (changed and 2 * other.height > own.height >= _SEVERAL):
                raise refusal(f"it would replace {changed:,} answers by {name!r}, and may be someone else's.")
        elif self._raters.get(name.lower()):
            raise refusal(f"its name makes the rater {name!r}, who has answered in another sheet.")
        elif name.lower() not in self._raters and (alike := _alike(name, self._raters)):
            raise refusal(f"its name makes a new rater, {name!r}, who may be {alike!r}.")
        return name

    def _unnamed(
        self, path: Path, earlier: pl.DataFrame, answers: pl.DataFrame, sheet: Sheet
    ) -> pl.DataFrame:
        """The entries that went by the file's name, if the same answers now come with their rater's."""
        stems = [storable(path.stem).lower(), original_stem(path).lower()]
        rows = earlier.filter(pl.col("who").is_in(stems), ~pl.col("who").is_in(answers["who"].implode()))
        if rows.is_empty() or answers.is_empty():
            return rows.clear()
        if rows.join(answers, on=_ANSWER, how="semi", nulls_equal=True).height >= 0.9 * rows.height:
            return rows
        sheet.warnings.append(f"it had other answers before, which stay as those of {rows['rater'][0]!r}.")
        return rows.clear()

    def _dated(self, new: pl.DataFrame, unnamed: pl.DataFrame, edited: bool, later: bool) -> pl.DataFrame:
        """An answer that a sheet gave before keeps its time, so that it never undoes a later judgment."""
        rows = new.join(
            unnamed.unique(_ANSWER).select(*_ANSWER, "time"),
            on=_ANSWER,
            how="left",
            nulls_equal=True,
            maintain_order="left",
        )
        if edited:
            return rows
        before = standing(self._log.drop_nulls("origin")).select(*_ANSWER, "who", first="time")
        rows = rows.join(before, on=[*_ANSWER, "who"], how="left", nulls_equal=True, maintain_order="left")
        insists = pl.lit(later) & (pl.col("shown") != pl.col("value").cast(pl.String)).fill_null(False)
        return rows.with_columns(time=pl.when(~insists).then(pl.coalesce("time", "first")))

    def _withdrawals(self, entries: pl.DataFrame) -> pl.DataFrame:
        """Where the rater has since judged elsewhere, the withdrawal goes before that in the log."""
        overtaken = ~pl.col("id").is_in(standing(self._view.log)["id"].implode())
        nothing = (pl.lit(None, pl.Int64).alias(name) for name in ("value", "rank"))
        return entries.select(list(JUDGMENTS)).with_columns(*nothing, time=pl.when(overtaken).then("time"))

    def _warn_of_strays(self, new: pl.DataFrame, sheet: Sheet) -> None:
        read = self._view.graph.read
        known = [read("triples", ["id"]), read("suggestions", ["id"]), read("related").select(id=RELATED_ID)]
        strays = new.join(pl.concat(known), left_on="edge", right_on="id", how="anti", maintain_order="left")
        if strays.height:
            sheet.warnings.append(
                f"{strays.height:,} judged rows are not in the graph, such as at {strays['place'][0]}. "
                "They are kept, and `kg export` adds those judged correct."
            )


def _blanked(rows: pl.DataFrame, answers: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
    """The `earlier` answers whose rows are still there, but empty."""
    blank = rows.filter(pl.col("value").is_null()).select("edge", named=_WHO)
    present = pl.lit(answers.is_empty()) | pl.col("who").is_in(answers["who"].implode())
    emptied = earlier.join(answers, on=["edge", "who"], how="anti").join(blank, on="edge")
    return emptied.filter((pl.col("who") == pl.col("named")).fill_null(present)).drop("named").unique("id")


def _alike(name: str, raters: Iterable[str]) -> str | None:
    """A rater whose name has all the words of this one, or the other way round."""

    def words(text: str) -> set[str]:
        return set(re.findall(r"[^\W\d_]+|\d+", re.sub(_VERSION, " ", text).lower()))

    own = words(name)
    return next(
        (each for each in sorted(raters) if own and (its := words(each)) and (own <= its or its <= own)), None
    )
