"""The download handler: aiohttp, held to the crawl's limits and to the addresses that it may reach."""

import asyncio
import socket
import ssl
import zlib
from contextlib import suppress
from functools import cached_property, lru_cache
from ipaddress import ip_address, ip_network
from tempfile import SpooledTemporaryFile
from time import monotonic
from typing import IO, Self
from urllib.request import getproxies, proxy_bypass

import aiohttp
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from twisted.python.failure import Failure
from yarl import URL

from index_builder.collection.journal import Outcome
from index_builder.urls import host_of, hostname_of, is_loopback
from scrapy_project.context import context_of
from scrapy_project.download.address_guard import GuardedResolver, PrivateAddressError, address_class
from scrapy_project.download.credentials import signed_headers
from scrapy_project.download.errors import CONNECT_SECONDS, RefusedError, explain
from scrapy_project.download.gzip_stream import GzipStream
from scrapy_project.download.requests import web_url
from scrapy_project.download.sizes import size_limit, too_large
from scrapy_project.extraction import declared_type

_IN_MEMORY = 1 << 20  # a larger body waits on disk until there is room for it
_ERROR_PAGE = 64 << 10  # reading a short one keeps the connection open
_FAILURES = (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError, EOFError, zlib.error)


class HttpHandler:
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        context, settings = context_of(crawler), crawler.settings
        access = context.options.access
        self._crawler = crawler
        self._limits = context.options.limits
        self._large_bodies = context.large_bodies
        self._guard = context.address_guard
        self._credentials = context.credentials
        self._seconds = settings.getfloat("DOWNLOAD_TIMEOUT")
        self._most_bytes = settings.getint("DOWNLOAD_MAXSIZE")
        self._proxies = getproxies() if settings.getbool("HTTPPROXY_ENABLED") else {}
        self._proxy = access.proxy
        self._proxy_for = lru_cache(maxsize=4096)(self._choose_proxy)
        self._ca_bundle = access.ca_bundle
        self._verifies = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        self._direct = self._session(GuardedResolver(self._guard))
        self._proxied = self._session(aiohttp.ThreadedResolver())  # the proxy itself may be private

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _session(self, resolver: aiohttp.abc.AbstractResolver) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(resolver=resolver, limit=0, ttl_dns_cache=300),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            max_line_size=1 << 16,
            max_field_size=1 << 16,
            max_headers=1024,
        )

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        # As curl verifies. Python 3.13 would refuse an authority that plain `openssl req -x509` has made.
        context.verify_flags = context.verify_flags & ~ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
        if self._ca_bundle:
            context.load_verify_locations(self._ca_bundle)
        return context

    def _choose_proxy(self, scheme: str, host: str) -> str | None:
        if self._proxy:
            return self._proxy
        proxy = self._proxies.get(scheme)
        hostname = hostname_of(f"//{host}/")
        if not proxy or is_loopback(hostname) or proxy_bypass(host):
            return None
        for exception in self._proxies.get("no", "").split(","):
            with suppress(ValueError):  # curl takes networks there, and urllib does not
                if ip_address(hostname) in ip_network(exception.strip(), strict=False):
                    return None
        return proxy if "://" in proxy else f"http://{proxy}"

    async def download_request(self, request: Request) -> Response:
        seconds = request.meta.get("download_timeout", self._seconds)
        with SpooledTemporaryFile(_IN_MEMORY) as body:
            try:
                async with asyncio.timeout(seconds or None):
                    answer, headers, stop = await self._download(request, body)
            except PrivateAddressError as error:
                raise RefusedError(Outcome.PRIVATE_ADDRESS, str(error)) from None
            except _FAILURES as error:
                raise explain(error, seconds) from None
            if body.tell() > _IN_MEMORY and "job" in request.meta:
                await self._large_bodies.wait_for_room(request.meta["job"])
            body.seek(0)
            data = body.read()
        response = responsetypes.from_args(headers, request.url, body=data)(
            request.url,
            answer.status,
            body=data,
            flags=["download_stopped"] if stop else None,
            protocol="HTTP/1.1" if answer.version == aiohttp.HttpVersion11 else "HTTP/1.0",
        )
        response.headers = headers
        if stop and stop.fail:
            stop.response = response
            raise stop
        return response

    async def _download(
        self, request: Request, body: IO[bytes]
    ) -> tuple[aiohttp.ClientResponse, Headers, StopDownload | None]:
        if not (url := web_url(request.url)):
            raise ValueError(request.url)
        hostname, start = hostname_of(url), monotonic()
        proxy = request.meta.get("proxy") or self._proxy_for(url.partition(":")[0], host_of(url))
        if proxy or address_class(hostname):  # neither goes through the guarded resolver
            with suppress(socket.gaierror):  # a proxy may know names that this machine does not
                await self._guard.addresses(hostname)
        # Credentials are added only here, so that no copy of a request can carry them to another host.
        sent = signed_headers(
            request.headers.to_tuple_list(),
            url,
            [] if request.meta.get("is_anonymous") else self._credentials,
        )
        async with (self._proxied if proxy else self._direct).request(
            request.method,
            _verbatim(url.partition("#")[0]),
            headers=sent,
            data=request.body or None,
            proxy=proxy,
            allow_redirects=False,
            ssl=self._verifies and (url.startswith("http:") or self._tls),
        ) as answer:
            request.meta["download_latency"] = monotonic() - start
            headers = Headers(answer.raw_headers)
            try:
                self._announce(
                    signals.headers_received, request, headers=headers, body_length=answer.content_length
                )
                await self._receive(request, answer, headers, body)
            except StopDownload as stop:
                return answer, headers, stop
            return answer, headers, None

    async def _receive(
        self, request: Request, answer: aiohttp.ClientResponse, headers: Headers, body: IO[bytes]
    ) -> None:
        """Counted as it is unpacked, so that an endless stream and a compression bomb both meet the limit."""
        meta, length = request.meta, answer.content_length or 0
        limit, truncates = meta.get("download_maxsize", self._most_bytes) or 1 << 62, "truncate" in meta
        if not 200 <= answer.status < 300 and ("job" in meta or "is_site_file" in meta):
            limit, truncates = _ERROR_PAGE, True
            if not 0 < length <= limit or "Content-Encoding" in answer.headers:
                return
        elif "job" in meta:
            limit = min(
                limit,
                size_limit(
                    meta["job"],
                    declared_type(
                        answer.headers.get("Content-Type", ""), answer.headers.get("Content-Disposition", "")
                    ),
                    self._limits,
                ),
            )
        if length > limit and not truncates:
            raise too_large(limit)
        is_gzip = answer.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip")
        gzip = GzipStream() if is_gzip and headers.pop(b"Content-Encoding") else None
        while chunk := await answer.content.readany():
            for piece in gzip.unpack(chunk) if gzip else (chunk,):
                body.write(piece)
                if body.tell() > limit:
                    if truncates:
                        return
                    raise too_large(limit)
            self._announce(signals.bytes_received, request, data=chunk)
        if gzip:
            gzip.check_end()

    def _announce(self, signal: object, request: Request, **details: object) -> None:
        crawler = self._crawler
        for _, result in crawler.signals.send_catch_log(
            signal, request=request, spider=crawler.spider, **details
        ):
            if isinstance(result, Failure) and isinstance(result.value, StopDownload):
                raise result.value

    async def close(self) -> None:
        await self._direct.close()
        await self._proxied.close()


def _verbatim(url: str) -> URL:
    """The server must see the URL as the page wrote it, so nothing is escaped again."""
    parsed = URL(url, encoded=True)
    return parsed.with_path(parsed.raw_path + "?", encoded=True) if url.find("?") == len(url) - 1 else parsed
