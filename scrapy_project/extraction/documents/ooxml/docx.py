"""Word documents: the body with its tables and text boxes, then notes, headers and footers. Nothing hidden."""

import re
from collections import defaultdict
from collections.abc import Iterator

from scrapy_project.extraction.documents.archive import Archive, XmlElement
from scrapy_project.extraction.documents.ooxml.package import (
    RELATIONSHIP_ID,
    TRUE,
    Part,
    open_package,
    raise_runs,
    remove,
)
from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.extracted import Extracted, Source

_NAMESPACES = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
_W = f"{{{_NAMESPACES['w']}}}"
_HEADING_STYLE = re.compile(r"title|heading ([1-9])", re.IGNORECASE)  # stored in English, in every language
_ON = "not(@w:val='0' or @w:val='false' or @w:val='off')"
_SUPERSCRIPT = "w:rPr/w:vertAlign/@w:val='superscript'"
# Text that is only `w:webHidden` stays, since Word shows it in the print layout that a file opens in.
_HIDDEN = (
    f"descendant::w:tr[w:trPr/w:del or w:trPr/w:hidden[{_ON}]]",
    "descendant::w:tc[w:tcPr/w:cellDel or w:tcPr/w:vMerge[not(@w:val='restart')]]",
    "descendant::w:del",
    "descendant::w:moveFrom",
    "descendant::w:rt",  # a ruby reading, which would split its word
    "descendant::w:drawing/descendant::*[@hidden='1' or @hidden='true']/..",
    "descendant::w:pict/descendant::*[contains(translate(@style, ' ', ''), 'visibility:hidden')]",
)
_VALUE, _VANISH = f"{_W}val", f"{_W}rPr/{_W}vanish"
# For a run and what holds it: where each names its style.
_STYLE_PATHS = {
    f"{_W}r": ("character", f"{_W}rPr/{_W}rStyle"),
    f"{_W}p": ("paragraph", f"{_W}pPr/{_W}pStyle"),
    f"{_W}tbl": ("table", f"{_W}tblPr/{_W}tblStyle"),
}


def read(source: Source) -> Extracted:
    document, properties = open_package(Archive(source.body))
    content = DocumentText(properties)
    body, styles = document.xml(), document.related_xml("styles")
    hiding_styles = _HidingStyles(styles)
    raising_styles = set(_select(styles, f"w:style[{_SUPERSCRIPT}]/@w:styleId"))
    levels = {
        name.getparent().get(f"{_W}styleId"): int(match[1] or 1)
        for name in styles.iter(f"{_W}name")
        if (match := _HEADING_STYLE.fullmatch(name.get(_VALUE, "")))
    }

    def paragraphs(part: Part, root: XmlElement) -> Iterator[tuple[str, int | None]]:
        content.hidden.append(remove(hiding_styles.hidden_runs(root)))
        content.hidden += (remove(_select(root, path)) for path in _HIDDEN)
        raise_runs(
            it.getparent().getparent()
            for it in root.iter(f"{_W}vertAlign", f"{_W}rStyle")
            if it.get(_VALUE) == "superscript" or it.get(_VALUE) in raising_styles
        )
        headings = {it.getparent().getparent(): levels.get(it.get(_VALUE)) for it in root.iter(f"{_W}pStyle")}
        return ((text, headings.get(paragraph)) for paragraph, text in part.paragraphs(root))

    for text, level in paragraphs(document, body):
        content.add(text, level)
    for kind in ("footnote", "endnote"):
        for part in document.related(f"{kind}s"):
            notes, cited = part.xml(), set(_select(body, f"descendant::w:{kind}Reference/@w:id"))
            remove(note for note in notes if note.get(f"{_W}id") not in cited)
            for text, _ in paragraphs(part, notes):
                content.add(text)
    margins = filter(None, map(document.target, _shown_margins(body, document.related_xml("settings"))))
    content.add_boilerplate(text for part in margins for text, _ in paragraphs(part, part.xml()))
    return content.extracted(source)


def _select(root: XmlElement, path: str) -> list[XmlElement]:
    return list(root.xpath(path, namespaces=_NAMESPACES))


def _shown_margins(body: XmlElement, settings: XmlElement) -> list[str]:
    """The ids of the headers and footers in use. Word keeps those of first and even pages when they are off."""
    is_on = {
        "first": _select(body, f"descendant::w:sectPr/w:titlePg[{_ON}]"),
        "even": _select(settings, f"w:evenAndOddHeaders[{_ON}]"),
    }
    references = body.iter(f"{_W}headerReference", f"{_W}footerReference")
    return list(
        dict.fromkeys(it.get(RELATIONSHIP_ID) for it in references if is_on.get(it.get(f"{_W}type"), True))
    )


def _vanishes(owner: XmlElement) -> bool | None:
    """What a run's or a style's own `w:vanish` says, if it has one."""
    vanish = owner.find(_VANISH)
    return None if vanish is None else vanish.get(_VALUE) not in ("0", "false", "off")


def _type_of(style: XmlElement) -> str:
    return str(style.get(f"{_W}type", "paragraph"))


class _HidingStyles:
    """The styles that have `w:vanish`, themselves or through those that they are based on."""

    def __init__(self, root: XmlElement) -> None:
        can_hide = root.find(f".//{_W}vanish") is not None
        styles = {style.get(f"{_W}styleId"): style for style in root.iter(f"{_W}style") if can_hide}
        self._defaults = {
            _type_of(it): name for name, it in styles.items() if it.get(f"{_W}default") in (*TRUE, "on")
        }
        based_on = defaultdict(list)
        for name, style in styles.items():
            if _vanishes(style) is None:
                based_on[next(iter(_select(style, "w:basedOn/@w:val")), None)].append(name)
        names = [name for name, style in styles.items() if _vanishes(style)]
        if any(map(_vanishes, root.iter(f"{_W}rPrDefault"))):
            names += (name for name in based_on[None] if _type_of(styles[name]) == "paragraph")
        for name in names:  # a breadth-first search, which adds to the list as it goes
            names += based_on.pop(name, [])
        self._names = set(names)

    def hidden_runs(self, root: XmlElement) -> Iterator[XmlElement]:
        """A run's own setting decides. Without one, any of its styles hides it."""
        marked = (run for vanish in root.iter(f"{_W}vanish") for run in vanish.iterancestors("{*}r"))
        for run in root.iter("{*}r") if self._names else marked:
            own = _vanishes(run)
            if own or (own is None and any(map(self._hides, (run, *run.iterancestors(*_STYLE_PATHS))))):
                yield run

    def _hides(self, element: XmlElement) -> bool:
        kind, path = _STYLE_PATHS.get(element.tag, _STYLE_PATHS[f"{_W}r"])
        style = element.find(path)
        return (self._defaults.get(kind, "") if style is None else style.get(_VALUE)) in self._names
