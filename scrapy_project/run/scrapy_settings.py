"""How Scrapy's own settings bear on a crawl of the pool."""

from pathlib import Path

from msgspec.structs import replace
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings
from w3lib.url import file_uri_to_path

from index_builder.collection.journal import RECORDS
from index_builder.errors import UsageError
from scrapy_project import settings as project_settings
from scrapy_project.options import Options

_COLLECTION_NAMES = ("generations", "draft", "current", "index", "lock", "blacklists.json")
_REFUSED = {
    "JOBDIR": "The same command resumes a crawl without it.",
    "SCHEDULER DOWNLOADER ITEM_PROCESSOR TWISTED_REACTOR": "The pool needs Orbweb's own.",
    "DEPTH_PRIORITY SCHEDULER_PRIORITY_QUEUE SCHEDULER_MEMORY_QUEUE SCHEDULER_DISK_QUEUE": "Use -a order=.",
    "DUPEFILTER_CLASS": "The pool takes each URL once.",
    "CONCURRENT_ITEMS": "Items pass the pipelines one at a time, in pool order.",
    "REFERER_ENABLED REFERRER_POLICY": "A page must not depend on which page linked to it first.",
    "METAREFRESH_ENABLED METAREFRESH_MAXDELAY REDIRECT_HTTP_CODES": "Redirects are followed as a browser does.",
    "DOWNLOAD_FAIL_ON_DATALOSS": "A page that was cut short is never stored.",
    "HTTPAUTH_USER HTTPAUTH_PASS": "Use -a credentials=.",
}


def _is_given(settings: BaseSettings, name: str) -> bool:
    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["addon"]


def _read(settings: BaseSettings, name: str, default: object) -> object:
    kinds = {bool: settings.getbool, int: settings.getint, float: settings.getfloat}
    is_amount = name in ("DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT")
    kind = float if is_amount else type(default)
    try:
        return kinds[kind](name) if kind in kinds else settings[name]
    except ValueError as error:
        expected = {bool: "True or False", int: "a whole number", float: "a number"}[kind]
        raise UsageError(f"{name} must be {expected}, not {settings[name]!r}.") from error


def check_settings(settings: BaseSettings) -> None:
    """Refuse values that Scrapy would only stumble on later, and settings that an exact pool rules out."""
    defaults = vars(default_settings) | vars(project_settings)
    for name, default in defaults.items():
        if _is_given(settings, name) and isinstance(settings.get(name), str):
            _read(settings, name, default)
    for names, remedy in _REFUSED.items():
        for name in names.split():
            default = {"CONCURRENT_ITEMS": 1, "REFERER_ENABLED": False}.get(name, defaults[name])
            if _is_given(settings, name) and _read(settings, name, default) != default:
                raise UsageError(f"The setting {name} cannot work with the URL pool. {remedy}")


def with_scrapy_limits(options: Options, settings: BaseSettings) -> Options:
    """The pool enforces these limits itself, in the place of Scrapy's middlewares."""
    plan, limits = options.plan, options.limits
    if depth := settings.getint("DEPTH_LIMIT"):
        plan = replace(plan, depth=depth if plan.depth is None else min(depth, plan.depth))
    if _is_given(settings, "URLLENGTH_LIMIT"):
        limits = replace(limits, url_characters=settings.getint("URLLENGTH_LIMIT") or 2**30)
    if _is_given(settings, "REDIRECT_MAX_TIMES"):
        limits = replace(limits, redirects=settings.getint("REDIRECT_MAX_TIMES"))
    if not settings.getbool("REDIRECT_ENABLED"):
        limits = replace(limits, redirects=0)
    return replace(options, plan=plan, limits=limits)


def has_own_components(settings: BaseSettings) -> bool:
    """Whether anything but Orbweb's code shapes the records, or stands between it and the servers."""
    names = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "DOWNLOAD_HANDLERS")
    return any(map(settings.getdict, names)) or settings.getbool("HTTPCACHE_ENABLED")


def guard_feeds(settings: BaseSettings, output: Path) -> None:
    """A feed aimed at this crawl's own `pages.jsonl` is dropped, since the crawl writes that very file."""
    for uri in settings.getdict("FEEDS"):
        path = Path(file_uri_to_path(uri) if str(uri).startswith("file:") else uri).expanduser().absolute()
        if path.parent.resolve() == output.resolve() and path.name == RECORDS:
            settings["FEEDS"].delete(uri, "cmdline")
        elif _is_stored_data(path, output.resolve()):
            raise UsageError(
                f"The feed {uri} would write over stored data. Name a file outside the collection."
            )


def writes_to_stdout(settings: BaseSettings) -> bool:
    return any(str(uri).startswith("stdout:") for uri in settings.getdict("FEEDS"))


def _is_stored_data(path: Path, output: Path) -> bool:
    real = path.resolve()
    return any(
        place.name in _COLLECTION_NAMES
        and (place.parent == output or (place.parent / "generations").is_dir())
        for place in (real, *real.parents)
    )
