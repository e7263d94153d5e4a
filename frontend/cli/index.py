"""`orbweb index`: builds and publishes a generation from records."""

import time
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING

import click

from frontend.cli.opening import open_blacklists
from frontend.cli.options import collection_options
from frontend.cli.terminal import say
from index_builder.collection import Collection
from index_builder.collection.journal import RECORDS, aliases
from index_builder.collection.manifest import is_private
from index_builder.collection.sources import Sources, gather, published_records
from index_builder.errors import OrbwebError
from index_builder.records import read_pages
from index_builder.rules import Blacklists
from index_builder.wording import counted, file_size
from scrapy_project.cluster.connection import connect

if TYPE_CHECKING:
    from index_builder.build import BuildSummary


@click.command()
@click.argument("files", nargs=-1, type=click.Path(readable=False, path_type=Path), metavar="[FILE]...")
@click.option("--cluster", metavar="ADDRESS", help="Build on the Dask cluster whose scheduler is there.")
@collection_options
def index(
    files: tuple[Path, ...],
    cluster: str | None,
    output: Path | None,
    blacklists: Path | None,
    ignore: Path | None,
) -> None:
    """Build the index from JSON lines, each with at least "url" and "text".

    With no FILE it rebuilds from the collection's own records, purges from them what the blacklists name, and
    takes in what an unfinished crawl has gathered.
    """
    started = time.monotonic()
    collection = Collection(output)
    if not (files or collection.unfinished() or (collection.output / RECORDS).is_file()):
        collection.current()
    paths = collection.blacklist_paths(blacklists, ignore)
    rules = open_blacklists(collection, *paths)
    with collection.lock(), collection.workspace() as workspace:
        with NamedTemporaryFile(dir=workspace) as scratch:
            sources = gather(collection, list(files), workspace, Path(scratch.name))
            summary = _build(sources, workspace, rules, cluster)
        collection.remember_blacklists(*paths)
        private = is_private(workspace) or (
            collection.exists() and not sources.replaces and is_private(collection.current())
        )
        published = collection.publish(
            workspace, pages=summary.pages, replaces=sources.replaces, private=private
        )
    say(*_report(summary, sources, time.monotonic() - started))
    if notice := published.notice(collection.output):
        say(notice)
    for line in _still_held(collection, rules):
        say(line)


def upgrade(collection: Collection, blacklists: Path | None, ignore: Path | None) -> None:
    click.echo("The index has an older format. Rebuilding it from its records...", err=True)
    rules = open_blacklists(collection, blacklists, ignore)
    with collection.lock(), collection.workspace() as workspace:
        summary = _build(Sources([published_records(collection, workspace)]), workspace, rules, None)
        collection.publish(workspace, pages=summary.pages, private=is_private(collection.current()))


def _build(sources: Sources, workspace: Path, rules: Blacklists, cluster: str | None) -> "BuildSummary":
    from index_builder.build import build_index

    with connect(cluster) if cluster else nullcontext() as workers:
        map_tasks = workers.map_tasks if workers else None
        summary = build_index(sources.files, workspace, rules, aliases(workspace), map_tasks)
    if not summary.pages and (sources.replaces or not summary.blocked):
        cause = "The blacklists block every page" if summary.blocked else "There are no pages"
        raise OrbwebError(f"{cause} in {', '.join(map(str, sources.files))}, so nothing was published.")
    return summary


def _report(summary: "BuildSummary", sources: Sources, seconds: float) -> Iterator[str]:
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
    if sources.gathered:
        yield f"An unfinished crawl gave {counted(sources.gathered, 'page')}. Run it again, and it goes on."


def _still_held(collection: Collection, rules: Blacklists) -> Iterator[str]:
    if not (rules.urls or rules.words):
        return
    for generation in collection.others():
        try:
            held = sum(rules.filter_page(page) is not page for page in read_pages(generation / RECORDS))
        except OrbwebError:
            yield f"Generation {generation.name} cannot be read. `orbweb prune` deletes it."
            continue
        if held:
            yield (
                f"Generation {generation.name} still holds {counted(held, 'page')} with blocked content, "
                "which is never served. `orbweb prune` deletes it."
            )
    if collection.unfinished():
        yield "The unfinished crawl's files were not purged. `orbweb prune --unfinished` deletes them."
