from datetime import date, timedelta
from pathlib import Path

import pytest

from frontend.operations import searches
from frontend.operations.searches import DayCount, QueryCount, Tally, add_counts, summary
from index_builder.collection import Collection
from tests.commands import exported, on_disk, orbweb


@pytest.fixture
def log(publish, monkeypatch):
    """Adds tallies to the log, as if it were some days ago."""
    publish([{"url": "https://a.test/", "text": "heron"}], urls="banned.test", words="turnip")

    def log(tallies, days_ago=0):
        class Then(date):
            today = staticmethod(lambda: date.today() - timedelta(days_ago))

        with monkeypatch.context() as patch:
            patch.setattr(searches, "date", Then)
            add_counts(Collection(), Collection().load_blacklists(), tallies)

    return log


def queries():
    return [row["query"] for row in exported("searches")]


def test_counts_add_up_by_day_whatever_the_case_and_spacing(log):
    assert exported("searches") == []
    log({"hols": Tally(3, 0, 0), "lunch": Tally(1, 6, 0)}, days_ago=2)
    log(
        {
            "Hols ": Tally(1, 4, 4),
            " hols": Tally(1, 7, 5, 1),
            "Frog  OR Toad": Tally(1, 2, 2),
            " ": Tally(1, 0),
        }
    )
    log({"hols": Tally(opened=7), "never searched": Tally(opened=1)})
    today, then = str(date.today()), str(date.today() - timedelta(2))
    assert [tuple(row.values()) for row in exported("searches")] == [
        (today, "hols", 2, 7, 5, 2),
        (today, "frog OR toad", 1, 2, 2, 0),
        (then, "hols", 3, 0, 0, 0),
        (then, "lunch", 1, 6, 0, 0),
    ]
    found = summary(Collection(), Collection().load_blacklists(), days=7, most=1)
    assert (found.top, found.failed) == ([QueryCount("hols", 5, 7, 5, 2)], [QueryCount("lunch", 1, 6, 0, 0)])
    assert (len(found.days), found.days[-3], found.days[-1]) == (
        7,
        DayCount(then, 4, 4),
        DayCount(today, 3, 0, 2),
    )


def test_what_is_blocked_or_old_is_gone_from_the_disk(log):
    log({"ancient": Tally(1, 0)}, days_ago=90)
    log({"elderly": Tally(1, 0)}, days_ago=89)
    assert on_disk("ancient")
    typed = ["soggy Turnips", "site:banned.test frog", "https://www.banned.test/x", "red parsnip", "a.test"]
    log(dict.fromkeys(typed, Tally(1, 0)))
    assert queries() == ["a.test", "red parsnip", "elderly"]
    orbweb("block --word parsnip")
    assert queries() == ["a.test", "elderly"]
    assert [text for text in ("ancient", "turnip", "banned.test", "parsnip") if on_disk(text)] == []


def test_a_full_day_keeps_its_commonest_queries(log, monkeypatch):
    monkeypatch.setattr(searches, "QUERIES_A_DAY", 3)
    log({"old": Tally(1, 0)}, days_ago=1)
    log({f"q{count}": Tally(count, 0) for count in range(1, 10)})
    assert queries() == ["q9", "q8", "q7", "old"]


def test_a_query_cannot_start_a_formula_and_a_damaged_log_is_named(log):
    log({"=1+1": Tally(1, 0)})
    assert '"\'=1+1"' in orbweb("export searches --csv")
    Path("output/admin/searches.sqlite").write_text("not a database" * 100)
    assert "searches.sqlite: file is not a database. Restore it" in orbweb("export searches", status=1)
