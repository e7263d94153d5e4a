"""The ways a request ends without a response."""

import logging
import os

import aiohttp
from scrapy.exceptions import DownloadFailedError, IgnoreRequest

from index_builder.collection.journal import Outcome

CONNECT_SECONDS = 10

# By OpenSSL's code.
_CERTIFICATE_FAULTS: dict[object, str] = {
    9: "it is not valid yet; check this machine's clock",
    10: "it has expired, so the site must renew it",
    **dict.fromkeys((18, 19), "its authority is a private one; give that one's file with --ca-bundle"),
    **dict.fromkeys(
        (2, 20, 21),
        "its issuer is unknown: the server leaves out an intermediate certificate, or its authority is a private "
        "one, whose file --ca-bundle takes",
    ),
    **dict.fromkeys((62, 64), "it is for another name; crawl the site under the name that it has"),
}

logger = logging.getLogger(__name__)


class FetchError(Exception):
    def __init__(self, outcome: Outcome, detail: str, status: int = 0, transient: bool = False) -> None:
        super().__init__(detail)
        self.outcome = outcome
        self.detail = detail
        self.status = status
        self.transient = transient

    def final(self) -> "FetchError":
        """The same failure for another request, which is not to be tried again."""
        return RefusedError(self.outcome, self.detail, self.status, self.transient)


class RefusedError(FetchError, IgnoreRequest):
    """One of Orbweb's rules forbids the request."""


class NoAnswerError(FetchError):
    """The connection failed, broke or timed out."""

    def __init__(self, detail: str, connected: bool = True) -> None:
        super().__init__(Outcome.FAILED, detail, transient=True)
        self.connected = connected

    def final(self) -> FetchError:
        return NoAnswerError(self.detail, self.connected)


class RetryableError(NoAnswerError, DownloadFailedError):
    """Scrapy's retry middleware tries these again."""


def as_fetch_error(error: Exception, url: str) -> FetchError:
    """For what any middleware may have raised."""
    if isinstance(error, FetchError):
        return error
    if isinstance(error, IgnoreRequest):
        return FetchError(Outcome.DROPPED, f"a middleware ignored the request: {error}"[:200].rstrip(": "))
    logger.error("Error downloading %s", url, exc_info=error)
    return FetchError(Outcome.FAILED, f"the request failed with {type(error).__name__}", transient=True)


def explain(error: Exception, seconds: float) -> NoAnswerError:
    """In our own words: aiohttp's may quote headers or a proxy's password."""
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        code, message = (
            getattr(error.certificate_error, name, "") for name in ("verify_code", "verify_message")
        )
        return NoAnswerError(f"its certificate is not trusted ({_CERTIFICATE_FAULTS.get(code, message)})")
    if isinstance(error, aiohttp.ClientSSLError):
        return NoAnswerError("the TLS handshake failed")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return RetryableError("the proxy refused the request", connected=False)
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return RetryableError("the proxy cannot be reached")
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return RetryableError("no such host was found")
    if isinstance(error, aiohttp.ConnectionTimeoutError):
        return NoAnswerError(f"no connection within {CONNECT_SECONDS} s", connected=False)
    if isinstance(error, aiohttp.ClientConnectorError):
        return RetryableError(
            os.strerror(error.errno).lower() if error.errno else "cannot connect", connected=False
        )
    if isinstance(error, TimeoutError):
        return NoAnswerError(f"timed out after {seconds:g} s")
    if isinstance(error, ValueError):
        return NoAnswerError("the address cannot be requested")
    return RetryableError("the connection broke, or its answer was not valid HTTP")
