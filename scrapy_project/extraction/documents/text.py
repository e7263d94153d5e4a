"""A document's text, gathered line by line, and its properties."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from index_builder.records import Anchor, Heading, Page
from scrapy_project.extraction.content_types import file_name
from scrapy_project.extraction.documents.properties import Properties, is_real_title, title_from_name
from scrapy_project.extraction.documents.superscripts import resolve_superscripts
from scrapy_project.extraction.extracted import Extracted, Source

# Colour codes, control characters, and halves of surrogate pairs.
_NOT_TEXT = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\ud800-\udfff\ufeff\ufffe\uffff]")
_TITLE_CHARACTERS = 150
_OPENING_LINES = 5  # a letterhead or a date may come before the first heading


def clean(text: str) -> str:
    if not text.isprintable():
        text = _NOT_TEXT.sub("", resolve_superscripts(text))
    elif "  " not in text:
        return text.strip()
    return " ".join(text.split())


def _is_in(title: str, texts: list[str]) -> bool:
    return title.replace(" ", "") in "".join(texts).replace(" ", "")


@dataclass
class DocumentText:
    properties: Properties = field(default_factory=Properties)
    lines: list[str] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)
    boilerplate: list[tuple[int, int]] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)  # text that was left out
    shown_title: str = ""  # what the layout sets apart as the title
    opens_with_title: bool = True

    def add(self, text: str, heading_level: int | None = None) -> None:
        if line := clean(text):
            if heading_level:
                self.headings.append(Heading(line, min(heading_level, 6), len(self.lines)))
            self.lines.append(line)

    def add_boilerplate(self, texts: Iterable[str]) -> None:
        start = len(self.lines)
        for text in dict.fromkeys(texts):
            self.add(text)
        if start < len(self.lines):
            self.boilerplate.append((start, len(self.lines)))

    def add_page(self, page: Page) -> None:
        """The text and headings of some HTML."""
        levels = {heading.line: heading.level for heading in page.headings}
        for number, line in enumerate(page.text.split("\n")):
            self.add(line, levels.get(number))

    def extracted(self, source: Source) -> Extracted:
        language = self.properties.lang or source.headers.get("content-language", "").partition(",")[0]
        page = Page(
            url=source.url,
            title=self._best_title() or clean(title_from_name(file_name(source.url, source.headers))),
            description=clean(self.properties.description),
            text="\n".join(self.lines),
            lang=clean(language),
            date=self.properties.date(),
            headings=self.headings,
            anchors=self.anchors,
            boilerplate=self.boilerplate,
        )
        return Extracted(page)

    def _best_title(self) -> str:
        """The author's title, else an opening line that could be one."""
        title = clean(self.properties.title)
        # Office copies a file's first line into its title, where it stays once that line is hidden.
        if is_real_title(title) and not (_is_in(title, self.hidden) and not _is_in(title, self.lines)):
            return title
        if not self.opens_with_title:
            return ""
        first = self.headings[:1] if self.headings and self.headings[0].line < _OPENING_LINES else []
        candidates = [clean(self.shown_title), *(it.text for it in first if it.level == 1), *self.lines[:1]]
        return next((it for it in candidates if len(it) <= _TITLE_CHARACTERS and is_real_title(it)), "")
