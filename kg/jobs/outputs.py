"""Where kg may write a file: in a free place, or over what it wrote itself."""

import os
from dataclasses import dataclass
from pathlib import Path

from kg.errors import InputError
from kg.files import write_atomically
from kg.state import State


@dataclass(frozen=True)
class Output:
    state: State
    name: str | os.PathLike[str]
    force: bool = False
    """Also replace a file that kg did not write, or that has changed since."""
    inputs: tuple[Path, ...] = ()
    """What the job reads besides the sources."""

    def __post_init__(self) -> None:
        self._check()

    @property
    def path(self) -> Path:
        return Path(os.path.realpath(Path(self.name).expanduser()))

    def write(self, content: bytes) -> Path:
        """Replace the file whole or not at all. It keeps its permissions."""
        from kg.jobs.register import Register

        self._check()  # someone may have saved it while the job ran
        Register(self.state).note_export(self.path, content)
        try:
            write_atomically(self.path, [content])
        except OSError as error:
            raise InputError(f"Cannot write {self.name}: {error.strerror}.") from error
        return self.path

    def _check(self) -> None:
        from kg.jobs.register import Register
        from kg.loaders.inputs import Input
        from kg.loaders.judgments import is_filled_in
        from kg.locations import real

        if not self.path.exists():
            return
        if not self.path.is_file():
            raise InputError(f"{self.name} is a folder or a device. Give the name of a file.")
        file, register = Input(self.path), Register(self.state)
        own = register.untouched(real(self.path), file.digest)
        if self._is_input(file.digest):
            raise InputError(f"{self.name} is an input file, which kg never overwrites. Choose another name.")
        if own:
            return
        if self.path.is_relative_to(self.state.path.resolve()):
            raise InputError(f"{self.name} is in the workspace's own folder. Choose another name.")
        if is_filled_in(file):
            raise InputError(
                f"{self.name} holds judgments, which would be wiped. Choose another name. "
                f"`kg load {self.name}` records them."
            )
        if file.size and not self.force:
            fault = (
                "has changed since kg wrote it"
                if register.exported_to(real(self.path))
                else "is not kg's own"
            )
            raise InputError(f"{self.name} {fault}. Choose another name, or give --force to replace it.")

    def _is_input(self, digest: str) -> bool:
        from kg.jobs.catalogue import stored_sources
        from kg.locations import on_disk

        sources = stored_sources(self.state)
        stored = self.state.store.snapshot().read("sources")["path"].drop_nulls()  # a copy's originals
        paths = [*self.inputs, *map(on_disk, {*stored, *(source.path for source in sources if source.path)})]
        return any(os.path.exists(each) and each.samefile(self.path) for each in paths) or any(
            source.digest == digest and source.gone for source in sources
        )
