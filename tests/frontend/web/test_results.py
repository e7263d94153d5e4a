"""Dates, sections and alternates, through every face of the server."""

from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from frontend.operations.embed import embed
from index_builder.collection import Collection
from index_builder.meaning.settings import MeaningSettings
from tests.frontend.search.test_auto import PAGES as SCHOOL
from tests.frontend.search.test_sections import PAGE
from tests.frontend.web.accessibility import violations
from tests.frontend.web.serving import serving
from tests.publishing import publish_pages

RECENT = str(date.today() - timedelta(3))
PAGES = [
    PAGE | {"date": "2020-03-05"},
    {"url": "https://a.test/de/kit", "title": "Zeug", "text": "boots", "lang": "de"},
    {"url": "https://a.test/sale", "title": "Sale", "text": "We sell boots and much else", "date": RECENT},
]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with serving(publish_pages(tmp_path_factory.mktemp("dated"), PAGES)) as client:
        yield client


def test_the_api_sorts_filters_and_takes_a_language(client):
    def hits(**parameters):
        return client.get("/api/search", params={"q": "boots", **parameters}).json()["results"]

    assert [hit["date"] for hit in hits(sort="date")] == [RECENT, "2020-03-05"]
    assert [hit["date"] for hit in hits(sort="date", lang="de")] == [RECENT, None]
    (hit,) = hits(before="2021")
    assert (len(hit["sections"]), hit["alternates"][0]["lang"]) == (2, "de")
    assert client.get("/api/search", params={"q": "boots", "after": "soon"}).status_code == 400


def test_googles_parameters(client):
    def titles(**parameters):
        answer = client.get("/customsearch/v1", params={"q": "boots", **parameters}).json()
        return [item["title"] for item in answer.get("items", [])]

    assert titles(sort="date") == titles(sort="date:a")[::-1] == ["Sale", "Kit"]
    assert titles(sort="date:r:20200305:20200305") == titles(sort="date,date:r::20201231") == ["Kit"]
    assert titles(dateRestrict="w1") == titles(sort="date:r:20200306:") == ["Sale"]
    assert titles(dateRestrict="d2") == []
    for bad in ({"sort": "date:r:May:"}, {"dateRestrict": "week"}):
        assert client.get("/customsearch/v1", params={"q": "boots", **bad}).status_code == 400


def test_the_page_follows_the_browsers_language_and_the_pane_has_the_date(client):
    assert ">Zeug<" in client.get("/search?q=boots", headers={"accept-language": "de-DE,en;q=0.5"}).text
    assert "5 March 2020" in client.get("/browse", params={"url": PAGE["url"]}).text


def test_the_controls_on_the_page(tab, client):
    tab.goto(f"{client.base_url}search?q=boots")
    tab.get_by_role("link", name="Newest first").click()
    expect(tab.locator("[data-result]")).to_have_text(["Sale", "Kit"])
    tab.get_by_text("Other dates").click()
    tab.get_by_label("Before").fill("2021-01-01")
    tab.get_by_role("button", name="Apply").click()
    expect(tab.locator(".hits time")).to_have_text(["5 March 2020"])
    expect(tab.locator(".sections a, .alternates a")).to_have_text(["Red boots", "Walks", "de"])
    assert violations(tab) == []


def test_the_widget_takes_its_host_pages_language_and_sorts_and_filters_by_date(tab, client):
    tab.goto(f"{client.base_url}about")
    tab.add_script_tag(url=f"{client.base_url}widget.js")
    tab.keyboard.press("Control+k")
    tab.keyboard.type("boots -sell")
    options = tab.locator("orbweb-search").get_by_role("listbox").get_by_role("option")
    expect(options).to_contain_text(["5 March 2020", "Walks", "de"])
    assert violations(tab) == []
    tab.evaluate("document.documentElement.lang = 'de'")
    tab.keyboard.type(" ")
    expect(options).to_contain_text(["Zeug", "en"])
    tab.get_by_role("dialog").get_by_role("combobox", name="Search").fill("boots")
    tab.get_by_label("Sort").select_option("Newest first")
    expect(options.locator("b")).to_have_text(["Sale", "Zeug"])
    tab.get_by_label("Date").select_option("Past week")
    expect(options.locator("b")).to_have_text(["Sale"])


def test_pins_missing_words_and_related_pages_on_the_page_in_the_pane_and_in_the_widget(tab, publish, model):
    output = publish(SCHOOL)
    (output.parent / "blacklists/pins.txt").write_text("canteen = http://school.test/transport\n")
    embed(Collection(output), MeaningSettings())
    with serving(output, query_seconds=30) as client:
        for route in ("search", "browse"):
            tab.goto(f"{client.base_url}{route}?q=canteen")
            expect(tab.locator("li", has_text="Recommended")).to_contain_text("Transport")
            expect(tab.locator("h2:text('Related pages') + ol li")).to_contain_text(["Missing: canteen"])
            tab.get_by_role("link", name="with every word").click()
            expect(tab.locator("[data-result]")).to_have_text(["Transport", "Canteen", "Canteen menu"])
        tab.goto(f"{client.base_url}search?q=canteen")
        tab.add_script_tag(url=f"{client.base_url}widget.js")
        tab.keyboard.press("Control+k")
        tab.keyboard.insert_text("canteen ")
        expect(tab.get_by_role("group", name="Recommended")).to_contain_text("Transport")
        expect(tab.get_by_role("group", name="Related pages")).to_contain_text("Missing: canteen")
        assert violations(tab) == []
        tab.get_by_role("button", name="with every word").click()
        expect(tab.get_by_role("status")).to_have_text("3 results")
