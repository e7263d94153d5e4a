"""The blacklists at one moment, and what they leave of a page."""

from functools import lru_cache
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from index_builder.records import Heading, Page
from index_builder.rules.columns import MaskedColumns
from index_builder.rules.list_files import find_lists
from index_builder.rules.phrases import PhraseRules, read_pin, read_synonyms
from index_builder.rules.quotations import without_quotations
from index_builder.rules.rule_list import RuleList, load_list, version_of
from index_builder.rules.url_rules import UrlRules
from index_builder.rules.words import WordRules
from index_builder.text.folding import fold


class Blacklists:
    """A snapshot, which never changes. `problems` has a sentence for each line that was not understood."""

    def __init__(
        self, lists: list[RuleList], problems: tuple[str, ...] = (), words: WordRules | None = None
    ) -> None:
        self.lists = lists
        self.urls = UrlRules([found for found in lists if found.kind == "urls"])
        self.is_blocked = lru_cache(1 << 14)(self.urls.match)  # most of a page's links are on every page
        self.noindex = UrlRules([found for found in lists if found.kind == "noindex"])
        self.words = words or WordRules([found for found in lists if found.kind == "words"])
        noise = [found for found in lists if found.kind == "ignore"]
        lines = (fold(rule.text).replace(",", " ") for found in noise for rule in found.rules)
        self.noise = frozenset(word.strip('"') for line in lines for word in line.split())
        self.synonyms = PhraseRules(lists, "synonyms", read_synonyms)
        self.pins = PhraseRules(lists, "pins", read_pin)
        self.version = self.urls.version + self.words.version + version_of(noise)
        self.version += self.noindex.version if self.noindex else ""
        empty = (found.path for found in lists if not found.ending and Path(found.path).parent.suffix == ".d")
        problems += tuple(f"{path} is empty. Its download may have failed." for path in empty)
        problems += (*self.urls.problems, *self.noindex.problems, *self.words.problems)
        problems += (*self.synonyms.problems, *self.pins.problems)
        self.problems = list(dict.fromkeys(problems))

    @classmethod
    def load(cls, folder: Path | None, ignore: Path | None = None) -> Self:
        """No folder means the shipped defaults, and so does a file that the folder lacks."""
        return cls([load_list(kind, path) for kind, path in find_lists(folder, ignore)])

    def __reduce__(self) -> tuple[type[Self], tuple[list[RuleList], tuple[()], WordRules]]:
        return type(self), (self.lists, (), self.words)

    def filter_page(self, page: Page) -> Page | None:
        """None if the page is blocked, and the very same object if no rule touches it."""
        if self.urls:
            if self.urls.match(page.url):
                return None
            images = [image for image in page.images if not self.urls.match(image.url)]
            if len(images) < len(page.images):
                page = replace(page, images=images, masked=True)
            page = without_quotations(page, self.is_blocked)
        return self._mask_words(page) if self.words else page

    def has_blocked_word(self, page: Page) -> bool:
        return bool(self.words.match("\0".join([field.replace("\0", " ") for field in _text_fields(page)])))

    def _mask_words(self, page: Page) -> Page:
        fields = _text_fields(page)
        whole = "\0".join(fields)
        if (masked := self.words.mask(whole)) is whole and whole.count("\0") < len(fields):
            return page
        if len(parts := masked.split("\0")) > len(fields):
            parts = [self.words.mask(field.replace("\0", " ")) for field in fields]
        texts, columns = iter(parts), MaskedColumns(page.text, self.words.spans(page.text))
        return replace(
            page,
            title=next(texts),
            description=next(texts),
            text=next(texts),
            headings=[Heading(next(texts), heading.level, heading.line) for heading in page.headings],
            links=[replace(link, text=next(texts), spans=columns.spans(link.spans)) for link in page.links],
            self_links=columns.spans(page.self_links),
            gaps=columns.gaps(page.gaps),
            images=[replace(image, alt=next(texts)) for image in page.images],
            masked=True,
        )


def _text_fields(page: Page) -> list[str]:
    fields = [page.title, page.description, page.text]
    fields += [heading.text for heading in page.headings]
    fields += [link.text for link in page.links]
    return fields + [image.alt for image in page.images]
