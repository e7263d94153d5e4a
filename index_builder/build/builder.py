"""The whole build: reads segments, picks the pages, and writes every part of the index."""

import gc
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from types import MappingProxyType

import msgspec

from index_builder.build.interning import Interner
from index_builder.build.merging import Merger
from index_builder.build.segments.segment import RecordBatch, Segment, batches, read_segment
from index_builder.collection.journal import RECORDS
from index_builder.collection.manifest import INDEX
from index_builder.format.codecs.strings import Strings
from index_builder.format.container import FILE_NAME, ContainerWriter
from index_builder.format.index import Summary
from index_builder.format.vocabulary import key_ending
from index_builder.records import Image, Link, Page, encode_page
from index_builder.rules import Blacklists
from index_builder.text.languages import stems_of

TaskMap = Callable[[Callable[[RecordBatch], Segment], Iterator[RecordBatch]], Iterable[Segment]]


class BuildSummary(msgspec.Struct):
    pages: int = 0
    copies: int = 0  # records merged into a page with another URL
    repeated: int = 0  # records that a later one with the same URL replaced
    blocked: int = 0
    masked: int = 0
    keywords: int = 0
    images: int = 0
    index_bytes: int = 0


class IndexBuilder:
    """Takes batches of records as they come, and then writes a generation's `index/`."""

    def __init__(
        self, generation: Path, blacklists: Blacklists, is_filtered: bool, cleanup: ExitStack
    ) -> None:
        """`is_filtered` says that the batches are the generation's own records. Otherwise it writes those too."""
        self._generation, self._blacklists, self._summary = generation, blacklists, BuildSummary()
        self._read = partial(read_segment, blacklists=blacklists, is_filtered=is_filtered)
        self._merger = Merger(cleanup.enter_context(tempfile.TemporaryFile(dir=generation)))  # noqa: SIM115
        self._records = (
            None if is_filtered else cleanup.enter_context((generation / RECORDS).open("wb", 1 << 20))
        )
        if gc.isenabled():  # a build makes millions of small containers, and no cycles
            gc.disable()
            cleanup.callback(gc.enable)

    def add(self, batches: Iterator[RecordBatch], map_tasks: TaskMap | None = None) -> None:
        for segment in (map_tasks or map)(self._read, batches):
            if self._records:
                self._records.writelines(segment.records)
            self._summary.blocked += segment.blocked
            self._summary.masked += segment.masked
            self._merger.add(segment)

    def write(self, aliases: Mapping[str, str]) -> BuildSummary:
        merger, summary, blacklists = self._merger, self._summary, self._blacklists
        if self._records:
            self._records.flush()
        path = self._generation / INDEX / FILE_NAME
        path.parent.mkdir(exist_ok=True)
        path.unlink(missing_ok=True)  # a server may have the old file mapped
        with path.open("wb") as file:
            writer, selection = ContainerWriter(file), merger.select()
            summary.pages, summary.copies = int(selection.is_page.sum()), len(selection.copies)
            summary.repeated = len(selection.is_page) - summary.pages - summary.copies
            merger.write_catalog(writer, selection)
            terms = merger.write_pages(writer, selection, aliases, blacklists.words)
            merger.write_groups(writer, selection, aliases, self._generation / RECORDS)
            summary.keywords = _count_keywords(terms, blacklists.noise)
            summary.images = merger.write_images(writer, selection)
            writer.values["summary"] = Summary(time.time(), summary.keywords, blacklists.urls.version)
            writer.finish()
        summary.index_bytes = path.stat().st_size
        return summary


def build_index(
    sources: list[Path],
    generation: Path,
    blacklists: Blacklists,
    aliases: Mapping[str, str] = MappingProxyType({}),
    map_tasks: TaskMap | None = None,
) -> BuildSummary:
    """Write a generation's `index/`, and its records too unless they are the only source.

    `aliases` says which stored URL a redirected one stands for. `map_tasks` is an ordered `map` on a cluster.
    """
    generation.mkdir(parents=True, exist_ok=True)
    with ExitStack() as cleanup:
        builder = IndexBuilder(generation, blacklists, sources == [generation / RECORDS], cleanup)
        builder.add(batches(sources), map_tasks)
        return builder.write(aliases)


def _count_keywords(terms: Strings, noise: frozenset[str]) -> int:
    """A stem that several languages share counts once."""
    stems = Interner(terms.size + 2 * len(noise))
    stems.add(Strings.of([*noise, *stems_of(list(noise), 0)]))
    ignored = stems.size
    stems.add_ranges(terms.data, terms.offsets[:-1], terms.offsets[1:] - len(key_ending(0)))
    return stems.size - ignored


def warm_up() -> None:
    """Load the build's kernels, compiling them if this is their first use, by indexing one page."""
    Interner(1).add(Strings.of("ab"))  # a table that must grow
    page = Page(
        url="http://a.test/", text="a", links=[Link("http://a.test/b")], images=[Image("http://a.test/c")]
    )
    with tempfile.TemporaryDirectory() as name:
        records = Path(name, RECORDS)
        records.write_bytes(encode_page(page))
        build_index([records], Path(name), Blacklists.load(None))
