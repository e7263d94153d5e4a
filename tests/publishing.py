import msgspec

from index_builder.build import build_index
from index_builder.collection import Collection
from index_builder.rules import Blacklists


def publish_pages(folder, pages, urls="", words=""):
    """Publish pages in `folder/output`, with the blacklists in `folder/blacklists`."""
    lists, source = folder / "blacklists", folder / "source.jsonl"
    lists.mkdir(parents=True, exist_ok=True)
    (lists / "urls.txt").write_text(urls, "utf-8")
    (lists / "words.txt").write_text(words, "utf-8")
    source.write_bytes(msgspec.json.Encoder().encode_lines(pages))
    collection = Collection(folder / "output")
    with collection.lock():
        draft = collection.draft()
        summary = build_index([source], draft, Blacklists.load(lists))
        collection.remember_blacklists(lists)
        collection.publish(draft, pages=summary.pages, replaces=False)
    return folder / "output"
