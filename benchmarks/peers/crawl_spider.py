"""A stock Scrapy `CrawlSpider` that saves each page's title and text. As a script: URL RECORDS."""

import re
import sys
from typing import Any

from scrapy.crawler import CrawlerProcess
from scrapy.http import Response
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule


class StockSpider(CrawlSpider):
    name = "stock"

    def parse_page(self, response: Response) -> dict[str, Any]:
        text = response.xpath("string(//body)").get()
        return {"url": response.url, "title": response.css("title::text").get(), "text": text}


def crawl(url: str, records: str) -> None:
    StockSpider.rules = [Rule(LinkExtractor(allow=f"^{re.escape(url)}"), "parse_page", follow=True)]
    process = CrawlerProcess(
        {
            "FEEDS": {records: {"format": "jsonlines"}},
            "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
            "DOWNLOAD_DELAY": 0,
            "LOG_LEVEL": "ERROR",
            "TELNETCONSOLE_ENABLED": False,
            "REMOTE_CONTROL_ENABLED": False,
        }
    )
    process.crawl(StockSpider, start_urls=[url], allowed_domains=["127.0.0.1"])
    process.start()


if __name__ == "__main__":
    crawl(*sys.argv[1:])
