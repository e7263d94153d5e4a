"""Plain text."""

from w3lib.encoding import html_to_unicode

from scrapy_project.extraction.documents.draft import Draft, tidy
from scrapy_project.extraction.documents.paragraphs import unwrap
from scrapy_project.extraction.extracted import UnreadableError


def read(body: bytes, content_type: str) -> Draft:
    text = html_to_unicode(content_type, body)[1]
    if text.count("\0", 0, 1024) > 1:
        raise UnreadableError("The file is sent as plain text, but holds binary data.")
    draft = Draft()
    for paragraph in unwrap([tidy(line) for line in text.splitlines()]):
        draft.add(paragraph)
    return draft
