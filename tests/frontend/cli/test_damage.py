"""Whichever stored byte is changed, a command gives its usual answer or names the file."""

import json
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner

from frontend.cli import main
from index_builder.collection import manifest
from index_builder.format import container
from tests.commands import damaged, found, orbweb, write_records

FILES = [
    "current/index/index.orb",
    "current/pages.jsonl",
    "current/journal",
    "current/options.json",
    "current/manifest.json",
    "blacklists.json",
]


def damages(random):
    def flip(data):
        at = random.randrange(len(data))
        return data[:at] + bytes([data[at] ^ 1 << random.randrange(8)]) + data[at + 1 :]

    def cut(data):
        return data[: random.randrange(len(data))]

    def cut_a_line(data):
        return data[: data.rfind(b"\n", 0, -1) + 1]

    return [flip] * 6 + [cut, cut, cut_a_line, lambda data: b"", lambda data: None]


@pytest.mark.parametrize("name", FILES)
def test_damage_is_named_and_never_changes_an_answer(school, name):
    lines = ["search cat", "search kitten --images", f"why {school}cats", f"why {school}gone"]
    lines += [f"export {what}" for what in ("pages", "visits", "links", "words")]
    usual = {line: orbweb(line) for line in lines}
    path = Path("output", name)
    for damage in damages(Random(name)):
        with damaged(path, damage):
            assert path.name in orbweb("verify", status=1)
            for line in lines:
                result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
                is_named = (
                    result.exit_code == 1 and path.name in result.stderr and "`orbweb " in result.stderr
                )
                assert is_named or result.stdout == usual[line], (line, result.output)
    assert "Whole: generation 1 (5 pages" in orbweb("verify")


@pytest.mark.parametrize("name", [name for name in FILES if name != "current/pages.jsonl"])
def test_a_rebuild_repairs_all_but_the_records(school, name):
    Path("output", name).write_bytes(b"x")
    orbweb("index --blacklists blacklists")
    orbweb("prune")
    orbweb("verify")
    assert found("purrs") == [f"{school}cats"]


def test_damaged_records_are_not_rebuilt_from_and_a_rollback_repairs_them(school):
    orbweb("index")
    records = Path("output/pages.jsonl")
    records.write_bytes(records.read_bytes().replace(b"purrs", b"purrz"))
    assert "has been altered. Run `orbweb rollback`" in orbweb("index", status=1)
    assert "Nothing was deleted" in orbweb("prune", status=1)
    orbweb("rollback")
    assert "nothing was changed" in orbweb("rollback 2", status=1)
    assert "`orbweb prune` deletes it" in orbweb("verify", status=1)
    orbweb("prune")
    orbweb("verify")


def test_searching_needs_only_the_index(school):
    Path("output/current/pages.jsonl").unlink()
    assert found("purrs") == [f"{school}cats"]


def test_an_older_index_is_rebuilt_from_its_records(school, monkeypatch, caplog, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(container, "FORMAT_VERSION", container.FORMAT_VERSION + 1)
    assert "Whole: " in orbweb("verify")
    assert orbweb("search purrs").startswith("1. Cats")
    assert f"{school}dogs/" in orbweb("block '*/dogs/*' --dry-run")
    assert caplog.text.count("Rebuilding it from its records") == 1
    assert json.loads(orbweb("status --json"))["broken_links"]


@pytest.mark.parametrize(
    ("module", "lines"),
    [
        (container, ["search cat", "verify"]),
        (manifest, ["search cat", "verify", "index", "export pages", "index in.jsonl", "prune"]),
    ],
)
def test_a_newer_format_is_refused(school, monkeypatch, module, lines):
    write_records(Path("in.jsonl"), {"url": "u", "text": "t"})
    monkeypatch.setattr(module, "FORMAT_VERSION", module.FORMAT_VERSION - 1)
    for line in lines:
        assert "written by a newer Orbweb" in orbweb(line, status=1)
