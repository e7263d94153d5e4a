"""Slips, unfinished words and completions."""

import pytest

from frontend import SearchEngine
from tests.publishing import publish_pages

PAGES = {
    "docs/rotate": ("Rotate an image", "Drag a corner to rotate the image."),
    "docs/shadow": ("Drop shadow", "Add a drop shadow to a layer."),
    "docs/cookie": ("Sessions", "The session cookie signs you in. See cie for colours."),
    "docs/parameters": ("Query Parameters", "Parameters follow the question mark of a query."),
    "docs/middleware": ("Middleware", "It wraps each request."),
    "docs/jinja": ("Jinja2", "Templates, with max_retries and os.path.join in CS101."),
    "docs/null": ("Use NOT NULL -always", "Null or not, site:here is a column."),
    "docs/cat": ("Cat", "A black cat."),
    "docs/category": ("Category", "A category, black, and a catalog."),
    "maps/route": ("Route", "Show the route on the site menu, and join a route. Show a route, or drop it."),
    "maps/roads": ("Roads", "Show each route, with its image. A frog sat there."),
    "maps/birds": ("Birds", "A puffin, and many a sock."),
}
PICTURE = {"url": "http://a.test/1.png", "alt": "Parakeet on a branch"}


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    pages = [
        {
            "url": f"http://a.test/{name}",
            "title": title,
            "text": text,
            "images": [PICTURE] * ("birds" in name),
        }
        for name, (title, text) in PAGES.items()
    ]
    return SearchEngine.open(publish_pages(tmp_path_factory.mktemp("typing"), pages))


def names(results):
    return [hit.url.rpartition("/")[2] for hit in results.results]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("roate image", "rotate image"),
        ("drop shdow", "drop shadow"),
        ("session cooie", "session cookie"),
        ("site:a.test/docs roate", "site:a.test/docs rotate"),
        ("site:a.test/maps roate", "site:a.test/maps route"),
        ("max_retrise", "max_retries"),
        ("os.pth.join", "os.path.join"),
        ("how do I use middlewrae here", "how do I use middleware here"),
    ],
)
def test_an_evident_slip_is_corrected_and_searched(engine, typed, meant):
    found = engine.search(typed, match="auto")
    assert (found.query, found.corrected, found.suggestion) == (typed, meant, None)
    assert found.results == engine.search(meant, match="auto").results
    for options in ({"match": "auto", "spell": False}, {"match": "all"}):
        found = engine.search(typed, **options)
        assert (found.corrected, found.suggestion) == (None, meant)


@pytest.mark.parametrize("typed", ["my child is sick", "how many books", "jobs", "cookies", "zzzz"])
def test_real_words_and_nonsense_are_left_alone(engine, typed):
    found = engine.search(typed, match="auto")
    assert (found.corrected, found.suggestion) == (None, None)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("CS102", "cs101"),
        ('"drop shdow"', '"drop shadow"'),
        ("middlewrae -cat", "middleware -cat"),
        ("midlwre", None),
        ("frog or puffin", "frog OR puffin"),
        ("frog or puffin site:a.test", "frog OR puffin site:a.test"),
        ("is it a frog or a puffin", None),
        ('"frog or puffin"', None),
    ],
)
def test_what_is_less_sure_is_only_offered(engine, typed, offered):
    found = engine.search(typed, match="auto")
    assert (found.corrected, found.suggestion) == (None, offered)
    assert not (offered and found.notices)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("query param", "parameters"),
        ("middle", "middleware"),
        ("jinja", "jinja"),
        ("max_r", "jinja"),
        ("path.jo", "jinja"),
        ("cs 10", "jinja"),
        ("drop s", "shadow route"),
        ("cat", "cat category"),
        ("cat ", "cat"),
        ('"black c', "cat"),
        ('"black c"', ""),
        ("black -cate", "cat category"),
        ("intitle:mid", "middleware"),
        ("middle ware", "middleware"),
        ("middle wa", "middleware"),
        ("param query", ""),
    ],
)
def test_the_last_word_may_be_unfinished(engine, typed, expected):
    found = engine.search(typed, prefix=True)
    assert names(found) == expected.split()
    assert not (expected and found.suggestion)


@pytest.mark.parametrize(("typed", "meant"), [("midlew", "middleware"), ("query paarm", "query parameters")])
def test_an_unfinished_word_may_have_a_slip(engine, typed, meant):
    assert engine.search(typed, prefix=True, match="auto").corrected == meant


def test_each_language_has_its_own_real_words(publish):
    pages = [
        {
            "url": "http://a.test/de",
            "title": "Schule",
            "text": "Die Schule hat eine Bibliothek und sich",
            "lang": "de",
        },
        {"url": "http://a.test/pl", "title": "Prawa", "text": "Prawa ucznia, stypendium", "lang": "pl"},
    ]
    engine = SearchEngine.open(publish(pages))
    typed = ["Schuhe", "sick", "Biblothek", "praca", "stypendum"]
    assert [engine.search(word, match="auto").corrected for word in typed] == [
        *(None, None, "bibliothek", None, "stypendium")
    ]


def test_a_completed_word_is_highlighted_and_explained(engine):
    (hit,) = engine.search("question ma", prefix=True, explain=True).results
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["question", "mark"]
    assert sum(hit.explanation.values()) == pytest.approx(hit.score, abs=1e-3)


def test_completions_keep_to_the_kind_the_filter_and_the_quotes(engine):
    assert engine.suggest("para", type="images") == ["parakeet", "Parakeet on a branch"]
    assert engine.suggest("ro", filters="site:a.test/docs") == ["rotate", "Rotate an image"]
    assert engine.suggest('"black ca') == ['"black cat']
    assert "Use not NULL always" in engine.suggest("nul")


@pytest.mark.parametrize("filters", ["", "site:a.test/maps"])
@pytest.mark.parametrize("kind", ["web", "images"])
def test_every_completion_has_hits(engine, kind, filters):
    heads = ["", "a ", '"a ', '"show ', "route -", "intitle:", "frog OR ", "(drop ", "site:"]
    offered = {
        completion
        for head in heads
        for letter in "bcnprs"
        for completion in engine.suggest(head + letter, type=kind, filters=filters)
    }
    assert len(offered) > 3
    assert [text for text in offered if not engine.search(f"{filters} {text}", type=kind).total] == []
