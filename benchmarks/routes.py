"""The routes and kinds of query that differ in cost, over HTTP on a warm server with the cache off."""

from collections.abc import Callable
from itertools import permutations
from urllib.parse import quote_plus, urlsplit

from benchmarks.harness.indexes import LARGEST, Pages, orbweb_index, orbweb_server, records_of, title_of
from benchmarks.harness.measure import Latency, latency, time_calls
from benchmarks.harness.queries import Queries
from benchmarks.harness.report import duration, print_table
from benchmarks.harness.servers import connect
from benchmarks.harness.work import warm

_REQUESTS = 200
_LONG_REQUESTS = 10
_PAST_TIME_LIMIT = 503  # such a request shows as taking a second
_COMMON = "set use get key row end run map add new one may see has any all".split()  # noqa: SIM905


def run(size: int = LARGEST) -> None:
    small, large = _measure("postgresql"), _measure(size)
    header = [
        "Request",
        f"Mean, {title_of('postgresql')}",
        "p99",
        f"Mean, {title_of(size)}",
        "p99",
        "Slowest",
    ]
    rows = (
        [what, *map(duration, (small[what].mean, small[what].p99, it.mean, it.p99, it.worst))]
        for what, it in large.items()
    )
    print_table("Routes and kinds of query", header, rows)


def _measure(pages: Pages) -> dict[str, Latency]:
    latencies = {}
    warm(output := orbweb_index(pages).folder)  # the reading pane reads the records
    with orbweb_server(output) as server, connect(server, (200, _PAST_TIME_LIMIT)) as get:
        for what, draw in _requests(Queries(records_of(pages))).items():
            get(draw())
            paths = [draw() for _ in range(_LONG_REQUESTS if "300" in what else _REQUESTS)]
            latencies[what] = latency(time_calls(get, paths))
    return latencies


def _requests(queries: Queries) -> dict[str, Callable[[], str]]:
    """For each kind of request, a function that draws one."""

    def asking(draw: Callable[[], str], route: str = "/api/search?") -> Callable[[], str]:
        return lambda: f"{route}q={quote_plus(draw())}"

    def word() -> str:
        return queries.words(1)[0]

    def short_words() -> str:
        return " ".join(sorted(queries.words(900), key=len)[:300])[:2048]

    def misspelt() -> str:
        right = max(queries.words(4), key=len)
        return right[:2] + "q" + right[3:]

    def folder() -> str:
        address = urlsplit(queries.url())
        return address.netloc + address.path.rpartition("/")[0]

    typical = queries.typical
    return {
        "1 to 3 words": asking(typical),
        "1 to 3 words, `match=auto`": asking(typical, "/api/search?match=auto&"),
        "10 words, `match=auto`": asking(lambda: " ".join(queries.words(10)), "/api/search?match=auto&"),
        "10 words, `match=any`": asking(lambda: " ".join(queries.words(10)), "/api/search?match=any&"),
        "Phrase": asking(queries.phrase),
        "A keystroke, `prefix=1`": asking(lambda: queries.all_of()[:-1], "/api/search?match=auto&prefix=1&"),
        "`sort=date`": asking(typical, "/api/search?sort=date&"),
        "Prefix of 1 letter": asking(lambda: f"{word()[0]}*"),
        "`site:`": asking(lambda: f"{typical()} site:{folder()}"),
        "`inurl:`": asking(lambda: f"inurl:{word()}"),
        "Misspelt word": asking(misspelt),
        "Images": asking(word, "/api/search?type=images&"),
        "Page 1,000": asking(word, "/api/search?page=1000&"),
        "Over 300 words, as compounds with `OR`": asking(
            lambda: " OR ".join(map("-".join, permutations(_COMMON, 2)))[:2048]
        ),
        "300 words, `match=any`": asking(short_words, "/api/search?match=any&"),
        "`/api/suggest`": asking(lambda: queries.all_of()[:-1], "/api/suggest?"),
        "`/search`": asking(typical, "/search?"),
        "`/search`, with a misspelt word": asking(lambda: f"{misspelt()} {typical()}", "/search?"),
        "`/browse`": lambda: asking(typical, f"/browse?url={quote_plus(queries.url())}&")(),
        "`/api/page`": lambda: f"/api/page?url={quote_plus(queries.url())}",
        "`/`": lambda: "/",
    }
