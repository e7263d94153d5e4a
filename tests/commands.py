"""Runs `orbweb` in this process, and edits what it has stored."""

import json
import shlex
from contextlib import contextmanager

from click.testing import CliRunner

from frontend.cli import main


def orbweb(line, status=0, input=None, both=False):
    """Its standard output; both streams if it fails, or if asked. An uncaught exception fails the test."""
    result = CliRunner().invoke(
        main, shlex.split(line), input=input, catch_exceptions=False, prog_name="orbweb"
    )
    assert result.exit_code == status, result.output
    return result.output if status or both else result.stdout


def exported(line):
    return [json.loads(row) for row in orbweb(f"export {line}").splitlines()]


def found(query, options=""):
    """The hits' URLs."""
    return [
        hit["url"] for hit in json.loads(orbweb(f"search --json {options} {shlex.quote(query)}"))["results"]
    ]


def write_records(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@contextmanager
def damaged(path, damage):
    """Replaces the file with `damage(its bytes)` for a while. None removes it."""
    whole = path.read_bytes()
    path.unlink()
    if (data := damage(whole)) is not None:
        path.write_bytes(data)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)
        path.write_bytes(whole)
