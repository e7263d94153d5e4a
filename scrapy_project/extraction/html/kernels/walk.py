"""A depth-first walk over the DOM, with an explicit stack: what happens where each element starts and ends."""

from index_builder.arrays import Array
from index_builder.jit.kernels import inlined, kernel, spliced
from scrapy_project.extraction.html.kernels import lexbor, tags
from scrapy_project.extraction.html.kernels.attributes import (
    ALT,
    CLASS,
    HREF,
    ID,
    LANG,
    NAME,
    ROLE,
    XML_LANG,
    find_attributes,
    first_with_value,
    is_hidden,
)
from scrapy_project.extraction.html.kernels.buffers import (
    CONTAINERS,
    ELEMENTS,
    LANGUAGES,
    LINES,
    TITLES,
    ParseBuffers,
    Record,
    end_line,
    end_words,
    put_bytes,
    put_number,
    put_space,
    put_value,
    put_words,
)
from scrapy_project.extraction.html.kernels.characters import END, LETTER, NEWLINE, classify
from scrapy_project.extraction.html.kernels.headings import end_heading
from scrapy_project.extraction.html.kernels.lexbor import (
    first_child,
    next_sibling,
    tag_number,
    text_of,
    value_of,
)
from scrapy_project.extraction.html.kernels.links import end_link, note_textless_link, start_link

_BODY_DEPTH = 2


@kernel
def walk(root: int, kinds: Array, buffers: ParseBuffers, stack: Array) -> bool:
    """False if the buffers or the stack are too small for the page."""
    stack[0].is_hidden = stack[0].in_heading = stack[0].in_drawing = 0
    node, depth = root, 0
    while (node or depth) and depth + 1 < len(stack) and not buffers.state.is_full:
        element = stack[depth]
        if not node:
            _leave(buffers, element, stack[depth - 1])
            node, depth = next_sibling(element.node), depth - 1
        elif lexbor.node_type(node) == lexbor.ELEMENT_NODE:
            depth += 1
            child, tag = stack[depth], tag_number(node)
            _open(child, element, node, kinds[tag if tag < len(kinds) else -1])
            # A hidden <body> counts as shown, since a script will reveal it.
            child.is_hidden = element.is_hidden or (depth > _BODY_DEPTH and is_hidden(child.attributes))
            _enter(buffers, child)
            node = first_child(node) if child.kind < tags.FIELD else 0
        else:
            if lexbor.node_type(node) == lexbor.TEXT_NODE and not element.is_hidden:
                text = text_of(node)
                put_words(buffers, LINES, text, 0, len(text))
            node = next_sibling(node)
    return not (node or depth or buffers.state.is_full)


@spliced
def _open(element: Record, parent: Record, node: int, kind: int) -> None:
    """Fill in an entry of the stack, with the kind that the element has where it stands."""
    find_attributes(node, element.attributes)
    if kind == tags.RAISED:
        kind = tags.INLINE if _is_all_letters(node) else tags.APART
    elif parent.in_heading and tags.BLOCK <= kind <= tags.TERM:  # a heading is one line, whatever it holds
        kind = tags.APART
    element.node, element.kind = node, kind
    element.in_heading = parent.in_heading or tags.HEADING <= kind <= tags.TERM
    element.in_drawing = parent.in_drawing or kind == tags.DRAWING


@spliced
def _is_all_letters(element: int) -> bool:
    node, has_letters = first_child(element), False
    while node:
        text, at = text_of(node if lexbor.node_type(node) == lexbor.TEXT_NODE else 0), 0
        while at < len(text):
            kind, at = classify(text, at, len(text))
            if kind != LETTER:
                return False
            has_letters = True
        node = next_sibling(node)
    return has_letters


@spliced
def _enter(buffers: ParseBuffers, element: Record) -> None:
    state, kind, found = buffers.state, element.kind, element.attributes
    fragment = first_with_value(found[ID], found[NAME] if kind == tags.LINK else 0)
    if kind == tags.LINK:
        is_target = not len(value_of(found[HREF]))
        if is_target:
            element.kind = tags.INLINE
        else:
            start_link(buffers, element)
    else:
        is_target = kind == tags.CONTAINER or (kind == tags.INLINE and not first_child(element.node))
        _separate(buffers, kind)
    element.line, element.start = buffers.counts[LINES], buffers.sizes[LINES]
    if fragment and is_target:
        state.target, state.target_line = fragment, element.line
    if not state.fragment or tags.HEADING <= kind <= tags.TERM:
        state.fragment = fragment
    state.alt = first_with_value(state.alt, found[ALT])
    state.has_base |= kind == tags.BASE


@inlined
def _separate(buffers: ParseBuffers, kind: int) -> None:
    if tags.BLOCK <= kind <= tags.TERM:
        end_line(buffers)
    elif tags.APART <= kind <= tags.FIELD:
        put_space(buffers, LINES)


@spliced
def _leave(buffers: ParseBuffers, element: Record, parent: Record) -> None:
    kind = element.kind
    _separate(buffers, kind)
    if buffers.state.is_full:  # what follows reads the lines back
        return
    if kind == tags.LINK:
        end_link(buffers, element)
    elif tags.AREA <= kind <= tags.FRAME:
        note_textless_link(buffers, element)
    elif kind == tags.CONTAINER and element.line < buffers.counts[LINES]:
        _note_container(buffers, element)
    elif tags.HEADING <= kind <= tags.TERM:
        end_heading(buffers, element, parent)
    elif tags.FIELD <= kind <= tags.SCRIPT:
        _note_element(buffers, element)
    elif kind == tags.TITLE and not element.in_drawing:
        put_bytes(buffers, TITLES, text_of(element.node))


@spliced
def _note_container(buffers: ParseBuffers, container: Record) -> None:
    found, first, end = container.attributes, container.line, buffers.counts[LINES]
    for name in (ROLE, CLASS, ID):
        put_value(buffers, CONTAINERS, found[name])
        end_words(buffers, CONTAINERS, END if name == ID else NEWLINE)
    for number in (tag_number(container.node), first, end):
        put_number(buffers, CONTAINERS, number)
    language = first_with_value(found[LANG], found[XML_LANG])
    if language and end > first + 1:
        put_bytes(buffers, LANGUAGES, value_of(language))
        put_number(buffers, LANGUAGES, end - first)


@spliced
def _note_element(buffers: ParseBuffers, element: Record) -> None:
    attribute, count = lexbor.first_attribute(element.node), 0
    while attribute:
        put_bytes(buffers, ELEMENTS, lexbor.name_of(attribute))
        put_bytes(buffers, ELEMENTS, value_of(attribute))
        attribute, count = lexbor.next_attribute(attribute), count + 1
    for number in (tag_number(element.node), element.line, count):
        put_number(buffers, ELEMENTS, number)
