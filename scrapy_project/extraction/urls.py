"""Addresses, resolved as a browser does."""

from functools import lru_cache
from urllib.parse import quote

from ada_url import join_url

_ASCII = bytes(range(128)).decode()
_CACHED_LENGTH = 500  # longer ones are mostly `data:` images, and would swell the cache


def resolve(base: str, href: str) -> str | None:
    """Where `href` leads from `base`, without its fragment. None unless that is an http(s) address."""
    try:
        url = join_url(base, href)
    except ValueError:
        return None
    return url.partition("#")[0] if url.startswith(("http://", "https://")) else None


class Base:
    """The address that a page's links start from. The pages of one folder share what is resolved."""

    def __init__(self, url: str, encoding: str = "utf-8") -> None:
        self._encoding = "utf-8" if encoding.startswith("utf") else encoding
        self.url = resolve(url, url) or url
        self._folder = self.url.partition("?")[0].rpartition("/")[0] + "/"

    def resolve(self, href: str) -> str | None:
        if "#" in href:
            if href[0] == "#":
                return self.url
            href = href[: href.index("#") + 1]
        if not href.isascii():  # a query is sent in the page's own encoding
            path, mark, query = href.partition("?")
            href = path + mark + quote(query, _ASCII, self._encoding, "replace")
        if len(href) < _CACHED_LENGTH and (url := _resolve_in_folder(self._folder, href)):
            return url
        return resolve(self.url, href)


@lru_cache(maxsize=1 << 16)
def _resolve_in_folder(folder: str, href: str) -> str | None:
    """None too where the page's own file name may matter, as it does for `?page=2`."""
    url = resolve(folder, href)
    return url if url and url.partition("?")[0] != folder else None
