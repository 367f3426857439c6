"""Which files a load may read: those that the user named, and those under the folders that they named."""

import os
from collections.abc import Iterable
from pathlib import Path


class Reach:
    def __init__(self, named: Iterable[Path]) -> None:
        self._named = set(map(real_path, named))

    def holds(self, path: Path) -> bool:
        """Whether `path`, with its links followed, is named, or is under a named folder and not hidden."""
        real = real_path(path)
        for step in (real, *real.parents):
            if step in self._named:
                return True
            # git-annex keeps a folder's own files under .git, and links to them.
            if step.name.startswith(".") and not real.is_relative_to(step.with_name(".git") / "annex"):
                break
        return False

    def is_link_out(self, path: Path) -> bool:
        return os.path.islink(path) and not self.holds(path)


def real_path(path: Path) -> Path:
    """Unlike `Path.resolve`, this takes a link that loops."""
    return Path(os.path.realpath(path))
