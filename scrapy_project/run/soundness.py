"""Judges a refresh site by site: do enough of a site's pages still have their own content to publish them?"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from index_builder.collection.journal import Outcome, Visit, read_visits, whole_turns
from index_builder.collection.sites import SiteLookup, name_of_site
from index_builder.rules import UrlRules
from index_builder.urls import folder_of, site_of
from index_builder.wording import counted
from scrapy_project.frontier.previous import PreviousCrawl
from scrapy_project.options import Plan
from scrapy_project.run.draft import Turns
from scrapy_project.run.lost_content import Rewrite, lost_content
from scrapy_project.run.planning import Baseline

_HANDFUL = 5  # even the smallest site may withdraw fewer pages than this at once
_ROUTINE_SHARE = 0.1  # and a larger one, this share
_SIGN_IN_URL = re.compile(r"log-?[io]n|sign[-_]?[io]n|\b(?:adfs|cas|o?auth\w*|saml\w*|sso)\b", re.IGNORECASE)
_WITHDRAWING = (Outcome.NOINDEX, Outcome.ROBOTS, Outcome.DUPLICATE, Outcome.NOT_FOUND)


@dataclass
class Verdict:
    gone: int = 0
    held: dict[str, str] = field(default_factory=dict)  # site: why its published pages stay
    unreachable: dict[str, str] = field(default_factory=dict)  # site: why all its pages are old copies
    refused: list[Visit] = field(default_factory=list)  # single pages that are not updated
    baselines: dict[str, Baseline] = field(default_factory=dict)
    names: dict[str, list[str]] = field(default_factory=dict)  # seed: the sites of it and of its redirect
    has_updates: bool = False  # some seed's site was neither held back nor unreachable
    merge: Callable[[Turns], Turns] = iter  # gives the turns to publish, with the old ones of held sites

    @property
    def has_problems(self) -> bool:
        return bool(self.held or self.unreachable or self.refused)

    def state_of(self, seed: str) -> tuple[Literal["ok", "held back", "failed"], str]:
        for name in self.names.get(seed, ()):
            if name in self.held:
                return "held back", self.held[name]
            if name in self.unreachable:
                return "failed", f"no page answered: {self.unreachable[name]}"
        return "ok", ""


class Refresh(NamedTuple):
    draft: Path
    previous: PreviousCrawl
    old_visits: Callable[[], Iterator[Visit]]  # the published turns that it would replace
    seeds: list[str]  # those that it crawled
    is_cut_short: bool  # by X or Y


@dataclass
class _Site:
    """What a refresh did to one site. The sets hold URLs."""

    before: set[str] = field(default_factory=set)
    now: set[str] = field(default_factory=set)
    requested: set[str] = field(default_factory=set)
    damaged: set[str] = field(default_factory=set)  # stored, but as an error page or a sign-in form
    excused: set[str] = field(default_factory=set)  # removed by the administrator's own rules
    withdrawn: dict[str, str] = field(default_factory=dict)  # how the site says that each is gone
    failures: Counter[str] = field(default_factory=Counter)  # by cause
    kept: int = 0
    asks_to_sign_in: bool = False


def judge(
    refresh: Refresh, plan: Plan, baselines: dict[str, Baseline], blocked: UrlRules, force: bool
) -> Verdict:
    draft, previous = refresh.draft, refresh.previous
    site_name = _site_namer(plan, previous, refresh.is_cut_short)
    sites: defaultdict[str, _Site] = defaultdict(_Site)
    for old in refresh.old_visits():
        if old.outcome is Outcome.STORED:
            sites[site_name(old.url)].before.add(old.page_url)
    for visit in read_visits(draft):
        _count(sites[site_name(visit.url)], visit, previous)
    stored = {url for site in sites.values() for url in site.now}
    lost, rewritten = lost_content(partial(_rewrites, draft, previous, site_name))
    damaged = {url for baseline in baselines.values() for url in baseline.damaged} - rewritten | lost

    verdict = Verdict(baselines={name: each for name, each in baselines.items() if name not in sites})
    for seed in refresh.seeds:
        final_url = visited.page_url if (visited := previous.visit(seed)) else seed
        verdict.names[seed] = [site_name(seed), site_name(final_url)]
    seeded = set(map(site_name, refresh.seeds))
    for name, site in sites.items():
        gone = site.before - stored
        site.damaged |= site.now & damaged
        site.now |= site.before & stored  # another site's link may now be the first to reach a page
        site.excused.update(filter(blocked.match, gone))
        if name not in seeded:  # its pages are here only while some seed's site links to them
            site.excused |= gone - site.requested
        if not force:
            _judge_site(verdict, name, site, gone, baselines.get(name, Baseline(len(site.before))))
        verdict.gone += len(gone) * (name not in verdict.held)
    verdict.has_updates = bool(seeded - verdict.held.keys() - verdict.unreachable.keys())

    def merge(turns: Turns) -> Turns:
        yield from (turn for turn in turns if site_name(turn[0].url) not in verdict.held)
        for old in refresh.old_visits():
            name = site_name(old.url)
            if name in verdict.held or not (name in seeded or old.url in sites[name].requested):
                record = previous.record(old.url) if old.outcome is Outcome.STORED else b""
                if record:
                    old.change, old.detail = (
                        "kept",
                        verdict.held.get(name, "the site that links to it failed"),
                    )
                if record or old.outcome is not Outcome.STORED:
                    yield old, record

    verdict.merge = merge if verdict.held else iter
    return verdict


def judge_pages(
    turns: Turns, previous: PreviousCrawl, baselines: dict[str, Baseline], force: bool
) -> Verdict:
    """A page that was asked for by itself is stored, or is taken out if its site has withdrawn it."""
    verdict = Verdict(baselines=baselines)
    stored: dict[str, Visit] = {}  # by page
    refused: dict[str, Visit] = {}
    for visit, record in turns:
        site = _Site()
        _count(site, replace(visit, parent=visit.url), previous)  # only a seed's 404 is no withdrawal
        if record:
            stored[visit.page_url] = visit
        if source := stored.get(visit.page_url):  # a duplicate is as sound as the turn that stored its page
            is_locked = site.damaged or (_is_form(source) and not _is_form(previous.visit(visit.url)))
            if site.kept or source.url in refused or (is_locked and not force):
                refused[visit.url] = replace(source, url=visit.url, outcome=Outcome.FAILED)
        elif visit.outcome is not Outcome.DUPLICATE:
            if site.withdrawn or site.excused or (force and site.asks_to_sign_in):
                verdict.gone += 1
            else:
                refused[visit.url] = visit
        verdict.has_updates |= visit.url not in refused
    verdict.refused = list(refused.values())
    verdict.merge = lambda turns: (turn for turn in turns if turn[0].url not in refused)
    return verdict


def _site_namer(plan: Plan, previous: PreviousCrawl, is_cut_short: bool) -> Callable[[str], str]:
    """A page's site is the innermost seed folder that holds it, or else the outermost on its host, or its host.

    A seed also has the folder and the host that it last redirected to.
    Where X or Y has cut the crawl short, one site's pages crowd out another's, so all are judged as one.
    """
    lookup = SiteLookup(plan.seeds, filter(None, map(previous.visit, plan.seeds)))
    inner_first = sorted(plan.seeds, key=lambda seed: -len(folder_of(seed)))
    outermost = {site_of(url): name_of_site(seed) for seed, url in lookup.redirects.items()}
    outermost |= {site_of(seed): name_of_site(seed) for seed in inner_first}

    def name(url: str) -> str:
        if is_cut_short:
            return "the collection"
        host = site_of(url)
        return lookup.holder(url) or outermost.get(host) or ("other sites" if plan.scope == "web" else host)

    return name


def _is_form(visit: Visit | None) -> bool:
    return bool(visit and visit.traits and visit.traits.sign_in_form)


def asks_to_sign_in(visit: Visit) -> bool:
    return _is_form(visit) or visit.status in (401, 403) or bool(_SIGN_IN_URL.search(visit.final_url))


def _count(site: _Site, visit: Visit, previous: PreviousCrawl) -> None:
    site.requested.add(visit.url)
    if visit.outcome is Outcome.STORED:
        site.now.add(visit.page_url)
        site.kept += visit.change == "kept"
        site.failures.update([visit.detail] * (visit.change == "kept"))
        is_new = visit.change in ("added", "changed")
        if is_new and _is_form(visit) and not _is_form(previous.visit(visit.page_url)):
            site.damaged.add(visit.page_url)
            site.asks_to_sign_in = True
    elif (old := previous.visit(visit.url)) and old.outcome is Outcome.STORED:
        site.requested.add(old.page_url)
        is_refused = asks_to_sign_in(visit)
        site.asks_to_sign_in |= is_refused
        is_listed = visit.outcome is Outcome.NOINDEX and visit.detail  # in noindex.txt
        if is_listed or visit.outcome in (Outcome.DROPPED, Outcome.BLOCKED, Outcome.ACTION):
            site.excused.add(old.page_url)
        elif (
            visit.parent and not is_refused and (visit.status in (404, 410) or visit.outcome in _WITHDRAWING)
        ):
            site.withdrawn[old.page_url] = visit.detail
        else:
            site.failures[visit.detail] += 1


def _rewrites(draft: Path, previous: PreviousCrawl, site_name: Callable[[str], str]) -> Iterator[Rewrite]:
    for visit, _, record in whole_turns(draft):
        if visit.change in ("added", "changed") and (old := previous.record(visit.url)):
            yield Rewrite(site_name(visit.url), visit.page_url, old, record)


def _judge_site(verdict: Verdict, name: str, site: _Site, gone: set[str], baseline: Baseline) -> None:
    excused, sound = gone & site.excused, len(site.now - site.damaged)
    # Pages that are no longer linked count as withdrawn only if the pages that linked to them are sound.
    is_sound = site.failures.total() == site.kept and not site.damaged and 2 * sound >= len(site.before)
    withdrawn = (gone if is_sound else gone & site.withdrawn.keys()) - excused
    is_routine = len(withdrawn) < max(_HANDFUL, _ROUTINE_SHARE * baseline.pages)
    expected = baseline.pages - len(excused) - len(withdrawn) * is_routine
    if 2 * sound < expected:
        verdict.held[name] = _objection(site, baseline.pages - sound, baseline.pages)
        verdict.baselines[name] = baseline
        return
    if sound < expected:
        verdict.baselines[name] = Baseline(expected, sorted(site.damaged))
    if site.kept and site.kept == len(site.now):
        verdict.unreachable[name] = site.failures.most_common(1)[0][0]


def _objection(site: _Site, lost: int, pages: int) -> str:
    loss = f"it would lose {lost:,} of the {counted(pages, 'page')} that it had"
    if site.asks_to_sign_in:
        return f"it now asks for a sign-in, so {loss}; check the credentials"
    if 2 * len(site.damaged) > lost:
        return f"{len(site.damaged):,} of its {counted(pages, 'page')} have lost their own content"
    causes = [
        cause for cause, _ in (site.failures + Counter(site.withdrawn.values())).most_common(1) if cause
    ]
    return loss + "".join(f" ({cause})" for cause in causes or ["they are no longer linked"])
