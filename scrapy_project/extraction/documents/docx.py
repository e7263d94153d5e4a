"""Word documents: the body with its tables and text boxes, then notes, headers and footers. Nothing hidden."""

import re
from collections import defaultdict
from collections.abc import Iterator

from docx import Document
from docx.oxml.ns import nsmap, qn
from docx.oxml.parser import parse_xml
from lxml.etree import XPath  # type: ignore[import-untyped]

from scrapy_project.extraction.documents.office import XmlElement, paragraphs, remove, unpack
from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.extracted import Extracted, Source

_XML_BYTES = 64 << 20
_HEADING_STYLE = re.compile(r"title|heading ([1-9])", re.IGNORECASE)  # stored in English, in every language
_ON = "not(@w:val='0' or @w:val='false' or @w:val='off')"
# Text that is only `w:webHidden` stays, since Word shows it in the print layout that a file opens in.
_HIDDEN = (
    f"descendant::w:tr[w:trPr/w:del or w:trPr/w:hidden[{_ON}]]",
    "descendant::w:tc[w:tcPr/w:cellDel or w:tcPr/w:vMerge[not(@w:val='restart')]]",
    "descendant::w:del",
    "descendant::w:moveFrom",
    "descendant::w:drawing/descendant::*[@hidden='1' or @hidden='true']/..",
    "descendant::w:pict/descendant::*[contains(translate(@style, ' ', ''), 'visibility:hidden')]",
)
_VALUE, _VANISH = qn("w:val"), f"{qn('w:rPr')}/{qn('w:vanish')}"
# For a run and what holds it: where each names its style.
_STYLE_PATHS = {
    qn("w:r"): ("character", f"{qn('w:rPr')}/{qn('w:rStyle')}"),
    qn("w:p"): ("paragraph", f"{qn('w:pPr')}/{qn('w:pStyle')}"),
    qn("w:tbl"): ("table", f"{qn('w:tblPr')}/{qn('w:tblStyle')}"),
}


def read(source: Source) -> Extracted:
    document = Document(unpack(source.body, _XML_BYTES))
    properties, body = document.core_properties, document.element
    content = DocumentText(properties.title, properties.subject, properties.language)
    styles = _HidingStyles(document.styles.element)
    levels = {
        name.getparent().get(qn("w:styleId")): int(match[1] or 1)
        for name in document.styles.element.iter(qn("w:name"))
        if (match := _HEADING_STYLE.fullmatch(name.get(_VALUE, "")))
    }

    def add(root: XmlElement) -> None:
        content.hidden.append(remove(styles.hidden_runs(root)))
        content.hidden += (remove(_select(root, path)) for path in _HIDDEN)
        headings = {
            it.getparent().getparent(): levels.get(it.get(_VALUE)) for it in root.iter(qn("w:pStyle"))
        }
        for paragraph, text in paragraphs(root):
            content.add(text, headings.get(paragraph) if root is body else None)

    add(body)
    relations = document.part.rels
    for relation in relations.values():
        if (kind := relation.reltype.rpartition("/")[2]) in ("footnotes", "endnotes"):
            notes = parse_xml(relation.target_part.blob)
            cited = set(_select(body, f"descendant::w:{kind[:-1]}Reference/@w:id"))
            remove(note for note in notes if note.get(qn("w:id")) not in cited)
            add(notes)
    end_of_content, shown = len(content.lines), _shown_margins(body, document.settings.element)
    for name, relation in relations.items():
        if name in shown:
            add(parse_xml(relation.target_part.blob))
    if end_of_content < len(content.lines):
        content.boilerplate.append((end_of_content, len(content.lines)))
    return content.extracted(source.url)


def _select(root: XmlElement, path: str) -> list[XmlElement]:
    return list(XPath(path, namespaces=nsmap)(root))


def _shown_margins(body: XmlElement, settings: XmlElement) -> set[str]:
    """The ids of the headers and footers in use. Word keeps those of first and even pages when they are off."""
    is_on = {
        "first": _select(body, f"descendant::w:sectPr/w:titlePg[{_ON}]"),
        "even": _select(settings, f"w:evenAndOddHeaders[{_ON}]"),
    }
    references = body.iter(qn("w:headerReference"), qn("w:footerReference"))
    return {it.get(qn("r:id")) for it in references if is_on.get(it.get(qn("w:type")), True)}


def _vanishes(owner: XmlElement) -> bool | None:
    """What a run's or a style's own `w:vanish` says, if it has one."""
    vanish = owner.find(_VANISH)
    return None if vanish is None else vanish.get(_VALUE) not in ("0", "false", "off")


class _HidingStyles:
    """The styles that have `w:vanish`, themselves or through those that they are based on."""

    def __init__(self, root: XmlElement) -> None:
        can_hide = root.find(f".//{qn('w:vanish')}") is not None
        styles = {style.get(qn("w:styleId")): style for style in root.iter(qn("w:style")) if can_hide}
        self._defaults = {it.get(qn("w:type")): name for name, it in styles.items() if it.default}
        based_on = defaultdict(list)
        for name, style in styles.items():
            if _vanishes(style) is None:
                based_on[style.basedOn_val].append(name)
        names = [name for name, style in styles.items() if _vanishes(style)]
        if any(map(_vanishes, root.iter(qn("w:rPrDefault")))):
            names += (name for name in based_on[None] if styles[name].get(qn("w:type")) == "paragraph")
        for name in names:  # a breadth-first search, which adds to the list as it goes
            names += based_on.pop(name, [])
        self._names = set(names)

    def hidden_runs(self, root: XmlElement) -> Iterator[XmlElement]:
        """A run's own setting decides. Without one, any of its styles hides it."""
        marked = (run for vanish in root.iter(qn("w:vanish")) for run in vanish.iterancestors("{*}r"))
        for run in root.iter("{*}r") if self._names else marked:
            own = _vanishes(run)
            if own or (own is None and any(map(self._hides, (run, *run.iterancestors(*_STYLE_PATHS))))):
                yield run

    def _hides(self, element: XmlElement) -> bool:
        kind, path = _STYLE_PATHS.get(element.tag, _STYLE_PATHS[qn("w:r")])
        style = element.find(path)
        return (self._defaults.get(kind, "") if style is None else style.get(_VALUE)) in self._names
