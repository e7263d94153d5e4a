"""Markup that a browser reads differently from a plain HTML parser: XHTML, and declarative shadow DOM."""

import re
from collections import defaultdict
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

_XML_ONLY = re.compile(
    r"""<!\[CDATA\[(?P<text>.*?)(?:\]\]>|\Z)
    |<(?!br\b)(?P<name>[a-zA-Z][\w:.-]*+)(?P<attributes>(?:[^<>"'/]|"[^"<]*+"|'[^'<]*+')*+)/>""",
    re.VERBOSE | re.DOTALL,
)
_SHADOW_ROOT = "template[shadowrootmode]"


def is_xhtml(url: str, content_type: str) -> bool:
    return "xml" in content_type.lower() if content_type else url.lower().endswith((".xhtml", ".xht"))


def xhtml_to_html(xhtml: str) -> str:
    """In HTML, `<script/>` would stay open to the page's end. `<br/>` is left, as `</br>` is a second break."""
    return _XML_ONLY.sub(_as_html, xhtml)


def _as_html(found: re.Match[str]) -> str:
    name = found["name"]
    return f"<{name}{found['attributes']}></{name}>" if name else escape(found["text"], quote=False)


def flatten_shadow_roots(tree: LexborHTMLParser) -> None:
    """Put each shadow root's content in place of its template, with the host's children in their slots."""
    templates = tree.css(_SHADOW_ROOT)
    for template in templates:
        host, content = template.parent, template.template_fragments()[0]
        assert host is not None
        templates += content.css(_SHADOW_ROOT)
        assigned: dict[str, list[LexborNode]] = defaultdict(list)
        for child in host.iter(include_text=True) if (slots := content.css("slot")) else ():
            if child.tag != "template":
                assigned[(child.is_element_node and child.attrs.get("slot")) or ""].append(child)
        for slot in slots:
            if children := assigned.pop(slot.attrs.get("name") or "", None):
                for child in children:
                    slot.insert_before(child, move=True)
                slot.attrs["data-pagefind-ignore"] = ""  # its fallback content is not shown
        for child in list(content.iter(include_text=True)):
            template.insert_before(child, move=True)
        del template.attrs["shadowrootmode"]
