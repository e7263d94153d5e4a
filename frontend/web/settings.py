"""The `[serve]` table of `orbweb.toml`, with the flags and the environment laid over it."""

import os
import re
from mimetypes import guess_type
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from ada_url import URL

from frontend.i18n import LANGUAGES
from index_builder.config import read_section
from index_builder.errors import UsageError

SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400}
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"dated": {"format": "%(asctime)s %(message)s", "datefmt": "%Y-%m-%d %H:%M:%S"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "dated"}},
    "loggers": {
        "frontend.web": {"handlers": ["stderr"], "level": "INFO", "propagate": False},
        "uvicorn": {"handlers": ["stderr"], "level": "ERROR", "propagate": False},
    },
}
HUNG_SECONDS = 60
SECRET_BYTES = 24  # of a generated secret, which is written in hexadecimal


class ServeSettings(msgspec.Struct, forbid_unknown_fields=True):
    host: Annotated[str, msgspec.Meta(min_length=1)] = "127.0.0.1"
    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 8000
    workers: Annotated[int, msgspec.Meta(ge=1)] = 1
    name: str = "Orbweb"
    logo: str = ""
    language: str = ""
    public_url: str = ""
    allow_origins: list[str] = []
    allow_hosts: list[str] = []
    password: str | None = None
    token: str | None = None
    guarded_by_proxy: bool = False
    query_seconds: Annotated[float, msgspec.Meta(gt=0, le=3600)] = 1.0
    log: Literal["errors", "requests", "addresses"] = "errors"
    refresh: str = ""
    admin: bool = False
    admin_password: str | None = None

    @property
    def secrets(self) -> list[str]:
        return [secret for secret in (self.password, self.token) if secret is not None]

    @property
    def sub_path(self) -> str:
        """`/find` for a public URL of `https://example.edu/find/`."""
        return URL(self.public_url).pathname.rstrip("/") if self.public_url else ""


def read_settings(**flags: object) -> ServeSettings:
    """The checked settings, each in one spelling. A flag that is `None` or `()` was not given."""
    given = {
        name: os.getenv(f"ORBWEB_{name.upper()}") for name in ("password", "token", "admin_password")
    } | flags
    settings = msgspec.structs.replace(
        read_section("serve", ServeSettings),
        **{name: value for name, value in given.items() if value not in (None, ())},
    )
    if not settings.host.strip():  # which a socket takes to mean every address
        raise UsageError("The host is empty. Give an address, such as 127.0.0.1, or 0.0.0.0 for all of them.")
    if "" in settings.secrets:  # most likely a shell variable that was never set
        raise UsageError("The password or token is empty. Give it a value, or remove it to let everyone in.")
    if settings.admin and settings.admin_password in ("", *settings.secrets):
        raise UsageError(
            "The admin password is empty, or one that visitors have. Give it a value of its own."
        )
    settings.logo = settings.logo and str(Path(settings.logo).expanduser())
    if settings.logo and not (guess_type(settings.logo)[0] or "").startswith("image/"):
        raise UsageError(f"The logo {settings.logo} is not a picture. Give an SVG, PNG or JPEG file.")
    if settings.logo and not (Path(settings.logo).is_file() and os.access(settings.logo, os.R_OK)):
        raise UsageError(f"Cannot read the logo {settings.logo}. Give the path of a file on this machine.")
    settings.language = settings.language.strip().lower().replace("_", "-")
    if settings.language and settings.language.partition("-")[0] not in LANGUAGES:
        raise UsageError(f'There is no language "{settings.language}". Give one of {", ".join(LANGUAGES)}.')
    if settings.public_url:
        url = _web_address(settings.public_url)
        settings.public_url = url.origin + url.pathname.rstrip("/") + "/"
    settings.allow_origins = [
        "*" if origin == "*" else _web_address(origin).origin for origin in settings.allow_origins
    ]
    settings.allow_hosts = [
        _web_address(host if "://" in host else f"http://{host}").hostname for host in settings.allow_hosts
    ]
    return settings


def parse_interval(text: str) -> float:
    """The seconds in `30m`, `24h` or `7d`."""
    found = re.fullmatch(r"(\d{1,4}(?:\.\d+)?) *([smhd])", text.strip().lower())
    if not found or not float(found[1]):
        raise UsageError(f'Cannot refresh every "{text}". Give a number and a unit, such as 30m, 24h or 7d.')
    return float(found[1]) * SECONDS_IN[found[2]]


def _web_address(text: str) -> URL:
    try:
        url = URL(text)
        if url.protocol in ("http:", "https:") and "*" not in url.hostname:
            return url
    except ValueError:
        pass
    raise UsageError(f'"{text}" is not a web address. Write it in full, such as https://www.example.edu.')
