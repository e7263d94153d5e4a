import pytest

from frontend import SearchEngine
from index_builder.errors import UsageError


def post(name, date, title="Note", text="A lantern", **fields):
    return {"url": f"https://a.test/{name}", "title": title, "text": text, "date": date, **fields}


def names(engine, query, **options):
    return [hit.url.rpartition("/")[2] for hit in engine.search(query, **options).results]


@pytest.fixture
def engine(publish):
    dates = {
        "none": "",
        "a": "2024-12-31",
        "b": "2025-01-01T08:00",
        "c": "2025-01-01T09:30",
        "d": "2025-03-15",
    }
    return SearchEngine.open(
        publish([post(name, date, text=f"A lantern {name}") for name, date in dates.items()])
    )


def test_sorting_puts_the_undated_last(engine):
    assert names(engine, "lantern", sort="date") == ["d", "c", "b", "a", "none"]
    assert names(engine, "lantern", sort="oldest") == ["a", "b", "c", "d", "none"]
    assert [hit.date for hit in engine.search("lantern", sort="date").results[2:]] == [
        "2025-01-01",
        "2024-12-31",
        None,
    ]


def test_after_includes_its_first_day_and_before_does_not(engine):
    for query, expected in {
        "after:2025": "bcd",
        "before:2025": "a",
        "After:2025/3": "d",
        "after:2025-01-01 before: 2025-03-15": "bc",
        "after:20250316": "",
        "after:0001 before:9999": "abcd",
    }.items():
        assert "".join(names(engine, f"lantern {query}", sort="oldest")) == expected
    assert engine.suggest("lantern after:20 lan") == []


@pytest.mark.parametrize("typed", ["after:yesterday", "before:2025-02-30", "after:03/04/2025"])
def test_a_bad_date_is_named(engine, typed):
    with pytest.raises(UsageError, match="is not a date"):
        engine.search(f"lantern {typed}")


def test_the_newest_of_a_long_series_is_first_and_its_score_adds_up(publish):
    posts = [
        post(
            year,
            f"{year}-06-01",
            f"Sports day {year}",
            "Sports day was fun. " + "Then more. " * (year - 1980),
        )
        for year in range(1990, 2027)
    ]
    engine = SearchEngine.open(publish(posts))
    assert names(engine, "sports day", limit=3) == ["2026", "2025", "2024"]
    hits = engine.search("sports day", limit=40, explain=True).results
    assert hits[0].explanation["date"] > 0
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    for hit in hits:
        assert hit.explanation["links"] == 0
        assert sum(hit.explanation.values()) == pytest.approx(hit.score, abs=0.002)


@pytest.mark.parametrize("date", ["2015-01-01", ""])
def test_a_standing_page_keeps_its_place(publish, date):
    pages = [
        post("sale", "2026-01-01", "Uniform sale", "Uniform is sold"),
        post("rules", date, "Uniform", "Uniform is worn"),
    ]
    assert names(SearchEngine.open(publish(pages)), "uniform") == ["rules", "sale"]
