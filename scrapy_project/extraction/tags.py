"""What each HTML element does to the flow of text."""

from selectolax.lexbor import LexborHTMLParser

Attributes = dict[str, str | None]

INLINE = 0  # may stand inside a word
LINK = 1
BLOCK = 2  # has lines of its own
CONTAINER = 3  # a block whose name may tell what it is for
HEADING = 4
APART = 5  # stays in the line, but joins no word: buttons, and every element that is not listed
TEXTLESS = 6  # shows no text, but tells something
UNSEEN = 7

_TAGS = {
    INLINE: "abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q ruby rb s samp "
    "small span strike strong sub time tt u var wbr",
    LINK: "a",
    BLOCK: "address blockquote body br caption center dd details dir dl fieldset figure head hgroup hr "
    "html legend li listing optgroup option p plaintext pre summary tbody td textarea tfoot th thead tr xmp",
    CONTAINER: "article aside dialog div figcaption footer form header main menu nav noscript ol search "
    "section select table ul",
    HEADING: "h1 h2 h3 h4 h5 h6 dt",
    TEXTLESS: "area base frame iframe img input link meta script title",
    UNSEEN: "annotation-xml audio datalist desc noembed noframes rp rt style template video",
}


# The parser's number for a tag is cheaper to get than its name.
_tree = LexborHTMLParser("<body><!---->")
assert _tree.body is not None and _tree.body.first_child is not None
NUMBERS = {tag: _tree.create_node(tag).tag_id for tags in _TAGS.values() for tag in tags.split()}
NAMES = {number: tag for tag, number in NUMBERS.items()}
KINDS = {NUMBERS[tag]: kind for kind, tags in _TAGS.items() for tag in tags.split()}
KINDS[_tree.body.first_child.tag_id] = UNSEEN  # a comment
