"""A document's record, put together line by line."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from index_builder.records import Anchor, Heading, Page

_CONTROL_CHARACTERS = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\ufffe\uffff]")  # colour codes too
# What programs write when the author has given no title.
_NO_TITLE = re.compile(
    r"(untitled|no title|(word )?document|(powerpoint )?presentation|slide|book|sheet|title)?[\W\d]*"
    r"|microsoft (word|powerpoint|excel) - .*|.*\.(docx?|dvi|indd|odt|pdf|pptx?|ps|qxd|rtf|tex|xlsx?)",
    re.IGNORECASE,
)
_TITLE_CHARACTERS = 150


def tidy(text: str) -> str:
    return " ".join(_CONTROL_CHARACTERS.sub("", text).split())


@dataclass
class Draft:
    title: str = ""
    description: str = ""
    lang: str = ""
    lines: list[str] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)
    boilerplate: list[tuple[int, int]] = field(default_factory=list)
    opens_with_title: bool = True

    def add(self, text: str, heading_level: int | None = None) -> None:
        if line := tidy(text):
            if heading_level:
                self.headings.append(Heading(line, min(heading_level, 6), len(self.lines)))
            self.lines.append(line)

    def page(self, url: str, filetype: str) -> Page:
        return Page(
            url=url,
            title=self._best_title(url),
            description=tidy(self.description),
            text="\n".join(self.lines),
            lang=tidy(self.lang),
            filetype=filetype,
            headings=self.headings,
            anchors=self.anchors,
            boilerplate=self.boilerplate,
        )

    def _best_title(self, url: str) -> str:
        """The author's title, else the opening line if it could be one, else the file's name."""
        if not _NO_TITLE.fullmatch(title := tidy(self.title)):
            return title
        for line in self.lines[:1] if self.opens_with_title else []:
            if len(line) <= _TITLE_CHARACTERS and not _NO_TITLE.fullmatch(line):
                return line
        return tidy(unquote(urlsplit(url).path.rpartition("/")[2]))
