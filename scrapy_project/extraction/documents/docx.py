"""Word documents: the body with its tables and text boxes, then notes, headers and footers."""

import re

from docx import Document
from docx.oxml.parser import parse_xml

from scrapy_project.extraction.documents.draft import Draft
from scrapy_project.extraction.documents.office import paragraphs, unpack

_XML_BYTES = 64 << 20
_HEADING_STYLE = re.compile(r"title|heading ([1-9])", re.IGNORECASE)  # stored in English, in every language


def read(body: bytes, content_type: str) -> Draft:
    document = Document(unpack(body, _XML_BYTES))
    properties = document.core_properties
    draft = Draft(properties.title, properties.subject, properties.language)
    levels = {
        style.style_id: int(match[1] or 1)
        for style in document.styles
        if (match := _HEADING_STYLE.fullmatch(style.name or ""))
    }

    def add_parts(*kinds: str) -> None:
        for relation in document.part.rels.values():
            if relation.reltype.rpartition("/")[2] in kinds:
                for _, text in paragraphs(parse_xml(relation.target_part.blob)):
                    draft.add(text)

    for paragraph, text in paragraphs(document.element):
        draft.add(text, levels.get(getattr(paragraph, "style", None)))
    add_parts("footnotes", "endnotes")
    end_of_content = len(draft.lines)
    add_parts("header", "footer")
    if end_of_content < len(draft.lines):
        draft.boilerplate.append((end_of_content, len(draft.lines)))
    return draft
