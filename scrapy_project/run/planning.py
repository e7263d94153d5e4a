"""Works out a crawl's options from what was typed, what the collection has saved, and `orbweb.toml`."""

import ssl
import sys
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from index_builder.collection.sources import OPTIONS
from index_builder.config import read_section
from index_builder.errors import UsageError
from scrapy_project.extraction import resolve
from scrapy_project.options import (
    CLASSIC,
    WHOLE_SITES,
    Access,
    Arguments,
    CrawlTable,
    Limits,
    Options,
    Plan,
    parse_value,
)
from scrapy_project.run.seeds import parse_seeds

_QUESTIONS = {
    "X": "X, the most URLs that the pool holds (0 for no limit)",
    "Y": "Y, how many URLs to process (0 for no limit)",
}


class Saved(msgspec.Struct):
    """A generation's `options.json`."""

    plan: Plan
    access: Access = Access()
    guessed: list[str] = []
    refreshes: bool = False  # it builds on the collection that was current when it began


def read_saved(folder: Path | None) -> Saved | None:
    try:
        return msgspec.json.decode((folder / OPTIONS).read_bytes(), type=Saved) if folder else None
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return None


def encode_saved(options: Options, refreshes: bool) -> bytes:
    access = replace(options.access, proxy="") if "@" in options.access.proxy else options.access
    return msgspec.json.encode(Saved(options.plan, access, options.guessed, refreshes))


def decide_options(arguments: Arguments, published: Saved | None, unfinished: Saved | None) -> Options:
    table = read_section("crawl", CrawlTable)
    saved = _starting_point(arguments, published, unfinished)
    if saved:
        plan, guessed = saved.plan, saved.guessed
    else:
        plan, guessed = _overlay(WHOLE_SITES if arguments.whole else CLASSIC, table), []
        if arguments.seed is None and table.seed is not None:
            arguments = replace(arguments, seed=table.seed, public_url=table.public_url)
        if not arguments.whole and sys.stdin and sys.stdin.isatty():
            arguments = _ask(arguments, table)
        if arguments.seed is None:
            how = "`orbweb crawl URL`" if arguments.whole else "-a seed=URL"
            raise UsageError(f"No seed was given, and there is no saved crawl to refresh. Give one: {how}.")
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
    return Options(plan, _checked(access), _checked_limits(plan), list(dict.fromkeys(guessed)))


def _starting_point(arguments: Arguments, published: Saved | None, unfinished: Saved | None) -> Saved | None:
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
    # A refresh from cron must never take up some other crawl that was abandoned, and replace the collection.
    return unfinished if unfinished and (unfinished.refreshes or not published) else published


def _overlay(base: Any, given: CrawlTable) -> Any:
    values = {name: value for name, value in asdict(given).items() if value is not None}
    return replace(base, **{name: values[name] for name in base.__struct_fields__ if name in values})


def _ask(arguments: Arguments, table: CrawlTable) -> Arguments:
    arguments = replace(arguments)
    for name in ("seed", "X", "Y"):
        while getattr(arguments, name) is None and getattr(table, name) is None:
            default = "" if name == "seed" else str(getattr(CLASSIC, name))
            print(
                f"{_QUESTIONS[name]} [{default}]: " if default else "Seed URL: ",
                end="",
                file=sys.stderr,
                flush=True,
            )
            if not (line := sys.stdin.readline()):
                raise UsageError(f"No {name} was given.")
            try:
                if name == "seed":
                    parse_seeds(line.strip(), arguments.public_url)
                setattr(arguments, name, parse_value(name, line.strip() or default))
            except UsageError as error:
                print(error, file=sys.stderr)
    return arguments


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
    return Access(access.user_agent, credentials, bundle, proxy)


def _checked_limits(plan: Plan) -> Limits:
    limits = read_section("limits", Limits)
    if any(len(seed) > limits.url_characters for seed in plan.seeds):
        raise UsageError(f"A seed is longer than {limits.url_characters:,} characters, the limit for a URL.")
    return limits
