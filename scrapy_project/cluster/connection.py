"""A connection to a Dask scheduler, whose failures are errors for the user."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, TypeVar

from index_builder.errors import OrbwebError, UsageError

if TYPE_CHECKING:
    from distributed import Client, Future

Task = TypeVar("Task")
Result = TypeVar("Result")

_WAIT_SECONDS = 10  # for the scheduler, and then for a first worker
_RETRIES = 2  # for a task that fails; one whose worker is lost is run again without that


class Cluster:
    def __init__(self, client: "Client", address: str) -> None:
        self.address = address
        self._client = client

    def slots(self) -> int:
        """How many tasks the workers that are there now can run at once."""
        with self.explaining():
            return max(1, sum(self._client.nthreads().values()))

    def submit(self, function: Callable[..., object], *arguments: object) -> "Future[Any]":
        with self.explaining():
            future: Future[Any] = self._client.submit(function, *arguments, pure=False, retries=_RETRIES)
            return future

    def share(self, value: object) -> "Future[Any]":
        """A value that many tasks take, sent once. Unlike a scattered one, it outlives the worker that holds it."""
        return self.submit(_first, [value])

    def result(self, future: "Future[Result]") -> Result:
        with self.explaining():
            result: Result = future.result()
            return result

    def map_tasks(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """An ordered `map` that holds only a few tasks and results for each slot."""
        shared, window = self.share(function), 2 * self.slots()
        running: deque[Future[Result]] = deque()
        for task in tasks:
            running.append(self.submit(_call, shared, task, version("orbweb")))
            if len(running) > window:
                yield self.result(running.popleft())
        while running:
            yield self.result(running.popleft())

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except OrbwebError:
            raise
        except Exception as error:
            lost = (
                isinstance(error, CancelledError | ConnectionError | TimeoutError)
                or self._client.status != "running"
            )
            cause = "was lost" if lost else f"failed ({type(error).__name__}: {str(error)[:200]})"
            raise OrbwebError(
                f"The cluster at {self.address} {cause}. Nothing written is lost: run the same command to go on."
            ) from error


def _first(values: list[object]) -> object:
    return values[0]


def _call(function: Callable[[Task], Result], task: Task, expected_version: str) -> Result:
    check_version(version("orbweb"), expected_version, "A worker")
    return function(task)


def check_version(found: object, expected: str, who: str) -> None:
    if found != expected:
        runs = f"Orbweb {found}" if isinstance(found, str) else "no Orbweb"
        raise OrbwebError(
            f"{who} has {runs}, and this is Orbweb {expected}. Install that version everywhere."
        )


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    """TLS comes from Dask's own configuration, for an address that starts with tls://."""
    try:
        import dask
        from distributed import Client
    except ImportError as error:
        raise UsageError(
            "--cluster needs Dask. Install Orbweb with its extra: pip install 'orbweb[cluster]'."
        ) from error
    for name in ("distributed", "distributed.client"):  # they log the tracebacks of errors that are told here
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"}):
        try:
            client = Client(address, timeout=_WAIT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise OrbwebError(
                f"Cannot reach a Dask scheduler at {address}: {str(error.__cause__ or error)[:200]}. "
                "Give the address that `dask scheduler` printed."
            ) from error
        try:
            cluster = Cluster(client, address)
            with cluster.explaining():
                _check_members(client, address)
            yield cluster
        finally:
            client.close(timeout=_WAIT_SECONDS)


def _check_members(client: "Client", address: str) -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    while not (versions := client.run(version, "orbweb", on_error="return")):
        if time.monotonic() > deadline:
            raise OrbwebError(
                f"The cluster at {address} has no workers. Start some with `dask worker {address}`."
            )
        time.sleep(0.1)
    for worker, found in versions.items():
        check_version(found, version("orbweb"), f"The worker at {worker}")
    try:
        found = client.run_on_scheduler(version, "orbweb")
    except ImportError:
        found = None
    check_version(found, version("orbweb"), f"The scheduler at {address}")
