"""The docs' examples work. The demo site, crawled from its folder, stands in for www.example.edu.

A `console` block is run, and must print what it shows, where `...` is anything and any number may differ.
Commands elsewhere may name other people's hosts, so they are only parsed.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from contextlib import chdir
from itertools import pairwise
from pathlib import Path

import pytest

from frontend.cli import main
from frontend.demo import SITE
from index_builder.collection import Collection
from index_builder.config import read_section
from index_builder.rules.editing import rules_of
from scrapy_project.options import parse_arguments
from tests.commands import orbweb
from tests.docs.reading import DOCS, PROJECT, blocks, code_spans, name_of, prose, table_under
from tests.frontend.web.serving import serving
from tests.scrapy_project.crawling import crawl
from tests.settings_tables import STRUCTS

LOCAL_SERVER = "http://127.0.0.1:8000/"


def having(*languages):
    return pytest.mark.parametrize("doc", [doc for doc in DOCS if blocks(doc, *languages)], ids=name_of)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("docs")):
        crawl(str(SITE), public_url="https://www.example.edu/")
    return folder / "output"


@pytest.fixture
def collection(crawled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(crawled, "output", symlinks=True)
    return Collection()


def pattern_of(shown):
    parts = (re.sub(r"\d+(\\?[.,]\d+)*", r"[\\d.,]+", re.escape(part)) for part in shown.strip().split("..."))
    return re.compile(".*".join(parts), re.DOTALL)


@having("console")
def test_each_session_prints_what_it_shows(doc, collection):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for step in re.split(r"(?m)^\$ ", "".join(blocks(doc, "console")))[1:]:
        command, _, shown = step.partition("\n")
        assert not re.search(r"\b(crawl|serve|demo|curl)\b", command), (
            "put it in an `sh` block, which is not run"
        )
        done = subprocess.run(
            command, shell=True, env=environment, capture_output=True, text=True, timeout=120
        )
        assert done.returncode == 0, done.stderr
        assert pattern_of(shown).fullmatch(done.stdout.strip()), f"{command}\n{done.stdout}"


def commands_in(doc):
    lines = "".join(blocks(doc, "sh", "bash", "ini", "cron")).replace("\\\n", " ").splitlines()
    for text in lines + code_spans(prose(doc)):
        if found := re.search(r"(?:^|[\s/])((?:orbweb [a-z]|scrapy crawl )[^|>&]*)", text):
            yield shlex.split(found[1], comments=True)


@pytest.mark.parametrize("doc", DOCS, ids=name_of)
def test_each_command_has_only_real_options(doc):
    for program, name, *words in commands_in(doc):
        if program == "scrapy":
            pairs = [word.partition("=")[0] for flag, word in pairwise(words) if flag == "-a"]
            parse_arguments(dict.fromkeys(pairs))
            continue
        command = main.get_command(None, name)
        assert command, name
        known = {
            "--help",
            *(flag for option in command.params for flag in option.opts + option.secondary_opts),
        }
        words = words[: words.index("--")] if "--" in words else words
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= known, words


@having("toml")
def test_each_settings_example_is_valid(doc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in blocks(doc, "toml"):
        Path("orbweb.toml").write_text(block)
        for name in tomllib.loads(block).keys() & STRUCTS:
            read_section(name, STRUCTS[name])


@having("python")
def test_each_python_example_runs(doc, collection):
    with serving(collection.output) as client:
        for block in blocks(doc, "python"):
            assert set(re.findall(r"https?://[^/]*/", block)) <= {LOCAL_SERVER}
            script = block.replace(LOCAL_SERVER, str(client.base_url.join("/")))
            subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_the_api_answers_with_the_fields_that_it_shows(collection):
    doc = PROJECT / "docs/api.md"
    [path] = re.findall(rf"curl '{LOCAL_SERVER}(.*)'", "".join(blocks(doc, "sh")))
    shown = json.loads(blocks(doc, "json")[0])
    with serving(collection.output) as client:
        answer = client.get(path).json()
    assert answer.keys() == shown.keys()
    assert answer["results"][0].keys() == shown["results"][0].keys()


def test_the_example_record_can_be_indexed(collection):
    Path("in.jsonl").write_text(blocks(PROJECT / "docs/commands.md", "json")[0])
    assert orbweb("index in.jsonl").startswith("Indexed 1 page")


@pytest.mark.parametrize(("kind", "heading"), [("urls", "URL entries"), ("words", "Word entries")])
def test_the_blacklist_tables_are_true(kind, heading):
    for entries, blocked, spared in table_under(PROJECT / "docs/blacklists.md", heading):
        for entry in entries:
            rules = getattr(rules_of(kind, [entry]), kind)
            assert [text for text in blocked + spared if rules.match(text)] == blocked != []
