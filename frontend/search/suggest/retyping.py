"""Edits a query's text and keeps the rest as it was typed."""

import re

from frontend.search.query.parser import OPERATORS, TOKEN
from index_builder.text.analysis import atom_spans
from index_builder.text.chunks import chunks_of
from index_builder.text.folding import fold

_OPERANDS = ("text", "phrase", "filter")


def with_fixes(query: str, fixes: dict[str, str]) -> str:
    """`fixes` has the replacement for each of some folded words or compounds."""

    def fix_chunk(chunk: str) -> str:
        if fold(chunk) in fixes:
            return fixes[fold(chunk)]
        for start, end in reversed(atom_spans(chunk)):
            chunk = chunk[:start] + fixes.get(fold(chunk[start:end]), chunk[start:end]) + chunk[end:]
        return chunk

    def fix_token(token: re.Match[str]) -> str:
        if token.lastgroup not in ("text", "phrase") or token[0] in OPERATORS or token[0].endswith(":"):
            return token[0]
        pieces, done = [], 0
        for chunk in chunks_of(token[0]):
            at = token[0].find(chunk, done)
            pieces += [token[0][done:at], fix_chunk(chunk)]
            done = at + len(chunk)
        return "".join(pieces)

    return TOKEN.sub(fix_token, query)


def with_capital_or(query: str) -> str:
    """Each `or` that stands between two operands becomes the operator."""
    tokens = [*TOKEN.finditer(query)]
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        is_between = before.lastgroup in (*_OPERANDS, "close") and after.lastgroup != "close"
        if token[0] == "or" and is_between:
            query = f"{query[: token.start()]}OR{query[token.end() :]}"
    return query


def as_plain_words(text: str) -> str:
    """Some text, such as a title, as a query for its words: nothing in it is read as an operator."""

    def plain(token: re.Match[str]) -> str:
        if token.lastgroup == "minus":
            return ""
        if token.lastgroup in ("filter", "field"):
            return token[0].replace(":", " ")
        return token[0].lower() if token[0] in OPERATORS else token[0]

    return " ".join(TOKEN.sub(plain, text).split())
