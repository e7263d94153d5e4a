"""The style sheet, scripts and logo, served from memory under addresses that change with their content."""

from functools import cached_property, partial
from hashlib import sha256
from mimetypes import guess_type
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from frontend.web.widget import widget_script

STATIC = Path(__file__).with_name("static")


class Assets:
    def __init__(self, logo: str, language: str, counts_searches: bool) -> None:
        self._make_widget = partial(widget_script, language, counts_searches)
        paths = {path.name: path for path in STATIC.iterdir()}
        default_logo = paths.pop("logo.svg")
        paths["logo"] = Path(logo) if logo else default_logo
        self._files = {name: (path.read_bytes(), guess_type(path)[0]) for name, path in paths.items()}
        self.urls = {
            name: f"static/{name}?v={sha256(content).hexdigest()[:10]}"
            for name, (content, _) in self._files.items()
        }

    async def static(self, request: Request) -> Response:
        if (name := request.path_params["name"]) not in self._files:
            raise HTTPException(404)
        content, media_type = self._files[name]
        return Response(
            content, headers={"cache-control": "max-age=31536000, immutable"}, media_type=media_type
        )

    async def widget(self, request: Request) -> Response:
        """Other sites name this file by an address that never changes. As a module it needs CORS."""
        headers = {"cache-control": "max-age=3600", "access-control-allow-origin": "*"}
        return Response(self._widget, headers=headers, media_type="text/javascript")

    @cached_property
    def _widget(self) -> bytes:
        return self._make_widget().encode()
