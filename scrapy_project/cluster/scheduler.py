"""The pool's scheduler when a cluster fetches: jobs go out in batches, and a host is in at most one at a time."""

import asyncio
import pickle
from collections import defaultdict
from contextlib import suppress
from importlib.metadata import version
from math import ceil
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

from scrapy.settings import SETTINGS_PRIORITIES

from index_builder.errors import UsageError
from index_builder.urls import host_of, is_loopback
from scrapy_project.cluster.connection import connect
from scrapy_project.cluster.task import Batch, HostState, WorkerSetup, fetch_batch
from scrapy_project.frontier.host_queues import HostQueues
from scrapy_project.frontier.jobs import Job
from scrapy_project.scheduler import PoolScheduler
from scrapy_project.spiders.engine import EngineSpider

if TYPE_CHECKING:
    from distributed import Future

_LOCAL_SETTINGS = ("FEED", "LOG_FILE", "LOG_STDOUT", "ITEM_PIPELINES", "CLOSESPIDER", "SCHEDULER", "TWISTED_")


class ClusterScheduler(PoolScheduler):
    def start_crawl(self, has_own_spider: bool) -> None:
        address = self.context.arguments.cluster or ""
        self._check_usage(address)
        self.queues = HostQueues(lambda host: 1)
        super().start_crawl(has_own_spider)
        self._cluster = self.context.cleanup.enter_context(connect(address))
        self.run.builder.map_tasks = self._cluster.map_tasks
        self._running: dict[Future[bytes], list[Job]] = {}  # the first job of each host
        self._hosts: defaultdict[str, HostState] = defaultdict(HostState)
        self._not_before: dict[str, float] = {}
        self._setup: tuple[str, Future[Any]] | None = None

    def next_job(self) -> None:
        return None

    def hand_out(self) -> None:
        """Spread the hosts that have work over the free slots."""
        if not self.queues.ready_hosts:
            return
        limits, loop = self.context.options.limits, asyncio.get_running_loop()
        slots = self._cluster.slots()
        # A slot's share of all known hosts: if the first to be ready took every slot, the rest would wait.
        share = min(limits.cluster_hosts, ceil(max(len(self._hosts), self.queues.ready_hosts) / slots))
        while len(self._running) < slots and (count := min(share, self.queues.ready_hosts)):
            lists = [self.frontier.take_jobs(limits.cluster_urls) for _ in range(count)]
            hosts = {name: self._state_of(name) for name in (host_of(jobs[0].target) for jobs in lists)}
            batch = pickle.dumps(Batch([job for jobs in lists for job in jobs], hosts))
            future = self._cluster.submit(fetch_batch, self._shared_setup(), batch, version("orbweb"))
            self._running[future] = [jobs[0] for jobs in lists]
            future.add_done_callback(lambda done: self._from_dask(loop, done))

    def _state_of(self, host: str) -> HostState:
        self._hosts[host].wait = max(0, self._not_before.get(host, 0) - monotonic())
        return self._hosts[host]

    def _shared_setup(self) -> "Future[Any]":
        """Sent again only when the blacklists have been edited."""
        context, spider, blacklists = self.context, self.spider, self.context.blacklists()
        if not self._setup or self._setup[0] != blacklists.version:
            assert isinstance(spider, EngineSpider)
            settings = {
                name: value
                for name, value in spider.settings.copy_to_dict().items()
                if (spider.settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["project"]
                and not (name.startswith(_LOCAL_SETTINGS) or name.endswith("_BASE"))
            }
            bundle = context.options.access.ca_bundle
            certificates = Path(bundle).read_bytes() if bundle else b""
            setup = WorkerSetup(
                type(spider),
                spider.given,
                settings,
                context.options,
                context.credentials,
                certificates,
                blacklists,
            )
            self._setup = blacklists.version, self._cluster.share(pickle.dumps(setup))
        return self._setup[1]

    def _from_dask(self, loop: asyncio.AbstractEventLoop, future: "Future[bytes]") -> None:
        with suppress(RuntimeError):  # the crawl has already stopped
            loop.call_soon_threadsafe(self._take_back, future)

    def _take_back(self, future: "Future[bytes]") -> None:
        with self.context.failing_on_error():
            answer: Batch = pickle.loads(self._cluster.result(future))
            self._hosts.update(answer.hosts)
            self._not_before |= {name: monotonic() + state.wait for name, state in answer.hosts.items()}
            for name, count in answer.stats.items():
                self.crawler.stats.inc_value(name, count)
            for job in reversed(answer.jobs):
                self.queues.add(job, urgent=True)
            for job in self._running.pop(future):
                self.queues.release(job)
            for result in answer.results:
                self.deliver(result)
            self.arrival.set()

    def _check_usage(self, address: str) -> None:
        options = self.context.options
        if options.plan.folders:
            raise UsageError("Workers cannot read a local folder. Crawl it without --cluster.")
        scheme, _, place = address.rpartition("://")
        has_secrets = self.context.credentials or "@" in options.access.proxy
        if has_secrets and scheme != "tls" and not is_loopback(place.rpartition(":")[0].strip("[]")):
            raise UsageError(
                "Credentials would cross the network in the clear. Give the cluster a tls:// address."
            )
