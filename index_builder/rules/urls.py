"""The URL matcher. Hosts are looked up by suffix; a pattern is tried only on addresses that hold its cue."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from ahocorasick_rs import AhoCorasick

from index_builder.rules.addresses import normal_parts, origins, reverse_host
from index_builder.rules.host_table import HostTableReader
from index_builder.rules.list_files import Rule
from index_builder.rules.rule_list import RuleList, version_of
from index_builder.rules.url_entries import Host, Pattern, may_have_a_note, parse_url_entry

_NOTE_OR_NOT = "what follows the comma is taken as part of the address. Start a note with # instead."


class UrlRules:
    def __init__(self, lists: list[RuleList]) -> None:
        self.version = version_of(lists)
        self.problems: list[str] = []
        self._hosts: dict[str, Rule] = {}
        self._domains: dict[str, Rule] = {}  # with their subdomains
        self._tables = [(HostTableReader(found.hosts), found.path) for found in lists if found.hosts]
        patterns = []
        for rule in (rule for found in lists for rule in found.rules):
            try:
                for entry in parse_url_entry(rule.text):
                    if isinstance(entry, Host):
                        (self._domains if entry.subdomains else self._hosts).setdefault(entry.name, rule)
                    else:
                        patterns.append((entry, rule))
                if may_have_a_note(rule.text):
                    self.problems.append(f"{rule.file}, line {rule.line}: {_NOTE_OR_NOT}")
            except ValueError as reason:
                self.problems.append(rule.problem(reason))
        by_cue = _group_by_cue(patterns)
        self._cues = AhoCorasick(by_cue) if by_cue else None
        self._patterns = list(by_cue.values())
        self._size = len(self._hosts) + len(self._domains) + len(patterns)
        self._size += sum(len(found.hosts) for found in lists if found.hosts)
        self._match_host = lru_cache(1 << 12)(self._find_host)

    def __len__(self) -> int:
        return self._size

    def match(self, url: str) -> Rule | None:
        """The rule that blocks this URL, however it is spelled."""
        if not self._size:
            return None
        host, port, rest = normal_parts(url)
        return self._match_host(host) or self._match_pattern(host + port + rest)

    def blocked_keys(self, keys: Sequence[str]) -> list[int]:
        """The places of the blocked URLs among sorted `url_key` values."""
        blocked: list[int] = []
        for origin, start, end in origins(keys, 0, len(keys) if self._size else 0):
            name, _, port = origin.rpartition(".")
            host = reverse_host(name)
            if self._find_host(host):
                blocked += range(start, end)
            elif self._cues:
                prefix, cut, match = host + port, len(origin), self._match_pattern
                blocked += [at for at in range(start, end) if match(prefix + keys[at][cut:])]
        return blocked

    def _find_host(self, host: str) -> Rule | None:
        if rule := self._hosts.get(host):
            return rule
        domain = host
        while domain:
            if rule := self._domains.get(domain):
                return rule
            for table, path in self._tables:
                if (mark := table.get(domain)) and (mark & 1 or domain is host):
                    return Rule(domain, path, mark >> 1)
            domain = domain.partition(".")[2]
        return None

    def _match_pattern(self, address: str) -> Rule | None:
        if self._cues and (hits := self._cues.find_matches_as_indexes(address, True)):
            for cue in {hit[0] for hit in hits}:
                for pattern, rule in self._patterns[cue]:
                    if pattern.matches(address):
                        return rule
        return None


def _group_by_cue(patterns: list[tuple[Pattern, Rule]]) -> dict[str, list[tuple[Pattern, Rule]]]:
    """Each pattern under the cue that is least likely to turn up by chance: long, and shared by few."""
    cues = [[cue for cue in pattern.cues() if cue] or ["/"] for pattern, _ in patterns]
    uses = Counter(cue for own in cues for cue in own)
    groups: dict[str, list[tuple[Pattern, Rule]]] = {}
    for own, pair in zip(cues, patterns, strict=True):
        groups.setdefault(min(own, key=lambda cue: (len(cue) < 3, uses[cue], -len(cue))), []).append(pair)
    return groups
