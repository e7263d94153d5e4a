"""Chooses the records that a rebuild indexes: given files, the published ones, and an unfinished crawl's."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from index_builder.collection.generations import Generations
from index_builder.collection.journal import JOURNAL, RECORDS, read_visits, whole_turns
from index_builder.collection.manifest import (
    OPTIONS,
    checked,
    is_private,
    read_manifest,
    read_options,
    sum_file,
)
from index_builder.errors import OrbwebError
from index_builder.records import read_pages


class Sources(NamedTuple):
    files: list[Path]
    replaces: bool = False  # they start a new collection
    private: bool = False  # some were crawled with credentials
    from_draft: int = 0  # pages taken from an unfinished crawl


def choose_sources(collection: Generations, files: list[Path], workspace: Path, scratch: Path) -> Sources:
    """Also puts the journal and the options that belong with the records into the workspace.

    `scratch` is a file in which records may be joined.
    """
    if not files and _has_users_records(collection):
        files = [collection.output / RECORDS]
    if files:
        return _from_files(collection, files, workspace)
    draft = collection.unfinished()
    if draft and not collection.exists():
        return _from_first_crawl(collection, draft, workspace, scratch)
    published = published_sources(collection, workspace)
    if draft and continues_collection(collection, draft):
        return _add_draft(published, draft, workspace, scratch)
    return published


def published_sources(collection: Generations, workspace: Path) -> Sources:
    records = checked(collection.current(), RECORDS, may_grow=True)
    _copy_crawl_files(records.parent, workspace)
    return Sources([records], private=is_private(records.parent))


def continues_collection(collection: Generations, draft: Path) -> bool:
    """Whether the unfinished crawl is the collection's own, and not one that would replace it."""
    unfinished, published = read_options(draft), read_options(collection.current())
    return bool(unfinished and published and unfinished.continues(published))


def _has_users_records(collection: Generations) -> bool:
    """Whether `output/pages.jsonl` is the user's file, and neither our link nor a copy of what it led to."""
    path = collection.output / RECORDS
    if path.is_symlink() or not path.is_file():
        return False
    with suppress(OrbwebError):
        return read_manifest(collection.current()).files.get(RECORDS) != sum_file(path)
    return True


def _from_files(collection: Generations, files: list[Path], workspace: Path) -> Sources:
    paths = [path.resolve() for path in files]
    private = any(is_private(_folder_of_manifest(path)) for path in paths if path.name == RECORDS)
    if not (current := collection.find_current()):
        return Sources(files, replaces=True, private=private)
    own = [
        (folder / RECORDS).resolve() for folder in (collection.output, collection.output / "current", current)
    ]
    is_own, is_current_private = any(path in own for path in paths), is_private(current)
    # An export, or a file that an editor has saved over the link, is known by its URLs.
    overlaps = (is_own or is_current_private) and (own[-1] in paths or _overlaps(files, own[-1]))
    if is_own and overlaps:
        _copy_crawl_files(current, workspace)
    return Sources(files, not (is_own and overlaps), private or (overlaps and is_current_private))


def _folder_of_manifest(records: Path) -> Path:
    """The generation that these records belong to, even if they are a copy of `output/pages.jsonl`."""
    current = records.with_name("current")
    return current if current.is_dir() else records.parent


def _overlaps(files: list[Path], published: Path) -> bool:
    """Whether a page is in both. Published records that cannot be read may hold any page."""
    try:
        urls = {page.url for page in read_pages(published)}
    except OrbwebError:
        return True
    return any(page.url in urls for path in files for page in read_pages(path))


def _copy_crawl_files(generation: Path, workspace: Path) -> None:
    """A damaged file is left behind: the pages are worth more, and the next crawl writes a new one."""
    if read_options(generation):
        shutil.copyfile(generation / OPTIONS, workspace / OPTIONS)
    with suppress(FileNotFoundError, OrbwebError):
        for _ in read_visits(generation):  # this checks each line, since the manifest may be damaged too
            pass
        shutil.copyfile(checked(generation, JOURNAL), workspace / JOURNAL)


def _from_first_crawl(collection: Generations, draft: Path, workspace: Path, scratch: Path) -> Sources:
    if not (count := _copy_records(draft, scratch, known=set())):
        return published_sources(collection, workspace)  # this raises, and says that there is no index yet
    if not read_options(draft):
        raise OrbwebError(
            f"{draft / OPTIONS} is missing or damaged. Run the crawl again, or `orbweb prune --unfinished`."
        )
    shutil.copyfile(draft / OPTIONS, workspace / OPTIONS)
    _copy_journal(draft, workspace)
    return Sources([scratch], replaces=True, private=is_private(draft), from_draft=count)


def _add_draft(published: Sources, draft: Path, workspace: Path, scratch: Path) -> Sources:
    """Only pages that the collection lacks are added. Nothing has checked that the others are not error pages."""
    urls = {page.url for page in read_pages(published.files[0])}
    urls |= {
        visit.url for visit in read_visits(workspace, b'"on_request"')
    }  # `--page` may have taken them out
    if not (count := _copy_records(draft, scratch, known=urls)):
        return published
    journal = workspace / JOURNAL
    if journal.exists() and sum_file(journal) == sum_file(draft / JOURNAL, journal.stat().st_size):
        _copy_journal(draft, workspace)  # the collection is an earlier part of this very crawl
    private = published.private or is_private(draft)
    return Sources([*published.files, scratch], private=private, from_draft=count)


def _copy_records(draft: Path, target: Path, known: set[str]) -> int:
    """Copies and counts the new records. One that a known URL now redirects to may be a sign-in page."""
    count = 0
    with target.open("wb") as file:
        for visit, _, record in whole_turns(draft):
            if record and known.isdisjoint((visit.url, visit.page_url)):
                file.write(record)
                count += 1
    return count


def _copy_journal(draft: Path, workspace: Path) -> None:
    with (workspace / JOURNAL).open("wb") as journal:
        journal.writelines(line for _, line, _ in whole_turns(draft))
