"""Scrapy's settings. Orbweb's own are in `orbweb.toml`; `-s NAME=VALUE` overrides either.

Orbweb's components are in the `_BASE` settings, so that adding one of your own removes none of them.
"""

from pathlib import Path

from scrapy.settings import BaseSettings, default_settings

_KINDS = ("downloadermiddlewares", "spidermiddlewares", "extensions")

BOT_NAME = "orbweb"
SPIDER_MODULES = ["scrapy_project.spiders"]
COMMANDS_MODULE = "scrapy_project.commands"
# `genspider` must not write into an installed package.
if (Path(__file__).parents[1] / "scrapy.cfg").exists():
    NEWSPIDER_MODULE = "scrapy_project.spiders"

SCHEDULER = "scrapy_project.scheduler.PoolScheduler"
CLUSTER_SCHEDULER = "scrapy_project.cluster.scheduler.ClusterScheduler"
DOWNLOADER = "scrapy_project.download.downloader.JobDownloader"
ITEM_PROCESSOR = "scrapy_project.pipelines.ItemProcessor"
ITEM_PIPELINES_BASE = {"scrapy_project.pipelines.IndexPipeline": 10_000}


def without_stock(components: dict[str, int], *unwanted: str) -> dict[str, int]:
    """The components, less those in these modules of Scrapy's."""
    prefixes = tuple(f"scrapy.{kind}.{module}." for module in unwanted for kind in _KINDS)
    return {path: order for path, order in components.items() if not path.startswith(prefixes)}


DOWNLOADER_MIDDLEWARES_BASE = without_stock(
    default_settings.DOWNLOADER_MIDDLEWARES_BASE, "robotstxt", "httpproxy"
) | {
    "scrapy_project.middlewares.blacklist.BlacklistMiddleware": 60,
    "scrapy_project.middlewares.actions.ActionsMiddleware": 70,
    "scrapy_project.middlewares.robots.RobotsMiddleware": 100,
    "scrapy_project.middlewares.cookies.RedirectCookiesMiddleware": 710,
    "scrapy_project.middlewares.folder.FolderMiddleware": 890,
    "scrapy_project.middlewares.pacing.PacingMiddleware": 10_000,
}
SPIDER_MIDDLEWARES_BASE = default_settings.SPIDER_MIDDLEWARES_BASE | {
    "scrapy_project.middlewares.order.PoolOrderMiddleware": 0,
}
# The two that are left out run Python that is sent to a local port.
EXTENSIONS_BASE = without_stock(default_settings.EXTENSIONS_BASE, "telnet", "remote_control") | {
    "scrapy_project.context.CrawlContext": -1,
}
# No other protocol passes the address guard. With a lower priority, Scrapy would put its own handler back.
DOWNLOAD_HANDLERS_BASE = BaseSettings(
    {
        **{scheme: default_settings.DOWNLOAD_HANDLERS_BASE[scheme] for scheme in ("data", "file")},
        **dict.fromkeys(("http", "https"), "scrapy_project.download.handler.HttpHandler"),
        **dict.fromkeys(("ftp", "ftps")),
    },
    "spider",
)

ASYNCIO_EVENT_LOOP = "uvloop.Loop"
ROBOTSTXT_OBEY = True
DEFAULT_REQUEST_HEADERS = {
    "Accept": default_settings.DEFAULT_REQUEST_HEADERS["Accept"],
    "Accept-Encoding": "gzip",
}
DOWNLOAD_VERIFY_CERTIFICATES = True
DOWNLOAD_DELAY_JITTER = 0
CONCURRENT_REQUESTS = 256
CONCURRENT_REQUESTS_PER_DOMAIN = 16  # on loopback; `connections` under [limits] holds other hosts lower
RESPONSE_MAX_ACTIVE_SIZE = 32 << 20
RETRY_WAIT = 0.2  # seconds before the first retry; it doubles each time
RETRY_GIVE_UP_LOG_LEVEL = "DEBUG"  # the summary names what failed
WARN_ON_GENERATOR_RETURN_VALUE = False

FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "WARNING"
DEFAULT_DROPITEM_LOG_LEVEL = "INFO"  # a warning would print the whole page; the summary counts them
LOG_VERSIONS: list[str] = []
