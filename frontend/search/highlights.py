"""Which stretches of a text to mark."""

from itertools import groupby

import numpy as np

from frontend.search.meanings import Meanings
from frontend.search.occurrences import COLUMNS, FILLED, POSITION, keep_whole_phrases
from frontend.search.plan import Plan
from frontend.search.query import Node, Prefix, sought
from frontend.search.results import Span
from index_builder.text.analysis import analyze, atom_spans
from index_builder.text.chunks import chunks_of
from index_builder.text.folding import fold


def atom_span(text: str, chunk: Span, atom: int) -> Span:
    start, end = chunk
    first, last = atom_spans(text[start:end])[atom]
    return start + first, start + last


class Highlighter:
    """Marks a query in text whose positions the index does not have."""

    def __init__(self, node: Node, plan: Plan, meanings: Meanings) -> None:
        self._deadline = meanings.deadline
        self._followers = plan.slots.followers
        self._prefixes = tuple(part.text for part in sought(node) if isinstance(part, Prefix))
        self._slots: dict[str, int] = {}
        for slot, words in enumerate(plan.slot_words):
            for folded in meanings.corpus.vocabulary.folded(np.array(words, np.int64)):
                self._slots[folded] = self._slots.get(folded, 0) | 1 << slot & ~plan.slots.noise

    def _filled(self, word: str) -> int:
        folded = fold(word)
        return self._slots.get(folded, 0) | folded.startswith(self._prefixes) << 62

    def _filled_by(self, chunk: str) -> list[int]:
        """The slots that each of a chunk's positions fills."""
        self._deadline.check()
        atoms, extras = analyze(chunk)
        filled = list(map(self._filled, atoms))
        for atom, word in extras:
            filled[atom] |= self._filled(word)
        return filled

    def spans(self, text: str) -> list[Span]:
        chunks = chunks_of(text) if self._slots or self._prefixes else []
        filled_by = {chunk: self._filled_by(chunk) for chunk in set(chunks)}
        places = {}  # for each position that fills a slot: its chunk's span and width, and its atom
        rows, position, end = [], 0, 0
        for chunk in chunks:
            start = text.find(chunk, end)
            end, filled = start + len(chunk), filled_by[chunk]
            for atom, slots in enumerate(filled) if any(filled) else ():
                places[position + atom] = start, end, len(filled), atom
                rows.append((position + atom, slots))
            position += len(filled)
        found = np.zeros((len(rows), COLUMNS), np.int64)
        found[:, [POSITION, FILLED]] = np.reshape(rows, (-1, 2))
        marked = found[: keep_whole_phrases(found, len(found), self._followers), POSITION].tolist()
        spans: list[Span] = []
        for (start, end, width), group in groupby(map(places.__getitem__, marked), lambda place: place[:3]):
            marked_atoms = [atom for *_, atom in group]
            if len(marked_atoms) < width:
                spans += [atom_span(text, (start, end), atom) for atom in marked_atoms]
            else:
                spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, end))
        return spans
