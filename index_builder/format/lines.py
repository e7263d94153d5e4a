"""A document is a list of lines, each of one kind. It opens with its URL, title and description, and a gap.

In the stored text, the token whose number is a kind starts a line of that kind. Those of the opening lines
each take a position, so that no phrase runs from one into the next. Within the title or the description, such
a token starts a part of another kind.
"""

(
    URL,
    TITLE,
    DESCRIPTION,
    GAP,
    BODY,
    NO_SNIPPET,  # it counts as the body does, but is never shown
    BOILERPLATE,  # it looks like a menu or a footer, and counts for little
    # These four are not the page's own content:
    CONTEXT,  # it says where the page is: the site's name in the title, or a breadcrumb
    REPEATED,  # the site's template, or a quotation of another page
    REPEATED_NO_SNIPPET,
    HIDDEN,  # never stored: a server gives this kind to the quotations of a newly blocked page
    MAIN_HEADING,
    HEADING,
    SUBHEADING,
    TERM,
) = range(15)
LINE_KINDS = 15
OPENING_KINDS = 4

# The build reads the title as three lines, since the site's name may be its first or its last part.
OPENING_LINES = (URL, TITLE, TITLE, TITLE, DESCRIPTION, GAP)
TITLE_START, TITLE_MIDDLE, TITLE_END, DESCRIPTION_LINE, GAP_LINE, FIRST_TEXT_LINE = range(1, 7)

KIND_OF_LEVEL = (BODY, MAIN_HEADING, HEADING, SUBHEADING, SUBHEADING, SUBHEADING, SUBHEADING, TERM)
