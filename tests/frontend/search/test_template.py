"""A page is its own content: what its site repeats neither makes it a hit, nor keeps it from being one."""

import random

import pytest

from frontend import SearchEngine
from tests.frontend.search.blog import HOST, blog, page, paths
from tests.publishing import publish_pages


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    aside = page("/clubs/", "Clubs", "<p>All are free.<aside>Chess is on Tuesdays.</aside>")
    return SearchEngine.open(publish_pages(tmp_path_factory.mktemp("blog"), [*blog(), aside]))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("uniform", ["/uniform/", "/staff/"]),
        ("unif*", ["/uniform/", "/staff/"]),
        ('"winter concert"', ["/concert/"]),
        ("canteen blazer", []),
        ("blazer -canteen", ["/uniform/"]),
        ("blazer -charity -hillside", ["/uniform/"]),
        ("hillside blazer", ["/uniform/"]),
        ("charity blazer", ["/uniform/"]),
        ("chess", ["/clubs/"]),
    ],
)
def test_only_own_content_decides(engine, query, expected):
    assert paths(engine, query) == expected


@pytest.mark.parametrize(
    "query", ["charity", '"registered charity"', "chari*", "hillside", "intitle:hillside"]
)
def test_what_only_the_template_has_is_still_found(engine, query):
    assert {"/", "/uniform/", "/paris/"} <= set(paths(engine, query))


def test_a_snippet_shows_the_template_only_if_nothing_else_matches(engine):
    (hit,) = engine.search("blazer", match="all").results
    assert (hit.title, hit.snippet) == ("Uniform | Hillside", "Pupils wear a navy blazer.")
    assert engine.search("charity").results[0].snippet == "Registered charity 1234"


def test_a_word_in_the_menu_keeps_its_weight(publish):
    pages = [page(f"/{n}/", f"Step {n}", f"<p>Order part {n} today. Order it online.") for n in range(8)]
    pages += [page("/x/", "Clothes", "<p>Ask for a uniform."), page("/y/", "Shop", "<p>Order, order, order.")]
    assert paths(SearchEngine.open(publish(pages)), "order uniform", match="any")[0] == "/x/"


def test_a_contact_page_keeps_the_address_that_every_footer_has(publish):
    footer = "<footer>Mill Lane, Eastwick</footer>"
    pages = [page(f"/{n}/", f"Step {n}", f"<p>Part {n}{footer}") for n in range(8)]
    pages.append(page("/contact/", "Contact", f"<p>Mill Lane, Eastwick</p>{footer}"))
    assert paths(SearchEngine.open(publish(pages)), "eastwick") == ["/contact/"]


def test_a_breadcrumb_counts_only_beside_a_word_of_the_page(publish):
    def numbered(n):
        return {
            "url": f"{HOST}/{n}",
            "text": f"{'Servers' if n < 6 else n}\nword{n}",
            "boilerplate": [[0, 1]],
        }

    pages = [*map(numbered, range(40)), {"url": f"{HOST}/servers", "text": "Servers hum."}]
    engine = SearchEngine.open(publish(pages))
    assert (paths(engine, "servers"), paths(engine, "servers word3")) == (["/servers"], ["/3"])


def test_text_that_each_version_repeats_is_content(publish):
    pages = [
        page(
            f"/v{version}/{name}/", name, f"<p>Enable {name}.<p>It is safe for {name}.<p>{name} in {version}"
        )
        for version in range(1, 7)
        for name in ("cors", "gzip")
    ]
    pages.append(page("/faq/", "Questions", "<p>Is it safe?"))
    assert sorted(paths(SearchEngine.open(publish(pages)), "safe")) == ["/faq/", "/v6/cors/", "/v6/gzip/"]


def test_a_line_that_few_pages_have_is_never_template(publish):
    chance = random.Random(1)
    menus = [[f"menu{host} item{n}" for n in range(4)] for host in range(3)]
    pages = []
    for number, host in enumerate(chance.choices(range(3), [20, 5, 1], k=80)):
        lines = chance.sample(menus[host], 3) * chance.randint(0, 1)
        lines.insert(len(lines) if number % 2 else chance.randint(0, len(lines)), f"otter {number}")
        pages.append({"url": f"https://{host}.test/{number}", "title": "Zoo", "text": "\n".join(lines)})
    assert SearchEngine.open(publish(pages)).search("otter").total == len(pages)


def test_a_snippet_is_the_post_and_not_a_later_heading_that_repeats_its_title(publish):
    post = page(
        "/day/", "Sports day 2026", "<p>Merlin house won.<h3>3 responses to Sports day 2026</h3><p>Thanks!"
    )
    assert "Merlin house won." in SearchEngine.open(publish([post])).search("sports day").results[0].snippet


def test_a_first_line_is_template_also_on_a_page_where_it_is_not_marked(publish):
    pages = [
        {"url": f"{HOST}/{n}", "text": f"Skip to content\nword{n}", "boilerplate": [[0, 1]] * (n > 0)}
        for n in range(9)
    ]
    assert SearchEngine.open(publish(pages)).search("word0", match="all").results[0].snippet == "word0"
