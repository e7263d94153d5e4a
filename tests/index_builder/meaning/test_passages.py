import random

import pytest

from index_builder.meaning.passages import MOST_PASSAGES, PASSAGE_CHARACTERS, RepeatedLines, passages_of
from index_builder.records import Heading, Page


def test_a_passage_starts_with_its_title_and_heading_and_knows_its_lines():
    lines = ["Menu", "Intro", "Hours", "We open at nine. " * 30, "We close at five. " * 30, "Secret", "End"]
    page = Page(
        url="http://a.test/",
        title="Library",
        text="\n".join(lines),
        headings=[Heading("Hours", 2, 2)],
        boilerplate=[(0, 1)],
        no_snippet=[(5, 6)],
    )
    assert [(text[:24], first, end) for text, first, end, _ in passages_of(page, set())] == [
        ("Library", 0, 0),
        ("Library. Intro", 1, 2),
        ("Library. Hours We open a", 2, 4),
        ("Library. Hours. We close", 4, 5),
        ("Library. Hours. Secret", 0, 0),
        ("Library. Hours. End", 6, 7),
    ]


def test_what_repeats_across_a_host_is_left_out_there_only():
    pages = [
        Page(url=f"http://{host}.test/{n}", title=f"Page {n} | Hillside", text=f"Cookie notice\nStory {n}")
        for n, host in enumerate("aaaab")
    ]
    repeated = RepeatedLines(pages)
    assert passages_of(pages[0], repeated.of(pages[0]))[1].text == "Page 0. Story 0"
    assert passages_of(pages[4], repeated.of(pages[4]))[1].text == "Page 4 - Hillside. Cookie notice Story 4"


@pytest.mark.parametrize("pieces", [["word ", "End. ", "\n"], ["word "], ["字", "。"], ["x"]])
def test_passages_are_short_and_hold_all_of_the_text(pieces):
    text = "".join(random.Random(1).choices(pieces, [50, 3, 0.3][: len(pieces)], k=3000))
    passages = passages_of(Page(url="http://a.test/", text=text), set())[1:]
    assert "".join("".join(passage.text.split()) for passage in passages) == "".join(text.split())
    for passage in passages:
        assert len(passage.text) < 2 * PASSAGE_CHARACTERS
        quoted = " ".join(text.split("\n")[passage.first_line : passage.end_line])[passage.column :]
        assert " ".join(quoted.split()).startswith(" ".join(passage.text.split()))


def test_an_endless_page_is_sampled_to_its_end_and_an_empty_one_has_no_passages():
    text = "\n".join(f"{n} " + "word " * 100 for n in range(3 * MOST_PASSAGES))
    passages = passages_of(Page(url="http://a.test/", text=text, boilerplate=[(2**30, 2**31 - 1)]), set())
    assert len(passages) <= MOST_PASSAGES
    assert passages[-1].first_line > 3 * MOST_PASSAGES - 5
    assert passages_of(Page(url="http://a.test/", text=" \n"), set()) == []
