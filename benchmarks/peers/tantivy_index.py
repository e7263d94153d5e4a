"""Tantivy, with positions, English stemming and stored text. As a script, it builds: RECORDS FOLDER."""

import re
import sys
from pathlib import Path

import msgspec
import tantivy

_FIELDS = ["title", "text"]
_HEAP_BYTES = 1_500_000_000  # room to write few segments, which spares merging and makes queries faster


class _Record(msgspec.Struct, gc=False):
    url: str
    text: str
    title: str = ""


def build(records: Path, folder: Path) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("url", stored=True, tokenizer_name="raw", index_option="basic")
    for field in _FIELDS:
        schema.add_text_field(field, stored=True, tokenizer_name="en_stem", index_option="position")
    folder.mkdir(parents=True)
    writer = tantivy.Index(schema.build(), str(folder)).writer(_HEAP_BYTES, num_threads=1)
    with records.open("rb") as lines:
        for record in map(msgspec.json.Decoder(_Record).decode, lines):
            document = tantivy.Document()
            document.add_text("url", record.url)
            document.add_text("title", record.title)
            document.add_text("text", record.text)
            writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


class Tantivy:
    """Queries are in Tantivy's syntax, with AND between words, except for `rank`."""

    def __init__(self, folder: Path) -> None:
        self._index = tantivy.Index.open(str(folder))
        self._schema = self._index.schema
        self._searcher = self._index.searcher()

    def count_and_rank(self, query: str) -> int:
        """Find the top 10 and give the total. It is spared looking up their URLs."""
        return int(self._searcher.search(self._parse(query), 10, count=True).count)  # type: ignore[attr-defined]

    def search(self, query: str) -> dict[str, object]:
        """The top 10 with snippets, and the total."""
        parsed = self._parse(query)
        found = self._searcher.search(parsed, 10, count=True)
        snippets = tantivy.SnippetGenerator.create(self._searcher, parsed, self._schema, "text")
        results = []
        for score, address in found.hits:
            document = self._searcher.doc(address)
            snippet = snippets.snippet_from_doc(document)
            results.append(
                {
                    "url": document.get_first("url"),
                    "title": document.get_first("title"),
                    "snippet": snippet.fragment(),
                    "highlights": [(span.start, span.end) for span in snippet.highlighted()],
                    "score": score,
                }
            )
        return {"query": query, "total": found.count, "results": results}  # type: ignore[attr-defined]

    def rank(self, text: str, *, match_all: bool = True, limit: int = 10) -> list[str]:
        """The URLs of the best pages for plain words."""
        words = " ".join(
            f'"{word}"'
            for word in text.replace('"', " ").replace("\\", " ").split()
            if re.search(r"\w", word)
        )
        parsed, _ = self._index.parse_query_lenient(
            words, _FIELDS, {"title": 2.0}, conjunction_by_default=match_all
        )
        return [
            self._searcher.doc(address)["url"][0] for _, address in self._searcher.search(parsed, limit).hits
        ]

    def _parse(self, query: str) -> tantivy.Query:
        return self._index.parse_query(query, _FIELDS, conjunction_by_default=True)


if __name__ == "__main__":
    build(Path(sys.argv[1]), Path(sys.argv[2]))
