"""`orbweb rollback`: makes an earlier generation current again."""

import click

from frontend.cli.options import pass_collection
from frontend.cli.terminal import say
from frontend.operations import maintenance
from index_builder.collection import Collection


@click.command()
@click.argument("generation", type=click.IntRange(1), required=False)
@pass_collection
def rollback(collection: Collection, generation: int | None) -> None:
    """Go back to the generation that was current before, or to the one numbered GENERATION.

    Nothing is deleted, and today's blacklists still apply. `orbweb status` lists the generations.
    """
    done = maintenance.rollback(collection, generation)
    say(f"The index is now {done.generation}.")
    if done.undo:
        say(f"To undo this, run `orbweb rollback {done.undo}`.")
