"""A query in, results out: from Python, the command line or the web."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from frontend.search.engine import SearchEngine

__all__ = ["SearchEngine"]


def __getattr__(name: str) -> object:
    # Numba takes half a second to load, which `orbweb --help` should not wait for.
    if name == "SearchEngine":
        from frontend.search.engine import SearchEngine

        return SearchEngine
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
