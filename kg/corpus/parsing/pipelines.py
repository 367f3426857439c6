"""Finding a spaCy pipeline: in a folder, among the installed packages, or on conda-forge."""

import asyncio
import os
import re
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from xxhash import xxh3_64_hexdigest

from kg.errors import InputError, ServiceError
from kg.files import drafted, user_cache
from kg.progress import Reporter

# A pipeline loads only in the minor release of spaCy that trained it.
_RELEASE = "3.8"


def pipeline_folder(pipeline: str, reporter: Reporter) -> Path:
    """The folder of a pipeline, given as a path or a package name. A missing package is fetched, once."""
    if not is_package(pipeline):
        if folder := _within(Path(pipeline).expanduser()):
            return folder
        raise InputError(
            f"{pipeline} is not a spaCy pipeline. Give a name, such as en_core_web_sm, "
            "or the folder that holds its config.cfg."
        )
    installed = find_spec(pipeline)
    if installed and installed.origin and (folder := _within(Path(installed.origin).parent)):
        return folder
    kept = user_cache() / "pipelines" / f"{pipeline}-{_RELEASE}"
    if not kept.exists():
        with reporter.task(f"Fetching {pipeline}", None):
            _fetch(pipeline, kept, reporter)
    return kept


def pipeline_identity(pipeline: str | None) -> str:
    """Changes when the parses would. It needs no download, so cached parses serve without the pipeline."""
    if pipeline is None or is_package(pipeline):
        return f"{pipeline}-{_RELEASE}"
    files = sorted(path for path in pipeline_folder(pipeline, Reporter()).rglob("*") if path.is_file())
    return xxh3_64_hexdigest(repr([(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files]).encode())


def is_package(pipeline: str) -> bool:
    """Whether this names a package, such as en_core_web_sm, and not a folder."""
    return re.fullmatch(r"[a-z]{2,3}_[a-z0-9_]+", pipeline) is not None


def _within(folder: Path) -> Path | None:
    """A package keeps its pipeline one level down, in a folder named for the version."""
    configs = [*folder.glob("config.cfg"), *sorted(folder.glob("*/config.cfg"))]
    return configs[0].parent if configs else None


def _fetch(name: str, destination: Path, reporter: Reporter) -> None:
    """spaCy's own download goes to GitHub, which closed networks block; most of them mirror conda-forge."""
    from rattler import Channel, ChannelConfig, Client, Gateway
    from rattler.package_streaming import download_and_extract

    async def download(scratch: Path) -> None:
        spec = f"spacy-model-{name} {_RELEASE}.*"
        mirror = os.environ.get("CONDA_CHANNEL_ALIAS")  # as conda reads it
        channel = Channel("conda-forge", ChannelConfig(mirror) if mirror else None)
        gateway = Gateway(scratch / "index")
        records = (await gateway.query([channel], ["noarch"], [spec], recursive=False))[0]
        record = max(records, key=lambda found: found.version, default=None)
        if record is None or record.sha256 is None:
            raise LookupError(f"it has no package {spec}")
        reporter.notice(f"Fetching the spaCy pipeline {name} ({(record.size or 0) / 1e6:.0f} MB), once.")
        await download_and_extract(Client(), record.url, scratch / "package", record.sha256)

    # The thread is for notebooks, where the main thread already runs an event loop.
    with (
        drafted(destination) as draft,
        TemporaryDirectory(dir=draft.parent) as scratch,
        ThreadPoolExecutor(1) as thread,
    ):
        try:
            thread.submit(asyncio.run, download(Path(scratch))).result()
        except Exception as error:  # rattler's errors share no narrower base
            raise ServiceError(
                f"Could not fetch the spaCy pipeline {name} from conda-forge: {error}. Install it with "
                f"`python -m spacy download {name}`, or name its folder with `kg thesaurus --pipeline DIR`."
            ) from error
        next(Path(scratch).glob(f"package/site-packages/{name}/*/config.cfg")).parent.rename(draft)
