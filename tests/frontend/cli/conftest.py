import shutil
from contextlib import chdir
from pathlib import Path

import pytest

from index_builder.collection import Collection
from tests.scrapy_project.crawling import blacklist, crawl
from tests.site import Reply, Site, page, redirect

ROBOTS = Reply("User-agent: *\nDisallow: /staff\n", type="text/plain")
HOME_LINKS = "cats dogs/ old gone broken staff/pay banned/x hidden to-banned print/cats deep1 film.mp4"


def school_routes():
    cats = page("Cats", "/dogs/", "/gone", text="The cat purrs. A cat naps in the turnip patch.")
    cats = cats.replace("</p>", '</p><img src="/img/tabby_cat.jpg" alt="A striped kitten">')
    return {
        "/robots.txt": ROBOTS,
        "/": page("Home", *HOME_LINKS.split(), "http://localhost:1/elsewhere", text="Welcome, cat and dog"),
        "/cats": cats,
        "/print/cats": cats,
        "/dogs/": page("Dogs", "/cats", text="The dog barks at a fish."),
        "/old": redirect("/dogs/"),
        "/to-banned": redirect("/banned/y"),
        "/broken": Reply("Oops", 403),
        "/hidden": page("Hidden", head='<meta name="robots" content="noindex">'),
        "/deep1": page("One down", "/deep2"),
        "/deep2": page("Two down", "/deep3"),
    }


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="package")
def crawled_school(tmp_path_factory):
    folder = tmp_path_factory.mktemp("school")
    with Site(school_routes()) as site, chdir(folder):
        blacklist(urls="*/banned/*")
        crawl(site.url, depth=2)
    return folder, site


@pytest.fixture
def school(crawled_school):
    """A copy of the school's collection in this folder, with blacklists of its own. Gives the site's URL."""
    folder, site = crawled_school
    shutil.copytree(folder, ".", symlinks=True, dirs_exist_ok=True)
    Collection().remember_blacklists(Path("blacklists"))
    return site.url
