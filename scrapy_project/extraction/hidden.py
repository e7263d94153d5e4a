"""Text that is in a page's markup, but that no visitor can see."""

import re
import threading

from selectolax.lexbor import LexborCSSSelector, LexborNode

_NO_DISPLAY = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_HANDLES = {"id", "class", "role", "x-show"}  # by which a script or a style sheet could show an element


class _Shared(threading.local):
    def __init__(self) -> None:
        # Making one takes longer than parsing a small page.
        self.selector = LexborCSSSelector()  # type: ignore[no-untyped-call]


_shared = _Shared()


def drop_hidden_text(body: LexborNode) -> None:
    """Hidden elements with a handle stay: they are the tabs and answers that a click will show."""
    passed = {body.mem_id}  # a hidden body waits for a script
    for element in _shared.selector.find("[hidden], [style]", body):
        attributes = element.attributes
        is_hidden = attributes.get("hidden", "until-found") != "until-found" or _NO_DISPLAY.search(
            attributes.get("style") or ""
        )
        if is_hidden and _HANDLES.isdisjoint(attributes) and element.mem_id not in passed:
            for node in list(element.traverse(include_text=True)):
                passed.add(node.mem_id)
                if node.is_text_node:
                    node.decompose()
