"""A generation's manifest: where it came from, and the size and checksum of each of its files."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from index_builder.collection.journal import JOURNAL, RECORDS
from index_builder.errors import DamagedIndexError, OrbwebError

MANIFEST = "manifest.json"
INDEX = "index"
OPTIONS = "options.json"  # the crawler writes it
SIGNED_IN = "signed-in"  # an empty file that marks a private generation even if its manifest is damaged
FORMAT_VERSION = 1  # of the records, the journal and this file; the index has its own


class FileSum(msgspec.Struct, frozen=True):
    size: int
    xxh3: str


class Manifest(msgspec.Struct, kw_only=True):
    format: int = FORMAT_VERSION
    published: float  # seconds since the epoch
    series: int  # the generation that started this collection; refreshes and rebuilds inherit it
    previous: int | None
    pages: int
    files: dict[str, FileSum]
    private: bool | None = None  # None in a generation from Orbweb 0.1


class CrawlOptions(msgspec.Struct):
    """The fields of `options.json` that matter outside the crawler."""

    plan: dict[str, Any] = {}
    access: dict[str, Any] = {}
    refreshes: bool = False  # it refreshes or extends the collection that was current when it began
    signed_in: bool = False
    part: dict[str, Any] | None = None  # of an unfinished crawl that takes only some sites or pages

    @property
    def seeds(self) -> list[str]:
        return list(self.plan.get("seeds", []))

    @property
    def crawled_seeds(self) -> list[str]:
        return self.seeds if self.part is None else list(self.part.get("seeds", []))

    def continues(self, published: "CrawlOptions") -> bool:
        """Whether this crawl refreshes or extends that one. Any other would replace it."""
        if self.refreshes:
            return set(published.seeds) <= set(self.seeds)
        return self.plan == published.plan


class _Checksummed(msgspec.Struct):
    content: msgspec.Raw
    xxh3: str


class _Version(msgspec.Struct):
    format: int


def sum_file(path: Path, most: int = sys.maxsize) -> FileSum:
    checksum, size = xxhash.xxh3_64(), 0
    with path.open("rb") as file:
        while block := file.read(min(1 << 20, most - size)):
            checksum.update(block)
            size += len(block)
    return FileSum(size, checksum.hexdigest())


def encode_checksummed(value: msgspec.Struct) -> bytes:
    """JSON that carries its own checksum."""
    content = msgspec.json.encode(value)
    return msgspec.json.encode(_Checksummed(msgspec.Raw(content), xxhash.xxh3_64_hexdigest(content)))


def decode_checksummed(data: bytes) -> bytes:
    """The JSON that was encoded. Raises ValueError if it has been altered."""
    wrapper = msgspec.json.decode(data, type=_Checksummed)
    if xxhash.xxh3_64_hexdigest(content := bytes(wrapper.content)) != wrapper.xxh3:
        raise ValueError("wrong checksum")
    return content


def read_manifest(generation: Path) -> Manifest:
    path = generation / MANIFEST
    try:
        content = decode_checksummed(path.read_bytes())
    except (FileNotFoundError, ValueError) as error:
        raise DamagedIndexError(
            f"{path} is missing or damaged. Run `orbweb index` to write it again."
        ) from error
    except OSError as error:
        raise OrbwebError(f"Cannot read {path}: {error.strerror}.") from error
    if (version := msgspec.json.decode(content, type=_Version).format) > FORMAT_VERSION:
        raise OrbwebError(
            f"{generation} was written by a newer Orbweb (records format {version}). Upgrade Orbweb."
        )
    return msgspec.json.decode(content, type=Manifest)


def read_options(folder: Path) -> CrawlOptions | None:
    """None if the file is missing or damaged."""
    try:
        return msgspec.json.decode(checked(folder, OPTIONS).read_bytes(), type=CrawlOptions)
    except (OSError, ValueError, DamagedIndexError):
        return None


def is_private(generation: Path) -> bool:
    """Whether a generation or a draft holds pages that were crawled with credentials."""
    if (generation / SIGNED_IN).exists():
        return True
    with suppress(DamagedIndexError):
        if (private := read_manifest(generation).private) is not None:
            return private
    journal = generation / JOURNAL
    if not (options := read_options(generation)):
        return journal.is_file()  # a crawl whose options are lost may have been signed in
    if options.signed_in or options.access.get("credentials"):
        return True
    # Orbweb 0.1 did not record credentials from the environment, but only signed-in crawls skipped such links.
    with suppress(FileNotFoundError), journal.open("rb") as lines:
        return any(b'","sign_out"' in line for line in lines)
    return False


def find_damage(generation: Path) -> list[str]:
    """A message for each file that is not as it was published."""
    try:
        files = read_manifest(generation).files
    except DamagedIndexError as error:
        return [str(error)]
    return [fault for name, published in files.items() if (fault := _fault(generation, name, published))]


def without_remedy(fault: str) -> str:
    return fault.rpartition(". Run `")[0]


def checked(generation: Path, name: str, *, may_grow: bool = False) -> Path:
    """The file's path. Raises if the manifest lists it with another checksum."""
    try:
        published = read_manifest(generation).files.get(name)
    except DamagedIndexError:
        published = None
    if published and (fault := _fault(generation, name, published, may_grow=may_grow)):
        raise DamagedIndexError(fault)
    return generation / name


def _fault(generation: Path, name: str, published: FileSum, *, may_grow: bool = False) -> str:
    path = generation / name
    try:
        if (found := sum_file(path, published.size if may_grow else sys.maxsize)) == published:
            return ""
        fault = "has been cut" if found.size < published.size else "has been altered"
    except OSError as error:
        fault = f"cannot be read ({error.strerror})"
    if name.startswith(f"{INDEX}/"):
        return f"{path} {fault}. Run `orbweb index` to rebuild it from the records."
    as_it_is = f" To take it as it now is, run `orbweb index {shlex.quote(str(path))}`." * (name == RECORDS)
    return f"{path} {fault}. Run `orbweb rollback`, or crawl again.{as_it_is}"
