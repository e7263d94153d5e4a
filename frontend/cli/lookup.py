"""`orbweb lookup`: a prompt that reads one query a line."""

import sys
from collections.abc import Iterator
from contextlib import suppress

import click
from platformdirs import user_state_path

from frontend.cli.opening import open_engine
from frontend.cli.options import pass_collection
from frontend.cli.search import advice
from frontend.cli.terminal import printable, say
from index_builder.collection import Collection
from index_builder.errors import UsageError
from index_builder.wording import counted

QUIT = "-1"
HISTORY_LINES = 1000


@click.command()
@pass_collection
def lookup(collection: Collection) -> None:
    """Answer one query a line with every hit's URL and score, best first.

    Words in parentheses are excluded: `cat (dog fish)`. -1 or the end of input quits.
    """
    engine = open_engine(collection)
    for line in _typed_lines() if sys.stdin.isatty() else _piped_lines():
        query = printable(line).strip()
        if query == QUIT:
            return
        if not query:
            continue
        try:
            results = engine.lookup(query)
        except UsageError as error:
            say(f"Error: {error}", err=True)
            continue
        say(
            "Found in cache" if results.cached else "Not found in cache",
            *(f"{hit.url} {hit.score:.4f}" for hit in results.results),
            f"{counted(results.total, 'page')}." if results.total else "No pages match.",
            *advice(results),
            "",
        )


def _piped_lines() -> Iterator[str]:
    return (line.decode("utf-8-sig", errors="replace") for line in sys.stdin.buffer)


def _typed_lines() -> Iterator[str]:
    import readline  # gives `input` line editing

    history = user_state_path("orbweb") / "lookup-history"
    readline.set_history_length(HISTORY_LINES)
    with suppress(OSError):
        readline.read_history_file(history)
    click.echo(f"Type a query. Words in (parentheses) are excluded. {QUIT} quits.", err=True)
    while True:
        try:
            line = input("lookup> ")
        except KeyboardInterrupt:
            click.echo()
            continue
        except EOFError:
            click.echo()
            return
        if line.strip() != QUIT:
            with suppress(OSError):
                history.parent.mkdir(parents=True, exist_ok=True)
                readline.write_history_file(history)
        yield line
