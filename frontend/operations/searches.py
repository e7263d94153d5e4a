"""The search log: for each day and query, how often it was searched for, and nothing about who or when."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, timedelta
from functools import cache

import msgspec

from frontend.operations.database import admin_folder, transaction
from index_builder.collection import Collection
from index_builder.rules import Blacklists

KEPT_DAYS = 90
QUERIES_A_DAY = 2_000  # beyond this, a day's rarest are dropped
LONGEST_QUERY = 120  # characters

# Without a row ID, the rows do not tell in which order the queries came.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS counts (
    day TEXT, query TEXT, searches INTEGER, results INTEGER, full_matches INTEGER, opened INTEGER,
    PRIMARY KEY (day, query)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS filtered_by (blacklists_version TEXT);
"""
_ADD = """
INSERT INTO counts VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
    searches = searches + excluded.searches,
    results = coalesce(excluded.results, results),
    full_matches = coalesce(excluded.full_matches, full_matches),
    opened = opened + excluded.opened
"""
_DROP_RAREST = """
DELETE FROM counts WHERE day = :day AND query IN (
    SELECT query FROM counts WHERE day = :day ORDER BY searches DESC LIMIT -1 OFFSET :kept
)
"""
# Beside a lone max(), SQLite takes the other columns from the same row, which is the latest day's.
_TOTALS = """
SELECT query, total, results, full_matches, total_opened FROM (
    SELECT query, sum(searches) AS total, results, full_matches, sum(min(opened, searches)) AS total_opened, max(day)
    FROM counts WHERE day >= ? AND searches > 0 GROUP BY query
) ORDER BY total DESC, query
"""
_DAYS = """
SELECT day, sum(searches), sum(max(searches - opened, 0) * (full_matches = 0)), sum(min(opened, searches))
FROM counts WHERE day >= ? AND searches > 0 GROUP BY day
"""


class Tally(msgspec.Struct, gc=False):
    """What has happened to one query since the log was last written."""

    searches: int = 0
    results: int | None = None  # how many its latest search listed
    full_matches: int | None = None  # those of them that had all its words
    opened: int = 0


class QueryCount(msgspec.Struct):
    query: str
    searches: int
    results: int
    full_matches: int
    opened: int  # the searches after which a result was opened


class DayCount(msgspec.Struct):
    day: str
    searches: int = 0
    failed: int = 0
    opened: int = 0


class SearchSummary(msgspec.Struct):
    days: list[DayCount]  # every day of the period, oldest first
    top: list[QueryCount]
    failed: list[QueryCount]  # no page had all their words, and most led to no result being opened


def add_counts(collection: Collection, rules: Blacklists, tallies: Mapping[str, Tally]) -> None:
    today = date.today().isoformat()
    rows = [
        (today, _normal_form(query), tally.searches, tally.results, tally.full_matches, tally.opened)
        for query, tally in tallies.items()
        if query.strip() and not _is_blocked(rules, query)
    ]
    with _open(collection, rules) as database:
        database.executemany(_ADD, rows)
        database.execute(_DROP_RAREST, {"day": today, "kept": QUERIES_A_DAY})


def summary(collection: Collection, rules: Blacklists, days: int, most: int) -> SearchSummary:
    period = [_days_ago(count) for count in reversed(range(days))]
    with _open(collection, rules) as database:
        by_day = {row[0]: DayCount(*row) for row in database.execute(_DAYS, period[:1])}
        queries = [QueryCount(*row) for row in database.execute(_TOTALS, period[:1])]
    failed = [each for each in queries if not each.full_matches and 2 * each.opened < each.searches]
    return SearchSummary([by_day.get(day, DayCount(day)) for day in period], queries[:most], failed[:most])


def daily_counts(collection: Collection, rules: Blacklists) -> list[dict[str, object]]:
    """The whole log, newest day first."""
    if not admin_folder(collection).exists():
        collection.current()  # raises if the folder is mistyped
        return []
    with _open(collection, rules) as database:
        database.row_factory = sqlite3.Row
        rows = database.execute(
            "SELECT day, query, searches, results, full_matches, min(opened, searches) AS opened "
            "FROM counts WHERE searches > 0 ORDER BY day DESC, searches DESC, query"
        )
        return list(map(dict, rows))


@contextmanager
def _open(collection: Collection, rules: Blacklists) -> Iterator[sqlite3.Connection]:
    """First deletes what has grown too old, or has been blocked since it was written."""
    version = (rules.urls.version + rules.words.version,)
    with transaction(collection, "searches", _SCHEMA) as database:
        database.execute("DELETE FROM counts WHERE day <= ?", [_days_ago(KEPT_DAYS)])
        if database.execute("SELECT * FROM filtered_by").fetchone() != version:
            database.create_function("is_blocked", 1, cache(lambda query: _is_blocked(rules, query)))
            database.execute("DELETE FROM counts WHERE is_blocked(query)")
            database.execute("DELETE FROM filtered_by")
            database.execute("INSERT INTO filtered_by VALUES (?)", version)
        yield database


def _is_blocked(rules: Blacklists, query: str) -> bool:
    addresses = (word.strip('"()-').removeprefix("site:") for word in query.split() if "." in word)
    return bool(rules.words.spans(query)) or any(map(rules.urls.match, addresses))


def _normal_form(query: str) -> str:
    return " ".join(word if word == "OR" else word.lower() for word in query.split())


def _days_ago(count: int) -> str:
    return (date.today() - timedelta(count)).isoformat()
