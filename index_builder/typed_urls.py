"""What a URL means when a person has typed or pasted it."""

import re

from index_builder.urls import host_of, hostname_of, is_loopback, path_of, resolve, tidy

INDEX_PAGES = ("/index.html", "/index.htm")

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)  # `host:8080` has none
_HOSTNAME = re.compile(r"[\w-]+(?:\.[\w-]+)*\.?|[0-9a-f:.]+")


def has_scheme(typed: str) -> bool:
    return _SCHEME.match(typed.strip()) is not None


def is_route(fragment: str) -> bool:
    """Whether a fragment names a page of a single-page application, as `#/news/1` and `#!news` do."""
    return fragment.startswith(("/", "!"))


def route_of(typed: str) -> str:
    """The fragment with its `#`, if it is a route."""
    fragment = typed.strip().partition("#")[2]
    return f"#{fragment}" if is_route(fragment) else ""


def guess_url(typed: str) -> str | None:
    """The http(s) URL that is meant, without its fragment and not yet tidied. None if there is none.

    A missing scheme is https, except on loopback and on a port other than 443.
    """
    typed = typed.strip()
    whole = typed if has_scheme(typed) else f"http://{typed}"
    if not (url := resolve(whole, whole)):
        return None
    bare = tidy(url)
    if not _HOSTNAME.fullmatch(hostname := hostname_of(bare)):
        return None
    port = host_of(bare).rpartition("]")[2].partition(":")[2]
    if not has_scheme(typed) and (port == "443" or not (port or is_loopback(hostname))):
        return guess_url(f"https://{typed}")
    return url


def spellings(typed: str) -> list[str]:
    """The URLs under which a crawl may have stored that page, likeliest first. Empty if it is no URL."""
    if not (url := guess_url(typed)):
        return []
    url = tidy(url)
    host, path = host_of(url), path_of(url)
    rest = "".join(url.partition("?")[1:]) + route_of(typed)
    site = host.removeprefix("www.")
    folder = (path[: path.rindex("/")] if path.endswith(INDEX_PAGES) else path).rstrip("/")
    urls = (
        f"{scheme}://{name}{ending}{rest}"
        for ending in (path, folder + "/", folder or "/", folder + INDEX_PAGES[0])
        for name in (host, site, f"www.{site}")
        for scheme in (url.partition(":")[0], "http", "https")
    )
    return list(dict.fromkeys(urls))
