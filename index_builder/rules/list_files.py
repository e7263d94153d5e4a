"""Finds the files of a blacklists folder, and reads their lines as editors and spreadsheets save them."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple, TextIO, get_args

from index_builder.errors import OrbwebError

_IN_WHEEL = Path(__file__).with_name("defaults")
SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "blacklists"

Kind = Literal["urls", "words", "ignore", "noindex", "synonyms", "pins"]
KINDS: tuple[Kind, ...] = get_args(Kind)
BLOCKING: tuple[Kind, ...] = ("urls", "words", "noindex")  # the kinds that keep something from visitors

_COMMENT = re.compile(r"(?:^|\s)#.*")
_LEFTOVER = re.compile(
    r"^[.#]|~$|\.(?:bak|crdownload|part|swp|tmp)$|^(?:thumbs\.db|desktop\.ini)$", re.IGNORECASE
)


class Rule(NamedTuple):
    text: str
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.text}"

    def problem(self, reason: object) -> str:
        return f"{self.file}, line {self.line}: skipped {self.text[:80]!r}: {reason}."


def find_lists(folder: Path | None, ignore: Path | None) -> list[tuple[Kind, Path]]:
    folder = folder or SHIPPED
    try:
        present = {path.name.lower(): path for path in folder.iterdir()}
        found: list[tuple[Kind, Path]] = []
        for kind in KINDS:
            name = f"{kind}.txt"
            # Windows hides the ending, so that people type it twice.
            mains = [present[spelling] for spelling in (name, name + ".txt") if spelling in present]
            mains = [ignore] if ignore and kind == "ignore" else mains or [SHIPPED / name]
            more = _files_under(present[f"{kind}.d"]) if f"{kind}.d" in present else ()
            found += [(kind, path) for path in (*mains, *more)]
        return found
    except OSError as error:
        raise OrbwebError(
            f"Cannot read the blacklists folder {error.filename}: {error.strerror}. "
            "Restore it, or name another with --blacklists."
        ) from error


def _files_under(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if not _LEFTOVER.search(path.name):
            yield from _files_under(path) if path.is_dir() else [path]


def mark_whole(path: Path) -> None:
    """Tells a running server that this version of a list, though shorter than the last, is not half written."""
    with suppress(OSError):  # without the mark, a removal only takes longer to apply
        path.with_name(f".{path.name}.whole").write_text(_stamp(path))


def is_marked_whole(path: Path) -> bool:
    try:
        return path.with_name(f".{path.name}.whole").read_bytes() == _stamp(path).encode()
    except OSError:
        return False


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}\n"


def encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        return json.detect_encoding(file.read(4))


@contextmanager
def open_list(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding=encoding_of(path), errors="replace") as file:
            yield file
    except OSError as error:
        raise OrbwebError(f"Cannot read the list {path}: {error.strerror}.") from error


def read_entries(path: Path, numbered_lines: Iterable[tuple[int, str]]) -> Iterator[Rule]:
    name = str(path)
    for number, line in numbered_lines:
        text = line.strip().strip("\ufeff\u200b").rstrip(",;\t ")  # a spreadsheet's empty cells
        if text.startswith('"#'):  # it also quotes a cell that holds a comma or a quote
            continue
        if text.startswith('"""'):
            text = text[1:-1].replace('""', '"')
        if text := _COMMENT.sub("", text).strip():
            if "\ufffd" in text or "\0" in text:
                raise OrbwebError(
                    f"Line {number} of {path} is not UTF-8 or UTF-16 text. Save the file as UTF-8."
                )
            yield Rule(text, name, number)
