"""Against a real Dask scheduler."""

import os
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from polars.testing import assert_frame_equal

import kg
from kg import Workspace
from kg.corpus.cluster import ClusterExecutor, cluster_executor
from kg.corpus.indexer import Indexer
from kg.corpus.parsing.pipelines import pipeline_folder
from kg.errors import InputError, ServiceError
from kg.progress import Reporter
from tests.conftest import unavailable
from tests.servers.cluster import Cluster
from tests.servers.fixtures import free_port

EXAMPLE = Path(kg.__file__).with_name("example")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("dask"))) as running:
        yield running


@pytest.fixture
def executor(cluster, tmp_path):
    cluster.staff(2)
    with cluster_executor(cluster.address, tmp_path) as connected:
        yield connected


@contextmanager
def losing_a_worker(cluster, function):
    """Kill a worker while it holds a task that runs `function`."""
    cluster.staff(2)
    submit, killed = ClusterExecutor.submit, []

    def submit_and_kill(self, fn, *arguments):
        future = submit(self, fn, *arguments)
        while getattr(fn, "func", fn).__name__ == function and not killed and not future.done():
            if cluster.kill_a_busy_worker():
                killed.append(function)
        return future

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ClusterExecutor, "submit", submit_and_kill)
        yield
    assert killed


def test_a_cluster_that_loses_workers_gives_one_machines_scores_and_thesaurus(cluster, tmp_path, monkeypatch):
    try:
        pipeline_folder("en_core_web_sm", Reporter())
    except ServiceError as error:
        unavailable(str(error))
    monkeypatch.setattr("kg.corpus.parsing.cache._CHUNK_BYTES", 4000)
    monkeypatch.setattr(Indexer.__init__, "__defaults__", (2000,))
    jobs = {
        "build_segment": lambda workspace: workspace.load(EXAMPLE),
        "_count_patterns": lambda workspace: workspace.score("webp", "nws_mean", "pmi", "lsa_t"),
        "parse_chunk": lambda workspace: workspace.thesaurus(["first", "second", "fused"], encoder="none"),
    }
    with (
        Workspace(tmp_path / "one", jobs=1) as one,
        Workspace(tmp_path / "many", scheduler=cluster.address) as many,
    ):
        for function, job in jobs.items():
            job(one)
            with losing_a_worker(cluster, function):
                job(many)
        assert len(many.state.corpus().catalogue) > 1
        assert one.triples()["webp"].max() > 16
        assert_frame_equal(many.triples(), one.triples(), check_exact=True)
        related = [workspace.store.snapshot().read("related") for workspace in (many, one)]
        assert related[0].height > 100
        assert_frame_equal(*related, check_exact=True)
        assert many.validate().equals(one.validate())


def test_a_large_argument_is_sent_once(executor, monkeypatch):
    client, sent = executor._client, []
    submit = client.submit

    def measuring(function, *parts, **options):
        sent.extend(len(part) for part in parts if isinstance(part, bytes))
        return submit(function, *parts, **options)

    monkeypatch.setattr(client, "submit", measuring)
    large = list(range(100_000))
    assert [executor.submit(sum, large, start).result() - sum(large) for start in range(5)] == list(range(5))
    assert sum(size > 10_000 for size in sent) == 1
    large.clear()
    assert executor.submit(sum, large, start=7).result() == 7


def test_a_workers_error_arrives_as_it_was_raised(executor):
    with pytest.raises(InputError, match="Unknown unit"):
        executor.submit(kg.errors.require_choice, "unit", "page", ["sentence"]).result()


def test_workers_must_run_this_version_and_see_the_folder(cluster, executor, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ServiceError, match=r"Install kg 99\.0 there"):
        patch.setattr(kg, "__version__", "99.0")
        cluster_executor(cluster.address, tmp_path).__enter__()
    # The workers were started elsewhere, so to them this path names another folder.
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ServiceError, match="cannot see"):
        cluster_executor(cluster.address, Path("/proc/self/cwd")).__enter__()
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("address", ["", "127.0.0.1", "tcp://127.0.0.1:port", "tcp://me:pw@127.0.0.1:1"])
def test_a_malformed_address_is_refused_at_once(address, tmp_path):
    with pytest.raises(InputError, match="tcp://HOST:PORT"):
        cluster_executor(address, tmp_path).__enter__()


def test_a_cluster_that_is_missing_or_dies_gives_an_error_and_no_endless_wait(tmp_path, monkeypatch):
    monkeypatch.setattr("kg.corpus.cluster.CONNECT_SECONDS", 2)
    monkeypatch.setattr("kg.corpus.cluster.DESERTED_SECONDS", 0.5)
    with closing(Cluster(tmp_path)) as cluster:
        for address, message in (
            (f"127.0.0.1:{free_port()}", "No Dask scheduler answers"),
            (cluster.address, "has no workers"),
        ):
            with pytest.raises(ServiceError, match=message):
                cluster_executor(address, tmp_path).__enter__()
        monkeypatch.setattr("kg.corpus.cluster.CONNECT_SECONDS", 30)
        cluster.staff(1)
        with cluster_executor(cluster.address, tmp_path) as executor:
            future = executor.submit(time.sleep, 600)
            while not cluster.kill_a_busy_worker():
                pass
            with pytest.raises(ServiceError, match="are gone"):
                future.result(60)
            monkeypatch.setattr("kg.corpus.cluster.DESERTED_SECONDS", 600)
            future = executor.submit(time.sleep, 600)
            cluster.scheduler.kill()
            with pytest.raises(ServiceError, match="was lost"):
                future.result(60)
