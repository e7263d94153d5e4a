"""`orbweb why`: one plain answer to "why isn't my page there?"."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
from ada_url import URL

from frontend.cli.opening import open_engine
from frontend.cli.options import QueryCommand, collection_options
from frontend.cli.search import explained
from frontend.cli.terminal import date_of, printable, say
from frontend.search.results import PageFacts, PageHit
from index_builder.collection import Collection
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
from index_builder.rules.addresses import INDEX_PAGES
from index_builder.wording import counted, short_path
from scrapy_project.urls import tidy

if TYPE_CHECKING:
    from frontend.search.engine import SearchEngine

_LIFTED = "That rule no longer applies: `orbweb crawl` takes the page in."
_REMEDIES = {
    Reason.BLOCKED: _LIFTED,
    Reason.OUT_OF_SCOPE: "Add it with `orbweb crawl --add URL`, or crawl with a wider --scope.",
    Reason.TOO_DEEP: "Crawl with a greater --depth.",
    Reason.POOL_FULL: "Crawl with a greater X, or with X=0 for no limit.",
    Reason.PAST_Y: "It is past Y. Crawl with a greater Y, or with Y=0 for no limit.",
}


@click.command(cls=QueryCommand)
@click.argument("url")
@click.argument("words", nargs=-1, metavar="[QUERY]")
@collection_options
def why(
    url: str, words: tuple[str, ...], output: Path | None, blacklists: Path | None, ignore: Path | None
) -> None:
    """Say why this page is or is not in the index, or in the results of QUERY."""
    url = printable(url).strip()
    engine = open_engine(Collection(output), blacklists, ignore)
    for name in (JOURNAL, RECORDS):
        checked(engine.generation, name)
    facts = _answer(engine, url)
    if facts and words:
        say(*_standing(engine, facts.url, printable(" ".join(words))))


def _answer(engine: "SearchEngine", url: str) -> PageFacts | None:
    """Print what became of the URL, and return the page that stands for it."""
    if rule := engine.blacklists.urls.match(url):
        say(f"Not indexed: it is blocked by line {rule.line} of {short_path(rule.file)}: {rule.text}")
        return None
    facts = engine.facts(url)
    spellings = [facts.url] if facts else _spellings(url)
    found = next(filter(None, (trace(engine.generation, spelling) for spelling in spellings)), None)
    visit = found.visit if found else None
    if facts:
        if url_key(url) != url_key(facts.url):
            say(f"It is a copy of {facts.url}, which results show in its place.")
        say(*_indexed(facts, visit))
        return facts
    if visit and visit.outcome in (Outcome.STORED, Outcome.DUPLICATE):
        if facts := engine.facts(visit.page_url):
            say(f"It leads to {facts.url}, which results show in its place.")
            return _answer(engine, facts.url)
        if rule := engine.blacklists.urls.match(visit.page_url):
            say(f"Not indexed: it leads to {visit.page_url}, which is blocked by {short_path(str(rule))}")
        else:
            say("Not indexed: it was stored, but a rule has since blocked it or a copy of it.")
            say("If that rule is gone, `orbweb crawl` takes the page in again.")
    else:
        say(*_left_out(engine, found))
    return None


def _spellings(typed: str) -> list[str]:
    """The journal has a URL as the site wrote it, which is seldom quite as people type it."""
    try:
        url = URL(typed if "://" in typed else f"https://{typed}")
    except ValueError as error:
        raise UsageError(f"{typed!r} is not a URL. Write it like https://www.example.edu/page.") from error
    host, path = url.host.removeprefix("www."), url.pathname
    folder = (path[: path.rindex("/")] if path.endswith(INDEX_PAGES) else path).rstrip("/")
    spellings = (
        tidy(f"{scheme}//{name}{ending}{url.search}")
        for ending in (path, folder + "/", folder or "/", folder + INDEX_PAGES[0])
        for name in (url.host, host, f"www.{host}")
        for scheme in (url.protocol, "http:", "https:")
    )
    return list(dict.fromkeys(spellings))


def _indexed(facts: PageFacts, visit: Visit | None) -> Iterator[str]:
    yield f"Indexed: {facts.title or facts.url}"
    if visit:
        found = f"linked from {visit.parent}" if visit.parent else "a seed"
        yield f"  Fetched    {date_of(visit.time)}, as URL {visit.position:,} at depth {visit.depth}, {found}"
        if visit.change == "kept":
            yield f"  Kept       this is its last good copy; the latest refresh failed: {visit.detail}"
    yield f"  PageRank   {facts.pagerank:.6f}"
    yield "  Top words  " + ", ".join(f"{word} ({count})" for word, count in facts.top_words)
    if facts.copies:
        yield f"  Copies     {', '.join(facts.copies[:10])}{', ...' * (len(facts.copies) > 10)}"


def _left_out(engine: "SearchEngine", found: Trace | None) -> Iterator[str]:
    if found is None:
        if (engine.generation / JOURNAL).exists():
            yield "Not indexed: it was never linked to from a crawled page, and no sitemap that was read lists it."
            yield "Link to it, or add it with `orbweb crawl --add URL`."
        else:
            yield "Not indexed: the records that were indexed do not hold it."
        return
    remedy = ""
    if visit := found.visit:
        cause, detail = OUTCOME_PHRASES[visit.outcome], visit.detail
        if visit.final_url:
            cause += f" (it redirects to {visit.final_url})"
        if visit.outcome is Outcome.BLOCKED and not engine.blacklists.urls.match(visit.page_url):
            remedy = _LIFTED
    else:
        assert found.left_out
        cause, detail = (
            f"the link was not followed ({REASON_PHRASES[found.left_out.reason]})",
            found.left_out.detail,
        )
        remedy = _REMEDIES.get(found.left_out.reason, "")
    yield f"Not indexed: {cause}" + f": {detail}" * bool(detail)
    yield f"It is linked from {found.parent}" if found.parent else "It is a seed."
    if remedy:
        yield remedy


def _standing(engine: "SearchEngine", url: str, query: str) -> Iterator[str]:
    standing = engine.standing(url, query)
    if standing.rank:
        yield f"For {shlex.quote(query)} it ranks {standing.rank:,} of {standing.total:,}."
        yield f"  Its {explained(standing.explanation)}"
        if standing.rank > 1:
            first = engine.search(query, limit=1, explain=True).results[0]
            assert isinstance(first, PageHit)
            yield f"The first is {first.url}"
            yield f"  Its {explained(first.explanation or {})}"
        return
    yield f"For {shlex.quote(query)} it is not a hit. The query finds {counted(standing.total, 'page')}."
    for part in standing.unmet:
        if rule := engine.blacklists.words.match(part):
            yield f"  {part} is blocked by {short_path(str(rule))}"
        elif part.startswith("-"):
            yield f"  It has {part[1:]}, which the query excludes."
        else:
            yield f"  Missing: {part}"
