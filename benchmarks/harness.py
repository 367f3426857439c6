"""Timing whole commands, with the peak memory of all their processes."""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float  # peak resident memory, summed over the process and its children
    stdout: str


def data_folder() -> Path:
    if not os.environ.get("KG_DATA"):
        sys.exit("Set KG_DATA to the folder of public data; docs/benchmarks.md says what it holds.")
    return Path(os.environ["KG_DATA"])


def timed(*command: object) -> Timing:
    """Run a command to its end, and stop the benchmark if it fails."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        before, started = os.times(), time.perf_counter()
        process = subprocess.Popen([str(part) for part in command], stdout=out, stderr=err)
        with ThreadPoolExecutor(1) as watcher:
            peak = watcher.submit(_peak_memory, process)
            process.wait()
            seconds, after = time.perf_counter() - started, os.times()
        out.seek(0)
        err.seek(0)
        if process.returncode:
            sys.exit(f"{command} failed:\n{err.read()}")
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        return Timing(seconds, cpu, peak.result() / 1e6, out.read())


def _peak_memory(process: subprocess.Popen[bytes]) -> int:
    peak = 0
    while process.returncode is None:
        with suppress(psutil.Error):
            root = psutil.Process(process.pid)
            peak = max(peak, sum(p.memory_info().rss for p in [root, *root.children(recursive=True)]))
        time.sleep(0.05)
    return peak


def kg(workspace: Path, *arguments: object) -> Timing:
    return timed(sys.executable, "-m", "kg", "--workspace", workspace, *arguments)


def print_table(header: list[str], rows: list[list[object]]) -> None:
    """Print a Markdown table."""
    for row in [header, ["---"] * len(header), *rows]:
        cells = (f"{c:,.0f}" if isinstance(c, float) and c >= 100 else c for c in row)
        print("| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |")
    print(flush=True)
