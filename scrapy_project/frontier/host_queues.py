"""Jobs that may be fetched now, kept by host, so that a slow host holds up no other."""

from collections import Counter, OrderedDict, deque
from collections.abc import Callable

from index_builder.urls import host_of
from scrapy_project.frontier.jobs import Job


class HostQueues:
    """Hosts are served in rotation. Each may have `allowance(host)` lists of jobs taken at once.

    A host that has had its allowance gets no more until half are back. Jobs then pass each of Scrapy's stages in
    batches, which takes less CPU than one at a time.
    """

    def __init__(self, allowance: Callable[[str], int]) -> None:
        self._taken: dict[str, Job] = {}  # the first job of each list, by URL
        self._allowance = allowance
        self._jobs: dict[str, deque[Job]] = {}
        self._out: Counter[str] = Counter()
        self._ready: OrderedDict[str, None] = OrderedDict()

    @property
    def pending(self) -> bool:
        return bool(self._jobs)

    @property
    def ready_hosts(self) -> int:
        return len(self._ready)

    def clear(self) -> None:
        self._jobs.clear()
        self._ready.clear()

    def add(self, job: Job, urgent: bool = False) -> None:
        host = host_of(job.target)
        if host not in self._jobs:
            self._jobs[host] = deque()
            self._offer(host)
        if urgent:
            self._jobs[host].appendleft(job)
        else:
            self._jobs[host].append(job)

    def take(self, size: int) -> list[Job]:
        """Up to `size` jobs of one host; none if every host is busy or done. `release` must follow."""
        if not self._ready:
            return []
        host, _ = self._ready.popitem(last=False)
        jobs = self._jobs[host]
        taken = [jobs.popleft() for _ in range(min(size, len(jobs)))]
        if not jobs:
            del self._jobs[host]
        self._out[host] += 1
        self._taken[taken[0].url] = taken[0]
        self._offer(host)
        return taken

    def is_taken(self, job: Job) -> bool:
        return self._taken.get(job.url) is job

    def release(self, job: Job) -> None:
        """The list that began with this job is done."""
        host = host_of(job.target)
        self._out[host] -= 1
        del self._taken[job.url]
        if self._out[host] <= self._allowance(host) // 2:
            self._offer(host)

    def _offer(self, host: str) -> None:
        if host in self._jobs and self._out[host] < self._allowance(host):
            self._ready[host] = None
