"""PowerPoint presentations: each slide that is shown, with its title as a heading, and its notes. Nothing hidden."""

from collections.abc import Iterator

from pptx import Presentation

from scrapy_project.extraction.documents.office import TRUE, XmlElement, paragraphs, remove, unpack
from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.extracted import Extracted, Source

_XML_BYTES = 64 << 20


def read(source: Source) -> Extracted:
    presentation = Presentation(unpack(source.body, _XML_BYTES))
    properties = presentation.core_properties
    content = DocumentText(properties.title, properties.subject, properties.language)
    for slide in presentation.slides:
        if slide.element.get("show") in ("0", "false"):
            content.hidden.append(remove([slide.element]))
            continue
        content.hidden.append(remove(_hidden_in(slide.element)))
        if (title := slide.shapes.title) is not None:
            content.add(" ".join(text for _, text in paragraphs(title.element)), heading_level=2)
            title.element.clear()
        for _, text in paragraphs(slide.element):
            content.add(text)
        if slide.has_notes_slide:
            remove(_hidden_in(slide.notes_slide.element))
            if (notes := slide.notes_slide.notes_text_frame) is not None:
                for paragraph in notes.paragraphs:
                    content.add(paragraph.text)
    return content.extracted(source.url)


def _hidden_in(slide: XmlElement) -> Iterator[XmlElement]:
    """Hidden shapes and groups, and table cells that a merged one covers."""
    for element in slide.iter("{*}cNvPr", "{*}tc"):
        if element.get("hidden") in TRUE:
            yield element.getparent().getparent()
        elif element.get("hMerge") in TRUE or element.get("vMerge") in TRUE:
            yield element
