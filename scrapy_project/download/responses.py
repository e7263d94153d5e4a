"""What a response's status and headers say."""

import re
from http.client import responses
from string import punctuation
from time import time
from urllib.parse import quote

from msgspec.structs import replace
from scrapy import Spider
from scrapy.http import Headers, Response

from index_builder.collection.journal import Outcome
from index_builder.urls import resolve, tidy
from scrapy_project.download.requests import serialize, web_url
from scrapy_project.frontier.jobs import FetchResult, Job

_REDIRECTS = (301, 302, 303, 307, 308)
_LASTING = (401, 403, 404, 410, 451)  # the page is gone, or no longer ours to show
_FOR_AGENT = re.compile(r"\s*(?!unavailable_after|max-)([\w-]+)\s*:")
_DIRECTIVES = {"noindex", "nofollow"}
_PRINTABLE = re.compile(r"[ -~]{1,500}")


def is_server_fault(status: int) -> bool:
    """Whether the server failed or was busy, so that asking again may succeed."""
    return status >= 500 or status in (408, 429)


def header_values(headers: Headers) -> dict[str, str]:
    """The last value of each header, by its name in lower case. Scrapy's own look-up is a slow search."""
    return {
        name.decode("latin-1").lower(): values[-1].decode(errors="replace")
        for name, values in dict.items(headers)
        if values
    }


def job_of(response: Response) -> Job:
    """If a middleware has had another URL fetched, that counts as a redirect. `scrapy parse` makes no job."""
    url = web_url(response.url) or response.url
    job: Job = response.meta.get("job") or Job(url, url)
    return job if url == job.target else replace(job, target=url, redirects=job.redirects + 1)


def location(response: Response) -> str | None:
    """Where a redirect leads, if that is an http(s) address."""
    if response.status not in _REDIRECTS or not (target := response.headers.get(b"Location")):
        return None
    # Its bytes are kept, whatever their charset.
    return resolve(response.url, quote(target, safe=punctuation))


def redirected(job: Job, response: Response, target: str) -> FetchResult:
    cookies = [
        (response.url, cookie.decode(errors="replace")) for cookie in response.headers.getlist("Set-Cookie")
    ]
    # A site that insists on a session id is given it back, or the redirect would never end.
    target = target if tidy(target) == job.target and "@" not in target else tidy(target)
    return FetchResult(
        job, Outcome.FAILED, response.status, location=target, cookies=(*job.cookies, *cookies)
    )


def without_page(response: Response, spider: Spider, agent: str) -> FetchResult:
    """The outcome of a response that has nothing to read."""
    job, status = job_of(response), response.status
    if target := location(response):
        return redirected(job, response, target)
    if status == 304 and (job.etag or job.last_modified):
        if robots_directives(response, agent):  # a server can add the header and leave the file alone
            assert response.request
            whole = serialize(response.request.replace(headers=None), spider)
            return FetchResult(job, Outcome.FAILED, status, location=job.target, retry=whole)
        return FetchResult(job, Outcome.STORED, status, time=int(time()))
    if status in _REDIRECTS:
        return FetchResult(
            job, Outcome.FAILED, status, "it redirects to something that is not an http or https URL"
        )
    detail = f"HTTP {status} {responses.get(status, '')}".rstrip()
    return FetchResult(job, Outcome.FAILED, status, detail, transient=status not in _LASTING)


def validators(headers: dict[str, str]) -> tuple[str, str]:
    """The ETag and Last-Modified. A page that changed this very second may change again within it, unseen."""
    etag, modified = headers.get("etag", ""), headers.get("last-modified", "")
    is_settled = _PRINTABLE.fullmatch(modified) and modified != headers.get("date")
    return etag if _PRINTABLE.fullmatch(etag) else "", modified if is_settled else ""


def robots_directives(response: Response, agent: str) -> set[str]:
    """Which of noindex and nofollow the X-Robots-Tag headers ask of every crawler, or of this one."""
    directives = set()
    for value in response.headers.getlist(b"X-Robots-Tag"):
        ours = True
        for part in value.decode("latin-1").lower().split(","):
            if named := _FOR_AGENT.match(part):
                ours, part = named[1] == agent.lower(), part[named.end() :]
            if ours and ":" not in part:
                directives.update(part.replace(";", " ").split())
    return set(_DIRECTIVES) if "none" in directives else directives & _DIRECTIVES
