"""Plain text."""

from w3lib.encoding import html_to_unicode

from scrapy_project.extraction.documents.paragraphs import unwrap
from scrapy_project.extraction.documents.text import DocumentText, clean
from scrapy_project.extraction.extracted import Extracted, Source, UnreadableError


def read(source: Source) -> Extracted:
    text = html_to_unicode(source.content_type, source.body)[1]
    if text.count("\0", 0, 1024) > 1:
        raise UnreadableError("The file is sent as plain text, but holds binary data.")
    content = DocumentText()
    for paragraph in unwrap([clean(line) for line in text.splitlines()]):
        content.add(paragraph)
    return content.extracted(source.url)
