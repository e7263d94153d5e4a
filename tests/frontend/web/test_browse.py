import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from frontend.web.markup import mark
from frontend.web.reader import PART_CHARACTERS, lay_out
from index_builder.records import Anchor, Image, Link, Page
from tests.frontend.web.serving import attributes, parse, texts


def browse(client, **parameters):
    return parse(client.get("/browse", params=parameters))


def test_choosing_a_result_shows_its_stored_copy(client):
    [href] = attributes(browse(client, q="tail sun"), "[data-result]", "href")
    tree = parse(client.get(client.base_url.join(href)))
    assert texts(tree, "[aria-current]") == ["Comets"]
    assert attributes(tree, ".pane [name=url]", "value") == ["https://sky.test/comet"]
    assert [(node.tag, node.text()) for node in tree.css("article > :not(details)")] == [
        ("h2", "Comets"),
        ("img", ""),
        ("p", "Balls of ice from far away."),
        ("h3", "Tails"),
        ("p", "A 🌠 tail points away from the Sun."),
    ]
    assert texts(tree, "article details p") == ["Home Contact"]
    assert texts(tree, "article mark") == ["Tails", "tail", "Sun"]
    assert texts(tree, "article a") == ["the Sun"]
    assert attributes(tree, "article a", "href") == ["./browse?q=tail+sun&url=https%3A//sky.test/sun#here"]


@pytest.mark.parametrize(
    "typed", ["https://sky.test/comet", " sky.test/comet ", "HTTPS://SKY.test:443/comet#x"]
)
def test_fetch_takes_an_address_as_people_type_it(client, typed):
    assert texts(browse(client, url=typed), "article h2") == ["Comets"]


def test_a_page_that_was_not_crawled_gets_a_plain_link(client):
    tree = browse(client, url="sky.test/sun?from=http://a.test")
    assert texts(tree, ".pane h2") == ["That page is not in the collection"]
    assert attributes(tree, ".pane a", "href") == ["https://sky.test/sun?from=http://a.test"]


@pytest.mark.parametrize("typed", ["https://banned.test/x", "WWW.Banned.test", "http://u@banned.test.:80/#x"])
def test_a_blocked_address_is_neither_linked_nor_repeated(client, typed):
    tree = browse(client, q="lantern", url=typed)
    assert texts(tree, ".pane h2") == ["That address is blocked"]
    assert "banned" not in tree.html.lower()


@pytest.mark.parametrize("typed", ["javascript:alert(1)", "file:///etc/hosts", "two words", "http://"])
def test_only_web_addresses_are_linked(client, typed):
    tree = browse(client, url=typed)
    assert (texts(tree, ".pane h2"), tree.css(".pane a")) == (["That is not a web address"], [])


def shown_text(reading):
    return "".join(html for _, blocks in reading.groups for block in blocks for html, _ in block.runs)


@pytest.mark.parametrize("separator", ["\n", " "])
def test_the_parts_of_a_long_page_hold_all_of_it_once(separator):
    text = separator.join(f"line{number}" for number in range(PART_CHARACTERS // 4))
    page = Page(url="https://a.test/", text=text, images=[Image("https://a.test/last.png", line=10**6)])
    readings = [lay_out(page, "", part, lambda _: []) for part in (1, 2, 3)]
    assert [reading.parts for reading in readings] == [3, 3, 3]
    assert "".join(map(shown_text, readings)) == text.replace("\n", "")
    assert [len(reading.groups[-1][1][-1].images) for reading in readings] == [0, 0, 1]


def test_a_fragment_opens_the_part_that_holds_it():
    lines = [f"line{number}" for number in range(PART_CHARACTERS // 4)]
    page = Page(url="https://a.test/", text="\n".join(lines), anchors=[Anchor("caf%C3%A9", 6000)])
    reading = lay_out(page, "café", 0, lambda _: [])
    [target] = [block for block in reading.groups[0][1] if block.is_target]
    assert (reading.part, target.runs) == (2, [("line6000", "")])


def test_without_a_fragment_the_first_part_with_a_mark_opens():
    page = Page(url="https://a.test/", text="filler\n" * (PART_CHARACTERS // 4) + "needle")
    reading = lay_out(page, "", 0, lambda text: [match.span() for match in re.finditer("needle", text)])
    assert (reading.part, reading.groups[0][1][-1].runs) == (2, [("<mark>needle</mark>", "")])


def test_links_and_marks_may_overlap():
    links = [
        Link("https://a.test/1", "b c"),
        Link("https://a.test/2", "elsewhere"),
        Link("javascript:x", "d"),
    ]
    [(_, [block])] = lay_out(Page(url="u", text="a b c d", links=links), "", 0, lambda _: [(0, 3)]).groups
    assert block.runs == [
        ("<mark>a </mark>", ""),
        ("<mark>b</mark> c", "https://a.test/1"),
        (" d", ""),
        (" ", ""),
        ("elsewhere", "https://a.test/2"),
    ]


@settings(derandomize=True, deadline=None)
@given(st.text("ab<>&'\"🌠"), st.integers(0, 9), st.integers(0, 20))
def test_marking_changes_no_text_and_marks_exactly_the_spans(text, start, length):
    start = min(start, len(text))
    end = min(start + length, len(text))
    spans = [match.span() for match in re.finditer("[a<]+", text)]
    paragraph = LexborHTMLParser(f"<p>{mark(text, spans, start, end)}</p>").css_first("p")
    assert paragraph.text() == text[start:end]
    assert [node.text() for node in paragraph.css("mark")] == re.findall("[a<]+", text[start:end])
