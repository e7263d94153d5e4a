"""Query-string parameters. These structs both check a request and describe it in the OpenAPI document."""

from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import parse_qsl

import msgspec
from msgspec import Meta
from starlette.requests import Request

from index_builder.errors import UsageError

Parameters = TypeVar("Parameters", bound=msgspec.Struct)
ResultType = Literal["web", "images"]


class Query(msgspec.Struct, gc=False):
    q: Annotated[str, Meta(description="the query")] = ""


class Search(Query, gc=False):
    type: Annotated[ResultType, Meta(description="web or images")] = "web"
    page: Annotated[int, Meta(ge=1, description="a page number, from 1")] = 1
    match: Annotated[Literal["all", "any"], Meta(description="all or any (of the words)")] = "all"
    explain: Annotated[bool, Meta(description="1 or 0 (whether to take each score apart)")] = False
    site: Annotated[str, Meta(description="a host or a folder to search within")] = ""
    filetype: Annotated[str, Meta(description="a file type to search within, such as pdf")] = ""

    @property
    def query(self) -> str:
        """`q` with the two filters written into it."""
        if not (self.site or self.filetype):
            return self.q
        return narrowed(
            self.q, self.site and f"site:{self.site}", self.filetype and f"filetype:{self.filetype}"
        )


class ApiSearch(Search, gc=False):
    limit: Annotated[int, Meta(ge=1, le=100, description="a number of results, from 1 to 100")] = 10


def narrowed(query: str, *conditions: str) -> str:
    """The conditions go first, where no stray quote or bracket in the query can swallow them."""
    return " ".join(filter(None, [*conditions, query.strip().removeprefix("OR ")]))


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
