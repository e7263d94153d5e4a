"""Headers that sign a crawl in, each for one named host. They are never stored, logged or quoted."""

import os
import re
from base64 import b64encode
from pathlib import Path

import msgspec

from index_builder.config import read_text
from index_builder.errors import UsageError
from index_builder.urls import host_of, hostname_of, resolve

VARIABLE = "ORBWEB_CREDENTIALS"
_LINE = re.compile(r"(\S+)\s+(cookie|header|basic):?\s+([^\x00-\x08\x0a-\x1f\x7f]+)", re.IGNORECASE)
_HEADER = re.compile(r"([A-Za-z0-9_-]+)\s*:\s*(.+)")


class Credential(msgspec.Struct, frozen=True):
    hostname: str
    port: int | None  # None is any port
    name: str
    value: str
    allows_http: bool = False  # a stray http:// link must not send in the clear what was meant for https

    def __repr__(self) -> str:
        return f"<{self.name} for {self.hostname}>"

    def covers(self, url: str) -> bool:
        is_its_host = self.hostname == hostname_of(url) and self.port in (None, _port(url))
        return is_its_host and (self.allows_http or url.startswith("https:"))


def signed_headers(
    headers: list[tuple[str, str]], url: str, credentials: list[Credential]
) -> list[tuple[str, str]]:
    """A request's headers with the credentials for its URL. Cookies are joined, and others replaced."""
    for credential in credentials:
        if credential.covers(url):
            name = credential.name.lower()
            cookies = [value for key, value in headers if key.lower() == name == "cookie"]
            headers = [header for header in headers if header[0].lower() != name]
            headers.append((credential.name, "; ".join([credential.value, *cookies])))
    return headers


def load_credentials(file: str, seeds: list[str]) -> list[Credential]:
    plain_hosts = {hostname_of(seed) for seed in seeds if seed.startswith("http:")}
    sources = {VARIABLE: os.environ.get(VARIABLE, "")}
    if file:
        sources[file] = read_text(Path(file), "credentials")
        if not sources[file].strip():
            raise UsageError(f"The credentials file {file} is empty, so the crawl would not be signed in.")
    return [
        _parse(line.strip(), f"Line {number} of {source}", plain_hosts)
        for source, text in sources.items()
        for number, line in enumerate(text.splitlines(), 1)
        if line.strip() and not line.lstrip().startswith("#")
    ]


def _parse(line: str, where: str, plain_hosts: set[str]) -> Credential:
    if match := _LINE.fullmatch(line):
        host, kind, secret = match[1].split("://")[-1].rstrip("/"), match[2].lower(), match[3]
        if kind == "cookie":
            secret = f"Cookie: {secret}" if "=" in secret else ""
        elif kind == "basic":
            secret = f"Authorization: Basic {b64encode(secret.encode()).decode()}" if ":" in secret else ""
        url, header = resolve("http://host/", f"//{host}"), _HEADER.fullmatch(secret)
        if url and header and not re.search(r"[/*@]", host):
            port = _port(url) if re.search(r":\d+$", host) else None
            return Credential(hostname_of(url), port, header[1], header[2], hostname_of(url) in plain_hosts)
    raise UsageError(
        f"{where} is not understood. Write `HOST cookie NAME=VALUE`, `HOST header NAME: VALUE` "
        "or `HOST basic USER:PASSWORD`."
    )


def _port(url: str) -> int:
    port = host_of(url).rpartition("]")[2].partition(":")[2]
    return int(port or (443 if url.startswith("https:") else 80))
