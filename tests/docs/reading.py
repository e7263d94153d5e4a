"""The project's Markdown, taken apart."""

import re
from pathlib import Path

PROJECT = Path(__file__).parents[2]
DOCS = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md"), *PROJECT.glob("benchmarks/*.md")])
_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def name_of(doc):
    return str(doc.relative_to(PROJECT))


def blocks(doc, *languages):
    return [code for language, code in _FENCE.findall(doc.read_text()) if language in languages]


def prose(doc):
    return _FENCE.sub("", doc.read_text())


def code_spans(text):
    return [span.replace("\\|", "|").replace("\n", " ") for span in re.findall(r"`([^`]+)`", text)]


def table_under(doc, heading):
    """The rows of the first table in a section, each cell as its code spans."""
    table = re.search(r"(?m)(?:^\|.*\n)+", doc.read_text().partition(f"# {heading}\n")[2])
    return [[code_spans(cell) for cell in row.split(" | ")] for row in table[0].splitlines()[2:]]
