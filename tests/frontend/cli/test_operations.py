"""The functions behind the commands, as a web page would call them."""

import subprocess
import sys

import msgspec

from frontend import SearchEngine
from frontend.operations import block, maintenance, rebuild, status, why
from index_builder.collection import Collection
from index_builder.collection.journal import (
    OUTCOME_PHRASES,
    REASON_PHRASES,
    LeftOut,
    Outcome,
    Reason,
    Visit,
    encode_visit,
)
from tests.commands import orbweb, write_records


def test_they_return_data_and_print_nothing(school, capsys):
    collection, engine = Collection(), SearchEngine.open()
    answers = [
        why.why(engine, f"{school}old"),
        why.why(engine, f"{school}gone"),
        status.status(collection, engine),
    ]
    answers += [block.block(collection, f"{school}dogs/"), rebuild.rebuild(collection, [])]
    answers += [maintenance.verify(collection), maintenance.prune(collection)]
    led, gone, summary, blocked, rebuilt, verified, pruned = msgspec.to_builtins(answers, enc_hook=str)
    assert (led["page"]["url"], gone["linked_from"], summary["overview"]["pages"]) == (
        f"{school}dogs/",
        school,
        5,
    )
    assert (blocked["pages"], rebuilt["not_purged"]) == ([f"{school}dogs/"], {"1": 1})
    assert ([check["damage"] for check in verified], len(pruned["deleted"])) == ([[], []], 1)
    assert capsys.readouterr().out == ""


def test_they_load_neither_click_nor_the_crawler():
    script = """
import importlib, pkgutil, sys
from frontend import operations
for module in pkgutil.iter_modules(operations.__path__, "frontend.operations."):
    importlib.import_module(module.name)
assert not {"click", "scrapy", "scrapy_project"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_why_and_status_explain_every_outcome_and_reason(tmp_path):
    orbweb(f"index {write_records(tmp_path / 'in.jsonl', {'url': 'http://a.test/', 'text': 'cat'})}")
    outcomes = set(Outcome) - {Outcome.STORED, Outcome.DUPLICATE}
    links = [LeftOut(f"http://a.test/link/{reason}", reason, "its detail") for reason in Reason]
    visits = [Visit(position=1, url="http://a.test/", outcome=Outcome.STORED, left_out=links)]
    visits += [
        Visit(position=2, url=f"http://a.test/{it}", outcome=it, detail="its detail") for it in outcomes
    ]
    (Collection().current() / "journal").write_bytes(b"".join(map(encode_visit, visits)))
    summary = orbweb("status --all")
    for outcome in outcomes:
        assert f"{OUTCOME_PHRASES[outcome]}: its detail" in orbweb(f"why a.test/{outcome}")
        assert f"1 {outcome.replace('_', ' ')}" in summary
    for reason in Reason:
        assert f"({REASON_PHRASES[reason]}): its detail" in orbweb(f"why a.test/link/{reason}")
        assert REASON_PHRASES[reason] in summary
