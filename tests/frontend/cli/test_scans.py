"""What the commands say of scans, and how their text leaves the disk."""

import json
from pathlib import Path

from index_builder.collection.ocr_cache import ScannedText
from tests.commands import orbweb
from tests.scrapy_project.crawling import ORBWEB, blacklist, run
from tests.scrapy_project.extraction.test_pdf import needs_tesseract, scan
from tests.site import Reply, Site, page

CACHE = Path("output/ocr")


@needs_tesseract
def test_a_scan_is_reported_until_tesseract_is_installed(monkeypatch):
    with Site({"/": page("Home", "/a.pdf"), "/a.pdf": Reply(scan(), type="application/pdf")}) as site:
        with monkeypatch.context() as without:
            without.setenv("PATH", "")
            crawled = run(*ORBWEB, "crawl", site.url)  # this process's readers keep their first PATH
            for said in (crawled.stdout, orbweb("status"), orbweb(f"why {site.url}a.pdf")):
                assert "install Tesseract" in said
            assert json.loads(orbweb("status --json"))["unread_scans"] == [f"{site.url}a.pdf"]
        assert "Scanned" not in orbweb("crawl") + orbweb("status")
    assert "a.pdf" in orbweb("search swimming")
    orbweb("prune")
    assert len(list(CACHE.iterdir())) == 1


def test_prune_deletes_scanned_text_that_is_blocked_or_gone(school):
    texts = {
        "": "Welcome",
        "cats": "Purring",
        "dogs/": "a tur-\nnip",
        "deep1": "top\nsecret",
        "gone": "Farewell",
    }
    for path, text in texts.items():
        ScannedText(school + path, "", {0: text}).save(CACHE)
    blacklist(urls="*/cats", words="turnip\ntop secret")
    assert "Would delete the text of 4 scanned files." in orbweb("prune --dry-run")
    assert len(list(CACHE.iterdir())) == 5
    orbweb("prune")
    assert [json.loads(path.read_bytes())["url"] for path in CACHE.iterdir()] == [school]
