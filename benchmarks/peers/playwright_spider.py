"""A plain scrapy-playwright spider that saves each docsify route's title and text. As a script: URL RECORDS."""

import sys
from collections.abc import AsyncIterator, Iterator
from typing import Any

from scrapy import Request, Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response
from scrapy_playwright.page import PageMethod

from scrapy_project.download.browser.installation import find_chromium


class RenderingSpider(Spider):
    name = "rendering"

    async def start(self) -> AsyncIterator[Request]:
        self.seen = {"#/"}
        yield self.request("#/")

    def request(self, route: str) -> Request:
        wait = PageMethod("wait_for_selector", "article h1")  # it is told what a finished page has
        meta = {"playwright": True, "playwright_page_methods": [wait]}
        return Request(self.start_urls[0] + route, meta=meta, dont_filter=True)

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Request | dict[str, Any]]:
        text = response.xpath("string(//body)").get()
        yield {"url": response.url, "title": response.css("title::text").get(), "text": text}
        for route in response.css("a::attr(href)").re(r"^#/[^?]*"):
            if route not in self.seen:
                self.seen.add(route)
                yield self.request(route)


def crawl(url: str, records: str) -> None:
    process = CrawlerProcess(
        {
            "FEEDS": {records: {"format": "jsonlines"}},
            "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
            "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": find_chromium()},
            "CONCURRENT_REQUESTS_PER_DOMAIN": 4,
            "DOWNLOAD_DELAY": 0,
            "LOG_LEVEL": "ERROR",
            "TELNETCONSOLE_ENABLED": False,
            "REMOTE_CONTROL_ENABLED": False,
        }
    )
    process.crawl(RenderingSpider, start_urls=[url])
    process.start()


if __name__ == "__main__":
    crawl(*sys.argv[1:])
