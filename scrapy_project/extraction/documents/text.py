"""A document's text, gathered line by line."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from index_builder.records import Anchor, Heading, Page
from scrapy_project.extraction.extracted import Extracted

_CONTROL_CHARACTERS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\ufffe\uffff]")  # colour codes too
# What programs write when the author has given no title.
_NO_TITLE = re.compile(
    r"(untitled|no title|(word )?document|(powerpoint )?presentation|slide|book|sheet|title)?[\W\d]*"
    r"|microsoft (word|powerpoint|excel) - .*|.*\.(docx?|dvi|indd|odt|pdf|pptx?|ps|qxd|rtf|tex|xlsx?)",
    re.IGNORECASE,
)
_TITLE_CHARACTERS = 150


def clean(text: str) -> str:
    return " ".join(_CONTROL_CHARACTERS.sub("", text).split())


def _is_in(title: str, texts: list[str]) -> bool:
    return title.replace(" ", "") in "".join(texts).replace(" ", "")


@dataclass
class DocumentText:
    title: str = ""
    description: str = ""
    lang: str = ""
    lines: list[str] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)
    boilerplate: list[tuple[int, int]] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)  # text that was left out
    opens_with_title: bool = True

    def add(self, text: str, heading_level: int | None = None) -> None:
        if line := clean(text):
            if heading_level:
                self.headings.append(Heading(line, min(heading_level, 6), len(self.lines)))
            self.lines.append(line)

    def extracted(self, url: str) -> Extracted:
        page = Page(
            url=url,
            title=self._best_title(url),
            description=clean(self.description),
            text="\n".join(self.lines),
            lang=clean(self.lang),
            headings=self.headings,
            anchors=self.anchors,
            boilerplate=self.boilerplate,
        )
        return Extracted(page)

    def _best_title(self, url: str) -> str:
        """The author's title, else the opening line if it could be one, else the file's name."""
        title = clean(self.title)
        # Office copies a file's first line into its title, where it stays once that line is hidden.
        is_hidden = title and _is_in(title, self.hidden) and not _is_in(title, self.lines)
        if not is_hidden and not _NO_TITLE.fullmatch(title):
            return title
        for line in self.lines[:1] if self.opens_with_title else []:
            if len(line) <= _TITLE_CHARACTERS and not _NO_TITLE.fullmatch(line):
                return line
        return clean(unquote(urlsplit(url).path.rpartition("/")[2]))
