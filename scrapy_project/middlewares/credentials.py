"""Credentials go to the host that they name, and to no other, wherever a link or a redirect leads."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from scrapy_project.middlewares.base import Middleware
from scrapy_project.urls import hostname_of


class CredentialsMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.spider.credentials:
            raise NotConfigured
        seeds = self.spider.options.plan.seeds
        self._plain_http = {hostname_of(seed) for seed in seeds if seed.startswith("http:")}

    def process_request(self, request: Request) -> None:
        # A stray http:// link must not send in the clear what was meant for https.
        if request.url.startswith("http:") and hostname_of(request.url) not in self._plain_http:
            return
        for credential in self.spider.credentials:
            if credential.covers(request.url):
                earlier = request.headers.getlist("Cookie") if credential.name.lower() == "cookie" else []
                request.headers[credential.name] = b"; ".join([credential.value.encode(), *earlier])
