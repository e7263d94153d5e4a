"""Gives a query's words their synonyms."""

from msgspec.structs import replace

from frontend.search.query.phrase_table import PhraseTable
from frontend.search.query.tree import And, Node, Or, Words, combine, required_parts
from index_builder.rules import Blacklists


class Synonyms:
    def __init__(self, blacklists: Blacklists, languages: list[int]) -> None:
        self._table = table = PhraseTable[list[Words]](languages, blacklists.words)
        for entry in blacklists.synonyms.entries:
            phrases, targets = table.parsed(entry.phrases), table.parsed(entry.targets)
            for phrase in phrases:
                table.add(phrase, [it for it in (targets if entry.targets else phrases) if it != phrase])

    def expand(self, node: Node) -> Node:
        """Quoted and excluded words are left alone.

        Each word of a phrase gets the phrase's synonyms: `(school OR lunch) (dinners OR lunch)` finds the same
        pages as `(school dinners) OR lunch`.
        """
        if not self._table:
            return node
        if isinstance(node, Or):
            return combine(Or, map(self.expand, node.parts))
        parts = required_parts(node)
        found: dict[Node, set[Words]] = {}
        for typed, synonyms in self._table.find(
            [it for it in parts if isinstance(it, Words) and not it.exact]
        ):
            for part in typed:
                found.setdefault(part, set()).update(replace(it, field=part.field) for it in synonyms)
        return combine(And, (self._expanded(part, found.get(part, set())) for part in parts))

    def _expanded(self, part: Node, synonyms: set[Words]) -> Node:
        if isinstance(part, Words):
            return replace(part, synonyms=tuple(sorted(synonyms, key=lambda synonym: synonym.words)))
        return self.expand(part) if isinstance(part, Or) else part
