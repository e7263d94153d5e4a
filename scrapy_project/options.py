"""What a crawl is asked to do. Flags, `-a` arguments and `orbweb.toml` all end up in these structs."""

import difflib
from collections.abc import Mapping
from typing import Annotated, Literal

import msgspec

from index_builder.errors import UsageError

Count = Annotated[int, msgspec.Meta(ge=0, lt=2**62)]
Positive = Annotated[int, msgspec.Meta(gt=0, lt=2**31)]
Amount = Annotated[float, msgspec.Meta(gt=0, le=1e6)]
PathName = Annotated[str, msgspec.Meta(min_length=1)]
READER_VERSION = 2  # raise it when extraction changes, and a refresh reads every page again

Order = Literal["breadth", "depth"]
Render = Literal["auto", "always", "never"]
Reach = Literal["site", "domain", "web"]


class Limits(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The [limits] table."""

    page_mib: Amount = 32
    document_mib: Amount = 64
    read_seconds: Amount = 60
    read_memory_mib: Positive = 2048
    render_seconds: Amount = 15
    download_seconds: Amount = 60
    redirects: Count = 10
    connections: Positive = 4
    requests_per_second: Amount = 10
    polite_on_loopback: bool = False
    wait_seconds: Amount = 300
    url_characters: Positive = 4096
    calendar_pages: Positive = 60
    numbered_pages: Positive = 1000
    cluster_hosts: Positive = 20
    cluster_urls: Positive = 500


class Plan(msgspec.Struct, frozen=True):
    """Which pages a crawl takes. Two crawls with equal plans are the same crawl."""

    seeds: list[str] = []
    X: int = 0
    Y: int = 0
    order: Order = "breadth"
    depth: int | None = None
    scope: Reach = "site"
    sitemaps: bool = True
    folders: dict[str, str] = {}  # public URL: the local folder that stands in for it

    @property
    def is_local(self) -> bool:
        """Whether only local folders are read."""
        return bool(self.folders) and self.scope == "site" and self.folders.keys() >= set(self.seeds)


class CrawlPart(msgspec.Struct, frozen=True):
    """Where a crawl of part of a collection starts. Without seeds, it follows no link."""

    seeds: list[str] = []
    pages: list[str] = []


WHOLE_SITES = Plan()
CLASSIC = Plan(X=10, Y=100, scope="web", sitemaps=False)


class Access(msgspec.Struct, frozen=True, omit_defaults=True):
    """How a crawl reaches its sites."""

    user_agent: str = ""
    render: Render = "auto"
    credentials: str = ""  # a file's path
    ca_bundle: str = ""
    proxy: str = ""


class CrawlTable(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """The [crawl] table. None means not given."""

    seed: str | list[str] | None = None
    public_url: str | None = None
    X: Count | None = None
    Y: Count | None = None
    order: Order | None = None
    depth: Count | None = None
    scope: Reach | None = None
    sitemaps: bool | None = None
    render: Render | None = None
    exclude: str | list[str] | None = None
    user_agent: str | None = None
    credentials: str | None = None
    ca_bundle: str | None = None
    proxy: str | None = None


class Arguments(CrawlTable, kw_only=True):
    """The flags of `orbweb crawl`, and the spider's `-a` arguments."""

    output: PathName | None = None
    blacklists: PathName | None = None
    ignore: PathName | None = None
    cluster: str | None = None
    add: bool = False
    only: str | list[str] | None = None
    page: str | list[str] | None = None
    restart: bool = False
    force: bool = False
    verbose: bool | None = None
    whole: bool = False  # take the defaults of `orbweb crawl`

    @property
    def is_partial(self) -> bool:
        return bool(self.only or self.page)


class Options(msgspec.Struct, frozen=True):
    """Everything that fetching needs, wherever it runs."""

    plan: Plan
    access: Access = Access()
    limits: Limits = Limits()
    guessed: list[str] = []  # seeds typed without a scheme: plain http is tried if https does not answer
    exclude: tuple[str, ...] = ()  # CSS selectors for the parts of pages to leave out

    @property
    def reader(self) -> str:
        return ",".join(
            [str(READER_VERSION), *["rendered"] * (self.access.render == "always"), *self.exclude]
        )


_FIELDS = {field.name.lower(): field for field in msgspec.structs.fields(Arguments)}
_WORDS = {"yes": "true", "on": "true", "no": "false", "off": "false"}
_EXPECTED = {
    **dict.fromkeys(("X", "Y"), "a whole number, or 0 for no limit"),
    "depth": "a whole number, or 0 for the seeds alone",
    "order": "breadth or depth",
    "render": "auto, always or never",
    "scope": "site, domain or web",
    **dict.fromkeys(("sitemaps", "add", "restart", "force", "verbose", "whole"), "yes or no"),
}


def _key(name: str) -> str:
    """Names are taken in any case, and with hyphens or underscores."""
    return name.strip().lower().replace("-", "_")


def is_option(name: str) -> bool:
    return _key(name) in _FIELDS


def parse_arguments(given: Mapping[str, object]) -> Arguments:
    arguments = Arguments()
    for name, value in given.items():
        if (key := _key(name)) not in _FIELDS:
            [nearest] = difflib.get_close_matches(key, _FIELDS, n=1, cutoff=0)
            raise UsageError(f"There is no crawl option {name!r}. Did you mean {_FIELDS[nearest].name}?")
        if value is not None:
            setattr(arguments, _FIELDS[key].name, parse_value(key, value))
    return arguments


def parse_value(key: str, value: object) -> object:
    field = _FIELDS[key.lower()]
    typed = value
    if isinstance(value, str) and field.name in _EXPECTED:
        word = value.strip().lower()
        typed = _WORDS.get(word, word)
    try:
        return msgspec.convert(typed, field.type, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(
            f"{field.name} must be {_EXPECTED.get(field.name, 'some text')}, not {value!r}."
        ) from error
