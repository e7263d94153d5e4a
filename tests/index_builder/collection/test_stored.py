"""A tiny collection that is kept as it was written, so that no change to a format goes unnoticed.

If this fails, raise that format's version. Until the first release, the collection can instead be made again:

    python -m tests.index_builder.collection.test_stored
"""

import shutil
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from index_builder.collection import Collection
from tests.commands import exported, found, orbweb
from tests.scrapy_project.crawling import crawl

STORED = Path(__file__).with_name("stored")
URL = "https://pets.test/"
PAGES = {
    "index.html": '<title>Pets</title><a href="cats.html">Felines</a> <a href="gone.html">Old news</a>',
    "cats.html": '<title>Cats</title><h2 id="naps">Naps</h2>A black cat naps. <img src="tabby.png" alt="Kitten">',
}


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
    assert "Did you mean: black" in orbweb("search blakc")
    assert [visit["outcome"] for visit in exported("visits")] == ["stored", "stored", "failed"]
    assert "Whole: " in orbweb("verify")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder):
        Path("site").mkdir()
        for name, html in PAGES.items():
            Path("site", name).write_text(html)
        generation = crawl("site", public_url=URL).generation
        shutil.rmtree(STORED, ignore_errors=True)
        shutil.copytree(generation, STORED)
