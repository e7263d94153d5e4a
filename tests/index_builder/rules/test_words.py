import pickle
import re
from random import Random

import pytest

from index_builder.records import Heading, Image, Link, Page
from index_builder.rules import words
from index_builder.rules.rule_list import version_of
from index_builder.text.analysis import words_of
from index_builder.text.folding import fold
from tests.spellings import respell_word


@pytest.mark.parametrize(
    ("entries", "text", "masked"),
    [
        ("hell\nsoggy turnip", "Hello, Soggy  Turnips", "Hello, ***"),
        ("heroin", "heroine heroines Heroin's heroins.", "heroine heroines *** ***."),
        (
            "hell",
            "hell-raiser hell_raiser /to/hell.html shell he'll",
            "***-raiser ***_raiser /to/***.html shell he'll",
        ),
        ("enfer", "l’Enfer «ENFER» enfer™", "l’*** «***» ***™"),
        ('"hell"', "hell hells hell's", "*** hells ***'s"),
        ("“hell”", "hell hells", "*** hells"),
        ("gamble\nbully\nstab", "gambled gambling bullies stabbing stable", "*** *** *** *** stable"),
        ("don", "Don, don't", "***, don't"),
        ("casino*", "Casinoland occasino", "*** occasino"),
        ("a$$\n@ss\nc#", "a a$$ ss @ss c c#", "a *** ss *** c ***"),
        ("strasse", "ﬁne Straße ﬁne", "ﬁne *** ﬁne"),
        ("café", "cafe\u0301 cafés CAFE cafeteria", "*** *** *** cafeteria"),
        ("ад", "В АД, адрес", "В ***, адрес"),
        ("бой", "бои\u0306 бои", "*** бои"),
        ("赌博\nhell", "网上赌博很hell坏 赌。博", "网上***很***坏 赌。博"),
        ("도박", "도박을 도바", "***을 도바"),
        ("カジ", "ｶｼﾞノ カシノ", "***ノ カシノ"),
        ("🍆", "a🍆b", "a***b"),
        ("soggy turnip", "a soggy\nturnip b\nc", "a ***\n b\nc"),
        (
            "soggy turnip",
            "soggy\0turnip soggy old turnip turnip soggy",
            "soggy\0turnip soggy old turnip turnip soggy",
        ),
        ("soggy turnip\nturnip soup\nturnip", "soggy turnip soup!", "***!"),
        ("@ss hats\n$ signs", "big @ss,  hats ss hats $ signs signs", "big *** ss hats *** signs"),
        ("天安 square", "天安square 安 square", "*** 安 square"),
        ("x-ray gun", "X ray guns", "***"),
        (
            "casino",
            "RoyalCasinoHotel casinoHotel myCASINO HTTPCasinos 777Casino x.bigCasino_y cAsInO",
            "Royal***Hotel ***Hotel my*** HTTP*** 777*** x.big***_y ***",
        ),
        ("casino\nass", "Occasino casino777 MYCASINO STRAßE SPAß", "Occasino casino777 MYCASINO STRAßE SPAß"),
        ("online casino", "é BestOnlineCasinoÉ BestOnlineCasinos", "é BestOnlineCasinoÉ Best***"),
        ("casino*", "猫BigCasinolandPark", "猫Big***Park"),
        (
            "casino\n赌博",
            "#\ufe0f\u20e3casino 1\ufe0f\u20e3casino 赌\U000e0100博",
            "#\ufe0f\u20e3*** 1\ufe0f\u20e3*** ***",
        ),
        ("hell", "\ud800hell", "\ud800***"),
    ],
)
def test_masking(load, entries, text, masked):
    lists = load(words=entries)
    assert lists.problems == []
    assert lists.words.mask(text) == masked
    assert lists.words.mask(masked) == masked


@pytest.mark.parametrize("entry", ["one, two", "one\ttwo", "one;2", '"one","two"', "*hell*", "---", '""'])
def test_a_line_that_is_not_understood_is_reported(load, entry):
    lists = load(words=f"hell\n{entry}")
    assert len(lists.words) == 1
    assert [", line 2: skipped" in problem for problem in lists.problems] == [True]


def test_every_spelling_is_masked_and_nothing_around_it(load):
    rules, random = load(words="zorblax\nsoggy turnip").words, Random(2)
    fillers = [
        "Straße",
        "ﬁ",
        "猫",
        "é",
        "e\u0301",
        "İ",
        "plain",
        "한",
        "\u1112\u1161\u11ab",
        "¼",
        "😀",
        "ж" * 70,
        "я " * 9,
    ]
    for _ in range(500):
        before, after = ("".join(random.choices(fillers, k=random.randint(0, 12))) for _ in range(2))
        left, right = random.choices([" ", "\n", "—", "(", "“", "\u00a0", "/", "\u200b"], k=2)
        word = respell_word(random.choice(["zorblax", "soggy turnip"]), random)
        assert rules.mask(f"{before}{left}{word}{right}{after}") == f"{before}{left}***{right}{after}"
        for near in (
            f"o{word}".lower(),
            respell_word("zorblaxe", random).lower() + "r",
            respell_word("soggy parsnip", random),
        ):
            assert rules.spans(f"{before} {near} {after}") == []


def test_the_matcher_agrees_with_one_plain_pattern_for_each_entry(load):
    random = Random(3)

    def word():
        return "".join(random.choices("kfs", k=random.randint(1, 3)))

    for _ in range(100):
        entries = [" ".join(word() for _ in range(random.randint(1, 3))) for _ in range(4)]
        text = "".join(word() + random.choice([" ", " ", ", ", "ed ", "\n"]) for _ in range(40))
        patterns = [r"(?=\b(" + entry.replace(" ", r"\W+") + r"(?:s|es|ed|ing)?)\b)" for entry in entries]
        expected = {
            at for pattern in patterns for found in re.finditer(pattern, text) for at in range(*found.span(1))
        }
        spans = load(words="\n".join(entries)).words.spans(text)
        assert {at for span in spans for at in range(*span)} == expected


def test_no_word_that_the_analyzer_finds_outlasts_masking(load, monkeypatch):
    monkeypatch.setattr(words, "_WINDOW", 40)
    rules, random = load(words="hell").words, Random(4)
    pieces = [*"aZ7_.-+#é猫ก😀 \n\u00ad\u0301", "❤\ufe0f", "XY", "hell", "Hell", "HELL", "’s", "Shell"]
    for _ in range(1500):
        text = "".join(random.choices(pieces, k=random.choice([3, 8, 200])))
        assert "hell" not in map(fold, words_of(rules.mask(text))), text
    text = "a shell, HelloShell " * 100
    assert rules.mask(text) is text


def test_pages_that_an_earlier_matcher_passed_are_not_taken_for_masked(load):
    lists = load(words="hell")
    assert lists.words.version != version_of([found for found in lists.lists if found.kind == "words"])


def make_page(word, image="http://a.test/hell.png"):
    return Page(
        url="http://a.test/hell",
        title=f"{word} title",
        description=word,
        text=f"{word}\nsoggy",
        headings=[Heading(word, 1, 0)],
        links=[Link("http://bad.test/hell", f"to {word}", 1, nofollow=True)],
        images=[Image(image, word, 1)],
        masked=word == "***",
    )


def test_a_page_is_masked_in_every_text_field_but_not_in_its_addresses(load):
    lists = pickle.loads(pickle.dumps(load("bad.test", "hell")))
    assert lists.filter_page(make_page("Hell")) == make_page("***")


def test_an_untouched_page_is_the_same_object(load):
    page = make_page("turnip")
    assert load("bad.test", "hell\nsoggy turnip").filter_page(page) is page


def test_blocked_pages_and_images_are_dropped(load):
    assert load("a.test/hell").filter_page(make_page("x")) is None
    filtered = load("bad.test").filter_page(make_page("x", "http://bad.test/a.png"))
    assert (filtered.images, filtered.masked) == ([], True)


def test_a_null_character_hides_no_entry(load):
    page = Page(url="u", title="a", text="soggy\0turnip\0")
    filtered = load(words="soggy turnip").filter_page(page)
    assert (filtered.title, filtered.text) == ("a", "*** ")
