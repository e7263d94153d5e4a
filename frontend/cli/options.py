"""The options that every command takes."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., object])


def collection_options(command: Command) -> Command:
    """Adds the parameters `output`, `blacklists` and `ignore`, each a path or None."""
    for name, metavar, text in [
        ("--ignore", "FILE", "The noise words.  [default: ignore.txt among the blacklists]"),
        ("--blacklists", "DIR", "The blacklists.  [default: the collection's own, else blacklists/]"),
        ("--output", "DIR", "The collection's folder.  [default: output/]"),
    ]:
        path = click.Path(readable=False, path_type=Path)
        command = click.option(name, type=path, metavar=metavar, help=text)(command)
    return command
