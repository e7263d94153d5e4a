"""Makes and checks entries that are about to be added to a list."""

from collections.abc import Callable
from pathlib import Path

from index_builder.errors import UsageError
from index_builder.rules.blacklists import Blacklists
from index_builder.rules.list_files import Kind, Rule, read_entries
from index_builder.rules.normal_form import split_url
from index_builder.rules.rule_list import RuleList


def rules_of(kind: Kind, entries: list[str]) -> Blacklists:
    """Blacklists of just these entries. One that a file could not hold, or that means nothing, is refused."""
    for entry in entries:
        if not _fits_a_line(entry):
            raise UsageError(f"Cannot block {entry!r}: an entry is one line, with no comment in it.")
    rules = Blacklists([RuleList(kind, "", [Rule(entry, "", 1) for entry in entries], None, "", "")])
    if not (rules.urls or rules.words):
        reasons = [problem.partition(" skipped ")[2] for problem in rules.problems]
        raise UsageError(f"Cannot block {reasons[0] if reasons else f'{entries[0]!r}: it names nothing.'}")
    return rules


def check_entry(entry: str, read: Callable[[Rule], object]) -> None:
    """Refuses an entry that a file could not hold, or that `read` does not understand."""
    try:
        read(Rule(entry, "", 1))
    except ValueError as reason:
        raise UsageError(f"Cannot add {entry!r}: {reason}.") from reason
    if not _fits_a_line(entry):
        raise UsageError(f"Cannot add {entry!r}: an entry is one line, with no comment in it.")


def _fits_a_line(entry: str) -> bool:
    is_text = entry.isprintable() and "\ufffd" not in entry
    return is_text and [rule.text for rule in read_entries(Path(), [(1, entry)])] == [entry]


def page_entry(url: str) -> str:
    """The entry for just this page. A bare home page would stand for its whole host."""
    _, path, query = split_url(url)
    return url if query or path.strip("/") or "#" in url else url.rstrip("/") + "/index.html"
