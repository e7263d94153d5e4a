"""What a record keeps for the reading pane, read back as the pane would."""

import random
from html import escape

import pytest

from index_builder.records import decode_page, encode_page, image_labels
from index_builder.rules import Blacklists
from scrapy_project.extraction import extract


def read(html):
    return decode_page(encode_page(extract("http://a.test/page", html.encode(), "text/html").page))


def code_of(page):
    lines = page.text.split("\n")
    for gap in reversed(page.gaps):
        line = lines[gap.line]
        lines[gap.line] = line[: gap.column].removesuffix(" ") + gap.text + line[gap.column :]
    return ["\n".join(lines[first:end]) for first, end in page.code]


def linked_words(page):
    """The text, with each link's words in brackets and its target after them."""
    lines = page.text.split("\n")
    spans = [(span, link.url.removeprefix("http://a.test")) for link in page.links for span in link.spans]
    spans += [(span, "") for span in page.self_links]
    for span, path in sorted(spans, key=lambda pair: -pair[0].start):
        line, target = lines[span.line], f"{path}#{span.fragment}".rstrip("#")
        lines[span.line] = f"{line[: span.start]}[{line[span.start : span.end]}]({target}){line[span.end :]}"
    return "\n".join(lines)


def tables_of(page):
    lines = page.text.split("\n")
    return [[[" ".join(lines[cell.first : cell.end]) for cell in row] for row in it] for it in page.tables]


def test_code_keeps_its_white_space_however_it_is_highlighted():
    for seed in range(300):
        rng = random.Random(seed)
        pieces = rng.choices(["if", "é", "漢", "<", " ", " ", "  ", "\n", "\t"], k=rng.choice([3, 40]))
        html = "".join(rng.choice(["{}", "{}", "<b>{}</b>"]).format(escape(piece)) for piece in pieces)
        page, code = read(f"<p>a  b<pre>\n{html}x\n</pre><p>c  d<pre>e</pre>"), "".join(pieces) + "x"
        assert code_of(page) == [code, "e"], html
        assert page.text == f"a b\n{' '.join(code.split())}\nc d\ne"


def test_code_with_an_element_for_each_line():
    assert code_of(read("<pre><div>a:\n</div><div>  b</div> c<br>d</pre>")) == ["a:\n  b\n c\nd"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("Élèves here, there <a href=/a> here </a>.", "Élèves here, there [here](/a) ."),
        ("<a href=/a>a</a>, <a href=/a#b>a</a><p>or <a href=/a>a</a>", "[a](/a), [a](/a#b)\nor [a](/a)"),
        ("<a href=#b>b</a>, <a href=page#c>c</a>, <a href=#>d</a>", "[b](#b), [c](#c), d"),
        ("x <a href=/a>a<h2>b</h2>c</a> y", "x [a](/a)\n[b](/a)\n[c](/a) y"),
        ("<h2><a href=/a#b>a ¶</a></h2>", "[a](/a#b)"),
        ("<pre>é\n  <a href=/a>a\n b</a> <a href=/b>c</a></pre>", "é [a b](/a) [c](/b)"),
        ("a <a href=/a><img src=i alt=a></a>", "a"),
    ],
)
def test_each_link_is_on_its_own_words(html, expected):
    assert linked_words(read(html)) == expected


HOURS = "<table><tr><th colspan=2>Hours<tr><td rowspan=' 2'>Mon<td><tr><td hidden>x<td>9<br>5</table>"


def test_a_table_keeps_its_rows():
    page = read(f"<table><tr><td>Menu<td>{HOURS}<tr><td>a<td>b</table>")
    assert tables_of(page) == [[["Hours"], ["Mon", ""], ["9 5"]]]
    shapes = [(row[0].is_header, row[0].columns, row[0].rows) for row in page.tables[0]]
    assert shapes == [(True, 2, 1), (False, 1, 2), (False, 1, 1)]


@pytest.mark.parametrize("rows", ["<td>a<td>b", "<td>a<tr><td>b", "<td>a<td><h1>b</h1><tr><td>c"])
def test_a_table_that_arranges_the_page_is_none(rows):
    assert read(f"<table><tr>{rows}</table>").tables == []


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<ol><li>a<ul><li>b</ul><li hidden>x<li><ol type=i><li>c</ol>d</ol>", ["1 1 ab", "1 2 cd", "i 1 c"]),
        ("<ol start=-1 type=x><li>a<li value=7>b<li>c</ol>", ["1 -1 a", "1 7 b", "1 8 c"]),
        ("<ol reversed> <li>a <li>b</ol>", ["1 2 a", "1 1 b"]),
    ],
)
def test_a_list_keeps_its_numbers(html, expected):
    page = read(html)
    lines = page.text.split("\n")
    assert [
        f"{it.style} {it.number} {''.join(lines[it.first : it.end])}" for it in page.list_items
    ] == expected


def test_a_picture_has_its_own_caption():
    page = read(
        "<h1>Trip</h1><figure><figcaption>Bus</figcaption><img src=1></figure><figure><img src=2></figure>"
        "<figure><img src=3><noscript><img src=4></noscript><figcaption>Tower</figcaption></figure>"
        "<ul><li><div><a href=/a><img src=5></a></div><p>River</ul>"
        "<div><p>We had fun.</p><figure><img src=9></figure></div>"
        f"<p><img src=6>{'Prose. ' * 50}<div><img src=7><img src=8>Both</div>"
    )
    lines = page.text.split("\n")
    captions = {image.url[-1]: lines[image.caption] for image in page.images if image.caption is not None}
    assert captions == {"1": "Bus", "3": "Tower", "4": "Tower", "5": "River"}


def test_masking_keeps_links_and_code_in_place(tmp_path):
    (tmp_path / "words.txt").write_text("casino\nbig bet\n")
    page = read(
        "<p>casino <a href=/a>a</a> casino <a href=#b>b</a> big <a href=/c>bet c</a>, big"
        "<p>bet <a href=/d>casino</a> <a href=/e>e</a><pre>casino\n  big\n bet\n\tx</pre>"
    )
    masked = Blacklists.load(tmp_path).filter_page(page)
    assert code_of(masked) == ["***\n  ***\n\tx"]
    assert linked_words(masked).split("\n")[:2] == [
        "*** [a](/a) *** [b](#b) [*** c](/c), ***",
        " [***](/d) [e](/e)",
    ]


def test_a_picture_without_alt_text_is_labelled_by_its_caption():
    figure = "<figure><img src={} alt='{}'><figcaption {}>Bus</figcaption></figure>"
    page = read(
        figure.format(1, "", "") + figure.format(2, "Coach", "") + figure.format(3, "", "data-nosnippet")
    )
    assert [label for _, label in image_labels(page)] == ["Bus", "Coach", ""]


def test_words_that_are_not_masked_keep_their_links(tmp_path):
    (tmp_path / "words.txt").write_text("x\nbig bad bet\n")
    blacklists, pieces = (
        Blacklists.load(tmp_path),
        ["x", "big bad", "big<p>bad<p>bet", "bet", "<p>", "{}", "{}"],
    )
    for seed in range(200):
        html = " ".join(random.Random(seed).choices(pieces, k=20)).replace("{}", "<a href=/a#b>é</a>")
        words = linked_words(blacklists.filter_page(read(html)))
        assert words.count("[é](/a#b)") == html.count("é"), html
