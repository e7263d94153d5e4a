"""`orbweb block`: adds a rule, and says what it removes."""

import click

from frontend.cli.options import pass_collection
from frontend.cli.terminal import say, warn
from frontend.operations import block as operation
from index_builder.collection import Collection
from index_builder.errors import OrbwebError
from index_builder.wording import counted, short_path

LISTED = 20


@click.command()
@click.argument("entry", metavar="URL_OR_PATTERN")
@click.option("--word", is_flag=True, help="Block a word or phrase instead of a URL.")
@click.option("--dry-run", is_flag=True, help="Only say what the rule would remove.")
@click.option("--all", "list_all", is_flag=True, help=f"List every page, not just the first {LISTED}.")
@pass_collection
def block(collection: Collection, entry: str, word: bool, dry_run: bool, list_all: bool) -> None:
    """Add a rule to the blacklists. A running server obeys it within two seconds.

    \b
    orbweb block https://www.example.edu/old.html    one page, and its copies
    orbweb block www.example.edu/games               a path and all under it
    orbweb block example.com                         a host and its subdomains
    orbweb block '*/logout*'                         a pattern on any host
    orbweb block --word 'soggy turnip'
    """
    blocked = operation.block(collection, entry, word=word, dry_run=dry_run)
    warn(blocked.warnings)
    for number, (text, is_new) in enumerate(blocked.entries.items()):
        if text in blocked.attachments[:1]:
            say("Its pictures have pages of their own.")
        elif number == 1:
            say("The same page is stored under other URLs too.")
        done = "Would add to" if dry_run else "Added to" if is_new else "Already in"
        say(f"{done} {short_path(blocked.file)}: {text}")
    if blocked.home_page_entry:
        say(
            f"That stands for the whole host. For its home page alone, the entry is {blocked.home_page_entry}"
        )
    if blocked.error:
        raise OrbwebError(blocked.error)
    if not collection.exists():
        return
    entry = entry.strip()
    verb = (("removes", "would remove"), ("masks it on", "would mask it on"))[word][dry_run]
    _list(f"This {verb} {counted(len(blocked.pages), 'page')}:", blocked.pages, list_all)
    _list(f"This {verb} {counted(len(blocked.images), 'image')}:", blocked.images, list_all)
    quoting = counted(len(blocked.quoting), "other page")
    _list(f"This {verb} quotations from {quoting}:", blocked.quoting, list_all)
    _list(
        "These copies, versions and translations of those pages are not blocked:",
        blocked.unblocked_copies,
        list_all,
    )
    if below := len(blocked.unblocked_below):
        say(f"That is one page. To block the {below:,} under it too, block '{entry}*'.")
    if not (blocked.pages or blocked.images):
        say("It matches nothing that is being served now.")
        if not word and entry.isalpha():
            say(f"That is a rule for a host. To block the word, run `orbweb block --word {entry}`.")
    elif not dry_run:
        say("A running server follows within two seconds. `orbweb index` purges the stored records.")


def _list(heading: str, urls: list[str], list_all: bool) -> None:
    shown = urls if list_all else urls[:LISTED]
    if urls:
        say(heading, *(f"  {url}" for url in shown))
    if len(urls) > len(shown):
        say(f"  and {len(urls) - len(shown):,} more")
