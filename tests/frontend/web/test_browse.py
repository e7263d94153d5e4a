import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from frontend.web import reader
from frontend.web.markup import mark
from frontend.web.reader import PART_CHARACTERS, lay_out
from frontend.web.structure import Block
from index_builder.records import Anchor, Cell, Gap, Image, Link, LinkSpan, ListItem, Page
from tests.frontend.web.serving import attributes, parse, serving, texts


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


def shown_text(layout):
    return "".join(html for _, blocks in layout.groups for block in blocks for html, _ in block.runs)


@pytest.mark.parametrize("separator", ["\n", " "])
def test_the_parts_of_a_long_page_hold_all_of_it_once(separator):
    text = separator.join(f"line{number}" for number in range(PART_CHARACTERS // 4))
    page = Page(url="https://a.test/", text=text, images=[Image("https://a.test/last.png", line=10**6)])
    layouts = [lay_out(page, "", part, lambda _: []) for part in (1, 2, 3)]
    assert [layout.parts for layout in layouts] == [3, 3, 3]
    assert "".join(map(shown_text, layouts)) == text.replace("\n", "")
    assert [len(layout.groups[-1][1][-1].images) for layout in layouts] == [0, 0, 1]


def test_a_fragment_opens_the_part_that_holds_it():
    lines = [f"line{number}" for number in range(PART_CHARACTERS // 4)]
    page = Page(url="https://a.test/", text="\n".join(lines), anchors=[Anchor("caf%C3%A9", 6000)])
    layout = lay_out(page, "café", 0, lambda _: [])
    [target] = [block for block in layout.groups[0][1] if block.is_target]
    assert (layout.part, target.runs) == (2, [("line6000", "")])


def test_without_a_fragment_the_first_part_with_a_mark_opens():
    page = Page(url="https://a.test/", text="filler\n" * (PART_CHARACTERS // 4) + "needle")
    layout = lay_out(page, "", 0, lambda text: [match.span() for match in re.finditer("needle", text)])
    assert (layout.part, layout.groups[0][1][-1].runs) == (2, [("<mark>needle</mark>", "")])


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


def links_to(count, text="", path=""):
    return [{"url": f"https://a.test/{path}{n}", "text": text or f"w{n}"} for n in range(count)]


def test_every_answer_of_the_pane_is_small(publish):
    words = [f"w{n}" for n in range(20_000)]
    pages = {
        "one-line": {"text": " ".join(words), "links": links_to(20_000)},
        "unmatched": {"text": "heron " * 50_000, "links": links_to(20_000)},
        "long-urls": {"text": "a", "links": links_to(500, path="p" * 4000)},
        "long-labels": {"text": "b", "title": "t " * 600_000, "links": links_to(2, "c " * 600_000)},
        "pictures": {"text": "d", "images": [{"url": f"https://a.test/{n}.png"} for n in range(20_000)]},
    }
    with serving(
        publish([{"url": f"https://a.test/{name}", **page} for name, page in pages.items()])
    ) as client:
        for name in pages:
            for query, part in [("", 1), ("", 10**6), ("é" * 2000, 1)]:
                response = client.get("/browse", params={"url": f"a.test/{name}", "q": query, "part": part})
                assert "Stored copy" in response.text
                assert len(response.content) < 700_000, name


@pytest.mark.parametrize("seed", range(40))
def test_the_parts_hold_every_word_link_and_picture_once(monkeypatch, seed):
    for name, value in {"PART_CHARACTERS": 60, "LONGEST_PARAGRAPH": 10, "PART_MARKUP": 200}.items():
        monkeypatch.setattr(reader, name, value)
    draw = random.Random(seed)
    lines = ["".join(draw.choices("abc", k=draw.choice([0, 3, 150]))) for _ in range(draw.randint(1, 9))]
    links = [
        Link(f"https://a.test/{n}", draw.choice(["ab", "c", "X"]), draw.randrange(10)) for n in range(30)
    ]
    images = [Image(f"https://a.test/{n}.png", line=draw.randrange(10)) for n in range(10)]
    links = [link for link in links if link.text == "X" or len(lines[min(link.line, len(lines) - 1)]) == 150]
    page = Page(url="u", text="\n".join(lines), links=links, images=images)
    parts = lay_out(page, "", 1, lambda _: []).parts
    layouts = [lay_out(page, "", part, lambda _: []) for part in range(1, parts + 1)]
    blocks = [block for layout in layouts for _, group in layout.groups for block in group]
    assert "".join(map(shown_text, layouts)).replace(" X", "") == "".join(lines)
    assert sorted(url for block in blocks for _, url in block.runs if url) == sorted(
        link.url for link in links
    )
    assert sorted(image.url for block in blocks for image in block.images) == sorted(
        each.url for each in images
    )


def test_a_link_without_spans_is_not_put_inside_a_word():
    page = Page(url="u", text="Wherever there is room, sit here.", links=[Link("https://a.test/", "here")])
    [(_, [block])] = lay_out(page, "", 0, lambda _: []).groups
    assert [html for html, _ in block.runs] == ["Wherever there is room, sit ", "here", "."]


def blocks_in(nodes):
    return [
        each for node in nodes for each in ([node] if isinstance(node, Block) else blocks_in(node.children))
    ]


@pytest.mark.parametrize("seed", range(60))
def test_no_structure_however_wrong_loses_a_line_or_adds_markup(monkeypatch, seed):
    monkeypatch.setattr(reader, "PART_CHARACTERS", 30)
    draw, lines = random.Random(seed), [f"line{number}" for number in range(12)]

    def ranges(most):
        return [(draw.randrange(14), draw.randrange(14)) for _ in range(draw.randrange(most))]

    page = Page(
        url="https://a.test/",
        text="\n".join(lines),
        code=ranges(3),
        boilerplate=ranges(2),
        gaps=[Gap(line, column, "<") for line, column in ranges(5)],
        self_links=[LinkSpan(draw.randrange(14), start, end, "x") for start, end in ranges(9)],
        list_items=[ListItem(first, end, 1) for first, end in ranges(20)],
        tables=[[[Cell(*cell) for cell in ranges(4)] for _ in range(3)] for _ in ranges(3)],
    )
    layouts = [lay_out(page, "", part, lambda _: []) for part in (1, 2, 3)]
    blocks = blocks_in(node for layout in layouts for _, nodes in layout.groups for node in nodes)
    assert ["".join(html for html, _ in block.runs).replace("&lt;", "") for block in blocks] == lines
