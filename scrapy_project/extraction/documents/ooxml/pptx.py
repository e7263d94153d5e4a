"""PowerPoint presentations: each slide that is shown, with its title as a heading, and its notes. Nothing hidden."""

from scrapy_project.extraction.documents.archive import Archive, XmlElement
from scrapy_project.extraction.documents.ooxml.package import (
    RELATIONSHIP_ID,
    hidden_shapes,
    open_package,
    remove,
)
from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.extracted import Extracted, Source


def read(source: Source) -> Extracted:
    presentation, properties = open_package(Archive(source.body))
    content = DocumentText(properties)
    for entry in presentation.xml().iterfind("{*}sldIdLst/{*}sldId"):
        if (part := presentation.target(entry.get(RELATIONSHIP_ID))) is None:
            continue
        slide = part.xml()
        if slide.get("show") in ("0", "false"):
            content.hidden.append(remove([slide]))
            continue
        content.hidden.append(remove(hidden_shapes(slide)))
        for title in _placeholders(slide, "title", "ctrTitle"):
            content.add(" ".join(text for _, text in part.paragraphs(title)), heading_level=2)
            title.clear()
        for _, text in part.paragraphs(slide):
            content.add(text)
        notes = part.related_xml("notesSlide")
        remove([*hidden_shapes(notes), *_placeholders(notes, "sldNum", "dt", "hdr", "ftr")])
        for _, text in part.paragraphs(notes):
            content.add(text)
    return content.extracted(source)


def _placeholders(slide: XmlElement, *kinds: str) -> list[XmlElement]:
    marks = (mark for mark in slide.iter("{*}ph") if mark.get("type") in kinds)
    return [shape for mark in marks for shape in mark.iterancestors("{*}sp")]
