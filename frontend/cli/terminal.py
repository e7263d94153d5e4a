"""Printing for people. Control characters in crawled text never reach the terminal."""

import re
import shlex
import sys
import time
from collections.abc import Iterable

import click
import msgspec

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ADVICE = re.compile(r"`(orbweb (?![^`]*--output)[^`]+)`")


def printable(text: str) -> str:
    """The text on one line. Each control character becomes a space, so offsets into it still hold."""
    return _CONTROLS.sub(" ", text)


def say(*lines: str, err: bool = False) -> None:
    """Prints lines. A suggested command, such as `orbweb prune`, is given this command's --output."""
    context = click.get_current_context(silent=True)
    if output := context and context.meta.get("--output"):
        option = f"--output {shlex.quote(output)}"
        lines = tuple(_ADVICE.sub(lambda found: f"`{found[1]} {option}`", line) for line in lines)
    click.echo("\n".join(map(printable, lines)), err=err)


def warn(problems: Iterable[str], most: int = 3) -> None:
    listed = list(problems)
    more = [f"{len(listed) - most:,} more lines have problems; `orbweb verify` lists them."] * (
        len(listed) > most
    )
    for problem in listed[:most] + more:
        say(f"Warning: {problem}", err=True)


def print_json(values: Iterable[object]) -> None:
    """One line each. On a terminal, the control characters that JSON allows are escaped as well."""
    lines: Iterable[bytes] = map(msgspec.json.encode, values)
    if sys.stdout.isatty():
        lines = (
            _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line.decode()).encode() for line in lines
        )
    write = sys.stdout.buffer.write
    for line in lines:
        write(line + b"\n")


def date_of(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
