"""Structures are built and kernels loaded on first use. A server uses each of them before a visitor does."""

from msgspec.structs import replace

from frontend.search.deadline import NO_DEADLINE
from frontend.search.matching.bitmaps import first_few
from frontend.search.query.tree import Prefix
from frontend.search.searcher import Request, Searcher
from frontend.search.suggest.completion import complete
from frontend.search.suggest.correction import Read
from frontend.search.suggest.lexicon import familiarity

_QUESTION = "how is qqqq"


def use_everything(searcher: Searcher, read: Read) -> None:
    for of_images in (False, True):
        matcher = searcher.matcher(of_images, NO_DEADLINE)
        vocabulary = matcher.reader.corpus.vocabulary
        word = vocabulary.word(vocabulary.words.size // 2).folded[:100] if vocabulary.words.size else ""
        fields = f'"{word}" OR intitle:{word}* OR -"{word} {word}"'
        for typed in (fields, "-qqqq -site:a.test -filetype:q", "qqqq q"):
            request = Request(read(typed, False), of_images, 0, 1, explain=True, snippets=True)
            searcher.answer(request, searcher.match(request, NO_DEADLINE))
        matcher.documents(Prefix(word, "inurl"), first_few(matcher.reader.live, 1))  # sure to scan some text
        matcher.occurs(word, matcher.reader.live)
        complete(matcher, searcher.ranker(of_images), "qqqq q", "", 1, read)
        searcher.corrector(of_images, read, NO_DEADLINE).correct("qqqq", ["qqqq"])
        familiarity(word, vocabulary.languages)
    question = Request(replace(read(_QUESTION, False), question=_QUESTION), False, 0, 1, snippets=True)
    searcher.answer(question, searcher.match(question, NO_DEADLINE))
    _ = searcher.overview, searcher.reader.collapser.pages_with_others, searcher.reader.index.records
