"""Search by meaning, with the real model. It is downloaded once, into a folder that git ignores."""

import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from engineer_brain.operations.notes.recall import IndexingStats, recall
from engineer_brain.operations.run import begin
from engineer_brain.search import embedder
from tests.sandbox import MACHINE_ENV, PROJECT
from tests.setup.machine import index_env

MODELS = PROJECT / ".pytest_cache/models"


@pytest.fixture(scope="module")
def model():
    code = "from engineer_brain.search.embedder import load_embedder; load_embedder()"
    env = index_env(**{embedder.FOLDER_VARIABLE: str(MODELS)})
    if not (MODELS / embedder.MODEL / "onnx/model.onnx").exists():
        done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True, timeout=400)
        if done.returncode:
            reason = f"Search by meaning is NOT TESTED: {done.stderr.strip().splitlines()[-1]}"
            assert not MACHINE_ENV.get("CI"), reason
            warnings.warn(reason, stacklevel=1)
            pytest.skip(reason)


@pytest.fixture
def notebook(memory, monkeypatch):
    monkeypatch.delenv(embedder.SWITCH_VARIABLE)
    memory.write("db.md", "# Outage\n\nThe database crashed when the disk filled up.\n", kind="learning")
    memory.write("leave.md", "# Holiday\n\nI am away on vacation in July.\n")
    memory.write("code.md", "# Codes\n\nE4711 comes from the gateway.\n")
    return memory


@pytest.fixture
def hybrid(model, notebook, monkeypatch):
    monkeypatch.setenv(embedder.FOLDER_VARIABLE, str(MODELS))
    return notebook


def test_meaning_finds_what_shares_no_word(box, hybrid):
    found = box.json("recall", "postgres failure, out of storage", "--offline")
    assert (found["mode"], [result["title"] for result in found["results"]]) == ("hybrid", ["Outage"])
    assert hybrid.titles("E4711") == ["Codes"]
    assert hybrid.titles("medieval lute tuning") == []
    assert hybrid.titles("is a slipped disk in the spine painful for horses") == []
    box.configure("semantic = false")
    found = hybrid.recall("postgres failure, out of storage")
    assert (found.mode, found.results, found.warnings) == ("keyword", [], [])


@pytest.mark.parametrize("narrowing", ["-disk", "kind:note", '"storage limit"'])
def test_filters_bind_meaning_too(hybrid, narrowing):
    assert "Outage" not in hybrid.titles(f"postgres failure, out of storage {narrowing}")


def test_the_end_of_a_long_note_is_found_and_shown(hybrid):
    filler = "The quarterly figures were reviewed and the slides were updated.\n\n" * 43
    home = (
        "My puppy chewed a shoe and barked all night. In the park he pulled on the leash, jumped at strangers and "
        "would not come when called. The trainer says that he is bored, and needs longer walks and firmer rules "
        "before he starts to bite."
    )
    hybrid.write("long.md", f"# Journal\n\n{filler}## Home\n\n{home}")
    [result, *_] = hybrid.recall("dog misbehaving").results
    assert result.title == "Journal"
    assert "puppy" in result.snippet


def test_no_text_is_embedded_twice(hybrid):
    for number in range(60):
        hybrid.write(f"{number}.md", f"# Day {number}\n")

    def interrupt(label, done):
        if label == "Embedding 63 new texts" and done > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hybrid.recall("disk", progress=interrupt)
    hybrid.recall("disk")
    assert hybrid.work.embedded == 63 - 32
    (hybrid.cache / "recall.db").unlink()
    (hybrid.notes / "db.md").rename(hybrid.notes / "moved.md")
    hybrid.write("7.md", "# Day 7\n\nEdited.\n")
    hybrid.recall("disk")
    assert (hybrid.work.indexed, hybrid.work.embedded) == (63, 1)
    with closing(sqlite3.connect(hybrid.cache / "vectors.db")) as database, database:
        database.execute("UPDATE vectors SET vector = x'ff' WHERE rowid = 1")
    assert hybrid.recall("disk").mode == "hybrid"
    assert hybrid.work.embedded == 63


def test_searches_side_by_side_share_the_embedding(hybrid):
    works = [IndexingStats(), IndexingStats(), IndexingStats()]
    with ThreadPoolExecutor() as pool:
        found = list(pool.map(lambda work: recall(begin(), "disk", work=work), works))
    assert [(each.mode, each.warnings) for each in found] == [("hybrid", [])] * 3
    assert sum(work.embedded for work in works) == 3


@pytest.fixture
def hub(monkeypatch):
    """A model hub that refuses all. Gives the paths that it was asked for."""
    asked = []

    class Refusing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(403)

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield asked
        server.shutdown()


def test_without_the_model_keywords_serve_and_offline_asks_nobody(box, notebook, hub):
    offline = box.run("recall", "disk", "--offline")
    assert not hub
    refused = box.run("recall", "disk")
    assert hub
    assert all(path.startswith(f"/{embedder.MODEL}/") for path in hub)
    assert "1 result (keyword search)" in offline.stdout
    assert refused.stdout == offline.stdout
    assert "has not been downloaded" in offline.stderr
    assert "could not be downloaded" in refused.stderr


def test_a_damaged_model_leaves_keywords(model, notebook):
    folder = embedder.model_folder()
    shutil.copytree(MODELS / embedder.MODEL, folder, ignore=shutil.ignore_patterns("*.onnx"))
    (folder / "onnx/model.onnx").write_bytes(b"cut short")
    found = notebook.recall("disk")
    assert (found.mode, len(found.results)) == ("keyword", 1)
    assert f"Delete {folder}" in found.warnings[0].fix
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_without_the_extra_the_reply_says_keyword(notebook, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastembed", None)
    found = notebook.recall("disk")
    assert (found.mode, len(found.results), found.warnings) == ("keyword", 1, [])
