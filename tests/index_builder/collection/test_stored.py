"""A tiny collection exactly as Orbweb 0.1 wrote it. Never change its files: it must keep opening.

If a change to the index format fails this test, raise the format's version, so that the index is rebuilt.
"""

import shutil
from pathlib import Path

import pytest

from frontend import SearchEngine
from index_builder.collection import Collection
from index_builder.collection.manifest import read_manifest
from tests.commands import exported, found, orbweb

STORED = Path(__file__).with_name("stored")
URL = "https://pets.test/"


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED, "output/generations/1")
    Path("output/current").symlink_to("generations/1")
    Collection().remember_blacklists(None)


@pytest.mark.parametrize("rebuilt", [False, True])
def test_it_is_still_read(stored, rebuilt):
    if rebuilt:
        orbweb("index")
    assert found('"black cat" napping site:pets.test') == [f"{URL}cats.html"]
    assert f"{URL}cats.html#naps\n" in orbweb("search naps")
    assert f"{URL}tabby.png\n" in orbweb("search kitten --images")
    assert "Did you mean: black" in orbweb("search blakc --match all")
    assert [visit["outcome"] for visit in exported("visits")] == ["stored", "stored", "failed"]
    assert "private" not in orbweb("status")
    assert "Whole: " in orbweb("verify")


def test_an_index_that_is_upgraded_in_the_cache_keeps_its_date(stored):
    assert SearchEngine.open("output").overview().built_at == read_manifest(STORED).published
