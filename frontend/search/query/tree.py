"""A parsed query. Trees compare equal whatever the order of their parts, so a tree is also a cache key."""

from collections.abc import Iterable

import msgspec


class Words(msgspec.Struct, frozen=True, cache_hash=True):
    """Folded words that must stand side by side: one word, a compound, or a quoted phrase."""

    words: tuple[str, ...]
    wholes: tuple[str, ...] = ()  # the compounds among them, with their punctuation; they only lift the rank
    exact: bool = False  # no inflections
    field: str = ""  # "intitle", "inurl", or anywhere
    repeats: int = 1  # how often it was typed, which multiplies its weight
    synonyms: tuple["Words", ...] = ()  # any of them matches in its place
    variants: tuple["Words", ...] = ()  # so do these ways to write it, which only the typed text shows
    unfinished: bool = False  # the last word is still being typed


class Prefix(msgspec.Struct, frozen=True):
    text: str
    field: str = ""


class Filter(msgspec.Struct, frozen=True):
    name: str  # "site", "filetype", "lang", "after" or "before"; after rewriting, also "-site"
    value: str


class Not(msgspec.Struct, frozen=True):
    part: "Node"


class And(msgspec.Struct, frozen=True):
    parts: frozenset["Node"]


class Or(msgspec.Struct, frozen=True):
    parts: frozenset["Node"]


Node = Words | Prefix | Filter | Not | And | Or
NOTHING = Or(frozenset())


class Query(msgspec.Struct, frozen=True, gc=False):
    """A tree after rewriting."""

    root: Node
    noise: frozenset[Words]  # the noise words that were taken out of it: they rank, but are not required
    pins: tuple[int, ...] = ()  # the pages that come first, if they pass its filters and exclusions
    question: str = ""  # its words as they were typed, if `match=auto` may list pages that lack some


def combine(kind: type[And] | type[Or], parts: Iterable[Node]) -> Node:
    flat: set[Node] = set()
    for part in parts:
        if isinstance(part, kind):
            flat |= part.parts
        else:
            flat.add(part)
    return flat.pop() if len(flat) == 1 else kind(frozenset(flat))


def negate(node: Node) -> Node:
    return node.part if isinstance(node, Not) else Not(node)


def required_parts(node: Node) -> frozenset[Node]:
    return node.parts if isinstance(node, And) else frozenset((node,))


def has_choice(node: Node) -> bool:
    """Whether a page can match without all the words."""
    return isinstance(node, Or) or (isinstance(node, And) and any(map(has_choice, node.parts)))


def has_negation(node: Node) -> bool:
    return isinstance(node, Not) or (isinstance(node, And | Or) and any(map(has_negation, node.parts)))


def sought(node: Node, is_excluded: bool = False) -> list[Words | Prefix]:
    """The words and prefixes that are not negated."""
    if isinstance(node, (Words, Prefix)):
        return [] if is_excluded else [node]
    if isinstance(node, Not):
        return sought(node.part, not is_excluded)
    found = []
    for part in () if isinstance(node, Filter) else node.parts:
        found += sought(part, is_excluded)
    return found


def spelled(node: Node) -> str:
    """A query that means the same as the tree."""
    if isinstance(node, Filter):
        return f"{node.name}:{node.value}"
    if isinstance(node, Not):
        return f"-{spelled(node.part)}"
    if isinstance(node, And | Or):
        return "(" + (" OR " if isinstance(node, Or) else " ").join(sorted(map(spelled, node.parts))) + ")"
    field = node.field and f"{node.field}:"
    if isinstance(node, Prefix):
        return f"{field}{node.text}*"
    return field + (f'"{" ".join(node.words)}"' if node.exact else "-".join(node.wholes or node.words))
