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


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    pages = [
        {
            "url": f"http://a.test/{row}/{place}",
            "title": f"Page {place}x",
            "text": f"See {form} here",
            "lang": lang,
        }
        for row, (lang, *forms) in enumerate(SAME_LETTERS)
        for place, form in enumerate(forms)
    ]
    return SearchEngine.open(publish_pages(tmp_path_factory.mktemp("words"), pages))


@pytest.mark.parametrize("row", range(len(SAME_LETTERS)))
def test_each_form_finds_and_highlights_the_others(engine, row):
    _, *forms = SAME_LETTERS[row]
    for typed in forms:
        hits = engine.search(typed).results
        assert sorted(hit.snippet[slice(*hit.highlights[0])] for hit in hits) == sorted(forms), typed
