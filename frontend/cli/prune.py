"""`orbweb prune`: deletes the generations that are not current."""

import click

from frontend.cli.options import pass_collection
from frontend.cli.terminal import say
from frontend.operations import maintenance
from index_builder.collection import Collection


@click.command()
@click.option("--unfinished", is_flag=True, help="Also delete what an unfinished crawl has gathered.")
@click.option("--dry-run", is_flag=True, help="Only say what would be deleted.")
@pass_collection
def prune(collection: Collection, unfinished: bool, dry_run: bool) -> None:
    """Delete earlier generations and replaced collections. There is no rollback to them afterwards."""
    pruned = maintenance.prune(collection, unfinished=unfinished, dry_run=dry_run)
    verb = "Would delete" if dry_run else "Deleted"
    say(*[f"{verb} {name}." for name in pruned.deleted] or ["There is nothing to delete."])
    for path in pruned.left:
        say(f"{path} stays, since Orbweb did not write it. It may hold blocked pages.")
