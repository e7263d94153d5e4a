"""The attributes that the walk reads, and whether they hide or exclude an element."""

from functools import reduce

import numpy as np

from index_builder.arrays import Array
from index_builder.jit.kernels import inlined, wide
from scrapy_project.extraction.html.kernels.characters import ascii_of, contains
from scrapy_project.extraction.html.kernels.lexbor import first_attribute, name_of, next_attribute, value_of

READ = """class href id name rel role style hidden x-show lang xml:lang alt src title
    itemprop property datetime content start reversed value type colspan rowspan
    aria-hidden data-nosnippet data-pagefind-ignore data-search-exclude shadowrootmode""".split()  # noqa: SIM905
CLASS, HREF, ID, NAME, REL, ROLE, STYLE, HIDDEN, X_SHOW, LANG, XML_LANG, ALT, SRC, TITLE = range(14)
ITEMPROP, PROPERTY, DATETIME, CONTENT, START, REVERSED, VALUE, TYPE, COLSPAN, ROWSPAN = range(14, 24)
ARIA_HIDDEN, NOSNIPPET, PAGEFIND_IGNORE, SEARCH_EXCLUDE, SHADOW_ROOT = range(24, len(READ))
OTHER = len(READ)  # the slot for any attribute that is not in READ

_BASE, _BUCKETS = 131, 1 << 10  # names are compared by a polynomial hash of 64 bits
_HASHES = [reduce(lambda key, byte: key * _BASE + byte, name.encode()) % 2**64 for name in READ]
_KEYS = np.array([*_HASHES, 0], np.uint64).view(np.int64)
_SLOTS = np.full(_BUCKETS, OTHER, np.uint8)
_SLOTS[_KEYS[:OTHER] % _BUCKETS] = range(OTHER)
assert np.count_nonzero(_SLOTS != OTHER) == OTHER, "two names share a bucket, so change _BASE"
_IGNORED_INITIALS = tuple(b"at")  # `aria-*`, `accesskey` and `target` are common, and never make a link act
_NO_DISPLAY, _UNTIL_FOUND = ascii_of("display : none"), ascii_of("until-found")
_NO_CONTENT = ascii_of("robots-nocontent")
_SHORTEST_MARK = len("material-icons")
_HYPHEN, _L, _S = b"-ls"


@inlined
def find_attributes(node: int, found: Array) -> None:
    """For each name in READ, the element's attribute."""
    for slot in range(OTHER + 1):
        found[slot] = 0
    attribute = first_attribute(node)
    while attribute:
        name, key = name_of(attribute), 0
        for at in range(len(name)):
            key = key * _BASE + wide(name[np.uintp(at)])
        slot = wide(_SLOTS[np.uintp(key & (_BUCKETS - 1))])
        if _KEYS[np.uintp(slot)] == key:
            found[np.uintp(slot)] = attribute
        elif name[0] not in _IGNORED_INITIALS:
            found[OTHER] = attribute
        attribute = next_attribute(attribute)


@inlined
def first_with_value(one: int, other: int) -> int:
    """The first of two attributes that has a value, or else 0."""
    if len(value_of(one)):
        return one
    return other if len(value_of(other)) else 0


@inlined
def is_hidden(found: Array) -> bool:
    """An element with an id, a class or a role counts as shown: it is likely a tab that a script reveals."""
    if found[ID] | found[CLASS] | found[ROLE] | found[X_SHOW]:
        return False
    if found[HIDDEN] and not contains(value_of(found[HIDDEN]), _UNTIL_FOUND):
        return True
    return contains(value_of(found[STYLE]), _NO_DISPLAY)


@inlined
def may_be_marked(found: Array) -> bool:
    """A quick test that spares nearly every element those for exclusions, icons and shadow roots."""
    marks = found[ARIA_HIDDEN] | found[NOSNIPPET] | found[PAGEFIND_IGNORE] | found[SEARCH_EXCLUDE]
    classes = value_of(found[CLASS])
    for at in range(1, len(classes) if len(classes) >= _SHORTEST_MARK else 0):
        last = classes[np.uintp(at - 1)]  # of "robots" or "material"
        marks |= (classes[np.uintp(at)] == _HYPHEN) & ((last == _S) | (last == _L))
    return bool(marks | found[SHADOW_ROOT])


@inlined
def is_excluded(found: Array) -> bool:
    """Whether the author keeps the element out of searches."""
    return found[PAGEFIND_IGNORE] | found[SEARCH_EXCLUDE] != 0 or contains(
        value_of(found[CLASS]), _NO_CONTENT
    )
