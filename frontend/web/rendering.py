"""Templates, with the filters and the context that every page has."""

from functools import cache, lru_cache
from urllib.parse import quote_plus

import jinja2
import msgspec
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from starlette.requests import Request
from starlette.responses import Response

from frontend.i18n import N_, choose_language, get_language
from frontend.search.query.periods import first_day
from frontend.web.deep_links import passage_url
from frontend.web.markup import destination, is_web_url, mark, picture_caption, split_address, without_scheme
from frontend.web.parameters import Search
from frontend.web.service import Service
from index_builder.wording import counted, file_size

SIGNAL_NAMES = {
    "body": N_("Body"),
    "title": N_("Title"),
    "headings": N_("Headings"),
    "url": N_("URL"),
    "links": N_("Links"),
    "pagerank": N_("PageRank"),
    "closeness": N_("Closeness"),
    "whole heading": N_("Whole heading"),
    "whole name": N_("Whole name"),
    "exact words": N_("Exact words"),
    "date": N_("Date"),
    "meaning": N_("Meaning"),
    "words": N_("Words"),
    "coverage": N_("Share of the words"),
    "pin": N_("Recommended"),
}


def render(
    service: Service,
    request: Request,
    template: str,
    status: int = 200,
    *,
    asked: Search | None = None,
    language: str = "",
    **context: object,
) -> Response:
    """In the visitor's language, unless `language` names one."""
    settings, asked = service.settings, asked or Search()
    chosen = choose_language(language or visitors_languages(service, request, asked))
    # Without a public URL links are relative, so a proxy may mount the site at any path.
    depth = request.scope["path"].count("/") - 1
    base = f"{settings.sub_path}/" if settings.public_url else "../" * depth or "./"
    shared = {"name": settings.name, "base": base, "assets": service.assets.urls, "asked": asked}
    shared["has_admin"] = service.collection is not None
    content = templates(chosen.tag).get_template(template).render(shared | context)
    is_xml = template.endswith(".xml")
    return Response(
        content, status, media_type="application/opensearchdescription+xml" if is_xml else "text/html"
    )


def visitors_languages(service: Service, request: Request, asked: Search) -> str:
    """As in Accept-Language: the `lang` parameter, then the server's setting, then the browser's list."""
    return ",".join([asked.lang, service.settings.language, request.headers.get("accept-language", "")])


def query_string(asked: Search, **changes: str | int | None) -> str:
    """The same request with some parameters changed, less those that are None or at their defaults."""
    values, defaults = msgspec.structs.asdict(asked) | changes, _defaults(type(asked))
    return "&".join(
        [_pair(*item) for item in values.items() if item[1] is not None and item not in defaults.items()]
    )


@lru_cache(maxsize=64)  # a page repeats them in most of its links
def _pair(name: str, value: str | int) -> str:
    return f"{name}={quote_plus(value) if isinstance(value, str) else int(value)}"


def kept_parameters(asked: Search, *names: str) -> dict[str, object]:
    """Those of the named parameters that are not at their defaults, for a form's hidden fields."""
    defaults = _defaults(type(asked))
    values = {name: getattr(asked, name) for name in names if name in defaults}
    return {name: value for name, value in values.items() if value != defaults[name]}


@cache
def _defaults(struct: type[Search]) -> dict[str, object]:
    return msgspec.structs.asdict(struct())


class _TranslateOnce(Extension):
    """Puts the translation in place of each `_("...")` that has no placeholders, as its template is compiled."""

    def filter_stream(self, stream: TokenStream) -> list[Token]:
        gettext = get_language(str(self.environment.globals["language"])).gettext
        tokens: list[Token] = []
        for token in stream:
            tokens.append(token)
            match tokens[-4:]:
                case [
                    Token(_, "name", "_"),
                    Token(_, "lparen"),
                    Token(line, "string", text),
                    Token(_, "rparen"),
                ]:
                    tokens[-4:] = [Token(line, "string", gettext(text))]
        return tokens


@cache
def templates(tag: str) -> jinja2.Environment:
    language = get_language(tag)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("frontend.web"),
        extensions=["jinja2.ext.i18n", _TranslateOnce],
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.install_gettext_translations(language.translations, newstyle=True)  # type: ignore[attr-defined]
    environment.globals.update(first_day=first_day, language=tag)
    environment.tests["web_url"] = is_web_url
    environment.filters.update(
        mark=mark,
        split_address=split_address,
        destination=destination,
        without_scheme=without_scheme,
        passage_url=passage_url,
        picture_caption=picture_caption,
        query_string=query_string,
        kept_parameters=kept_parameters,
        number=language.number,
        day=language.day,
        signal_name=lambda signal: language.gettext(SIGNAL_NAMES.get(signal, signal.capitalize())),
        counted=counted,
        file_size=file_size,
    )
    return environment
