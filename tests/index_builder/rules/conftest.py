import pytest

from index_builder.rules import Blacklists


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lists").mkdir()
    return tmp_path / "lists"


@pytest.fixture
def load(folder):
    def load(urls="", words=""):
        (folder / "urls.txt").write_text(urls, encoding="utf-8")
        (folder / "words.txt").write_text(words, encoding="utf-8")
        return Blacklists.load(folder)

    return load
