"""Running totals of a crawl's visits, for its progress line, its summary and its verdict."""

from collections import Counter

from index_builder.collection.journal import LeftOut, Outcome, Reason, Visit
from index_builder.urls import host_of, site_of


class Totals:
    def __init__(self) -> None:
        self.outcomes: Counter[Outcome] = Counter()
        self.reasons: Counter[Reason] = Counter()
        self.changes: Counter[str] = Counter()
        self.first_visits: dict[Outcome, Visit] = {}
        self.first_left_out: dict[Reason, LeftOut] = {}
        self.first_kept: Visit | None = None
        self.failed_seeds: list[Visit] = []
        self.rules: set[str] = set()  # the versions of the blacklists that filtered the records
        self.pages_by_host: Counter[str] = Counter()
        self.scripted_by_host: Counter[str] = Counter()
        self.sites_out_of_scope: set[str] = set()
        self.unread_scans: list[str] = []  # the URLs of such files
        self.other_items = 0  # that are not pages
        self.admitted = self.dropped = self.sign_in_forms = 0

    @property
    def pages(self) -> int:
        return self.outcomes[Outcome.STORED]

    def count(self, visit: Visit) -> None:
        self.outcomes[visit.outcome] += 1
        self.first_visits.setdefault(visit.outcome, visit)
        self.changes[visit.change] += 1
        self.admitted += visit.admitted
        self.dropped += visit.dropped
        for link in visit.left_out:
            self.reasons[link.reason] += 1
            self.first_left_out.setdefault(link.reason, link)
            if link.reason is Reason.OUT_OF_SCOPE:
                self.sites_out_of_scope.add(site_of(link.url))
        if visit.change == "kept":
            self.first_kept = self.first_kept or visit
        if visit.outcome is Outcome.STORED and visit.traits:
            self.rules.add(visit.traits.rules)
            self.sign_in_forms += visit.traits.sign_in_form
            self.unread_scans += [visit.page_url] * bool(visit.traits.unread_scans)
            host = host_of(visit.page_url)
            self.pages_by_host[host] += 1
            self.scripted_by_host[host] += visit.traits.needs_javascript
        elif not (visit.parent or visit.queued or visit.outcome in (Outcome.DUPLICATE, Outcome.DROPPED)):
            self.failed_seeds.append(visit)

    def scripted_hosts(self) -> list[str]:
        """Hosts where most pages are empty without JavaScript."""
        return [host for host, pages in self.pages_by_host.items() if 2 * self.scripted_by_host[host] > pages]
