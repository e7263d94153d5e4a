"""Cookies that a site sets last for one chain of redirects, so no page depends on which came before it."""

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar


class ChainCookiesMiddleware:
    def process_request(self, request: Request) -> None:
        if (job := request.meta.get("job")) and job.cookies:
            jar = CookieJar()
            for url, cookie in job.cookies:
                jar.extract_cookies(Response(url, headers={"Set-Cookie": cookie}), Request(url))
            jar.add_cookie_header(request)
