"""Query-string parameters. These structs both check a request and describe it in the OpenAPI document."""

from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import parse_qsl

import msgspec
from msgspec import Meta
from starlette.requests import Request

from index_builder.errors import UsageError

LONGEST_URL = 8_192

Parameters = TypeVar("Parameters", bound=msgspec.Struct)
ResultType = Literal["web", "images"]
Match = Literal["auto", "all", "any"]
Address = Annotated[
    str, Meta(max_length=LONGEST_URL, description=f"an address of up to {LONGEST_URL:,} characters")
]


class QueryParameters(msgspec.Struct, gc=False):
    q: Annotated[str, Meta(description="the query")] = ""

    def conditions(self) -> list[str]:
        """The other parameters that narrow the search, in the query language."""
        return []

    @property
    def query(self) -> str:
        """The conditions go first, where no stray quote or bracket in `q` can swallow them."""
        conditions = self.conditions()
        return " ".join([*conditions, self.q.lstrip().removeprefix("OR ")]) if conditions else self.q

    def without_conditions(self, corrected_query: str) -> str:
        return corrected_query.removeprefix(" ".join(self.conditions())).strip()


class Filtered(QueryParameters, gc=False):
    type: Annotated[ResultType, Meta(description="web or images")] = "web"
    site: Annotated[str, Meta(description="a host or a folder to search within")] = ""
    filetype: Annotated[str, Meta(description="a file type to search within, such as pdf")] = ""
    after: Annotated[str, Meta(description="the first day, month or year, such as 2026-03")] = ""
    before: Annotated[str, Meta(description="the day, month or year that results are older than")] = ""

    def conditions(self) -> list[str]:
        names = "site", "filetype", "after", "before"
        return [f"{name}:{value}" for name in names if (value := getattr(self, name))]


class Search(Filtered, gc=False):
    page: Annotated[int, Meta(ge=1, description="a page number, from 1")] = 1
    match: Annotated[Match, Meta(description="all or any (of the words), or auto (words and meaning)")] = (
        "all"
    )
    prefix: Annotated[bool, Meta(description="1 or 0 (whether the last word is unfinished)")] = False
    spell: Annotated[bool, Meta(description="1 or 0 (whether match=auto corrects an evident slip)")] = True
    explain: Annotated[bool, Meta(description="1 or 0 (whether to take each score apart)")] = False
    sort: Annotated[
        Literal["relevance", "date", "oldest"], Meta(description="relevance, date (newest first) or oldest")
    ] = "relevance"
    lang: Annotated[str, Meta(description="the language of notices and translated pages, such as de")] = ""


class ApiSearch(Search, gc=False):
    limit: Annotated[int, Meta(ge=1, le=100, description="a number of results, from 1 to 100")] = 10


def read_parameters(request: Request, struct: type[Parameters]) -> Parameters:
    """Unknown parameters are ignored, and an empty one is the same as an absent one."""
    given = dict(parse_qsl(request.scope["query_string"].decode(errors="replace")))
    try:
        return msgspec.convert(given, struct, strict=False)
    except msgspec.ValidationError as error:
        name = str(error).rpartition("$.")[2].rstrip("`")
        raise UsageError(
            f'The parameter "{name}" must be {describe(struct)[name]["description"]}.'
        ) from error


def describe(struct: type[msgspec.Struct]) -> dict[str, Any]:
    """The JSON schema of each parameter, by name."""
    properties: dict[str, Any] = msgspec.json.schema(struct)["$defs"][struct.__name__]["properties"]
    return properties
