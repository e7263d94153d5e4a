"""What a rebuild starts from: the published records, and whatever an unfinished crawl has gathered."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from index_builder.collection.generations import Generations
from index_builder.collection.journal import JOURNAL, RECORDS, whole_turns
from index_builder.collection.manifest import OPTIONS, checked
from index_builder.errors import DamagedIndexError, OrbwebError
from index_builder.records import parse_line, read_lines

__all__ = ["OPTIONS", "Sources", "gather", "published_records"]


class Sources(NamedTuple):
    files: list[Path]
    replaces: bool = False
    private: bool = False
    gathered: int = 0  # pages from an unfinished crawl


class _Options(msgspec.Struct):
    refreshes: bool = False  # or extends the published crawl, whose other pages then stay


def gather(collection: Generations, files: list[Path], workspace: Path, scratch: Path) -> Sources:
    """Choose the records, and put the journal and the options that belong with them into the workspace."""
    own = collection.output / RECORDS
    if not files and own.is_file() and not own.is_symlink():
        files = [own]  # the user's own file, not our link
    if not files:
        return _gather_draft(collection, workspace, scratch) or Sources(
            [published_records(collection, workspace)]
        )
    if own.is_symlink() and own.resolve() in [path.resolve() for path in files]:
        _carry_over(collection.current(), workspace)
        return Sources(files)
    return Sources(files, replaces=True)


def published_records(collection: Generations, workspace: Path) -> Path:
    records = checked(collection.current(), RECORDS, may_grow=True)
    _carry_over(records.parent, workspace)
    return records


def _carry_over(generation: Path, workspace: Path) -> None:
    """A damaged journal is left behind: the pages are worth more, and the next crawl writes a new one."""
    for name in (JOURNAL, OPTIONS):
        with suppress(FileNotFoundError, DamagedIndexError):
            shutil.copyfile(checked(generation, name), workspace / name)


def _gather_draft(collection: Generations, workspace: Path, scratch: Path) -> Sources | None:
    if not (draft := collection.unfinished()):
        return None
    urls = set()
    with scratch.open("wb") as records, (workspace / JOURNAL).open("wb") as journal:
        for visit, journal_line, record_line in whole_turns(draft):
            journal.write(journal_line)
            if record_line:
                records.write(record_line)
                urls.add(visit.page_url)
        if not urls:
            (workspace / JOURNAL).unlink()
            return None
    try:
        options = (draft / OPTIONS).read_bytes()
        refreshes = msgspec.json.decode(options, type=_Options).refreshes
    except (OSError, ValueError) as error:
        raise OrbwebError(
            f"{draft / OPTIONS} is missing or damaged. Run the crawl again, or `orbweb prune --unfinished`."
        ) from error
    if not (collection.exists() and refreshes):
        (workspace / OPTIONS).write_bytes(options)
        return Sources([scratch], replaces=True, gathered=len(urls))
    published = published_records(collection, workspace)
    with scratch.open("ab") as records:
        for number, line in read_lines(published):
            if parse_line(published, number, line).url not in urls:
                records.write(line.rstrip() + b"\n")
    return Sources([scratch], gathered=len(urls))
