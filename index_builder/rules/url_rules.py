"""The URL matcher.

Hosts are looked up by suffix. Patterns have an Aho-Corasick prefilter: each is tried only on URLs that contain
one literal string taken from it.
"""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from ahocorasick_rs import AhoCorasick

from index_builder.rules.host_table import HostTableReader
from index_builder.rules.list_files import Rule
from index_builder.rules.normal_form import normal_parts, origins, reverse_host
from index_builder.rules.rule_list import RuleList, version_of
from index_builder.rules.url_entries import HostEntry, PatternEntry, may_have_a_note, parse_url_entry

_NOTE_WARNING = "what follows the comma is taken as part of the address. Start a note with # instead."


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
                    if isinstance(entry, HostEntry):
                        (self._domains if entry.subdomains else self._hosts).setdefault(entry.name, rule)
                    else:
                        patterns.append((entry, rule))
                if may_have_a_note(rule.text):
                    self.problems.append(f"{rule.file}, line {rule.line}: {_NOTE_WARNING}")
            except ValueError as reason:
                self.problems.append(rule.problem(reason))
        by_literal = _group_by_literal(patterns)
        self._prefilter = AhoCorasick(by_literal) if by_literal else None
        self._patterns = list(by_literal.values())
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
        """The positions of the blocked URLs among sorted `url_key` values."""
        blocked: list[int] = []
        for origin, start, end in origins(keys, 0, len(keys) if self._size else 0):
            name, _, port = origin.rpartition(".")
            host = reverse_host(name)
            if self._find_host(host):
                blocked += range(start, end)
            elif self._prefilter:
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
                if (packed := table.get(domain)) and (packed & 1 or domain is host):
                    return Rule(domain, path, packed >> 1)
            domain = domain.partition(".")[2]
        return None

    def _match_pattern(self, address: str) -> Rule | None:
        if self._prefilter and (hits := self._prefilter.find_matches_as_indexes(address, True)):
            for literal in {hit[0] for hit in hits}:
                for pattern, rule in self._patterns[literal]:
                    if pattern.matches(address):
                        return rule
        return None


def _group_by_literal(
    patterns: list[tuple[PatternEntry, Rule]],
) -> dict[str, list[tuple[PatternEntry, Rule]]]:
    """Files each pattern under its most selective literal: one that is long, and in few other patterns."""
    literals = [[literal for literal in pattern.literals() if literal] or ["/"] for pattern, _ in patterns]
    uses = Counter(literal for own in literals for literal in own)
    groups: dict[str, list[tuple[PatternEntry, Rule]]] = {}
    for own, pair in zip(literals, patterns, strict=True):
        best = min(own, key=lambda literal: (len(literal) < 3, uses[literal], -len(literal)))
        groups.setdefault(best, []).append(pair)
    return groups
