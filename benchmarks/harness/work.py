"""The folder where inputs and indexes are kept between runs, and the programs that a run needs."""

import hashlib
import os
import shutil
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness.report import note

PROJECT = Path(__file__).parents[2]
WORK = PROJECT / "benchmarks" / "work"


class UnavailableError(Exception):
    """A program or some data is missing, so the benchmark is skipped."""


def program(name: str, package: str) -> str:
    """The path of a program, from this Python environment or the system."""
    folders = [
        sysconfig.get_path("scripts"),
        os.environ.get("PATH", ""),
        "/usr/sbin",
        "/usr/lib/cgi-bin/omega",
    ]
    if path := shutil.which(name, path=os.pathsep.join(folders)):
        return path
    raise UnavailableError(f"{name} is not installed. It comes with {package}.")


def outside_data() -> Path:
    if folder := os.environ.get("ORBWEB_TEST_DATA"):
        return Path(folder)
    raise UnavailableError("set ORBWEB_TEST_DATA to the folder of outside test data.")


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty folder that is removed afterwards."""
    WORK.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=WORK, prefix="scratch-") as folder:
        yield Path(folder)


def cached(name: str, make: Callable[[Path], object], *, version: str = "", fresh: bool = False) -> Path:
    """The file or folder `work/name`. If it is missing or of another version, `make(path)` writes it."""
    path, stamp = WORK / name, WORK / f"{name}.version"
    if fresh or not (path.exists() and stamp.exists() and stamp.read_text() == version):
        note(f"Making {name}")
        with scratch() as folder:
            make(folder / "new")
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists():
                path.rename(folder / "old")
            (folder / "new").rename(path)
            stamp.write_text(version)
    return path


def source_version(*packages: str) -> str:
    """Changes when the code in these folders does."""
    sources = sorted(path for package in packages for path in (PROJECT / package).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def warm(folder: Path) -> None:
    """Read every file, so that whoever goes first does not wait for the disk on the others' behalf."""
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("rb") as file:
                while file.read(1 << 20):
                    pass


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def lines_in(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)
