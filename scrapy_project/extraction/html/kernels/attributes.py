"""The attributes that the walk reads, and whether they hide an element."""

import numpy as np

from index_builder.arrays import Array
from index_builder.jit.kernels import inlined, wide
from scrapy_project.extraction.html.kernels.characters import ascii_of, contains
from scrapy_project.extraction.html.kernels.lexbor import first_attribute, name_of, next_attribute, value_of

READ = "class href id name rel role style hidden x-show lang xml:lang alt src title".split()  # noqa: SIM905
CLASS, HREF, ID, NAME, REL, ROLE, STYLE, HIDDEN, X_SHOW, LANG, XML_LANG, ALT, SRC, TITLE = range(len(READ))
OTHER = len(READ)  # the slot for any attribute that is not in READ

_LONGEST_NAME = 8  # so each is compared as one integer
_KEYS = np.array([int.from_bytes(name.encode()) for name in READ])
_IGNORED_INITIALS = tuple(b"at")  # `aria-*`, `accesskey` and `target` are common, and never make a link act
_NO_DISPLAY, _UNTIL_FOUND = ascii_of("display : none"), ascii_of("until-found")


@inlined
def find_attributes(node: int, found: Array) -> None:
    """For each name in READ, the element's attribute."""
    for slot in range(OTHER + 1):
        found[slot] = 0
    attribute = first_attribute(node)
    while attribute:
        name, key, slot = name_of(attribute), 0, 0
        for at in range(len(name) if len(name) <= _LONGEST_NAME else 0):
            key = key << 8 | wide(name[at])
        while slot < len(_KEYS) and _KEYS[slot] != key:
            slot += 1
        if slot < len(_KEYS) or name[0] not in _IGNORED_INITIALS:
            found[slot] = attribute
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
