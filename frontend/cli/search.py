"""`orbweb search`: one query."""

from collections.abc import Iterator
from functools import partial
from typing import Literal
from urllib.parse import unquote

import click

from frontend.cli.opening import open_engine
from frontend.cli.options import QueryCommand, pass_collection
from frontend.cli.terminal import print_json, printable, say
from frontend.search.query.periods import written_day
from frontend.search.results import Hit, ImageHit, PageHit, Results, Span
from index_builder.collection import Collection
from index_builder.rules import WordRules
from index_builder.wording import counted

_ALTERNATES = 3

MATCH_OPTION = click.option(
    "--match",
    type=click.Choice(["auto", "all", "any"]),
    help="Go by words and meaning, or require all or any of the words.  [default: auto]",
)


@click.command(cls=QueryCommand)
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("--images", is_flag=True, help="Search images instead of pages.")
@click.option("--limit", type=click.IntRange(1), default=10, metavar="N", help="Hits to show.  [default: 10]")
@click.option("--page", type=click.IntRange(1), default=1, metavar="N", help="Show the Nth page of hits.")
@MATCH_OPTION
@click.option("--any", "any_word", is_flag=True, help="The same as --match any.")
@click.option(
    "--spell/--no-spell", default=True, help="Correct an evident slip, under --match auto.  [default: on]"
)
@click.option(
    "--sort",
    type=click.Choice(["relevance", "date", "oldest"]),
    default="relevance",
    help="The order of the hits; date is newest first.  [default: relevance]",
)
@click.option("--lang", metavar="TAG", help="The language in which to show translated pages, such as de.")
@click.option("--explain", is_flag=True, help="Show what each signal added to each score.")
@click.option("--json", "as_json", is_flag=True, help="Print what /api/search returns; --match is then all.")
@pass_collection
def search(
    collection: Collection,
    words: tuple[str, ...],
    images: bool,
    limit: int,
    page: int,
    match: str | None,
    any_word: bool,
    spell: bool,
    sort: str,
    lang: str | None,
    explain: bool,
    as_json: bool,
) -> None:
    """Answer one query, such as: '"black cat" OR kitten -dog site:example.edu'."""
    engine = open_engine(collection)
    query = printable(" ".join(words))
    kind: Literal["images", "web"] = "images" if images else "web"
    match = match or ("any" if any_word else "all" if as_json else "auto")
    results = engine.search(
        query,
        type=kind,
        page=page,
        limit=limit,
        match=match,
        spell=spell,
        sort=sort,
        lang=lang,
        explain=explain,
    )
    if as_json:
        print_json([results])
        return
    first = (page - 1) * limit + 1
    if results.corrected:
        say(f"Showing results for {results.corrected}. Add --no-spell to search for {results.query}.", "")
    related = next((hit for hit in results.results if isinstance(hit, PageHit) and hit.related), None)
    for rank, hit in enumerate(results.results, first):
        if hit is related:
            say("Related pages", "")
        click.echo("\n".join(_hit_lines(rank, hit, engine.blacklists.words)) + "\n")
    noun = "image" if images else "page"
    say(_count_line(results, first, noun), *advice(results))
    if results.total_all:
        say(f"Add --match all for the {counted(results.total_all, noun)} with every word.")
    if not results.total and (some := engine.search(query, type=kind, match="any", snippets=False).total):
        say(f"Add --any for {counted(some, noun)} with some of the words.")


def advice(results: Results) -> list[str]:
    return results.notices + [f"Did you mean: {results.suggestion}"] * bool(results.suggestion)


def explained(signals: dict[str, float]) -> str:
    parts = [f"{signal} {value:.3f}" for signal, value in signals.items() if value]
    return f"score {sum(signals.values()):.3f} = {' + '.join(parts) or 0}"


def masked_url(url: str, blocked: WordRules) -> str:
    """The URL as it is, unless it has a blocked word."""
    return printable(blocked.mask(unquote(url)) if blocked.spans(unquote(url)) else url)


def _count_line(results: Results, first: int, noun: str) -> str:
    if not results.total:
        return f"No {noun}s match."
    if not results.results:
        return f"That is past the last of {counted(results.total, noun)}."
    if len(results.results) == results.total:
        return f"{counted(results.total, noun)}."
    return f"{first:,} to {first + len(results.results) - 1:,} of {counted(results.total, noun)}."


def _hit_lines(rank: int, hit: Hit, blocked: WordRules) -> Iterator[str]:
    address = partial(masked_url, blocked=blocked)
    assert isinstance(hit, PageHit | ImageHit)
    indent = " " * len(f"{rank}. ")
    if isinstance(hit, PageHit):
        yield f"{rank}. " + click.style(printable(hit.title or hit.display_url), bold=True)
        yield indent + click.style(address(hit.section_url or hit.url), fg="green")
        day = click.style(written_day(hit.date), dim=True) if hit.date else ""
        if day or hit.snippet:
            snippet = "".join(_highlighted(printable(hit.snippet), hit.highlights))
            yield indent + " · ".join(filter(None, [day, snippet]))
        if hit.missing:
            yield indent + click.style(printable(f"Missing: {', '.join(hit.missing)}"), dim=True)
        for section in hit.sections:
            yield f"{indent}> {printable(section.title)}  {click.style(address(section.url), fg='green')}"
        for other in hit.alternates[:_ALTERNATES]:
            yield f"{indent}Also at {click.style(address(other.url), fg='green')}"
        if hit.alternates[_ALTERNATES:]:
            yield f"{indent}and at more addresses, which --json lists"
    else:
        yield f"{rank}. " + click.style(printable(hit.alt or hit.title or hit.display_url), bold=True)
        yield indent + click.style(address(hit.image_url), fg="green")
        others = f" and {counted(hit.page_count - 1, 'other page')}" * (hit.page_count > 1)
        yield f"{indent}on {address(hit.url)}{others}"
    if hit.explanation is not None:
        yield indent + click.style(explained(hit.explanation), dim=True)


def _highlighted(text: str, spans: list[Span]) -> Iterator[str]:
    done = 0
    for start, end in spans:
        yield text[done:start] + click.style(text[start:end], bold=True)
        done = end
    yield text[done:]
