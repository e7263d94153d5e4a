import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from index_builder.urls import resolve
from scrapy_project.extraction import declared_type, filetype_of, is_document, names_unreadable_file
from scrapy_project.extraction.html.base_url import Base

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def test_urls_resolve_as_in_the_web_platform_tests(outside_data):
    cases = json.loads((outside_data / "urltestdata.json").read_bytes())
    checked, wrong = 0, []
    for case in (case for case in cases if isinstance(case, dict)):
        base = case["base"] or "about:blank"
        href = case.get("href", "")
        expected = href.partition("#")[0] if href.startswith(("http:", "https:")) else None
        checked += expected is not None
        if resolve(base, case["input"]) != expected:
            wrong.append(case["input"])
    assert wrong == []
    assert checked > 200


PIECES = [
    "a",
    "b.html",
    ".",
    "..",
    "/",
    "//",
    "\\",
    "?",
    "#",
    " ",
    "\n",
    "%2e",
    "é",
    "http:",
    "https:",
    "x" * 500,
]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(
    st.sampled_from(
        ["http://a.test", "http://a.test/", "http://a.test/d/p.html", "https://a.test/d/p?to=/x/y"]
    ),
    st.lists(st.sampled_from(PIECES), max_size=5).map("".join),
)
def test_sharing_by_folder_changes_no_result(url, href):
    resolved = resolve(url, href)
    assert Base(url).resolve(href) == resolved
    assert resolved is None or resolve(url, resolved) == resolved


@pytest.mark.parametrize(
    ("path", "content_type", "filetype"),
    [
        ("a.pdf", "Text/HTML; charset=utf-8", "html"),
        ("get?id=3", DOCX, "docx"),
        ("A.PDF?download=1", "application/octet-stream", "pdf"),
        ("a.xlsx", "application/vnd.ms-excel", "xlsx"),
        ("a.xls", "application/vnd.ms-excel", "xls"),
        ("a.csv", "application/vnd.ms-excel", "csv"),
        ("a.odt", "chemical/x-wrong", "odt"),
        ("a.zip", "application/octet-stream", None),
        ("page", "", "html"),
        ("page", "application/octet-stream", "unknown"),
        ("a.html", "image/png", None),
    ],
)
def test_filetype(path, content_type, filetype):
    assert filetype_of("http://a.test/" + path, content_type) == filetype


def test_a_download_has_the_type_of_the_file_that_it_names():
    assert declared_type("application/octet-stream", 'attachment; filename="Term dates.DOCX"') == DOCX
    assert declared_type("", "attachment; filename*=UTF-8''men%C3%BC.pdf") == "application/pdf"
    assert (
        filetype_of("http://a.test/get", declared_type("application/zip", "attachment; filename=a.zip"))
        is None
    )
    assert declared_type("image/png", "inline; filename=a.pdf") == "image/png"


def test_only_the_ending_of_the_file_name_counts():
    unreadable = ["http://a.test/a.JPG?w=2", "http://a.test/a.tar.gz", "http://a.test/a.zip;jsessionid=1"]
    readable = ["http://a.zip", "http://a.test/zip", "http://a.test/a.zip/", "http://a.test/view?file=a.png"]
    assert list(filter(names_unreadable_file, unreadable + readable)) == unreadable
    assert is_document("http://a.test/a.Pdf?x=1")
    assert not is_document("http://a.test/a.html?x=a.pdf")


def test_what_one_page_has_resolved_misleads_no_other():
    pages = [
        "http://a.test/",
        "http://a.test/x/1",
        "http://a.test/x/2",
        "https://a.test/x/1",
        "http://b.test/y/",
    ]
    hrefs = ["/", "/x/", "/x/?p=2", "//c.test/d", "http://a.test/x/", "http:e", "e", "../e", "?p=2", "./", ""]
    for page in pages * 2:
        assert Base(page).resolve_all(hrefs) == [resolve(page, href) for href in hrefs], page
