"""Word 97 to 2003: the body, then notes and text boxes, then headers and footers. Nothing hidden."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, pairwise
from struct import unpack_from

import numpy as np

from index_builder.arrays import Array
from scrapy_project.extraction.documents import fields, superscripts
from scrapy_project.extraction.documents.binary.compound import CompoundFile
from scrapy_project.extraction.documents.binary.doc_formatting import (
    DELETED,
    VANISH,
    Modifiers,
    Style,
    Styles,
    formatted_runs,
    modifiers,
)
from scrapy_project.extraction.documents.binary.drawings import Shape, records, shapes
from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.extracted import LOCKED, Extracted, Source, UnreadableError

# Places in the file information block's list of tables.
_STYLES, _FOOTNOTE_MARKS, _SECTIONS, _MARGINS, _CHARACTER_PAGES, _PARAGRAPH_PAGES = 1, 2, 6, 11, 12, 13
_SETTINGS, _PIECES, _ANCHORS, _ENDNOTE_MARKS, _DRAWINGS, _TEXT_BOXES = 31, 33, 40, 46, 50, 56
# The parts of the text, in their order.
_FOOTNOTE_PART, _MARGIN_PART, _ENDNOTE_PART, _TEXT_BOX_PART = 1, 2, 5, 6
_FIRST_VERSION = 0xC0
_ENCRYPTED, _SECOND_TABLE = 0x100, 0x200
_TITLE_PAGE = 0x300A
_PIECE_SPRMS = {0x41: DELETED, 0x5C: VANISH}
_WINDOWS_1252 = np.frombuffer(bytes(range(256)).decode("cp1252", "replace").encode("utf-16-le"), "<u2")
# The marks of paragraphs, cells and fields, which are kept even when hidden.
_STRUCTURE = [ord(it) for it in f"\r\x07{fields.BEGIN}{fields.SEPARATOR}{fields.END}"]
_HEADING_END = 0xFDE0  # plus its level: noncharacters that stand in for a heading's paragraph mark
_PARAGRAPH = re.compile("([^\r\x07\x0c\x0e\ufde1-\ufde9]+)([\ufde1-\ufde9]?)")


def read(source: Source) -> Extracted:
    file = CompoundFile(source.body)
    document = _Document(file)
    content = DocumentText(file.properties(), hidden=[document.hidden_text()])
    shown = [
        document.text(0, document.part_starts[_FOOTNOTE_PART]),
        *document.notes(_FOOTNOTE_MARKS, _FOOTNOTE_PART),
        *document.notes(_ENDNOTE_MARKS, _ENDNOTE_PART),
        *document.drawn_texts(),
    ]
    for text, end in _PARAGRAPH.findall("\r".join(shown)):
        content.add(text, ord(end) - _HEADING_END if end else None)
    content.add_boilerplate(text for text, _ in _PARAGRAPH.findall("\r".join(document.margins())))
    return content.extracted(source)


class _Document:
    """Positions count UTF-16 units from the start of the text."""

    def __init__(self, file: CompoundFile) -> None:
        self._stream = file.stream("WordDocument")
        version, flags = unpack_from("<2xH6xH", self._stream)
        if version < _FIRST_VERSION:
            raise UnreadableError("Files of Word 95 and earlier cannot be read. Save it in a newer format.")
        if flags & _ENCRYPTED:
            raise UnreadableError(LOCKED)
        self._tables = file.stream("1Table" if flags & _SECOND_TABLE else "0Table")
        self.part_starts = [0, *accumulate(unpack_from("<8I", self._stream, 76))]
        self._units, offsets, pieces, piece_modifiers = self._read_pieces()
        is_hidden, is_raised, levels = self._styles(offsets, pieces, piece_modifiers).T
        ends_heading = (self._units == ord("\r")) & (levels > 0)
        is_structure = np.isin(self._units, _STRUCTURE)
        self._is_kept, self._is_raised = (is_hidden == 0) | is_structure, (is_raised == 1) & ~is_structure
        self._units[ends_heading] = levels[ends_heading].astype("<u2") + _HEADING_END

    def text(self, start: int, end: int) -> str:
        is_kept = self._is_kept[start:end]
        edges = np.flatnonzero(np.diff(self._is_raised[start:end][is_kept], prepend=0, append=0))
        marks = np.resize([ord(superscripts.START), ord(superscripts.END)], len(edges))
        text = (
            np.insert(self._units[start:end][is_kept], edges, marks).tobytes().decode("utf-16-le", "ignore")
        )
        return fields.field_results(text).replace("\x1e", "-").replace("\x1f", "")  # Word's own hyphens

    def hidden_text(self) -> str:
        return str(self._units[~self._is_kept].tobytes(), "utf-16-le", "ignore")

    def notes(self, marks: int, part: int) -> Iterator[str]:
        """Those whose mark is shown. The table of their texts follows the table of their marks."""
        for (mark, _, _), (start, end, _) in zip(
            self._ranges(marks, 2), self._ranges(marks + 1), strict=False
        ):
            if self._is_kept[mark]:
                yield self._part_text(part, start, end)

    def drawn_texts(self) -> Iterator[str]:
        drawn = list(self._shapes())
        hidden = {shape.id for shape in drawn if shape.is_hidden}
        anchors = {unpack_from("<I", data)[0]: at for at, _, data in self._ranges(_ANCHORS, 26)}
        anchor = None
        for shape in drawn:  # a shape in a group has no anchor, and follows the group, which has
            anchor = anchors.get(shape.id, anchor)
            if anchor is not None and not self._is_kept[anchor]:
                hidden.add(shape.id)
        yield from (shape.word_art for shape in drawn if shape.id in anchors and shape.id not in hidden)
        for start, end, data in self._ranges(_TEXT_BOXES, 22)[:-1]:
            is_unused, shape_id = unpack_from("<8xH4xI", data)
            if not is_unused and shape_id not in hidden:
                yield self._part_text(_TEXT_BOX_PART, start, end)

    def margins(self) -> Iterator[str]:
        """The headers and footers in use. Word keeps those of first and even pages when they are off."""
        even = bool(int.from_bytes(self._table(_SETTINGS)[:1]) & 1)
        first = False
        for _, _, section in self._ranges(_SECTIONS, 12):
            if (at := unpack_from("<2xi", section)[0]) >= 0:
                size = unpack_from("<H", self._stream, at)[0]
                first |= bool(modifiers(self._stream[at + 2 : at + 2 + size]).get(_TITLE_PAGE))
        margins = self._ranges(_MARGINS)[6:-1]  # after six separators of notes
        for number, (start, end, _) in enumerate(margins):
            if (even, True, even, True, first, first)[number % 6]:
                yield self._part_text(_MARGIN_PART, start, end)

    def _part_text(self, part: int, start: int, end: int) -> str:
        first, last = self.part_starts[part : part + 2]
        return self.text(first + start, min(first + end, last))

    def _table(self, place: int) -> bytes:
        start, size = unpack_from("<II", self._stream, 154 + 8 * place)
        return self._tables[start : start + size]

    def _ranges(self, place: int, data_size: int = 0) -> list[tuple[int, int, bytes]]:
        return _ranges(self._table(place), data_size)

    def _shapes(self) -> Iterator[Shape]:
        """After the records that all drawings share, each drawing has one byte before it."""
        data = memoryview(self._table(_DRAWINGS))
        while record := next(records(data), None):
            yield from shapes(record.data)
            data = data[8 + len(record.data) + 1 :]

    def _read_pieces(self) -> tuple[Array, Array, Array, list[Modifiers]]:
        """For each position its unit, its offset in the stream and its piece; and each piece's own formatting."""
        table, at, shared = self._table(_PIECES), 0, []
        while table[at] == 1:
            size = unpack_from("<H", table, at + 1)[0]
            shared.append(modifiers(table[at + 3 : at + 3 + size]))
            at += 3 + size
        pieces = _ranges(table[at + 5 :], 8)
        lengths = [end - start for start, end, _ in pieces]
        if min(lengths) < 0 or sum(lengths) > len(self._stream):
            raise ValueError("its text is longer than the file")
        units, offsets, own = [], [], []
        for length, (_, _, piece) in zip(lengths, pieces, strict=True):
            offset, change = unpack_from("<2xIH", piece)
            if offset & 1 << 30:  # one byte for each character
                offset, width = (offset ^ 1 << 30) // 2, 1
                units.append(_WINDOWS_1252[np.frombuffer(self._stream, np.uint8, length, offset)])
            else:
                width = 2
                units.append(np.frombuffer(self._stream, "<u2", length, offset))
            offsets.append(np.arange(offset, offset + width * length, width, dtype=np.int32))
            own.append(
                shared[change >> 1] if change & 1 else {_PIECE_SPRMS.get(change >> 1 & 0x7F, 0): change >> 8}
            )
        return (
            np.concatenate(units),
            np.concatenate(offsets),
            np.repeat(np.arange(len(pieces), dtype=np.int32), lengths),
            own,
        )

    def _styles(self, offsets: Array, pieces: Array, piece_modifiers: list[Modifiers]) -> Array:
        """A `Style` for each position, as a row."""
        styles = Styles(self._table(_STYLES))
        run_starts, run_formats = formatted_runs(self._stream, self._table(_CHARACTER_PAGES), False)
        paragraph_starts, paragraph_styles = formatted_runs(self._stream, self._table(_PARAGRAPH_PAGES), True)
        runs = run_starts.searchsorted(offsets, "right") - 1
        # The mark that ends a paragraph or a cell holds its style.
        marks = np.flatnonzero((self._units == ord("\r")) | (self._units == 7))
        is_start = np.diff(runs, prepend=-1).astype(bool) | np.diff(pieces, prepend=-1).astype(bool)
        is_start[marks[marks + 1 < len(is_start)] + 1] = True
        starts = np.flatnonzero(is_start)
        next_marks = marks.take(marks.searchsorted(starts), mode="clip")
        paragraphs = paragraph_starts.searchsorted(offsets[next_marks], "right") - 1

        @cache
        def style(paragraph: bytes, run: bytes, piece: int) -> Style:
            return styles.of_run(int.from_bytes(paragraph, "little"), modifiers(run) | piece_modifiers[piece])

        spans = zip(paragraphs.tolist(), runs[starts].tolist(), pieces[starts].tolist(), strict=True)
        rows = [
            style(paragraph_styles[paragraph], run_formats[run], piece) for paragraph, run, piece in spans
        ]
        return np.repeat(np.array(rows, np.int8), np.diff(starts, append=len(offsets)), axis=0)


def _ranges(table: bytes, data_size: int) -> list[tuple[int, int, bytes]]:
    """The start, end and data of each entry in a PLC, which is a list of positions followed by a list of data."""
    if not table:
        return []
    count = (len(table) - 4) // (4 + data_size)
    data = table[4 * count + 4 :]
    bounds = pairwise(unpack_from(f"<{count + 1}I", table))
    return [
        (start, end, data[at * data_size : (at + 1) * data_size]) for at, (start, end) in enumerate(bounds)
    ]
