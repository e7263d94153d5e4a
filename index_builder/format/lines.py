"""A document is a list of lines, each of one kind. It opens with four: URL, title, description and a gap.

In the stored text, the token whose number is a kind starts a line of that kind. Those of the opening lines
each take a position, so that no phrase runs from one into the next.
"""

URL, TITLE, DESCRIPTION, GAP, BODY, BOILERPLATE, MAIN_HEADING, HEADING, SUBHEADING, TERM = range(10)
LINE_KINDS = 10
OPENING_LINES = 4

KIND_OF_LEVEL = (BODY, MAIN_HEADING, HEADING, SUBHEADING, SUBHEADING, SUBHEADING, SUBHEADING, TERM)
