"""`orbweb rollback`: makes an earlier generation current again."""

from pathlib import Path

import click

from frontend.cli.options import collection_options
from frontend.cli.terminal import say
from index_builder.collection import Collection
from index_builder.collection.generations import describe


@click.command()
@click.argument("generation", type=click.IntRange(1), required=False)
@collection_options
def rollback(generation: int | None, output: Path | None, **_: object) -> None:
    """Go back to the generation that was current before, or to the one numbered GENERATION.

    Nothing is deleted, and today's blacklists still apply. `orbweb status` lists the generations.
    """
    collection = Collection(output)
    if not collection.generations():
        collection.current()
    with collection.lock():
        before = (collection.output / "current").resolve()
        now = collection.roll_back(generation)
    say(f"The index is now {describe(now)}.")
    if before != now and before in collection.others():
        say(f"To undo this, run `orbweb rollback {before.name}`.")
