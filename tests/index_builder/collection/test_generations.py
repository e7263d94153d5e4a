import errno
import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from index_builder.collection import Collection
from index_builder.collection.generations import size_of
from index_builder.collection.manifest import find_damage
from index_builder.errors import OrbwebError


@pytest.fixture
def collection(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Collection()


def publish(collection, text, replaces=False):
    with collection.lock():
        (collection.draft() / "index").mkdir(exist_ok=True)
        for name in ("pages.jsonl", "index/data"):
            (collection.draft() / name).write_text(text)
        collection.remember_blacklists(None)
        return collection.publish(collection.draft(), pages=1, replaces=replaces)


def published():
    """The records and the index, read through the fixed links."""
    return Path("output/pages.jsonl").read_text(), Path("output/index/data").read_text()


def numbers(collection):
    return [int(path.name) for path in collection.generations()]


def test_a_year_of_refreshes_keeps_three_generations(collection, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: None)
    for day in range(365):
        publish(collection, f"{day:03}" * 10_000)
    assert numbers(collection) == [363, 364, 365]
    assert size_of(Path("output/generations")) < 3.1 * 60_000
    assert published() == ("364" * 10_000,) * 2


def test_a_replaced_collection_outlives_any_number_of_refreshes(collection):
    publish(collection, "old")
    assert publish(collection, "new", replaces=True).replaced.name == "1"
    for _ in range(5):
        assert publish(collection, "new").replaced is None
    assert numbers(collection) == [1, 5, 6, 7]


def test_a_rollback_returns_to_what_was_current_before(collection):
    for text in "abc":
        publish(collection, text)
    with collection.lock():
        collection.roll_back(1)
    publish(collection, "d")
    assert numbers(collection) == [1, 3, 4]
    with collection.lock():
        collection.roll_back()
    assert published() == ("a", "a")


class Crash(BaseException):
    pass


@pytest.mark.parametrize("fault", [Crash(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_fault_at_any_step_leaves_the_old_generation_or_the_new(collection, monkeypatch, fault):
    for text in ("a", "b", "0"):
        publish(collection, text)
    for step in count():
        before, steps = published(), count()

        def failing(real, steps=steps, step=step):
            def call(*arguments, **options):
                if next(steps) >= step:
                    raise fault
                return real(*arguments, **options)

            return call

        with monkeypatch.context() as patch:
            for name in ("fsync", "replace", "rename", "symlink", "unlink", "rmdir"):
                patch.setattr(os, name, failing(getattr(os, name)))
            try:
                publish(collection, f"step {step}")
                break
            except (Crash, OrbwebError, OSError):
                assert published() in (before, (f"step {step}",) * 2)
        with collection.lock():
            assert [damage for path in collection.generations() for damage in find_damage(path)] == []
            assert collection.current() == collection.generations()[-1]
    assert step > 15
    assert len(numbers(collection)) == 3


def test_everything_is_on_the_disk_before_the_link_moves(collection, monkeypatch):
    synced, fsync, replace = set(), os.fsync, os.replace
    monkeypatch.setattr(os, "fsync", lambda file: synced.add(os.fstat(file).st_ino) or fsync(file))

    def checking(source, target):
        if Path(target).name == "current":
            generation = Path(source).resolve()
            assert {
                path.stat().st_ino for path in [*generation.rglob("*"), generation, generation.parent]
            } <= synced
            synced.clear()
        replace(source, target)

    monkeypatch.setattr(os, "replace", checking)
    publish(collection, "a")
    assert synced == {Path("output").stat().st_ino}


def test_a_second_writer_is_refused_until_the_first_is_gone(collection):
    script = "from index_builder.collection import Collection\nwith Collection().lock(): input('locked\\n')"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as first:
        assert first.stdout.readline() == b"locked\n"
        with pytest.raises(
            OrbwebError, match=rf"Another Orbweb command is writing to output \(process {first.pid}\)"
        ):
            publish(collection, "a")
        first.kill()
    with collection.lock(), pytest.raises(OrbwebError, match="Another Orbweb command"):
        publish(Collection("./output"), "a")
    publish(collection, "a")


def test_the_blacklists_are_those_given_else_set_else_remembered_else_here(collection, tmp_path):
    assert collection.blacklist_paths() == (None, None)
    Path("blacklists").mkdir()
    assert collection.blacklist_paths() == (tmp_path / "blacklists", None)
    publish(collection, "a")
    collection.remember_blacklists(Path("kept"), Path("noise"))
    assert collection.blacklist_paths() == (tmp_path / "kept", tmp_path / "noise")
    Path("orbweb.toml").write_text('blacklists = "set"')
    assert Collection().blacklist_paths()[0] == tmp_path / "set"
    assert Collection(blacklists="given").blacklist_paths() == (tmp_path / "given", tmp_path / "noise")
    Path("orbweb.toml").write_text('output = "another"\nblacklists = "set"')
    assert Collection("output").blacklist_paths()[0] == tmp_path / "kept"


@pytest.mark.parametrize("folder", ["draft", "generations/1"])
def test_a_folder_of_the_users_own_is_never_taken_over(collection, folder):
    essay = Path("output", folder, "essay.txt")
    essay.parent.mkdir(parents=True)
    essay.write_text("mine")
    before = sorted(Path("output").rglob("*"))
    with pytest.raises(OrbwebError, match=f"output/{folder.removesuffix('/1')} is not Orbweb's"):
        publish(collection, "new")
    assert sorted(Path("output").rglob("*")) == before


def test_a_folder_that_cannot_be_entered_is_not_called_empty(collection):
    publish(collection, "one")
    Path("output").chmod(0)
    ordinary = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)
    command = [*ordinary, sys.executable, "-m", "frontend.cli", "status"]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    Path("output").chmod(0o700)
    assert (ended.returncode, ended.stderr) == (1, "Error: Cannot read output: Permission denied.\n")
