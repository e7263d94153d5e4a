"""A real Dask scheduler and workers: processes that are bound to an explicit address, with no dashboard."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self

_DASK = [sys.executable, "-m", "dask"]


class DaskCluster:
    def __init__(
        self, folder: Path, host: str = "127.0.0.1", scheme: str = "tcp", **environment: str
    ) -> None:
        self._folder, self._host = folder, host
        self._environment = {**os.environ, **environment}
        self._processes: list[subprocess.Popen[bytes]] = []
        folder.mkdir()
        file = folder / "scheduler.json"
        options = [f"--host={scheme}://{host}:0", f"--dashboard-address={host}:0", "--no-dashboard"]
        self.scheduler = self._start([*_DASK, "scheduler", *options, f"--scheduler-file={file}"], {})
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        self.address: str = json.loads(file.read_text())["address"]

    def add_worker(
        self, host: str = "", prefix: Sequence[str] = (), **environment: str
    ) -> "subprocess.Popen[bytes]":
        """One with a single slot."""
        host, log = host or self._host, self._next_log()
        options = [
            f"--host={host}",
            f"--dashboard-address={host}:0",
            "--no-dashboard",
            "--no-nanny",
            "--nthreads=1",
        ]
        command = [*prefix, *_DASK, "worker", self.address, *options, f"--local-directory={self._folder}"]
        worker = self._start(command, environment)
        wait_for(lambda: "Registered to" in log.read_text())
        return worker

    def _next_log(self) -> Path:
        return self._folder / f"{len(self._processes)}.log"

    def _start(self, command: list[str], environment: dict[str, str]) -> "subprocess.Popen[bytes]":
        with self._next_log().open("w") as log:
            environment = self._environment | environment
            self._processes.append(
                subprocess.Popen(command, stdout=log, stderr=log, cwd=self._folder, env=environment)
            )
        return self._processes[-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.kill()
            process.wait()


def wait_for(condition: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s in vain.")
        time.sleep(0.02)
