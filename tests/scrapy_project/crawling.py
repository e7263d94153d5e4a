"""Runs real crawls for tests, and reads what they stored."""

import re
import subprocess
import sys
from functools import cached_property
from pathlib import Path

from index_builder.collection.journal import read_visits
from index_builder.records import read_pages
from scrapy_project.launch import project_process, run_crawl

ORBWEB = [sys.executable, "-m", "frontend.cli"]
SCRAPY = [sys.executable, "-m", "scrapy"]


def short(url: str) -> str:
    """The path and query."""
    return url and "/" + url.split("/", 3)[3]


class Crawled:
    def __init__(self, output: Path = Path("output")) -> None:
        self.generation = (output / "current").resolve()

    @cached_property
    def visits(self):
        return list(read_visits(self.generation))

    @cached_property
    def pages(self):
        return list(read_pages(self.generation / "pages.jsonl"))

    @property
    def stored(self):
        return [short(page.url) for page in self.pages]

    @property
    def outcomes(self):
        return {short(visit.url): visit.outcome for visit in self.visits}

    @property
    def details(self):
        return {short(visit.url): visit.detail for visit in self.visits}

    @property
    def left_out(self):
        return {short(link.url): link.reason for visit in self.visits for link in visit.left_out}

    @property
    def result(self):
        """All that must be equal between two runs of one crawl."""
        turns = [
            (v.position, v.url, v.outcome, v.parent, v.depth, v.pool_size, v.queued, v.left_out, v.final_url)
            for v in self.visits
        ]
        return turns, (self.generation / "pages.jsonl").read_bytes()


def crawl(seed=None, settings=None, **arguments) -> Crawled:
    """`orbweb crawl` in this process, with short waits between retries."""
    process = project_process({"RETRY_WAIT": 0.01, "LOG_INSTALL_ROOT_HANDLER": False, **(settings or {})})
    run_crawl({"seed": seed, "whole": True, **arguments}, process)
    return Crawled(Path(arguments.get("output", "output")))


def run(*command, **options) -> subprocess.CompletedProcess:
    options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    done.stderr = re.sub(r"Compiling .*\n", "", done.stderr)  # said once, by whichever process comes first
    return done


def set_limits(**limits) -> None:
    lines = (f"{name} = {str(value).lower()}\n" for name, value in limits.items())
    Path("orbweb.toml").write_text("[limits]\n" + "".join(lines))


def blacklist(urls: str = "", words: str = "") -> None:
    Path("blacklists").mkdir(exist_ok=True)
    Path("blacklists/urls.txt").write_text(urls + "\n")
    Path("blacklists/words.txt").write_text(words + "\n")
