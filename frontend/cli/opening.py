"""Opens a collection for a command."""

from pathlib import Path
from typing import TYPE_CHECKING

from frontend.cli.terminal import warn
from index_builder.collection import Collection
from index_builder.errors import OutdatedIndexError
from index_builder.rules import Blacklists

if TYPE_CHECKING:
    from frontend.search.engine import SearchEngine


def open_blacklists(collection: Collection, folder: Path | None, ignore: Path | None) -> Blacklists:
    blacklists = Blacklists.load(*collection.blacklist_paths(folder, ignore))
    warn(blacklists.problems)
    return blacklists


def open_engine(collection: Collection, blacklists: Path | None, ignore: Path | None) -> "SearchEngine":
    """An index in an older format is first rebuilt from its records."""
    collection.current()  # a missing index is reported without waiting for Numba
    from frontend.search.engine import SearchEngine

    try:
        engine = SearchEngine.open(collection.output, blacklists=blacklists, ignore=ignore)
    except OutdatedIndexError:
        from frontend.cli.index import upgrade

        upgrade(collection, blacklists, ignore)
        engine = SearchEngine.open(collection.output, blacklists=blacklists, ignore=ignore)
    warn(engine.blacklists.problems)
    return engine
