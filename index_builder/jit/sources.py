"""A digest of the sources that a kernel is compiled from."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from xxhash import xxh3_128_hexdigest

PACKAGES = ("index_builder", "frontend", "scrapy_project")

_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"\n *(?:from ([\w.]+) )?import (\([^)]*|.*)")


@cache
def sources_digest(module: str, file: str) -> str:
    """Of a module and all that it imports, directly or not, apart from libraries. Empty if it has no file."""
    path = Path(file).absolute()
    if not path.is_file():
        return ""
    own_root = path.parents[module.count(".") + (path.stem == "__init__")]
    digests, waiting = {}, [(module, path)]
    while waiting:
        name, path = waiting.pop()
        if name not in digests:
            digests[name], imported = _read_module(name, path, own_root, module.partition(".")[0])
            waiting += imported
    return xxh3_128_hexdigest(repr(sorted(digests.items())).encode())


@cache
def _read_module(
    name: str, path: Path, own_root: Path, own_package: str
) -> tuple[str, list[tuple[str, Path]]]:
    """Its digest, and the modules that it imports."""
    source, imported = path.read_bytes(), []
    is_installed = own_root.name.endswith("-packages")
    for module in _imports(source.decode(), name if path.stem == "__init__" else name.rpartition(".")[0]):
        package = module.partition(".")[0]
        if package in PACKAGES or package == own_package or not is_installed:
            root = _ROOT if package in PACKAGES else own_root
            imported += [(module, file) for file in _files_of(root, module)]
    return xxh3_128_hexdigest(source), imported


def _imports(source: str, package: str) -> Iterator[str]:
    """Every name that may be a module. Parsing each file would take as long as loading the kernels."""
    for origin, names in _IMPORT.findall(f"\n{source}"):
        with suppress(ImportError):  # the line is no code
            origin = resolve_name(origin, package)
            yield origin
            yield from (f"{origin}.{name}".lstrip(".") for name in re.findall(r"[\w.]+", names))


@cache
def _files_of(root: Path, module: str) -> list[Path]:
    stem = f"{root}/{module.replace('.', '/')}"
    return [Path(file) for file in (f"{stem}.py", f"{stem}/__init__.py") if os.access(file, os.F_OK)]
