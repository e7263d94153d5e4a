import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapy_project.extraction import UnreadableError, extract


def read(html):
    return extract("http://a.test/", html.encode(), "text/html").page


@pytest.mark.parametrize("tag", ["div", "font", "my-tag", "table><tr><td", "h1><b", "a href=x><object"])
def test_tags_that_are_never_closed_lose_no_word_or_link(tag):
    html = "".join(f"<{tag}>w{n} " for n in range(1500))
    page = read(html + '<script>code</script><a href="/end">The <b>end</b></a><img src="a.png">')
    assert page.text.split() == [*(f"w{n}" for n in range(1500)), "The", "end"]
    assert "http://a.test/end" in [link.url for link in page.links]
    assert [image.url for image in page.images] == ["http://a.test/a.png"]


@pytest.mark.parametrize(
    "html",
    ["<div>" * 1_000_000, "<div>" * 200_000 + "</div>" * 200_000, "<UL><li>" * 200_000],
    ids=["unclosed", "closed", "lists"],
)
def test_endless_nesting_is_refused(html):
    with pytest.raises(UnreadableError, match="more than 10,000 deep"):
        read(html)


def test_a_long_page_that_leaves_out_end_tags_is_not_deep():
    assert read("<table>" + "<tr><td>a<br><td><p>b" * 15_000).text == "\n".join(["a", "b"] * 15_000)


TAGS = [
    "a href=x",
    "a href=#x",
    "a id=i",
    "b",
    "br",
    "div",
    "dt id=t",
    "h1",
    "h2",
    "img src=i",
    "main",
    "nav",
    "p",
]
MARKUP = [*(f"<{tag}>" for tag in TAGS), *(f"</{tag.split()[0]}>" for tag in TAGS), "word", " ", "\n", "¶"]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(MARKUP), max_size=30).map("".join))
def test_any_markup_gives_a_sound_record(html):
    page = read(html)
    lines = page.text.split("\n")
    assert page.text.count("word") == html.count("word")
    assert not page.text or all(line and line == " ".join(line.split()) for line in lines)
    assert all(lines[heading.line] == heading.text for heading in page.headings)
    assert all(0 <= item.line < len(lines) for item in (*page.links, *page.images, *page.anchors))
    edges = [edge for span in page.boilerplate for edge in span]
    assert edges == sorted(set(edges))
    assert all(edge <= len(lines) for edge in edges)
