"""Markdown, as GitHub shows it, with the title and date of its front matter."""

import re

from cmarkgfm import Options, github_flavored_markdown_to_html  # type: ignore[import-untyped]

from scrapy_project.extraction.documents.properties import Properties
from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.documents.txt import decode
from scrapy_project.extraction.extracted import Extracted, Source
from scrapy_project.extraction.html import reader as html

_FRONT_MATTER = re.compile(
    r"\s*+(---|\+\+\+)[ \t]*\n(?=\s*+(?:#.*\s++)*+[\w-]+ *[:=])((?s:.*?))\n\1[ \t]*$", re.M
)
_FIELD = re.compile(r"^(\w+) *[:=](.*)", re.MULTILINE)
_HEADING_ID = re.compile(r"\{:? ?#[\w-]+ ?}$", re.MULTILINE)
# Raw HTML is kept so that its text is read. It is never served.
_OPTIONS = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES


def read(source: Source) -> Extracted:
    text = decode(source).replace("\r\n", "\n").replace("\r", "\n")
    fields = {}
    if front := _FRONT_MATTER.match(text):
        fields = {name.lower(): value.strip().strip("\"'>|") for name, value in _FIELD.findall(front[2])}
        text = text[front.end() :]
    content = DocumentText(
        Properties(*(fields.get(it, "") for it in ("title", "description", "lang", "lastmod", "date")))
    )
    markup = github_flavored_markdown_to_html(_HEADING_ID.sub("", text), _OPTIONS)
    content.add_page(
        html.read(Source(source.url, markup.encode(), "text/html; charset=utf-8", source.agent)).page
    )
    return content.extracted(source)
