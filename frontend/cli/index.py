"""`orbweb index`: builds and publishes a generation from records."""

import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import click

from frontend.cli.embedding import add_vectors, meaning_options
from frontend.cli.options import pass_collection
from frontend.cli.terminal import say, warn
from frontend.operations.rebuild import Rebuilt, rebuild
from index_builder.collection import Collection
from index_builder.collection.generations import describe
from index_builder.meaning.settings import choose_settings, remember_settings
from index_builder.wording import counted, file_size, listed
from scrapy_project.cluster.connection import connect


@click.command()
@click.argument("files", nargs=-1, type=click.Path(readable=False, path_type=Path), metavar="[FILE]...")
@click.option("--cluster", metavar="ADDRESS", help="Build on the Dask cluster whose scheduler is there.")
@meaning_options
@pass_collection
def index(
    collection: Collection,
    files: tuple[Path, ...],
    cluster: str | None,
    meaning: bool | None,
    model: str | None,
) -> None:
    """Build the index from JSON lines, each with at least "url" and "text".

    With no FILE it rebuilds from the collection's own records, purges from them what the blacklists name, and
    adds the new pages that an unfinished crawl of the same collection has gathered.
    """
    settings = choose_settings(collection.output, meaning, model)
    started = time.monotonic()
    with connect(cluster) if cluster else nullcontext() as workers:
        rebuilt = rebuild(collection, list(files), workers.map_tasks if workers else None)
    warn(rebuilt.warnings)
    say(*_report(rebuilt, time.monotonic() - started))
    if notice := rebuilt.published.notice(collection.output):
        say(notice)
    if rebuilt.has_rules:
        for line in _not_purged(rebuilt, collection):
            say(line)
    remember_settings(collection.output, meaning, model)
    add_vectors(collection, settings, cluster)


def _report(rebuilt: Rebuilt, seconds: float) -> Iterator[str]:
    summary = rebuilt.summary
    yield (
        f"Indexed {counted(summary.pages, 'page')}, {counted(summary.keywords, 'keyword')} and "
        f"{counted(summary.images, 'image')} in {seconds:.1f} s. The index takes {file_size(summary.index_bytes)}."
    )
    if summary.copies:
        yield f"Merged {counted(summary.copies, 'exact copy', 'exact copies')} of other pages."
    if summary.repeated:
        yield f"Left out {counted(summary.repeated, 'record')} whose URL came again later."
    if summary.blocked:
        yield f"The blacklists removed {counted(summary.blocked, 'page')}."
    if summary.masked:
        yield f"The blacklists removed words or images from {counted(summary.masked, 'page')}."
    if pages := rebuilt.from_unfinished:
        yield f"An unfinished crawl gave {counted(pages, 'page')}. Run it again, and it goes on."
    elif (crawl := rebuilt.unfinished) and crawl.continues:
        yield "An unfinished crawl has no new pages. Its changes to the others count once it has finished."
    elif crawl:
        yield (
            f"An unfinished crawl of {listed(crawl.seeds) or 'unknown seeds'} was left alone, since it is "
            "not this collection's. If you run it to its end, it replaces the collection."
        )


def _not_purged(rebuilt: Rebuilt, collection: Collection) -> Iterator[str]:
    for name, pages in rebuilt.not_purged.items():
        if pages is None:
            yield f"Generation {name} cannot be read. `orbweb prune` deletes it."
        else:
            yield (
                f"Generation {name} still holds {counted(pages, 'page')} with blocked content, "
                "which is never served. `orbweb prune` deletes it."
            )
    if rebuilt.not_purged and not rebuilt.published.replaced and (replaced := collection.replaced()):
        yield f"That also deletes the replaced collection in {describe(replaced[-1])}."
    for path, copies in collection.displaced().items():
        remedy = "`orbweb prune` deletes it." if copies else "It is yours, so it is never deleted."
        yield f"{path} was not purged. {remedy}"
    if rebuilt.unfinished:
        yield "The unfinished crawl's files were not purged. `orbweb prune --unfinished` deletes them."
