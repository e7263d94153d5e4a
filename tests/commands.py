"""Runs `orbweb` in this process, and edits what it has stored."""

import json
import shlex
from contextlib import contextmanager
from pathlib import Path

from click.testing import CliRunner

from frontend.cli import main
from index_builder.collection import Collection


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


def leave_unfinished(output, turns, **options):
    """Gives `./output` the first turns of the crawl in `output`, as a crawl leaves them if killed in mid-line."""
    draft, generation = Collection().draft(), Path(output, "current")
    for name in ("journal", "pages.jsonl"):
        lines = (generation / name).read_bytes().splitlines(keepends=True)
        (draft / name).write_bytes(b"".join(lines[:turns]) + lines[-1][:20])
    (draft / "options.json").write_text(
        json.dumps(json.loads((generation / "options.json").read_text()) | options)
    )
    return {path: path.read_bytes() for path in draft.iterdir()}


def on_disk(text):
    """The files in the output folder that hold this text."""
    return [
        path for path in Path("output").rglob("*") if path.is_file() and text.encode() in path.read_bytes()
    ]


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
