"""Which queries `match=auto` may widen: plain words, with or without filters."""

from frontend.search.query.parser import OPERATORS, TOKEN, parse
from frontend.search.query.tree import Filter, Node, Not, Or, Words, required_parts, sought


def plain_text(typed: str, node: Node) -> str:
    """The typed words without the filters. It is empty if the query has an operator, quotes or no words.

    `node` is the root of its query.
    """
    if not all(_is_filter(part) or _is_plain(part) for part in required_parts(node)):
        return ""
    words = [token[0] for token in TOKEN.finditer(typed) if token.lastgroup == "text" and token[0] != "OR"]
    return " ".join(words) if sought(node) and set(words).isdisjoint(OPERATORS) else ""


def as_typed(text: str) -> dict[tuple[str, ...], str]:
    """For the words of each part of a plain text, how they were typed, in that order."""
    return {
        part.words: token.strip(",.;:!?¿¡'’…")
        for token in text.split()
        for part in sought(parse(token, 1))
        if isinstance(part, Words)
    }


def _is_plain(node: Node) -> bool:
    return isinstance(node, Words) and not (node.exact or node.field)


def _is_filter(node: Node) -> bool:
    if isinstance(node, Or):
        return all(map(_is_filter, node.parts))
    return isinstance(node.part if isinstance(node, Not) else node, Filter)
