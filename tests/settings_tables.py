"""The struct of each table in `orbweb.toml`."""

from frontend.search.settings import SearchSettings
from frontend.web.settings import ServeSettings
from scrapy_project.options import CrawlTable, Limits

STRUCTS = {"crawl": CrawlTable, "limits": Limits, "search": SearchSettings, "serve": ServeSettings}
