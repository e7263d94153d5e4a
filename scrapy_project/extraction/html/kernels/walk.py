"""A depth-first walk over the DOM, with an explicit stack: what happens where each element starts and ends."""

from index_builder.arrays import Array
from index_builder.jit.kernels import called, inlined, kernel
from scrapy_project.extraction.html.kernels import lexbor, tags
from scrapy_project.extraction.html.kernels.attributes import (
    ALT,
    CLASS,
    HREF,
    ID,
    LANG,
    NAME,
    NOSNIPPET,
    ROLE,
    SEARCH_EXCLUDE,
    SHADOW_ROOT,
    XML_LANG,
    find_attributes,
    first_with_value,
    is_excluded,
    is_hidden,
    may_be_marked,
)
from scrapy_project.extraction.html.kernels.buffers import (
    CONTAINERS,
    ELEMENTS,
    GAPS,
    LANGUAGES,
    LINES,
    LINK_SPANS,
    NO_SNIPPET,
    TITLES,
    ParseBuffers,
    Record,
    end_line,
    end_words,
    put_bytes,
    put_number,
    put_numbers,
    put_space,
    put_value,
    put_words,
)
from scrapy_project.extraction.html.kernels.characters import END, NEWLINE
from scrapy_project.extraction.html.kernels.dates import YEAR_DIGITS, may_hold_date, note_date, note_year
from scrapy_project.extraction.html.kernels.headings import end_heading
from scrapy_project.extraction.html.kernels.inline import ends_word, is_icon
from scrapy_project.extraction.html.kernels.layout import (
    count_columns,
    end_part,
    note_caption,
    put_code,
    start_part,
)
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
    top = stack[0]
    top.is_hidden = top.is_excluded = top.in_excluded_section = 0
    top.in_heading = top.in_drawing = top.in_no_snippet = top.in_code = top.part = 0
    node, depth = root, 0
    while (node or depth) and depth + 1 < len(stack) and not buffers.state.is_full:
        element = stack[depth]
        if not node:
            _leave(buffers, element, stack[depth - 1])
            node, depth = next_sibling(element.node), depth - 1
        elif lexbor.node_type(node) == lexbor.ELEMENT_NODE:
            depth += 1
            child, tag = stack[depth], tag_number(node)
            _open(buffers, child, element, node, kinds[tag if tag < len(kinds) else -1])
            _inherit_visibility(child, element, depth)
            if may_be_marked(child.attributes):
                _obey_marks(buffers, child, element, depth)
            _enter(buffers, child)
            has_part = buffers.state.has_layout and tags.BLOCK <= child.kind <= tags.CONTAINER
            child.part = tags.part_of(tag) if has_part else 0
            if child.part:
                start_part(buffers, child, element)
            node = first_child(node) if child.kind < tags.FIELD else 0
        else:
            is_shown = not (element.is_hidden or element.in_excluded_section)
            if is_shown and lexbor.node_type(node) == lexbor.TEXT_NODE:
                text, start = text_of(node), buffers.sizes[LINES]
                if element.in_code:
                    put_code(buffers, text)
                elif put_words(buffers, LINES, text, 0, len(text)) >= YEAR_DIGITS:
                    note_year(buffers, start)
            node = next_sibling(node)
    if node or depth or buffers.state.is_full:
        return False
    count_columns(buffers, LINK_SPANS, 4, 2)
    count_columns(buffers, GAPS, 2, 1)
    return True


@inlined
def _open(buffers: ParseBuffers, element: Record, parent: Record, node: int, kind: int) -> None:
    """Fill in an entry of the stack, with the kind that the element has where it stands."""
    find_attributes(node, element.attributes)
    if kind == tags.RAISED:
        kind = tags.INLINE if ends_word(buffers, node, parent) else tags.APART
    elif parent.in_heading and tags.BLOCK <= kind <= tags.TERM:  # a heading is one line, whatever it holds
        kind = tags.APART
    element.node, element.kind = node, kind
    element.in_heading = parent.in_heading or tags.HEADING <= kind <= tags.TERM
    element.in_drawing = parent.in_drawing or kind == tags.DRAWING
    element.in_code, element.images = parent.in_code, buffers.state.images


@inlined
def _inherit_visibility(element: Record, parent: Record, depth: int) -> None:
    found = element.attributes
    if tags.HEADING <= element.kind < tags.TERM:  # as in MkDocs, this mark on a heading covers its section
        parent.in_excluded_section = found[SEARCH_EXCLUDE] != 0
    element.in_excluded_section, element.in_no_snippet = 0, parent.in_no_snippet
    element.is_excluded = parent.is_excluded | parent.in_excluded_section
    # A hidden <body> counts as shown, since a script will reveal it.
    element.is_hidden = parent.is_hidden | element.is_excluded or (depth > _BODY_DEPTH and is_hidden(found))


@called
def _obey_marks(buffers: ParseBuffers, element: Record, parent: Record, depth: int) -> None:
    state, found = buffers.state, element.attributes
    state.has_shadow_root |= found[SHADOW_ROOT] != 0
    is_marked = is_excluded(found)
    if is_marked:
        element.is_excluded = element.is_hidden = 1
        state.is_excluded |= depth == 1 or tag_number(element.node) == tags.BODY
    if element.kind in (tags.INLINE, tags.APART) and (is_marked or is_icon(element)):
        element.kind, element.is_hidden = tags.APART, 1
    if found[NOSNIPPET] and not parent.in_no_snippet:
        element.in_no_snippet = 1
        if not parent.in_heading:  # on a line of its own, it takes no other words out of snippets
            end_line(buffers)


@inlined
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


@inlined
def _leave(buffers: ParseBuffers, element: Record, parent: Record) -> None:
    kind = element.kind
    _separate(buffers, kind)
    if buffers.state.is_full:  # what follows reads the lines back
        return
    if may_hold_date(buffers, element):
        note_date(buffers, element)
    if element.part:
        end_part(buffers, element, parent)
    has_new_image = buffers.state.images > max(element.images, buffers.state.judged_images)
    if has_new_image and tags.BLOCK <= kind <= tags.TERM and element.line < buffers.counts[LINES]:
        note_caption(buffers, element)
    if kind == tags.LINK:
        end_link(buffers, element)
    elif tags.AREA <= kind <= tags.FRAME:
        note_textless_link(buffers, element)
    elif kind == tags.CONTAINER and element.line < buffers.counts[LINES]:
        _note_container(buffers, element)
    elif tags.HEADING <= kind <= tags.TERM:
        end_heading(buffers, element, parent)
    elif tags.FIELD < kind <= tags.SCRIPT or (kind == tags.FIELD and not element.is_excluded):
        _note_element(buffers, element)
    elif kind == tags.TITLE and not element.in_drawing:
        put_bytes(buffers, TITLES, text_of(element.node))
    if element.in_no_snippet > parent.in_no_snippet:
        _note_no_snippet(buffers, element, parent)


@called
def _note_no_snippet(buffers: ParseBuffers, element: Record, parent: Record) -> None:
    if not parent.in_heading:
        end_line(buffers)
    if buffers.sizes[LINES] > element.start:
        put_number(buffers, NO_SNIPPET, element.line)
        put_number(buffers, NO_SNIPPET, buffers.counts[LINES] + parent.in_heading)


@inlined
def _note_container(buffers: ParseBuffers, container: Record) -> None:
    found, first, end = container.attributes, container.line, buffers.counts[LINES]
    for name in (ROLE, CLASS, ID):
        put_value(buffers, CONTAINERS, found[name])
        end_words(buffers, CONTAINERS, END if name == ID else NEWLINE)
    put_numbers(buffers, CONTAINERS, (tag_number(container.node), first, end))
    language = first_with_value(found[LANG], found[XML_LANG])
    if language and end > first + 1:
        put_bytes(buffers, LANGUAGES, value_of(language))
        put_number(buffers, LANGUAGES, end - first)


@inlined
def _note_element(buffers: ParseBuffers, element: Record) -> None:
    attribute, count = lexbor.first_attribute(element.node), 0
    while attribute:
        put_bytes(buffers, ELEMENTS, lexbor.name_of(attribute))
        put_bytes(buffers, ELEMENTS, value_of(attribute))
        attribute, count = lexbor.next_attribute(attribute), count + 1
    put_numbers(buffers, ELEMENTS, (tag_number(element.node), element.line, count))
    buffers.state.images += tag_number(element.node) == tags.IMAGE
