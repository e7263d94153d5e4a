"""Lists the files that a crawl fetched, but whose text it could not read."""

from pathlib import Path

import msgspec

from index_builder.collection.journal import OUTCOME_PHRASES, Outcome, Visit, read_visits
from index_builder.rules import UrlRules
from index_builder.wording import counted


class UnreadFile(msgspec.Struct):
    url: str
    cause: str
    linked_from: str  # empty for a seed


def unread_files(generation: Path, blocked: UrlRules) -> list[UnreadFile]:
    return [
        UnreadFile(visit.page_url, cause, "" if blocked.match(visit.parent) else visit.parent)
        for visit in read_visits(generation)
        if (cause := _cause(visit)) and not (blocked.match(visit.url) or blocked.match(visit.page_url))
    ]


def _cause(visit: Visit) -> str:
    if visit.outcome in (Outcome.UNREADABLE, Outcome.TOO_LARGE):
        return OUTCOME_PHRASES[visit.outcome] + f": {visit.detail}" * bool(visit.detail)
    if visit.outcome is not Outcome.STORED or not visit.traits:
        return ""
    if visit.traits.unread_scans:
        return f"has {counted(visit.traits.unread_scans, 'scanned page')} with no text"
    return "is empty without JavaScript" * visit.traits.needs_javascript
