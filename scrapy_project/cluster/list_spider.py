"""The spider on a worker. It fetches a list that the pool's owner gave it, and follows nothing by itself."""

import os
import pickle
import sys
from collections.abc import AsyncIterator
from tempfile import NamedTemporaryFile
from time import monotonic
from typing import Any, Self

import msgspec
from msgspec.structs import replace
from scrapy.crawler import Crawler

from scrapy_project.cluster.task import FetchList, HostNotes, Setup, decode_list
from scrapy_project.download.spider import FetchingSpider
from scrapy_project.frontier.jobs import FetchResult, Job
from scrapy_project.run.launch import project_process, run_spider
from scrapy_project.urls import host_of
from scrapy_project.workers.forks import FORKS
from scrapy_project.workers.frames import read_frame
from scrapy_project.workers.lifeline import end_when_closed

# A task gives back what it has not begun by then, so that one slow host does not hold up the rest for long.
_SECONDS = 30
_BYTES = 64 << 20


class ListSpider(FetchingSpider):
    name = "list"
    _given: FetchList
    _outcomes: list[FetchResult]
    _deadline: float
    _room = _BYTES

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler)
        setup: Setup = kwargs["setup"]
        options = setup.options
        if setup.certificates:
            bundle = spider.cleanup.enter_context(NamedTemporaryFile(buffering=0))  # noqa: SIM115
            bundle.write(setup.certificates)
            options = replace(options, access=replace(options.access, ca_bundle=bundle.name))
        spider.prepare(options, setup.credentials, lambda: setup.blacklists)
        spider._given, spider._outcomes, spider._deadline = kwargs["given"], [], monotonic() + _SECONDS
        return spider

    async def start(self) -> AsyncIterator[object]:
        for name, notes in self._given.hosts.items():
            host = self.hosts[name]
            host.pause(notes.wait)
            host.back_off, host.answers = notes.back_off, notes.answers
            self.robots.bodies |= notes.robots
        for job in self._given.jobs:
            self.lists.add(job)
        self.wake_engine()
        return
        yield

    def deliver(self, fetched: FetchResult) -> None:
        self._outcomes.append(fetched)
        self._room -= len(fetched.reading.record) if fetched.reading else 0
        if self._room < 0 or monotonic() > self._deadline:
            self.lists.clear()

    def answer(self) -> FetchList:
        done = {fetched.job.url for fetched in self._outcomes}
        undone: list[Job] = [job for job in self._given.jobs if job.url not in done]
        notes = {}
        for name in self._given.hosts:
            host = self.hosts[name]
            robots = {origin: file for origin, file in self.robots.bodies.items() if host_of(origin) == name}
            notes[name] = HostNotes(
                max(0, host.next_start - monotonic()), host.back_off, host.answers, robots
            )
        return FetchList(undone, notes, self._outcomes)


def main() -> None:
    FORKS.start()
    setup: Setup = pickle.loads(read_frame(sys.stdin.buffer))
    given = decode_list(read_frame(sys.stdin.buffer))
    end_when_closed(sys.stdin.fileno())
    process = project_process(setup.settings)
    process.settings["ITEM_PIPELINES"].clear()
    spider = run_spider(process, process.create_crawler(ListSpider), {"setup": setup, "given": given})
    assert isinstance(spider, ListSpider)
    with os.fdopen(1, "wb") as output:  # under PYTHONUNBUFFERED, `sys.stdout` may write only a part
        output.write(msgspec.msgpack.encode(spider.answer()))


if __name__ == "__main__":
    main()
