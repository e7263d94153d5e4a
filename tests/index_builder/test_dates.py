import json

import pytest

from index_builder.dates import day_number, iso_date
from index_builder.records import Alternate, decode_page


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" 2026-03-09 ", "2026-03-09"),
        ("2026/3/9", "2026-03-09"),
        ("20260309", "2026-03-09"),
        ("202603091430", "2026-03-09T14:30:00"),
        ("2026-03-09T14:30:05.123Z", "2026-03-09T14:30:05+00:00"),
        ("2026-03-09 14:30:05 -0500", "2026-03-09T14:30:05-05:00"),
        ("2026-03-09T24:00:00", "2026-03-09"),
        ("2026-03-09 02:30 PM", "2026-03-09"),
        ("D:20260309143005+01'00'", "2026-03-09T14:30:05+01:00"),
        ("D:20260309143005Z00'00'", "2026-03-09T14:30:05+00:00"),
        ("Mon, 09 Mar 2026 14:30:05 GMT", "2026-03-09T14:30:05+00:00"),
        ("March 9, 2026", "2026-03-09"),
        ("1773066605", "2026-03-09T14:30:05+00:00"),
        *((junk, "") for junk in ("", "soon", "2026", "2026-02-30", "0001-01-01T00:00:00Z", "9999-12-31")),
        *((junk, "") for junk in ("1970-01-01T01:00:00+01:00", "D:16010101000000", "03/04/2026", "1:2:3")),
    ],
)
def test_dates_are_normalized_once_and_for_all(text, expected):
    assert iso_date(text) == iso_date(expected) == expected


def test_days_are_counted_where_the_page_was_written():
    assert list(map(day_number, ["", "1900-01-02", "1900-01-02T23:30:00-08:00"])) == [0, 1, 1]


def imported(**fields):
    return decode_page(json.dumps({"url": "http://school.test/", "text": "", **fields}).encode())


@pytest.mark.parametrize(
    "date",
    [
        *("2026-03-09 14:30", 20260309, 1773066605, 1773066605.25, 1773066605000, [2026, 3, 9]),
        *(["2026-03-09T14:30:05Z"], {"$date": {"$numberLong": "1773066605000"}}),
        *({"_nanoseconds": 0, "_seconds": 1773066605}, {"year": 2026, "month": 3, "day": 9}),
    ],
)
def test_an_imported_date_may_be_of_any_type(date):
    assert imported(date=date).date[:10] == "2026-03-09"


@pytest.mark.parametrize("odd", [None, True, 0, -1, 1e300, "last week", {}, ["a"], [[1]]])
def test_an_odd_value_in_a_field_that_was_once_unknown_is_ignored(odd):
    page = imported(date=odd, alternates=odd, no_snippet=odd)
    assert (page.date, page.alternates, page.no_snippet) == ("", [], [])


def test_an_odd_date_costs_no_other_field():
    page = imported(date=7, alternates=[{"url": "http://school.test/de", "lang": "de"}], no_snippet=[[0, 1]])
    assert (page.alternates, page.no_snippet) == ([Alternate("http://school.test/de", "de")], [(0, 1)])
