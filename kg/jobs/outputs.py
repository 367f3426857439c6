"""Where kg may write a file."""

import os
from pathlib import Path

import polars as pl

from kg.errors import InputError
from kg.jobs.judge import sheet_origin
from kg.state import State


def output_path(state: State, path: str | os.PathLike[str], *inputs: Path) -> Path:
    """The real path to write to: no file that was loaded, none of `inputs`, none of the workspace's."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is a folder or a device. Give the name of a file.")
    tables = (state.store.snapshot().read("sources"), state.local.snapshot().read("corpus_sources"))
    loaded = [*inputs, *(Path(name) for table in tables for name in table["path"].drop_nulls())]
    if target.exists() and (
        any(each.exists() and each.samefile(target) for each in loaded)
        or state.view().log["id"].str.starts_with(sheet_origin(target)).any()
        or _was_moved(target, pl.concat(tables))
    ):
        raise InputError(f"{path} is an input file, which kg never overwrites. Choose another name.")
    if target.is_relative_to(state.path.resolve()) and target.exists():
        raise InputError(f"{path} is in the workspace's own folder. Choose another name.")
    return target


def _was_moved(file: Path, sources: pl.DataFrame) -> bool:
    from kg.loaders.inputs import Input

    digests = {d for p, d in sources.select("path", "digest").drop_nulls().rows() if not Path(p).exists()}
    return bool(digests) and Input(file).digest in digests
