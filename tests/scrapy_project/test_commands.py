"""The two commands as users run them: their defaults, prompts, feeds, messages and exit statuses."""

import json
import os
import pty
import re
import sys
from pathlib import Path

import pytest

from index_builder.errors import OrbwebError, UsageError
from scrapy_project.options import parse_arguments
from scrapy_project.run.questions import ask_for_missing
from scrapy_project.run.seeds import parse_seeds
from tests.scrapy_project.crawling import ORBWEB, SCRAPY, Crawled, crawl, run
from tests.site import page

SCRAPY_WITHOUT_EXTRAS = (
    "import sys; sys.modules.update(playwright=None, distributed=None, mcp=None); "
    "from scrapy.cmdline import execute; execute()"
)


@pytest.fixture
def site(serve):
    """A tree without end, three links to a page, and a project folder to crawl it from."""
    Path("scrapy.cfg").write_text("[settings]\ndefault = scrapy_project.settings\n")

    def route(request):
        number = int(request.path[1:] or 0)
        return page(
            f"Cats {number}", *(f"/{3 * number + n}" for n in (1, 2, 3)), text="The cat runs, running"
        )

    return serve({"*": route})


def test_scrapy_crawl_is_the_classic_bounded_crawl_and_needs_no_extra(site):
    options = ["-a", f"seed={site.url}", "-O", "feed.jsonl", "-s", "USER_AGENT=Mine"]
    done = run(sys.executable, "-c", SCRAPY_WITHOUT_EXTRAS, "crawl", "engine", *options)
    assert (done.returncode, done.stderr) == (0, "")
    visits = Crawled().visits
    assert (len(visits), len(site.paths), max(visit.pool_size for visit in visits)) == (100, 100, 10)
    assert re.search(rf"^ +1 +4 keywords  {site.url}$", done.stdout, re.MULTILINE)  # cat, 0, run, link
    assert re.search(
        r"^Indexed 100 pages from 100 URLs .* distinct keywords, 0 images, an index of", done.stdout, re.M
    )
    assert f"  {sum(visit.dropped for visit in visits)} links dropped by a full pool\n" in done.stdout
    feed, records = (Path(name).read_text().splitlines() for name in ("feed.jsonl", "output/pages.jsonl"))
    assert list(map(json.loads, feed)) == list(map(json.loads, records))
    assert {request.headers["User-Agent"] for request in site.log} == {"Mine"}


def test_a_terminal_is_asked_for_what_is_missing(site):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"ftp://a.test\n{site.host}\nmany\n\n3\n".encode())
    done = run(*SCRAPY, "crawl", "engine", "-O", "output/pages.jsonl", stdin=terminal)
    os.close(keyboard), os.close(terminal)
    assert (done.returncode, Crawled().stored) == (0, ["/", "/1", "/2"])
    assert done.stderr.count("Seed URL: ") == done.stderr.count("[10]: ") == 2
    assert "X must be a whole number, or 0 for no limit, not 'many'." in done.stderr


@pytest.mark.parametrize("option", ["page", "only"])
def test_nothing_is_asked_for_an_update_of_part_of_a_collection(option):
    assert ask_for_missing({option: "https://a.test/"}) == {}


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ([*SCRAPY, "crawl", "engine"], 2, "No seed was given"),
        ([*SCRAPY, "crawl", "engine", "-a", "seed=URL", "-a", "X=ten"], 2, "X must be a whole number"),
        (
            [*SCRAPY, "crawl", "engine", "-a", "seed=URL", "-s", "RETRY_TIMES=0"],
            1,
            "failed (connection refused)",
        ),
        ([*SCRAPY, "crawl", "engine", "-a", "seed=URL", "-a", "blacklists="], 2, "blacklists must be some"),
        ([*SCRAPY, "crawl", "engine", "-s", "DOWNLOAD_DELAY=0,5"], 2, "DOWNLOAD_DELAY must be a number"),
        ([*ORBWEB, "crawl", "URL", "--output", "scrapy.cfg/x"], 1, "Cannot write to scrapy.cfg/x"),
    ],
)
def test_an_error_is_one_line_and_an_exit_status(site, arguments, status, message):
    site.close()
    done = run(*(argument.replace("URL", site.url) for argument in arguments))
    assert (done.returncode, done.stderr.count("\n")) == (status, 1), done.stderr
    assert message in done.stderr


def test_a_feed_never_damages_stored_data(site):
    first = crawl(site.url, Y=2)
    before = first.result
    Path("link.jsonl").symlink_to("output/pages.jsonl")
    for target in (
        "output/current/pages.jsonl",
        "output/generations/1/journal",
        "output/index/a.jsonl",
        "link.jsonl",
    ):
        with pytest.raises(UsageError, match="would write over stored data"):
            crawl(site.url, {"FEEDS": {target: {"format": "jsonl", "overwrite": True}}}, Y=3, output="other")
    crawl(site.url, {"FEEDS": {"output/pages.jsonl": {"format": "jsonl", "overwrite": True}}}, Y=3)
    del first.visits
    assert (first.result, len(Crawled().pages)) == (before, 3)


def test_a_dead_seed_leaves_the_last_good_index(site, serve):
    good = crawl(site.url, Y=2).generation
    with pytest.raises(OrbwebError, match=r"HTTP 404 Not Found.* The old index stays"):
        crawl(serve().url)
    assert Crawled().generation == good


def test_flags_outrank_the_settings_file(site):
    Path("orbweb.toml").write_text(f'[crawl]\nseed = "{site.url}"\nY = 5\norder = "depth"\n')
    assert crawl(Y="3").stored == ["/", "/1", "/4"]


def test_the_summary_offers_a_wider_crawl(serve, capsys):
    site = serve({"/docs/": page("Docs", "/a", "/b")})
    crawl(site.url + "docs/", output="my output")
    assert capsys.readouterr().out.endswith(
        f"To crawl wider: orbweb crawl {site.url} --output 'my output'\nNext: orbweb serve --output 'my output'\n"
    )


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"Y": "-1"}, "Y must be a whole number"),
        ({"x": "1.5"}, "X must be a whole number"),
        ({"order": "random"}, "order must be breadth or depth"),
        ({"seeds": "a.test"}, "no crawl option 'seeds'. Did you mean seed?"),
    ],
)
def test_bad_arguments(given, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        parse_arguments(given)


def test_arguments_as_people_type_them():
    arguments = parse_arguments({"x": " 5 ", "Order": "DEPTH", "sitemaps": "No", "user-agent": "Me"})
    assert (arguments.X, arguments.order, arguments.sitemaps, arguments.user_agent) == (
        5,
        "depth",
        False,
        "Me",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_seeds(tmp_path, encoding):
    file = tmp_path / "my seeds.txt"
    file.write_text(
        '# Ours\r\n\r\n  HTTP://B.test/x#top  # the best\r\n"bücher.test",,\r\nwww.a.test\r\n', encoding
    )
    assert parse_seeds(["www.a.test, localhost:8000/a [::1]", f"@{file}"], None).urls == [
        "https://www.a.test/",
        "http://localhost:8000/a",
        "http://[::1]/",
        "http://b.test/x",
        "https://xn--bcher-kva.test/",
    ]


@pytest.mark.parametrize(
    ("seed", "message"),
    [
        ("ftp://a.test", "not an http or https URL"),
        ("not a url", "not an http or https URL"),
        ("http://", "not an http or https URL"),
        ("./build", "--public-url"),
        ("@missing.txt", "Cannot read the seeds in missing.txt"),
        ("https://me:s3cret@a.test/", "^A seed has a user name in it"),
        (" ", "No seed"),
    ],
)
def test_bad_seeds(seed, message):
    with pytest.raises(UsageError, match=message):
        parse_seeds(seed, None)


def test_a_crawl_outlives_the_reader_of_its_output(site):
    line = ["crawl", "engine", "-a", f"seed={site.url}", "-a", "Y=5", "-s", "DOWNLOAD_DELAY=0.01"]
    done = run("sh", "-c", '{ "$@"; echo $? >&2; } | true', "sh", *SCRAPY, *line)
    assert (done.stderr, len(Crawled().stored)) == ("0\n", 5)


def test_an_empty_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("build").mkdir()
    with pytest.raises(OrbwebError, match="The folder build is empty"):
        parse_seeds("build", "https://docs.test/")
