"""EPUB books: the chapters in reading order, each read as HTML."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from selectolax.lexbor import LexborHTMLParser, SelectolaxError
from w3lib.encoding import html_to_unicode

from scrapy_project.extraction.documents.archive import Archive, member_name, text_of
from scrapy_project.extraction.documents.properties import Properties
from scrapy_project.extraction.documents.text import DocumentText
from scrapy_project.extraction.extracted import Extracted, Source, UnreadableError
from scrapy_project.extraction.html import reader as html

# An HTML parser would take XHTML's `<title/>` or `<script/>` for a start tag, and lose all that follows.
_EMPTY_ELEMENT = re.compile(r"<(?!br\b)([\w:]++)([^<>]*+)(?<=/)>")
_STYLE = re.compile(r"<style[^<>]*>([^<]*)")
_NOT_SCREEN_RULES = re.compile(
    r"/\*.*?(?:\*/|\Z)|@media(?![^{]*(?:screen|all))[^{]*\{(?:[^{}]*\{[^{}]*})*|@[^;{]*;", re.S
)
_HIDES = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_STYLESHEET = re.compile(r"""<link[^<>]*href=["']([^"'<>]*\.css)""", re.IGNORECASE)


def read(source: Source) -> Extracted:
    archive = Archive(source.body)
    package_name = archive.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    package = archive.xml(package_name)
    modified = package.findtext(".//{*}meta[@property='dcterms:modified']", "")
    title, description, language, published = (
        text_of(package, it) for it in ("title", "description", "language", "date")
    )
    content = DocumentText(
        Properties(title, re.sub("<[^<>]*>", " ", description), language, modified, published)
    )
    members = {it.get("id"): member_name(package_name, it.get("href", "")) for it in package.iter("{*}item")}
    encrypted = {
        member_name("", it.get("URI", ""))
        for it in archive.xml("META-INF/encryption.xml").iter("{*}CipherReference")
    }

    @cache
    def hidden_by(stylesheet: str) -> list[str]:
        return (
            list(_hiding_selectors(archive.read(stylesheet).decode(errors="ignore")))
            if stylesheet in archive
            else []
        )

    for name in dict.fromkeys(members.get(it.get("idref"), "") for it in package.iter("{*}itemref")):
        if name in encrypted:
            raise UnreadableError("The book is locked with DRM.")
        if name in archive:
            markup = _EMPTY_ELEMENT.sub(r"<\1\2></\1>", html_to_unicode(None, archive.read(name))[1])
            hidden = [it for href in _STYLESHEET.findall(markup) for it in hidden_by(member_name(name, href))]
            hidden += _hiding_selectors("".join(_STYLE.findall(markup)))
            chapter = Source(
                source.url, markup.encode(), "text/html; charset=utf-8", source.agent, exclude=tuple(hidden)
            )
            content.add_page(html.read(chapter).page)
    return content.extracted(source)


def _hiding_selectors(css: str) -> Iterator[str]:
    for rule in _NOT_SCREEN_RULES.sub("", css).split("}"):
        start, _, declarations = rule.rpartition("{")
        if _HIDES.search(declarations):
            for selector in start.rpartition("{")[2].split(","):
                with suppress(SelectolaxError):
                    LexborHTMLParser("").css(selector)  # raises if the HTML reader could not use it
                    yield selector.strip()
