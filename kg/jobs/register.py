"""What a workspace remembers of the files that are no sources: its exports, and people's sheets.

It is a list that only grows, so that neither job needs the writer's lock.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from kg.errors import StoreError
from kg.files import user_cache, write_atomically
from kg.locations import carried, real
from kg.state import State


@dataclass(frozen=True)
class Noted:
    """An export has a `digest`. A sheet has the `origin` that begins the ids of its judgments."""

    path: str
    root: str
    digest: str | None = None
    origin: str | None = None
    rater: str | None = None
    """Who gave the answers of the rows that name nobody."""
    edition: str | None = None
    """Tells a sheet from one that was exported later, to the same place."""


class Register:
    def __init__(self, state: State) -> None:
        self._state, self._file = state, state.path / "files.jsonl"
        self.root = real(state.path.parent)

    @cached_property
    def _entries(self) -> list[Noted]:
        entries = []
        for line in self._file.read_bytes().splitlines() if self._file.exists() else ():
            with suppress(ValueError, TypeError):  # a kill can cut a line short
                entries.append(Noted(**json.loads(line)))
        return entries

    @cached_property
    def _exports(self) -> set[str | None]:
        return {key for entry in self._entries if entry.digest for key in (entry.digest, self.place(entry))}

    @cached_property
    def _receipts(self) -> dict[str, Path]:
        return {path.name: path for path in user_cache().glob("exports/*")}

    @cached_property
    def sheets(self) -> list[Noted]:
        """Newest first."""
        return [entry for entry in reversed(self._entries) if entry.origin]

    def place(self, entry: Noted) -> str:
        """Where the file is now. One outside the project did not move with it."""
        inside = Path(entry.path).is_relative_to(entry.root)
        return carried(entry.path, entry.root, self.root) if inside else entry.path

    def sheet_at(self, place: str) -> Noted | None:
        return next((entry for entry in self.sheets if place in (self.place(entry), entry.path)), None)

    def exported(self, digest: str) -> bool:
        """Whether this workspace wrote these bytes, wherever they are now."""
        return digest in self._exports

    def exported_to(self, place: str) -> bool:
        """Whether this workspace once wrote to this place, whatever is there now."""
        return place in self._exports

    def untouched(self, place: str, digest: str) -> bool:
        """Whether the file is just as kg wrote it, also from a workspace that has since been deleted."""
        receipt = self._receipts.get(_receipt(place)) if self._receipts else None
        with suppress(OSError):
            return self.exported(digest) or (receipt is not None and receipt.read_bytes() == digest.encode())
        return False

    def note_export(self, path: Path | None, content: bytes) -> None:
        digest = xxh3_128_hexdigest(content)
        with suppress(OSError, StoreError):  # a workspace that may only be read can still be exported
            # With nothing to add, an export can be its input byte for byte.
            loaded = digest in self._state.view().graph.read("sources")["digest"]
            if not loaded and (path or not self.exported(digest)):
                self.note(Noted(real(path) if path else "", self.root, digest))
        with suppress(OSError):
            if path:
                write_atomically(user_cache() / "exports" / _receipt(real(path)), [digest.encode()])

    def note(self, entry: Noted) -> None:
        if entry != next((known for known in reversed(self._entries) if known.path == entry.path), None):
            self._state.local.create()
            with self._file.open("a") as file:
                file.write(f"\n{json.dumps(asdict(entry))}")
            self._entries.append(entry)
            for name in ("_exports", "sheets"):
                vars(self).pop(name, None)


def _receipt(place: str) -> str:
    return xxh3_128_hexdigest(place.encode())
