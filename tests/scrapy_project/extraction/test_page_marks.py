"""What a page's markup and headers say about how to read it."""

import pytest

from index_builder.records import Alternate
from scrapy_project.extraction import extract
from scrapy_project.extraction.html.selectors import check_selector

GERMAN = (
    "Die Kinder gehen mit ihren Lehrern in den Wald und sammeln dort Blätter, die sie für das Fest brauchen."
)
ENGLISH = "The children go to the woods with their teachers and gather leaves, which they need for the fair."


def read(html, content_type="text/html", url="http://a.test/a/page", **options):
    return extract(url, html.encode(), content_type, **options)


@pytest.mark.parametrize(
    "mark", ["data-pagefind-ignore", "data-search-exclude", 'class="box robots-nocontent"', "id=chosen"]
)
def test_an_excluded_part_gives_only_its_links(mark):
    html = f"<p>one<span {mark}>x</span>two<div {mark}><h2>x</h2><img src=i><a href=/b>x</a></div>"
    found = read(html, exclude=("nav > p, #chosen",))
    assert (found.page.text, found.page.images, found.page.headings) == ("one two", [], [])
    assert ([link.url for link in found.page.links], found.noindex) == (["http://a.test/b"], False)
    for tag in ("html", "body"):
        whole = read(f"<{tag} {mark}><a href=/b>x</a>", exclude=("#chosen",))
        assert (whole.noindex, len(whole.page.links)) == (True, 1)


def test_an_excluded_heading_takes_its_section_along():
    assert read("<p>a<h2 data-search-exclude>x</h2>x<p>x<h2>b</h2><p>c").page.text == "a\nb\nc"


@pytest.mark.parametrize("selector", ["", " ", "div >", "a[", "p:nonsense", "//div"])
def test_a_bad_selector_is_refused(selector):
    with pytest.raises(ValueError, match="not a CSS selector"):
        check_selector(selector)


@pytest.mark.parametrize(
    ("html", "unquoted"),
    [
        ("<p>a<div data-nosnippet><p>x<p data-nosnippet>y</div>b", ["x", "y"]),
        ("<p>Call <span data-nosnippet>555</span> today", ["555"]),
        ("<p>Ask <a href=/b data-nosnippet>Ann</a> today", ["Ann"]),
        ("<h2>Room <b data-nosnippet>7</b></h2>a<i data-nosnippet></i>", ["Room 7"]),
        ("<meta name=robots content=nosnippet><p>x<p>y", ["x", "y"]),
    ],
)
def test_lines_that_must_not_be_quoted(html, unquoted):
    page = read(html).page
    assert [line for first, end in page.no_snippet for line in page.text.split("\n")[first:end]] == unquoted


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ('<div><template shadowrootmode="open"><p>Bring boots</template></div>', "Bring boots"),
        (
            "<x-a><template shadowrootmode=closed>a <slot name=n>x</slot> c <slot></slot> <slot name=m>e</slot>"
            "<x-b><template shadowrootmode=open>f</template></x-b></template>d<b slot=n>b</b></x-a>",
            "a b c d e f",
        ),
        ('<i class="material-icons" aria-hidden="true">schedule</i>opening', "opening"),
        ('a<span class="material-symbols-outlined"> home </span>b<b aria-hidden=true>arrow_back</b>', "a b"),
        ('<span aria-hidden="true">sale</span> <i aria-hidden="true">Open day</i>', "sale Open day"),
        ("locker<sup>a</sup> in 2019<sup>b</sup> by Acme<sup>TM</sup>", "locker a in 2019 b by Acme TM"),
        ("it<sup>a</sup>, A<a href=#n><sup>b</sup></a>", "it a , A b"),
        ("21<sup>st</sup> M<sup>lle</sup> XIX<sup>e</sup> 5 m<sup>2</sup> m²", "21st Mlle XIXe 5 m2 m²"),
    ],
)
def test_words_are_those_that_a_visitor_reads(html, text):
    assert read(html).page.text == text


def test_xhtml_closes_its_empty_elements():
    html = '<head><title/><script src="a/b.js"/></head><a id="x"/><p>a<br/><![CDATA[b < c]]></p>'
    assert read(html, "application/xhtml+xml").page.text == "a\nb < c"


def test_headers_count_as_their_meta_elements_do():
    found = read("<p>Hei", headers={"refresh": "0; URL=/new", "content-language": "fi, sv"})
    assert (found.refresh_url, found.page.lang) == ("http://a.test/new", "fi")


def test_translations():
    html = "<link rel=Alternate hreflang=pt_BR href=/pt>" * 2 + "<link rel=alternate href=/print>"
    feed = "<link rel=alternate hreflang=de type=application/rss+xml href=/feed>"
    assert read(html + feed).page.alternates == [Alternate("http://a.test/pt", "pt-BR")]


@pytest.mark.parametrize(
    ("declared", "body", "lang"),
    [
        ("en", f"<nav>{ENGLISH}</nav><p>{GERMAN}", "de"),
        ("", GERMAN, "de"),
        ("", ENGLISH, "en"),
        ("de", ENGLISH, "en"),
        ("de-CH", GERMAN, "de-CH"),
        (
            "en",
            "Les enfants vont dans la forêt avec leurs professeurs et ramassent des feuilles pour la fête.",
            "fr",
        ),
        (
            "en",
            "Los niños van al bosque con sus profesores y recogen hojas para la fiesta del colegio.",
            "es",
        ),
        ("en", "Barnen går till skogen med sina lärare och samlar löv som de ska ha på festen.", "sv"),
        ("en", "Дети идут в лес с учителями и собирают листья для праздника, как и в прошлом году.", "ru"),
        ("en", "Die Zauberflöte", "en"),
        ("en", f"<p>{ENGLISH * 9}<p>{GERMAN * 3}<p>{ENGLISH * 9}", "en"),
        ("sk", "Deti idú do lesa a zbierajú listy, je to na oslavu v škole s rodičmi.", "sk"),
    ],
)
def test_plain_evidence_overrules_the_declared_language(declared, body, lang):
    assert read(f'<html lang="{declared}">{body}').page.lang == lang


@pytest.mark.parametrize(
    "head",
    [
        *("<title>404 Page not found</title>", "<title>Page not found \u2013 School</title>", "<h1>404</h1>"),
        *("<title>School | Fehler 404: Seite nicht gefunden</title>", "<title>Página no encontrada</title>"),
        *("<title>School</title><h1>Oops! That page can\u2019t be found.</h1>", "<title>页面未找到</title>"),
        "<title>Erreur 404 - Page introuvable</title>",
    ],
)
def test_a_dead_link_that_answers_200(head):
    assert read(f"{head}<p>/a/page").not_found
    assert read(f"{head}<p>Sorry", url="http://a.test/404.html").not_found


@pytest.mark.parametrize(
    ("path", "html"),
    [
        ("errors", f"<title>404 Not Found - HTTP</title><h1>404 Not Found</h1><p>{ENGLISH * 8}"),
        ("glossary/404", "<title>404 - Glossary</title><h1>404</h1><p>A status code."),
        ("a", "<title>Room 404</title>"),
        ("a", "<title>How to fix a page not found error</title>"),
    ],
)
def test_a_page_about_that_error_stays(path, html):
    assert not read(html, url=f"http://a.test/{path}").not_found
