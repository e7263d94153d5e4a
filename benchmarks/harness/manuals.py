"""Real sites: manuals that Debian packages. They link to the outside, so crawl them with `scope=site`."""

from pathlib import Path
from urllib.parse import quote

from benchmarks.harness.measure import run_command
from benchmarks.harness.work import cached, program, scratch, source_version
from index_builder.records import encode_page
from scrapy_project.extraction import extract

MANUALS = {  # the package, and the site's root under usr/share/doc
    "postgresql": ("postgresql-doc-15", "postgresql-doc-15/html"),
    "python": ("python3.11-doc", "python3.11/html"),
    "jdk": ("openjdk-17-doc", "openjdk-17-jre-headless/api"),
    "rust": ("rust-doc", "rust-doc/html"),
}
TITLES = {"postgresql": "PostgreSQL", "python": "Python", "jdk": "JDK", "rust": "Rust"}
RECORDS_URL = "http://127.0.0.1/"  # where `manual_records` says that the manual's root is


def manual(name: str) -> Path:
    """The folder of a manual's pages, fetched with `apt-get download` the first time."""
    package, root = MANUALS[name]

    def unpack(target: Path) -> None:
        with scratch() as folder:
            run_command([program("apt-get", "Debian"), "download", package], folder)
            run_command([program("dpkg", "Debian"), "-x", next(folder.glob("*.deb")), "files"], folder)
            (folder / "files/usr/share/doc" / root).rename(target)

    return cached(f"manuals/{name}", unpack)


def manual_records(name: str) -> Path:
    """The manual as JSON lines, extracted straight from its files."""

    def write(target: Path) -> None:
        root = manual(name)
        with target.open("wb") as records:
            for path in sorted(root.rglob("*.html")):
                url = RECORDS_URL + quote(path.relative_to(root).as_posix())
                extracted = extract(url, path.read_bytes(), "text/html")
                if not extracted.refresh_url:
                    records.write(encode_page(extracted.page) + b"\n")

    return cached(f"records/{name}.jsonl", write, version=source_version("scrapy_project/extraction"))
