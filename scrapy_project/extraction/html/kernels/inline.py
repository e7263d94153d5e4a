"""Inline elements that may be no part of the word beside them: raised marks, and icons."""

from index_builder.arrays import Array
from index_builder.jit.kernels import called, inlined, wide
from scrapy_project.extraction.html.kernels import lexbor, tags
from scrapy_project.extraction.html.kernels.attributes import ARIA_HIDDEN, CLASS
from scrapy_project.extraction.html.kernels.buffers import LINES, ParseBuffers, Record
from scrapy_project.extraction.html.kernels.characters import (
    LETTER,
    SPACE,
    ascii_of,
    classify,
    contains,
    is_digit,
)
from scrapy_project.extraction.html.kernels.lexbor import (
    first_child,
    next_sibling,
    tag_number,
    text_of,
    value_of,
)

_LONGEST_STEM = 8  # bytes that are looked at before a raised mark
_ROMAN, _POWERS = tuple(b"IVXL"), tuple(b"23")
_UNITS = tuple(int.from_bytes(unit) for unit in (b"m", b"mm", b"cm", b"dm", b"km", b"ft", b"yd"))
_E, _UNDERSCORE = b"e_"
_TRUE, _ICON, _SYMBOL = ascii_of("true"), ascii_of("icon"), ascii_of("symbol")
_ICON_FONTS = ascii_of("material-icons"), ascii_of("material-symbols")


@called
def ends_word(buffers: ParseBuffers, raised: int, parent: Record) -> bool:
    """Whether a `<sup>` completes the word before it, as in 1st, XIXe, Mlle and m2. If not, it marks a note."""
    text, end = buffers.strings[LINES], buffers.sizes[LINES]
    ending = text_of(_only_text_node(raised))
    if not len(ending) or (parent.kind == tags.LINK and parent.start == end):
        return False
    size = roman = stem = 0
    is_number = end > 0 and is_digit(text[end - 1])
    while size < end and size < _LONGEST_STEM:
        byte = wide(text[end - 1 - size])
        if not (
            is_digit(byte) if is_number else byte >= 0xC3 or 0x80 <= byte < 0xC0 or _is_lower(byte | 0x20)
        ):
            break
        size, roman, stem = size + 1, roman + (byte in _ROMAN), stem | byte << 8 * size
    if len(ending) == 1 and ending[0] in _POWERS:
        return stem in _UNITS
    if not size or not _is_all_letters(ending):
        return False
    if is_number:
        return size <= 2 or len(ending) > 1 or ending[0] == _E
    return roman == size or size == 1 or (size == 2 and not _is_lower(text[end - 2]))


@inlined
def is_icon(element: Record) -> bool:
    """Whether its text is the name of a picture in an icon font, such as `arrow_back`."""
    found = element.attributes
    classes = value_of(found[CLASS])
    if contains(classes, _ICON_FONTS[0]) or contains(classes, _ICON_FONTS[1]):
        return _is_ligature(element.node, True)
    if not found[ARIA_HIDDEN] or not contains(value_of(found[ARIA_HIDDEN]), _TRUE):
        return False
    is_named = contains(classes, _ICON) or contains(classes, _SYMBOL)
    return _is_ligature(element.node, is_named or tag_number(element.node) == tags.ITALIC)


@called
def _is_ligature(element: int, is_likely: bool) -> bool:
    """One word of small letters, digits and underscores. An underscore is evidence by itself."""
    text, words, after_blank = text_of(_only_text_node(element)), 0, True
    for at in range(len(text)):
        byte = text[at]
        if not (byte <= SPACE or _is_lower(byte) or is_digit(byte) or byte == _UNDERSCORE):
            return False
        words += after_blank and byte > SPACE
        after_blank, is_likely = byte <= SPACE, is_likely or byte == _UNDERSCORE
    return words == 1 and is_likely


@inlined
def _only_text_node(element: int) -> int:
    """0 unless the element holds one text node and nothing else."""
    node = first_child(element)
    is_alone = node != 0 and lexbor.node_type(node) == lexbor.TEXT_NODE and not next_sibling(node)
    return node if is_alone else 0


@inlined
def _is_lower(byte: int) -> bool:
    return 0x61 <= byte <= 0x7A


@inlined
def _is_all_letters(text: Array) -> bool:
    at, kind = 0, LETTER
    while at < len(text) and kind == LETTER:
        kind, at = classify(text, at, len(text))
    return kind == LETTER
