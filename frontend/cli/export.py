"""`orbweb export`: the collection as JSON lines or CSV, less what the blacklists keep out."""

import csv
import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import click
from msgspec.structs import asdict, replace

from frontend.cli.opening import open_blacklists, open_engine
from frontend.cli.options import collection_options
from frontend.cli.terminal import print_json, printable
from index_builder.collection import Collection
from index_builder.collection.journal import JOURNAL, RECORDS, Outcome, read_visits
from index_builder.collection.manifest import checked
from index_builder.errors import UsageError
from index_builder.records import Page, read_pages
from index_builder.rules import Blacklists

COLUMNS = {
    "pages": "url title description lang filetype depth position text",
    "visits": "position url outcome parent depth pool_size admitted dropped status final_url detail",
    "words": "word url title count",
    "images": "image_url url alt words",
    "links": "source target text status",
}
CELL_CHARACTERS = 32_000  # Excel spills a longer cell into new rows, where its text could start a formula

_FORMULA = re.compile(r"\s*[=+@＝＋＠－-]")

Row = dict[str, Any]


@click.command()
@click.argument("what", type=click.Choice(list(COLUMNS), case_sensitive=False))
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@click.option("--all", "with_noise", is_flag=True, help="Include noise words among the words.")
@collection_options
def export(
    what: str,
    as_csv: bool,
    with_noise: bool,
    output: Path | None,
    blacklists: Path | None,
    ignore: Path | None,
) -> None:
    """Print the collection's pages, visits, words, images or links as JSON lines."""
    if with_noise and what != "words":
        raise UsageError("--all goes with `export words` only.")
    collection = Collection(output)
    if what == "words":
        entries = open_engine(collection, blacklists, ignore).words(noise=with_noise)
        uses = ({"word": entry.word, **asdict(use)} for entry in entries for use in entry.pages)
        rows: Iterable[Any] = uses if as_csv else entries
    else:
        generation, rules = collection.current(), open_blacklists(collection, blacklists, ignore)
        if what == "pages":
            rows = map(asdict, _pages(generation, rules))
        else:
            rows = {"visits": _visits, "images": _images, "links": _links}[what](generation, rules)
    if as_csv:
        _print_csv(COLUMNS[what].split(), rows)
    else:
        print_json(rows)


def _pages(generation: Path, rules: Blacklists) -> Iterator[Page]:
    return filter(None, map(rules.filter_page, read_pages(checked(generation, RECORDS))))


def _visits(generation: Path, rules: Blacklists) -> Iterator[Row]:
    checked(generation, JOURNAL)
    for visit in read_visits(generation):
        if rules.urls.match(visit.url):
            continue
        row = {name: getattr(visit, name) for name in COLUMNS["visits"].split()}
        row["detail"] = rules.words.mask(visit.detail)
        if visit.parent and rules.urls.match(visit.parent):
            row["parent"] = ""
        if visit.final_url and rules.urls.match(visit.final_url):
            row |= {"outcome": Outcome.BLOCKED, "final_url": "", "detail": ""}
        yield row


def _images(generation: Path, rules: Blacklists) -> Iterator[Row]:
    from index_builder.text.analysis import image_words

    for page in _pages(generation, rules):
        for image in page.images:
            # The file's name is masked only here, since the address itself must stay whole.
            named = (
                replace(image, url=quote(rules.words.mask(unquote(image.url)), safe="/:?#"))
                if rules.words
                else image
            )
            words = [word for word in image_words(named) if not rules.words.spans(word)]
            yield {"image_url": image.url, "url": page.url, "alt": image.alt, "words": words}


def _links(generation: Path, rules: Blacklists) -> Iterator[Row]:
    checked(generation, JOURNAL)
    visits = (visit for visit in read_visits(generation) if visit.status)
    statuses = {url: visit.status for visit in visits for url in (visit.url, visit.page_url)}
    is_blocked = lru_cache(1 << 16)(rules.urls.match)
    for page in _pages(generation, rules):
        seen = {page.url}
        for link in page.links:
            if link.url not in seen and not is_blocked(link.url):
                seen.add(link.url)
                yield {
                    "source": page.url,
                    "target": link.url,
                    "text": link.text,
                    "status": statuses.get(link.url),
                }


def _print_csv(columns: Sequence[str], rows: Iterable[Row]) -> None:
    assert isinstance(sys.stdout, io.TextIOWrapper)
    sys.stdout.reconfigure(encoding="utf-8", newline="")
    csv.writer(sys.stdout).writerow(columns)
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_cell(row[name]) for name in columns] for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = " ".join(value)
    if not isinstance(value, str):
        return value
    text = printable(value if len(value) <= CELL_CHARACTERS else value[:CELL_CHARACTERS] + "…")
    return f"'{text}" if _FORMULA.match(text) else text
