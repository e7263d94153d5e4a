"""Rich Text Format: the body, then notes and text boxes, then headers and footers. Nothing hidden."""

import re
from collections import defaultdict
from copy import copy
from dataclasses import dataclass

from scrapy_project.extraction.documents import fields
from scrapy_project.extraction.documents.code_pages import decode
from scrapy_project.extraction.documents.properties import Properties
from scrapy_project.extraction.documents.superscripts import raised
from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.extracted import Extracted, Source, UnreadableError

_TOKEN = re.compile(
    r"(?P<brace>[{}])|(?P<text>(?:[^\\{}]++|\\'[\da-fA-F]{2}|\\[\\{}])++)"
    r"|(?P<optional>\\\*\s*)?\\(?P<word>[a-zA-Z]+|.)(?:(?<=[a-zA-Z])(?P<number>-?\d{1,10})? ?)?",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\'(..)|\\(.)|[\r\n]")
_HEADING_STYLE = re.compile(r"\s*(?:title|heading ([1-9]))\s*[;,]", re.IGNORECASE)
_PARAGRAPH_ENDS = {"par", "cell", "nestcell", "row", "sect", "page", "\n", "\r"}
_CHARACTERS = {
    **dict.fromkeys(("tab", "line", "column", "emspace", "enspace", "qmspace", "~"), " "),
    "_": "-", "emdash": "—", "endash": "–", "bullet": "•", "zwnj": "\u200c", "zwj": "\u200d",
    "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”",
}  # fmt: skip
# Groups whose text is gathered apart, by the word that opens them.
_DESTINATIONS = {
    **dict.fromkeys(("footnote", "shptxt", "dptxbxtext"), "notes"),
    **dict.fromkeys(("header", "footer", "headerr", "footerr"), "margins"),
    **dict.fromkeys(("headerl", "footerl"), "facingp"),  # named for the word that turns them on
    **dict.fromkeys(("headerf", "footerf"), "titlepg"),
    **{
        name: name
        for name in ("title", "subject", "fonttbl", "stylesheet", "info", "creatim", "revtim", "sp")
    },
}
_SKIPPED = {
    "pict", "colortbl", "shprslt", "nonshppict", "nonesttables", "listtext", "pntext", "xe", "tc",
    "annotation",
}  # fmt: skip
_KNOWN_OPTIONAL = {"fldinst", "shpinst", "do", "cs", "ud", *_DESTINATIONS}
_DATE_PARTS = {"yr": "{:04}", "mo": "-{:02}", "dy": "-{:02}", "hr": "T{:02}", "min": ":{:02}"}
_CODE_PAGES = {  # by `\fcharset`
    77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258,
    177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250,
}  # fmt: skip
_HIDDEN_SHAPE = re.compile(r"fHidden\s*1")
_DEEPEST = 1000


def read(source: Source) -> Extracted:
    parser = _Parser()
    parser.parse(source.body.decode("latin-1"))
    text = parser.text
    content = DocumentText(Properties(text("title"), text("subject"), "", text("revtim"), text("creatim")))
    content.hidden.append(text("hidden"))
    for line in f"{text('body')}\n{text('notes')}".split("\n"):
        paragraph, _, level = line.partition("\0")
        content.add(paragraph, int(level or 0))
    margins = "\n".join(map(text, ("margins", *sorted(parser.margin_switches))))
    content.add_boilerplate(line.partition("\0")[0] for line in margins.split("\n"))
    return content.extracted(source)


@dataclass(slots=True)
class _Group:
    """What holds inside a pair of braces. It starts as a copy of the group around it."""

    destination: str = "body"
    is_skipped: bool = False
    is_hidden: bool = False
    is_deleted: bool = False
    is_raised: bool = False
    is_in_hidden_shape: bool = False
    font: int | None = None
    style: tuple[str, int] = ("s", 0)
    heading_level: int = 0
    fallback_length: int = 1  # how many bytes follow each `\u`, for programs that lack Unicode
    skips_next_group: bool = False
    closing: str = ""  # the field mark to add at its end


class _Parser:
    def __init__(self) -> None:
        self.margin_switches: set[str] = set()
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        self._groups = [_Group()]
        self._code_page, self._default_font, self._to_skip = 1252, 0, 0
        self._font_code_pages: dict[int | None, int] = {}
        self._hiding_styles: set[tuple[str, int]] = set()
        self._heading_styles: dict[tuple[str, int], int] = {}

    def text(self, destination: str) -> str:
        """A heading's line ends with NUL and its level."""
        units = "".join(self._texts[destination]).encode("utf-16-le", "surrogatepass")
        return fields.field_results(units.decode("utf-16-le", "ignore"))

    def parse(self, rtf: str) -> None:
        if (position := rtf.find("{\\rtf")) < 0:
            raise ValueError("it does not start as RTF does")
        while match := _TOKEN.match(rtf, position):
            position, group = match.end(), self._groups[-1]
            brace, text, optional, word, number = match.groups()
            if brace == "{":
                self._open(group)
            elif brace:
                self._close(group)
                if len(self._groups) == 1:
                    return
            elif word == "bin":
                position += max(int(number or 0), 0)
            elif group.is_skipped:
                continue
            elif text:
                self._add_bytes(group, text)
            elif word in _SKIPPED or (optional and word not in _KNOWN_OPTIONAL):
                group.is_skipped = True
            else:
                self._control(group, word, int(number or 1))

    def _open(self, outer: _Group) -> None:
        if len(self._groups) > _DEEPEST:
            raise UnreadableError(f"The file's groups are nested more than {_DEEPEST} deep.")
        self._groups.append(group := copy(outer))
        group.is_skipped |= outer.skips_next_group
        group.skips_next_group = outer.skips_next_group = False
        group.closing, self._to_skip = "", 0

    def _close(self, group: _Group) -> None:
        self._groups.pop()
        outer, self._to_skip = self._groups[-1], 0
        if group.closing:
            self._texts[group.destination].append(group.closing)
        if group.destination != outer.destination:
            if group.destination == "sp":
                name_and_value = "".join(self._texts.pop("sp", ()))
                outer.is_in_hidden_shape |= bool(_HIDDEN_SHAPE.match(name_and_value))
                if name_and_value.startswith("gtextUNICODE"):  # WordArt
                    self._add(outer, name_and_value.removeprefix("gtextUNICODE") + "\n")
            else:
                self._texts[group.destination].append("\n")

    def _add_bytes(self, group: _Group, text: str) -> None:
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else match[2] or "", text)
        text, self._to_skip = text[self._to_skip :], max(self._to_skip - len(text), 0)
        if not text.isascii():
            font = self._default_font if group.font is None else group.font
            text = decode(text.encode("latin-1"), self._font_code_pages.get(font, self._code_page))
        if group.destination == "stylesheet":
            if group.is_hidden:
                self._hiding_styles.add(group.style)
            if heading := _HEADING_STYLE.match(text):
                self._heading_styles[group.style] = int(heading[1] or 1)
        elif text:
            self._add(group, text.replace("\0", ""))

    def _add(self, group: _Group, text: str) -> None:
        is_hidden = group.is_hidden or group.is_deleted or group.is_in_hidden_shape
        self._texts["hidden" if is_hidden else group.destination].append(
            raised(text) if group.is_raised else text
        )

    def _control(self, group: _Group, word: str, number: int) -> None:
        if word in _PARAGRAPH_ENDS:
            self._texts[group.destination].append(f"\0{group.heading_level}\n")
        elif word in _CHARACTERS:
            self._add(group, _CHARACTERS[word])
        elif word in _DESTINATIONS:
            group.is_skipped = group.is_hidden or group.is_deleted or group.is_in_hidden_shape
            group.destination = _DESTINATIONS[word]
        elif word in _DATE_PARTS:
            self._add(group, _DATE_PARTS[word].format(number))
        else:
            self._set(group, word, number)

    def _set(self, group: _Group, word: str, number: int) -> None:
        match word:
            case "u":
                self._add(group, chr(number & 0xFFFF or 32))
                self._to_skip = group.fallback_length
            case "plain":
                group.is_hidden = group.is_deleted = group.is_raised = False
                group.font = None
            case "pard":
                group.heading_level = 0
            case "s" | "cs":
                group.style = word, number
                group.is_hidden |= group.style in self._hiding_styles
                group.heading_level = self._heading_styles.get(group.style, group.heading_level)
            case "f":
                group.font = number
            case "v":
                group.is_hidden = bool(number)
            case "deleted":
                group.is_deleted = bool(number)
            case "mvf":  # moved elsewhere, with changes tracked
                group.is_deleted = True
            case "super" | "sub" | "nosupersub":
                group.is_raised = word == "super" and bool(number)
            case "uc":
                group.fallback_length = max(number, 0)
            case "fldinst":
                self._texts[group.destination].append(fields.BEGIN)
                group.closing = fields.END
            case "upr":  # holds its text twice: in a code page, then in Unicode
                group.skips_next_group = True
            case "fcharset" if number in _CODE_PAGES:
                self._font_code_pages[group.font] = _CODE_PAGES[number]
            case "ansicpg":
                self._code_page = number
            case "deff":
                self._default_font = number
            case "facingp" | "titlepg":
                self.margin_switches.add(word)
