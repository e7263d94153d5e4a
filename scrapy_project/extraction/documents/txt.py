"""Plain text."""

from w3lib.encoding import html_to_unicode

from scrapy_project.extraction.documents.paragraphs import unwrap
from scrapy_project.extraction.documents.text import DocumentText, clean
from scrapy_project.extraction.extracted import Extracted, Source, UnreadableError


def read(source: Source) -> Extracted:
    content = DocumentText()
    for paragraph in unwrap([clean(line) for line in decode(source).splitlines()]):
        content.add(paragraph)
    return content.extracted(source)


def decode(source: Source) -> str:
    text = html_to_unicode(source.content_type, source.body, url=source.url)[1]
    if text.count("\0", 0, 1024) > 1:
        raise UnreadableError(
            "The file is sent as text, but holds binary data, or UTF-16 with no byte-order mark."
        )
    return text
