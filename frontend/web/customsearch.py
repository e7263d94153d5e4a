"""`/customsearch/v1`: requests and answers in the shape of Google's Custom Search JSON API."""

import re
from datetime import date, timedelta
from mimetypes import guess_type
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

import msgspec
from markupsafe import escape
from msgspec import Meta
from starlette.requests import Request
from starlette.responses import Response

from frontend.search.deadline import Deadline
from frontend.search.engine import SearchEngine
from frontend.search.query.periods import days_ago
from frontend.search.results import Hit, ImageHit, PageHit, Results
from frontend.web.api import json_response
from frontend.web.markup import is_web_url, mark, without_scheme
from frontend.web.parameters import QueryParameters, read_parameters
from frontend.web.service import Service
from index_builder.errors import UsageError

TEMPLATE = "customsearch/v1?q={searchTerms}&num={count?}&start={startIndex?}&searchType={searchType?}"
_ORDERS = {"date": "date", "date:d": "date", "date:d:h": "date", "date:a": "oldest", "date:a:h": "oldest"}
_RANGE = re.compile(r"(?:^|,)date:r:([^:,]*):?([^,]*)")
_DAYS = {"d": 1, "w": 7, "m": 30.6, "y": 365.25}
_TERM = re.compile(r'"[^"]+"|[^\s"(),|]+')
# Where Google's names for languages are not the tags that pages declare.
_TRADITIONAL = "lang:zh-hant OR lang:zh-tw OR lang:zh-hk OR lang:zh-mo"
_LANGUAGES = {
    "iw": "lang:he OR lang:iw",
    "no": "lang:no OR lang:nb OR lang:nn",
    "zh-cn": f"(lang:zh -({_TRADITIONAL}))",
    "zh-tw": _TRADITIONAL,
}


class CustomSearch(QueryParameters, rename="camel", omit_defaults=True, gc=False):
    """Google's other parameters, such as `safe` and `gl`, are accepted and ignored."""

    cx: Annotated[str, Meta(description="any text (it is only echoed)")] = ""
    start: Annotated[int, Meta(ge=0, description="the rank of the first result, from 1")] = 1
    num: Annotated[int, Meta(ge=1, le=100, description="a number of results, from 1 to 100")] = 10
    search_type: Annotated[
        Literal["image", "searchTypeUndefined"], Meta(description="image, or left out for pages")
    ] = "searchTypeUndefined"
    site_search: Annotated[str, Meta(description="a host or a folder")] = ""
    site_search_filter: Annotated[
        Literal["i", "e", "siteSearchFilterUndefined"],
        Meta(description="i (only that site) or e (all but it)"),
    ] = "i"
    file_type: Annotated[str, Meta(description="a file type, such as pdf")] = ""
    exact_terms: Annotated[str, Meta(description="a phrase that every result has")] = ""
    exclude_terms: Annotated[str, Meta(description="words or quoted phrases that no result has")] = ""
    or_terms: Annotated[str, Meta(description="words or quoted phrases, of which every result has one")] = ""
    hq: Annotated[str, Meta(description="more words for the query")] = ""
    lr: Annotated[str, Meta(description="a language, such as lang_fr")] = ""
    hl: Annotated[str, Meta(description="the language in which to show translated pages, such as fr")] = ""
    sort: Annotated[
        str, Meta(description="date, date:a (oldest first), or a range such as date:r:20260101:20260331")
    ] = ""
    date_restrict: Annotated[
        str,
        Meta(
            pattern=r"^[dwmy]\[?[0-9]{0,6}\]?$",
            description="d, w, m or y and a number of days, weeks, months or years, such as m6",
        ),
    ] = ""

    @property
    def order(self) -> str:
        """Sorting by anything but the date is ignored, and so is a bias, which the ranking already has."""
        return next((_ORDERS[part] for part in self.sort.split(",") if part in _ORDERS), "relevance")

    def _periods(self) -> list[str]:
        periods = []
        if self.date_restrict:
            count = int(self.date_restrict[1:].strip("[]") or 1)
            periods.append(f"after:{days_ago(round(count * _DAYS[self.date_restrict[0]]))}")
        for first, last in _RANGE.findall(self.sort):
            try:
                periods += [f"after:{date.fromisoformat(first)}"] if first else []
                if last and date.fromisoformat(last) < date.max:
                    periods.append(f"before:{date.fromisoformat(last) + timedelta(1)}")
            except ValueError as error:
                raise UsageError('A range in "sort" must be like date:r:20260101:20260331.') from error
        return periods

    def conditions(self) -> list[str]:
        negation = "-" if self.site_search_filter == "e" else ""
        conditions = [
            self.site_search and f"{negation}site:{self.site_search}",
            self.file_type and f"filetype:{self.file_type}",
            self.lr and _language_filter(self.lr),
            *self._periods(),
            self.exact_terms and '"{}"'.format(self.exact_terms.replace('"', " ")),
            *(f"-{term}" for term in _terms(self.exclude_terms)),
            " OR ".join(_terms(self.or_terms)),
            self.hq,
        ]
        return [condition for condition in conditions if condition]


def _terms(text: str) -> list[str]:
    """Words and quoted phrases. Programs also put commas, bars or OR between them."""
    terms = (term.lstrip("-").lower() for term in _TERM.findall(text) if term != "OR")
    return [term for term in terms if any(map(str.isalnum, term))]


def _language_filter(lr: str) -> str:
    """For `lang_fr`, `lang_fr|lang_de` or `-lang_fr`."""
    tags = [name.removeprefix("lang_") for name in re.findall(r"\w[\w-]*", lr.lower())]
    return "-" * lr.startswith("-") + f"({' OR '.join(_LANGUAGES.get(tag, f'lang:{tag}') for tag in tags)})"


async def search(service: Service, request: Request) -> Response:
    asked = read_parameters(request, CustomSearch)
    offset = max(asked.start - 1, 0)

    def find(engine: SearchEngine, deadline: Deadline) -> tuple[Results, int]:
        type = "images" if asked.search_type == "image" else "web"
        found = engine.search(
            asked.query,
            type=type,
            offset=offset,
            limit=asked.num,
            match="all" if asked.or_terms or asked.hq else "auto",  # every result must have those words
            sort=asked.order,
            lang=asked.hl,
            deadline=deadline,
        )
        return found, min(found.total, engine.settings.result_depth)

    found, reachable = await service.search(request, find, inline=True)
    if service.counter and not (offset or asked.sort or asked.search_type == "image"):
        service.counter.searched(asked.q, found)
    echoed = {name: value for name, value in msgspec.to_builtins(asked).items() if isinstance(value, str)}
    echoed["searchTerms"] = echoed.pop("q", "")

    def page_at(offset: int, count: int) -> list[dict[str, Any]]:
        title = f"{service.settings.name} - {asked.q}"
        position = {"totalResults": str(found.total), "count": count, "startIndex": offset + 1}
        return [{"title": title, **echoed, **position, "inputEncoding": "utf8", "outputEncoding": "utf8"}]

    queries = {"request": page_at(offset, len(found.results))}
    if offset:
        queries["previousPage"] = page_at(max(offset - asked.num, 0), asked.num)
    following = offset + asked.num
    if following < reachable:
        queries["nextPage"] = page_at(following, min(asked.num, found.total - following))
    address, seconds = service.address(request), found.took_ms / 1000
    answer: dict[str, Any] = {
        "kind": "customsearch#search",
        "url": {"type": "application/json", "template": f"{address}{TEMPLATE}"},
        "queries": queries,
        "context": {"title": service.settings.name},
        "searchInformation": {
            "searchTime": seconds,
            "formattedSearchTime": f"{seconds:.2f}",
            "totalResults": str(found.total),
            "formattedTotalResults": f"{found.total:,}",
        },
    }
    # Google leaves both of these out rather than empty, and its clients test for the key.
    if correction := found.corrected or found.suggestion:
        corrected = asked.without_conditions(correction)
        answer["spelling"] = {"correctedQuery": corrected, "htmlCorrectedQuery": str(escape(corrected))}
    if found.results:
        answer["items"] = [_item(hit, address) for hit in found.results]
    return json_response(answer)


def _item(hit: Hit, address: str) -> dict[str, Any]:
    assert isinstance(hit, PageHit | ImageHit)
    # Clients put links straight into their pages, so a URL that is not http(s) gives way to the stored copy.
    page = hit.url if is_web_url(hit.url) else f"{address}browse?{urlencode({'url': hit.url})}"
    if isinstance(hit, ImageHit):
        link = hit.image_url if is_web_url(hit.image_url) else page
        title, snippet = hit.alt or hit.title, hit.title
        details: dict[str, Any] = {
            "htmlSnippet": str(escape(snippet)),
            "image": {"contextLink": page, "thumbnailLink": link},
        }
        mime = guess_type(link.partition("?")[0])[0] or "image/"
    else:
        link, title, snippet = page, hit.title or hit.display_url, hit.snippet
        details = {
            "htmlSnippet": str(mark(snippet, hit.highlights, tag="b")),
            "formattedUrl": hit.display_url,
            "htmlFormattedUrl": str(escape(hit.display_url)),
        }
        if hit.recommended:
            details["labels"] = [{"name": "recommended", "displayName": "Recommended"}]
        if hit.date:
            details["pagemap"] = {"metatags": [{"date": hit.date}]}
        mime = guess_type(f"file.{hit.filetype}")[0] or "text/html"
    return {
        "kind": "customsearch#result",
        "title": title,
        "htmlTitle": str(escape(title)),
        "link": link,
        "displayLink": without_scheme(hit.display_url).partition("/")[0],
        "snippet": snippet,
        **details,
        **({} if mime == "text/html" else {"mime": mime, "fileFormat": mime}),
    }
