"""Chooses among the dates that a page states."""

import re
from datetime import UTC, datetime, timedelta

from index_builder.dates import day_number, iso_date
from index_builder.records import Page
from scrapy_project.extraction.html.dates.bylines import shown_dates
from scrapy_project.extraction.html.dates.metadata import Dates, Kind, json_ld_dates, kind_of_meta, read_date
from scrapy_project.extraction.html.parsed_page import ParsedPage

# A day's archive has nothing after the date, or only a page number.
_IN_URL = re.compile(r"/((?:19|20)\d\d)[/-](\d\d?)[/-](\d\d?)[/_-](?!page/|index\.|feed\b)[^/?]")
_WIKI_OR_DOCS = re.compile(r"wiki|mkdocs|sphinx|docutils|confluence", re.IGNORECASE)
_UTC = "+00:00"
_JUST_NOW = timedelta(minutes=1)


def date_of(page: Page, parsed: ParsedPage, meta: dict[str, str], json_ld: list[str]) -> str:
    """When a post was published, or when a page that is kept up to date last changed."""
    stated = json_ld_dates(json_ld, page) if json_ld else {}
    for name, content in meta.items():
        if (kind := kind_of_meta(name)) and (date := read_date(content, page.lang)):
            stated.setdefault(kind, date)
    is_kept_up = _WIKI_OR_DOCS.search(meta.get("generator", ""))
    settled = "" if is_kept_up else stated.get(Kind.PUBLISHED, "")
    if settled and not (settled.endswith(_UTC) or _is_now(settled)):
        return settled
    shown = shown_dates(parsed, page, only_byline=bool(settled))
    in_url = _IN_URL.search(page.url)
    if not (stated or shown or in_url):
        return ""
    visible = shown.get(Kind.PUBLISHED) or shown.get(Kind.UNLABELLED)
    published = [
        _in_local_time(stated.get(Kind.PUBLISHED), visible),
        shown.get(Kind.PUBLISHED),
        _in_local_time(stated.get(Kind.UNLABELLED), visible),
        _unless_later(shown, in_url and iso_date("-".join(in_url.groups()))),
    ]
    modified = [_in_local_time(stated.get(Kind.MODIFIED), shown.get(Kind.MODIFIED)), shown.get(Kind.MODIFIED)]
    dates = modified + published if is_kept_up else published + modified
    dates += stated.get(Kind.CREATED), shown.get(Kind.CREATED)
    return next((date for date in dates if date and not _is_now(date)), "")


def _unless_later(shown: Dates, in_url: str | None) -> str | None:
    """The byline's date, unless the URL shows that it is that of a later change."""
    byline = shown.get(Kind.UNLABELLED)
    return byline if byline and (not in_url or byline.startswith(in_url)) else in_url


def _in_local_time(stated: str | None, shown: str | None) -> str | None:
    """Metadata is often in UTC, where it may be a day earlier or later than the page shows."""
    is_shifted = stated and shown and abs(day_number(stated) - day_number(shown)) == 1
    return shown if is_shifted and stated and stated.endswith(_UTC) else stated


def _is_now(date: str) -> bool:
    """A template that fills in the present time states nothing. Without an offset, any zone's time counts."""
    moment = datetime.fromisoformat(date)
    age = abs(datetime.now(UTC) - (moment if moment.tzinfo else moment.replace(tzinfo=UTC)))
    if moment.tzinfo or "T" not in date or age > timedelta(hours=15):
        return "T" in date and age < _JUST_NOW
    return (age + _JUST_NOW) % timedelta(hours=1) < 2 * _JUST_NOW
