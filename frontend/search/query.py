"""A parsed query. Trees compare equal whatever the order of their parts, so a tree is also a cache key."""

from collections.abc import Iterable
from itertools import pairwise

import msgspec

from index_builder.text.chunks import UNSPACED, class_of


class Words(msgspec.Struct, frozen=True, cache_hash=True):
    """Folded words that must stand side by side: one word, a compound, or a quoted phrase."""

    words: tuple[str, ...]
    wholes: tuple[str, ...] = ()  # the compounds among them, with their punctuation; they only lift the rank
    exact: bool = False  # no inflections
    field: str = ""  # "intitle", "inurl", or anywhere
    repeats: int = 1  # a long question that keeps coming back to a word is about that word


class Prefix(msgspec.Struct, frozen=True):
    text: str
    field: str = ""


class Filter(msgspec.Struct, frozen=True):
    name: str  # "site", "filetype" or "lang"
    value: str


class Not(msgspec.Struct, frozen=True):
    part: "Node"


class And(msgspec.Struct, frozen=True):
    parts: frozenset["Node"]


class Or(msgspec.Struct, frozen=True):
    parts: frozenset["Node"]


Node = Words | Prefix | Filter | Not | And | Or
NOTHING = Or(frozenset())


def combine(kind: type[And] | type[Or], parts: Iterable[Node]) -> Node:
    flat: set[Node] = set()
    for part in parts:
        flat.update(part.parts if isinstance(part, kind) else (part,))
    return flat.pop() if len(flat) == 1 else kind(frozenset(flat))


def negate(node: Node) -> Node:
    return node.part if isinstance(node, Not) else Not(node)


def required_parts(node: Node) -> frozenset[Node]:
    return node.parts if isinstance(node, And) else frozenset((node,))


def sought(node: Node, is_excluded: bool = False) -> list[Words | Prefix]:
    """The words that count for a page, as opposed to against it."""
    if isinstance(node, (Words, Prefix)):
        return [] if is_excluded else [node]
    if isinstance(node, Not):
        return sought(node.part, not is_excluded)
    return [] if isinstance(node, Filter) else [it for part in node.parts for it in sought(part, is_excluded)]


def without_noise(node: Node, noise: frozenset[str], dropped: set[Words]) -> Node:
    """Stop requiring the noise words that stand beside other words, and put them in `dropped`."""
    if isinstance(node, Or):
        return combine(Or, (without_noise(part, noise, dropped) for part in node.parts))
    if not isinstance(node, And):
        return node
    idle, is_flat = set(), True
    for part in node.parts:
        if not isinstance(part, Words):
            is_flat = False
        elif not (part.exact or part.field) and " ".join(part.wholes or part.words) in noise:
            idle.add(part)
    if is_flat and not idle:
        return node
    rest = node.parts - idle
    if idle and not any(sought(part) for part in rest):
        return node
    dropped |= idle
    return combine(And, (without_noise(part, noise, dropped) for part in rest))


def loosened(node: Node) -> Node:
    """For `match=any`: one of the words is enough, while filters and exclusions still hold."""
    wanted: list[Node] = []
    conditions = []
    for part in required_parts(node):
        if isinstance(part, Words) and not part.exact and len(part.words) > 2 and _is_unspaced(part):
            wanted += [Words(pair, field=part.field) for pair in pairwise(part.words)]
        elif isinstance(part, Words) and not part.exact and part.wholes and len(part.words) > 1:
            wanted += [part, *(Words((word,), field=part.field) for word in part.words)]
        elif sought(part) and not isinstance(part, Not):
            wanted.append(part)
        else:
            conditions.append(part)
    return combine(And, [*conditions, combine(Or, wanted)]) if wanted else node


def _is_unspaced(node: Words) -> bool:
    return class_of(node.words[0]) == UNSPACED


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
