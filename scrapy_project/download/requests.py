"""A job as a Scrapy request."""

import pickle
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from scrapy import Request, Spider
from scrapy.utils.request import request_from_dict
from twisted.python.failure import Failure

from index_builder.typed_urls import is_route
from index_builder.urls import resolve
from scrapy_project.frontier.jobs import Job

_COMPRESSION = re.compile(r'-(?:gzip|br|deflate|zstd)(?="$)')


@lru_cache(maxsize=1024)
def web_url(url: str) -> str | None:
    """A request's URL in the browser's normal form, without user info or a fragment that is no route.

    None unless it is http or https."""
    if not (normal := resolve(url, url)):
        return None
    scheme, _, host, rest = normal.split("/", 3)
    fragment = url.partition("#")[2]
    route = f"#{fragment}" if is_route(fragment) and fragment.strip("!/") else ""
    return f"{scheme}//{host.rpartition('@')[2]}/{rest}{route}"


def request_for(job: Job, spider: Spider, errback: Callable[[Failure], Any]) -> Request:
    # The URL is already as a browser would send it, and the frontier judges each redirect.
    meta = {"job": job, "verbatim_url": True, "dont_redirect": True}
    if not job.request:
        return Request(job.target, headers=_conditions(job), meta=meta, errback=errback)
    own = request_from_dict(pickle.loads(job.request), spider=spider)
    if web_url(own.url) != job.target:  # it was redirected, and its headers were meant for the first URL
        own = own.replace(method="GET", headers=None, body=None)
    return own.replace(url=job.target, meta=own.meta | meta | {"errback": own.errback}, errback=errback)


def serialize(request: Request, spider: Spider) -> bytes:
    """A request that a callback has made, so that it can wait in the pool, on disk or on another machine."""
    meta = {name: value for name, value in request.meta.items() if name not in ("job", "result", "errback")}
    errback = (
        request.errback
        if getattr(request.errback, "__self__", None) is spider
        else request.meta.get("errback")
    )
    return pickle.dumps(request.replace(meta=meta, errback=errback).to_dict(spider=spider))


def _conditions(job: Job) -> dict[str, str]:
    if job.etag:
        # Apache adds the compression's name to an ETag, and then fails to recognise it.
        return {"If-None-Match": ", ".join(dict.fromkeys([job.etag, _COMPRESSION.sub("", job.etag)]))}
    return {"If-Modified-Since": job.last_modified} if job.last_modified else {}
