"""`/api/page`: a stored page's text as JSON."""

from typing import Annotated

import msgspec
from msgspec import Meta
from starlette.requests import Request
from starlette.responses import Response

from frontend.search.page_text import NoSuchPageError, page_text
from frontend.web.api import json_error, json_response
from frontend.web.parameters import Address, read_parameters
from frontend.web.service import Service
from index_builder.errors import UsageError


class PageRequest(msgspec.Struct, gc=False):
    url: Address = ""
    part: Annotated[int, Meta(ge=0, description="a part number, from 1, or left out for the whole text")] = 0


async def page(service: Service, request: Request) -> Response:
    asked = read_parameters(request, PageRequest)
    if not asked.url.strip():
        raise UsageError('Give the address of a page as the parameter "url".')
    try:
        return await service.read(
            request, lambda engine, _: json_response(page_text(engine, asked.url, asked.part or None))
        )
    except NoSuchPageError as error:
        return json_error(404, str(error))
