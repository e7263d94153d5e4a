"""Dates as people write them, with CLDR's names for months and weekdays in each language."""

import re
from functools import lru_cache
from typing import NamedTuple

from babel import Locale, UnknownLocaleError

from index_builder.dates import iso_date

_COMMON_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl")  # a theme's may not be the page's
_WORD, _YEAR = r"[^\s\d,./|()-]{3,15}", r"(?:19|20)\d\d"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°)?"
_DAY_NUMBER = re.compile(r"\d(?<!\d\d)\d?(?!\d)")
_FORMS = [
    re.compile(rf"(?<!\d)(?<!\d[./-]){form}(?!\d|[./]\d)", re.IGNORECASE)
    for form in (
        rf"(?P<year>{_YEAR}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)[日일]?",
        rf"(?P<day>\d\d?)(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<year>{_YEAR})",
        rf"{_DAY}[.,]?[ /-]?(?:de |d['\u2019]|of )?(?P<name>{_WORD})\.?,?[ /-](?:del? )?(?P<year>{_YEAR})(?: [гr]\.)?",
        rf"(?P<name>{_WORD})\.? {_DAY}(?:, ?| )(?P<year>{_YEAR})",
        rf"(?P<year>{_YEAR})\.? (?P<name>{_WORD})\.? {_DAY}\.?",
        r"(?P<day>\d\d)(?P<mark>[/.])(?P<month>\d\d)(?P=mark)(?P<year>\d\d)",
    )
]


class Written(NamedTuple):
    date: str
    before: str  # without the weekday
    after: str


def find_date(text: str, language: str) -> Written | None:
    """The first date in the text."""
    if not _DAY_NUMBER.search(text):
        return None
    matches = sorted(filter(None, (form.search(text) for form in _FORMS)), key=re.Match.start)
    for found in matches:
        if date := _read(found.groupdict(), language):
            before = text[: found.start()].rstrip()
            rest, _, last = before.removesuffix(" den").rstrip(",.").rpartition(" ")
            is_weekday = last and any(last.lower() in _names(code)[1] for code in (language, "en"))
            return Written(date, rest if is_weekday else before, text[found.end() :])
    return None


def _read(parts: dict[str, str], language: str) -> str:
    day, year = int(parts["day"]), parts["year"].rjust(4, "_").replace("__", "20")
    if name := parts.get("name", "").lower():
        months = (_names(code)[0].get(name) for code in (language, *_COMMON_LANGUAGES))
        month = next(filter(None, months), 0)
    else:
        month = int(parts["month"])
        is_american = parts.get("mark") in ("/", "-") and language.lower() in ("en", "en-us", "")
        if "mark" in parts and (month > 12 or (is_american and day <= 12)):
            day, month = month, day
    return iso_date(f"{year}-{month}-{day}")


@lru_cache(maxsize=64)
def _names(language: str) -> tuple[dict[str, int], set[str]]:
    """The number of each month by its names, and the names of the weekdays."""
    try:
        locale = Locale.parse(language.partition("-")[0] or "en")
    except (ValueError, UnknownLocaleError):
        return {}, set()
    forms = [(context, width) for context in ("format", "stand-alone") for width in ("wide", "abbreviated")]
    months = {
        name.lower().removeprefix("de ").removeprefix("d\u2019").rstrip("."): number
        for context, width in forms
        for number, name in locale.months[context][width].items()
    }
    days = {
        name.lower().rstrip(".") for context, width in forms for name in locale.days[context][width].values()
    }
    return {name[:size]: number for name, number in months.items() for size in (3, 4)} | months, days
