"""Time and memory of whole commands, and latencies of calls."""

import os
import re
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryFile
from typing import TypeVar

import psutil

from benchmarks.harness.work import PROJECT

T = TypeVar("T")
Command = Sequence[str | Path]

# The peers' scripts are modules of this package, and loopback is never reached through a proxy.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")} | {
    "ORBWEB_MEANING": "off",  # the peers match words only
    "ORBWEB_CHROMIUM": "none",  # nor do they render
    "PYTHONPATH": str(PROJECT),
}
_SAMPLE_SECONDS, _CHANGE = 0.3, 0.03


@dataclass
class Usage:
    """What a command took, with every process that it started."""

    wall: float
    cpu: float
    memory: (
        int  # the peak of their proportional set sizes (PSS) summed, so a page that they share counts once
    )
    output: str  # the end of what it printed

    def then(self, later: "Usage") -> "Usage":
        return Usage(
            self.wall + later.wall, self.cpu + later.cpu, max(self.memory, later.memory), later.output
        )


@dataclass
class Latency:
    mean: float
    p99: float
    worst: float


def run_command(
    command: Command, cwd: Path | None = None, *, statuses: Sequence[int] = (0,), stdin: str = ""
) -> Usage:
    """Run it to the end. Any exit status but those given is an error."""
    with TemporaryFile() as output, TemporaryFile() as typed:
        typed.write(stdin.encode())
        typed.seek(0)
        os.sync()  # or it would pay for writing out what the command before it left
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=cwd, env=ENVIRONMENT, stdin=typed, stdout=output, stderr=output
        )
        finished, samples = threading.Event(), [0]
        watcher = threading.Thread(target=_sample_memory, args=(process.pid, finished, samples), daemon=True)
        watcher.start()
        _, status, resources = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        finished.set()
        watcher.join()
        output.seek(max(0, output.seek(0, os.SEEK_END) - 4000))
        printed = output.read().decode(errors="replace")
    if process.returncode not in statuses:
        raise RuntimeError(f"{' '.join(map(str, command))} exited with {process.returncode}:\n{printed}")
    return Usage(wall, resources.ru_utime + resources.ru_stime, max(samples), printed)


def _sample_memory(pid: int, finished: threading.Event, samples: list[int]) -> None:
    """Reading PSS takes milliseconds from the command, so it is read only when the resident size has changed."""
    sampled, waits = 0, chain(repeat(_SAMPLE_SECONDS / 4, 4), repeat(_SAMPLE_SECONDS))
    while not finished.wait(next(waits)):
        with suppress(psutil.Error, OSError):
            root = psutil.Process(pid)
            members = root, *root.children(recursive=True)
            resident = sum(member.memory_info().rss for member in members)
            if resident > max(samples) and abs(resident - sampled) > _CHANGE * sampled:
                samples.append(_proportional_size(members))
                sampled = resident


def _proportional_size(members: Sequence[psutil.Process]) -> int:
    """Mapped files count in full, once. PSS would discount the libraries that this process has loaded too."""
    rollups = "".join(Path(f"/proc/{member.pid}/smaps_rollup").read_text() for member in members)
    anonymous = 1024 * sum(map(int, re.findall(r"Pss_Anon: +(\d+) kB", rollups)))
    return anonymous + int(max(member.memory_info().shared for member in members))


def time_calls(call: Callable[[T], object], arguments: Iterable[T]) -> list[float]:
    """The seconds that each call took."""
    seconds = []
    for argument in arguments:
        start = time.perf_counter()
        call(argument)
        seconds.append(time.perf_counter() - start)
    return seconds


def latency(seconds: Iterable[float]) -> Latency:
    ordered = sorted(seconds)
    return Latency(fmean(ordered), ordered[int(len(ordered) * 0.99)], ordered[-1])


def race(*entrants: Callable[[T], object], arguments: Sequence[T], rounds: int = 3) -> list[Latency]:
    """The entrants take turns at all the arguments. Each call's best time counts, which drops noise."""
    timings = [[time_calls(entrant, arguments) for entrant in entrants] for _ in range(rounds)]
    return [latency(map(min, zip(*own, strict=True))) for own in zip(*timings, strict=True)]
