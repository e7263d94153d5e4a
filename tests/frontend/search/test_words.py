"""A word is found however it is written."""

import pytest

from frontend import SearchEngine
from tests.publishing import publish_pages

# A language, and ways to write one word. Each finds the others.
SAME_LETTERS = [
    ("en", "bus", "buses"),
    ("en", "alias", "aliases"),
    ("en", "quiz", "quizzes"),
    ("en", "menu", "menus"),
    ("en", "analysis", "analyses"),
    ("en", "child", "children", "children's"),
    ("en", "Hawaiʻi", "Hawaii"),
    ("de", "Gebäude", "Gebaeude"),
    ("de", "Fußball", "Fussball"),
    ("ru", "ёлка", "елка"),
    ("uk", "ґанок", "ганок"),
    ("fa", "\u06a9\u062a\u0627\u0628\u06cc", "\u0643\u062a\u0627\u0628\u064a"),
    ("fa", "۱۴۰۳", "١٤٠٣", "1403"),
    ("ar", "مدرسة", "مدرسه"),
    ("ar", "مستشفى", "مستشفي"),
    ("he", "שָׁלוֹם", "שלום"),
    ("hi", "ज़मीन", "जमीन"),
    ("ro", "școală", "şcoală", "scoala"),
    ("tr", "IŞIK", "ışık", "isik"),
    ("tr", "İzmir", "izmir", "IZMIR"),
    ("is", "Þórður", "Thordur"),
]
OTHER_FORMS = [
    ("en", "wifi", "Wi-Fi"),
    ("en", "covid19", "COVID-19"),
    ("en", "online", "on-line"),
    ("en", "headteacher", "head teacher"),
    ("en", "CS101", "CS 101"),
    ("en", "phd", "Ph.D"),
    ("en", "MBA", "M.B.A"),
    ("en", "9781234567897", "978-1-23456-789-7"),
    ("en", "maxretries", "max_retries"),
    ("en", "Mueller", "Müller"),
    ("da", "Aarhus", "Århus"),
    ("ru", "интернетмагазин", "интернет-магазин"),
]
ROWS = SAME_LETTERS + OTHER_FORMS
TO_BLOCK = ["A casino", "The head teacher", "Apply on-line", "Pay online"]


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    pages = [
        {
            "url": f"http://a.test/{row}/{place}",
            "title": f"Page {place}x",
            "text": f"See {form} here",
            "lang": lang,
        }
        for row, (lang, *forms) in enumerate(ROWS)
        for place, form in enumerate(forms)
    ]
    return SearchEngine.open(publish_pages(tmp_path_factory.mktemp("words"), pages))


@pytest.mark.parametrize("row", range(len(ROWS)))
def test_each_form_finds_and_highlights_the_others(engine, row):
    _, *forms = ROWS[row]
    for typed in forms:
        hits = engine.search(typed).results
        assert sorted(hit.snippet[hit.highlights[0][0] : hit.highlights[-1][1]] for hit in hits) == sorted(
            forms
        ), typed


@pytest.mark.parametrize("row", range(len(SAME_LETTERS), len(ROWS)))
@pytest.mark.parametrize("match", ["all", "any", "auto"])
def test_the_typed_form_comes_first(engine, row, match):
    _, *forms = ROWS[row]
    for typed in [form for form in forms if form.isalnum() or match != "any"]:
        hits = engine.search(typed, match=match).results
        assert len(hits) >= len(forms), typed
        assert f"See {typed} here" == hits[0].snippet, typed


@pytest.mark.parametrize("row", range(len(SAME_LETTERS), len(ROWS)))
def test_an_excluded_word_is_excluded_in_every_form(engine, row):
    _, joined, *others = ROWS[row]
    assert engine.search(f"site:a.test/{row}").total == 1 + len(others)
    assert engine.search(f"site:a.test/{row} -{joined}").total == 0


def texts_of(results):
    return sorted(hit.snippet for hit in results.results)


@pytest.mark.parametrize(
    ("text", "found_by", "not_by"),
    [
        ("Our Wi-Fi-enabled rooms", ["wifi", "wifi rooms", "intitle:wifi"], ['"wifi"']),
        ("Two e-mails", ["email", "emails", "E-Mail"], []),
        ("One e-mail", ["emails"], []),
        ("The head teachers", ["headteacher"], ["teacherhead"]),
        ("The headteacher", ["head teachers", "the head teacher"], ["teacher head", "head OR teacher"]),
        ("Apply online", ["on line", "on-line"], []),
        ("Please log in", ["login"], []),
        ("An x ray", ["xray"], []),
        ("Ring 020 7946 0018", ["02079460018", "020-7946-0018"], ["020794"]),
        ("ISBN 978-1234567897", ["978-1-23456-789-7"], []),
        ("Python 3.11 and room 1 2", [], ["311", "12"]),
        ("Anders went to Å, and wrote a note", [], ["aaaaaaa", "aa"]),
        ("Room 311", [], ["3.11", "3 11"]),
        ("One of ten, and she'll come", [], ["often", "shell"]),
        ("It is well, and atypical", [], ["I.T.", "we'll", "a typical"]),
    ],
)
def test_a_form_is_found_where_the_site_lacks_the_typed_one(publish, text, found_by, not_by):
    engine = SearchEngine.open(publish([{"url": "http://a.test/", "title": text, "text": text}]))
    for query in found_by:
        found = engine.search(query, match="auto")
        assert (texts_of(found), found.suggestion, found.corrected) == ([text], None, None), query
    assert [query for query in not_by if engine.search(query).total] == []


def test_images_and_other_texts_get_the_same_forms(publish):
    image = {"url": "http://a.test/1.png", "alt": "The headteacher"}
    engine = SearchEngine.open(publish([{"url": "http://a.test/", "text": "Wi-Fi", "images": [image]}]))
    assert engine.search("head teacher", type="images").total == 1
    assert engine.highlights("wifi", "Fi, Wi-Fi and Wi") == [(4, 9)]


@pytest.mark.parametrize("is_indexed", [False, True])
def test_a_blocked_word_is_found_in_no_form(publish, tmp_path, is_indexed):
    pages = [{"url": f"http://a.test/{n}", "text": text} for n, text in enumerate(TO_BLOCK)]
    words = "casino\nhead teacher\nonline\n"
    output = publish(pages, words="" if is_indexed else words)
    (tmp_path / "blacklists" / "words.txt").write_text(words)
    engine = SearchEngine.open(output)
    for query in ("ca-sino", "ca sino", "casino", "casi", "headteacher", "online", "casion"):
        found = engine.search(query, match="auto", prefix=True)
        assert (found.total, found.suggestion, found.corrected) == (0, None, None), query
    assert texts_of(engine.search("on-line")) == ["Apply on-line"]
