"""What long blacklists cost: at start-up, for each check, in a crawl, and until a new rule is obeyed."""

import json
import random
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.harness.corpus import generated_records
from benchmarks.harness.indexes import LARGEST, compile_kernels, orbweb
from benchmarks.harness.manuals import RECORDS_URL, manual, manual_records
from benchmarks.harness.measure import race, run_command
from benchmarks.harness.report import duration, megabytes, print_table
from benchmarks.harness.servers import connect, nginx, serving
from benchmarks.harness.work import cached, program, scratch
from index_builder.records import read_pages
from index_builder.rules import Blacklists

WILDCARDS = 10_000
WORDS = 5_000
# Names are made of these, so that they share their beginnings with real words, as real entries do.
_SYLLABLES = [start + vowel for start in [*"bcdfghlmnprstv", "ch", "st", "tr"] for vowel in "aeiou"]

Row = tuple[str, str, str]


def run(size: int = LARGEST) -> None:
    """`size` is the number of pages. The list has 5 million domains at the full size."""
    domains = size * 25
    lists = cached(f"blacklists/urls-{domains}", lambda folder: _write_urls(folder, domains))
    compile_kernels()
    title = f"Blacklists: {domains:,} domains, {WILDCARDS:,} wildcards, {WORDS:,} words"
    rows = (
        row
        for part in (_loading(lists), _checks(lists), _new_rule(lists, size), _words(size))
        for row in part
    )
    print_table(title, ["What", "Measured", "Target"], rows)


def _names(seed: int) -> Iterator[str]:
    chance = random.Random(seed)
    while True:
        yield "".join(chance.choices(_SYLLABLES, k=chance.randint(4, 7)))


def _write_urls(folder: Path, domains: int) -> None:
    (folder / "urls.d").mkdir(parents=True)
    with (folder / "urls.d/domains").open("w") as file:
        file.writelines(f"{name}.test\n" for name in islice(_names(0), domains))
    forms = ["*/{}/*", "*{}*", "{}.test/docs/*.html", "*?{}=*", RECORDS_URL + "{}/*", "*/api/*/{}*"]
    lines = (
        forms[number % len(forms)].format(name) for number, name in enumerate(islice(_names(1), WILDCARDS))
    )
    (folder / "urls.d/wildcards").write_text("\n".join(lines) + "\n")


def _loading(lists: Path) -> Iterator[Row]:
    script = (
        "import sys, pathlib, index_builder.rules as r; kept = r.Blacklists.load(pathlib.Path(sys.argv[1]))"
    )
    script += "; import time; time.sleep(0.3)"  # long enough for its memory to be sampled
    with scratch() as folder:
        command = ["env", f"XDG_CACHE_HOME={folder}", sys.executable, "-c", script]
        empty, first, later = (run_command([*command, path]) for path in (folder, lists, lists))
    yield "First load", f"{duration(first.wall - empty.wall)}, {megabytes(first.memory - empty.memory)}", ""
    yield "Added to later start-ups", duration(later.wall - empty.wall), "under 2 s"
    yield "Added memory", megabytes(later.memory - empty.memory), "under 300 MB"


def _checks(lists: Path) -> Iterator[Row]:
    match = Blacklists.load(lists).urls.match
    real = list({link.url: None for page in read_pages(manual_records("python")) for link in page.links})
    listed = [f"https://www.{name}.test/news/2026/a.html" for name in islice(_names(0), 20_000)]
    unlisted = [f"https://my.{name}x.test/news/2026/a.html?page=2" for name in islice(_names(0), 20_000)]
    assert not any(map(match, real + unlisted))
    for name, urls in {"a manual's links": real, "new hosts": unlisted, "listed hosts": listed}.items():
        [timing] = race(match, arguments=urls)
        yield f"A check, {name}", f"{duration(timing.mean)} (p99 {duration(timing.p99)})", "under 10 µs"


def _new_rule(lists: Path, size: int) -> Iterator[Row]:
    records = generated_records(size)
    with scratch() as folder:
        (folder / "blacklists").mkdir()
        (folder / "blacklists/urls.d").symlink_to(lists / "urls.d")
        orbweb("index", str(records), cwd=folder)
        command = [program("orbweb", "this project"), "serve", "--port"]
        with serving(lambda port: [*command, str(port)], folder) as server, connect(server) as get:
            seconds = []
            for page in islice(read_pages(records), 1, 4):
                total = json.loads(get("/api/search?q=-nothingness"))["total"]
                start = time.perf_counter()
                with (folder / "blacklists/urls.txt").open("a") as file:
                    file.write(page.url + "\n")
                while json.loads(get("/api/search?q=-nothingness"))["total"] == total:
                    time.sleep(0.01)
                seconds.append(time.perf_counter() - start)
    yield (
        f"Until a server with {size:,} pages obeys a new rule, worst of 3",
        duration(max(seconds)),
        "under 2 s",
    )


def _words(size: int) -> Iterator[Row]:
    """One entry in ten has two words. A few are in the manual, so that some of its pages are masked."""
    names = _names(2)
    entries = [f"the {next(names)}" if number % 10 == 0 else next(names) for number in range(WORDS - 3)]
    entries += ["abort", "kill", "dead lock"]
    name = "jdk" if size >= 10_000 else "postgresql"

    def cpu_of_crawl(words: list[str]) -> float:
        with scratch() as folder:
            (folder / "blacklists").mkdir()
            (folder / "blacklists/words.txt").write_text("\n".join(words))
            return orbweb("crawl", url, cwd=folder).cpu

    # The two crawls run at once, so that whatever else slows the machine slows both.
    with nginx(manual(name)) as url, ThreadPoolExecutor(2) as pool:
        pairs = [list(pool.map(cpu_of_crawl, [[], entries])) for _ in range(3)]
    slower = median(with_words / without for without, with_words in pairs) - 1
    yield f"CPU time that the words add to a crawl ({name}), median of 3", f"{slower:.1%}", "under 10%"
