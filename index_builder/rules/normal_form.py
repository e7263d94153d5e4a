"""The normal form of a URL, under which all its spellings are equal. It is never what gets fetched."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from urllib.parse import unquote

from index_builder.typed_urls import INDEX_PAGES, is_route

LAST = "\U0010ffff"  # sorts after whatever may follow a prefix

_PARTS = re.compile(
    r"(?:[a-zA-Z][a-zA-Z0-9+.-]*:/[/]+|(?i:https?):/*|//)?([^/?#]*)([^?#]*)\??([^#]*)#?([^#]*)"
)
_HOST_AND_PORT = re.compile(r"(?:.*@)?(.*?)(?::0*([0-9]*))?", re.DOTALL)
_PLAIN_HOST = re.compile(r"(?:[a-z0-9_-]+\.)*[a-z][a-z0-9_-]*")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029\ud800-\udfff]")
_SESSION = re.compile(r";jsessionid=[^/]*")


def split_url(url: str) -> tuple[str, str, str]:
    """The authority, the path and the query, as written. The scheme is optional.

    A route names a page, so it joins the query: `?a#!/news/?id=1` gives `a&#/news&id=1`. Other fragments are
    dropped, and so is the route `#/`, which is the document itself.
    """
    parts = _PARTS.match(url.strip().replace("\\", "/"))
    assert parts
    authority, path, query, fragment = parts.groups()
    if fragment and is_route(fragment):
        route, _, parameters = fragment.removeprefix("!").partition("?")
        if route.strip("/") or parameters:
            query = "&".join(filter(None, [query, f"#/{route.strip('/')}", parameters]))
    return authority, path, query


@lru_cache(1 << 12)
def normal_origin(authority: str) -> tuple[str, str]:
    """The host, and the port with its colon unless it is a default one."""
    if _PLAIN_HOST.fullmatch(authority):
        host, port = authority, ""
    else:
        parts = _HOST_AND_PORT.fullmatch(authority)
        assert parts
        host = _browser_host(parts[1].lower())
        port = "" if parts[2] in (None, "", "80", "443") else f":{parts[2]}"
    return host[4:] if host.startswith("www.") and "." in host[4:] else host, port


def _browser_host(host: str) -> str:
    """Unicode names become Punycode, and every way to write an IP address becomes one."""
    if not _PLAIN_HOST.fullmatch(host):
        from ada_url import URL

        try:
            host = URL(f"http://{host}/").hostname
        except ValueError:
            host = _decoded(host).replace("/", "%2f").replace(":", "%3a")
    return host.rstrip(".")


def _decoded(text: str) -> str:
    text = unquote(text, errors="backslashreplace")
    if not text.isprintable():
        text = _CONTROLS.sub("", text)
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text.casefold())


def normal_path(path: str) -> str:
    path = _decoded(path).replace("?", "%3f")
    if ";" in path:
        path = _SESSION.sub("", path)
    if "//" in path or "/." in path:
        names: list[str] = []
        for name in path.split("/"):
            if name == "..":
                del names[-1:]
            elif name not in ("", "."):
                names.append(name)
        if path.endswith(("/", "/.", "/..")):
            names.append("")
        path = "/" + "/".join(names)
    return path[: path.rindex("/") + 1] if path.endswith(INDEX_PAGES) else path or "/"


def normal_query(query: str) -> str:
    return _decoded(query.replace("+", " "))


def normal_parts(url: str) -> tuple[str, str, str]:
    """The host, the port, and the path with its query."""
    authority, path, query = split_url(url)
    host, port = normal_origin(authority)
    return host, port, f"{normal_path(path)}?{normal_query(query)}" if query else normal_path(path)


@lru_cache(1 << 12)
def reverse_host(host: str) -> str:
    return ".".join(host.split(".")[::-1])


def url_key(url: str) -> str:
    """Such as `test.abc.:8080/dir/?p=1`: the host is reversed, so that subdomains sort beside it."""
    host, port, rest = normal_parts(url)
    return f"{reverse_host(host)}.{port}{rest}"


def origins(keys: Sequence[str], start: int, end: int) -> Iterator[tuple[str, int, int]]:
    """Each run of sorted keys that share a host and port: those, and where the run starts and ends."""
    while start < end:
        origin = keys[start].partition("/")[0]
        stop = start + 1
        if stop < end and keys[stop].startswith(origin + "/"):
            stop = bisect_left(keys, f"{origin}/{LAST}", stop, end)
        yield origin, start, stop
        start = stop


def site_ranges(text: str, keys: Sequence[str]) -> list[tuple[int, int]]:
    """The ranges of the sorted keys that `site:text` selects.

    Without a path it takes subdomains too, and without a port any port.
    """

    def starting(prefix: str) -> tuple[int, int]:
        return bisect_left(keys, prefix), bisect_left(keys, prefix + LAST)

    host, port, rest = normal_parts(text.lstrip("*.").rstrip("*"))
    name = reverse_host(host) + "."
    if rest == "/":
        return [starting(f"{name}{port}/" if port else name)]
    other_ports = (origin for origin, _, _ in origins(keys, *starting(name + ":")))
    ranges = []
    for origin in [name + port] if port else [name, *other_ports]:
        page = origin + rest.removesuffix("/")
        ranges.append((bisect_left(keys, page), bisect_left(keys, page + "\0")))
        ranges += [starting(page + following) for following in ("&" if "?" in rest else "/?")]
    return [(start, end) for start, end in ranges if start < end]
