"""`orbweb status`: sums up the collection."""

import time
from collections.abc import Iterator

import click
from msgspec.structs import asdict

from frontend.cli.opening import open_engine
from frontend.cli.options import pass_collection
from frontend.cli.terminal import date_of, print_json, say
from frontend.operations import status as operation
from frontend.operations.sites import Site
from frontend.search.results import Overview
from index_builder.collection import Collection
from index_builder.collection.crawl_stats import CrawlStats
from index_builder.collection.journal import REASON_PHRASES, Reason
from index_builder.wording import age, counted, describe_unread_scans, file_size, listed, short_path

LISTED = 10


@click.command()
@click.option(
    "--all", "list_all", is_flag=True, help=f"List everything, not the first {LISTED} of each kind."
)
@click.option("--json", "as_json", is_flag=True, help="Print all of it as one JSON object.")
@pass_collection
def status(collection: Collection, list_all: bool, as_json: bool) -> None:
    """Sum up the collection: size and age, each site's state, outcomes, the busiest rules, and broken links."""
    summary = operation.status(collection, open_engine(collection))
    overview, crawl = summary.overview, summary.crawl
    if as_json:
        head = {"generation": summary.generation, "private": summary.private, "seeds": summary.sites}
        print_json([head | asdict(overview) | asdict(crawl)])
        return
    most = None if list_all else LISTED
    folder = summary.blacklists or "the shipped defaults"
    sizes = f"{counted(summary.url_rules, 'URL rule')} and {counted(summary.word_rules, 'word')}"
    say(
        f"{counted(overview.pages, 'page')}, {counted(overview.keywords, 'keyword')} and "
        f"{counted(overview.images, 'image')} in {collection.output}, generation {summary.generation}.",
        f"Built {date_of(overview.built_at)}, {age(time.time() - overview.built_at)} ago. "
        f"The index takes {file_size(overview.index_bytes)}, the generation {file_size(summary.generation_bytes)}.",
        f"Blacklists: {sizes} in {short_path(folder)}.",
    )
    if summary.private:
        say("It is private, since it has pages that were crawled with credentials.")
    if crawl.kept:
        say(f"{counted(crawl.kept, 'page')} failed in the last refresh, and kept the last good copy.")
    if scans := crawl.unread_scans:
        say(describe_unread_scans(len(scans), scans[0]))
    if unfinished := summary.unfinished:
        say("A crawl is unfinished. If it is not running, the same command resumes it.")
        if not unfinished.continues:
            say(
                f"It is a crawl of {listed(unfinished.seeds) or 'unknown seeds'}, and would replace this collection."
            )
    reasons = [f"{count:>7,}  {REASON_PHRASES[Reason(reason)]}" for reason, count in crawl.left_out.items()]
    for heading, lines in {
        "Sites": _first(list(map(_site, summary.sites)), most),
        "Pages by host": _first(list(_hosts(overview, crawl)), most),
        "Links left out": _first(reasons, most),
        "Rules that blocked most": _first(
            [f"{count:>7,}  {short_path(rule)}" for rule, count in crawl.rules.items()], most
        ),
        "Broken links": list(_broken_links(crawl, most)),
        "Scans with no text": _first(crawl.unread_scans, most),
        "Also kept": _first(summary.other_generations, most),
    }.items():
        if lines:
            say("", heading, *lines)


def _site(site: Site) -> str:
    fetched = f"fetched {date_of(site.last_fetch)}" if site.last_fetch else "not fetched"
    state = f"{site.state}: {site.problem}" if site.problem else site.state
    return f"{site.pages:>7,}  {site.seed}  {fetched}, {state}"


def _hosts(overview: Overview, crawl: CrawlStats) -> Iterator[str]:
    for host in {**overview.sites, **crawl.outcomes}:
        outcomes = [
            f"{count:,} {name.replace('_', ' ')}" for name, count in crawl.outcomes.get(host, {}).items()
        ]
        yield f"{overview.sites.get(host, 0):>7,}  {host}" + f"  ({', '.join(outcomes)})" * bool(outcomes)


def _broken_links(crawl: CrawlStats, most: int | None) -> Iterator[str]:
    for link in crawl.broken_links[:most]:
        yield f"  {link.url}  ({link.detail or link.status})"
        yield from _first([f"on {page}" for page in link.pages], most and 3, "      ")
    yield from _more(len(crawl.broken_links), most, "  ")


def _first(lines: list[str], most: int | None, indent: str = "  ") -> list[str]:
    return [indent + line for line in lines[:most]] + _more(len(lines), most, indent)


def _more(count: int, most: int | None, indent: str) -> list[str]:
    return [f"{indent}and {count - most:,} more (--all lists them)"] if most and count > most else []
