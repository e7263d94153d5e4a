import shutil
import time

import pytest

from index_builder.collection.list_editing import remove_entries
from index_builder.rules import BlacklistWatcher, rule_list, watcher

LIST = "one.test\ntwo.test/a\nthree.test\n"
URLS = ["one.test", "two.test/a", "three.test", "new.test"]


@pytest.fixture
def blocked_after(folder, monkeypatch):
    """Watches LIST, and tells what is blocked once some seconds have passed."""
    monkeypatch.setattr(watcher, "CHECK_SECONDS", 0)
    (folder / "urls.txt").write_text(LIST)
    watching = BlacklistWatcher(lambda: (folder, None))

    def blocked_after(seconds):
        watching.current()
        with monkeypatch.context() as patch:
            patch.setattr(watcher, "time", lambda: time.time() + seconds)
            return [url for url in URLS if watching.current().urls.match(url)]

    blocked_after.current = watching.current
    return blocked_after


def test_a_new_entry_counts_within_two_seconds(folder):
    watching = BlacklistWatcher(lambda: (folder, None))
    before, deadline = watching.current(), time.monotonic() + 2
    (folder / "words.d").mkdir()
    (folder / "words.d/new").write_text("hell")
    while not watching.current().words and time.monotonic() < deadline:
        time.sleep(0.02)
    assert (before.words.mask("hell"), watching.current().words.mask("hell")) == ("hell", "***")


def test_the_snapshot_stays_while_the_entries_do(blocked_after, folder):
    before = blocked_after.current()
    (folder / "urls.txt").write_text(LIST)
    blocked_after(100)
    assert blocked_after.current() is before


def test_a_list_written_a_byte_at_a_time_never_lifts_a_block(blocked_after, folder):
    text = "new.test\n" + LIST
    for length in range(len(text) + 1):
        (folder / "urls.txt").write_text(text[:length])
        assert blocked_after(10)[:3] == URLS[:3], length
    assert blocked_after(0) == URLS


@pytest.mark.parametrize("cut", ["", "one.test\ntwo.te", "one.test\ntwo.test/a\nthree"])
def test_a_list_that_stays_cut_is_reported_and_keeps_its_blocks(blocked_after, folder, cut):
    (folder / "urls.txt").write_text(cut)
    assert blocked_after(1e6) == URLS[:3]
    assert "looks half written" in blocked_after.current().problems[0]


@pytest.mark.parametrize(
    ("edited", "seconds", "left"),
    [
        ("two.test/a\nthree.test\n", 2, URLS[1:3]),
        ("one.test\ntwo.test/a\n", 16, URLS[:2]),
        ("one.test\ntwo.test/a", 16, URLS[:2]),
        ("# nothing\n", 16, []),
    ],
)
def test_a_removed_entry_is_lifted_once_the_file_has_rested(blocked_after, folder, edited, seconds, left):
    (folder / "urls.txt").write_text(edited)
    assert blocked_after(seconds - 2) == URLS[:3]
    assert blocked_after(seconds) == left
    assert blocked_after.current().problems == []


def test_a_deleted_list_is_lifted_only_after_a_while(blocked_after, folder):
    (folder / "urls.txt").unlink()
    assert blocked_after(10) == URLS[:3]
    assert blocked_after(16) == []


@pytest.mark.parametrize("fault", ["bytes", "dangling link", "folder in its place"])
def test_an_unreadable_list_keeps_its_blocks_while_other_lists_still_grow(blocked_after, folder, fault):
    path = folder / "urls.txt"
    path.unlink()
    {
        "bytes": lambda: path.write_bytes(b"caf\xe9.test\n"),
        "dangling link": lambda: path.symlink_to("nowhere"),
        "folder in its place": path.mkdir,
    }[fault]()
    (folder / "urls.d").mkdir()
    (folder / "urls.d/more").write_text("new.test\n")
    assert blocked_after(1e6) == URLS
    [problem] = blocked_after.current().problems
    assert str(path) in problem


def test_a_vanished_folder_keeps_its_blocks(blocked_after, folder):
    shutil.rmtree(folder)
    assert blocked_after(1e6) == URLS[:3]
    assert "The earlier entries still apply" in blocked_after.current().problems[0]


def test_a_long_list_that_is_being_downloaded_again_keeps_its_blocks(blocked_after, folder, monkeypatch):
    monkeypatch.setattr(rule_list, "LONG_LIST", 100)
    text = "".join(f"h{number}.test\n" for number in range(50)) + LIST
    (folder / "urls.txt").write_text(text)
    assert blocked_after(100) == URLS[:3]
    (folder / "urls.txt").write_text(text[:302])
    assert blocked_after(1e6) == URLS[:3]
    (folder / "urls.txt").write_text(text.replace("one.", "new."))
    assert blocked_after(16) == URLS[1:]


def test_a_removal_by_orbweb_applies_at_once_but_vouches_for_no_later_edit(blocked_after, folder):
    remove_entries(folder, "urls", ["three.test"])
    assert blocked_after(0) == ["one.test", "two.test/a"]
    (folder / "urls.txt").write_text("one.test\n")
    assert blocked_after(2) == ["one.test", "two.test/a"]
