"""A collection that was crawled with credentials stays private through every rebuild."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from index_builder.collection import Collection
from index_builder.collection.journal import LeftOut, Outcome, Reason, Visit, encode_visit
from index_builder.collection.manifest import encode_checksummed, read_manifest, sum_file
from index_builder.format import container
from tests.commands import leave_unfinished, orbweb, write_records


def is_private(options=""):
    return json.loads(orbweb(f"status --json {options}"))["private"]


@pytest.fixture
def private(school):
    collection = Collection()
    with collection.lock():
        shutil.copytree(collection.current(), collection.draft(), dirs_exist_ok=True)
        collection.publish(collection.draft(), pages=5, private=True)


def test_a_public_collection_stays_public(school):
    Path("output/current/manifest.json").unlink()
    orbweb("index")
    assert "private" not in orbweb("status")


@pytest.mark.parametrize(
    "damaged", ["", "manifest.json", "options.json", "manifest.json options.json journal"]
)
@pytest.mark.parametrize("file", ["", "output/pages.jsonl", "output/generations/2/pages.jsonl"])
def test_a_rebuild_keeps_it(private, damaged, file):
    for _ in range(2):
        for name in damaged.split():
            Path("output/current", name).write_text("{")
        orbweb(f"index {file}")
    assert "It is private" in orbweb("status")


def test_an_upgrade_keeps_it_and_every_page(private, monkeypatch):
    monkeypatch.setattr(container, "FORMAT_VERSION", container.FORMAT_VERSION + 1)
    Path("strict").mkdir()
    Path("strict/urls.txt").write_text("*/dogs/*")
    assert is_private("--blacklists strict")
    assert (Collection().current().name, "barks" in orbweb("export pages")) == ("2", True)


def test_it_follows_the_pages(private):
    orbweb("index output/pages.jsonl --output other")
    assert is_private("--output other")
    Path("export.jsonl").write_text(orbweb("export pages"))
    orbweb("index export.jsonl")
    assert is_private()
    orbweb(f"index {write_records(Path('in.jsonl'), {'url': 'http://a.test/', 'text': 'cat'})}")
    assert not is_private()
    orbweb("index output/generations/2/pages.jsonl")
    assert is_private()


def test_an_unfinished_signed_in_crawl_gives_it(school):
    shutil.move("output", "whole")
    Path("output").mkdir()
    leave_unfinished("whole", 2)
    orbweb("index")
    assert not is_private()
    leave_unfinished("whole", 3, signed_in=True)
    orbweb("index")
    assert is_private()


def sign_out_visit():
    left_out = [LeftOut("http://a.test/logout", Reason("sign_out"))]
    return encode_visit(Visit(position=1, url="http://a.test/", outcome=Outcome.NOINDEX, left_out=left_out))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("options.json", b'{"plan": {}, "access": {"user_agent": "sign_out"}}', False),
        ("options.json", b'{"plan": {}, "access": {"credentials": "/etc/orbweb/login"}}', True),
        ("journal", sign_out_visit(), True),
    ],
)
def test_a_generation_from_the_first_release_is_judged_by_its_crawl(school, name, content, expected):
    generation = Collection().current()
    (generation / name).write_bytes(content)
    manifest = msgspec.to_builtins(read_manifest(generation))
    del manifest["private"]
    manifest["files"][name] = sum_file(generation / name)
    (generation / "manifest.json").write_bytes(encode_checksummed(manifest))
    assert is_private() == expected
    orbweb("index")
    assert is_private() == expected
