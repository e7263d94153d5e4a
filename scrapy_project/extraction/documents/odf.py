"""OpenDocument text, spreadsheets and presentations, which share one vocabulary. Nothing hidden."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from lxml.etree import ETXPath  # type: ignore[import-untyped]

from scrapy_project.extraction.documents.archive import Archive, XmlElement, member_name, text_of
from scrapy_project.extraction.documents.properties import Properties
from scrapy_project.extraction.documents.superscripts import raised
from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.extracted import LOCKED, Extracted, Source, UnreadableError

_XML_BYTES = 128 << 20
_COLUMNS = 1 << 14
_TEXT, _TABLE, _DRAW, _STYLE, _PRESENTATION = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("text", "table", "drawing", "style", "presentation")
)
_PARAGRAPHS = (f"{_TEXT}p", f"{_TEXT}h")
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")
_SPACES = {f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"}
_MARGINS = [f"{_STYLE}{kind}{pages}" for kind in ("header", "footer") for pages in ("", "-left", "-first")]
# Elements whose text is not on the page. A ruby reading and a note's mark are, but would split their word.
_UNSHOWN = [
    f"{{*}}{name}"
    for name in """annotation tracked-changes deletion covered-table-cell forms script binary-data desc
    content-validations ruby-text note-citation number""".split()  # noqa: SIM905
] + ["{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}title"]
# The attributes that hide an element, or the users of a style, and the values with which they do.
_HIDING = {
    f"{_TEXT}display": ("none", "condition"),
    f"{_TEXT}is-hidden": ("true",),
    f"{_TABLE}display": ("false",),
    f"{_TABLE}visibility": ("collapse", "filter"),
    f"{_DRAW}display": ("none", "printer"),
    "{http://openoffice.org/2010/draw}display": ("none", "printer"),
    f"{_STYLE}display": ("false",),
    f"{_STYLE}cell-protect": ("hidden-and-protected",),
    f"{_PRESENTATION}visibility": ("hidden",),
}
_FAMILIES = {
    **dict.fromkeys(_PARAGRAPHS, "paragraph"),
    **dict.fromkeys((f"{_TEXT}span", f"{_TEXT}a"), "text"),
    f"{_TEXT}section": "section",
    f"{_DRAW}page": "drawing-page",
    f"{_TABLE}table": "table",
    f"{_TABLE}table-cell": "table-cell",
}

StyleKey = tuple[str, str]  # family and name


def read(source: Source) -> Extracted:
    archive = Archive(source.body, _XML_BYTES)
    if archive.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise UnreadableError(LOCKED)
    document, styles, meta = (archive.xml(f"{name}.xml") for name in ("content", "styles", "meta"))
    if (body := document.find("{*}body/*")) is None:
        raise ValueError("it has no content")
    is_spreadsheet = body.tag.endswith("}spreadsheet")
    properties = Properties(
        *(text_of(meta, it) for it in ("title", "subject", "language", "date", "creation-date"))
    )
    content = DocumentText(properties, opens_with_title=not is_spreadsheet)
    common = styles.findall("{*}styles/*")
    layers = {it.get(f"{_DRAW}name") for it in styles.iter(f"{_DRAW}layer") if _hides(it)}
    walker = _Walker(archive, [*common, *document.iterfind("{*}automatic-styles/*")], layers)
    content.hidden += walker.remove_hidden(body)
    sheets = (line for sheet in body.iterchildren(f"{_TABLE}table") for line in walker.sheet(sheet))
    for text, level in sheets if is_spreadsheet else walker.blocks(body):
        content.add(text, level)
    if body.tag.endswith("}text"):
        used = {"Standard", *(it.get(f"{_STYLE}master-page-name") for it in document.iter(f"{_STYLE}style"))}
        pages = [it for it in styles.iter(f"{_STYLE}master-page") if it.get(f"{_STYLE}name") in used]
        walker = _Walker(archive, [*common, *styles.iterfind("{*}automatic-styles/*")], layers)
        content.hidden += (text for page in pages for text in walker.remove_hidden(page))
        margins = (margin for page in pages for margin in page.iterchildren(_MARGINS))
        content.add_boilerplate(text for margin in margins for text, _ in walker.blocks(margin))
    return content.extracted(source)


def _hides(element: XmlElement) -> bool | None:
    """What an element's own attributes say, if they say anything."""
    said = [value in _HIDING[name] for name, value in element.items() if name in _HIDING]
    return any(said) if said else None


def _raises(properties: XmlElement) -> bool | None:
    position = properties.get(f"{_STYLE}text-position")
    return None if position is None else not position.startswith(("sub", "-", "0"))


def _styles_that(says: Callable[[XmlElement], bool | None], styles: list[XmlElement]) -> set[StyleKey]:
    """The styles for which `says` is true, of their own properties or else of those that they inherit."""
    found, heirs = [], defaultdict(list)
    for style in styles:
        family = style.get(f"{_STYLE}family")
        key = family, style.get(f"{_STYLE}name")
        said = [answer for properties in style if (answer := says(properties)) is not None]
        if any(said):
            found.append(key)
        elif not said:
            heirs[family, style.get(f"{_STYLE}parent-style-name")].append(key)
    for key in found:  # a breadth-first search, which adds to the list as it goes
        found += heirs.pop(key, [])
    return set(found)


def _style_of(element: XmlElement) -> StyleKey:
    namespace = element.tag.partition("}")[0]
    return _FAMILIES.get(element.tag, ""), element.get(f"{namespace}}}style-name")


class _Walker:
    def __init__(self, archive: Archive, styles: list[XmlElement], hidden_layers: set[str]) -> None:
        self._archive, self._hidden_layers = archive, hidden_layers
        self._hiding, self._raising = _styles_that(_hides, styles), _styles_that(_raises, styles)
        self._titles = {
            ("paragraph", it.get(f"{_STYLE}name"))
            for it in styles
            if "Title" in (it.get(f"{_STYLE}name"), it.get(f"{_STYLE}parent-style-name"))
        }

    def remove_hidden(self, root: XmlElement) -> list[str]:
        """Empty what is hidden. Returns the text that it held."""
        hidden = list(root.iter(_UNSHOWN))
        hidden += (it for name in _HIDING for it in ETXPath(f"descendant::*/@{name}/..")(root) if _hides(it))
        hidden += [it.getparent() for it in hidden if it.tag == f"{_TEXT}hidden-paragraph"]
        if self._hidden_layers:
            hidden += (it for it in root.iter(f"{_DRAW}*") if it.get(f"{_DRAW}layer") in self._hidden_layers)
        families = {family for family, _ in self._hiding}
        if tags := [tag for tag, family in _FAMILIES.items() if family in families]:
            hidden += (it for it in root.iter(tags) if _style_of(it) in self._hiding)
        texts = ["".join(element.itertext()) for element in hidden]
        for element in hidden:
            element.text = None  # the attributes stay, since they say how many columns it spans
            del element[:]
        return texts

    def blocks(self, element: XmlElement) -> Iterator[tuple[str, int | None]]:
        """Each paragraph's text and heading level. Its notes and frames follow it."""
        if element.tag in _PARAGRAPHS:
            nested: list[XmlElement] = []
            level = int(element.get(f"{_TEXT}outline-level") or 1) if element.tag == f"{_TEXT}h" else None
            yield self._inline(element, nested), 1 if _style_of(element) in self._titles else level
            for child in nested:
                yield from self.blocks(child)
        elif element.get(f"{_PRESENTATION}class") == "title":
            yield " ".join(text for child in element for text, _ in self.blocks(child)), 2
        elif element.tag == f"{_DRAW}object":
            name = member_name("", element.get("{http://www.w3.org/1999/xlink}href", "") + "/content.xml")
            for title in self._archive.xml(name).iterfind("{*}body/{*}chart//{*}title"):
                yield " ".join(title.itertext()), None
        else:
            for child in element.iterchildren("{*}*"):
                yield from self.blocks(child)

    def _inline(self, element: XmlElement, nested: list[XmlElement]) -> str:
        parts = [element.text or ""]
        for child in element:
            if child.tag in _SPACES:
                parts.append(" ")
            elif child.tag == f"{_TEXT}note" or str(child.tag).startswith(_DRAW):
                nested.append(child)
            elif isinstance(child.tag, str):  # an entity's is not
                text = self._inline(child, nested)
                parts.append(raised(text) if _style_of(child) in self._raising else text)
            parts.append(child.tail or "")
        return "".join(parts)

    def sheet(self, table: XmlElement) -> Iterator[tuple[str, int | None]]:
        """The name, and a line for each row. A repeated row or cell is read once."""
        if len(table):
            yield table.get(f"{_TABLE}name", ""), 2
        is_hidden = bytearray()
        for column in table.iter(f"{_TABLE}table-column"):
            is_hidden += bytes([bool(_hides(column))]) * min(_repeats(column), _COLUMNS - len(is_hidden))
        for row in table.iter(f"{_TABLE}table-row"):
            texts: list[str] = []
            end = 0
            for cell in row.iterchildren(_CELLS):
                start, end = end, end + _repeats(cell)
                if len(cell) and is_hidden.count(1, start, end) < end - start:
                    texts += (text for child in cell.iterchildren("{*}*") for text, _ in self.blocks(child))
            yield " ".join(texts), None
        for shapes in table.iterchildren(f"{_TABLE}shapes"):
            yield from self.blocks(shapes)


def _repeats(element: XmlElement) -> int:
    return int(element.get(f"{_TABLE}number-columns-repeated", 1))
