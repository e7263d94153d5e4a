"""The menus that narrow and sort a list of results."""

from functools import partial
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import replace

from frontend.i18n import N_, Language
from frontend.search.deadline import Deadline
from frontend.search.engine import SearchEngine
from frontend.search.query.periods import days_ago, first_day
from frontend.search.results import Facets, Results
from frontend.web.markup import without_scheme
from frontend.web.parameters import Search
from frontend.web.rendering import query_string

MOST_CHOICES = 8
PERIODS = {N_("Past week"): 7, N_("Past month"): 31, N_("Past year"): 365}  # in days
ORDERS = {"relevance": N_("Best first"), "date": N_("Newest first"), "oldest": N_("Oldest first")}


class Choice(NamedTuple):
    label: str
    query_string: str
    is_current: bool
    hits: int | None = None


class Menu(NamedTuple):
    name: str
    label: str
    choices: list[Choice]  # the first is the default

    @property
    def active(self) -> Choice | None:
        return next((choice for choice in self.choices[1:] if choice.is_current), None)


def list_menus(
    engine: SearchEngine, asked: Search, found: Results, language: Language, deadline: Deadline
) -> list[Menu]:
    """Those that offer a choice, or that are in use."""
    by_place, by_type = _count(engine, asked, found, deadline)
    host, _, folder = without_scheme(asked.site).partition("/")
    _ = language.gettext

    def choice(label: str, hits: int | None = None, **changes: str) -> Choice:
        is_current = all(getattr(asked, name) == value for name, value in changes.items())
        return Choice(label, query_string(asked, page=1, **changes), is_current, hits)

    menus = []
    if len(by_place.sites) > 1 or (host and not folder):
        sites = [choice(name, hits, site=name) for name, hits in _leading(by_place.sites, host)]
        sites = [each._replace(is_current=each.label == host) for each in sites]
        menus.append(Menu("site", _("Site"), [choice(_("All sites"), site=""), *sites]))
    if folder or any(hits != found.total for hits in by_place.folders.values()):
        counts = by_place.folders | ({asked.site: found.total} if folder else {})
        leading = sorted(_leading(counts, asked.site if folder else ""), key=lambda it: it[0].count("/"))
        folders = [choice(_folder_name(name), hits, site=name) for name, hits in leading]
        everywhere = choice(_("All folders"), site=host if menus else "")
        menus.append(Menu("folder", _("Folder"), [everywhere, *folders]))
    if len(by_type.filetypes) > 1 or asked.filetype:
        leading = _leading(by_type.filetypes, asked.filetype)
        types = [choice(name.upper(), hits, filetype=name) for name, hits in leading]
        menus.append(Menu("type", _("Type"), [choice(_("All types"), filetype=""), *types]))
    if (engine.has_dates and found.total) or asked.after or asked.before:
        periods = [choice(_(label), after=days_ago(days), before="") for label, days in PERIODS.items()]
        periods.insert(0, choice(_("Any time"), after="", before=""))
        if not any(period.is_current for period in periods):
            periods.append(choice(_period_name(asked, language)))
        orders = [name for name in ORDERS if name != "oldest" or name == asked.sort]
        menus.append(Menu("date", _("Date"), periods))
        menus.append(Menu("sort", _("Sort"), [choice(_(ORDERS[name]), sort=name) for name in orders]))
    return menus


def _count(engine: SearchEngine, asked: Search, found: Results, deadline: Deadline) -> tuple[Facets, Facets]:
    """Each filter is counted without its own choice, so that the others stay on offer."""
    searched = replace(asked, q=asked.without_conditions(found.corrected)) if found.corrected else asked
    queries = replace(searched, site="").query, replace(searched, filetype="").query
    # Where `auto` added no page, `all` has the same counts, and spares a second ranking.
    is_strict = asked.match == "auto" and found.total_all is None and not (asked.site or asked.filetype)
    match = "all" if is_strict else asked.match
    count = partial(engine.facets, type=asked.type, match=match, prefix=asked.prefix, near=asked.site)
    facets = {query: count(query, deadline=deadline) for query in set(queries)}
    return facets[queries[0]], facets[queries[1]]


def _leading(counts: dict[str, int], current: str) -> list[tuple[str, int]]:
    """The current choice is listed even if it has few hits, or none."""
    leading = dict(islice(counts.items(), MOST_CHOICES))
    return [*(leading | {current: counts.get(current, 0)} if current else leading).items()]


def _folder_name(site: str) -> str:
    return unquote(site.rstrip("/").rpartition("/")[2]) + "/"


def _period_name(asked: Search, language: Language) -> str:
    after = asked.after and language.day(first_day("after", asked.after))
    before = asked.before and language.day(first_day("before", asked.before))
    if after and before:
        return language.gettext("From %(after)s, before %(before)s", after=after, before=before)
    if after:
        return language.gettext("From %(after)s", after=after)
    return language.gettext("Before %(before)s", before=before)
