"""The parts of a URL that is already in the browser's normal form, and the clutter that a link can lose."""

import re
from collections import defaultdict

from index_builder.records import Link

_TRACKING = re.compile(
    r"(?:utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_g[al]|_hs(?:enc|mi)|mkt_tok"
    r"|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)(?:=|$)",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/?;]*|/\([A-Z]\(\w{16,}\)\)(?=/)", re.IGNORECASE)
_PERHAPS_SESSION = re.compile(
    r"(?<=[?&])(?:s|sid|sess|sess_?id|session|session_?id)=[\w-]{6,}", re.IGNORECASE
)
_SIGN_OUT_URL = re.compile(
    r"(?<![a-z])(?:log|sign)[-_]?(?:out|off)(?![a-z])|abmelden|deconnexion", re.IGNORECASE
)
_SIGN_OUT_TEXT = re.compile(
    r"\W*(?:(?:log|sign)[- ]?(?:me )?(?:out|off)|abmelden|(?:se )?déconne\w+|cerrar sesión|выйти)\W*",
    re.IGNORECASE,
)


def host_of(url: str) -> str:
    """The host, with its port if the URL names one."""
    return url.split("/", 3)[2]


def site_of(url: str) -> str:
    """The host and port without `www.`, which is the same site."""
    return host_of(url).removeprefix("www.")


def hostname_of(url: str) -> str:
    """The host without its port, and an IPv6 address without its brackets."""
    host = host_of(url)
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0]


def origin_of(url: str) -> str:
    return url[: url.index("/", 8)]


def path_of(url: str) -> str:
    return url[url.index("/", 8) :].partition("?")[0]


def folder_of(url: str) -> str:
    return path_of(url).rpartition("/")[0] + "/"


def tidy(url: str, sessions: frozenset[str] = frozenset()) -> str:
    """The URL without user info, tracking parameters and session ids. All else stays as it was written."""
    scheme, _, host, rest = url.split("/", 3)
    path, mark, query = rest.partition("?")
    if query:
        query = "&".join(pair for pair in query.split("&") if not (pair in sessions or _TRACKING.match(pair)))
        mark = "?" if query else ""
    return f"{scheme}//{host.rpartition('@')[2]}{_SESSION_IN_PATH.sub('', '/' + path)}{mark}{query}"


def tidy_links(links: list[Link]) -> None:
    """Tidy a page's links in place.

    A name such as `sid` may as well select a story, so it counts as a session id only where the page
    hands one value to several paths.
    """
    cluttered = [link for link in links if "?" in (url := link.url) or ";" in url or "(" in url or "@" in url]
    if not cluttered:
        return
    paths = defaultdict(set)
    for link in cluttered:
        for pair in _PERHAPS_SESSION.findall(link.url):
            paths[pair].add(path_of(link.url))
    sessions = frozenset(pair for pair, seen in paths.items() if len(seen) > 1 and _is_token(pair))
    for link in cluttered:
        link.url = tidy(link.url, sessions)


def _is_token(pair: str) -> bool:
    value = pair.partition("=")[2]
    return len(value) >= 16 or not (value.isalpha() or value.isdigit())


def signs_out(url: str, text: str = "") -> bool:
    return bool(_SIGN_OUT_URL.search(url, len(origin_of(url))) or _SIGN_OUT_TEXT.fullmatch(text))
