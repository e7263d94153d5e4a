"""`orbweb why`: one plain answer to "why isn't my page there?"."""

import shlex
from collections.abc import Iterator

import click

from frontend.cli.opening import open_engine
from frontend.cli.options import QueryCommand, pass_collection
from frontend.cli.search import MATCH_OPTION, explained
from frontend.cli.terminal import date_of, printable, say
from frontend.operations import why as operation
from frontend.operations.why import Indexed, NotIndexed, Ranked
from frontend.search.results import PageHit
from index_builder.collection import Collection
from index_builder.wording import counted, listed, remedy_for_scans


@click.command(cls=QueryCommand)
@click.argument("url")
@click.argument("words", nargs=-1, metavar="[QUERY]")
@MATCH_OPTION
@pass_collection
def why(collection: Collection, url: str, words: tuple[str, ...], match: str | None) -> None:
    """Say why this page is or is not in the index, or in the results of QUERY."""
    engine = open_engine(collection)
    answer = operation.why(engine, printable(url).strip())
    if isinstance(answer, NotIndexed):
        say(*_not_indexed(answer))
        return
    say(*_indexed(answer))
    if query := printable(" ".join(words)):
        say(*_ranked(operation.rank(engine, answer.page.url, query, match or "auto"), query))


def _indexed(answer: Indexed) -> Iterator[str]:
    page, visit = answer.page, answer.visit
    if answer.is_copy or answer.is_redirect:
        yield f"It {'is a copy of' if answer.is_copy else 'leads to'} {page.url}, which results show in its place."
    yield f"Indexed: {page.title or page.url}"
    if visit:
        found = (
            f"linked from {visit.parent}" if visit.parent else "on request" if visit.on_request else "a seed"
        )
        yield f"  Fetched    {date_of(visit.time)}, as URL {visit.position:,} at depth {visit.depth}, {found}"
        if visit.change == "kept":
            yield f"  Kept       this is its last good copy; the latest refresh failed: {visit.detail}"
        if visit.traits and (scans := visit.traits.unread_scans):
            yield f"  No text    on {counted(scans, 'scanned page')}. {remedy_for_scans()}"
    yield f"  PageRank   {page.pagerank:.6f}"
    yield "  Top words  " + ", ".join(f"{word} ({count})" for word, count in page.top_words)
    if page.copies:
        yield f"  Copies     {listed(page.copies, 10)}"


def _not_indexed(answer: NotIndexed) -> Iterator[str]:
    yield f"Not indexed: {answer.cause}"
    if answer.linked_from is not None:
        yield f"It is linked from {answer.linked_from}" if answer.linked_from else "It is a seed."
    if answer.remedy:
        yield answer.remedy


def _ranked(ranked: Ranked, query: str) -> Iterator[str]:
    standing = ranked.standing
    if ranked.corrected:
        yield f"The query is corrected to {shlex.quote(query := ranked.corrected)}."
    if standing.rank:
        yield f"For {shlex.quote(query)} it ranks {standing.rank:,} of {standing.total:,}."
        yield f"  Its {explained(standing.explanation)}"
        if standing.unmet:
            yield f"  Missing: {', '.join(standing.unmet)}"
        if isinstance(ranked.first, PageHit):
            yield f"The first is {ranked.first.url}"
            yield f"  Its {explained(ranked.first.explanation or {})}"
        return
    yield f"For {shlex.quote(query)} it is not a hit. The query finds {counted(standing.total, 'page')}."
    for part in standing.unmet:
        if part in ranked.blocked:
            yield f"  {part} is blocked by {ranked.blocked[part]}"
        elif part.startswith("-"):
            yield f"  It has {part[1:]}, which the query excludes."
        else:
            yield f"  Missing: {part}"
    if standing.is_too_far:
        yield "  It has too little of the query's words and meaning to be listed without that."
