"""Scrapy works as its own documentation says."""

import asyncio
import json
import re
import sys
from pathlib import Path

import pytest
from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.downloadermiddlewares.retry import get_retry_request
from scrapy.exceptions import DropItem, IgnoreRequest, StopDownload

from index_builder.errors import OrbwebError, UsageError
from index_builder.records import Page
from scrapy_project.launch import project_process, run_crawl
from scrapy_project.spiders.engine import EngineSpider
from tests.commands import found, orbweb
from tests.docs.reading import PROJECT, blocks
from tests.scrapy_project.crawling import ORBWEB, SCRAPY, Crawled, blacklist, crawl, run
from tests.site import Reply, page, redirect


@pytest.fixture
def site(serve):
    Path("scrapy.cfg").write_text("[settings]\ndefault = scrapy_project.settings\n")
    routes = {
        "/": page("Home", "a", "b", "closed"),
        "/a": page("Apple", "c"),
        "/b": page("Banana"),
        "/c": page("Cherry"),
    }
    return serve({**routes, "/closed": page("Closed"), "/robots.txt": "User-agent: *\nDisallow: /closed"})


def component(**methods):
    return {type("Component", (), {name: staticmethod(method) for name, method in methods.items()}): 500}


def crawl_with(spider, seed, settings=None, **arguments):
    process = project_process({"RETRY_WAIT": 0.01, "LOG_INSTALL_ROOT_HANDLER": False, **(settings or {})})
    return run_crawl({"seed": seed, "whole": True, **arguments}, process, spider)


def feed(name="feed.jsonl"):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


FEED = {"FEEDS": {"feed.jsonl": {"format": "jsonl", "mode": "overwrite"}}}


def test_a_pipeline_reads_each_page_in_pool_order_and_changes_nothing_by_that(site):
    seen = []

    async def process_item(item):
        await asyncio.sleep(0.01 * (len(seen) % 2))
        seen.append(ItemAdapter(item).asdict())
        return item

    crawled = crawl(site.url, {"ITEM_PIPELINES": component(process_item=process_item)})
    assert crawled.result == crawl(site.url, output="plain").result
    assert seen == feed("output/pages.jsonl")
    assert list(seen[0]) == list(Page.__struct_fields__)


def test_the_index_follows_a_pipeline_that_edits_and_drops_and_a_refresh_edits_only_once(site):
    def process_item(item):
        if item["title"] == "Apple":
            raise DropItem("no apples")
        item["title"] += " turnip edition"
        return {**item, "url": item["url"] + "?renamed"} if item["position"] == 3 else item

    blacklist(words="turnip")
    settings = {"ITEM_PIPELINES": component(process_item=process_item), **FEED}
    first = crawl(site.url, settings)
    assert [page.title for page in first.pages] == [
        f"{name} *** edition" for name in ("Home", "Banana", "Cherry")
    ]
    assert (found("apple"), found("banana edition")) == ([], [site.url + "b?renamed"])
    assert "no apples" in orbweb(f"why {site.url}a")
    site.routes["/b"] = Reply(status=500)
    assert (crawl(None, settings).pages, len(feed())) == (first.pages, 3)
    site.routes["/b"] = page("Banana")
    assert [page.title for page in crawl().pages] == ["Home", "Apple", "Banana", "Cherry"]


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"process_item": lambda item: item if item["position"] < 3 else 1 / 0}, "ZeroDivisionError"),
        ({"process_item": lambda item: None}, "is not a page record"),
        ({"process_item": lambda item: {**item, "text": 7}}, "is not a page record"),
        ({"close_spider": lambda: 1 / 0}, "ZeroDivisionError"),
    ],
)
def test_a_pipelines_error_fails_the_crawl_and_keeps_the_old_index(site, methods, cause):
    first = crawl(site.url)
    with pytest.raises(OrbwebError, match=f"A pipeline failed with .*{cause}"):
        crawl(site.url, {"ITEM_PIPELINES": component(**methods)})
    assert Crawled().generation == first.generation
    assert crawl(site.url).result == first.result


def test_a_downloader_middleware_is_added_to_the_guards(site):
    titles = []

    def process_request(request):
        if request.url.endswith("/b"):
            return Request(site.url + "other")
        if request.url.endswith("/c"):
            raise IgnoreRequest("not today")
        return None

    def process_response(request, response):
        titles.extend(response.css("title::text").getall())
        return response

    site.routes |= {"/other": page("Other", "blocked"), "/blocked": page("Blocked")}
    blacklist("*/blocked")
    settings = {
        "DOWNLOADER_MIDDLEWARES": component(
            process_request=process_request, process_response=process_response
        )
    }
    crawled = crawl(site.url, settings)
    assert (crawled.stored, sorted(titles)) == (["/", "/a", "/other"], ["Apple", "Home", "Other"])
    assert (crawled.outcomes["/closed"], crawled.outcomes["/c"]) == ("robots", "dropped")
    assert sorted(site.paths) == ["/", "/a", "/other"]


def test_a_middleware_that_never_lets_a_request_through_costs_that_page_only(site):
    def process_request(request):
        return request.copy() if request.url.endswith("/b") else None

    crawled = crawl(site.url, {"DOWNLOADER_MIDDLEWARES": component(process_request=process_request)})
    assert crawled.stored == ["/", "/a", "/c"]


def test_a_spider_middleware_sees_each_item_with_its_own_response(site):
    async def process_spider_output(response, result):
        async for item in result:
            item["description"] = response.css("title::text").get().upper()
            yield item

    site.routes["/a"] = Reply(site.routes["/a"], delay=0.1)
    crawled = crawl(site.url, {"SPIDER_MIDDLEWARES": component(process_spider_output=process_spider_output)})
    assert [page.description for page in crawled.pages] == ["HOME", "APPLE", "BANANA", "CHERRY"]


class Titles(EngineSpider):
    name = "titles"

    def parse(self, response):
        if "again" in response.text and (retry := get_retry_request(response.request, spider=self)):
            yield retry
            return
        title = response.css("title::text").get()
        yield {"url": response.url, "title": title, **({"text": self.word} if hasattr(self, "word") else {})}
        yield from response.follow_all(css="a", callback=self.parse)


def test_a_subclass_may_yield_dicts_and_requests_and_resumes_with_them(site):
    answers = [page("Banana"), page("Try again")]
    site.routes["/b"] = lambda request: answers.pop() if len(answers) > 1 else answers[0]
    with pytest.raises(OrbwebError, match="closed before its end"):
        crawl_with(Titles, site.url, {"CLOSESPIDER_ITEMCOUNT": 2}, word="heron", _job="4f2a")
    crawl_with(Titles, site.url, FEED, word="heron")
    assert [(page.title, page.depth) for page in Crawled().pages] == [
        ("Home", 0),
        ("Apple", 1),
        ("Banana", 1),
        ("Cherry", 2),
    ]
    assert (len(found("heron")), len(feed()), site.paths.count("/")) == (4, 4, 1)


def test_items_that_are_no_pages_go_to_the_feed_and_leave_the_index_alone(site, capsys):
    first = crawl(site.url).generation
    crawl_with(Titles, site.url, FEED)
    assert [item["title"] for item in feed()] == ["Home", "Apple", "Banana", "Cherry"]
    assert Crawled().generation == first
    assert "so the index is unchanged" in capsys.readouterr().out


def test_a_callbacks_error_fails_the_crawl(site):
    broken = type("Broken", (EngineSpider,), {"parse": lambda self, response: 1 / 0})
    with pytest.raises(OrbwebError, match="The spider failed with ZeroDivisionError"):
        crawl_with(broken, site.url)


def test_the_stats_count_requests_and_items(site):
    site.routes["/b"] = Reply(status=500)
    stats = crawl_with(EngineSpider, site.url, _job="4f2a").stats.get_stats()
    assert (stats["item_scraped_count"], stats["retry/count"], stats["finish_reason"]) == (3, 2, "finished")
    assert stats["downloader/response_count"] == len(site.log)


def test_the_http_cache_answers_a_second_crawl(site):
    settings = {"HTTPCACHE_ENABLED": True, "HTTPCACHE_DIR": str(Path("cache").absolute())}
    first = crawl(site.url, settings).result
    site.close()
    assert crawl(site.url, settings).result == crawl(site.url, settings, output="other").result == first


def test_autothrottle_slows_the_crawl(site):
    crawl(site.url, {"AUTOTHROTTLE_ENABLED": True, "AUTOTHROTTLE_START_DELAY": 0.4}, sitemaps=False)
    assert site.log[1].time - site.log[0].time > 0.15


def test_scrapys_limits_hold(site):
    site.routes["/b"] = page("Banana", text="long " * 1000)
    crawled = crawl(site.url, {"DOWNLOAD_MAXSIZE": 2000, "DEPTH_LIMIT": 1})
    assert (crawled.stored, crawled.outcomes["/b"], crawled.left_out["/c"]) == (
        ["/", "/a"],
        "too_large",
        "too_deep",
    )


def test_a_signal_handler_can_stop_a_download(site):
    class Headers(EngineSpider):
        @classmethod
        def from_crawler(cls, crawler, **arguments):
            crawler.signals.connect(cls.stop, signals.headers_received)
            return super().from_crawler(crawler, **arguments)

        @staticmethod
        def stop(request):
            if request.url.endswith("/b"):
                raise StopDownload(fail=False)

    crawl_with(Headers, site.url)
    assert Crawled().stored == ["/", "/a", "/c"]


@pytest.mark.parametrize(
    "setting",
    [
        {"JOBDIR": "job"},
        {"DEPTH_PRIORITY": "1"},
        {"CONCURRENT_ITEMS": 8},
        {"SCHEDULER": "scrapy.core.scheduler.Scheduler"},
    ],
)
def test_a_setting_that_the_pool_rules_out_is_refused_by_name(site, setting):
    with pytest.raises(UsageError, match=f"The setting {next(iter(setting))} cannot work"):
        crawl(site.url, setting)
    assert site.log == []


SECOND_SPIDER = """
import scrapy

class Second(scrapy.Spider):
    name = "second"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield {"url": response.url, "text": response.css("title::text").get()}
        yield from response.follow_all(css="a")
"""


def test_a_second_spider_runs_under_the_guards_and_leaves_the_collection_alone(site):
    first = crawl(site.url).generation
    Path("second.py").write_text(SECOND_SPIDER)
    site.routes |= {"/a": redirect("/c")}
    blacklist(site.url + "b")
    options = ["-s", "SPIDER_MODULES=second", "-a", f"url={site.origin}", "-O", "feed.jsonl"]
    done = run(*SCRAPY, "crawl", "second", *options)
    assert (done.returncode, done.stderr) == (0, "")
    assert ([item["text"] for item in feed()], Crawled().generation) == (["Home", "Cherry"], first)


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("shell URLgo -c response.css('title::text').get()", "^Apple\n$"),
        ("fetch URLgo", "<title>Apple"),
        ("parse URLa --spider engine --nocolour", "'title': 'Apple'"),
        ("genspider -s NEWSPIDER_MODULE= mine example.edu", "Created spider 'mine'"),
    ],
)
def test_scrapys_other_commands_work(site, command, shown):
    site.routes["/go"] = redirect("/a")
    done = run(*SCRAPY, *command.replace("URL", site.url).split())
    assert (done.returncode, "ERROR" in done.stderr) == (0, False), done.stderr
    assert re.search(shown, done.stdout)
    assert not Path("output").exists()


def test_the_examples_of_the_extending_page_work(site):
    for code in blocks(PROJECT / "docs/extending.md", "py", "ini"):
        Path(code.partition("\n")[0].removeprefix("# ")).write_text(code)
    site.routes |= {
        "/": page("Home | Hillside School", "drafts/a", "b", text='<i data-book="/book">Emma</i>'),
        "/drafts/a": page("Draft"),
        "/b": page("Screen", head='<link rel="print" href="/print">'),
        "/print": page("Print"),
        "/book": Reply('{"title": "Emma", "summary": "A matchmaker"}', type="application/json"),
    }
    assert run(*ORBWEB, "crawl", site.url).returncode == 0
    assert [page.title for page in Crawled().pages] == ["Home", "Print"]
    done = run(sys.executable, "from_a_script.py", site.url)
    assert (done.returncode, "ERROR" in done.stderr) == (0, False), done.stderr
    assert [page.title for page in Crawled().pages] == ["Home", "Print", "Emma"]
    assert found("matchmaker") == [site.url + "book"]
