import json
import os
import pty
import re
import select
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import found, orbweb
from tests.scrapy_project.crawling import ORBWEB

HOSTILE = "cat \x1b]0;owned\x07 \x9b2J \u202e \r"


@pytest.fixture
def pets(publish):
    texts = {"both": "cat dog", "cat": "cat cat --dry-run", "fish": "cat fish", "dog": "dog kennel"}
    picture = {"url": "http://a.test/tabby.png", "alt": "A kitten"}
    publish(
        [
            {"url": f"http://a.test/{name}", "title": name.title(), "text": text, "images": [picture]}
            for name, text in texts.items()
        ]
    )


def test_hits_are_numbered_across_pages(pets):
    assert orbweb("search kennel") == "1. Dog\n   http://a.test/dog\n   dog kennel\n\n1 page.\n"
    assert re.fullmatch(
        r"3\. .*\n\n3 to 3 of 3 pages\.\n", orbweb("search cat --limit 2 --page 2"), re.DOTALL
    )
    assert orbweb("search cat --page 9") == "That is past the last of 3 pages.\n"


def test_a_hyphen_excludes_and_two_make_an_option(pets):
    assert "1 page." in orbweb("search cat -dog -fish")
    assert "2 pages." in orbweb("search -dog")
    assert "http://a.test/cat" in orbweb("search -- --dry-run")
    assert "put -- before it" in orbweb("search cat --limt 3", status=2)


def test_no_hits_is_success_with_advice(pets):
    assert orbweb("search kennnel --no-spell") == "No pages match.\nDid you mean: kennel\n"
    assert "Add --any for 2 pages" in orbweb("search kennel fish --match all")
    assert sorted(found("kennel fish", "--any")) == ["http://a.test/dog", "http://a.test/fish"]


def test_images_and_explanations(pets):
    assert re.match(
        r"1\. A kitten\n   http://a.test/tabby.png\n   on \S+ and 3 other pages\n",
        orbweb("search --images tabby"),
    )
    total, *parts = map(float, re.findall(r"\d+\.\d{3}", orbweb("search kennel --explain")))
    assert total == pytest.approx(sum(parts), abs=0.01)
    assert total == pytest.approx(
        json.loads(orbweb("search kennel --json"))["results"][0]["score"], abs=0.001
    )


def test_a_query_past_the_limit_is_bad_usage(pets):
    assert "the limit is 2,048" in orbweb(f"search {'a' * 3000}", status=2)


def test_lookup_reads_a_pipe_until_minus_one(pets):
    typed = f"\ufeffcat (dog fish)\r\n\n(fish dog) cat\n{'a' * 3000}\nzebra\n-1\ndog\n"
    orbweb("lookup", input="cat -dog")  # says so if it has to compile
    printed = re.sub(r"\d+\.\d{4}", "SCORE", orbweb("lookup", input=typed.encode(), both=True)).splitlines()
    assert [line[:23] for line in printed if line] == [
        *("Not found in cache", "http://a.test/cat SCORE", "1 page."),
        *("Found in cache", "http://a.test/cat SCORE", "1 page."),
        *("Error: The query has 3,", "Not found in cache", "No pages match."),
    ]


def on_terminal(arguments, *exchanges):
    """Runs a command on a real terminal, typing each text once its prompt has been printed."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"XDG_STATE_HOME": str(Path.cwd()), "TERM": "dumb"}
    with subprocess.Popen(
        [*ORBWEB, *arguments], stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as process:
        printed, waiting = b"", list(exchanges)
        while (ready := select.select([ours], [], [], 0.05)[0]) or process.poll() is None:
            printed += os.read(ours, 1 << 16) if ready else b""
            if waiting and printed.count(b"lookup> ") > len(exchanges) - len(waiting):
                os.write(ours, waiting.pop(0))
    os.close(ours), os.close(theirs)
    assert process.returncode == 0
    return printed.decode()


def test_lookup_edits_lines_and_remembers_them_between_runs(pets):
    go_to_start, up, end_of_input = b"\x01", b"\x10", b"\x04"
    assert "a.test/dog" in on_terminal(["lookup"], b"ennel" + go_to_start + b"k\n", b"-1\n")
    assert "a.test/dog" in on_terminal(["lookup"], up + b"\n", end_of_input)


def test_crawled_text_cannot_control_the_terminal(publish):
    image = {"url": f"http://a.test/{HOSTILE}.png", "alt": HOSTILE}
    publish([{"url": f"http://a.test/{HOSTILE}", "title": HOSTILE, "text": HOSTILE, "images": [image]}])
    lines = ["search cat", "search cat --images", "export pages --csv", "block a.test --dry-run", "status"]
    printed = "".join(map(orbweb, lines)) + orbweb("lookup", input="cat") + on_terminal(["export", "pages"])
    assert printed.count("owned") >= 10
    assert not re.search("[\x1b\x07\x9b\u202e]|\r(?!\n)", printed)


@pytest.mark.parametrize("line", ["lookup <&-", "export pages >&-"])
def test_a_closed_stream_is_an_empty_one(school, line):
    command = ["sh", "-c", f'"$0" -m frontend.cli {line}', sys.executable]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stdout) == (0, ""), ended.stderr


def test_a_blocked_word_is_masked_in_printed_addresses(publish):
    url, image = "http://a.test/the%20turnip", "http://a.test/turnip-leaf.png"
    publish([{"url": url, "text": "leaf", "images": [{"url": image}]}], words="turnip")
    shown = "http://a.test/the ***"
    assert orbweb("search leaf").startswith(f"1. {shown}\n   {shown}\n")
    assert orbweb("search leaf --images").startswith(
        f"1. {shown}\n   http://a.test/***-leaf.png\n   on {shown}\n"
    )
    assert found("leaf") == [url]
