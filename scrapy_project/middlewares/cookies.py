"""Cookies that a site sets last for one chain of redirects, so no page depends on which came before it."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar


class RedirectCookiesMiddleware:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        return cls()

    def process_request(self, request: Request) -> None:
        if (job := request.meta.get("job")) and job.cookies:
            jar = CookieJar()
            for url, cookie in job.cookies:
                jar.extract_cookies(Response(url, headers={"Set-Cookie": cookie}), Request(url))
            jar.add_cookie_header(request)
