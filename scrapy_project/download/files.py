"""Downloads a file that is not one of the pool's pages: robots.txt, a sitemap, or what a rendered page asks for."""

from collections.abc import Iterable

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from index_builder.urls import origin_of, tidy
from scrapy_project.download import responses
from scrapy_project.download.errors import as_fetch_error

_MOST_REDIRECTS = 5


async def download_file(
    crawler: Crawler,
    url: str,
    size: int,
    seconds: float = 1e6,
    headers: Iterable[tuple[str, str]] = (),
    **meta: object,
) -> Response:
    """Raises `FetchError`. The file may have up to `size` bytes."""
    meta |= {
        **dict.fromkeys(("is_site_file", "verbatim_url", "dont_redirect", "allow_offsite"), True),
        "download_maxsize": size,
        "download_timeout": min(seconds, crawler.settings.getfloat("DOWNLOAD_TIMEOUT")),
    }
    for _ in range(_MOST_REDIRECTS + 1):
        try:
            response = await crawler.engine.download_async(
                Request(url, NO_CALLBACK, headers=headers, meta=meta)
            )
        except Exception as error:
            raise as_fetch_error(error, url) from None
        if not (target := responses.location(response)):
            break
        url, headers = tidy(target), headers if origin_of(target) == origin_of(url) else ()
    return response
