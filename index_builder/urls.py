"""Resolves URLs as a browser does, and takes resolved ones apart."""

import re
from ipaddress import ip_address

from ada_url import join_url

_TRACKING = re.compile(
    r"(?:utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|igshid|mc_[ce]id|_g[al]|_hs(?:enc|mi)|mkt_tok"
    r"|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)(?:=|$)",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";jsessionid=[^/?;]*|/\([A-Z]\(\w{16,}\)\)(?=/)", re.IGNORECASE)


def resolve(base: str, href: str) -> str | None:
    """Where `href` leads from `base`, without its fragment. None unless that is an http(s) address."""
    try:
        url = join_url(base, href)
    except ValueError:
        return None
    return url.partition("#")[0] if url.startswith(("http://", "https://")) else None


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


def is_loopback(hostname: str) -> bool:
    """Whether the name or IP address always means this machine. No name is looked up."""
    try:
        address = ip_address(hostname)
    except ValueError:
        return f".{hostname}".endswith(".localhost")
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified
