"""Finds the spans to highlight by analyzing a text again, where the index does not have its positions."""

from itertools import groupby

import numpy as np

from frontend.search.matching.occurrences import COLUMNS, FILLED, POSITION, keep_whole_phrases
from frontend.search.matching.term_lookup import TermLookup
from frontend.search.matching.token_filter import SLOTS
from frontend.search.matching.weighting import WeightedQuery
from frontend.search.query.tree import Prefix
from frontend.search.results import Span
from index_builder.text.analysis import analyze, atom_spans
from index_builder.text.chunks import each_chunk
from index_builder.text.folding import fold


def atom_span(text: str, chunk: Span, atom: int) -> Span:
    start, end = chunk
    first, last = atom_spans(text[start:end])[atom]
    return start + first, start + last


class Highlighter:
    def __init__(self, query: WeightedQuery, lookup: TermLookup) -> None:
        self._deadline, self._rules, self._followers = lookup.deadline, lookup.rules, query.slots.followers
        self._prefixes = tuple(part.text for part in query.parts if isinstance(part, Prefix))
        self._known: dict[str, list[int]] = {}  # what `_filled_by` gave
        self._slots: dict[str, int] = {}
        for slot, filling in enumerate(query.filling):
            for folded in lookup.corpus.vocabulary.folded(filling.words):
                self._slots[folded] = self._slots.get(folded, 0) | 1 << slot & ~query.slots.noise

    def _filled(self, word: str) -> int:
        folded = fold(word)
        return self._slots.get(folded, 0) | folded.startswith(self._prefixes) << SLOTS

    def _filled_by(self, chunk: str) -> list[int]:
        """The slots that each of a chunk's positions fills."""
        atoms, extras = analyze(chunk)
        filled = list(map(self._filled, atoms))
        for atom, word in extras:
            filled[atom] |= self._filled(word)
        return [0] * len(atoms) if any(filled) and self._rules.spans(chunk) else filled

    def spans(self, text: str) -> list[Span]:
        places = {}  # for each position that fills a slot: its chunk's span and width, and its atom
        rows, position, end = [], 0, 0
        for chunk in each_chunk(text) if self._slots or self._prefixes else ():
            self._deadline.check()
            if (filled := self._known.get(chunk)) is None:
                filled = self._known[chunk] = self._filled_by(chunk)
            start = text.find(chunk, end)
            end = start + len(chunk)
            for atom, slots in enumerate(filled) if any(filled) else ():
                places[position + atom] = start, end, len(filled), atom
                rows.append((position + atom, slots))
            position += len(filled)
        occurrences = np.zeros((len(rows), COLUMNS), np.int64)
        occurrences[:, [POSITION, FILLED]] = np.reshape(rows, (-1, 2))
        marked = occurrences[
            : keep_whole_phrases(occurrences, len(occurrences), self._followers), POSITION
        ].tolist()
        spans: list[Span] = []
        for (start, end, width), group in groupby(map(places.__getitem__, marked), lambda place: place[:3]):
            self._deadline.check()
            marked_atoms = [atom for *_, atom in group]
            if len(marked_atoms) < width:
                spans += [atom_span(text, (start, end), atom) for atom in marked_atoms]
            else:
                spans.append((spans.pop()[0] if spans and spans[-1][1] == start else start, end))
        return spans
