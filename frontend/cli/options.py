"""The options that every command takes."""

from collections.abc import Callable
from functools import wraps
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

import click

from index_builder.collection import Collection

Command = TypeVar("Command", bound=Callable[..., object])


def collection_options(command: Command) -> Command:
    """Adds the parameters `output`, `blacklists` and `ignore`, each a path or None."""
    for name, metavar, text in [
        ("--ignore", "FILE", "The noise words.  [default: ignore.txt among the blacklists]"),
        ("--blacklists", "DIR", "The blacklists.  [default: the collection's own, else blacklists/]"),
        ("--output", "DIR", "The collection's folder.  [default: output/]"),
    ]:
        command = click.option(name, callback=_to_path, metavar=metavar, help=text)(command)
    return command


def pass_collection(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the same options, and passes the collection that they name as the first argument."""

    @wraps(command)
    def run(output: Path | None, blacklists: Path | None, ignore: Path | None, **options: object) -> None:
        command(Collection(output, blacklists, ignore), **options)

    return collection_options(run)


def _to_path(context: click.Context, option: click.Parameter, value: str | None) -> Path | None:
    if value == "":  # an unset shell variable, which as a path would mean this folder
        raise click.BadParameter("it is empty.")
    context.meta[option.opts[0]] = value  # `say` adds it to the commands that it suggests
    return Path(value) if value else None


class QueryCommand(click.Command):
    """A command whose arguments may start with one hyphen, as in `cat -dog`."""

    ignore_unknown_options = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = [
            name for parameter in self.get_params(ctx) for name in parameter.opts + parameter.secondary_opts
        ]
        for word in takewhile("--".__ne__, args):
            if word.startswith("--") and " " not in word and word.partition("=")[0] not in known:
                raise click.UsageError(f"No such option: {word}. To search for it, put -- before it.", ctx)
        return super().parse_args(ctx, args)
