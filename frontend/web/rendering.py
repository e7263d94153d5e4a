"""Templates, with the filters and the context that every page has."""

from datetime import UTC, datetime
from urllib.parse import urlencode
from zlib import crc32

import jinja2
import msgspec
from starlette.requests import Request
from starlette.responses import Response

from frontend.search.query.periods import first_day, written_day
from frontend.web.markup import is_web_url, mark, without_scheme
from frontend.web.parameters import Search
from frontend.web.service import Service
from index_builder.wording import counted, file_size

TINTS = 6  # the style sheet has this many `.tint-N` classes


def render(
    service: Service, request: Request, template: str, status: int = 200, **context: object
) -> Response:
    settings = service.settings
    # Without a public URL links are relative, so a proxy may mount the site at any path.
    depth = request.scope["path"].count("/") - 1
    base = f"{settings.sub_path}/" if settings.public_url else "../" * depth or "./"
    shared = {"name": settings.name, "base": base, "assets": service.assets.urls, "asked": Search()}
    content = _templates.get_template(template).render(shared | context)
    is_xml = template.endswith(".xml")
    return Response(
        content, status, media_type="application/opensearchdescription+xml" if is_xml else "text/html"
    )


def query_string(asked: Search, **changes: object) -> str:
    """The same request with some parameters changed, and without those that are at their defaults."""
    values = msgspec.structs.asdict(asked) | changes
    defaults = msgspec.structs.asdict(type(asked)())
    return urlencode({name: value for name, value in values.items() if value != defaults.get(name)})


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("frontend.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals["first_day"] = first_day
_templates.tests["web_url"] = is_web_url
_templates.filters.update(
    mark=mark,
    without_scheme=without_scheme,
    query_string=query_string,
    number="{:,}".format,
    counted=counted,
    file_size=file_size,
    tint=lambda text: f"tint-{crc32(text.encode()) % TINTS}",
    day=written_day,
    date=lambda seconds: f"{datetime.fromtimestamp(seconds, UTC):%-d %B %Y, %H:%M} UTC",
)
