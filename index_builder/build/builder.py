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
    records_path, index_path = generation / RECORDS, generation / INDEX / FILE_NAME
    is_filtered = sources == [records_path]
    index_path.parent.mkdir(parents=True, exist_ok=True)
    summary = BuildSummary()
    with ExitStack() as stack:
        if gc.isenabled():  # a build makes millions of small containers, and no cycles
            gc.disable()
            stack.callback(gc.enable)
        records = None if is_filtered else stack.enter_context(records_path.open("wb", buffering=1 << 20))
        spill_file = stack.enter_context(tempfile.TemporaryFile(dir=generation))
        merger, read = (
            Merger(spill_file),
            partial(read_segment, blacklists=blacklists, is_filtered=is_filtered),
        )
        for segment in (map_tasks or map)(read, batches(sources)):
            if records:
                records.writelines(segment.records)
            summary.blocked += segment.blocked
            summary.masked += segment.masked
            merger.add(segment)

        index_path.unlink(missing_ok=True)  # a server may have the old file mapped
        writer = ContainerWriter(stack.enter_context(index_path.open("wb")))
        selection = merger.select()
        summary.pages, summary.copies = int(selection.is_page.sum()), len(selection.copies)
        summary.repeated = len(selection.is_page) - summary.pages - summary.copies
        merger.write_catalog(writer, selection)
        if records:
            records.flush()
        terms = merger.write_pages(writer, selection, aliases, blacklists.words)
        merger.write_groups(writer, selection, aliases, records_path)
        summary.keywords = _count_keywords(terms, blacklists.noise)
        summary.images = merger.write_images(writer, selection)
        writer.values["summary"] = Summary(time.time(), summary.keywords, blacklists.urls.version)
        writer.finish()
    summary.index_bytes = index_path.stat().st_size
    return summary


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
