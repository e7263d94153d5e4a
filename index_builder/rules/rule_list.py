"""One list file, loaded. The hosts of a long URL list are compiled once, and kept in the user's cache."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import TextIO

import msgspec
from xxhash import xxh3_64, xxh3_64_digest, xxh3_64_hexdigest

from index_builder.rules.host_table import HostTable, HostTableWriter, pack_rule
from index_builder.rules.list_files import Kind, Rule, open_list, read_entries
from index_builder.rules.url_entries import HostEntry, parse_url_entry

LONG_LIST = 1 << 17  # characters
_CACHE_FORMAT = 2  # raise it when `CompiledList` or the meaning of an entry changes
_CACHE_SECONDS = 60 * 86400  # older files are deleted, since their lists may be gone
# Lines that are already in normal form, as nearly all are in a downloaded list.
_PLAIN_LINE = re.compile(
    r"(?:(0\.0\.0\.0 |127\.0\.0\.1[ \t])|(\|\|))?(?!www\.|localhost)((?:[a-z0-9_-]++\.)++[a-z]++)(?(2)\^)\n"
)


class CompiledList(msgspec.Struct, frozen=True):
    """The whole lines of a long list. They stay valid when more are added below."""

    characters: int
    lines: int
    digest: str
    hosts: HostTable
    others: list[tuple[int, str]]  # each line's number and entry


class RuleList(msgspec.Struct, frozen=True):
    kind: Kind
    path: str
    rules: list[Rule]
    hosts: HostTable | None
    hosts_digest: str
    ending: str  # the file's last lines, which show whether it is half written


def load_list(kind: Kind, path: Path) -> RuleList:
    with open_list(path) as file:
        compiled = None
        has_urls = kind in ("urls", "noindex")
        text = file.read(LONG_LIST if has_urls else -1)
        if len(text) == LONG_LIST and has_urls:
            compiled = _cached(path, file) or _compile(path, file)
            text = "\n" + file.read()
        first_line = compiled.lines if compiled else 1
        rules = list(read_entries(path, enumerate(text.split("\n"), first_line)))
    if compiled:
        rules[:0] = (Rule(entry, str(path), line) for line, entry in compiled.others)
        return RuleList(kind, str(path), rules, compiled.hosts, compiled.digest, text[-4096:])
    return RuleList(kind, str(path), rules, None, "", text[-4096:])


def _cache_file(path: Path) -> Path:
    from platformdirs import user_cache_path

    name = xxh3_64_hexdigest(bytes(path.resolve()), seed=_CACHE_FORMAT)
    return user_cache_path("orbweb") / "lists" / name


def _blocks(file: TextIO, characters: int) -> Iterator[str]:
    file.seek(0)
    for left in range(characters, 0, -LONG_LIST):
        yield file.read(min(left, LONG_LIST))


def _cached(path: Path, file: TextIO) -> CompiledList | None:
    """What was compiled earlier, if the file still starts with it. The file is left just past it."""
    try:
        data = memoryview(_cache_file(path).read_bytes())
    except OSError:
        return None
    if xxh3_64_digest(data[8:]) != data[:8]:
        return None
    compiled = msgspec.msgpack.decode(data[8:], type=CompiledList)
    digest = xxh3_64()
    for block in _blocks(file, compiled.characters):
        digest.update(block.encode())
    end = file.tell()
    if digest.hexdigest() != compiled.digest or len(file.read(LONG_LIST)) == LONG_LIST:
        return None
    file.seek(end)
    return compiled


def _compile(path: Path, file: TextIO) -> CompiledList:
    hosts, others, digest = HostTableWriter(), [], xxh3_64()
    characters = lines = 0
    file.seek(0)
    while block := file.readlines(LONG_LIST):
        if not block[-1].endswith("\n"):
            block.pop()
        unusual = []
        for number, line in enumerate(block, lines + 1):
            if plain := _PLAIN_LINE.match(line):
                hosts.add(plain[3], pack_rule(number, subdomains=not plain[1]))
            else:
                unusual.append((number, line))
        others += [
            (rule.line, rule.text) for rule in read_entries(path, unusual) if not _add_hosts(rule, hosts)
        ]
        text = "".join(block)
        digest.update(text.encode())
        characters += len(text)
        lines += len(block)
    for _ in _blocks(file, characters):  # back to the end of the last whole line
        pass
    compiled = CompiledList(characters, lines, digest.hexdigest(), hosts.finish(), others)
    with suppress(OSError):  # without a cache, the list is only slower to load
        _store(_cache_file(path), msgspec.msgpack.encode(compiled))
    return compiled


def _add_hosts(rule: Rule, table: HostTableWriter) -> bool:
    """Whether the rule was nothing but hosts."""
    try:
        entries = parse_url_entry(rule.text)
    except ValueError:
        return False
    hosts = [entry for entry in entries if isinstance(entry, HostEntry)]
    for host in hosts:
        table.add(host.name, pack_rule(rule.line, host.subdomains))
    return len(hosts) == len(entries)


def _store(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    for other in path.parent.iterdir():
        if other.stat().st_mtime < time.time() - _CACHE_SECONDS:
            other.unlink()
    with NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.writelines([xxh3_64_digest(data), data])
    Path(file.name).replace(path)


def version_of(lists: list[RuleList]) -> str:
    """Changes when the entries do, but not with comments or order."""
    entries = {text for found in lists for text in (found.hosts_digest, *(rule.text for rule in found.rules))}
    return xxh3_64_hexdigest("\n".join(sorted(entries - {""})).encode())
