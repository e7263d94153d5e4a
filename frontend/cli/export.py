"""`orbweb export`: the collection as JSON lines or CSV, less what the blacklists keep out."""

import csv
import io
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click
from msgspec.structs import asdict

from frontend.cli.opening import open_engine
from frontend.cli.options import pass_collection
from frontend.cli.terminal import print_json, printable, warn
from frontend.operations.export import VISIT_FIELDS, Row, images, links, pages, visits
from frontend.operations.searches import daily_counts
from index_builder.collection import Collection
from index_builder.errors import UsageError

COLUMNS = {
    "pages": "url title description lang filetype depth position text",
    "visits": VISIT_FIELDS,
    "words": "word url title count",
    "images": "image_url url alt words",
    "links": "source target text status",
    "searches": "day query searches results opened",
}
CELL_CHARACTERS = 32_000  # Excel spills a longer cell into new rows, where its text could start a formula

_FORMULA = re.compile(r"\s*[=+@＝＋＠－-]")

_ROWS = {"pages": pages, "visits": visits, "images": images, "links": links}


@click.command()
@click.argument("what", type=click.Choice(list(COLUMNS), case_sensitive=False))
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@click.option("--all", "with_noise", is_flag=True, help="Include noise words among the words.")
@pass_collection
def export(collection: Collection, what: str, as_csv: bool, with_noise: bool) -> None:
    """Print the collection's pages, visits, words, images, links or searches as JSON lines."""
    if with_noise and what != "words":
        raise UsageError("--all goes with `export words` only.")
    if what == "words":
        entries = open_engine(collection).words(noise=with_noise)
        uses = ({"word": entry.word, **asdict(use)} for entry in entries for use in entry.pages)
        rows: Iterable[Any] = uses if as_csv else entries
    elif what == "searches":
        rows = daily_counts(collection, collection.load_blacklists())
    else:
        generation, rules = collection.current(), collection.load_blacklists()
        warn(rules.problems)
        rows = _ROWS[what](generation, rules)
    if as_csv:
        _print_csv(COLUMNS[what].split(), rows)
    else:
        print_json(rows)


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
