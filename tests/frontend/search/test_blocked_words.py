"""A blocked word matches nothing and is shown nowhere, whether its rule came before the build or after it."""

import msgspec
import pytest

from frontend import SearchEngine
from index_builder.records import Anchor, Heading, Image, Page

RULES = "casino\n赌博\nsoggy turnip\n"
PAGES = [
    Page(
        url="http://a.test/1",
        title="RoyalCasinoHotel guide",
        text="Rooms\nStay at app.GrandCasinoResort today. 网上赌博网站. A soggy turnip, or BigSoggyTurnips.",
        headings=[Heading("Rooms", 2, 0)],
        anchors=[Anchor("theCasinoRooms", 0)],
        images=[Image("http://a.test/1.png", "RoyalCasinoHotel lobby")],
    ),
    Page(url="http://a.test/2", text="A turnip in the 博物馆, and a soggy royal hotel."),
]


@pytest.fixture(params=["before the build", "after the build"])
def engine(request, publish, tmp_path):
    output = publish(PAGES, words=RULES * (request.param == "before the build"))
    (tmp_path / "blacklists" / "words.txt").write_text(RULES, "utf-8")
    return SearchEngine.open(output)


def test_it_matches_nothing(engine):
    for query in [
        *["casino", "casino*", "cas*", '"casino"', "intitle:casino*", "RoyalCasinoHotel", "royalcasinohotel"],
        *["royalc*", '"royalcasinohotel guide"', "app.grandc*", "grandcasinoresort", "bigsoggyturnips"],
        *["赌博", '"赌 博"', "网上赌博网站", '"soggy turnip"', "soggy-turnips"],
    ]:
        assert engine.search(query).total == engine.search(query, type="images").total == 0, query
        assert engine.search(f"-{query}").total == 2, query


def test_the_words_around_it_are_still_found(engine):
    totals = {"royal hotel": 2, "resort": 1, "网站": 1, "博物馆": 1, "roy*": 2}
    assert {query: engine.search(query).total for query in totals} == totals
    assert all("http://a.test/2" in str(engine.search(query).results) for query in ("soggy", "turnip"))
    assert engine.search("guide").results[0].title == "Royal***Hotel guide"


def test_it_is_shown_nowhere(engine):
    shown = [
        *(engine.search(query).results for query in ("stay", "网站", "rooms")),
        engine.search("lobby", type="images").results,
        *(engine.search(query).suggestion for query in ("royalcasinohotle", "casinno", "grandcasinoresrot")),
        *map(engine.suggest, ("roy", "gra", "ca", "app.", "app.g", "guide ", "big")),
        *(engine.inspect(word, 5) for word in ("casino", "royal", "royalcasinohotel")),
        [*engine.words()],
        engine.overview(),
        engine.facts("http://a.test/1"),
        engine.page("http://a.test/1").text,
    ]
    text = msgspec.json.encode(shown).decode().lower()
    assert "royal***hotel" in text
    assert [word for word in ("casino", "赌博", "soggy turnip", "soggyturnip") if word in text] == []
    for query in ("cas*", "royalc*", "casino", "赌博", '"soggy turnip"'):
        assert engine.highlights(query, "RoyalCasinoHotel casino 赌博 soggy turnip") == [], query
