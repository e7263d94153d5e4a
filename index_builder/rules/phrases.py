"""The entries of `synonyms.txt` and `pins.txt`: how each is read from a line, and written as one."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from index_builder.rules.list_files import Kind, Rule
from index_builder.rules.rule_list import RuleList
from index_builder.typed_urls import spellings

MOST_PHRASES = 50  # on one line
_SEPARATORS = ",;\t，；、"
_ARROW = re.compile(r"=>|->|→")
_SYNTAX = re.compile(rf"{_ARROW.pattern}|[{_SEPARATORS}=]|://|(?<!\w)#+")
_Entry = TypeVar("_Entry")


class SynonymRule(NamedTuple):
    """Each phrase also finds the targets or, if there are none, the other phrases."""

    rule: Rule
    phrases: list[str]
    targets: list[str]


class PinRule(NamedTuple):
    rule: Rule
    phrases: list[str]
    url: str


class PhraseRules(Generic[_Entry]):
    """The entries of one kind of list, and a sentence for each line that was not understood."""

    def __init__(self, lists: list[RuleList], kind: Kind, read: Callable[[Rule], _Entry]) -> None:
        self.entries: list[_Entry] = []
        self.problems: list[str] = []
        for rule in (rule for found in lists if found.kind == kind for rule in found.rules):
            try:
                self.entries.append(read(rule))
            except ValueError as reason:
                self.problems.append(rule.problem(reason))


def read_synonyms(rule: Rule) -> SynonymRule:
    left, *right = _ARROW.split(rule.text)
    if len(right) > 1 or "=" in left + "".join(right):
        raise ValueError("write `lunch, canteen`, or with one arrow, `hols => holidays`")
    phrases = _checked(left)
    if not right and len(phrases) < 2:
        raise ValueError("synonyms are two or more words or phrases, with commas between them")
    return SynonymRule(rule, phrases, _checked(right[0]) if right else [])


def read_pin(rule: Rule) -> PinRule:
    left, *right = re.split(f"{_ARROW.pattern}|=", rule.text, maxsplit=1)
    if not right or "://" in left:
        raise ValueError("write the queries, then =, then the page's address")
    address = right[0].strip().strip(f'"<>{_SEPARATORS} ')
    if not (urls := spellings(address)) or re.search(r"[\s,;]https?://", address):
        raise ValueError("what follows = must be the address of one page")
    return PinRule(rule, _checked(left), urls[0])


def split_phrases(text: str) -> list[str]:
    """Quotes are dropped, since a spreadsheet puts them around a cell that holds a comma."""
    cells = re.split(f"[{_SEPARATORS}]", re.sub('["“”„]', " ", text))
    return list(dict.fromkeys(" ".join(cell.split()) for cell in cells if cell.strip()))


def _checked(text: str) -> list[str]:
    phrases = split_phrases(text)
    if not phrases or not all(any(map(str.isalnum, phrase)) for phrase in phrases):
        raise ValueError("a word is missing")
    if len(phrases) > MOST_PHRASES:
        raise ValueError(f"it has more than {MOST_PHRASES} words or phrases in a row")
    return phrases


def synonyms_line(phrases: Sequence[str], targets: Sequence[str]) -> str:
    return _joined(phrases) + f" => {_joined(targets)}" * bool(targets)


def pin_line(phrases: Sequence[str], url: str) -> str:
    return f"{_joined(phrases)} = {url}"


def _joined(phrases: Iterable[str]) -> str:
    """Line breaks and the files' own syntax become spaces, which is all that they are in a query."""
    return ", ".join(split_phrases(",".join(_SYNTAX.sub(" ", phrase) for phrase in phrases)))
