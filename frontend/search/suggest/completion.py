"""Completes a query while it is typed: its last word, and then titles that have all its words."""

from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from frontend.search.matching.bitmaps import bitmap_with, cardinality, contains, documents_with, first_few
from frontend.search.matching.matcher import Matcher, TypedFormMatcher
from frontend.search.matching.term_lookup import highest
from frontend.search.query.periods import BadDateError
from frontend.search.query.rewriting import rewrite
from frontend.search.query.tree import (
    NOTHING,
    And,
    Node,
    Or,
    Prefix,
    Words,
    combine,
    has_negation,
    required_parts,
    sought,
)
from frontend.search.ranking.ranker import Ranker
from frontend.search.ranking.rescoring import RESCORED
from frontend.search.ranking.top_k import documents_of
from frontend.search.snippets.page_hits import titles_of
from frontend.search.suggest.correction import Read
from frontend.search.suggest.retyping import as_plain_words
from index_builder.arrays import Array
from index_builder.rules.words import MASK
from index_builder.text.analysis import analyze
from index_builder.text.chunks import LETTER, chunks_of, class_of
from index_builder.text.folding import fold

_CANDIDATES = 40
_SAMPLE = 300  # pages in which to count what follows a word
_LIKELY, _TITLES = 16, 3


def complete(matcher: Matcher, ranker: Ranker, typed: str, filters: str, limit: int, read: Read) -> list[str]:
    """Each completion has hits when it is searched for after `filters`."""
    as_typed = TypedFormMatcher(matcher.reader, matcher.deadline)

    def has_hits(text: str, likely: Array) -> bool:
        """One of the `likely` pages usually has it as it is typed, which is far quicker to find out."""
        if matcher.lookup.rules.spans(text):
            return False
        root = read(f"{filters} {text}", False).root
        if not has_negation(root) and cardinality(as_typed.documents(root, likely)):
            return True
        return cardinality(matcher.documents(root, matcher.reader.live)) > 0

    last = "".join(chunks_of(typed)[-1:])
    if not last or class_of(last) != LETTER:
        last = ""
    head = typed.removesuffix(last)
    try:
        query = read(f"{filters} {head}", False)
        required = [] if query.root == NOTHING else [*required_parts(query.root), *query.noise]
        before = fold("".join([atom for chunk in chunks_of(head) for atom in analyze(chunk)[0]][-1:]))
        candidates = _last_words(matcher, required, before, fold(last)) if last else ()
        found = (
            next((word for word in spellings if has_hits(head + word, pages)), "")
            for spellings, pages in candidates
        )
        words = [*islice(filter(None, found), limit)]
        titles: list[str] = []
        if words or (not last and any(map(sought, required))):
            titles, titled = _titles(matcher, ranker, required, words)
            titles = [title for title in titles if has_hits(title, titled)]
    except BadDateError:  # it is still being typed
        return []
    texts = [*(head + word for word in words[: limit - len(titles)]), *titles]
    return [*{fold(text): text for text in texts}.values()][:limit]


def _last_words(
    matcher: Matcher, required: list[Node], before: str, prefix: str
) -> Iterator[tuple[Iterator[str], Array]]:
    """The spellings of each term that the other words' hits have, commonest first, and a few of those hits.

    Terms that most often follow the word before come first, and then those with most hits.
    """
    corpus, noise = matcher.reader.corpus, matcher.reader.blacklists.noise
    root = rewrite(combine(And, [*required, Prefix(prefix)]), noise).root
    hits = matcher.documents(And(required_parts(root) - {Prefix(prefix)}), matcher.reader.live)
    sample = first_few(hits, _SAMPLE)
    span = corpus.vocabulary.words.starting_with(prefix)
    commonest = highest(corpus.vocabulary.uses[span.start : span.stop], _CANDIDATES)
    spellings: dict[int, list[int]] = {}
    ranks: dict[int, tuple[int, int]] = {}

    def having(term: int) -> Array:
        return documents_with(corpus.postings, [term], hits, matcher.deadline)

    for number in matcher.lookup.blocked.removed_from((span.start + commonest).tolist()):
        word, term = corpus.vocabulary.word(number), int(corpus.vocabulary.word_terms[number])
        if word.folded not in noise and not word.is_part:
            spellings.setdefault(term, []).append(number)
            if term not in ranks:
                following = (
                    cardinality(matcher.documents(Words((before, word.folded), exact=True), sample))
                    if before
                    else 0
                )
                ranks[term] = -following, -cardinality(having(term))
    for term in sorted(ranks, key=ranks.__getitem__):
        yield matcher.spellings_in(spellings[term], hits), first_few(having(term), _LIKELY)


def _titles(
    matcher: Matcher, ranker: Ranker, required: list[Node], last_words: list[str]
) -> tuple[list[str], Array]:
    """Those of the best hits' titles that have every word, and a bitmap of their pages."""
    reader, endings = matcher.reader, [Words((fold(word),)) for word in last_words[:_TITLES]]
    query = rewrite(
        combine(And, [*required, combine(Or, endings)] if endings else required), reader.blacklists.noise
    )
    best = documents_of(ranker.top_k(matcher.match(query), RESCORED).score_docs)
    in_title = _in_title(combine(And, [query.root, *query.noise]))
    titled = matcher.documents(in_title, bitmap_with(best, reader.corpus.size))
    titles = titles_of(reader, [page for page in best.tolist() if contains(titled, page)][:_TITLES])
    return [as_plain_words(title) for title in titles if MASK not in title], titled


def _in_title(node: Node) -> Node:
    if isinstance(node, And | Or):
        return type(node)(frozenset(map(_in_title, node.parts)))
    return replace(node, field="intitle") if isinstance(node, Words | Prefix) else node
