"""Building an index from JSON lines, and the index's size, beside Tantivy."""

from collections.abc import Iterator

from benchmarks.harness.chart import Ratio, save_ratios
from benchmarks.harness.indexes import LARGEST, orbweb_index, records_of, sizes_up_to, tantivy_index, title_of
from benchmarks.harness.report import duration, megabytes, print_table, times
from benchmarks.harness.work import bytes_in, warm


def run(size: int = LARGEST) -> None:
    header = ["Records", "Orbweb CPU", "Tantivy CPU", "Faster", "Orbweb index", "Tantivy index", "Size"]
    header += ["Orbweb memory", "Tantivy memory"]
    print_table("Index build from JSON lines, start-up included", header, _rows(size))


def _rows(size: int) -> Iterator[list[str]]:
    for pages in sizes_up_to(size):
        orbweb_index(pages)  # some kernels are compiled only for a corpus of some size
        warm(records_of(pages).parent)
        ours, theirs = orbweb_index(pages, fresh=True), tantivy_index(pages, fresh=True)
        assert ours.usage and theirs.usage
        our_bytes, their_bytes = bytes_in(ours.folder / "index"), bytes_in(theirs.folder)
        faster = theirs.usage.cpu / ours.usage.cpu
        yield [
            title_of(pages),
            *(duration(ours.usage.cpu), duration(theirs.usage.cpu), times(faster)),
            *(megabytes(our_bytes), megabytes(their_bytes), times(our_bytes / their_bytes)),
            *(megabytes(ours.usage.memory), megabytes(theirs.usage.memory)),
        ]
    save_ratios(
        "build",
        [
            Ratio(f"Index build, {title_of(size)}", "Tantivy", faster),
            Ratio(f"Index size, {title_of(size)}", "Tantivy", their_bytes / our_bytes),
        ],
    )
