"""The parts of an Office file, their relationships, and the text of their paragraphs and drawings."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from scrapy_project.extraction.documents.archive import Archive, XmlElement, member_name, parse_xml, text_of
from scrapy_project.extraction.documents.properties import Properties
from scrapy_project.extraction.documents.superscripts import raised

TRUE = ("1", "true")
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
RELATIONSHIP_ID = f"{{{RELATIONSHIPS}}}id"

_STRICT_NAMESPACE = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_TEXT_TAGS = [f"{{*}}{name}" for name in ("t", "textpath", "relIds", "chart", *_CHARACTERS)]


class Part:
    """A member of the archive. The one with no name stands for the whole file."""

    def __init__(self, archive: Archive, name: str = "") -> None:
        self._archive, self._name = archive, name

    def read(self) -> bytes:
        """Strict OOXML differs in its namespaces, which are changed to the usual ones."""
        return _STRICT_NAMESPACE.sub(
            rb"http://schemas.openxmlformats.org/\1/2006/", self._archive.read(self._name)
        )

    def xml(self) -> XmlElement:
        return parse_xml(self.read())

    def related(self, kind: str) -> list["Part"]:
        """The parts whose relationship's type ends with `kind`."""
        return [part for type_, part in self._relationships.values() if type_.endswith(f"/{kind}")]

    def related_xml(self, kind: str) -> XmlElement:
        """A missing part gives an empty element."""
        return next((part.xml() for part in self.related(kind)), parse_xml(b"<missing/>"))

    def target(self, relationship_id: str) -> "Part | None":
        return self._relationships.get(relationship_id, ("", None))[1]

    @cached_property
    def _relationships(self) -> dict[str, tuple[str, "Part"]]:
        folder, slash, name = self._name.rpartition("/")
        return {
            it.get("Id"): (it.get("Type", ""), Part(self._archive, target))
            for it in self._archive.xml(f"{folder}{slash}_rels/{name}.rels")
            if (target := member_name(self._name, it.get("Target", ""))) in self._archive
        }

    def paragraphs(self, root: XmlElement, chart_labels: bool = True) -> Iterator[tuple[XmlElement, str]]:
        """Each paragraph under `root` with its text: those of tables, text boxes, SmartArt and charts too."""
        remove(root.iter(_FALLBACK))  # a second copy of a drawing, for older programs
        raise_runs(it.getparent() for it in root.iter("{*}rPr") if it.get("baseline", "0")[0] not in "0-")
        texts: dict[XmlElement, list[str]] = {}
        for element in root.iter(_TEXT_TAGS):
            name = element.tag.rpartition("}")[2]
            if name == "t" or name in _CHARACTERS:
                if (paragraph := next(element.iterancestors("{*}p"), None)) is not None:
                    texts.setdefault(paragraph, []).append(_CHARACTERS.get(name) or element.text or "")
            elif name == "textpath":  # WordArt
                texts[element] = [element.get("string", "")]
            elif part := self.target(element.get(RELATIONSHIP_ID) or element.get(f"{{{RELATIONSHIPS}}}dm")):
                drawing = part.xml()
                texts |= {paragraph: [text] for paragraph, text in part.paragraphs(drawing)}
                if chart_labels:
                    labels = (it.text or "" for it in drawing.iterfind(".//{*}strCache/{*}pt/{*}v"))
                    texts[element] = [" ".join(dict.fromkeys(labels))]
        return ((paragraph, "".join(parts)) for paragraph, parts in texts.items())


def open_package(archive: Archive) -> tuple[Part, Properties]:
    """The main part, and the file's properties."""
    package = Part(archive)
    if not (main := package.related("officeDocument")):
        raise ValueError("it has no main part")
    core = package.related_xml("core-properties")
    names = ("title", "subject", "language", "modified", "created")
    return main[0], Properties(*(text_of(core, name) for name in names))


def remove(elements: Iterable[XmlElement]) -> str:
    """Empty some elements. Returns the text that they held."""
    texts: list[str] = []
    for element in list(elements):
        texts += (text.text or "" for text in element.iter("{*}t", "{*}delText"))
        element.clear()
    return "".join(texts)


def raise_runs(runs: Iterable[XmlElement]) -> None:
    for run in runs:
        for text in run.iterchildren("{*}t"):
            text.text = raised(text.text or "")


def hidden_shapes(drawing: XmlElement) -> Iterator[XmlElement]:
    """Hidden shapes and groups, and table cells that a merged one covers."""
    for element in drawing.iter("{*}cNvPr", "{*}tc"):
        if element.get("hidden") in TRUE:
            yield element.getparent().getparent()
        elif element.get("hMerge") in TRUE or element.get("vMerge") in TRUE:
            yield element
