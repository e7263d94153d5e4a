"""Vectors as users get them, from the real model."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from benchmarks.harness.dask_cluster import DaskCluster
from frontend.operations import embed as operation
from index_builder.collection import Collection
from index_builder.collection.manifest import INDEX
from index_builder.collection.watcher import GenerationWatcher
from index_builder.errors import DamagedIndexError
from index_builder.format.index import Index
from index_builder.meaning.model_files import find_model
from index_builder.meaning.reader import VectorIndex
from index_builder.meaning.settings import SWITCH, MeaningSettings
from index_builder.meaning.vector_file import VECTORS, WEIGHTS, read_vectors
from index_builder.meaning.vector_log import VectorLog, key_of
from tests.commands import found, orbweb, write_records
from tests.site import Site, page

pytestmark = pytest.mark.usefixtures("model")

ABSENCE = {
    "url": "http://school.test/absence",
    "title": "Attendance",
    "text": "Holidays\nLeave is rarely granted.\nIllness\nIf your son is unwell, telephone the office.",
    "headings": [{"text": "Holidays", "level": 2, "line": 0}, {"text": "Illness", "level": 2, "line": 2}],
}
CANTEEN = {"url": "http://school.test/canteen", "title": "Canteen", "text": "Hot meals with turnip at noon."}
GERMAN = {"url": "http://school.test/de", "text": "Das Kind ist krank und kommt nicht in die Schule."}
BUSES = [
    {"url": f"http://school.test/{n}", "title": f"Bus {n}", "text": f"It has {n} stops."} for n in range(90)
]


def index(*records, options=""):
    return orbweb(f"index {write_records(Path('pages.jsonl'), *records)} {options}", both=True)


def opened(output="output"):
    return VectorIndex.open(Collection(output).current())


def embedded_urls(output="output"):
    return Index(Collection(output).current() / INDEX).addresses.urls.take(opened(output).pages)


def command(*arguments, **environment):
    program = [sys.executable, "-m", "frontend.cli", *arguments]
    done = subprocess.run(program, env=os.environ | environment, capture_output=True, text=True, check=True)
    return done.stdout + done.stderr


def test_a_copy_of_a_collection_has_its_vectors_and_its_model():
    assert "Words alone find the 1 page" in index(CANTEEN | {"text": "Sick child"}, ABSENCE, CANTEEN, GERMAN)
    shutil.copytree("output", "copy", symlinks=True)
    shutil.rmtree("output")
    vectors = opened("copy")
    assert vectors.model.weights.is_relative_to(Path("copy").absolute())
    every_page = np.ones(3, bool)
    nearest = vectors.nearest(vectors.model.embed_query("my child is sick \ud800"), 9, every_page, every_page)
    assert embedded_urls("copy") == [ABSENCE["url"], CANTEEN["url"]]
    assert nearest.similarity[0] > nearest.similarity[1]


def test_only_changed_passages_are_read_again_and_a_rollback_has_its_own_vectors():
    assert "5 passages, 5 newly read" in index(ABSENCE, CANTEEN)
    assert "5 passages, 0 newly read" in orbweb("index")
    assert "2 passages, 1 newly read" in index(CANTEEN | {"text": "Cold meals."})
    orbweb("rollback")
    assert embedded_urls() == [ABSENCE["url"], CANTEEN["url"]]


def test_an_interrupted_run_goes_on_and_a_server_sees_the_vectors_arrive(monkeypatch):
    def interrupt(done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr("index_builder.collection.watcher.CHECK_SECONDS", 0)
    for _ in range(5):  # more than the generations that are kept
        index(*BUSES, options="--no-meaning") if not Path("output").exists() else orbweb("index")
        with pytest.raises(KeyboardInterrupt):
            operation.embed(Collection(), MeaningSettings(), progress=interrupt)
    (log,) = Path("output/current").glob("*.partial")
    for other in Collection().others():
        shutil.rmtree(other)
    log.write_bytes(b"damage" + log.read_bytes()[6:-1])
    watcher = GenerationWatcher(Collection(), VectorIndex.open)
    assert watcher.current() is None
    assert operation.embed(Collection(), MeaningSettings()).new_passages == 180 - 5 * 16 + 2
    assert len(watcher.current().pages) == 90
    assert not log.exists()
    index(*BUSES, options="--output fresh")
    assert Path("fresh/current", VECTORS).read_bytes() == Path("output/current", VECTORS).read_bytes()


@pytest.mark.parametrize("name", [VECTORS, WEIGHTS])
def test_damage_costs_only_the_meaning_until_the_next_index(name):
    index(CANTEEN)
    Path("output/current", name).write_bytes(b"damage")
    with pytest.raises(DamagedIndexError):
        opened()
    assert f"{name} has been cut. Run `orbweb index`" in orbweb("verify", status=1)
    assert found("meals") == [CANTEEN["url"]]
    orbweb("index")
    assert embedded_urls() == [CANTEEN["url"]]
    orbweb("rollback")


def test_nothing_blocked_has_a_vector_after_index_and_prune():
    def keys():
        return {key for each in Collection().generations() for key in read_vectors(each)[1]["keys"].tolist()}

    index(ABSENCE, CANTEEN)
    blocked = key_of("Canteen. Hot meals with turnip at noon.")
    assert blocked in keys()
    Path("blacklists").mkdir()
    Path("blacklists/words.txt").write_text("turnip\n")
    Path("blacklists/urls.txt").write_text("school.test/absence\n")
    orbweb("index")
    orbweb("prune")
    assert keys() == {key_of("Canteen"), key_of("Canteen. Hot meals with *** at noon.")}


def test_flags_the_environment_the_settings_and_the_size_decide(monkeypatch):
    def has_vectors(options=""):
        orbweb(f"index {options}")
        return opened() is not None

    Path("orbweb.toml").write_text("[meaning]\nmax_pages = 1\n")
    assert "on by default up to 1 page" in index(ABSENCE, CANTEEN)
    assert [has_vectors(flag) for flag in ("", "--meaning", "", "--no-meaning", "")] == [0, 1, 1, 0, 0]
    Path("orbweb.toml").write_text("[meaning]\nenabled = true\n")
    monkeypatch.setenv(SWITCH, " Off")
    assert not has_vectors()
    monkeypatch.setenv(SWITCH, "perhaps")
    assert "must be on or off" in orbweb("index", status=2)
    monkeypatch.delenv(SWITCH)
    assert has_vectors()
    assert "neither a folder nor a name" in orbweb("index --model ./missing", status=2)


def test_a_model_in_a_folder_is_described_by_its_own_files(model):
    Path("mine/1_Pooling").mkdir(parents=True)
    assert "needs tokenizer.json" in index(CANTEEN, options="--model mine")
    Path("mine/tokenizer.json").symlink_to(model.tokenizer)
    Path("mine/model.onnx").write_text("not a model")
    assert "cannot be run" in index(CANTEEN)
    shutil.copyfile(model.weights, "mine/model.onnx")
    Path("mine/README.md").write_text("---\nlanguage:\n- de\n- no\n- multilingual\n---\n")
    Path("mine/1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    Path("mine/config_sentence_transformers.json").write_text(json.dumps({"prompts": {"query": "Frage: "}}))
    assert "No page is in a language that the model" in index(CANTEEN)
    index(CANTEEN, GERMAN)
    mine = opened()
    assert (embedded_urls(), mine.model.card.languages) == ([GERMAN["url"]], ["de", "no"])
    assert (mine.model.embed_query("Kind") != model.embed_query("Frage: Kind")).any()
    same = find_model(MeaningSettings(model=mine.model.card.name, pooling="mean"), [], print)
    assert (same.embed_query("Kind") == model.embed_query("Frage: Kind")).all()


def test_without_a_network_one_line_says_so_unless_the_collection_has_the_model():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        offline = {"HF_ENDPOINT": hub, "HF_HUB_CACHE": "empty"}
        lines = command("index", write_records(Path("pages.jsonl"), CANTEEN), **offline).splitlines()
        assert lines[1:] == [
            "Search works by words alone. "
            f"The model Xenova/all-MiniLM-L6-v2 was not downloaded: {hub} cannot be reached."
        ]
        orbweb("index")
        assert "Indexed the meaning of 1 page" in command("index", **offline)


def test_a_waiting_crawl_is_embedded_meanwhile(model, monkeypatch):
    monkeypatch.setattr(operation, "FOLLOW_AFTER_SECONDS", 0)
    monkeypatch.setattr(os, "setpriority", lambda *_: None)  # or a busy machine would never run it
    Path("output").mkdir()
    draft = Collection().draft()
    (draft / "pages.jsonl").write_text(json.dumps(ABSENCE) + '\n{"url": "half writ')
    with operation.embedding_draft(Collection(), MeaningSettings()):
        deadline = time.monotonic() + 300
        while not any(log.stat().st_size for log in draft.glob("*.partial")) and time.monotonic() < deadline:
            time.sleep(0.05)
    assert key_of("Attendance. Holidays Leave is rarely granted.") in VectorLog(draft, model).read()[0]


def test_a_refresh_that_changes_nothing_does_not_take_over_damaged_vectors():
    with Site({"/": page("Home", text="Welcome")}) as site:
        command("crawl", site.url)
        whole = Path("output/current", VECTORS).read_bytes()
        Path("output/current", VECTORS).write_bytes(whole[:-50] + bytes(50))
        command("crawl")
    assert Path("output/current", VECTORS).read_bytes() == whole


def test_a_cluster_makes_the_same_vectors(tmp_path):
    pytest.importorskip("distributed")
    index(*BUSES)
    with DaskCluster(tmp_path / "cluster") as cluster:
        cluster.add_worker()
        assert "180 newly read" in command(
            "index", "pages.jsonl", "--output=far", "--cluster", cluster.address
        )
    assert Path("far/current", VECTORS).read_bytes() == Path("output/current", VECTORS).read_bytes()
