"""Asks on the terminal for the seed, X and Y of the classic crawl."""

import sys
from collections.abc import Mapping

from index_builder.config import read_section
from index_builder.errors import UsageError
from scrapy_project.options import CLASSIC, CrawlTable, is_option, parse_arguments, parse_value
from scrapy_project.run.seeds import parse_seeds

_QUESTIONS = {
    "seed": "Seed URL: ",
    "X": f"X, the most URLs that the pool holds (0 for no limit) [{CLASSIC.X}]: ",
    "Y": f"Y, how many URLs to process (0 for no limit) [{CLASSIC.Y}]: ",
}


def ask_for_missing(given: Mapping[str, str]) -> dict[str, str]:
    arguments = parse_arguments({name: value for name, value in given.items() if is_option(name)})
    if arguments.whole or arguments.add or arguments.is_partial:
        return {}
    table, answers = read_section("crawl", CrawlTable), dict[str, str]()
    for name, question in _QUESTIONS.items():
        while name not in answers and getattr(arguments, name) is None and getattr(table, name) is None:
            print(question, end="", file=sys.stderr, flush=True)
            if not (line := sys.stdin.readline()):
                raise UsageError(f"No {name} was given.")
            answer = line.strip() or str(getattr(CLASSIC, name, ""))
            try:
                parse_seeds(answer, arguments.public_url) if name == "seed" else parse_value(name, answer)
                answers[name] = answer
            except UsageError as error:
                print(error, file=sys.stderr)
    return answers
