"""Reads whatever is typed into a query tree. A stray quote, bracket or operator is never an error."""

import re
from collections import Counter
from functools import lru_cache
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from frontend.i18n import N_, QueryError
from frontend.search.deadline import NO_DEADLINE, Deadline
from frontend.search.query.joining import StartsWord, with_joined
from frontend.search.query.periods import first_day
from frontend.search.query.tree import NOTHING, And, Filter, Node, Not, Or, Prefix, Words, combine, negate
from index_builder.text.analysis import analyze
from index_builder.text.chunks import LETTER, MARK, UNSPACED, chunks_of, class_of
from index_builder.text.folding import fold, with_digraphs

_QUOTES = '"“”„«»＂'
TOKEN = re.compile(
    rf"""(?P<minus>(?<![^\s(])-(?=[^\s)-]))
       | (?P<filter>(?i:(?:site|filetype|lang):\s*|(?:after|before):(?:\s+(?=\d{{4}}\b))?(?!:))
                   [{_QUOTES}]?[^\s(){_QUOTES}]+[{_QUOTES}]?)
       | (?P<field>(?i:intitle|inurl):(?=\s*[^\s)]))
       | (?P<phrase>(?:(?<![^\s(:-])[{_QUOTES}]|[{_QUOTES}](?=\w[^{_QUOTES}]*[{_QUOTES}]))[^{_QUOTES}]*[{_QUOTES}]?)
       | (?P<open>\() | (?P<close>\))
       | (?P<text>[^\s(){_QUOTES}]+)""",
    re.VERBOSE,
)
OPERATORS = ("AND", "OR", "NOT")


def parse(
    text: str,
    max_depth: int,
    deadline: Deadline = NO_DEADLINE,
    brackets_exclude: bool = False,
    prefix: bool = False,
    starts_word: StartsWord | None = None,
) -> Node:
    """With `brackets_exclude`, as at the lookup prompt, `cat (dog fish)` is `cat -dog -fish`.

    With `prefix`, a word that ends the text is unfinished. With `starts_word`, neighbours may be one word.
    """
    is_unfinished = prefix and text != "" and class_of(text[-1]) in (LETTER, MARK)
    parser = _QueryParser(
        _tokens(text)[::-1], max_depth, deadline, brackets_exclude, is_unfinished, starts_word
    )
    parts = parser.parts("", 0)
    return _all_of(parts) or NOTHING


def _tokens(text: str) -> list[tuple[str, str]]:
    """Each with its kind. Operators with nothing else are words."""
    if text.replace(" ", "").isalnum():
        tokens = [("text", word) for word in text.split()]
    else:
        tokens = [(match.lastgroup or "", match[0]) for match in TOKEN.finditer(text)]
    if text.islower() or all(token in OPERATORS for _, token in tokens):
        return tokens
    return [(token if token in OPERATORS else kind, token) for kind, token in tokens]


def _all_of(parts: list[Node]) -> Node | None:
    return combine(And, parts) if len(parts) > 1 else parts[0] if parts else None


class _QueryParser(Struct, gc=False):
    tokens: list[tuple[str, str]]  # those that are left, the next one last
    max_depth: int
    deadline: Deadline
    brackets_exclude: bool
    is_unfinished: bool
    starts_word: StartsWord | None

    def parts(self, outer_field: str, depth: int) -> list[Node]:
        """What is required, up to the bracket that closes this level."""
        if depth > self.max_depth:
            message = N_("The query has more than %(most)s levels of brackets. Use fewer.")
            raise QueryError(message, most=self.max_depth)
        choices: list[list[Node]] = []
        field, is_negated, is_choice = outer_field, False, False
        while self.tokens:
            kind, token = self.tokens.pop()
            if kind == "close":
                if depth:
                    break
            elif kind in ("minus", "NOT"):
                is_negated = not is_negated
            elif kind == "field":
                field = token[:-1].lower()
            elif kind == "OR":
                is_choice = bool(choices)
            elif kind != "AND":
                node = self._operand(kind, token, field, depth, is_negated)
                if node and is_negated and not (kind == "open" and self.brackets_exclude):
                    node = negate(node)
                if node and is_choice:
                    choices[-1].append(node)
                elif node:
                    choices.append([node])
                field, is_negated, is_choice = outer_field, False, is_choice and not node
        parts = [nodes[0] if len(nodes) == 1 else combine(Or, nodes) for nodes in choices]
        if len(parts) == 1:
            return parts
        if len(set(parts)) < len(parts):
            parts = [
                replace(part, repeats=count) if isinstance(part, Words) else part
                for part, count in Counter(parts).items()
            ]
        return with_joined(parts, self.starts_word) if self.starts_word else parts

    def _operand(self, kind: str, token: str, field: str, depth: int, is_negated: bool) -> Node | None:
        self.deadline.check()
        if kind == "filter":
            name, _, value = token.partition(":")
            name, value = name.lower(), value.strip().strip(_QUOTES).lower()
            return Filter(name, first_day(name, value) if name in ("after", "before") else value)
        if kind == "open":
            parts = self.parts(field, depth + 1)
            if self.brackets_exclude:
                parts = [part if isinstance(part, Not) else Not(part) for part in parts]
        else:
            parts = _bare_words(token, field) if kind == "text" else _phrase(token, field)
            if self.is_unfinished and not (self.tokens or is_negated) and parts:
                parts[-1] = _unfinished(parts[-1])
        return _all_of(parts)


def _unfinished(node: Node) -> Node:
    is_spaced = isinstance(node, Words) and class_of(node.words[-1] or " ") == LETTER
    return replace(node, unfinished=True) if is_spaced else node


def _phrase(text: str, field: str) -> list[Node]:
    return [words] if (words := _words(chunks_of(text), True, field)) else []


def _bare_words(text: str, field: str) -> list[Node]:
    """Each word or compound is required by itself; characters of an unspaced script must stay together."""
    if text.isascii() and text.isalnum():  # nothing to take apart
        return [_plain_word(text, field)]
    chunks = chunks_of(text)
    parts: list[Node | None] = []
    if len(chunks) > 1 and text.endswith("*") and class_of(chunks[-2]) == LETTER:
        parts.append(Prefix(fold(chunks[-2]), field))
        del chunks[-2:]
    if len(chunks) > 2 and any(len(chunk) < 3 and class_of(chunk) == LETTER for chunk in chunks):
        parts.append(_words(chunks, False, field))  # the pieces of `AT&T` or `I/O` mean nothing apart
        chunks = []
    for kind, group in groupby(chunks, class_of):
        if kind == UNSPACED:
            parts.append(_words(list(group), False, field))
        else:
            parts += [_words([chunk], False, field) for chunk in group]
    return [part for part in parts if part]


@lru_cache(1 << 12)  # the same object is quicker to find among the kept words than an equal one
def _plain_word(text: str, field: str) -> Words:
    return Words((fold(text),), field=field)


def _words(chunks: list[str], exact: bool, field: str) -> Words | None:
    words: list[str] = []
    wholes = []
    for chunk in chunks:
        atoms = list(map(fold, analyze(chunk)[0]))
        words += atoms
        if atoms and (whole := fold(chunk)) != atoms[0]:
            wholes.append(whole)
    if (
        len(chunks) == len(words) == 1
        and not exact
        and (spelt := with_digraphs(chunks[0])) != fold(chunks[0])
    ):
        return Words(tuple(words), tuple(wholes), field=field, variants=(Words((spelt,), field=field),))
    return Words(tuple(words), tuple(wholes), exact, field) if words else None
