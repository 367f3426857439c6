"""A real Dask scheduler and its workers, each a process on loopback."""

import subprocess
import sys
import time

from tests.conftest import unavailable
from tests.servers.fixtures import free_port

_QUIET = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        try:
            from distributed import Client
        except ImportError:
            unavailable("Dask is not installed")
        port, self._folder, self.workers = free_port(), folder, {}
        self.address = f"tcp://127.0.0.1:{port}"
        self.scheduler = self._start("scheduler", "--port", str(port))
        self.client = Client(self.address, timeout=120, set_as_default=False)

    def staff(self, count):
        """Start workers until `count` are alive."""
        while sum(worker.poll() is None for worker in self.workers.values()) < count:
            name = f"worker-{len(self.workers)}"
            self.workers[name] = self._start(
                "worker", self.address, "--no-nanny", "--nthreads=1", "--name", name
            )
        deadline = time.monotonic() + 120
        while len(self.client.nthreads()) != count:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def kill_a_busy_worker(self):
        """Kill a worker that holds a task, if one does, and tell whether one did."""
        for address, tasks in self.client.processing().items():
            if any(task.startswith("_call") for task in tasks):
                worker = self.workers[self.client.scheduler_info(-1)["workers"][address]["name"]]
                worker.kill()
                worker.wait()
                return True
        return False

    def close(self):
        self.client.close()
        for process in (*self.workers.values(), self.scheduler):
            process.kill()
            process.wait()

    def _start(self, *arguments):
        with (self._folder / "dask.log").open("a") as log:
            return subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *_QUIET], stdout=log, stderr=log
            )
