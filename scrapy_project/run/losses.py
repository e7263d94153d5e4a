"""What a refresh would cost the collection, and whether that is too much to publish unasked."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from index_builder.collection.journal import Outcome, Traits, Visit, read_visits
from index_builder.rules import Blacklists
from scrapy_project.run.previous import PreviousCrawl

_HANDFUL = 5  # this few pages may be withdrawn even from the smallest site


class Losses(NamedTuple):
    gone: int
    objection: str  # empty if the refresh may be published


def assess(draft: Path, previous: PreviousCrawl, stored: set[str], blacklists: Blacklists) -> Losses:
    before, gone = (
        previous.pages,
        {old.page_url for old in previous.stored_visits() if old.page_url not in stored},
    )
    excused = sum(blacklists.urls.match(url) is not None for url in gone)
    withdrawn = 0
    lookalikes: Counter[object] = Counter()
    for visit in read_visits(draft):
        if visit.change in ("added", "changed") and visit.traits:
            lookalikes.update(_marks(visit.traits, previous.visit(visit.page_url)))
        withdrawn += visit.page_url in gone and _is_withdrawn(visit)
    sign_ins = lookalikes.pop("sign-in", 0)
    turned = max(sign_ins, *(count for count in lookalikes.values() if count > 1), 0)
    wanted = before - excused - (withdrawn if withdrawn < _HANDFUL else 0)
    if 2 * (len(stored) - turned) >= wanted:
        return Losses(len(gone), "")
    if sign_ins and sign_ins == turned:
        objection = "the site now answers with a sign-in form"
    elif turned > len(gone):
        objection = f"{turned:,} of its {before:,} pages have turned into one and the same page"
    else:
        objection = f"it would lose {len(gone):,} of the {before:,} pages"
    return Losses(len(gone), objection)


def _marks(traits: Traits, old: Visit | None) -> list[object]:
    """What a new or changed page would share with others, had all become one error page or sign-in form."""
    was = old.traits if old else None
    marks: list[object] = [("content", traits.content)] if not was or was.content != traits.content else []
    if was and was.title != traits.title:
        marks.append(("title", traits.title))
    if traits.sign_in_form and not (was and was.sign_in_form):
        marks.append("sign-in")
    return marks


def _is_withdrawn(visit: Visit) -> bool:
    return visit.status in (404, 410) or visit.outcome in (Outcome.NOINDEX, Outcome.ROBOTS)
