"""PowerPoint presentations: each slide that is shown, with its title as a heading, and its notes."""

from pptx import Presentation

from scrapy_project.extraction.documents.draft import Draft
from scrapy_project.extraction.documents.office import paragraphs, unpack

_XML_BYTES = 64 << 20


def read(body: bytes, content_type: str) -> Draft:
    presentation = Presentation(unpack(body, _XML_BYTES))
    properties = presentation.core_properties
    draft = Draft(properties.title, properties.subject, properties.language)
    for slide in presentation.slides:
        if slide.element.get("show") in ("0", "false"):
            continue
        if (title := slide.shapes.title) is not None:
            draft.add(" ".join(text for _, text in paragraphs(title.element)), heading_level=2)
            title.element.clear()
        for _, text in paragraphs(slide.element):
            draft.add(text)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            for paragraph in notes.paragraphs:
                draft.add(paragraph.text)
    return draft
