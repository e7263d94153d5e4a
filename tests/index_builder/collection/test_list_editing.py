import errno
import os
import resource
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from index_builder.collection.list_editing import add_entries
from index_builder.errors import OrbwebError


@pytest.fixture
def urls(tmp_path):
    (tmp_path / "urls.txt").write_text("a.test\n")
    return tmp_path / "urls.txt"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_encoding_line_endings_and_comments_stay(urls, encoding, newline):
    text = f"# café{newline}a.test  # why"
    urls.write_bytes(text.encode(encoding))
    add_entries(urls.parent, "urls", ["b.test"])
    assert urls.read_bytes() == f"{text}{newline}b.test{newline}".encode(encoding)


def test_the_link_mode_and_owner_stay(urls, tmp_path):
    (tmp_path / "lists").mkdir()
    (link := tmp_path / "lists/urls.txt").symlink_to(urls)
    urls.chmod(0o640)
    if os.getuid() == 0:
        os.chown(urls, 1234, 4321)
    before = urls.stat()
    add_entries(link.parent, "urls", ["b.test"])
    after = urls.stat()
    assert (link.is_symlink(), urls.read_text()) == (True, "a.test\nb.test\n")
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)


@pytest.mark.parametrize("replaceable", [True, False])
def test_a_write_that_stops_anywhere_changes_nothing(urls, monkeypatch, replaceable):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    if not replaceable:  # as for a file of another user's
        monkeypatch.setattr(os, "chown", refuse)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    for size in range(len("a.test\nb.test/page\n")):
        with pytest.raises(OrbwebError, match="The rule was not added"):
            try:
                resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
                add_entries(urls.parent, "urls", ["b.test/page"])
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert (urls.read_text(), list(urls.parent.iterdir())) == ("a.test\n", [urls])
    add_entries(urls.parent, "urls", ["b.test/page"])
    assert urls.read_text() == "a.test\nb.test/page\n"


def test_edits_at_once_lose_nothing(tmp_path):
    entries = [f"h{number}.test" for number in range(20)]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda entry: add_entries(tmp_path / "new", "urls", [entry]), entries * 2))
    lines = Path(tmp_path, "new/urls.txt").read_text().splitlines()
    assert sorted(line for line in lines if not line.startswith("#")) == sorted(entries)
