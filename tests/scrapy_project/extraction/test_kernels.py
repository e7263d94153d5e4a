import random

import pytest
from selectolax.lexbor import LexborHTMLParser

from scrapy_project.extraction import extract
from scrapy_project.extraction.html import parsed_page
from tests.scrapy_project.extraction.obvious import ObviousPage, obvious_boilerplate

TAGS = (
    """
a href=x|a href=#x|a href=y#z rel=NoFollow|a href|a id=i|a name=n|a href=h hidden|b|i id=e|span hidden|sup|button
my-tag|p|p hidden=until-found|div hidden id=h|div style="display : NONE"|br|li|table|td|div|div id=d|div class=nav
div class=sidebar|div role=main|section id=comments|div lang=fr|ul xml:lang=de|main|nav|header|article|aside|form
noscript|h1|h1 id=one|h2|dt|dt id=t|img src=i|img src=j alt=word|input|base href=/b/|link rel=canonical href=c
area href=ar alt=Room rel=nofollow|svg|div id=respond
""".strip()
    .replace("\n", "|")
    .split("|")
)
TEXTS = [
    *("word", "Two words", "é", "1", "漢字", "𠮷", "©", "x" * 30, "a long sentence " * 6),
    *(" ", "\n", "\xa0", "\u2003x\u3000", "¶", "§ ", "🔗", "\0", "<!-- c -->"),
    *("<title>T</title>", "<script>s</script>", "<iframe src=f title=F></iframe>", "<rt>r</rt>"),
]


def tag_soup(rng):
    pieces, opened, tags = [], [], rng.sample(TAGS, rng.choice([4, 10, len(TAGS)]))
    for _ in range(rng.choice([10, 40, 100])):
        if (draw := rng.random()) < 0.35:
            opened.append(rng.choice(tags))
            pieces.append(f"<{opened[-1]}>")
        elif draw < 0.65 and opened:
            pieces.append(f"</{opened.pop(-1 if draw < 0.6 else 0).split()[0]}>")
        else:
            pieces.append(rng.choice(TEXTS))
    return "".join(pieces)


@pytest.mark.parametrize("first_size", [100_000, 16], ids=["ample", "overflowing"])
def test_the_kernels_agree_with_the_obvious_version(first_size, monkeypatch):
    monkeypatch.setattr(parsed_page, "_SPARE_BYTES", 0)
    for seed in range(first_size, first_size + 500):
        html = tag_soup(random.Random(seed))
        root = LexborHTMLParser(html).root
        fast, plain = parsed_page.ParsedPage(root, first_size), ObviousPage(root)
        assert fast.text == "\n".join(plain.lines), html
        assert list(zip(*fast.links(), strict=True)) == plain.links, html
        assert (fast.headings, fast.anchors) == (plain.headings, plain.anchors), html
        assert (fast.title, fast.languages()) == (next(filter(None, plain.titles), ""), plain.languages), html
        assert all(fast.elements[tag] == plain.elements[tag] for tag in ("img", "input", "link", "base")), (
            html
        )
        assert {n for span in fast.boilerplate for n in range(*span)} == obvious_boilerplate(plain), html


def test_a_page_may_hold_far_more_than_its_markup():
    """The parser opens an unclosed link again in each paragraph."""
    href = "x" * 3000
    page = extract(
        "http://a.test/", f"<p><a href={href}>0".encode() + b"".join(b"<p>%d" % n for n in range(1, 500)), ""
    ).page
    assert [(link.url, link.text) for link in page.links] == [
        (f"http://a.test/{href}", str(n)) for n in range(500)
    ]


def test_the_text_of_a_link_that_is_never_closed_is_cut_between_characters():
    page = extract("http://a.test/", ("<a href=x>" + "漢" * 5000).encode(), "text/html").page
    assert (page.text, page.links[0].text) == ("漢" * 5000, "漢" * 666)
