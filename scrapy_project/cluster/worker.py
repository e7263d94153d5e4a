"""The process that a task starts. Its spider fetches one batch, and follows nothing by itself."""

import os
import pickle
import sys
from tempfile import NamedTemporaryFile
from time import monotonic

from msgspec.structs import replace

from index_builder.parent_watch import end_when_closed
from index_builder.urls import host_of
from scrapy_project.cluster.task import Batch, HostState, WorkerSetup
from scrapy_project.context import CrawlContext, Setup
from scrapy_project.frontier.jobs import FetchResult
from scrapy_project.launch import project_process, run_crawl
from scrapy_project.scheduler import JobScheduler
from scrapy_project.workers.forks import FORKS

# A task gives back what it has not begun by then, so that one slow host does not hold up the rest for long.
_SECONDS = 30
_BYTES = 256 << 20  # of responses


class WorkerContext(CrawlContext):
    given: WorkerSetup

    def load_setup(self) -> Setup:
        given, options = self.given, self.given.options
        if given.certificates:
            bundle = self.cleanup.enter_context(NamedTemporaryFile(buffering=0))  # noqa: SIM115
            bundle.write(given.certificates)
            options = replace(options, access=replace(options.access, ca_bundle=bundle.name))
        return Setup(options, given.credentials, lambda: given.blacklists)


class BatchScheduler(JobScheduler):
    batch: Batch  # it becomes the answer

    def start_crawl(self, has_own_spider: bool) -> None:
        self._deadline, self._bytes_left = monotonic() + _SECONDS, _BYTES
        for name, state in self.batch.hosts.items():
            host = self.context.throttles[name]
            host.pause(state.wait)
            host.back_off, host.answers = state.back_off, state.answers
            self.context.robots.bodies |= state.robots
        for job in self.batch.jobs:
            self.queues.add(job)

    def deliver(self, result: FetchResult) -> None:
        self.batch.results.append(result)
        self._bytes_left -= result.size
        if self._bytes_left < 0 or monotonic() > self._deadline:
            self.queues.clear()

    def close(self, reason: str) -> None:
        batch, files = self.batch, self.context.robots.bodies
        done = {result.job.url for result in batch.results}
        batch.jobs = [job for job in batch.jobs if job.url not in done]
        for name in batch.hosts:
            host = self.context.throttles[name]
            robots = {origin: file for origin, file in files.items() if host_of(origin) == name}
            batch.hosts[name] = HostState(
                max(0, host.next_start - monotonic()), host.back_off, host.answers, robots
            )
        stats = self.crawler.stats.get_stats()
        batch.stats = {
            name: count for name, count in stats.items() if type(count) is int and "memusage" not in name
        }


def main() -> None:
    FORKS.start()
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # what a spider prints must not land in the answer
        setup = WorkerContext.given = pickle.load(sys.stdin.buffer)
        BatchScheduler.batch = pickle.load(sys.stdin.buffer)
        end_when_closed(sys.stdin.fileno())
        process = project_process(setup.settings)
        process.settings["ITEM_PIPELINES"].clear()
        process.settings["EXTENSIONS_BASE"].pop("scrapy_project.context.CrawlContext")
        process.settings["EXTENSIONS_BASE"][f"{__name__}.WorkerContext"] = -1
        process.settings.set("CLUSTER_SCHEDULER", BatchScheduler, "cmdline")
        run_crawl(setup.spider_arguments, process, setup.spider)
        pickle.dump(BatchScheduler.batch, answer)


if __name__ == "__main__":
    main()
