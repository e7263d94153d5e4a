"""Scanned pages, read with Tesseract."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import cache, partial

import pypdfium2

from index_builder.collection.ocr_cache import ScannedText
from scrapy_project.extraction.extracted import Source

_DOTS_PER_INCH = 300
_LONGEST_SIDE = 4200  # pixels
_MOST_LANGUAGES = 4  # each one slows it
_LONGEST_RUN = 3600  # seconds
_PR_SET_PDEATHSIG = 1


def read_scans(
    pdf: pypdfium2.PdfDocument, pages: list[int], source: Source, deadline: float
) -> dict[int, str]:
    """The text of as many of these pages as are in the cache or can be read by `deadline`, a `time.monotonic()`."""
    scan = ScannedText.load(source.cache, source.url, source.body)
    for index in pages:
        if index in scan.pages:
            continue
        if time.monotonic() >= deadline or not (program := shutil.which("tesseract")):
            break
        with suppress(OSError, subprocess.SubprocessError, pypdfium2.PdfiumError):  # the page stays unread
            scan.pages[index] = _recognize(program, pdf, index, deadline)
            if source.cache:
                scan.save(source.cache)
    return {index: scan.pages[index] for index in pages if index in scan.pages}


def _recognize(program: str, pdf: pypdfium2.PdfDocument, index: int, deadline: float) -> str:
    with closing(pdf[index]) as page:
        scale = min(_DOTS_PER_INCH / 72, _LONGEST_SIDE / max(page.get_size()))
        with closing(page.render(scale, grayscale=True)) as bitmap:
            picture = b"P5 %d %d 255\n" % (bitmap.width, bitmap.height) + bitmap.to_numpy().tobytes()
    arguments = ["stdin", "stdout", "--dpi", str(_DOTS_PER_INCH), *_options(program)]
    return _run([program, *arguments], picture, deadline - time.monotonic())


@cache
def _options(program: str) -> list[str]:
    installed = _run([program, "--list-langs"], b"", 5).splitlines()[1:]
    languages = [name for name in installed if name not in ("osd", "equ", "snum")]
    languages.sort(key=lambda name: name != "eng")
    turns_upright = ["--psm", "1"] if "osd" in installed else []
    return [*turns_upright, "-l", "+".join(languages if len(languages) <= _MOST_LANGUAGES else languages[:1])]


def _run(command: list[str], stdin: bytes, seconds: float) -> str:
    """Kills the program, and waits for it, when the time is up."""
    seconds = min(max(seconds, 0.001), _LONGEST_RUN)
    return subprocess.run(
        command,
        input=stdin,
        capture_output=True,
        timeout=seconds,
        check=True,
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # other readers use the other cores
        preexec_fn=partial(_limit_life, seconds),
    ).stdout.decode(errors="ignore")


def _limit_life(seconds: float) -> None:
    """In the child, in case the reader is killed first. Both settings outlast `exec`."""
    signal.setitimer(signal.ITIMER_REAL, seconds + 1)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
