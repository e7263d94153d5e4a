from urllib.parse import urljoin

import pytest
from playwright.sync_api import sync_playwright

from frontend.demo import BLACKLISTS, SITE, hosted_site
from scrapy_project.extraction import extract
from tests.frontend.web.serving import chromium_path, serving
from tests.publishing import publish_pages

NOTES = [
    {
        "url": f"https://{'notes' if number % 5 else 'library'}.test/{number}.{'html' if number % 9 else 'pdf'}",
        "title": f"Note {number}",
        "text": f"A lantern, number {number}.",
        "images": [{"url": f"https://notes.test/{number}.png", "alt": f"lantern {number}"}],
    }
    for number in range(1, 46)
]
COMET = {
    "url": "https://sky.test/comet",
    "title": "Comets",
    "text": "Home Contact\nComets\nBalls of ice from far away.\nTails\nA 🌠 tail points away from the Sun.",
    "headings": [{"text": "Comets", "level": 1, "line": 1}, {"text": "Tails", "level": 3, "line": 3}],
    "anchors": [{"fragment": "tails", "line": 3}],
    "boilerplate": [[0, 1]],
    "links": [{"url": "https://sky.test/sun", "text": "the Sun", "line": 4}],
    "images": [{"url": "https://sky.test/halley.png", "alt": "Halley", "line": 2}],
}


@pytest.fixture(scope="session")
def output(tmp_path_factory):
    """45 notes on two sites, each with a picture, and one page with structure."""
    return publish_pages(tmp_path_factory.mktemp("notes"), [*NOTES, COMET], urls="banned.test")


@pytest.fixture(scope="module")
def client(output):
    with serving(output) as client:
        yield client


@pytest.fixture(scope="module")
def demo_site():
    with hosted_site() as url:
        yield url


@pytest.fixture(scope="module")
def demo_output(demo_site, tmp_path_factory):
    """The demo site and one page with a broken picture. Its URLs are all on loopback, so a browser may follow them."""
    pages = [
        extract(urljoin(demo_site, str(path.relative_to(SITE))), path.read_bytes(), "text/html").page
        for path in sorted(SITE.rglob("*.html"))
    ]
    broken = {
        "url": f"{demo_site}gone.pdf",
        "text": "pond",
        "images": [{"url": f"{demo_site}gone.png", "alt": "bird"}],
    }
    lists = {name: (BLACKLISTS / f"{name}.txt").read_text() for name in ("urls", "words")}
    return publish_pages(tmp_path_factory.mktemp("demo"), [*pages, broken], **lists)


@pytest.fixture(scope="module")
def browser():
    if not chromium_path():
        pytest.skip("Chromium is not installed, so the pages are not tried in a browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path())
        yield browser
        browser.close()


@pytest.fixture
def tab(browser):
    """A browser tab that fails the test on a script error or a breach of a Content-Security-Policy."""
    faults = []
    with browser.new_page() as tab:
        tab.set_default_timeout(15_000)
        tab.on("pageerror", faults.append)
        tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield tab
    assert faults == []
