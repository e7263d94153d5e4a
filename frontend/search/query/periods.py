"""Dates as people type them for `after:` and `before:`, and as they read them."""

import re
from contextlib import suppress
from datetime import date, timedelta

from frontend.i18n import N_, QueryError

_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?|(\d\d)(\d\d))?")


class BadDateError(QueryError):
    pass


def written_day(iso: str) -> str:
    return f"{date.fromisoformat(iso):%-d %B %Y}"


def days_ago(days: int) -> str:
    today = date.today()
    return (today - timedelta(min(days, today.toordinal() - 1))).isoformat()


def first_day(name: str, typed: str) -> str:
    """The day in ISO 8601. A year or a month stands for its first day, as it does for Google."""
    if found := _DATE.fullmatch(typed):
        year, month, day, *_ = [*map(int, filter(None, found.groups())), 1, 1]
        with suppress(ValueError):
            return date(year, month, day).isoformat()
    message = N_(
        "What follows %(name)s: is not a date. Write the year first, as in "
        "%(name)s:2026, %(name)s:2026-03 or %(name)s:2026-03-15. To search for such text, put it in quotes."
    )
    raise BadDateError(message, name=name)
