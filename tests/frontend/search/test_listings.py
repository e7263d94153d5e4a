"""What a listing quotes belongs to the page that it links to, and goes when that page is blocked."""

from contextlib import chdir

import pytest

from frontend import SearchEngine
from tests.commands import on_disk, orbweb
from tests.frontend.search.blog import HOST, POSTS, TEASERS, blog, page, paths


def images(engine, query):
    return sorted(hit.image_url.removeprefix(HOST) for hit in engine.search(query, type="images").results)


@pytest.mark.parametrize("layout", TEASERS)
def test_a_listing_is_found_by_its_own_words_alone(publish, layout):
    engine = SearchEngine.open(publish(blog(TEASERS[layout])))
    assert paths(engine, "sprained wrist") == paths(engine, "netball champions") == ["/netball/"]
    assert paths(engine, "paris trip") == ["/paris/"]
    assert paths(engine, "news") == paths(engine, "stories") == ["/news/"]


@pytest.mark.parametrize("is_rebuilt", [False, True])
@pytest.mark.parametrize("layout", TEASERS)
def test_a_block_takes_the_quotations_and_nothing_else(publish, layout, is_rebuilt):
    rule = f"{HOST}/netball/*"
    output = publish(blog(TEASERS[layout]), urls=rule * is_rebuilt)
    (output.parent / "blacklists/urls.txt").write_text(rule)
    engine = SearchEngine.open(output)
    for query in ("sprained wrist", '"sprained wrist"', "sprain*", "champions"):
        assert paths(engine, query) == []
    assert images(engine, "netball") == []
    shown = [engine.search("news OR archive"), engine.search("spraned"), engine.suggest("sprai")]
    shown += [*engine.words(), engine.page(f"{HOST}/may/")]
    assert "sprained" not in repr(shown)
    left = engine.page(f"{HOST}/news/").text
    assert "sprained" not in left
    assert all(words in left for words in ("Paris trip", "coach to France", "Send your stories"))
    assert ("/paris-small.jpg" in images(engine, "paris")) == ("{picture}" in TEASERS[layout])


def test_block_says_what_goes_and_a_purge_leaves_none_of_it(publish):
    with chdir(publish(blog()).parent):
        said = orbweb(f"block {HOST}/netball/")
        assert f"Added to blacklists/urls.txt: {HOST}/netball/photo/\n" in said
        pictures = "".join(f"  {HOST}/netball-{size}.jpg\n" for size in ("large", "medium", "small"))
        assert f"This removes 3 images:\n{pictures}" in said
        assert f"This removes quotations from 2 other pages:\n  {HOST}/news/\n  {HOST}/may/\n" in said
        orbweb("index")
        orbweb("prune")
        assert on_disk("sprained") == on_disk("netball-small") == []


def test_a_picture_that_another_page_shows_stays(publish):
    pages = [
        *blog(),
        page("/sport/", "Sport", '<p>We play on Fridays.<img src="/netball-large.jpg" alt="Team">'),
    ]
    assert images(SearchEngine.open(publish(pages, f"{HOST}/netball/*")), "netball") == ["/netball-large.jpg"]


def test_a_page_keeps_its_text_when_its_heading_links_to_a_blocked_copy(publish):
    body = '<h2><a href="/print/rules">School rules</a></h2><p>No running.'
    engine = SearchEngine.open(publish([page("/rules/", "School rules", body)], "*/print/*"))
    assert paths(engine, "running") == ["/rules/"]


def test_an_attachment_page_is_one_result_with_its_post(publish):
    engine = SearchEngine.open(publish(blog()))
    (hit,) = engine.search("netball", match="all").results
    assert (hit.url, [other.url for other in hit.alternates]) == (
        f"{HOST}/netball/",
        [f"{HOST}/netball/photo/"],
    )
    assert paths(engine, "team") == ["/netball/photo/"]


def test_a_talk_page_is_one_result_with_its_article_but_a_page_on_its_subject_is_not(publish):
    tabs = '<nav><a href="/Fines">Page</a> <a href="/Talk:Fines">Discussion</a></nav>'
    pages = [
        page("/Talk:Fines", "Talk:Fines", f"{tabs}<p>Are the fines fair?"),
        page("/Fines", "Fines", f'{tabs}<p>Five pence a day. See <a href="/faq">the questions</a>.'),
        page("/faq", "Questions: Fines", '<p>Who pays the <a href="/Fines">Fines</a>? You do.'),
    ]
    engine = SearchEngine.open(publish(blog() + pages))
    assert paths(engine, "fines") == ["/Fines", "/faq"]
    assert paths(engine, "fair") == ["/Talk:Fines"]


def test_a_tag_yields_to_a_page_that_mentions_it_and_its_pages_are_one_result(publish):
    text = "Blazers and ties cost three pounds in the hall on Saturday."
    teaser = f'<h2><a href="/sale/">Jumble sale</a></h2><p>{text}'
    pages = [
        page(
            "/sale/", "Jumble sale", f'<p>{text}<footer>Tagged <a href="/tag/uniform/">uniform</a></footer>'
        ),
        page("/tag/uniform/", "uniform", teaser),
        page("/tag/uniform/2/", "uniform", f"{teaser}<p>2"),
    ]
    assert paths(SearchEngine.open(publish(blog() + pages)), "uniform")[:4] == [
        "/uniform/",
        "/staff/",
        "/tag/uniform/",
        "/sale/",
    ]


def test_a_list_of_titles_yields_but_other_links_are_content(publish):
    titles = {"a": "Laptops", "b": "Passwords", "c": "Printing"}
    items = "".join(f'<p><a href="/{path}">{title}</a>' for path, title in titles.items())
    pages = [page(f"/{path}", title, f"<p>Ask in room {path}.") for path, title in titles.items()]
    pages += [page("/it", "Computers", f'{items}<p><a href="/c">Paper jams</a>')]
    engine = SearchEngine.open(publish(pages))
    assert (paths(engine, "passwords"), paths(engine, "jams")) == (["/b"], ["/it"])


def test_a_page_that_is_not_indexed_is_no_hit_but_what_others_quote_of_it_stays(publish):
    output = publish(blog())
    (output.parent / "blacklists/noindex.txt").write_text("a.test/news\n")
    assert paths(SearchEngine.open(output), "stories") == []
    (output.parent / "blacklists/noindex.txt").write_text("a.test/paris\n")
    assert paths(SearchEngine.open(publish(blog())), "coach") == ["/news/"]


def test_listings_whose_titles_open_with_the_name_of_the_site_stay_apart(publish):
    pages = blog()
    for listing in pages[-2:]:
        listing.title, listing.headings = f"Hillside - Archive {listing.url[-4:-1]}", listing.headings[1:]
    assert sorted(paths(SearchEngine.open(publish(pages)), "archive")) == ["/may/", "/news/"]


def test_a_table_keeps_its_rows_when_a_page_that_they_link_to_is_blocked(publish):
    row = (
        '<tr><td><a href="/String">String</a><td>name{0}()<td>Returns the name of otter number {0}, in full.'
    )
    pages = [page("/Zoo", "Zoo", f"<table>{''.join(map(row.format, range(5)))}</table>")]
    assert SearchEngine.open(publish(pages, "*/String")).page(f"{HOST}/Zoo").text.count("otter") == 5


def test_block_takes_a_copy_that_names_the_page_as_canonical_and_lists_a_translation(publish):
    text = "The library opens at eight and closes at five."
    pages = [
        {"url": f"{HOST}/Opening", "title": "Opening", "text": text},
        {
            "url": f"{HOST}/Hours",
            "title": "Opening",
            "text": f"From Hours\n{text}",
            "canonical": f"{HOST}/Opening",
        },
        {"url": f"{HOST}/de/Opening", "title": "Zeiten", "text": "Ab acht Uhr.", "lang": "de"},
    ]
    with chdir(publish(pages).parent):
        said = orbweb(f"block {HOST}/Opening")
    assert f"This removes 2 pages:\n  {HOST}/Opening\n  {HOST}/Hours\n" in said
    assert f"not blocked:\n  {HOST}/de/Opening\n" in said


def test_teasers_under_a_linked_heading_belong_to_their_own_pages(publish):
    title, text = POSTS["paris"]
    body = f'<h2><a href="/news/">Latest</a></h2><h3><a href="/paris/">{title}</a></h3><p>{text}'
    assert paths(SearchEngine.open(publish([*blog(), page("/front/", "Front", body)])), "passport") == [
        "/paris/"
    ]


def test_a_table_of_contents_in_a_sidebar_is_not_quoted_from_that_of_the_site(publish):
    sidebar = '<nav><h3><a href="/contents/">Table of contents</a></h3><p>Feeding the otters</nav>'
    pages = [
        page("/zoo/", "Zoo", f"<p>Open daily.{sidebar}"),
        page("/contents/", "All", "<p>Feeding the otters"),
    ]
    assert "/zoo/" in paths(SearchEngine.open(publish(pages)), "otters")


def test_a_paragraph_after_a_link_is_no_quotation_for_opening_as_the_linked_page_does(publish):
    opening = "<p>It is also possible to build it with"
    pages = [
        page("/a/", "A", f'<p><a href="/b/">Other ways</a>{opening} MinGW.'),
        page("/b/", "B", f"{opening} make."),
    ]
    assert paths(SearchEngine.open(publish(pages)), "build") == ["/b/", "/a/"]
