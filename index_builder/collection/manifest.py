"""A generation's manifest: where it came from, and the size and checksum of each of its files."""

import shlex
import sys
from pathlib import Path

import msgspec
import xxhash

from index_builder.collection.journal import RECORDS
from index_builder.errors import DamagedIndexError, OrbwebError

MANIFEST = "manifest.json"
INDEX = "index"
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


class _Sealed(msgspec.Struct):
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


def seal(value: msgspec.Struct) -> bytes:
    """JSON that carries its own checksum."""
    content = msgspec.json.encode(value)
    return msgspec.json.encode(_Sealed(msgspec.Raw(content), xxhash.xxh3_64_hexdigest(content)))


def unseal(path: Path) -> bytes:
    """Raises ValueError if the file is not as it was written."""
    sealed = msgspec.json.decode(path.read_bytes(), type=_Sealed)
    if xxhash.xxh3_64_hexdigest(content := bytes(sealed.content)) != sealed.xxh3:
        raise ValueError("wrong checksum")
    return content


def read_manifest(generation: Path) -> Manifest:
    path = generation / MANIFEST
    try:
        content = unseal(path)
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


def find_damage(generation: Path) -> list[str]:
    """A sentence for each file that is not as it was published."""
    try:
        files = read_manifest(generation).files
    except DamagedIndexError as error:
        return [str(error)]
    return [fault for name, published in files.items() if (fault := _fault(generation, name, published))]


def without_remedy(fault: str) -> str:
    return fault.rpartition(". Run `")[0]


def checked(generation: Path, name: str, *, may_grow: bool = False) -> Path:
    """The path of a file that is known to be whole, or that no manifest speaks for."""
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
