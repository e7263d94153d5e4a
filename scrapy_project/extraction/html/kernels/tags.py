"""What each HTML element does to the flow of text."""

import numpy as np
from selectolax.lexbor import LexborHTMLParser

from index_builder.jit.kernels import inlined, wide

# May stand inside a word:
INLINE, LINK = range(2)
RAISED = 2  # only if it ends an ordinal, an abbreviation or a unit
# Have lines of their own. A container's name may tell what it is for, and a term is a heading if it has an id.
BLOCK, CONTAINER = range(3, 5)
HEADING, TERM = 5, 11  # with the levels from 2 to 6 between them
# Stay in the line, but join no word. Buttons are APART, like every element that is not listed.
APART, DRAWING, FIELD = range(12, 15)
# Show no text, nor does a FIELD:
BASE, META, SCRIPT, AREA, FRAME, TITLE, UNSEEN = range(15, 22)

_TAGS = {
    INLINE: "abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q ruby rb s samp "
    "small span strike strong sub time tt u var wbr",
    LINK: "a",
    RAISED: "sup",
    BLOCK: "address blockquote body br caption center dd details dir dl fieldset figure head hgroup hr "
    "html legend li listing optgroup option p plaintext pre summary tbody td textarea tfoot th thead tr xmp",
    CONTAINER: "article aside dialog div figcaption footer form header main menu nav noscript ol search "
    "section select table ul",
    **{HEADING + below: f"h{1 + below}" for below in range(6)},
    TERM: "dt",
    DRAWING: "svg",
    FIELD: "img input",
    BASE: "base",
    META: "link meta",
    SCRIPT: "script",
    AREA: "area",
    FRAME: "frame iframe",
    TITLE: "title",
    UNSEEN: "annotation-xml audio datalist desc noembed noframes rp rt style template video",
}

_tree = LexborHTMLParser("")
_NUMBERS = {tag: _tree.create_node(tag).tag_id for tags in _TAGS.values() for tag in tags.split()}
ABBREVIATION, BODY, IMAGE, ITALIC = (_NUMBERS[tag] for tag in ("abbr", "body", "img", "i"))
NAMES = {number: tag for tag, number in _NUMBERS.items()}
# By the parser's number for a tag. The last stands for all higher ones.
KINDS = np.full(max(NAMES) + 2, APART)
for _kind, _tags in _TAGS.items():
    KINDS[[_NUMBERS[tag] for tag in _tags.split()]] = _kind

# An element's part in the layout, or 0 for none.
FIGURE, CODE, TABLE, ROW, CELL, HEADER_CELL, LIST, ITEM = range(1, 9)
_PARTS = np.zeros(len(KINDS), np.uint8)
_PARTS[[_NUMBERS[tag] for tag in ("figure", "pre", "table", "tr", "td", "th", "ol", "li")]] = range(1, 9)


@inlined
def part_of(tag: int) -> int:
    return wide(_PARTS[np.uintp(min(tag, len(_PARTS) - 1))])
