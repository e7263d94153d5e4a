"""`orbweb verify`: checks every stored byte, and every line of the blacklists."""

from pathlib import Path

import click

from frontend.cli.options import collection_options
from frontend.cli.terminal import say
from index_builder.collection import Collection
from index_builder.collection.generations import describe
from index_builder.collection.manifest import INDEX, find_damage, without_remedy
from index_builder.errors import OrbwebError
from index_builder.rules import Blacklists
from index_builder.wording import counted


@click.command()
@collection_options
def verify(output: Path | None, blacklists: Path | None, ignore: Path | None) -> None:
    """Read the blacklists, and check every file of every generation against its checksum.

    The exit status is 1 if anything is damaged.
    """
    collection = Collection(output)
    rules = Blacklists.load(*collection.blacklist_paths(blacklists, ignore))
    say(
        *rules.problems,
        f"Blacklists: {counted(len(rules.urls), 'URL rule')}, {counted(len(rules.words), 'word')}.",
    )
    current = collection.current()
    faults = 0
    for generation in [current, *reversed(collection.others())]:
        if generation == current:
            damage = find_damage(current) or _check_format(current)
        else:
            damage = [
                f"{without_remedy(fault)}. `orbweb prune` deletes it." for fault in find_damage(generation)
            ]
        say(*damage or [f"Whole: {describe(generation)}{', the current one' * (generation == current)}."])
        faults += len(damage)
    if faults:
        raise OrbwebError(f"{counted(faults, 'file')} failed the check.")


def _check_format(generation: Path) -> list[str]:
    from index_builder.format import verify_index

    try:
        verify_index(generation / INDEX)
    except OrbwebError as error:
        return [str(error)]
    return []
