"""The last step of the commands that publish: vectors, for search by meaning."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import click

from frontend.cli.options import Command
from frontend.cli.terminal import say
from frontend.operations.embed import embed
from index_builder.collection import Collection
from index_builder.errors import OrbwebError
from index_builder.meaning.settings import DEFAULT_MODEL, MeaningSettings
from index_builder.wording import counted
from scrapy_project.cluster.connection import connect

MEANING_FLAG = click.option(
    "--meaning/--no-meaning",
    default=None,
    help="Also index what pages mean.  [default: on, up to 50,000 pages]",
)

_QUIET_SECONDS = 1  # shorter work shows no progress


def meaning_options(command: Command) -> Command:
    """Adds the parameters `meaning` and `model`, each None unless it is given."""
    model = f"The model for that, on the Hugging Face hub or in a folder.  [default: {DEFAULT_MODEL}]"
    return MEANING_FLAG(click.option("--model", metavar="NAME|DIR", help=model)(command))


def add_vectors(collection: Collection, settings: MeaningSettings, cluster: str | None) -> None:
    """The word index is already published, so a failure here is only told."""
    if settings.enabled is False:
        return
    started = time.monotonic()
    try:
        with ExitStack() as stack:
            map_tasks = stack.enter_context(connect(cluster)).map_tasks if cluster else None
            progress = stack.enter_context(_progress())
            embedded = embed(collection, settings, lambda line: say(line, err=True), progress, map_tasks)
    except OrbwebError as error:
        say(f"Search works by words alone. {error}", err=True)
        return
    except KeyboardInterrupt:
        say("", "Stopped. Search works by words, and `orbweb index` goes on with the meaning.", err=True)
        raise click.exceptions.Exit(OrbwebError.exit_status) from None
    if embedded:
        say(
            f"Indexed the meaning of {counted(embedded.pages, 'page')} in {time.monotonic() - started:.1f} s "
            f"({counted(embedded.passages, 'passage')}, {embedded.new_passages:,} newly read)."
        )
        if pages := embedded.other_languages:
            say(f"Words alone find the {counted(pages, 'page')} in languages that the model does not know.")


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    from rich import progress
    from rich.console import Console

    columns = (
        progress.BarColumn(bar_width=20),
        progress.TextColumn("{task.completed:,} of {task.total:,} passages,"),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
    )
    bar = progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=5
    )
    with ExitStack() as stack:

        def show(done: int, total: int) -> None:
            if not bar.tasks:
                bar.add_task("", total=total, visible=False)
            task = bar.tasks[0]
            bar.update(task.id, completed=done)
            if not task.visible and (task.elapsed or 0) > _QUIET_SECONDS:
                task.visible = True
                say(
                    f"Search by words is ready. Reading {counted(total, 'passage')} for their meaning.",
                    err=True,
                )
                if sys.stderr.isatty():
                    stack.enter_context(bar)

        yield show
