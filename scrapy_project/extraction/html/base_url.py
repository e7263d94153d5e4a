"""Resolves a page's links against its base URL, with a cache for each folder and each site."""

from urllib.parse import quote

from index_builder.urls import resolve

_ASCII = bytes(range(128)).decode()
_CACHED_URLS, _CACHED_LENGTH = 1 << 16, 500
_FROM_ANY_FOLDER = ("/", "http://", "https://")  # hrefs that lead to the same place throughout a site


class _UrlCache(dict[tuple[str, str], dict[str, str]]):
    """For each folder or site, and each encoding, where hrefs lead."""

    size = 0

    def remember(self, known: dict[str, str], href: str, url: str) -> None:
        known[href] = url
        self.size += 1

    def of(self, start: str, encoding: str) -> dict[str, str]:
        if self.size + len(self) > _CACHED_URLS:
            self.clear()
            self.size = 0
        return self.setdefault((start, encoding), {})


_cache = _UrlCache()


class Base:
    """The address that a page's links start from."""

    def __init__(self, url: str, encoding: str = "utf-8") -> None:
        self._encoding = "utf-8" if encoding.startswith("utf") else encoding
        self.url = resolve(url, url) or url
        self._folder = self.url.partition("?")[0].rpartition("/")[0] + "/"
        self._in_folder = _cache.of(self._folder, self._encoding)
        self._in_site = _cache.of("/".join(self._folder.split("/", 3)[:3]), self._encoding)

    def resolve_all(self, hrefs: list[str]) -> list[str | None]:
        in_folder, in_site = self._in_folder.get, self._in_site.get
        return [in_folder(href) or in_site(href) or self.resolve(href) for href in hrefs]

    def resolve(self, href: str) -> str | None:
        if href.startswith("#"):
            return self.url
        known = self._in_site if href.startswith(_FROM_ANY_FOLDER) else self._in_folder
        if url := known.get(href):
            return url
        sent = href
        if not href.isascii():  # a query is sent in the page's own encoding
            path, mark, query = href.partition("?")
            sent = path + mark + quote(query, _ASCII, self._encoding, "replace")
        url = resolve(self._folder, sent)
        if url and known is self._in_folder and url.partition("?")[0] == self._folder:
            return resolve(self.url, sent)  # the page's own name may matter, as for `?page=2`
        if url and len(href) < _CACHED_LENGTH:
            _cache.remember(known, href, url)
        return url
