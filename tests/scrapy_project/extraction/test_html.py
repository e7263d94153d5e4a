import codecs

import pytest
from msgspec.structs import replace

from index_builder.records import DEFINED_TERM, Anchor, Heading, Image, Link
from scrapy_project.extraction import extract

URL = "http://a.test/a/page.html"


def read(html, content_type="text/html"):
    return extract(URL, html.encode() if isinstance(html, str) else html, content_type)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<dt>Foo</dt><dd>Bar</dd><p>a1<br>b2</p>", "Foo\nBar\na1\nb2"),
        ("<strong>M</strong>obile", "Mobile"),
        ("M<!-- -->o<span><i>b</i>i</span><wbr>le", "Mobile"),
        ('<h1><tt class="docutils">random</tt> &amp; co</h1>', "random & co"),
        ("<p>\n  two\t&nbsp;words </p><p> </p><pre>x\n\n  y</pre>", "two words\nx y"),
        ("before<div>inside</div>after", "before\ninside\nafter"),
        ("<b>bold<p>block</p>tail</b>", "bold\nblock\ntail"),
        ("<table><tr><td>a<td>b<tr><th>c</table>", "a\nb\nc"),
        ('<a href="x">Home</a><a href="y">About</a>', "Home About"),
        ('<a href="x">cat</a>s', "cats"),
        ("one<img src=x>two<button>three</button><my-tag>four</my-tag>", "one two three four"),
        ("Darwin<sup>1</sup> on the 1<sup>st</sup>", "Darwin 1 on the 1st"),
        ("<ruby>漢<rt>かん</rt>字<rt>じ</rt></ruby>", "漢字"),
        ("a<script>b</script><style>c</style><template>d</template><iframe>e</iframe>", "a"),
        ("<svg><title>icon</title><text>label</text></svg>", "label"),
        ('<p hidden>a</p><span style="DISPLAY: none">b<i>c</i></span>d', "d"),
        ('<div id="tab2" hidden>a</div><p hidden="until-found">b</p>', "a\nb"),
        ('<body style="display:none">shown by a script', "shown by a script"),
        ("nul\0led", "nulled"),
        ("", ""),
    ],
)
def test_text_is_what_a_visitor_sees(html, text):
    assert read(html).page.text == text


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (codecs.BOM_UTF8 + "Привет".encode(), "text/html; charset=cp1251"),
        ("Привет".encode("cp1251"), 'TEXT/HTML; Charset="windows-1251"'),
        ("<meta charset=koi8-r>Привет".encode("koi8-r"), "text/html"),
        ("<meta charset=koi8-r>Привет".encode(), "text/html; charset=utf-8"),
        ("Привет".encode("utf-16"), "text/html"),
        ("Привет".encode(), "text/html; charset=nonsense"),
        ("Привет".encode("utf-16"), "text/plain"),
        ("Привет".encode("cp1251"), "text/plain; charset=cp1251"),
    ],
)
def test_charsets_are_found_as_in_a_browser(body, content_type):
    assert read(body, content_type).page.text == "Привет"


def test_title_description_and_canonical():
    page = read(
        '<title> A\n title </title><meta name="Description" content=" About\n it ">'
        '<link rel="canonical" href="../b#top"><h1>Heading</h1>'
    ).page
    assert (page.title, page.description, page.canonical) == ("A title", "About it", "http://a.test/b")
    assert page.text == "Heading"


def test_a_page_without_a_title_takes_its_top_heading():
    assert read("<svg><g><title>Logo</title></g></svg><h2>Menu</h2><h1>Trips</h1>").page.title == "Trips"


@pytest.mark.parametrize(
    ("html", "lang"),
    [
        ('<html lang="pt_BR"><p lang="en">x', "pt-BR"),
        ('<html xml:lang="fr">x', "fr"),
        ('<meta http-equiv="Content-Language" content="de, en">x', "de"),
        ('<p>Next</p><div lang="ru"><p>a<p>b</div>', "ru"),
        ('<p>a<p>b<p>c<div lang="fr">Français</div>', ""),
    ],
)
def test_language_is_that_declared_for_the_content(html, lang):
    assert read(html).page.lang == lang


def test_a_heading_is_one_line_without_its_permalink():
    page = read(
        'Intro<h1>Two<br>lines<a href="#t">¶</a></h1><h2> </h2><h3><a href="#c">#</a> C#</h3>'
        '<dl><dt id="open">open()<dd>Opens.<dt>Plain term</dl>'
    ).page
    assert page.text == "Intro\nTwo lines\nC#\nopen()\nOpens.\nPlain term"
    assert page.headings == [
        Heading("Two lines", 1, 1),
        Heading("C#", 3, 2),
        Heading("open()", DEFINED_TERM, 3),
    ]
    assert page.anchors == [Anchor("open", 3)]


def test_a_heading_that_is_never_closed_is_not_the_whole_page():
    page = read("<h1>Trips<p>" + "We went to the zoo. " * 100).page
    assert (page.headings, page.title) == ([], "")
    assert page.text.count("zoo") == 100


@pytest.mark.parametrize(
    "html",
    [
        '<div id="page"><h2 id="x">Title</h2></div>',
        '<div id="page"><h2><span id="x">Title</span></h2></div>',
        '<h2><a name="x"></a>Title</h2>',
        '<a name="x"></a><h2>Title</h2>',
        '<span id="x"></span>\n<h2>Title</h2>',
        '<section id="x"><div><div><h2>Title</h2></div></div></section>',
        '<section id="x"><p>Since 1.0</p><h2>Title</h2></section>',
    ],
)
def test_the_anchor_of_a_heading(html):
    page = read("<p>Earlier</p>" + html).page
    assert page.anchors == [Anchor("x", page.text.split("\n").index("Title"))]


def test_a_heading_does_not_borrow_the_anchor_of_something_else():
    page = read('<div id="note">Note</div><h2>One</h2><section id="two"><h2>Two</h2><h3>Three</h3>').page
    assert page.anchors == [Anchor("two", 2)]


def test_links_in_document_order():
    page = read(
        """<p>See <a href="\n http://b.test/x\n">the
        <b>other</b> site</a>, <a href="./#top">up</a> and <a href="./">up</a>.
        <p><a href="#top">Top</a> <a href="page.html">Here</a> <a href="mailto:a@b.test">Mail</a>
        <a href="javascript:go()">Go</a> <a href="http://[">Broken</a> <a href>Empty</a> <a>None</a>
        <p><a href="?page=2" rel="External NoFollow">Next</a> <a href="/f.php?variable"><img alt="Logo"></a>
        <map><area href="/a%2376" alt="Room"></map><iframe src="/Dia%25"></iframe>
        </p><a href="card"><h3>Card</h3><p>text</p></a><p hidden><a href="hidden">secret</a>"""
    ).page
    assert [replace(link, spans=[]) for link in page.links] == [
        Link("http://b.test/x", "the other site", 0),
        Link("http://a.test/a/", "up", 0),
        Link("http://a.test/a/page.html?page=2", "Next", 2, nofollow=True),
        Link("http://a.test/f.php?variable", "Logo", 2),
        Link("http://a.test/a%2376", "Room", 2),
        Link("http://a.test/Dia%25", "", 2),
        Link("http://a.test/a/card", "Card text", 3),
        Link("http://a.test/a/hidden", "", 4),
    ]


def test_a_link_with_only_a_sign_to_another_page_is_still_a_link():
    assert [link.url for link in read('<a href="law.html#3">§</a>').page.links] == [
        "http://a.test/a/law.html"
    ]


def test_a_query_is_sent_in_the_encoding_of_its_page():
    page = read('<a href="/é?q=é&r=1#é">x</a>'.encode("latin-1"), "text/html; charset=iso-8859-1").page
    assert [link.url for link in page.links] == ["http://a.test/%C3%A9?q=%E9&r=1"]


def test_frames_are_links():
    page = read('<frameset><frame src="menu.html"><frame src="main.html"></frameset>').page
    assert [link.url for link in page.links] == ["http://a.test/a/menu.html", "http://a.test/a/main.html"]


@pytest.mark.parametrize(
    ("head", "url"),
    [
        ('<!-- <base href="/old/"> -->', "http://a.test/a/x"),
        ('<base target="_top"><base href="/new/"><base href="/later/">', "http://a.test/new/x"),
        ('<base href="http://[">', "http://a.test/a/x"),
    ],
)
def test_base(head, url):
    assert read(head + '<a href="x">x</a>').page.links == [Link(url, "x")]


def test_images_lazy_ones_too():
    page = read(
        """<p>First<p><img src="data:image/gif;base64,R0lG" data-src="/c.jpg" alt=" a\ncat ">
        <img src="blank.gif" data-lazy-src="d.jpg"><img srcset="e.jpg 1x, big.jpg 2x"><img src=""><img>
        <noscript><img src="/c.jpg" alt="a cat"></noscript><img src="count.gif" width="1" height="1">Second"""
    ).page
    assert page.images == [
        Image("http://a.test/c.jpg", "a cat", 1),
        Image("http://a.test/a/d.jpg", "", 1),
        Image("http://a.test/a/e.jpg", "", 1),
    ]


@pytest.mark.parametrize(
    ("head", "noindex", "nofollow"),
    [
        ('<META NAME="ROBOTS" CONTENT="NOINDEX, FOLLOW">', True, False),
        ('<meta name="robots" content="none">', True, True),
        ('<meta name="robots" content="index"><meta name="orbweb" content="nofollow">', False, True),
        ('<meta name="robots" content="max-image-preview: none">', False, False),
        ('<meta name="googlebot" content="noindex">', False, False),
    ],
)
def test_robots_directives(head, noindex, nofollow):
    extracted = read(head)
    assert (extracted.noindex, extracted.nofollow) == (noindex, nofollow)


@pytest.mark.parametrize(
    ("content", "url"),
    [
        ("0;url=n.html", "http://a.test/a/n.html"),
        (" 5 ; URL = 'n.html' ", "http://a.test/a/n.html"),
        ("0, n.html", "http://a.test/a/n.html"),
        ("300", None),
        ("3; url=", None),
        ("1200; url=/timeout", None),
        ("3; url=page.html", None),
        ("0;url=javascript:go()", None),
    ],
)
def test_meta_refresh(content, url):
    assert read(f'<meta content="{content}" http-equiv="Refresh">').refresh_url == url


def test_a_shell_for_scripts_is_told_from_a_short_page():
    notice = "<noscript>You need to enable JavaScript in your browser to run this app.</noscript>"
    assert read(f'<body>{notice}<div id="root">Loading</div><script src="app.js"></script>').needs_javascript
    assert not read("<p>Closed today.").needs_javascript
    assert not read(f"<script></script><p>{'We are closed today. ' * 5}").needs_javascript


def test_a_sign_in_page_is_told_from_a_page_with_a_sign_in_box():
    form = '<form>Name <input name="user"> Password <input type="PASSWORD"></form>'
    assert read("<h1>Sign in</h1>" + form).sign_in_form
    assert not read(f"{form}<p>{'Term starts on Monday. ' * 60}").sign_in_form
    assert not read('<form><input type="search"></form>').sign_in_form


@pytest.mark.parametrize(
    ("attributes", "acts"),
    [
        ('data-method="delete"', True),
        ('class="x" DATA-METHOD=" POST " rel="nofollow"', True),
        ('data-turbo-method="patch"', True),
        ('data-confirm="Sure?"', True),
        ("data-turbo-confirm", True),
        ('hx-delete="/x"', True),
        ('data-hx-post="/x"', True),
        ('hx-confirm="Sure?"', True),
        ('wire:confirm="Sure?"', True),
        ('data-ajax-method="POST"', True),
        ("onclick=\"return confirm('Sure?')\"", True),
        ("onclick=\"event.preventDefault();\n document.getElementById('out').submit();\"", True),
        ('@click.prevent="$root.requestSubmit()"', True),
        ('data-method="GET" target="_top"', False),
        ('data-method=" get "', False),
        ('data-method=""', False),
        ('data-confirm="false"', False),
        ('hx-get="/x"', False),
        ('data-payment-method="card"', False),
        ('onclick="track(this)" title="confirm(), and\ndata-method=post"', False),
    ],
)
def test_a_link_acts_if_its_markup_says_so(attributes, acts):
    html = f'<a href="#">¶</a> <a href="/x" target="_top">Post</a> <a href="/x" {attributes}>Other</a>'
    links = extract("http://site.test/", html.encode(), "text/html").page.links
    assert [link.acts for link in links] == [False, acts]


@pytest.mark.parametrize(
    ("name", "agent", "noindex"),
    [
        ("schoolbot", "SchoolBot/2.0 (+http://school.test/bot)", True),
        ("SCHOOLBOT", "schoolbot", True),
        ("schoolbot", "Mozilla/5.0 (compatible; SchoolBot/2.0)", True),
        ("orbweb", "SchoolBot", True),
        ("robots", "SchoolBot", True),
        ("school", "SchoolBot", False),
        ("schoolbot", "Orbweb", False),
    ],
)
def test_a_robots_tag_may_name_the_crawler_by_its_product_token(name, agent, noindex):
    html = f'<meta name="{name}" content="noindex">Text'.encode()
    assert extract("http://site.test/", html, "text/html", agent).noindex == noindex
