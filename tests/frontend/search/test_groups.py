"""Near copies, versions and translations are one result; pages that only look alike are not."""

import random

import pytest

from frontend import SearchEngine
from tests.publishing import publish_pages

HOST = "https://a.test"
PROSE = "Bring boots and a warm coat, since the field is muddy and the wind blows hard all afternoon. " * 3
OTHER = "Quite unrelated matters: invoices, refunds, receipts, ledgers, audits plus boots."


def page(path, text=PROSE, title="Guide", **fields):
    return {"url": HOST + path, "title": title, "text": text, **fields}


def paths(engine, query, **options):
    return [hit.url.removeprefix(HOST) for hit in engine.search(query, limit=100, **options).results]


def named(*targets):
    return [{"url": HOST + target} for target in targets]


ONE = {  # the last page of each is the one to show
    "a footer's timing": [
        page(f"/t{n}", f"{PROSE}\nMade in 0.0{n} s", canonical=HOST + "/t3") for n in (1, 2, 3)
    ],
    "a print view": [page("/a/print", PROSE + "Print", "Printing", canonical=HOST + "/a"), page("/a")],
    "a wiki's redirect": [
        page("/w?title=Old&redirect=no", "Redirect to boots", "Old", links=named("/wiki/Old")),
        page(
            "/wiki/Old",
            f"From Old\n{PROSE}",
            canonical=HOST + "/wiki/New",
            links=named("/w?title=Old&redirect=no"),
        ),
        page("/wiki/New"),
    ],
    "a page's source": [page("/_sources/a.rst.txt", f"Guide\n=====\n{PROSE}", "a.rst"), page("/a.html")],
    "a rewritten version": [page("/v1/a", OTHER), page("/v2/a")],
    "10 after 9": [page(f"/docs/{n}/a", f"{PROSE} {n}") for n in (8, 9, 10)],
    "a release before its candidate": [page(f"/{n}/a", PROSE + n) for n in ("dev", "2.0rc1", "1.9", "1.10")],
    "stable": [page(f"/{n}/a", PROSE + n) for n in ("3.1", "latest", "stable")],
    "no folder for the current version": [page("/docs/1.0/a", PROSE + "old"), page("/docs/a")],
    "identical versions": [page("/v1/a"), page("/v2/a")],
    "parallel paths": [page("/de/a", "Boote boots", "Hilfe", lang="de"), page("/a")],
    "a parameter": [page("/a?lang=de", "Boote boots", "Hilfe", lang="de"), page("/a")],
    "a file's ending": [page("/a.de.html", "Boote boots", "Hilfe", lang="de"), page("/a.html")],
    "hreflang": [
        page("/de/stiefel", "Boote boots", "Hilfe", lang="de", alternates=named("/a")),
        page("/a", alternates=named("/de/stiefel")),
    ],
}
APART = {
    "yearly posts": [page(f"/{n}/06/day", f"{PROSE}\nOn {n % 30} June {n}") for n in (2024, 2025)],
    "sibling classes": [page(f"/api/{n}", f"{n}\n{PROSE}", n) for n in ("Int8", "Int16")],
    "home as canonical": [page("/"), *(page(f"/{n}", PROSE + n, canonical=HOST + "/") for n in "ab")],
    "a section as canonical": [page(f"/s/{n}", PROSE + n, canonical=HOST + "/s/") for n in "abcde"],
    "another text as canonical": [page("/a"), page("/b", OTHER, canonical=HOST + "/a")],
    "another text as Markdown": [page("/a.md", OTHER), page("/a.html")],
    "year groups": [page(f"/year/{n}/kit", f"{PROSE} {n}") for n in (7, 8)],
    "release notes": [page(f"/releases/{n}/", PROSE + n, n) for n in ("1.1", "1.2")],
    "a department": [page("/it/a", OTHER), page("/a")],
    "home pages as translations": [
        page("/de/", "Boote boots", "Start", lang="de"),
        *(page(f"/{n}", PROSE + n, n, alternates=named("/de/")) for n in "ab"),
    ],
}


@pytest.mark.parametrize("case", ONE)
def test_these_are_one_result_with_the_others_listed(publish, case):
    *others, shown = (each["url"] for each in ONE[case])
    found = SearchEngine.open(publish(ONE[case])).search("boots")
    assert (found.total, found.results[0].url) == (1, shown)
    assert sorted(other.url for other in found.results[0].alternates) == sorted(others)


def test_near_copies_need_no_canonical(publish):
    pages = [page(f"/t{n}", f"{PROSE}\nMade in 0.0{n} s") for n in range(3)]
    assert paths(SearchEngine.open(publish(pages)), "boots") == ["/t0"]


@pytest.mark.parametrize("case", APART)
def test_these_stay_apart(publish, case):
    assert SearchEngine.open(publish(APART[case])).search("boots").total == len(APART[case])


@pytest.fixture
def manual(publish):
    return publish(
        [
            *(page(f"/v{n}/same", "Identical boots", "Same") for n in (1, 2)),
            page("/v1/a", "Enable cors with the legacy flag"),
            page("/v2/a", "Enable cors"),
            page("/v1/de/a", "Alt: cors", "Hilfe", lang="de"),
            page("/v2/de/a", "Neu: cors", "Hilfe", lang="de"),
        ]
    )


def test_the_filter_the_words_and_the_language_choose(manual):
    engine = SearchEngine.open(manual)
    assert paths(engine, "cors") == paths(engine, "cors", lang="fr") == ["/v2/a"]
    assert paths(engine, "cors", lang="fr, en;q=0.5, de-AT;q=0.8") == ["/v2/de/a"]
    assert paths(engine, "cors site:a.test/v1", lang="de") == ["/v1/de/a"]
    assert paths(engine, "legacy", lang="de") == paths(engine, "cors legacy", match="any") == ["/v1/a"]
    assert paths(engine, "boots site:a.test/v1") == paths(engine, "boots -site:a.test/v2") == ["/v1/same"]
    assert paths(engine, "boots site:a.test/v2", snippets=False) == ["/v2/same"]
    assert [it.label for it in engine.search("cors").results[0].alternates] == ["v2, de", "v1, en", "v1, de"]
    assert engine.facets("cors").sites == {"a.test": 1}
    assert engine.standing(f"{HOST}/v1/a", "cors").rank == 1


def test_a_group_ranks_as_its_best_page_whichever_is_shown(publish):
    pages = [
        page("/b", "You may enable cors here", "Other"),
        page("/a", "Enable cors so", "Enable cors"),
        page("/de/a", "Setzen Sie cors auf an, mit dem Befehl enable", "Hilfe", lang="de"),
    ]
    engine = SearchEngine.open(publish(pages))
    assert paths(engine, "enable cors", lang="de") == ["/de/a", "/b"]
    hit = engine.search("enable cors", lang="de", explain=True).results[0]
    assert (hit.title, sum(hit.explanation.values())) == ("Hilfe", pytest.approx(hit.score, abs=0.002))


@pytest.mark.parametrize(("blocked", "left"), [("v1", "v2"), ("v2", "v1")])
def test_a_blocked_member_gives_way_and_is_never_named(manual, blocked, left):
    (manual.parent / "blacklists/urls.txt").write_text(f"a.test/{blocked}/")
    engine = SearchEngine.open(manual)
    assert sorted(paths(engine, "cors OR boots")) == [f"/{left}/a", f"/{left}/same"]
    shown = engine.search("cors OR boots"), engine.overview(), [*engine.words()], engine.inspect("boots")
    assert f"/{blocked}/" not in repr([*shown, engine.page(f"{HOST}/{left}/same").url])


def test_totals_and_paging_agree_with_counting_by_hand(tmp_path):
    rng, words = random.Random(1), ["ant", "bee", "cat", "dog", "eel", "fox"]
    texts = {(v, n): rng.sample(words, 3) for n in range(90) for v in (1, 2, 3) if rng.random() < 0.7}
    pages = [
        page(
            f"/v{v}/p{n}", " ".join([*text, f"w{n}x{v}"]), f"Page {n}", date=f"20{rng.randint(10, 25)}-01-01"
        )
        for (v, n), text in texts.items()
    ]
    engine = SearchEngine.open(publish_pages(tmp_path, pages))
    for word, sort in zip(words, ["relevance", "date"] * 3, strict=True):
        newest = {n: f"{HOST}/v{v}/p{n}" for (v, n), text in texts.items() if word in text}
        answers = [engine.search(word, page=number, limit=7, sort=sort) for number in range(1, 15)]
        assert {answer.total for answer in answers} == {len(newest)}
        assert sorted(hit.url for answer in answers for hit in answer.results) == sorted(newest.values())
