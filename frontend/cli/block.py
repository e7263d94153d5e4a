"""`orbweb block`: adds a rule, and says what it removes."""

from pathlib import Path

import click

from frontend.cli.opening import open_blacklists
from frontend.cli.options import collection_options
from frontend.cli.stored_addresses import StoredAddresses
from frontend.cli.terminal import say
from index_builder.collection import Collection
from index_builder.collection.journal import RECORDS
from index_builder.records import read_pages
from index_builder.rules import Blacklists
from index_builder.rules.editing import add_entries, page_entry, rules_of
from index_builder.rules.list_files import Kind
from index_builder.wording import counted, short_path

LISTED = 20
_VERBS = {"urls": ("removes", "would remove"), "words": ("masks it on", "would mask it on")}


@click.command()
@click.argument("entry", metavar="URL_OR_PATTERN")
@click.option("--word", is_flag=True, help="Block a word or phrase instead of a URL.")
@click.option("--dry-run", is_flag=True, help="Only say what the rule would remove.")
@click.option("--all", "list_all", is_flag=True, help=f"List every page, not just the first {LISTED}.")
@collection_options
def block(
    entry: str,
    word: bool,
    dry_run: bool,
    list_all: bool,
    output: Path | None,
    blacklists: Path | None,
    ignore: Path | None,
) -> None:
    """Add a rule to the blacklists. A running server obeys it within two seconds.

    \b
    orbweb block https://www.example.edu/old.html    one page, and its copies
    orbweb block www.example.edu/games               a path and all under it
    orbweb block example.com                         a host and its subdomains
    orbweb block '*/logout*'                         a pattern on any host
    orbweb block --word 'soggy turnip'
    """
    kind: Kind = "words" if word else "urls"
    entry = entry.strip()
    rules = rules_of(kind, [entry])
    collection = Collection(output)
    before = open_blacklists(collection, blacklists, ignore)
    folder = collection.blacklist_paths(blacklists, ignore)[0] or Path("blacklists")

    def add(entries: list[str]) -> None:
        if dry_run:
            say(*(f"Would add to {short_path(folder / kind)}.txt: {text}" for text in entries))
            return
        path, new = add_entries(folder, kind, entries)
        collection.adopt_blacklists(folder)
        say(
            *(f"{'Added to' if text in new else 'Already in'} {short_path(path)}: {text}" for text in entries)
        )

    add([entry])  # first, so that it counts whatever happens to the report
    if not word and "://" in entry and "*" not in entry and page_entry(entry) != entry:
        say(f"That stands for the whole host. For its home page alone, the entry is {page_entry(entry)}")
    if not collection.exists():
        return
    if word:
        found = {"page": _pages_with_words(collection.current(), rules, before)}
    else:
        stored = StoredAddresses(collection.current(), before.urls)
        if copies := stored.copy_entries(entry):
            say("The same page is stored under other URLs too.")
            add(copies)
        urls = rules_of(kind, [entry, *copies]).urls
        found = {"page": stored.pages(urls), "image": stored.images(urls)}
    verb = _VERBS[kind][dry_run]
    for noun, addresses in found.items():
        _list(f"This {verb} {counted(len(addresses), noun)}:", addresses, list_all)
    if not word:
        _list("These copies of those pages are not blocked:", stored.surviving_copies(urls), list_all)
        if entry.endswith("/") and (below := stored.surviving_below(entry, urls)):
            say(f"That is one page. To block the {len(below):,} under it too, block '{entry}*'.")
    if not any(found.values()):
        say("It matches nothing that is being served now.")
        if not word and entry.isalpha():
            say(f"That is a rule for a host. To block the word, run `orbweb block --word {entry}`.")
    elif not dry_run:
        say("A running server follows within two seconds. `orbweb index` purges the stored records.")


def _pages_with_words(generation: Path, rules: Blacklists, before: Blacklists) -> list[str]:
    holding = (page for page in read_pages(generation / RECORDS) if rules.filter_page(page) is not page)
    served = filter(None, map(before.filter_page, holding))
    return [page.url for page in served if rules.filter_page(page) is not page]


def _list(heading: str, urls: list[str], list_all: bool) -> None:
    shown = urls if list_all else urls[:LISTED]
    if urls:
        say(heading, *(f"  {url}" for url in shown))
    if len(urls) > len(shown):
        say(f"  and {len(urls) - len(shown):,} more")
