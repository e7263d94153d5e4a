"""Resolves a page's links against its base URL, with a cache for each folder."""

from urllib.parse import quote

from index_builder.urls import resolve

_ASCII = bytes(range(128)).decode()
_CACHED_URLS, _CACHED_LENGTH = 1 << 16, 500


class _UrlCache(dict[tuple[str, str], dict[str, str]]):
    """For each folder and encoding, where hrefs lead."""

    size = 0

    def remember(self, known: dict[str, str], href: str, url: str) -> None:
        known[href] = url
        self.size += 1

    def of(self, folder: str, encoding: str) -> dict[str, str]:
        if self.size + len(self) > _CACHED_URLS:
            self.clear()
            self.size = 0
        return self.setdefault((folder, encoding), {})


_cache = _UrlCache()


class Base:
    """The address that a page's links start from. The pages of one folder share what is resolved."""

    def __init__(self, url: str, encoding: str = "utf-8") -> None:
        self._encoding = "utf-8" if encoding.startswith("utf") else encoding
        self.url = resolve(url, url) or url
        self._folder = self.url.partition("?")[0].rpartition("/")[0] + "/"
        self._known = _cache.of(self._folder, self._encoding)

    def resolve_all(self, hrefs: list[str]) -> list[str | None]:
        known = self._known.get
        return [known(href) or self.resolve(href) for href in hrefs]

    def resolve(self, href: str) -> str | None:
        if href.startswith("#"):
            return self.url
        if url := self._known.get(href):
            return url
        sent = href
        if not href.isascii():  # a query is sent in the page's own encoding
            path, mark, query = href.partition("?")
            sent = path + mark + quote(query, _ASCII, self._encoding, "replace")
        url = resolve(self._folder, sent)
        if url and url.partition("?")[0] == self._folder:  # the page's own name may matter, as for `?page=2`
            return resolve(self.url, sent)
        if url and len(href) < _CACHED_LENGTH:
            _cache.remember(self._known, href, url)
        return url
