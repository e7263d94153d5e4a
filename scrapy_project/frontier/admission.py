"""Whether a link is a candidate for the pool, and if not, why."""

from collections.abc import Callable

from index_builder.collection.journal import LeftOut, Reason
from index_builder.rules import Blacklists
from scrapy_project.extraction import names_unreadable_file
from scrapy_project.frontier.actions import LABELLED, action_of, signs_out
from scrapy_project.frontier.scope import Scope
from scrapy_project.frontier.traps import LinkPath, Traps
from scrapy_project.options import Options


class Admission:
    def __init__(self, options: Options, blacklists: Callable[[], Blacklists], signed_in: bool) -> None:
        self.scope = Scope(options.plan)
        self.traps = Traps(options.limits)
        self._deepest = options.plan.depth
        self._longest = options.limits.url_characters
        self._blacklists = blacklists
        self._signed_in = signed_in
        self._is_local = options.plan.is_local
        self._labelled: dict[str, LeftOut] = {}  # links that act, known by their text on some page
        self._reported: set[int] = set()  # hashes, as a large crawl leaves out many more URLs than it takes

    def refusal(self, url: str, link_path: LinkPath, is_listed: bool) -> LeftOut | None:
        """`is_listed` says that a sitemap has the URL."""
        if url not in self.scope:
            self.scope.remember_outside(url)
            return LeftOut(url, Reason.OUT_OF_SCOPE)
        if len(url) > self._longest:
            return LeftOut(url, Reason.TOO_LONG)
        if rule := self._blacklists().urls.match(url):
            return LeftOut(url, Reason.BLOCKED, str(rule))
        if names_unreadable_file(url):
            return LeftOut(url, Reason.FILE_TYPE)
        if action := self.action(url, is_listed):
            return action
        if self._deepest is not None and link_path.depth > self._deepest:
            return LeftOut(url, Reason.TOO_DEEP)
        if trap := self.traps.kind(url, link_path):
            return LeftOut(url, Reason.TRAP, trap)
        return None

    def action(self, url: str, is_listed: bool) -> LeftOut | None:
        """What the site itself lists as a page is refused only on strong evidence."""
        if self._signed_in and signs_out(url):
            return LeftOut(url, Reason.SIGN_OUT)
        action = not self._is_local and action_of(url, self._signed_in and not is_listed)
        return LeftOut(url, Reason.ACTION, action) if action else self._labelled.get(url)

    def first_mentions(self, links: list[LeftOut]) -> list[LeftOut]:
        """Those that have not been left out for the same reason before."""
        first = []
        for link in links:
            key = hash((link.url, link.reason))
            if key not in self._reported:
                self._reported.add(key)
                first.append(link)
                if link.reason is Reason.SIGN_OUT or link.detail.startswith(LABELLED):
                    self._labelled[link.url] = link
        return first
