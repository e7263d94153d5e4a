"""A Dask task: it runs the spider on a batch of jobs, in a process of its own, and gives back the results."""

import subprocess
import sys
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec

from index_builder.errors import OrbwebError
from index_builder.rules import Blacklists
from scrapy_project.cluster.connection import check_version
from scrapy_project.download.credentials import Credential
from scrapy_project.frontier.jobs import FetchResult, Job
from scrapy_project.options import Options


class WorkerSetup(NamedTuple):
    """All that a worker needs besides its batch, since it shares no disk."""

    spider: type
    spider_arguments: dict[str, Any]
    settings: dict[str, Any]
    options: Options
    credentials: list[Credential]
    certificates: bytes
    blacklists: Blacklists


class HostState(msgspec.Struct):
    """What one task has learned of a host, for the next."""

    wait: float = 0  # seconds until the host may be asked again
    back_off: float = 0
    answers: int = 0
    robots: dict[str, tuple[bytes, float]] = {}  # by origin: the file, and when it was fetched


class Batch(msgspec.Struct):
    """On the way back, `jobs` are those that there was no time for."""

    jobs: list[Job]
    hosts: dict[str, HostState]
    results: list[FetchResult] = []
    stats: dict[str, int] = {}


def fetch_batch(setup: bytes, batch: bytes, expected_version: str) -> bytes:
    """The arguments and the answer are pickles, so that Dask's own processes need not load the user's classes."""
    check_version(version("orbweb"), expected_version, "A worker")
    command = [sys.executable, "-P", "-m", "scrapy_project.cluster.worker"]
    # Its input stays open: the process ends when that closes, so it cannot outlive a killed worker.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        process.stdin.write(setup + batch)
        process.stdin.flush()
        answer = process.stdout.read()
        if process.wait():
            raise OrbwebError(
                f"A worker's spider ended with status {process.returncode}. See that worker's log."
            )
    return answer
