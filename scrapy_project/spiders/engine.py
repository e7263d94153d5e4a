"""The spider behind `scrapy crawl engine` and `orbweb crawl`."""

from collections.abc import AsyncIterator
from functools import cached_property
from time import time
from typing import TYPE_CHECKING, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from index_builder.collection.journal import Outcome
from index_builder.urls import tidy
from scrapy_project.context import CrawlContext, context_of
from scrapy_project.download import responses
from scrapy_project.download.browser.installation import missing_parts
from scrapy_project.download.errors import FetchError
from scrapy_project.download.sitemaps import SitemapWalk, is_sitemap
from scrapy_project.download.sizes import unsupported
from scrapy_project.extraction import declared_type, filetype_of
from scrapy_project.frontier.jobs import FetchResult, PageSummary
from scrapy_project.items import PageItem
from scrapy_project.options import is_option, parse_arguments
from scrapy_project.run.scrapy_settings import check_settings
from scrapy_project.scheduler import scheduler_of
from scrapy_project.settings import without_stock
from scrapy_project.workers.reading import ReadTask

if TYPE_CHECKING:
    from scrapy_project.download.browser.renderer import Renderer
    from scrapy_project.download.browser.visit import Rendered

# The pool does these middlewares' work itself, in a way that does not depend on the order of downloads.
_REPLACED_MIDDLEWARES = (
    "cookies depth downloadtimeout httpauth metacopy redirect referer start uriuserinfo urllength"
)


class EngineSpider(Spider):
    """The scheduler makes this spider's requests from the pool, and `parse` makes an item of each page."""

    name = "engine"

    def __init__(self, name: str | None = None, **kwargs: Any) -> None:
        super().__init__(name, **{key: kwargs[key] for key in kwargs if key != "user_agent"})
        self.given = kwargs
        self._renderer: Renderer | None = None
        self.is_subclass = type(self) is not EngineSpider
        options = {
            key: kwargs[key] for key in kwargs if is_option(key) or not (self.is_subclass or key[:1] == "_")
        }
        self.arguments = parse_arguments(({"seed": self.start_urls} if self.start_urls else {}) | options)

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        replaced = _REPLACED_MIDDLEWARES.split() + ["offsite"] * (not hasattr(cls, "allowed_domains"))
        for name in ("DOWNLOADER_MIDDLEWARES_BASE", "SPIDER_MIDDLEWARES_BASE"):
            settings.set(name, without_stock(settings.getdict(name), *replaced), "spider")
        # Scrapy otherwise builds two log records for each page, only for its handler to drop them.
        settings.set(
            "LOG_LEVELS", {"scrapy": settings["LOG_LEVEL"]} | settings.getdict("LOG_LEVELS"), "spider"
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        check_settings(crawler.settings)
        spider = super().from_crawler(crawler, *args, **kwargs)
        if spider.arguments.cluster:
            crawler.settings.set("SCHEDULER", crawler.settings["CLUSTER_SCHEDULER"], "cmdline")
        return spider

    @cached_property
    def context(self) -> CrawlContext:
        return context_of(self.crawler)

    async def start(self) -> AsyncIterator[Any]:
        """Put the seeds into the pool."""
        with self.context.failing_on_error():
            scheduler_of(self.crawler).start_crawl(self.is_subclass)
        return
        yield

    async def parse(self, response: Response, **kwargs: Any) -> AsyncIterator[Any]:
        """Yield the page's item. Its links go into `response.meta`, and from there to the pool."""
        result = response.meta["result"] = await self._read(response)
        if result.page and (record := result.page.record):
            result.page.record = b""
            yield PageItem.from_record(record)

    async def _read(self, response: Response) -> FetchResult:
        context, job, status = self.context, responses.job_of(response), response.status
        if not 200 <= status < 300:
            return responses.without_page(response, self, context.agent)
        if job.is_seed and is_sitemap(response.body):
            walk = SitemapWalk(context.download_file, job.target, context.options.plan.Y)
            await walk.read(job.target, response.body)
            return walk.report_to(FetchResult(job, Outcome.SITEMAP, status))
        headers = responses.header_values(response.headers)
        content_type = declared_type(headers.get("content-type", ""), headers.get("content-disposition", ""))
        if not (filetype := filetype_of(job.target, content_type)):
            return FetchResult(job, Outcome.UNSUPPORTED, status, unsupported(content_type).detail)
        if not response.body:
            return FetchResult(job, Outcome.UNREADABLE, status, "it is empty", transient=True)

        url = tidy(job.target) if job.redirects else job.target
        directives = responses.robots_directives(response, context.agent)
        task = ReadTask(url, response.body, content_type, headers, directives)
        page = await context.readers.read(task)
        if filetype == "html" and self._needs_browser(url, page):
            try:
                rendered = await self._render(url, response)
            except FetchError as error:
                return FetchResult(job, error.outcome, status, error.detail, error.transient)
            if not rendered.html or _page_of(rendered.url) != _page_of(url):
                return responses.redirected(job, response, rendered.url)
            task.body, task.content_type, task.is_rendered = (
                rendered.html.encode(),
                "text/html; charset=utf-8",
                True,
            )
            page = PageSummary(error=rendered.fault) if rendered.fault else await context.readers.read(task)
            headers = {}  # its validators say nothing of what its scripts load
        if page.error:
            return FetchResult(job, Outcome.UNREADABLE, status, page.error, transient=True)
        if page.not_found:
            return FetchResult(job, Outcome.NOT_FOUND, status)
        if page.refresh_url:
            return responses.redirected(job, response, page.refresh_url)
        outcome = Outcome.STORED if page.record else Outcome.NOINDEX
        etag, modified = responses.validators(headers)
        return FetchResult(
            job, outcome, status, etag=etag, last_modified=modified, time=int(time()), page=page
        )

    def _needs_browser(self, url: str, page: PageSummary) -> bool:
        render = self.context.options.access.render
        is_empty = "#" in url or bool(page.traits and page.traits.needs_javascript)
        is_page = not (page.error or page.refresh_url)
        return is_page and (render == "always" or (render == "auto" and is_empty and not missing_parts()))

    async def _render(self, url: str, response: Response) -> "Rendered":
        from scrapy_project.download.browser.renderer import Renderer  # Playwright is an extra

        # Not a cached property, since Scrapy's feeds read every attribute of a spider.
        self._renderer = self._renderer or Renderer(self.crawler)
        return await self._renderer.render(url, response)


def _page_of(url: str) -> tuple[str, str]:
    """Without the query, in which applications keep their state."""
    address, _, route = url.partition("#")
    return address.partition("?")[0], route.partition("?")[0]
