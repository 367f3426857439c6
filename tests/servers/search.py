"""A real OpenSearch for the tests and the benchmark, unless KG_TEST_OPENSEARCH_URL names one to use."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import requests

from tests.conftest import unavailable
from tests.servers.fixtures import free_port


@contextmanager
def opensearch():
    """The server's URL."""
    if url := os.environ.get("KG_TEST_OPENSEARCH_URL"):
        yield url
        return
    if not (shutil.which("micromamba") or os.environ.get("OPENSEARCH_PREFIX")):
        unavailable("OpenSearch needs micromamba, OPENSEARCH_PREFIX or KG_TEST_OPENSEARCH_URL")
    port = free_port()
    with tempfile.NamedTemporaryFile("w") as output:
        command, log = [Path(__file__).with_name("opensearch"), str(port)], Path(output.name)
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        try:
            deadline = time.monotonic() + 600
            while "indices into cluster_state" not in log.read_text():
                if process.poll() is not None or time.monotonic() > deadline:
                    unavailable(f"OpenSearch did not start:\n{log.read_text()[-2000:]}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()


def create_index(url, texts, mapping=None, shards=1):
    """Make the index at `url` anew. Each text is a document's field `text`, and its place is its id."""
    requests.delete(url, timeout=60)
    layout = {
        "settings": {"number_of_shards": shards, "number_of_replicas": 0},
        "mappings": {"properties": {"text": {"type": "text", **(mapping or {})}}},
    }
    requests.put(url, json=layout, timeout=60).raise_for_status()
    add_documents(url, texts)


def add_documents(url, texts, first=0):
    lines = [
        f'{{"index": {{"_id": {number}}}}}\n{json.dumps({"text": text})}\n'
        for number, text in enumerate(texts, first)
    ]
    for start in range(0, len(lines), 10_000):
        batch, kind = "".join(lines[start : start + 10_000]), {"Content-Type": "application/x-ndjson"}
        reply = requests.post(f"{url}/_bulk?filter_path=errors", batch, headers=kind, timeout=300)
        assert reply.json() == {"errors": False}
    requests.post(f"{url}/_refresh", timeout=60).raise_for_status()
