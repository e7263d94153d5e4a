"""What one line of a URL list means: some hosts, or a pattern."""

import re
from functools import cached_property
from typing import NamedTuple

from index_builder.rules.normal_form import normal_origin, normal_path, normal_query, split_url
from index_builder.typed_urls import is_route

_HOSTS_LINE = re.compile(
    r"(?:\d+\.\d+\.\d+\.\d+|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*(?:%\w+)?)\s+(.+)", re.IGNORECASE
)
_THIS_MACHINE = re.compile(r"localhost(\.localdomain)?|local|broadcasthost|ip6-\w+|0\.0\.0\.0", re.IGNORECASE)
_ADBLOCK = re.compile(r"\|\|([^^$|]+)\^?\|?(?:\$(?:all|doc|document|important))?")
_SCHEME = re.compile(r"(?:https?\*?|\*)://", re.IGNORECASE)
_HOST = re.compile(r"[a-z0-9_*-]+(?:\.[a-z0-9_*-]+)*|\[[0-9a-f:]+\]")
_FILE_ENDING = re.compile(r"\.(?:html?|php|aspx?|jsp|pdf|docx?|pptx?|xlsx?|txt|jpe?g|png|gif|svg|js|css|gz)$")
# Normal form drops `www.` and `index.html`, so a literal must not rely on them.
_LITERAL_BREAKS = re.compile(r"[*?&]|www\.|index|\.html?")
_REFUSED = [
    (re.compile(r"^<"), "that is HTML; a download may have failed"),
    (re.compile(r"^@@|#[@?$]?#|^\|"), "of Adblock's rules, only ||host^ is supported"),
    (re.compile(r"^\^|\\[.dw/]"), "regular expressions are not supported; * is the only special character"),
    (re.compile(r"^[\d.]+/\d\d?$"), "address ranges are not supported; write 192.0.2.*"),
    (re.compile(r"\t|\"[,;]|[\s,;]https?://|^[^/]*[\s,;]", re.IGNORECASE), "write one entry on a line"),
    (re.compile(r"^(?!https?:)[a-z]+://", re.IGNORECASE), "only http and https addresses are crawled"),
    (re.compile(r"^(?:\w+:|\*:)?[*/.]*$"), "it would block every URL"),
]
_NOTE = re.compile(r"^[^?]*[,;] ?[^\W\d_][^./=]*$")
_ANY_PORT = r"(?::\d+)?"


class HostEntry(NamedTuple):
    name: str
    subdomains: bool


class PatternEntry:
    """A rule that is more than a host. It is tested on `host:port/path?query`, all in normal form."""

    def __init__(
        self, host: str, port: str, path: str, query: str, *, subdomains: bool, routes: bool = True
    ) -> None:
        """Without `routes`, it matches a document but not the routes inside it."""
        self._host, self._port, self._path, self._query = host, port, path, query
        self._subdomains, self._routes = subdomains, routes
        self._names_index_page = "index" in host + path or ".htm" in host + path

    def literals(self) -> list[str]:
        """Strings that every matching address holds."""
        pieces = _LITERAL_BREAKS.split(f"{self._host}*{self._path}*{self._query}")
        return [piece.rstrip("/").strip(".") for piece in pieces]

    def matches(self, address: str) -> bool:
        if self._regex.match(address):
            return True
        path, mark, query = address.partition("?")
        if self._names_index_page and path.endswith("/"):
            return self._regex.match(f"{path}index.html{mark}{query}") is not None
        return False

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        # A leading * stands for anything, so that `*/logout` is found in any folder. Others stay in the host.
        loose = self._host.startswith("*")
        host = _glob(self._host, "." if loose else "[^/]")
        if loose:
            host = host.replace(r".*?www\.", r"(?:.*?www\.)?").replace(r".*?\.", r"(?:.*?\.)?", 1)
        elif self._subdomains:
            host = rf"(?:[^/]*\.)?{host}"
        path = self._path
        if not path:
            end = r"(?:[:/?]|$)"
        elif path.endswith("/*") and not self._query:
            path, end = path[:-2], r"(?:[/?]|$)"
        elif path.endswith("/") and (path.endswith("*/") or (loose and path == "/")):
            end = r"(?:\?|$)"
        else:
            path, end = path.removesuffix("/"), r"/?(?:\?|$)"
        if self._query:
            path, end = (path, end) if self._path else ("", r"[^?]*\?")
            parameters = self._query.split("&")
            end += "".join(rf"(?=(?:.*&)?{_parameter(parameter)}(?:&|$))" for parameter in parameters)
        start = "" if self._routes else "(?!.*[?&]#/)"
        return re.compile(start + host + (self._port or _ANY_PORT) + _glob(path, ".") + end)


def _parameter(text: str) -> str:
    if text.startswith("#/") and text.endswith("/*"):  # like a folder, it includes its own page
        return _glob(text[:-2], ".") + "(?:/.*)?"
    return _glob(text, ".")


def _glob(text: str, anything: str) -> str:
    """A regex for a text with stars. Atomic groups prevent backtracking, so no input makes it slow."""
    first, *pieces = map(re.escape, re.split(r"\*+", text))
    if not pieces:
        return first
    middle = "".join(f"(?>{anything}*?{piece})" for piece in pieces[:-1])
    return f"{first}{middle}{anything}*?{pieces[-1]}"


def may_have_a_note(entry: str) -> bool:
    """Whether it could be a spreadsheet's row: an address, a comma, and a remark."""
    return _NOTE.search(entry) is not None and not entry.startswith("!")


def parse_url_entry(entry: str) -> list[HostEntry | PatternEntry]:
    """Raises ValueError, with the reason, for a line that cannot be understood."""
    entry = entry.strip('"')
    if entry.startswith(("!", "[Adblock")):
        return []
    if hosts_line := _HOSTS_LINE.fullmatch(entry):
        names = [name for name in hosts_line[1].split() if not _THIS_MACHINE.fullmatch(name)]
        return [HostEntry(_origin(name)[0], subdomains=False) for name in names]
    if adblock := _ADBLOCK.fullmatch(entry):
        entry = "*." + adblock[1]
    address, _, fragment = entry.partition("#")
    has_route = is_route(fragment) and fragment.strip("!/*")
    for form, reason in _REFUSED:
        if form.search(entry) or (address != entry and not has_route and form.search(address)):
            raise ValueError(reason)
    scheme = _SCHEME.match(entry)
    authority, path, query = split_url("//" + _on_any_host(entry[scheme.end() if scheme else 0 :]))
    authority = authority.removesuffix(":*")
    if not query and "*" not in authority + path and _names_document(entry, path):
        host, port = _origin(authority)
        return [PatternEntry(host, port, normal_path(path), "", subdomains=False, routes=False)]
    return _parse_address(authority, path, query, whole_url=scheme is not None)


def _names_document(entry: str, path: str) -> bool:
    """Whether its fragment narrows it to one document, as in `abc.test/#top` and `abc.test/app/#/`.

    In `abc.test#ads` and `abc.test/#no ads` the fragment is taken for a remark, so they block the host.
    """
    address, mark, fragment = entry.partition("#")
    return is_route(fragment) or (bool(mark) and "/" in address and " " not in fragment and path in ("", "/"))


def _on_any_host(entry: str) -> str:
    if entry.startswith("//"):
        return entry[2:]
    if entry.startswith("/"):
        is_folder = not ("*" in entry or "?" in entry or is_route(entry.partition("#")[2]))
        return f"*{entry.rstrip('/')}/*" if is_folder else f"*{entry}"
    return f"*{entry}" if entry.startswith((".", "?")) else entry


def _parse_address(
    authority: str, path: str, query: str, *, whole_url: bool
) -> list[HostEntry | PatternEntry]:
    subdomains = (
        authority.startswith("*.") and "*" not in authority[2:] and not _FILE_ENDING.search(authority)
    )
    host, port = _origin(authority[2:] if subdomains else authority)
    if _FILE_ENDING.search(host) and "*" not in host:
        raise ValueError(f"that is a file name; to block it on any host, write */{host}")
    if path in ("", "/", "/*") and not query and "*" not in host:
        if port:
            return [PatternEntry(host, port, "/*", "", subdomains=True)]
        if subdomains and not path and "." not in host:  # `*.zip` may mean a domain or a kind of file
            return [HostEntry(host, subdomains=True), PatternEntry(f"*.{host}", "", "", "", subdomains=False)]
        return [HostEntry(host, subdomains=True)]
    if "*" in host and path in ("", "/") and not query:
        return [PatternEntry(host, port, "", "", subdomains=not host.startswith("*"))]
    one_page = whole_url or query or "*" in path or path.lower().endswith((".html", ".htm")) or host[0] == "*"
    path = normal_path(path) if path or "*" not in host else ""
    if not one_page:
        path = path.removesuffix("/") + "/*"
    return [PatternEntry(host, port, path, normal_query(query), subdomains=subdomains)]


def _origin(authority: str) -> tuple[str, str]:
    if authority.startswith("*"):  # it may stand for part of a path, where any character is allowed
        name, port = re.fullmatch(r"(.*?)(:\d+)?", authority).groups("")  # type: ignore[union-attr]
        return normal_path(name), port
    host, port = normal_origin(authority)
    if not _HOST.fullmatch(host):
        raise ValueError("that is no host name, URL or pattern")
    return host, port
