"""Works out a crawl's options from what was typed, what the collection has saved, and `orbweb.toml`."""

import ssl
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from index_builder.collection import Collection, durable
from index_builder.collection.manifest import OPTIONS
from index_builder.collection.sources import continues_collection
from index_builder.config import read_section
from index_builder.errors import UsageError
from index_builder.urls import resolve
from scrapy_project.download.browser.installation import missing_parts
from scrapy_project.options import (
    CLASSIC,
    WHOLE_SITES,
    Access,
    Arguments,
    CrawlPart,
    CrawlTable,
    Limits,
    Options,
    Plan,
)
from scrapy_project.run.seeds import parse_seeds


class Baseline(msgspec.Struct):
    """A site's last sound state. It is stored only while the site has not got back to it."""

    pages: int
    damaged: list[str] = []  # published pages that have lost their content


class Saved(msgspec.Struct):
    """A generation's `options.json`."""

    plan: Plan
    access: Access = Access()
    guessed: list[str] = []
    refreshes: bool = False  # it builds on the collection that was current when it began
    signed_in: bool = False
    baselines: dict[str, Baseline] = {}  # by site
    # Only an unfinished crawl has these.
    part: CrawlPart | None = None
    began: int = 0  # in seconds since the epoch


def read_saved(folder: Path | None) -> Saved | None:
    try:
        return msgspec.json.decode((folder / OPTIONS).read_bytes(), type=Saved) if folder else None
    except (OSError, msgspec.DecodeError, UnicodeError):
        return None


def write_saved(folder: Path, saved: Saved) -> None:
    durable.write(folder / OPTIONS, msgspec.json.encode(saved))


def saved_access(access: Access) -> Access:
    """Without a proxy's password."""
    return replace(access, proxy="") if "@" in access.proxy else access


def decide_options(arguments: Arguments, collection: Collection) -> Options:
    """The plan has no seeds if none is given or saved."""
    draft = collection.unfinished()
    published, unfinished = read_saved(collection.output / "current"), read_saved(draft)
    table = read_section("crawl", CrawlTable)
    # A refresh from cron must never take up some other crawl that was abandoned, and replace the collection.
    is_resumable = draft and (
        not collection.exists() or (published and continues_collection(collection, draft))
    )
    saved = _starting_point(arguments, published, unfinished if is_resumable else None)
    if saved:
        plan, guessed = saved.plan, saved.guessed
    else:
        plan, guessed = _overlay(WHOLE_SITES if arguments.whole else CLASSIC, table), []
        if arguments.seed is None and table.seed is not None:
            arguments = replace(arguments, seed=table.seed, public_url=table.public_url)
    if arguments.seed is not None:
        seeds = parse_seeds(arguments.seed, arguments.public_url)
        urls = list(dict.fromkeys(plan.seeds + seeds.urls))
        plan, guessed = (
            replace(plan, seeds=urls, folders=plan.folders | seeds.folders),
            guessed + seeds.guessed,
        )
    plan = _overlay(plan, arguments)
    same = next((earlier for earlier in (unfinished, published) if earlier and earlier.plan == plan), saved)
    access = _overlay(_overlay(same.access if same else Access(), table), arguments)
    exclude = _checked_selectors(table.exclude if arguments.exclude is None else arguments.exclude)
    return Options(plan, _checked(access), _checked_limits(plan), list(dict.fromkeys(guessed)), exclude)


def _starting_point(arguments: Arguments, published: Saved | None, unfinished: Saved | None) -> Saved | None:
    if arguments.page and (arguments.only or arguments.add or arguments.seed):
        raise UsageError("--page updates single pages, so it takes no seed, --add or --only.")
    if arguments.is_partial and not arguments.add:
        if arguments.seed or not published:
            raise UsageError(
                "--only and --page update a crawled collection. First crawl its sites without them."
            )
        return published
    if arguments.add:
        if not (published and arguments.seed):
            raise UsageError(
                "--add joins more seeds to a crawled collection, so it needs both a URL and one of those."
            )
        return published
    if arguments.seed is None and arguments.public_url is not None:
        raise UsageError("--public-url goes with a local folder. Name the folder too.")
    if arguments.seed is not None or not arguments.whole:
        return None
    return unfinished or published


def _overlay(base: Any, given: CrawlTable) -> Any:
    values = {name: value for name, value in asdict(given).items() if value is not None}
    return replace(base, **{name: values[name] for name in base.__struct_fields__ if name in values})


def _checked(access: Access) -> Access:
    """With absolute paths, so that a refresh finds them from any folder."""
    credentials, bundle = (
        name and str(Path(name).expanduser().absolute()) for name in (access.credentials, access.ca_bundle)
    )
    if bundle:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(bundle)
        except OSError as error:
            cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise UsageError(f"Cannot use the CA bundle {bundle}: {cause}.") from error
    proxy = access.proxy if "://" in access.proxy or not access.proxy else f"http://{access.proxy}"
    if proxy and not resolve(proxy, proxy):
        raise UsageError("The proxy must be an http or https URL, such as http://proxy.example.edu:3128.")
    if not (access.user_agent.isascii() and access.user_agent.isprintable()):
        raise UsageError("The user agent must be one line of ASCII text.")
    if access.render == "always" and (missing := missing_parts()):
        raise UsageError(f"Rendering needs a browser: {missing}.")
    return replace(access, credentials=credentials, ca_bundle=bundle, proxy=proxy)


def _checked_limits(plan: Plan) -> Limits:
    limits = read_section("limits", Limits)
    if any(len(seed) > limits.url_characters for seed in plan.seeds):
        raise UsageError(f"A seed is longer than {limits.url_characters:,} characters, the limit for a URL.")
    return limits


def _checked_selectors(given: str | list[str] | None) -> tuple[str, ...]:
    selectors = tuple(filter(None, map(str.strip, [given] if isinstance(given, str) else given or [])))
    for selector in selectors:
        from scrapy_project.extraction.html.selectors import check_selector  # it loads the HTML parser

        try:
            check_selector(selector)
        except ValueError as error:
            raise UsageError(f"Cannot use the setting exclude: {error}") from error
    return selectors
