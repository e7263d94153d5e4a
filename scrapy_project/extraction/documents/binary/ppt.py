"""PowerPoint 97 to 2003: each slide that is shown, with its title as a heading, and its notes. Nothing hidden."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from struct import error as StructError
from struct import unpack_from

from scrapy_project.extraction.documents.binary.compound import CompoundFile
from scrapy_project.extraction.documents.binary.drawings import CLIENT_TEXTBOX, Record, records, shapes
from scrapy_project.extraction.documents.superscripts import raised
from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.extracted import LOCKED, Extracted, Source, UnreadableError

_SLIDE_ATOM, _SLIDE_PERSIST, _SLIDE_SHOW_INFO, _SLIDE_LIST = 1007, 1011, 1017, 4080
_OUTLINE_REFERENCE, _TEXT_HEADER, _TEXT_CHARS, _TEXT_STYLE, _TEXT_BYTES = 3998, 3999, 4000, 4001, 4008
_SLIDES, _NOTES = 0, 2  # instances of the slide list
_TITLE_TYPES, _NOTES_TYPE = (0, 6), 2
_ENCRYPTED = 0xF3D1C4DF
_HIDDEN_SLIDE = 0x4
# The optional fields of a paragraph's and a character's format: the bits of the mask that call for each, and its size.
_PARAGRAPH_FIELDS = [
    (0xF, 2),
    (0x20, 4),
    *((1 << bit, 2) for bit in (4, 6, 7, 8, 10, 11, 12, 13, 14, 15, 16)),
]
_TAB_STOPS, _AFTER_TAB_STOPS = 1 << 20, [(0xE0000, 2), (1 << 21, 2)]
_CHARACTER_FIELDS = [(0xFFFF, 2), (1 << 18, 4), *((1 << bit, 2) for bit in (16, 17, 21, 22, 23))]
_POSITION = 1 << 19


@dataclass
class _Text:
    type: int
    text: str = ""


def read(source: Source) -> Extracted:
    file = CompoundFile(source.body)
    token, last_edit = unpack_from("<II", file.stream("Current User"), 12)
    if token == _ENCRYPTED:
        raise UnreadableError(LOCKED)
    stream = memoryview(file.stream("PowerPoint Document"))
    objects = _current_objects(stream, last_edit)
    document = objects[unpack_from("<I", stream, last_edit + 24)[0]]
    content = DocumentText(file.properties())
    notes = _pages(document, _NOTES, objects)
    for slide, outline in _pages(document, _SLIDES, objects).values():
        is_hidden = any(info.data[10] & _HIDDEN_SLIDE for info in slide.find(_SLIDE_SHOW_INFO))
        texts = _shown_texts(slide, outline, content.hidden)
        if is_hidden:
            content.hidden += (it.text for it in texts)
            continue
        for atom in slide.find(_SLIDE_ATOM):
            if page := notes.get(unpack_from("<I", atom.data, 16)[0]):
                texts += (it for it in _shown_texts(*page, content.hidden) if it.type == _NOTES_TYPE)
        for title in (it for it in texts if it.type in _TITLE_TYPES):
            content.add(title.text, heading_level=2)
        for line in (line for it in texts if it.type not in _TITLE_TYPES for line in it.text.split("\r")):
            if line != "*":  # stands for the slide's number or date
                content.add(line)
    return content.extracted(source)


def _current_objects(stream: memoryview, edit: int) -> dict[int, Record]:
    """By persist id. A quick save leaves older versions in the file, so edits are read from the last one back."""
    objects: dict[int, Record] = {}
    while edit:
        previous, start = unpack_from("<II", stream, edit + 16)
        directory, at = next(records(stream[start:])).data, 0
        while at < len(directory):
            count, first = divmod(unpack_from("<I", directory, at)[0], 1 << 20)
            for persist_id, offset in enumerate(unpack_from(f"<{count}I", directory, at + 4), first):
                if record := next(records(stream[offset:]), None):
                    objects.setdefault(persist_id, record)
            at += 4 + 4 * count
        edit = previous if previous < edit else 0
    return objects


def _pages(
    document: Record, instance: int, objects: dict[int, Record]
) -> dict[int, tuple[Record, list[_Text]]]:
    """By id, each slide or notes page, with the texts of its placeholders, which are kept apart from it."""
    outlines: dict[tuple[int, int], list[Record]] = {}
    outline: list[Record] = []
    for listed in document.find(_SLIDE_LIST):
        for record in records(listed.data) if listed.instance == instance else ():
            if record.kind == _SLIDE_PERSIST:
                outline = outlines[unpack_from("<I8xI", record.data)] = []
            outline.append(record)
    return {
        page: (objects[persist], _texts(atoms))
        for (persist, page), atoms in outlines.items()
        if persist in objects
    }


def _shown_texts(page: Record, outline: list[_Text], hidden: list[str]) -> list[_Text]:
    shown = []
    for shape in shapes(page.data):
        texts = [_Text(-1, shape.word_art)]
        for box in shape.record.find(CLIENT_TEXTBOX):
            texts += _texts(records(box.data))
            for reference in box.find(_OUTLINE_REFERENCE):
                index = unpack_from("<I", reference.data)[0]
                texts += outline[index : index + 1]
        if shape.is_hidden:
            hidden += (it.text for it in texts)
        else:
            shown += texts
    return shown


def _texts(atoms: Iterable[Record]) -> list[_Text]:
    texts: list[_Text] = []
    for atom in atoms:
        if atom.kind == _TEXT_HEADER:
            texts.append(_Text(atom.data[0]))
        elif texts and atom.kind in (_TEXT_CHARS, _TEXT_BYTES):
            texts[-1].text = str(atom.data, "utf-16-le" if atom.kind == _TEXT_CHARS else "latin-1", "replace")
        elif texts and atom.kind == _TEXT_STYLE:
            with suppress(StructError):  # the text is whole even if its formats are cut short
                texts[-1].text = "".join(_runs(texts[-1].text, atom.data))
    return texts


def _runs(text: str, style: memoryview) -> Iterator[str]:
    """The text in runs, with the raised ones marked. The formats of its paragraphs come first, and are passed over."""
    units = text.encode("utf-16-le")
    at = done = 0
    while done <= len(units):
        count, mask = unpack_from("<I2xI", style, at)
        at += 10 + _size(mask, _PARAGRAPH_FIELDS)
        at += 2 + 4 * unpack_from("<H", style, at)[0] if mask & _TAB_STOPS else 0
        at += _size(mask, _AFTER_TAB_STOPS)
        done += 2 * count
    done = 0
    while done < len(units):
        count, mask = unpack_from("<II", style, at)
        at += 8 + _size(mask, _CHARACTER_FIELDS)
        run = units[done : done + 2 * count].decode("utf-16-le", "ignore")
        is_raised = mask & _POSITION and unpack_from("<h", style, at)[0] > 0
        yield "\r".join(map(raised, run.split("\r"))) if is_raised else run
        at += 2 if mask & _POSITION else 0
        done += 2 * count


def _size(mask: int, fields: list[tuple[int, int]]) -> int:
    return sum(size for bits, size in fields if mask & bits)
