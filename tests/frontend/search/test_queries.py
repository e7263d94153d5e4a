import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from frontend import SearchEngine
from frontend.search.query.parser import parse
from index_builder.errors import UsageError
from tests.publishing import publish_pages

TEXTS = {
    "c": "C is a language. C has pointers, and C is small.",
    "cpp": "C++ is a language.",
    "csharp": "C# is a language.",
    "dots": "Lapidary.Path is Go-based. Set max_retries, or pass --dry-run. A HashMap by e-mail.",
    "apart": "The max speed, and some retries. Go, it is based on that.",
    "quotes": "Driver’s seat, l'univers.",
    "accents": "modèle Русский Straße",
    "cjk": "使用的一篇小教程 我的猫很好 铁路12306 パッケージを管理する 데비안은 자유롭다",
    "soup": "The soup of the day",
    "soup-day": "soup day",
    "soup-later": "the soup and later the day",
    "cat": "black cat food",
    "dog": "dog food",
    "both": "cat and dog, black",
    "fish": "cat fish",
    "phone": "AT&T does I/O",
    "letters": "T and O, at last, I say",
}
INFLECTED = {
    "de": ("Die Häuser der Katzen", "haus katze"),
    "fr": ("Les pommes mangées par les chevaux", "pomme manger cheval"),
    "es": ("Las configuraciones de los paquetes", "configuración paquete"),
    "ru": ("Красивые книги лежали", "красивый книга лежать"),
    "en": ("Running foxes", "runs fox"),
}


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    pages = [{"url": f"http://a.test/{name}", "text": text} for name, text in TEXTS.items()]
    pages += [
        {"url": f"http://a.test/{lang}", "text": text, "lang": lang} for lang, (text, _) in INFLECTED.items()
    ]
    pages.append(
        {
            "url": "http://a.test/noise",
            "title": "Just What",
            "text": "",
            "links": [{"url": "http://a.test/dog", "text": "just"}],
        }
    )
    return SearchEngine.open(publish_pages(tmp_path_factory.mktemp("queries"), pages))


def names(results):
    return [hit.url.rpartition("/")[2] for hit in results.results]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("C++", "cpp"),
        ("c#", "csharp"),
        ("AT&T i/o", "phone"),
        *(
            (query, "dots")
            for query in [
                "path",
                "Lapidary.Path",
                "max_retries",
                "--dry-run",
                "hash map",
                "hashmap",
                "e-mails",
                "max_ret*",
            ]
        ),
        ('"go based" lapidary', "dots"),
        ("go-based", "dots"),
        *((query, "quotes") for query in ["driver's", "driver", "univers", "L’UNIVERS"]),
        *((query, "accents") for query in ["modele", "русский", "STRASSE", "mode\u0300le"]),
        *((query, "cjk") for query in ["一篇", "猫", "12306", "管理", "パッケージ", "데비안"]),
        ("篇一", ""),
        ("Just What", "noise"),
        ('"just"', "noise"),
        ('"the soup of the day"', "soup"),
        ("the soup of the day", "soup soup-day soup-later"),
        ("soup -the", "soup-day"),
        ('soup "the"', "soup soup-later"),
        ("food cat OR dog", "cat dog"),
        ("cat or fish", "fish"),
        ("cat NOT dog -fish", "cat"),
        ("(black food) OR fish", "cat fish"),
        ('"black cats"', ""),
        *((query, lang) for lang, (_, query) in INFLECTED.items()),
    ],
)
def test_a_query_finds_these_pages(engine, query, expected):
    assert sorted(names(engine.search(query))) == expected.split()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ('"black cat', '"black cat"'),
        ('black cat"', "black cat"),
        ('5" disk 3" drive', "5 disk 3 drive"),
        ("“black cat”", '"black cat"'),
        ("(cat OR dog", "cat OR dog"),
        ("cat) dog", "cat dog"),
        ("OR cat OR OR dog OR", "cat OR dog"),
        ("cat AND", "cat"),
        ("cat - dog -", "cat dog"),
        ("cat OR ? dog", "cat OR dog"),
        ("print()", "print"),
        ("OR", "or"),
        ("NOT NOT cat", "cat"),
        ("SITE: a.test", "site:a.test"),
        ("intitle:(cat dog)", "intitle:cat intitle:dog"),
        ("b a OR c a", "a (c OR a) b"),
    ],
)
def test_a_slip_is_read_as_it_was_meant(typed, meant):
    assert parse(typed, 16) == parse(meant, 16)


PIECES = [
    *'"()-*: \n\0\ud800',
    "OR ",
    "AND ",
    "NOT ",
    "cat",
    "the",
    "猫",
    "site:",
    "intitle:",
    "inurl:",
    "lang:",
    "a.b",
    "_",
    "\u0640",  # it folds to nothing
]


@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=14).map("".join), st.booleans())
def test_whatever_is_typed_gets_an_answer(engine, query, loose):
    found = engine.search(query, match="any" if loose else "all", explain=True, limit=100)
    assert (
        len(found.results)
        == found.total
        == sum(engine.facets(query, match="any" if loose else "all").sites.values())
    )
    assert len(engine.suggest(query)) <= 8
    assert engine.search(query, prefix=True, match="auto").query == found.query
    assert engine.lookup(query).total == len(engine.lookup(query).results)


def test_any_needs_one_word_and_keeps_exclusions(engine):
    assert engine.search("black fish zebra").total == 0
    assert sorted(names(engine.search("black fish zebra -dog", match="any"))) == ["cat", "fish"]
    assert names(engine.search("小教程铁路", match="any")) == ["cjk"]
    assert names(engine.search("lapidary.zebra", match="any")) == ["dots"]


def test_noise_words_are_named(engine):
    assert engine.search("the soup of").notices == [
        "Common words are not required: of, the. Put a word in quotes to require it."
    ]
    assert engine.search("the").notices == []


def test_a_query_without_words_says_so(engine):
    assert engine.search("?! ()").notices == ["The query has no words to search for."]


def test_lookup_excludes_words_in_brackets(engine):
    assert names(engine.lookup("cat (dog fish)")) == ["cat"]


def test_limits_are_refused(engine):
    assert engine.search("(" * 16 + "fish").total == engine.search("fish " * 409).total == 1
    for query, options, message in [
        ("a" * 2049, {}, "limit is 2,048"),
        ("(" * 17 + "cat", {}, "16 levels"),
        ("cat", {"page": 1001}, "first 10,000"),
        ("cat", {"limit": 0}, "1 or more"),
        ("cat", {"type": "video"}, "type"),
        ("cat", {"match": "some"}, "match"),
    ]:
        with pytest.raises(UsageError, match=message):
            engine.search(query, **options)


def test_a_word_that_only_addresses_have_is_never_offered(publish):
    pages = [
        {"url": "http://a.test/herons", "text": "egret heron"},
        {"url": "http://a.test/egret", "text": "stork"},
    ]
    engine = SearchEngine.open(publish(pages))
    assert engine.search("herns").suggestion == "heron"
    assert engine.suggest("eg") == ["egret"]
    assert engine.suggest("tes") == []
