"""`orbweb inspect`: a word's entry in the inverted index."""

import click

from frontend.cli.opening import open_engine
from frontend.cli.options import pass_collection
from frontend.cli.search import masked_url
from frontend.cli.terminal import print_json, printable, say
from index_builder.collection import Collection
from index_builder.wording import counted, listed, short_path


@click.command()
@click.argument("word")
@click.option(
    "--limit", type=click.IntRange(0), default=10, metavar="N", help="Postings to show.  [default: 10]"
)
@click.option("--json", "as_json", is_flag=True, help="Print each term as a line of JSON.")
@pass_collection
def inspect(collection: Collection, word: str, limit: int, as_json: bool) -> None:
    """Show a word's stem, its number in the dictionary, and its posting list.

    A posting is a page that has the term, with the score from 0 to 255 that the term has there.
    """
    engine, word = open_engine(collection), printable(word).strip()
    terms, blocked = engine.inspect(word, limit), engine.blacklists.words
    if as_json:
        print_json(terms)
        return
    if not terms:
        rule = blocked.match(word)
        say(f"It is blocked by {short_path(str(rule))}" if rule else f"No page has {word}.")
    for number, term in enumerate(terms):
        say(
            *[""] * bool(number),
            f"Stem       {term.stem} ({term.language})",
            f"Number     {term.number:,} in the dictionary",
            f"Spellings  {listed(term.spellings, 10)}",
            f"Postings   {counted(term.document_frequency, 'page')}",
        )
        if term.postings:
            say("", "   Page  Score  URL")
        for posting in term.postings:
            say(
                f"{posting.page:>7,}  {posting.score:>5}  {masked_url(posting.url, blocked)}  {posting.title}".rstrip()
            )
        if term.postings and (more := term.document_frequency - len(term.postings)):
            say(f"  and {more:,} more (--limit shows them)")
