"""The text that Tesseract has read, kept in the output folder so that a scan is read only once."""

import os
from hashlib import sha256
from pathlib import Path
from typing import Self

import msgspec

from index_builder.collection.collection import Collection
from index_builder.collection.journal import Outcome, read_visits, whole_turns

OCR_CACHE = "ocr"  # the folder, with one file for each URL


class ScannedText(msgspec.Struct):
    url: str
    digest: str  # of the file that was read
    pages: dict[int, str]  # by index from 0; not masked

    @classmethod
    def load(cls, folder: Path | None, url: str, body: bytes) -> Self:
        """It has no pages if the file is new or has changed."""
        digest = sha256(body).hexdigest()
        kept = folder and _read(folder / _file_name(url))
        return cls(url, digest, kept.pages if kept and kept.digest == digest else {})

    def save(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True, parents=True)
        path = folder / _file_name(self.url)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(msgspec.json.encode(self))
        partial.replace(path)


def unneeded_scans(collection: Collection, crawls: list[Path]) -> list[Path]:
    """The cache's files that are blocked, have a blocked word, or are for no page of these generations or drafts."""
    if not (paths := sorted((collection.output / OCR_CACHE).glob("[0-9a-f]" * 64 + ".*"))):
        return []
    draft, rules = collection.unfinished(), collection.load_blacklists()
    stored = {
        visit.page_url
        for crawl in crawls
        for visit in ((turn[0] for turn in whole_turns(crawl)) if crawl == draft else read_visits(crawl))
        if visit.outcome is Outcome.STORED
    }

    def is_needed(path: Path) -> bool:
        if not (scan := _read(path)) or scan.url not in stored or path.name != _file_name(scan.url):
            return False
        # A blocked word may be hyphenated at the end of a line, and a phrase may run over it.
        text = "\n".join(scan.pages.values())
        readings = (" ".join(it.split()) for it in (text, text.replace("-\n", "")))
        return not (rules.urls.match(scan.url) or any(map(rules.words.match, readings)))

    return [path for path in paths if not is_needed(path)]


def _file_name(url: str) -> str:
    return f"{sha256(url.encode()).hexdigest()}.json"


def _read(path: Path) -> ScannedText | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=ScannedText)
    except (OSError, ValueError, msgspec.DecodeError):
        return None
