"""The scoring of docs/ranking.md, done for every page with plain loops over its own text."""

import math
from collections import Counter, defaultdict
from itertools import pairwise

from frontend.search.matching.weighting import UNIT
from frontend.search.query.tree import Prefix, sought
from frontend.search.ranking import priors, rescoring
from index_builder.text.analysis import analyze
from index_builder.text.chunks import chunks_of
from tests.frontend.search.plain_matching import Document, Use, places_of, stem

HEADINGS = {1: "h1", 2: "h2", 3: "h3", 4: "h3", 5: "h3", 6: "h3", 7: "term"}
MAIN = ("description", "body", "h1", "h2", "h3", "term")
HEADING_COUNTS = {"h1": 2, "h2": 2, "h3": 0.5, "term": 1, "lead": 0.2}
SIGNALS = [(60, 1.4), (42, 0.8), (52, 0.6), (30, 0.5), (68, 2)]  # body, title, headings, url, links
LINE_POINTS = {"title": 48, "h1": 90, "h2": 75, "h3": 45, "term": 68}


class Scored(Document):
    def __init__(self, page, mentions):
        super().__init__(page)
        kinds = {heading.line: HEADINGS[heading.level] for heading in page.headings}
        kinds |= {line: "menu" for first, end in page.boilerplate for line in range(first, end)}
        text = [(kinds.get(number, "body"), line) for number, line in enumerate(page.text.split("\n"))]
        self.lines = [("url", self.address), ("title", page.title), ("description", page.description), *text]
        self.sizes, self.tallies, self.spellings = Counter(), defaultdict(Counter), Counter()
        for kind, line in self.lines:
            self.sizes[kind] += len(places_of(line))
            opener = next((len(atoms) for atoms, _ in map(analyze, chunks_of(line)) if atoms), 0)
            for place, uses in enumerate(places_of(line)):
                for use in uses:
                    column = "lead" if kind == "body" and place < opener else kind
                    self.tallies[self.term(use.word)][column] += 0.5 if use.is_part else 1
                    self.spellings[use.word, self.language] += 1
        self.names = [(self.name(anchor.fragment), 0) for anchor in page.anchors]
        for text, sources in mentions.items():
            strength = round(16 * math.log2(1 + sources)) / 16
            self.names.append((self.name(text), strength))
            for use in (use for uses in places_of(text) for use in uses):
                if self.term(use.word) in self.tallies:
                    self.tallies[self.term(use.word)]["links"] += strength
        self.terms = {term for term, tally in self.tallies.items() if set(tally) - {"url", "links"}}

    def term(self, word):
        return stem(word, self.language), self.language

    def name(self, text):
        return sorted(self.term(uses[0].word) for uses in places_of(text))

    def points(self, term, averages):
        tally = self.tallies[term]
        body = 1.5 * tally["lead"] + 0.05 * min(tally["menu"], 1)
        body += sum(tally[kind] for kind in ("title", *MAIN))
        headings = sum(weight * tally[kind] for kind, weight in HEADING_COUNTS.items())
        length = sum(self.sizes[kind] for kind in MAIN) / max(sum(averages[kind] for kind in MAIN), 1)
        title_length = self.sizes["title"] / max(averages["title"], 1)
        counts = [body, tally["title"], headings, tally["url"] * (body > 0.05), tally["links"]]
        factors = [1 + 0.6 * (length - 1), 1 + 0.6 * (title_length - 1), 1, 1, 1]
        return sum(
            int(most * count / (count + factor * half) + 0.5)
            for (most, half), count, factor in zip(SIGNALS, counts, factors, strict=True)
        )


class PlainRanker:
    def __init__(self, pages, pageranks):
        mentions = defaultdict(Counter)
        for page in pages:
            for link in page.links:
                mentions[link.url][link.text] += link.url != page.url
        self.documents = [Scored(page, +mentions[page.url]) for page in pages]
        self.priors = [
            int(UNIT * priors.PAGERANK_POINTS * math.log2(1 + rank * len(pages))) for rank in pageranks
        ]
        self.averages = {
            kind: sum(d.sizes[kind] for d in self.documents) / len(pages) for kind in ("title", *MAIN)
        }
        self.counts = Counter(term for document in self.documents for term in document.terms)
        self.spellings = sum((document.spellings for document in self.documents), Counter())
        self.uses = Counter((stem(word, language), language) for word, language in self.spellings.elements())

    def terms_for(self, word):
        return {document.term(word) for document in self.documents}

    def weights(self, node):
        """Each group of terms with its weight, and each run of slots as (what it accepts, its weight)."""
        groups, runs, size = Counter(), [], len(self.documents)

        def weigh(terms, share):
            count = min(sum(self.counts[term] for term in terms), size)
            weight = share * math.log(1 + (size - count + 0.5) / (count + 0.5)) if count else 0
            weight *= math.sqrt(min(sum(self.uses[term] for term in terms) / max(count, 1), 3))
            groups[frozenset(term for term in terms if self.counts[term])] += weight
            return weight

        for part in sorted(set(sought(node)), key=repr):
            if isinstance(part, Prefix):
                terms = {
                    (stem(word, language), language)
                    for word, language in self.spellings
                    if word.startswith(part.text)
                }
                commonest = sorted(terms, key=lambda term: (-self.counts[term], f"{term[0]}\0{term[1]}"))[:8]
                runs.append([(part, part.text, weigh(commonest, 0.5))])
            else:
                for whole in part.wholes:
                    weigh(self.terms_for(whole), part.repeats)
                share = part.repeats * (0.5 if part.wholes else 1)
                runs.append([(part, word, weigh(self.terms_for(word), share)) for word in part.words])
        scale = UNIT / (math.hypot(*groups.values()) or 1)
        groups = {terms: max(round(weight * scale), 1) for terms, weight in groups.items()}
        return groups, [[(part, word, weight * scale) for part, word, weight in run] for run in runs]

    def ranked(self, node, meaning):
        """Every hit's URL and score, best first."""
        groups, runs = self.weights(node)
        scores = {}
        for number, document in enumerate(self.documents):
            if document.matches(meaning):
                stored = (
                    weight * document.points(term, self.averages)
                    for terms, weight in groups.items()
                    for term in terms & document.terms
                )
                scores[number] = self.priors[number] + sum(stored)
        for number in sorted(scores, key=lambda number: -scores[number])[: rescoring.RESCORED]:
            scores[number] += self.gains(self.documents[number], runs)
        return [
            (self.documents[number].page.url, scores[number])
            for number in sorted(scores, key=lambda number: -scores[number])
        ]

    def gains(self, document, runs):
        slot_weights = [weight for run in runs for *_, weight in run]
        rows = []  # for each position from the title on: its line, that line's kind, and the words there
        for number, (kind, line) in enumerate(document.lines[1:]):
            rows += [(number, kind, uses) for uses in places_of(line)] + [(None, None, [])] * (number < 2)
        filled, as_typed, first_slot = defaultdict(set), set(), 0

        def accepts(use, part, word):
            return (
                use.word.startswith(word)
                if isinstance(part, Prefix)
                else document.accepts(use, word, part.exact)
            )

        for run in runs:
            for at, (*_, uses) in enumerate(rows):
                for part, word, _ in run:
                    if any(
                        accepts(use, part, word) if isinstance(part, Prefix) else use == Use(word, False)
                        for use in uses
                    ):
                        as_typed.add(at)
                pairs = list(zip(run, rows[at:], strict=False))
                if len(pairs) == len(run) and all(
                    any(accepts(use, *slot[:2]) for use in row[2]) for slot, row in pairs
                ):
                    for offset in range(len(run)):
                        filled[at + offset].add(first_slot + offset)
            first_slot += len(run)

        def saturated(amounts, half):
            return sum(
                weight * amounts[slot] / (amounts[slot] + half) for slot, weight in enumerate(slot_weights)
            )

        main = [at for at in sorted(filled) if rows[at][1] != "menu"]
        nearness = Counter()
        for (at, slot), (next_at, next_slot) in pairwise(
            (place, each) for place in main for each in sorted(filled[place])
        ):
            if slot != next_slot:
                nearness.update(dict.fromkeys((slot, next_slot), 1 / max(next_at - at, 1) ** 2))
        exact = Counter(min(filled[at]) for at in main if at in as_typed)

        fit = 0
        for number, (kind, line) in enumerate(document.lines[1:]):
            present, useful = set(), 0
            for at in [place for place in main if rows[place][0] == number]:
                useful += bool(filled[at] - present) * (1 if at in as_typed else 0.6)
                present |= filled[at]
            if present and kind in LINE_POINTS:
                recall = sum(slot_weights[slot] for slot in present) / max(sum(slot_weights), 1e-9)
                precision = useful / len(places_of(line))
                fit = max(fit, LINE_POINTS[kind] * recall**3 * precision**0.7)

        terms = (document.term(word) for run in runs for part, word, _ in run if not isinstance(part, Prefix))
        wanted = sorted(terms)
        strengths = [strength for name, strength in document.names if name and name == wanted]
        name = max(
            (60 + 7.5 * strength if strength else 45 for strength in strengths),
            default=0,
        )
        closeness, exactness = 60 * saturated(nearness, 1), 22 * saturated(exact, 1)
        return sum(map(int, [closeness, UNIT * fit, UNIT * name, exactness]))
