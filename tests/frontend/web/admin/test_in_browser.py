"""A librarian's way from an empty folder through each operation, behind a sub-path, at two widths."""

import re
from itertools import cycle

import pytest

from tests.frontend.web.accessibility import violations
from tests.frontend.web.serving import running, wait_for
from tests.site import Reply, Site, page

TOPICS = ["canteen", "holidays", "uniform", "fines", "gossip", "trips"]


class Librarian:
    def __init__(self, tab, client):
        self.tab, self._client = tab, client
        self._widens = cycle([False, True])

    def open(self, name):
        self.tab.get_by_role("link", name=name).click()

    def fill(self, label, text):
        self.tab.get_by_label(label).fill(text)

    def press(self, name, then):
        self.tab.get_by_role("button", name=re.compile(f"^{re.escape(name)}($|:)")).first.click()
        self.sees(then)

    def sees(self, text):
        self.tab.locator("main > :not(#announcement)").get_by_text(text).filter(visible=True).first.wait_for()

    def waits_for(self, outcome):
        self.tab.locator(".outcome").get_by_text(outcome).wait_for()

    def finds(self, query, titles):
        """With `explain`, these searches stay out of the log."""

        def found():
            hits = (
                self._client.get("/api/search", params={"q": query, "explain": 1}).json().get("results", [])
            )
            return [hit["title"] for hit in hits]

        wait_for(lambda: found() == titles, 60)

    def audit(self):
        """On a phone. Every other audit then widens the page and looks again, so operations run at both widths."""
        self.tab.set_viewport_size({"width": 360, "height": 700})
        assert self.tab.evaluate("document.documentElement.scrollWidth") <= 360
        assert violations(self.tab) == []
        if next(self._widens):
            self.tab.set_viewport_size({"width": 1200, "height": 700})
            assert violations(self.tab) == []


@pytest.fixture
def school():
    routes = {f"/{topic}": page(topic.title(), text=f"All about {topic}.") for topic in TOPICS}
    routes["/"] = page("Home", *TOPICS, "/gone", "/torn.pdf", text="Welcome")
    routes["/torn.pdf"] = Reply(b"%PDF-1.4 torn", type="application/pdf")
    with Site(routes) as site:
        yield site


def test_from_an_empty_folder_through_every_operation(tab, school, tmp_path):
    tab.set_default_timeout(45_000)
    tab.context.route(f"{school.url}**", lambda route: route.fulfill(body="The school's own page"))
    with running(tmp_path, "serve", "--admin", "--public-url=http://localhost/find/") as (client, printed):
        home, librarian = f"{client.base_url}find/", Librarian(tab, client)
        tab.goto(f"{home}admin")
        librarian.fill("Admin password", "a guess")
        librarian.press("Sign in", then="That is not the password.")
        librarian.audit()
        tab.goto(home + re.search(r"Admin page: http://localhost/find/(\S+)", printed())[1])
        assert tab.url == f"{home}admin"
        crawl_the_first_site(librarian, school)
        mend_failed_searches(librarian, home)
        answer_complaints(librarian, school)
        explain_missing_pages(librarian, school)
        look_after_sites(librarian, school)
        librarian.press("Sign out", then="Sign in to look after")
        assert tab.goto(f"{home}admin/searches").status == 403


def crawl_the_first_site(librarian, school):
    librarian.fill("Address of the site", "./site")
    librarian.press("Crawl it", then="That is not a web address")
    librarian.audit()
    trips, school.routes["/trips"] = school.routes["/trips"], Reply(page("Trips"), delay=120)
    librarian.fill("Address of the site", school.host)
    librarian.press("Crawl it", then="6 addresses visited, 3 to go")
    librarian.audit()
    librarian.press("Stop", then="Stopped adding")
    school.routes["/trips"] = trips
    librarian.press("Go on", then="Try the search")
    librarian.sees("7 pages, fetched")
    librarian.finds("canteen", ["Canteen"])


def mend_failed_searches(librarian, home):
    tab = librarian.tab
    for query in ("zzlunch", "zzhols", "uniform"):
        tab.goto(f"{home}search?q={query}")
    with tab.expect_request("**/api/opened?*"):
        tab.locator("[data-result]").first.click()
    tab.wait_for_url("**/uniform")
    with tab.expect_response("**/api/returned?*"):
        tab.go_back()
    tab.goto(f"{home}admin/searches")
    assert tab.get_by_role("row", name="uniform").inner_text().split() == ["uniform", "1", "1", "100%"]
    librarian.audit()
    librarian.open("Mend: zzlunch")
    librarian.fill("The pages say", "canteen")
    librarian.press("Add the synonym", then="also finds canteen")
    librarian.finds("zzlunch", ["Canteen"])
    librarian.open("Searches")
    librarian.sees("Now works")
    librarian.open("Mend: zzhols")
    librarian.fill("Look for the page", "holidays")
    librarian.press("Look", then="Holidays")
    librarian.audit()
    librarian.press("Pin: Holidays", then="now comes first")
    librarian.finds("zzhols", ["Holidays"])
    librarian.press("Remove: zzhols", then="No page is pinned")
    librarian.press("Undo", then="now comes first")
    librarian.press("Remove: zzlunch", then="There are no synonyms")
    librarian.finds("zzlunch", [])


def answer_complaints(librarian, school):
    librarian.open("Complaints")
    for entry, preview in [(f"{school.url}gossip", "1 page would go"), ("gossip", "hidden on 1 page")]:
        librarian.fill("Address or word", entry)
        librarian.press("Preview", then=preview)
        librarian.audit()
        librarian.finds("gossip", ["Gossip"])
        librarian.press("Block it", then="is blocked.")
        librarian.finds("gossip", [])
        librarian.press("Undo", then="no longer blocked")
    librarian.finds("gossip", ["Gossip"])


def explain_missing_pages(librarian, school):
    librarian.open("Missing")
    assert "/gone HTTP 404" in librarian.tab.inner_text("#broken")
    assert "/torn.pdf could not be read" in librarian.tab.inner_text("#unread")
    librarian.fill("Address of the page", f"{school.host}/fines")
    librarian.fill("What was searched for", "fines zzfees")
    librarian.press("Explain", then="It does not have “zzfees”")
    school.routes["/snow"] = page("Snow day")
    librarian.fill("Address of the page", f"{school.host}/snow")
    librarian.press("Explain", then="never linked to")
    librarian.audit()
    librarian.press("Fetch it now", then="Sites")
    librarian.waits_for("Updated")
    librarian.finds("snow", ["Snow day"])


def look_after_sites(librarian, school):
    librarian.tab.get_by_label("How often to refresh").select_option("24h")
    librarian.press("Save", then="refresh every day.")
    school.routes = {"/": page("Moved")}
    librarian.press("Refresh now", then="The last refresh was held back: it would lose")
    librarian.audit()
    librarian.finds("canteen", ["Canteen"])
    librarian.press("Accept the changes", then="Sites")
    librarian.waits_for("Accepted")
    librarian.finds("canteen", [])
    librarian.press("Undo", then="Went back to")
    librarian.finds("canteen", ["Canteen"])
    with Site({"/": page("Library")}) as library:
        librarian.fill("Address of the site", library.url)
        librarian.press("Add", then="Sites")
        librarian.fill("Address of the page", "half typed")
        librarian.waits_for("Added")
    assert librarian.tab.get_by_label("Address of the page").input_value() == "half typed"
    librarian.finds("library", ["Library"])
    librarian.press(f"Remove: {library.host}", then="Removed")
    librarian.finds("library", [])
