"""Hands the pool's jobs to a cluster as fetch lists. A host is in at most one list at a time."""

import asyncio
import pickle
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from math import ceil
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

import msgspec
from scrapy.settings import SETTINGS_PRIORITIES

from index_builder.errors import UsageError
from scrapy_project.cluster.connection import connect
from scrapy_project.cluster.task import FetchList, HostNotes, Setup, decode_list, fetch_list
from scrapy_project.download.address_guard import is_loopback
from scrapy_project.download.spider import FetchingSpider
from scrapy_project.frontier.host_queues import HostQueues
from scrapy_project.frontier.jobs import Job
from scrapy_project.urls import host_of

if TYPE_CHECKING:
    from distributed import Future

_LOCAL_SETTINGS = ("FEED", "LOG_FILE", "LOG_STDOUT", "ITEM_PIPELINES", "CLOSESPIDER")


class Dispatcher:
    def __init__(self, address: str, spider: FetchingSpider, on_return: Callable[[], None]) -> None:
        _check_usage(address, spider)
        self.cluster = spider.cleanup.enter_context(connect(address))
        self.lists = HostQueues(lambda host: 1)
        self._spider = spider
        self._on_return = on_return
        self._running: dict[Future[bytes], list[Job]] = {}  # the first job of each host
        self._notes: defaultdict[str, HostNotes] = defaultdict(HostNotes)
        self._not_before: dict[str, float] = {}
        self._setup: tuple[str, Future[Any]] | None = None

    def hand_out(self, take_jobs: Callable[[int], list[Job]]) -> None:
        """Spread the hosts that have work over the free slots."""
        if not self.lists.ready_hosts:
            return
        limits, loop = self._spider.options.limits, asyncio.get_running_loop()
        slots = self.cluster.slots()
        # A slot's share of all known hosts: if the first to be ready took every slot, the rest would wait.
        share = min(limits.cluster_hosts, ceil(max(len(self._notes), self.lists.ready_hosts) / slots))
        while len(self._running) < slots and (count := min(share, self.lists.ready_hosts)):
            lists = [take_jobs(limits.cluster_urls) for _ in range(count)]
            hosts = {name: self._notes_now(name) for name in (host_of(jobs[0].target) for jobs in lists)}
            packed = msgspec.msgpack.encode(FetchList([job for jobs in lists for job in jobs], hosts))
            future = self.cluster.submit(fetch_list, self._shared_setup(), packed, version("orbweb"))
            self._running[future] = [jobs[0] for jobs in lists]
            future.add_done_callback(lambda done: self._from_dask(loop, done))

    def _notes_now(self, host: str) -> HostNotes:
        self._notes[host].wait = max(0, self._not_before.get(host, 0) - monotonic())
        return self._notes[host]

    def _shared_setup(self) -> "Future[Any]":
        """Sent again only when the blacklists have been edited."""
        spider, blacklists = self._spider, self._spider.current_blacklists()
        if not self._setup or self._setup[0] != blacklists.version:
            settings = {
                str(name): spider.settings[name]
                for name in spider.settings
                if spider.settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
                and not str(name).startswith(_LOCAL_SETTINGS)
            }
            bundle = spider.options.access.ca_bundle
            certificates = Path(bundle).read_bytes() if bundle else b""
            setup = Setup(spider.options, settings, spider.credentials, certificates, blacklists)
            self._setup = blacklists.version, self.cluster.share(pickle.dumps(setup))
        return self._setup[1]

    def _from_dask(self, loop: asyncio.AbstractEventLoop, future: "Future[bytes]") -> None:
        with suppress(RuntimeError):  # the crawl has already stopped
            loop.call_soon_threadsafe(self._take_back, future)

    def _take_back(self, future: "Future[bytes]") -> None:
        with self._spider.stopping_on_error():
            answer = decode_list(self.cluster.result(future))
            self._notes.update(answer.hosts)
            self._not_before |= {name: monotonic() + notes.wait for name, notes in answer.hosts.items()}
            for job in reversed(answer.jobs):
                self.lists.add(job, urgent=True)
            for job in self._running.pop(future):
                self.lists.release(job)
            for fetched in answer.outcomes:
                self._spider.deliver(fetched)
            self._on_return()


def _check_usage(address: str, spider: FetchingSpider) -> None:
    if spider.options.plan.folders:
        raise UsageError("Workers cannot read a local folder. Crawl it without --cluster.")
    scheme, _, place = address.rpartition("://")
    has_secrets = spider.credentials or "@" in spider.options.access.proxy
    if has_secrets and scheme != "tls" and not is_loopback(place.rpartition(":")[0].strip("[]")):
        raise UsageError(
            "Credentials would cross the network in the clear. Give the cluster a tls:// address."
        )
