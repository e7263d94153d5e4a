"""A local folder answers for its public URL, as a static web host would. That host is never contacted."""

import mimetypes
import os
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response
from scrapy.responsetypes import responsetypes

from index_builder.collection.journal import Outcome
from index_builder.urls import path_of, site_of
from scrapy_project.context import context_of
from scrapy_project.download.errors import FetchError
from scrapy_project.download.requests import web_url
from scrapy_project.download.sizes import size_limit, too_large
from scrapy_project.options import Options

_LISTING = {"Content-Type": "text/html", "X-Robots-Tag": "noindex"}


class FolderMiddleware:
    def __init__(self, options: Options) -> None:
        plan, self._limits = options.plan, options.limits
        self._folders = sorted(plan.folders.items(), reverse=True)  # the innermost first
        live = {site_of(seed) for seed in plan.seeds if seed not in plan.folders}
        self._offline = {site_of(url) for url in plan.folders} - live

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not (options := context_of(crawler).options).plan.folders:
            raise NotConfigured
        return cls(options)

    def process_request(self, request: Request) -> Response | None:
        if not (url := web_url(request.url)):
            return None
        site, path = site_of(url), path_of(url)
        for public_url, folder in self._folders:
            root = path_of(public_url)
            if site == site_of(public_url) and f"{path}/".startswith(root):
                try:
                    return self._answer(request, Path(folder), unquote(path[len(root) :]))
                except (OSError, ValueError) as error:
                    cause = os.strerror(getattr(error, "errno", 0) or 22).lower()
                    raise FetchError(Outcome.FAILED, cause, transient=True) from error
        return Response(request.url, 404) if site in self._offline else None

    def _answer(self, request: Request, folder: Path, name: str) -> Response:
        path = folder / name
        if path.is_dir() and _is_published(path, folder):
            if not path_of(request.url).endswith("/"):
                return Response(request.url, 301, {"Location": path_of(request.url) + "/"})
            pages = [path / "index.html", path / "index.htm"]
        else:
            pages = [path, folder / f"{name}.html"]
        for page in pages:
            if page.is_file() and _is_published(page, folder):
                return self._file(request, page)
        if path.is_dir() and _is_published(path, folder):
            return HtmlResponse(request.url, 200, _LISTING, _listing(path))
        return Response(request.url, 404)

    def _file(self, request: Request, path: Path) -> Response:
        content_type = mimetypes.guess_type(path.name)[0] or ""
        job, stat = request.meta.get("job"), path.stat()
        if job and stat.st_size > (limit := size_limit(job, content_type, self._limits)):
            raise too_large(limit)
        # Builds and copies can keep the time of modification.
        etag = f'"{stat.st_ctime_ns:x}-{stat.st_size:x}"'
        if request.headers.get("If-None-Match") == etag.encode():
            return Response(request.url, 304)
        headers = {"Content-Type": content_type, "ETag": etag}
        return responsetypes.from_mimetype(content_type)(request.url, 200, headers, path.read_bytes())


def _is_published(path: Path, folder: Path) -> bool:
    """Neither a link nor `..` leads out of the folder, and hidden files stay hidden."""
    real = path.resolve()
    return real.is_relative_to(folder) and not any(
        part.startswith(".") for part in real.relative_to(folder).parts
    )


def _listing(folder: Path) -> bytes:
    names = sorted(
        path.name + "/" * path.is_dir() for path in folder.iterdir() if not path.name.startswith(".")
    )
    hrefs = (quote(os.fsencode(name), safe="/!$()*+,;=@:") for name in names)
    return "".join(f'<a href="./{href}">{href}</a> ' for href in hrefs).encode() or b"<p>"
