"""Rewrites a parsed tree before it is matched: noise words become optional, and with `match=any` all words do."""

from itertools import pairwise

from msgspec.structs import replace

from frontend.search.query.tree import (
    And,
    Filter,
    Node,
    Not,
    Or,
    Query,
    Words,
    combine,
    required_parts,
    sought,
)
from index_builder.text.chunks import UNSPACED, class_of


def rewrite(node: Node, noise: frozenset[str], match_any: bool = False) -> Query:
    dropped: set[Words] = set()
    node = _rewritten(node, noise, dropped)
    return Query(any_word(node) if match_any else node, frozenset(dropped))


def _rewritten(node: Node, noise: frozenset[str], dropped: set[Words]) -> Node:
    """Stop requiring the noise words that stand beside other words, and put them in `dropped`.

    Also make `-site:` a filter. It keeps a page that has a copy elsewhere, which the negation of `site:` would not.
    """
    if isinstance(node, Not) and isinstance(node.part, Filter) and node.part.name == "site":
        return Filter("-site", node.part.value)
    if not isinstance(node, (And, Or)):
        return node
    optional, is_flat = set(), True
    for part in node.parts:
        if not isinstance(part, Words):
            is_flat = False
        elif isinstance(node, And) and (
            not (part.exact or part.field or part.unfinished) and " ".join(part.wholes or part.words) in noise
        ):
            optional.add(part)
    if is_flat and not optional:
        return node
    rest = node.parts - optional
    if optional and not any(map(sought, rest)):
        rest, optional = node.parts, set()
    dropped |= optional
    return combine(type(node), (_rewritten(part, noise, dropped) for part in rest))


def any_word(node: Node) -> Node:
    """For `match=any`: one of the words is enough, while filters and exclusions still hold."""
    wanted: list[Node] = []
    conditions = []
    for part in required_parts(node):
        if isinstance(part, Words) and not part.exact and len(part.words) > 2 and _is_unspaced(part):
            wanted += [Words(pair, field=part.field) for pair in pairwise(part.words)]
            wanted += part.synonyms
        elif isinstance(part, Words) and not part.exact and part.wholes and len(part.words) > 1:
            *pieces, last = (Words((word,), field=part.field) for word in part.words)
            wanted += [part, *pieces, replace(last, unfinished=part.unfinished)]
        elif sought(part) and not isinstance(part, Not):
            wanted.append(part)
        else:
            conditions.append(part)
    return combine(And, [*conditions, combine(Or, wanted)]) if wanted else node


def _is_unspaced(node: Words) -> bool:
    return class_of(node.words[0] or " ") == UNSPACED
