"""Scrapy's settings. Orbweb's own are in `orbweb.toml`; `-s NAME=VALUE` overrides either."""

from typing import Any

BOT_NAME = "orbweb"
SPIDER_MODULES = ["scrapy_project.spiders"]
COMMANDS_MODULE = "scrapy_project.commands"
SCHEDULER = "scrapy_project.scheduler.PoolScheduler"
ITEM_PIPELINES = {"scrapy_project.pipelines.IndexPipeline": 300}

# Plain asyncio costs half as much for each request as the Twisted reactor, and can run twice in a process.
TWISTED_REACTOR_ENABLED = False
ASYNCIO_EVENT_LOOP = "uvloop.Loop"

# A page must never make the crawler read a local file or speak another protocol.
DOWNLOAD_HANDLERS = {
    **dict.fromkeys(("http", "https"), "scrapy_project.download.handler.HttpHandler"),
    **dict.fromkeys(("data", "file", "ftp", "ftps", "s3")),
}
DOWNLOAD_VERIFY_CERTIFICATES = True

# Scrapy's own middlewares drop or reorder requests unseen, which an exact pool cannot allow.
DOWNLOADER_MIDDLEWARES_BASE: dict[str, Any] = {}
DOWNLOADER_MIDDLEWARES = {
    "scrapy_project.middlewares.blacklist.BlacklistMiddleware": 100,
    "scrapy_project.middlewares.robots.RobotsMiddleware": 200,
    "scrapy_project.middlewares.folder.FolderMiddleware": 300,
    "scrapy_project.middlewares.cookies.ChainCookiesMiddleware": 350,
    "scrapy_project.middlewares.credentials.CredentialsMiddleware": 400,
    "scrapy_project.middlewares.pacing.PacingMiddleware": 1000,
}
SPIDER_MIDDLEWARES_BASE: dict[str, Any] = {}
EXTENSIONS_BASE = {
    "scrapy.extensions.closespider.CloseSpider": 0,
    "scrapy.extensions.feedexport.FeedExporter": 0,
}
# Both run Python that is sent to a local port.
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

ROBOTSTXT_OBEY = True
CONCURRENT_REQUESTS = 256
CONCURRENT_REQUESTS_PER_DOMAIN = 16  # on loopback; `connections` under [limits] holds other hosts lower
RETRY_WAIT = 0.2  # seconds before the first retry; it doubles each time
CONCURRENT_ITEMS = 1
RESPONSE_MAX_ACTIVE_SIZE = 32 << 20
WARN_ON_GENERATOR_RETURN_VALUE = False

FEED_EXPORT_ENCODING = "utf-8"
LOG_LEVEL = "WARNING"
LOG_LEVELS = {"distributed": "CRITICAL"}  # it logs tracebacks of what `cluster` explains in a sentence
LOG_VERSIONS: list[str] = []
