"""Turns a response into the page that a visitor's browser would show."""

from functools import partial

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from index_builder.urls import host_of, origin_of, site_of
from scrapy_project.context import context_of
from scrapy_project.download.browser.chromium import Chromium
from scrapy_project.download.browser.resources import Resource, Resources
from scrapy_project.download.browser.visit import Rendered, TabVisit
from scrapy_project.download.sizes import MIB, too_large


class Renderer:
    def __init__(self, crawler: Crawler) -> None:
        context = context_of(crawler)
        limits = context.options.limits
        self._size = int(limits.page_mib * MIB)
        self._throttles = context.throttles
        self._credentials = context.credentials
        self._seed_sites = set(map(site_of, context.options.plan.seeds))
        self._resources = Resources(context.download_file, self._size)
        self._chromium = Chromium(crawler.settings["USER_AGENT"], limits.render_seconds)
        crawler.signals.connect(self._chromium.close, signals.spider_closed)

    async def render(self, url: str, response: Response) -> Rendered:
        """Raises `FetchError`."""
        is_ours = site_of(url) in self._seed_sites or any(each.covers(url) for each in self._credentials)
        visit = partial(TabVisit, url, Resource.of(response), self._resources, not is_ours, self._pace)
        rendered = await self._chromium.render(origin_of(url), visit)
        if len(rendered.html) > self._size:
            raise too_large(self._size)
        return rendered

    def _pace(self, url: str) -> float:
        return self._throttles[host_of(url)].delay
