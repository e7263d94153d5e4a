import random

import pytest

from index_builder.collection import Collection
from index_builder.collection.manifest import INDEX
from index_builder.format.index import Index
from index_builder.meaning.own_text import own_text
from index_builder.meaning.passages import MOST_PASSAGES, PASSAGE_CHARACTERS, passages_of
from index_builder.records import Heading, Page


@pytest.fixture
def cut(publish):
    """The passages of each of some pages."""

    def passages(*pages):
        text = Index(Collection(publish(pages)).current() / INDEX).pages.text
        return [passages_of(own_text(text, number, page)) for number, page in enumerate(pages)]

    return passages


def test_a_passage_starts_with_its_title_and_heading(cut):
    lines = ["Menu", "Intro", "Hours", "We open at nine. " * 30, "We close at five. " * 30, "Secret", "End"]
    page = Page(
        url="http://a.test/",
        title="Library",
        description="Books",
        text="\n".join(lines),
        headings=[Heading("Hours", 2, 2)],
        boilerplate=[(0, 1)],
        no_snippet=[(5, 6)],
    )
    assert [(text[:24], end > start) for text, start, end in cut(page)[0]] == [
        ("Library. Books", False),
        ("Library. Intro", True),
        ("Library. Hours We open a", True),
        ("Library. Hours. We close", True),
        ("Library. Hours. Secret", False),
    ]


def test_a_scrap_of_a_section_joins_the_one_before(cut):
    page = Page(
        url="http://a.test/",
        title="Fair",
        text="It raised £640.\n3 comments",
        headings=[Heading("3 comments", 2, 1)],
    )
    assert [passage.text for passage in cut(page)[0]] == ["Fair", "Fair. It raised £640. 3 comments"]


@pytest.mark.parametrize("title", ["Page {} | Hillside", "Hillside: Page {}"])
def test_a_sites_template_is_left_out_there_only(cut, title):
    notice = "This site uses cookies"
    pages = [
        Page(
            url=f"http://{host}.test/{n}",
            title=title.format(n),
            description="Ours",
            text=f"{notice}\nStory {n} is told here.",
        )
        for n, host in enumerate("a" * 12 + "b")
    ]
    first, *_, last = cut(*pages)
    assert [passage.text for passage in first] == ["Page 0", "Page 0. Story 0 is told here."]
    assert last[1].text.startswith(f"{title.format(12)}. {notice}")


@pytest.mark.parametrize("pieces", [["word ", "End. ", "\n"], ["word "], ["字", "。"], ["x"]])
def test_passages_are_short_and_hold_all_of_the_text_in_order(cut, pieces):
    text = "".join(random.Random(1).choices(pieces, [50, 3, 0.3][: len(pieces)], k=3000))
    texts, starts, ends = zip(*cut(Page(url="http://a.test/", text=text))[0][1:], strict=True)
    assert "".join("".join(texts).split()) == "".join(text.split())
    assert max(map(len, texts)) < 2 * PASSAGE_CHARACTERS
    assert all(end <= start for end, start in zip(ends, starts[1:], strict=False))


def test_an_endless_page_is_sampled_to_its_end_and_an_empty_one_has_no_passages(cut):
    text = "\n".join(f"{n} " + "word " * 100 for n in range(3 * MOST_PASSAGES))
    endless, empty = cut(Page(url="http://a.test/", text=text), Page(url="http://b.test/", text=" \n"))
    assert len(endless) <= MOST_PASSAGES
    assert int(endless[-1].text.split()[0]) > 3 * MOST_PASSAGES - 5
    assert empty == []
