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


def add_highlight(spans: list[Span], text: str, start: int, end: int, atom: int) -> None:
    """Mark the chunk at `text[start:end]`, or one of its atoms. Marks that touch are joined."""
    if atom >= 0:
        atoms = atom_spans(text[start:end])
        start, end = start + atoms[atom][0], start + atoms[atom][1]
    if spans and spans[-1][1] >= start:
        start = spans.pop()[0]
    spans.append((start, end))


class Highlighter:
    """Marks a query in text whose positions the index does not have."""

    def __init__(self, node: Node, plan: Plan, meanings: Meanings) -> None:
        self._followers = plan.slots.followers
        self._prefixes = tuple(part.text for part in sought(node) if isinstance(part, Prefix))
        self._slots: dict[str, int] = {}
        for word, bit, _ in plan.slots.words.tolist():
            folded = meanings.corpus.vocabulary.word(word).folded
            self._slots[folded] = self._slots.get(folded, 0) | bit & ~plan.slots.noise

    def _filled(self, word: str) -> int:
        folded = fold(word)
        return self._slots.get(folded, 0) | folded.startswith(self._prefixes) << 62

    def spans(self, text: str) -> list[Span]:
        places: list[
            tuple[int, int, int, int]
        ] = []  # for each position: its chunk's span and width, and its atom
        filled: list[int] = []
        end = 0
        for chunk in chunks_of(text):
            start = end + (not text.startswith(chunk, end) and text[end] == " ")
            end = start + len(chunk)
            atoms, extras = analyze(chunk)
            filled += map(self._filled, atoms)
            for atom, word in extras:
                filled[len(places) + atom] |= self._filled(word)
            places += [(start, end, len(atoms), atom) for atom in range(len(atoms))]
        found = np.empty((len(filled), COLUMNS), np.int64)
        found[:, POSITION], found[:, FILLED] = range(len(filled)), filled
        marked = found[: keep_whole_phrases(found, len(found), self._followers), POSITION].tolist()
        spans: list[Span] = []
        for (start, end, width), group in groupby(map(places.__getitem__, marked), lambda place: place[:3]):
            marked_atoms = [atom for *_, atom in group]
            for atom in [-1] if len(marked_atoms) == width else marked_atoms:
                add_highlight(spans, text, start, end, atom)
        return spans
