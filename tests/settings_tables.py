"""The struct of each table in `orbweb.toml`."""

from frontend.search.settings import SearchSettings
from frontend.web.settings import ServeSettings
from index_builder.meaning.settings import MeaningSettings
from scrapy_project.options import CrawlTable, Limits

STRUCTS = {
    "crawl": CrawlTable,
    "limits": Limits,
    "meaning": MeaningSettings,
    "search": SearchSettings,
    "serve": ServeSettings,
}
