"""What a search returns. Encoded as JSON, `Results` is the answer of `/api/search`."""

import msgspec

Span = tuple[int, int]  # start and end, in code points


class Hit(msgspec.Struct, omit_defaults=True, gc=False):
    """All that `snippets=False` gives."""

    url: str
    score: float


class Section(msgspec.Struct, gc=False):
    """A part of a page that answers the query by itself."""

    url: str
    title: str  # its heading, or such as "Page 3" in a PDF


class OtherAddress(msgspec.Struct, gc=False):
    """Another address of a hit: a copy, a version or a translation."""

    url: str
    display_url: str
    lang: str
    version: str  # its folder, such as "v2"; empty if it has none
    label: str  # what sets it apart from the hit, such as "v1, de"; else the end of its address


class PageHit(Hit, gc=False):
    title: str
    description: str
    snippet: str
    highlights: list[Span]
    pagerank: float
    display_url: str  # the address to show: decoded, with blocked words masked
    filetype: str
    date: str | None  # the day that the page states, in ISO 8601
    section_url: str | None = None
    section: str | None = None  # the heading that `section_url` leads to
    sections: list[Section] = []  # two or more, best first, or none
    alternates: list[OtherAddress] = []
    missing: list[str] = []  # under `match=auto`, the query's words that it lacks
    related: bool = False  # it follows the pages that have every word, under a heading of its own
    recommended: bool = False  # the administrator has pinned it to the query
    explanation: dict[str, float] | None = None  # what each signal added; they sum to `score`


class ImageHit(Hit, gc=False):
    """One image. `url` and `title` are those of its best page."""

    image_url: str
    alt: str
    title: str
    display_url: str
    pages: list[str]  # the pages on which it matches, best first, up to 1,000
    page_count: int
    explanation: dict[str, float] | None = None


class Results(msgspec.Struct, gc=False):
    query: str
    total: int
    page: int
    cached: bool
    took_ms: float
    suggestion: str | None
    notices: list[str]
    results: list[Hit]
    corrected: str | None = None  # the query that was searched in place of the typed one
    total_all: int | None = None  # if `match=auto` lists pages that lack words: how many have every word


class Facets(msgspec.Struct):
    """How many of a query's hits each host, file type and folder has, most first."""

    sites: dict[str, int]
    filetypes: dict[str, int]
    folders: dict[str, int] = {}  # named as `site:` takes them


class IndexedPage(msgspec.Struct):
    url: str
    display_url: str
    title: str
    pagerank: float


class Overview(msgspec.Struct):
    """What the collection holds, less what the blacklists keep out."""

    pages: int
    images: int
    keywords: int
    index_bytes: int
    built_at: float  # seconds since the epoch
    sites: dict[str, int]
    filetypes: dict[str, int]
    depths: dict[int, int]
    top_pages: list[IndexedPage]


class PageFacts(IndexedPage):
    """An indexed page, for the administrator. `url` is the copy that results show."""

    copies: list[str]  # its other URLs
    top_words: list[tuple[str, int]]


class Standing(msgspec.Struct):
    """Where one page stands in one query's results."""

    rank: int | None  # from 1; None if it is no hit
    total: int
    unmet: list[str]  # the parts of the query that the page fails, such as `cat` or `-dog`
    score: float
    explanation: dict[str, float]
    is_too_far: bool = (
        False  # `match=auto` would have listed it without those words, if it were nearer to the query
    )


class WordUse(msgspec.Struct, gc=False):
    url: str
    title: str
    count: int


class WordEntry(msgspec.Struct, gc=False):
    word: str
    pages: list[WordUse]


class Posting(msgspec.Struct, gc=False):
    """One page in a term's posting list."""

    page: int  # its number in the index
    url: str
    display_url: str
    title: str
    score: int  # what the build found the term to be worth in this page, from 0 to 255


class TermInfo(msgspec.Struct):
    """A term of the inverted index: one stem in one language."""

    stem: str
    language: str
    number: int  # its place in the sorted dictionary
    spellings: list[str]
    document_frequency: int
    postings: list[Posting]  # the first few, in order of page number
