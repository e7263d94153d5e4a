import csv
import io
import subprocess
from pathlib import Path

import pytest

from frontend.cli.export import COLUMNS
from frontend.operations.searches import Tally, add_counts
from index_builder.collection import Collection
from tests.commands import exported, orbweb
from tests.scrapy_project.crawling import ORBWEB, blacklist


def table(line):
    return list(csv.DictReader(io.StringIO(orbweb(f"export {line} --csv"))))


def test_pages_are_the_records(school):
    assert orbweb("export pages") == Path("output/pages.jsonl").read_text()


def test_visits_are_in_order_with_their_outcomes(school):
    visits = exported("visits")
    assert [visit["position"] for visit in visits] == list(range(1, 13))
    assert visits[0] == {
        "position": 1,
        "url": school,
        "outcome": "stored",
        "parent": "",
        "depth": 0,
        "pool_size": 10,
        "admitted": 10,
        "dropped": 0,
        "status": 200,
        "final_url": "",
        "detail": "",
    }
    assert [visit["outcome"] for visit in visits[3:9]] == [
        "duplicate",
        "failed",
        "failed",
        "robots",
        "noindex",
        "blocked",
    ]
    assert "banned/y" not in str(visits)


def test_words_are_as_written_and_noise_is_optional(school):
    words = {row["word"]: row["pages"] for row in exported("words")}
    assert words["purrs"] == [{"url": f"{school}cats", "title": "Cats", "count": 1}]
    assert {"purr", "the"}.isdisjoint(words)
    assert "the" in [row["word"] for row in exported("words --all")]
    assert {"word": "cat", "url": f"{school}cats", "title": "Cats", "count": "2"} in table("words")
    assert "--all goes with" in orbweb("export pages --all", status=2)


def test_images_and_links(school):
    assert exported("images")[0] == {
        "image_url": f"{school}img/tabby_cat.jpg",
        "url": f"{school}cats",
        "alt": "A striped kitten",
        "words": ["a", "striped", "kitten", "tabby", "cat", "tabby_cat"],
    }
    statuses = {link["target"].removeprefix(school): link["status"] for link in exported("links")}
    assert [statuses.get(path, "absent") for path in ("cats", "gone", "deep3", "banned/x")] == [
        200,
        404,
        None,
        "absent",
    ]


@pytest.mark.parametrize("what", COLUMNS)
@pytest.mark.parametrize("form", ["", "--csv"])
def test_exports_obey_rules_that_are_newer_than_the_index(school, what, form):
    searched = dict.fromkeys([f"{school}cats", f"{school}dogs/", "a kitten"], Tally(1, 0))
    add_counts(Collection(), Collection().load_blacklists(), searched)
    blacklist(urls="*/dogs/*", words="kitten\npurr")
    text = orbweb(f"export {what} {form}").lower()
    assert "/cats" in text
    assert [word for word in ("kitten", "purr", "barks") if word in text] == []
    assert "/dogs/" not in text or (what, form) == ("pages", "")  # where it stands among other pages' links


def test_a_blocked_word_in_a_file_name_is_no_word_of_the_image(school):
    blacklist(words="tabby")
    words = exported("images")[0]["words"]
    assert "cat" in words
    assert "tabby" not in " ".join(words)


def test_no_cell_can_start_a_formula(publish):
    cells = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1"]
    publish(
        [
            {"url": f"={n}", "title": cell, "text": f"{cell} {n}"}
            for n, cell in enumerate([*cells, "é" * 40_000])
        ]
    )
    *rows, long = table("pages")
    assert [row[column][0] for row in rows for column in ("url", "title", "text")] == ["'"] * 3 * len(cells)
    assert long["text"] == "é" * 32_000 + "…"


def test_a_reader_that_leaves_early_causes_no_error(publish):
    publish([{"url": f"u{number}", "text": f"word{number} " * 1000} for number in range(100)])
    with subprocess.Popen(
        [*ORBWEB, "export", "pages"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.read(11) == b'{"url":"u0"'
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
