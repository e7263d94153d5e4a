"""The pages as a browser without JavaScript sees them."""

import pytest

from frontend import SearchEngine
from frontend.web.deep_links import passage_url
from index_builder.collection.journal import JOURNAL, Outcome, Visit, encode_visit
from index_builder.records import Anchor, Heading
from tests.frontend.web.serving import attributes, parse, serving, texts, wait_for


def follow(client, tree, text):
    [href] = {link.attributes["href"] for link in tree.css("a") if " ".join(link.text().split()) == text}
    return parse(client.get(client.base_url.join(href)))


def test_the_home_page_says_what_there_is(client):
    home = parse(client.get("/"))
    assert texts(home, ".extent") == ["46 pages and 46 images from 3 sites"]
    assert attributes(follow(client, home, "Images"), "form input[type=hidden]", "value") == ["images"]


def test_a_result(client):
    tree = parse(client.get("/search?q=points"))
    assert texts(tree, "h1") == ["1 result"]
    assert texts(tree, ".address > span:last-child") == ["sky.test/comet"]
    assert attributes(tree, "[data-result]", "href") == [
        "https://sky.test/comet#tails:~:text=A%20%F0%9F%8C%A0%20tail-,points,-away"
    ]
    assert texts(tree, "mark") == ["points"]
    assert (texts(tree, "a.section"), attributes(tree, "a.section", "href")) == (
        ["Tails"],
        ["https://sky.test/comet#tails"],
    )
    for source in ("not from the cache", "from the cache"):
        assert source in texts(parse(client.get("/search?q=points+away+sun")), ".tally span")
    assert texts(follow(client, tree, "Stored copy"), "#here") == ["Tails"]


def test_a_result_in_a_pdf_names_its_page(publish):
    anchors = [{"fragment": f"page={line + 1}", "line": line} for line in range(3)]
    output = publish([{"url": "https://a.test/birds.pdf", "text": "wren\nrobin\nheron", "anchors": anchors}])
    with serving(output) as client:
        tree = parse(client.get("/search?q=heron"))
    assert (texts(tree, ".badge"), texts(tree, "a.section")) == (["pdf"], ["Page 3"])
    assert attributes(tree, "a.section", "href") == ["https://a.test/birds.pdf#page=3"]


def test_why_this_result_has_a_bar_for_each_signal(client):
    tree = follow(client, parse(client.get("/search?q=comet")), "Why this result")
    signals = client.get("/api/search?q=comet&explain=1").json()["results"][0]["explanation"]
    assert texts(tree, ".signals td:last-child") == [f"{value:.2f}" for value in signals.values()]
    assert "100.0%" in attributes(tree, ".signals rect", "width")
    assert not follow(client, tree, "Hide the scores").css(".signals")


@pytest.mark.parametrize(("kind", "sizes"), [("web", [10, 10, 10, 10, 5]), ("images", [40, 5])])
def test_next_leads_through_every_hit(client, kind, sizes):
    trees = [parse(client.get("/search", params={"q": "lantern", "type": kind}))]
    while trees[-1].css("[rel=next]"):
        trees.append(follow(client, trees[-1], "Next"))
    links = [attributes(tree, "[data-result]", "href") for tree in trees]
    assert list(map(len, links)) == sizes
    assert len({link for page in links for link in page}) == 45


def test_filters_narrow_and_widen_again(client):
    tree = parse(client.get("/search?q=lantern&page=2"))
    assert texts(tree, ".filters nav a") == [
        "All sites",
        "notes.test 36",
        "library.test 9",
        "All types",
        "HTML 40",
        "PDF 5",
    ]
    tree = follow(client, follow(client, tree, "library.test 9"), "PDF 1")
    assert texts(tree, ".hits h2") == ["Note 45 pdf"]
    assert texts(tree, ".filters [aria-current]") == ["library.test 1", "PDF 1"]
    assert texts(follow(client, tree, "All sites"), "h1") == ["5 results"]


def test_pictures_load_lazily_with_no_referrer_and_lead_to_their_page(client):
    link, source = parse(client.get("/search?q=halley&type=images")).css(".pictures a")
    picture = link.css_first("img").attributes
    assert (source.attributes["href"], source.text()) == ("https://sky.test/comet", "Comets")
    assert (picture["src"], link.text().strip()) == ("https://sky.test/halley.png", "Halley")
    place = client.get(client.base_url.join(link.attributes["href"])).headers["location"]
    assert place == "https://sky.test/comet#:~:text=Balls%20of%20ice%20from%20far%20away."
    assert client.get("/picture?url=https://elsewhere.test/").status_code == 404
    assert (picture["loading"], picture["referrerpolicy"]) == ("lazy", "no-referrer")


def test_no_hits_offers_the_correction_and_partial_matches(client):
    tree = parse(client.get("/search?q=comet+tial&match=all"))
    assert texts(tree, "h1") == ["No results for “comet tial”"]
    assert texts(tree, "[data-result]") == ["Comets"]
    assert texts(follow(client, tree, "1 result"), "h1") == ["1 result with any of the words"]
    assert texts(follow(client, tree, "comet tail"), "h1") == ["1 result"]


def test_a_misspelt_word_shows_the_corrected_hits_within_the_filter(client):
    tree = parse(client.get("/search?q=lantren&site=library.test&filetype=pdf"))
    assert texts(tree, ".correction") == ["Showing results for lantern Search instead for lantren"]
    as_typed = follow(client, tree, "lantren")
    assert texts(as_typed, "h1, .correction") == ["No results for “lantren”", "Did you mean lantern?"]
    assert (
        texts(tree, "[data-result]") == texts(follow(client, tree, "lantern"), "[data-result]") == ["Note 45"]
    )


def test_past_the_last_page(client):
    tree = parse(client.get("/search?q=lantern&page=9"))
    assert texts(tree, "h1") == ["That is past the last page"]
    assert texts(follow(client, tree, "Last page"), ".pager [aria-current]") == ["5"]


def test_about(client):
    tree = parse(client.get("/about"))
    assert texts(tree, ".figures dd")[:2] == ["46", "46"]
    assert texts(tree, ".chart th")[:4] == ["notes.test", "library.test", "sky.test", "depth 0"]
    assert attributes(tree, ".chart rect", "width")[:2] == ["100.0%", "25.0%"]
    assert texts(tree, ".chart a")[0] == client.get("/api/about").json()["top_pages"][0]["title"]


def test_an_error_page_keeps_the_query(client):
    response = client.get("/search?q=comet&page=x")
    assert (response.status_code, texts(parse(response), "h1")) == (400, ["That search cannot be run"])
    assert attributes(parse(response), "#q", "value") == ["comet"]


def test_a_missing_page_at_any_depth_still_has_its_style(client):
    response = client.get("/no/such/page")
    [sheet] = attributes(parse(response), "[rel=stylesheet]", "href")
    assert response.status_code == 404
    assert client.get(response.url.join(sheet)).headers["content-type"] == "text/css; charset=utf-8"
    assert client.get("/static/nothing.css").status_code == 404


def test_an_index_is_served_as_soon_as_there_is_one(tmp_path, publish):
    with serving(tmp_path / "output") as client:
        assert texts(parse(client.get("/")), "h1") == ["There is no index yet"]
        assert [client.get(path).status_code for path in ("/", "/api/search?q=a", "/healthz")] == [503] * 3
        publish([{"url": "https://a.test/", "text": "heron"}])
        wait_for(lambda: client.get("/api/search?q=heron").json().get("total") == 1)
        assert client.get("/healthz").json() == {"status": "ok"}


def test_a_fault_goes_to_the_log_and_not_to_the_visitor(tmp_path, publish, caplog):
    output = publish([{"url": "https://a.test/", "text": "heron"}])
    (tmp_path / "blacklists").rename(tmp_path / "moved")
    with serving(output) as client:
        response = client.get("/search?q=heron")
    assert (response.status_code, texts(parse(response), "h1")) == (503, ["Search is unavailable"])
    assert str(tmp_path) in caplog.text
    assert str(tmp_path) not in response.text


def test_a_bug_gets_an_error_of_the_usual_shape(output, monkeypatch):
    monkeypatch.setattr("frontend.search.engine.SearchEngine.search", lambda *_, **__: 1 / 0)
    with serving(output) as client:
        assert client.get("/api/search").json()["error"]["code"] == 500


def test_about_says_when_the_pages_were_fetched_rather_than_indexed(publish):
    output = publish([{"url": "https://a.test/", "text": "heron"}])
    turns = [(Outcome.STORED, 86400), (Outcome.STORED, 3 * 86400), (Outcome.FAILED, 9 * 86400)]
    visits = [Visit(position=1, url="https://a.test/", outcome=outcome, time=time) for outcome, time in turns]
    (output / "current" / JOURNAL).write_bytes(b"".join(map(encode_visit, visits)))
    with serving(output) as client:
        said = texts(parse(client.get("/about")), "h1 + p")
    assert said == ["The pages were fetched between 2 January 1970 and 4 January 1970."]


@pytest.mark.parametrize(
    ("page", "query", "ending"),
    [
        ({"title": "Herons", "anchors": []}, "heron", "/"),
        ({}, "nests", "/#nests"),
        ({}, "heron", "/#nests:~:text=A%20well%2Dfed%2C-,heron,-stands."),
        ({"anchors": []}, "stands", "/#:~:text=A%20well%2Dfed%2C%20heron-,stands."),
        ({"url": "https://a.test/#/birds", "anchors": []}, "heron", "/#/birds"),
        (
            {"url": "https://a.test/#/birds", "anchors": [Anchor("/birds?id=nests", 1)]},
            "heron",
            "/#/birds?id=nests",
        ),
    ],
)
def test_where_a_title_leads(publish, page, query, ending):
    record = {
        "url": "https://a.test/",
        "text": "Birds\nNests\nA well-fed, heron stands.",
        "headings": [Heading("Nests", 2, 1)],
        "anchors": [Anchor("nests", 1)],
    }
    (hit,) = SearchEngine.open(publish([record | page])).search(query).results
    assert passage_url(hit) == f"https://a.test{ending}"


def test_the_pane_opens_a_section_of_a_route(publish):
    pages = [
        {
            "url": f"https://a.test/#/{name}",
            "text": f"Top\nAll {name}",
            "anchors": [Anchor(f"/{name}?id=all", 1)],
        }
        for name in ("birds", "trees")
    ]
    with serving(publish(pages)) as client:
        assert texts(follow(client, parse(client.get("/search?q=trees")), "Stored copy"), "#here") == [
            "All trees"
        ]


def test_a_small_or_gets_the_offer_of_the_operator_which_the_tips_explain(client):
    tree = parse(client.get("/search?q=comet+or+lantern"))
    assert texts(follow(client, tree, "comet OR lantern"), "h1") == ["46 results"]
    assert {"moon AND tide", "moon NOT tide", "site:example.edu/news"} < set(texts(tree, ".tips code"))
