"""Keeps Scrapy's feeds (`-O FILE`) from writing over a collection."""

from pathlib import Path

from scrapy.settings import BaseSettings
from w3lib.url import file_uri_to_path

from index_builder.collection.journal import RECORDS
from index_builder.errors import UsageError

_OURS = ("generations", "draft", "current", "index", "lock", "blacklists.json")


def guard_feeds(settings: BaseSettings, output: Path) -> None:
    """A feed aimed at this crawl's own `pages.jsonl` is dropped, since the crawl writes that very file."""
    for uri in settings.getdict("FEEDS"):
        path = Path(file_uri_to_path(uri) if str(uri).startswith("file:") else uri).expanduser().absolute()
        if path.parent.resolve() == output.resolve() and path.name == RECORDS:
            settings["FEEDS"].delete(uri, "cmdline")
        elif _is_stored_data(path, output.resolve()):
            raise UsageError(
                f"The feed {uri} would write over stored data. Name a file outside the collection."
            )


def writes_to_stdout(settings: BaseSettings) -> bool:
    return any(str(uri).startswith("stdout:") for uri in settings.getdict("FEEDS"))


def _is_stored_data(path: Path, output: Path) -> bool:
    real = path.resolve()
    return any(
        place.name in _OURS and (place.parent == output or (place.parent / "generations").is_dir())
        for place in (real, *real.parents)
    )
