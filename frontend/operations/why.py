"""Finds out why a page is or is not in the index, or in a query's results."""

from typing import TYPE_CHECKING

import msgspec

from frontend.search.results import Hit, PageFacts, Standing
from index_builder.collection.journal import (
    JOURNAL,
    OUTCOME_PHRASES,
    REASON_PHRASES,
    RECORDS,
    Outcome,
    Reason,
    Trace,
    Visit,
    trace,
)
from index_builder.collection.manifest import checked
from index_builder.errors import UsageError
from index_builder.rules import url_key
from index_builder.typed_urls import spellings
from index_builder.wording import short_path

if TYPE_CHECKING:
    from frontend.search.engine import SearchEngine

_LIFTED = "That rule no longer applies: `orbweb crawl` takes the page in."
_REMEDIES = {  # a reason need not have one
    Reason.BLOCKED: _LIFTED,
    Reason.OUT_OF_SCOPE: "Add it with `orbweb crawl --add URL`, or crawl with a wider --scope.",
    Reason.TOO_DEEP: "Crawl with a greater --depth.",
    Reason.POOL_FULL: "Crawl with a greater X, or with X=0 for no limit.",
    Reason.PAST_Y: "It is past Y. Crawl with a greater Y, or with Y=0 for no limit.",
}


class Indexed(msgspec.Struct, tag=True):
    page: PageFacts
    visit: Visit | None  # None if the records did not come from a crawl
    is_copy: bool = False  # the URL that was asked about has the same content as this page
    is_redirect: bool = False  # or it redirects there


class NotIndexed(msgspec.Struct, tag=True):
    cause: str
    remedy: str = ""
    linked_from: str | None = None  # empty for a seed; None if it does not apply


class Ranked(msgspec.Struct):
    standing: Standing
    first: Hit | None  # the top hit, if the page is a lower one
    blocked: dict[str, str]  # the unmet parts of the query that are blocked words, each with its rule
    corrected: str | None = None  # the query that was searched in place of the typed one


def why(engine: "SearchEngine", typed: str) -> Indexed | NotIndexed:
    for name in (JOURNAL, RECORDS):
        checked(engine.generation, name)
    if rule := engine.blacklists.urls.match(typed):
        return NotIndexed(f"it is blocked by line {rule.line} of {short_path(rule.file)}: {rule.text}")
    if page := engine.facts(typed):
        return Indexed(page, _visit(engine, page.url), is_copy=url_key(typed) != url_key(page.url))
    if not (urls := spellings(typed)):
        raise UsageError(f"{typed!r} is not a URL. Write it like https://www.example.edu/page.")
    urls += [url.partition("#")[0] for url in urls if "#" in url]  # a route is fetched as its document
    found = next(filter(None, (trace(engine.generation, url) for url in urls)), None)
    if found is None:
        if not (engine.generation / JOURNAL).exists():
            return NotIndexed("the records that were indexed do not hold it.")
        return NotIndexed(
            "it was never linked to from a crawled page, and no sitemap that was read lists it.",
            "Link to it, or add it with `orbweb crawl --add URL`. `orbweb crawl --page URL` fetches a new page now.",
        )
    if not (found.visit and found.visit.outcome in (Outcome.STORED, Outcome.DUPLICATE)):
        return _not_stored(engine, found)
    url = found.visit.page_url
    if page := engine.facts(url):
        return Indexed(page, _visit(engine, page.url), is_redirect=True)
    if rule := engine.blacklists.urls.match(url):
        return NotIndexed(f"it leads to {url}, which is blocked by {short_path(str(rule))}")
    return NotIndexed(
        "it was stored, but a rule has since blocked it or a copy of it.",
        "If that rule is gone, `orbweb crawl` takes the page in again.",
    )


def rank(engine: "SearchEngine", url: str, query: str, match: str = "auto") -> Ranked:
    best = engine.search(query, match=match, limit=1, explain=True)
    standing = engine.standing(url, best.corrected or query, match=match)
    first = best.results[0] if (standing.rank or 0) > 1 else None
    rules = {part: engine.blacklists.words.match(part) for part in standing.unmet}
    blocked = {part: short_path(str(rule)) for part, rule in rules.items() if rule}
    return Ranked(standing, first, blocked, best.corrected)


def _visit(engine: "SearchEngine", url: str) -> Visit | None:
    return found.visit if (found := trace(engine.generation, url)) else None


def _not_stored(engine: "SearchEngine", found: Trace) -> NotIndexed:
    remedy = ""
    if visit := found.visit:
        cause, detail = OUTCOME_PHRASES[visit.outcome], visit.detail
        if visit.final_url:
            cause += f" (it redirects to {visit.final_url})"
        if visit.outcome is Outcome.BLOCKED and not engine.blacklists.urls.match(visit.page_url):
            remedy = _LIFTED
    else:
        link = found.left_out
        assert link
        cause, detail = f"the link was not followed ({REASON_PHRASES[link.reason]})", link.detail
        remedy = _REMEDIES.get(link.reason, "")
    linked_from = None if visit and visit.on_request and not found.parent else found.parent
    return NotIndexed(f"{cause}: {detail}" if detail else cause, remedy, linked_from)
