"""The counts by folder, against searches within each folder."""

import random

import pytest

from frontend import SearchEngine
from tests.publishing import publish_pages

FOLDERS = ["news", "news/2026", "news/2025", "Staff%20(old)", "turnip", "hidden", "newsletter"]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    draw, folder = random.Random(1), tmp_path_factory.mktemp("folders")
    pages = [
        {
            "url": f"https://a.test/site/{draw.choice(FOLDERS)}/{n}",
            "text": f"{draw.choice(['cat', 'dog'])} {n % 150}",
        }
        for n in range(200)  # a few are exact copies
    ]
    alone = [{"url": f"https://a.test/site/{path}", "text": f"cat at {path}"} for path in ("news", "hours/")]
    output = publish_pages(folder, pages + alone)
    (folder / "blacklists/words.txt").write_text("turnip\n")
    (folder / "blacklists/urls.txt").write_text("a.test/site/hidden/\n")
    return SearchEngine.open(output)


@pytest.mark.parametrize(
    ("near", "expected"),
    [
        ("", {"news", "staff%20%28old%29", "newsletter"}),
        ("https://a.test/site/news/", {"news/2025", "news/2026"}),
        ("a.test/site/news/2025", {"news/2025", "news/2026"}),
        ("b.test", set()),
    ],
)
def test_each_folder_has_the_total_of_a_search_within_it(engine, near, expected):
    folders = engine.facets("cat", near=near).folders
    assert {name.removeprefix("a.test/site/") for name in folders} == expected
    assert folders == {name: engine.search(f"site:{name} cat").total for name in folders}
    assert [*folders.values()] == sorted(folders.values(), reverse=True)
