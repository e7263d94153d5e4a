"""`orbweb status`: sums up the collection."""

import time
from collections.abc import Iterator
from pathlib import Path

import click
from msgspec.structs import asdict

from frontend.cli.opening import open_engine
from frontend.cli.options import collection_options
from frontend.cli.terminal import date_of, print_json, say
from frontend.search.results import Overview
from index_builder.collection import Collection
from index_builder.collection.generations import describe, size_of
from index_builder.collection.journal import REASON_PHRASES, Reason
from index_builder.collection.survey import Survey, survey
from index_builder.wording import counted, file_size, short_path

LISTED = 10


@click.command()
@click.option(
    "--all", "list_all", is_flag=True, help=f"List everything, not the first {LISTED} of each kind."
)
@click.option("--json", "as_json", is_flag=True, help="Print all of it as one JSON object.")
@collection_options
def status(
    list_all: bool, as_json: bool, output: Path | None, blacklists: Path | None, ignore: Path | None
) -> None:
    """Sum up the collection: size and age, pages by host and outcome, the busiest rules, and broken links."""
    collection = Collection(output)
    engine = open_engine(collection, blacklists, ignore)
    generation, rules, overview = engine.generation, engine.blacklists, engine.overview()
    found = survey(generation, rules.urls)
    if as_json:
        print_json([{"generation": generation.name, **asdict(overview), **asdict(found)}])
        return
    most = None if list_all else LISTED
    folder = collection.blacklist_paths(blacklists, ignore)[0] or "the shipped defaults"
    sizes = f"{counted(len(rules.urls), 'URL rule')} and {counted(len(rules.words), 'word')}"
    say(
        f"{counted(overview.pages, 'page')}, {counted(overview.keywords, 'keyword')} and "
        f"{counted(overview.images, 'image')} in {collection.output}, generation {generation.name}.",
        f"Built {date_of(overview.built_at)}, {_age(time.time() - overview.built_at)} ago. "
        f"The index takes {file_size(overview.index_bytes)}, the generation {file_size(size_of(generation))}.",
        f"Blacklists: {sizes} in {short_path(folder)}.",
    )
    if found.kept:
        say(f"{counted(found.kept, 'page')} failed in the last refresh, and kept the last good copy.")
    if collection.unfinished():
        say("A crawl is unfinished. If it is not running, the same command resumes it.")
    reasons = [f"{count:>7,}  {REASON_PHRASES[Reason(reason)]}" for reason, count in found.left_out.items()]
    for heading, lines in {
        "Pages by host": _first(list(_hosts(overview, found)), most),
        "Links left out": _first(reasons, most),
        "Rules that blocked most": _first(
            [f"{count:>7,}  {short_path(rule)}" for rule, count in found.rules.items()], most
        ),
        "Broken links": list(_broken_links(found, most)),
        "Also kept": _first([describe(other) for other in reversed(collection.others())], most),
    }.items():
        if lines:
            say("", heading, *lines)


def _hosts(overview: Overview, found: Survey) -> Iterator[str]:
    for host in {**overview.sites, **found.outcomes}:
        outcomes = [
            f"{count:,} {name.replace('_', ' ')}" for name, count in found.outcomes.get(host, {}).items()
        ]
        yield f"{overview.sites.get(host, 0):>7,}  {host}" + f"  ({', '.join(outcomes)})" * bool(outcomes)


def _broken_links(found: Survey, most: int | None) -> Iterator[str]:
    for link in found.broken_links[:most]:
        yield f"  {link.url}  ({link.detail or link.status})"
        yield from _first([f"on {page}" for page in link.pages], most and 3, "      ")
    yield from _more(len(found.broken_links), most, "  ")


def _first(lines: list[str], most: int | None, indent: str = "  ") -> list[str]:
    return [indent + line for line in lines[:most]] + _more(len(lines), most, indent)


def _more(count: int, most: int | None, indent: str) -> list[str]:
    return [f"{indent}and {count - most:,} more (--all lists them)"] if most and count > most else []


def _age(seconds: float) -> str:
    for unit, length in [("day", 86400), ("hour", 3600)]:
        if seconds >= 2 * length:
            return counted(int(seconds // length), unit)
    return counted(int(seconds // 60), "minute") if seconds >= 60 else "under a minute"
