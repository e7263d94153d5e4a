"""A page's date: ISO 8601 in its record, and a day's number in the index."""

import re
from datetime import UTC, date, datetime, timedelta
from email.utils import parsedate_to_datetime

_DAY_ZERO = date(1900, 1, 1)
_LAST_DAY = _DAY_ZERO + timedelta(2**16 - 1)
# What a clock that was never set shows, on old Macs, on Unix to either side of Greenwich, and in ZIP files.
_UNSET = {date(1904, 1, 1), date(1969, 12, 31), date(1970, 1, 1), date(1980, 1, 1)}
_YEAR_FIRST = re.compile(
    r"""(?:D:)?(?P<year>\d{4})
    (?:([-/.:])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d) | (?P<packed>\d{4})(?=(?:\d{4}|\d{6})?(?!\d)))
    (?:[T\ ]?(?P<hour>\d\d):?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:[.,]\d+)?)?
       \ ?(?P<zone>[+-]\d\d(?:[:']?\d\d)?|Z|(?:UTC|GMT)(?![+-]))?(?P<half>[AP]M)?)?""",
    re.VERBOSE | re.ASCII | re.IGNORECASE,
)
# Unix time since 1985, in seconds or down to nanoseconds.
_TIMESTAMP = re.compile(r"([5-9]\d{8}|[12]\d{9})(?:\d{3}){0,3}(?:\.\d+)?", re.ASCII)


def iso_date(text: str) -> str:
    """A date as programs write it (ISO 8601, RFC 822, PDF's `D:2026…`, Unix time) in ISO 8601, or else "".

    It has a time of day, and an offset, only if the text has.
    """
    try:
        moment = _parse(text.strip())
    except (ValueError, OverflowError):
        return ""
    day = moment.date() if isinstance(moment, datetime) else moment
    return moment.isoformat() if _DAY_ZERO < day <= _LAST_DAY and day not in _UNSET else ""


def day_number(iso: str) -> int:
    """Days since 1900-01-01, which fit in 16 bits, for a result of `iso_date`. 0 if there is no date."""
    return (date.fromisoformat(iso[:10]) - _DAY_ZERO).days if iso else 0


def _parse(text: str) -> date:
    if timestamp := _TIMESTAMP.fullmatch(text):
        return datetime.fromtimestamp(int(timestamp[1]), UTC)
    if not (found := _YEAR_FIRST.match(text)):
        return parsedate_to_datetime(text) if ":" in text else parsedate_to_datetime(f"{text} 0:00").date()
    month, day = divmod(int(found["packed"]), 100) if found["packed"] else (found["month"], found["day"])
    stated = date(int(found["year"]), int(month), int(day))
    if not found["hour"] or found["half"]:
        return stated
    zone = (found["zone"] or "").replace("'", ":")
    time = f"{found['hour']}:{found['minute']}:{found['second'] or '00'}{'Z' if zone.isalpha() else zone}"
    try:
        return datetime.fromisoformat(f"{stated}T{time}")
    except ValueError:  # such as 24:00
        return stated
