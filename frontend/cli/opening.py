"""Opens a collection's search engine for a command."""

from typing import TYPE_CHECKING

from frontend.cli.terminal import warn
from index_builder.collection import Collection

if TYPE_CHECKING:
    from frontend.search.engine import SearchEngine


def open_engine(collection: Collection) -> "SearchEngine":
    collection.current()  # a missing index is reported without waiting for Numba
    from frontend.search.engine import SearchEngine

    engine = SearchEngine.open(collection.output, collection.given_blacklists, collection.given_ignore)
    warn(engine.problems)
    return engine
