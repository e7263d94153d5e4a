"""A generation's manifest: where it came from, and the size and checksum of each of its files."""

from pathlib import Path

import msgspec
import xxhash

from index_builder.errors import DamagedIndexError, OrbwebError

MANIFEST = "manifest.json"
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
    manifest: msgspec.Raw
    xxh3: str


class _Version(msgspec.Struct):
    format: int


def sum_file(path: Path) -> FileSum:
    checksum, size = xxhash.xxh3_64(), 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum.update(block)
            size += len(block)
    return FileSum(size, checksum.hexdigest())


def encode_manifest(manifest: Manifest) -> bytes:
    body = msgspec.json.encode(manifest)
    return msgspec.json.encode(_Sealed(msgspec.Raw(body), xxhash.xxh3_64_hexdigest(body)))


def read_manifest(generation: Path) -> Manifest:
    path = generation / MANIFEST
    try:
        sealed = msgspec.json.decode(path.read_bytes(), type=_Sealed)
        if xxhash.xxh3_64_hexdigest(bytes(sealed.manifest)) != sealed.xxh3:
            raise ValueError("wrong checksum")
    except (FileNotFoundError, ValueError, msgspec.DecodeError) as error:
        raise DamagedIndexError(
            f"{path} is missing or damaged. Run `orbweb index` to write it again."
        ) from error
    except OSError as error:
        raise OrbwebError(f"Cannot read {path}: {error.strerror}.") from error
    if (version := msgspec.json.decode(sealed.manifest, type=_Version).format) > FORMAT_VERSION:
        raise OrbwebError(
            f"{generation} was written by a newer Orbweb (records format {version}). Upgrade Orbweb."
        )
    return msgspec.json.decode(sealed.manifest, type=Manifest)


def find_damage(generation: Path) -> list[str]:
    """A sentence for each file that is not as it was published."""
    try:
        files = read_manifest(generation).files
    except DamagedIndexError as error:
        return [str(error)]
    sentences = []
    for name, published in files.items():
        try:
            found = sum_file(generation / name)
            fault = (
                ""
                if found == published
                else "has been cut"
                if found.size < published.size
                else "has been altered"
            )
        except OSError as error:
            fault = f"cannot be read ({error.strerror})"
        if fault:
            rebuild = "Run `orbweb index` to rebuild it from the records."
            remedy = rebuild if name.startswith("index/") else "Run `orbweb rollback`, or crawl again."
            sentences.append(f"{generation / name} {fault}. {remedy}")
    return sentences
