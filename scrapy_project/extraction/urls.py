"""Links, resolved as a browser does."""

from functools import lru_cache

from ada_url import join_url


def resolve(base: str, href: str) -> str | None:
    """Where `href` leads from `base`, without its fragment. None unless that is an http(s) address."""
    try:
        url = join_url(base, href)
    except ValueError:
        return None
    return url.partition("#")[0] if url.startswith(("http://", "https://")) else None


class Targets(dict[str, str | None]):
    """`targets[href]` is `resolve(base, href)`. The pages of one folder share most of the work."""

    def __init__(self, base: str) -> None:
        self._base = base
        self._folder = resolve(base, "./") or base

    def __missing__(self, href: str) -> str | None:
        address, mark, _ = href.partition("#")
        url = _resolve_cached(self._folder, address + mark)
        if (
            url and url.partition("?")[0] == self._folder
        ):  # such as "" and "?page=2", which keep the file name
            url = resolve(self._base, href)
        self[href] = url
        return url


_resolve_cached = lru_cache(maxsize=1 << 15)(resolve)
