"""A page without its site's template and its quotations of other pages, as the word index tells them apart."""

from typing import NamedTuple

import numpy as np

from index_builder.arrays import Array
from index_builder.build.segments.documents import title_in_parts
from index_builder.format.lines import CONTEXT, DESCRIPTION, GAP, LINE_KINDS, TITLE
from index_builder.format.stored_text import StoredText
from index_builder.records import Page

_SEPARATORS = " -–—|｜·•»«/~<>:：(["


class OwnText(NamedTuple):
    title: str
    description: str
    lines: list[str]  # all of the record's
    kinds: list[int]  # of each line
    starts: list[int]  # each line's place among the page's stored tokens, and then the end


def own_text(text: StoredText, document: int, page: Page) -> OwnText:
    """`page` is the record that the document was made from."""
    tokens: Array = text.firsts[text.starts[document] : text.starts[document + 1]]
    starts = np.flatnonzero(tokens < LINE_KINDS)
    kinds = tokens[starts].tolist()
    title, description, gap = map(kinds.index, (TITLE, DESCRIPTION, GAP))

    # Within the title and the description, a token for another kind starts a part of that kind.
    first, middle, last = title_in_parts(page.title).split("\n")
    if kinds[description - 1] == CONTEXT:
        own_title = (first + middle).rstrip(_SEPARATORS) if last else ""
    elif kinds[title + 1] == CONTEXT and first:
        own_title = (middle + last).lstrip(_SEPARATORS)
    else:
        own_title = page.title
    return OwnText(
        own_title,
        page.description if gap == description + 1 else "",
        page.text.split("\n"),
        kinds[gap + 1 :],
        [*starts[gap + 1 :].tolist(), len(tokens)],
    )
