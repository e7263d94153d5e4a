"""A page's text, mended where the places and sizes of its glyphs say more than their characters do."""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from itertools import takewhile
from statistics import median

import pypdfium2
from pypdfium2 import raw

from scrapy_project.extraction.documents.pdf.hyphens import BREAK
from scrapy_project.extraction.documents.superscripts import raised

_LINE = re.compile(r"[^\W\d_][^\r\n]+")
_COMBINING = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_COMBINING)}]")
# A glyph with no Unicode value comes as its code in the font. These are TeX's two codes for each ligature.
_TEX_LIGATURES = dict(
    zip("\x0b\x0c\x0d\x0e\x0f\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl") * 2, strict=True)
)
# Code 13 before a lone c is TeX's copyright sign.
_TEX_LIGATURE = re.compile(r"[\x0b-\x0f\x1b-\x1f](?:(?=[a-z])(?!c\b)|(?<=[aeiou][\x0b\x1b]))")
_LINE_BREAK = re.compile(r"\r(?<=\S\r)\n(?= ?\S)")  # a pattern that starts with a literal is found faster
_PADDING = "\ufdd3"  # a noncharacter that keeps the offsets right where a character is taken out
_WORD = re.compile(rf"""\w(?:\S*[^\s.,;:!?)\]’”"'{_PADDING}])?""")  # without the punctuation after it
_NO_CHARACTER = "\ufffe"  # PDFium's mark both for a hyphen at a line's end and for U+0000
# As shares of the type's size.
_LOWEST, _HIGHEST = 0.15, 0.75  # how far a superscript is raised
_NARROWEST_SPACE = 0.15
_TITLE_SIZE = 1.15  # times the size of the page's usual line

Edit = tuple[int, int, str]  # start, end, and what replaces them


class Glyphs:
    def __init__(self, page: pypdfium2.PdfTextPage) -> None:
        self._page, self._handle = page, page.raw
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        count = page.count_chars()
        self._text: str = page.get_text_range(errors="surrogatepass")
        if len(self._text) != count:  # it left some out, and offsets must be those of the glyphs
            self._text = "".join(map(self._character, range(count)))
        self._text = _LINE_BREAK.sub(self._line_break, self._text)
        self.has_unmapped = False  # whether a glyph is mapped to U+0000
        self._edits = sorted([*self._codes(), *self._accents(), *self._superscripts()])

    def text(self, first: int = 0, last: int | None = None) -> str:
        """Of the glyphs in a range, or of all."""
        parts: list[str] = []
        done = first
        for start, end, replacement in self._edits:
            if start >= done and (last is None or start < last):
                parts += self._text[done:start], replacement
                done = end
        text = "".join([*parts, self._text[done:last]]).replace(_PADDING, "")
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")

    def largest_lines(self) -> str:
        """The first run of lines in the largest type, if that stands out."""
        lines = [(self._size(line.start()), line) for line in _LINE.finditer(self._text)]
        largest = max((size for size, _ in lines), default=0)
        if not lines or largest < _TITLE_SIZE * median(size for size, _ in lines):
            return ""
        first = next(number for number, (size, _) in enumerate(lines) if size > 0.95 * largest)
        run = [line for _, line in takewhile(lambda it: it[0] > 0.95 * largest, lines[first:])]
        start = self._text.rfind("\n", 0, run[0].start()) + 1
        return self.text(start, run[-1].end()).replace(BREAK, "-")

    def _character(self, index: int) -> str:
        code = raw.FPDFText_GetUnicode(self._handle, index)
        return _NO_CHARACTER if code in (0, 2) or code > 0x10FFFF else chr(code)

    def _origin(self, index: int) -> tuple[float, float]:
        y = self._baseline(index)
        return self._x.value, y

    def _baseline(self, index: int) -> float:
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        return self._y.value

    def _size(self, index: int) -> float:
        matrix = raw.FS_MATRIX()
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        return float(abs(raw.FPDFText_GetFontSize(self._handle, index) * complex(matrix.c, matrix.d)))

    def _line_break(self, match: re.Match[str]) -> str:
        """PDFium takes the step up to a superscript, or back down, for the end of a line."""
        before, after = match.start() - 1, match.end() + (self._text[match.end()] == " ")
        (x, y), (next_x, next_y) = self._origin(before), self._origin(after)
        if next_x > x and abs(next_y - y) < _HIGHEST * (size := max(self._size(before), self._size(after))):
            gap = (next_x - self._page.get_charbox(before, loose=True)[2]) / size
            if gap < 1:
                return _PADDING + (" " if gap > _NARROWEST_SPACE else _PADDING)
        return match[0]

    def _codes(self) -> Iterator[Edit]:
        for match in re.finditer(_NO_CHARACTER, self._text):
            is_hyphen = raw.FPDFText_IsHyphen(self._handle, match.start()) == 1
            self.has_unmapped |= not is_hyphen
            yield *match.span(), BREAK if is_hyphen else ""
        for match in _TEX_LIGATURE.finditer(self._text):
            if raw.FPDFText_HasUnicodeMapError(self._handle, match.start()) == 1:
                yield *match.span(), _TEX_LIGATURES[match[0]]

    def _accents(self) -> Iterator[Edit]:
        """An accent that is drawn over or under the letter next to it is part of that letter."""
        for match in _ACCENT.finditer(self._text):
            at = match.start()
            left, _, right, _ = self._page.get_charbox(at)
            for other in (at + 1, at - 1):
                if (letter := self._text[other : other + 1]).isalpha() and letter not in _COMBINING:
                    start, _, end, _ = self._page.get_charbox(other)
                    if min(right, end) - max(left, start) > min(right - left, end - start) / 2:
                        composed = unicodedata.normalize(
                            "NFC", letter.replace("ı", "i") + _COMBINING[match[0]]
                        )
                        yield min(at, other), max(at, other) + 1, composed
                        break

    def _superscripts(self) -> Iterator[Edit]:
        """Only words that end off the baseline of the word before are looked at closely."""
        baseline = None
        for word in _WORD.finditer(self._text):
            if (last := self._baseline(word.end() - 1)) != baseline:
                first = self._baseline(word.start())
                baseline = min(first, last)
                if first != last:
                    yield from self._superscript(*word.span(), first, last)

    def _superscript(self, start: int, end: int, first: float, last: float) -> Iterator[Edit]:
        """The raised start or end of a word, given the baselines of its first and last glyphs."""
        size = self._size(start if last > first else end - 1)
        if not _LOWEST * size < abs(last - first) < _HIGHEST * size:
            return
        glyphs = range(end - 1, start, -1) if last > first else range(start, end - 1)
        drawn = (index for index in glyphs if self._text[index] != _PADDING)
        run = list(takewhile(lambda index: abs(self._baseline(index) - max(first, last)) < 0.01, drawn))
        if not run or (first > last and self._size(start) >= self._size(end - 1)):  # it ends in a subscript
            return
        start, end = min(run), max(run) + 1
        yield start, end, raised(self._text[start:end])
