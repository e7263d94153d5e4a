"""`orbweb prune`: deletes the generations that are not current."""

from pathlib import Path

import click

from frontend.cli.options import collection_options
from frontend.cli.terminal import say
from index_builder.collection import Collection
from index_builder.collection.generations import describe
from index_builder.collection.manifest import find_damage
from index_builder.errors import OrbwebError


@click.command()
@click.option("--unfinished", is_flag=True, help="Also delete what an unfinished crawl has gathered.")
@click.option("--dry-run", is_flag=True, help="Only say what would be deleted.")
@collection_options
def prune(unfinished: bool, dry_run: bool, output: Path | None, **_: object) -> None:
    """Delete earlier generations and replaced collections. There is no rollback to them afterwards."""
    collection = Collection(output)
    if not collection.unfinished():
        collection.current()
    with collection.lock():
        doomed = {generation: describe(generation) for generation in collection.others()}
        if doomed and (damage := find_damage(collection.current())):
            raise OrbwebError(f"{damage[0]} Nothing was deleted, since an earlier generation may be needed.")
        if unfinished and (draft := collection.unfinished()):
            doomed[draft] = "the unfinished crawl"
        for folder, name in doomed.items():
            if not dry_run:
                collection.delete(folder)
            say(f"{'Would delete' if dry_run else 'Deleted'} {name}.")
    if not doomed:
        say("There is nothing to delete.")
