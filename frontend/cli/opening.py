"""Opens a collection's search engine for a command."""

from typing import TYPE_CHECKING

from frontend.cli.terminal import say, warn
from frontend.operations.rebuild import upgrade
from index_builder.collection import Collection
from index_builder.errors import OutdatedIndexError

if TYPE_CHECKING:
    from frontend.search.engine import SearchEngine


def open_engine(collection: Collection) -> "SearchEngine":
    """An index in an older format is first rebuilt from its records."""
    collection.current()  # a missing index is reported without waiting for Numba
    from frontend.search.engine import SearchEngine

    paths = collection.output, collection.given_blacklists, collection.given_ignore
    try:
        engine = SearchEngine.open(*paths)
    except OutdatedIndexError:
        upgrade_index(collection)
        engine = SearchEngine.open(*paths)
    warn(engine.blacklists.problems)
    return engine


def upgrade_index(collection: Collection) -> None:
    say("The index has an older format. Rebuilding it from its records...", err=True)
    upgrade(collection)
