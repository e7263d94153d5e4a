"""The download handler: aiohttp, held to the crawl's limits and to the addresses that it may reach."""

import asyncio
import os
import socket
import ssl
from contextlib import suppress
from functools import lru_cache
from tempfile import SpooledTemporaryFile
from typing import IO, Self
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from yarl import URL

from index_builder.collection.journal import Outcome
from scrapy_project.download.address_guard import (
    AddressGuard,
    PrivateAddressError,
    address_class,
    is_loopback,
)
from scrapy_project.download.errors import NoAnswerError, NotFetchedError
from scrapy_project.download.sizes import size_limit, too_large
from scrapy_project.download.spider import spider_of
from scrapy_project.extraction import declared_type
from scrapy_project.urls import host_of, hostname_of

_HEADERS = {
    name.lower(): name
    for name in (
        b"Date",
        b"ETag",
        b"Last-Modified",
        b"Location",
        b"Retry-After",
        b"Set-Cookie",
        b"X-Robots-Tag",
    )
}
_CONNECT_SECONDS = 10
_IN_MEMORY = 1 << 20  # a larger body waits on disk until there is room for it
_ERROR_PAGE = 64 << 10  # reading a short one keeps the connection open


class GuardedResolver(AbstractResolver):
    def __init__(self, guard: AddressGuard) -> None:
        self._guard = guard

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in await self._guard.addresses(host)
        ]

    async def close(self) -> None:
        pass


class HttpHandler:
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        options = spider_of(crawler).options
        self._limits = options.limits
        self._large_bodies = spider_of(crawler).large_bodies
        self._seconds = crawler.settings.getfloat("DOWNLOAD_TIMEOUT")
        self._guard = AddressGuard({hostname_of(seed) for seed in options.plan.seeds})
        self._proxy = options.access.proxy
        self._proxy_for = lru_cache(maxsize=4096)(self._choose_proxy)
        self._tls: ssl.SSLContext | bool = crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        if self._tls and options.access.ca_bundle:
            self._tls = ssl.create_default_context()
            self._tls.load_verify_locations(options.access.ca_bundle)
        headers = {
            **crawler.settings.getdict("DEFAULT_REQUEST_HEADERS"),
            "User-Agent": crawler.settings["USER_AGENT"],
        }
        self._direct = self._session(GuardedResolver(self._guard), headers)
        self._proxied = self._session(aiohttp.ThreadedResolver(), headers)  # the proxy itself may be private

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _session(self, resolver: AbstractResolver, headers: dict[str, str]) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=resolver, ssl=self._tls, limit=0, ttl_dns_cache=300),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers=headers,
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
            max_line_size=1 << 16,
            max_field_size=1 << 16,
        )

    def _choose_proxy(self, scheme: str, host: str) -> str | None:
        if self._proxy:
            return self._proxy
        proxy = getproxies().get(scheme)
        if not proxy or is_loopback(hostname_of(f"//{host}/")) or proxy_bypass(host):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"

    async def download_request(self, request: Request) -> Response:
        seconds = min(self._seconds, request.meta.get("download_timeout", self._seconds))
        with SpooledTemporaryFile(_IN_MEMORY) as body:
            try:
                async with asyncio.timeout(seconds):
                    answer, content_type = await self._download(request, body)
            except PrivateAddressError as error:
                raise NotFetchedError(Outcome.PRIVATE_ADDRESS, str(error)) from None
            except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
                raise _explain(error, seconds) from None
            if body.tell() > _IN_MEMORY and "job" in request.meta:
                await self._large_bodies.wait_for_room(request.meta["job"])
            body.seek(0)
            protocol = "HTTP/1.1" if answer.version == aiohttp.HttpVersion11 else "HTTP/1.0"
            response = Response(request.url, answer.status, body=body.read(), protocol=protocol)
        dict.update(response.headers, _headers(answer, content_type))
        return response

    async def _download(self, request: Request, body: IO[bytes]) -> tuple[aiohttp.ClientResponse, str]:
        url, hostname = request.url, hostname_of(request.url)
        proxy = self._proxy_for(url.partition(":")[0], host_of(url))
        if proxy or address_class(hostname):  # neither goes through the guarded resolver
            with suppress(socket.gaierror):  # a proxy may know names that this machine does not
                await self._guard.addresses(hostname)
        async with (self._proxied if proxy else self._direct).get(
            _verbatim(url), headers=request.headers.to_tuple_list(), proxy=proxy, allow_redirects=False
        ) as answer:
            headers = answer.headers
            content_type = declared_type(
                headers.get("Content-Type", ""), headers.get("Content-Disposition", "")
            )
            if 200 <= answer.status < 300:
                limit = size_limit(request, content_type, self._limits)
                await _receive(answer, body, limit, truncate="truncate" in request.meta)
            elif 0 < (answer.content_length or 0) <= _ERROR_PAGE and "Content-Encoding" not in headers:
                await answer.read()
            return answer, content_type

    async def close(self) -> None:
        await self._direct.close()
        await self._proxied.close()


def _headers(answer: aiohttp.ClientResponse, content_type: str) -> dict[bytes, list[bytes]]:
    """Only those that are read, and as Scrapy's Headers holds them: it is slow to take them, and to search many."""
    headers = {b"Content-Type": [content_type.encode(errors="replace")]}
    for name, value in answer.raw_headers:
        if spelling := _HEADERS.get(name.lower()):
            headers.setdefault(spelling, []).append(value)
    return headers


async def _receive(answer: aiohttp.ClientResponse, body: IO[bytes], limit: int, truncate: bool) -> None:
    """Counted as it is unpacked, so that an endless stream and a compression bomb both meet the limit."""
    if (answer.content_length or 0) > limit and not truncate:
        raise too_large(limit)
    while body.tell() <= limit and (chunk := await answer.content.readany()):
        body.write(chunk)
    if body.tell() > limit and not truncate:
        raise too_large(limit)


def _verbatim(url: str) -> URL:
    """The server must see the URL as the page wrote it, so nothing is escaped again."""
    parsed = URL(url, encoded=True)
    return parsed.with_path(parsed.raw_path + "?", encoded=True) if url.find("?") == len(url) - 1 else parsed


def _explain(error: Exception, seconds: float) -> NoAnswerError:
    """In our own words: aiohttp's may quote headers or a proxy's password."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        cause = getattr(error.certificate_error, "verify_message", "").rstrip(".")
        advice = "give a private CA's file with --ca-bundle"
        return NoAnswerError(f"its certificate is not trusted ({cause}); {advice}", worth_retrying=False)
    if isinstance(error, aiohttp.ClientSSLError):
        return NoAnswerError("the TLS handshake failed", worth_retrying=False)
    if isinstance(error, aiohttp.ClientProxyConnectionError | aiohttp.ClientHttpProxyError):
        refused = isinstance(error, aiohttp.ClientHttpProxyError)
        cause = "the proxy refused the request" if refused else "the proxy cannot be reached"
        return NoAnswerError(cause, connected=not refused)
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return NoAnswerError("no such host was found")
    if isinstance(error, aiohttp.ConnectionTimeoutError):
        return NoAnswerError(
            f"no connection within {_CONNECT_SECONDS} s", worth_retrying=False, connected=False
        )
    if isinstance(error, aiohttp.ClientConnectorError):
        return NoAnswerError(
            os.strerror(error.errno).lower() if error.errno else "cannot connect", connected=False
        )
    if isinstance(error, TimeoutError):
        return NoAnswerError(f"timed out after {seconds:g} s", worth_retrying=False)
    if isinstance(error, ValueError):
        return NoAnswerError("the address cannot be requested", worth_retrying=False)
    return NoAnswerError("the connection broke, or its answer was not valid HTTP")
