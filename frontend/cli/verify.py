"""`orbweb verify`: checks every stored byte, and every line of the blacklists."""

import click

from frontend.cli.options import pass_collection
from frontend.cli.terminal import say
from frontend.operations import maintenance
from index_builder.collection import Collection
from index_builder.errors import OrbwebError
from index_builder.wording import counted


@click.command()
@pass_collection
def verify(collection: Collection) -> None:
    """Read the blacklists, and check every file of every generation against its checksum.

    The exit status is 1 if anything is damaged.
    """
    rules = collection.load_blacklists()
    say(
        *rules.problems,
        f"Blacklists: {counted(len(rules.urls), 'URL rule')}, {counted(len(rules.words), 'word')}.",
    )
    checks = maintenance.verify(collection)
    for check in checks:
        say(*check.damage or [f"Whole: {check.generation}{', the current one' * check.is_current}."])
    if faults := sum(len(check.damage) for check in checks):
        raise OrbwebError(f"{counted(faults, 'file')} failed the check.")
