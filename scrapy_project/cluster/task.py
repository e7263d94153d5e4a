"""A Dask task: it runs the spider on a fetch list, in a process of its own, and gives back the outcomes."""

import subprocess
import sys
from importlib.metadata import version
from typing import NamedTuple

import msgspec

from index_builder.errors import OrbwebError
from index_builder.rules import Blacklists
from scrapy_project.cluster.connection import check_version
from scrapy_project.download.credentials import Credential
from scrapy_project.frontier.jobs import FetchResult, Job
from scrapy_project.options import Options
from scrapy_project.workers.frames import frame


class Setup(NamedTuple):
    """All that a worker needs besides its list, since it shares no disk."""

    options: Options
    settings: dict[str, object]
    credentials: list[Credential]
    certificates: bytes
    blacklists: Blacklists


class HostNotes(msgspec.Struct):
    """What one task has learned of a host, for the next."""

    wait: float = 0  # seconds until the host may be asked again
    back_off: float = 0
    answers: int = 0
    robots: dict[str, tuple[bytes, float]] = {}  # by origin: the file, and when it was fetched


class FetchList(msgspec.Struct):
    """On the way back, `jobs` are those that there was no time for."""

    jobs: list[Job]
    hosts: dict[str, HostNotes]
    outcomes: list[FetchResult] = []


decode_list = msgspec.msgpack.Decoder(FetchList).decode


def fetch_list(setup: bytes, jobs: bytes, expected_version: str) -> bytes:
    check_version(version("orbweb"), expected_version, "A worker")
    command = [sys.executable, "-P", "-m", "scrapy_project.cluster.list_spider"]
    # Its input stays open: the process ends when that closes, so it cannot outlive a killed worker.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        process.stdin.write(frame(setup) + frame(jobs))
        process.stdin.flush()
        answer = process.stdout.read()
        if process.wait():
            raise OrbwebError(
                f"A worker's spider ended with status {process.returncode}. See that worker's log."
            )
    return answer
