"""The index follows the files, and nothing that happens to it costs a result."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from engineer_brain.notes.recall.sources import files
from tests.sandbox import files_under


@pytest.fixture
def thirty(memory):
    for number in range(30):
        memory.write(f"{number}.md", f"# Note {number}\n\nAbout the cache.\n")
    memory.write("odd.md", "# Odd\n\nAbout the stampede.\n")
    return memory


def test_one_edited_note_is_read_and_indexed_alone(thirty, monkeypatch):
    monkeypatch.setattr("engineer_brain.notes.folder.SETTLING_NS", 0)
    thirty.recall("cache")
    assert thirty.work.indexed == 31
    read, read_note = [], files.read_note
    monkeypatch.setattr(files, "read_note", lambda *args: read.append(args[1].path) or read_note(*args))
    thirty.recall("cache")
    assert (read, thirty.work.indexed) == ([], 0)
    thirty.write("7.md", "# Note 7\n\nAbout sharding, now.\n")
    assert thirty.titles("sharding") == ["Note 7"]
    assert (read, thirty.work.indexed) == (["7.md"], 1)
    assert "Note 7" not in thirty.titles("cache", limit=50)


def test_an_edit_that_leaves_size_and_times_as_they_were(memory, monkeypatch):
    memory.write("a.md", "alpha")
    listing = files.current_listing(files.Workspace(memory.box.work))
    monkeypatch.setattr(files, "current_listing", lambda _: listing)  # as a coarse clock would have it
    assert memory.titles("alpha") == ["a"]
    memory.write("a.md", "omega")
    assert (memory.titles("omega"), memory.titles("alpha")) == (["a"], [])


def test_renames_and_deletions(thirty):
    thirty.recall("stampede")
    (thirty.notes / "moved").mkdir()
    (thirty.notes / "odd.md").rename(thirty.notes / "moved/even.md")
    assert [r.path for r in thirty.recall("stampede").results] == [".engineer-brain/notes/moved/even.md"]
    shutil.rmtree(thirty.notes)
    assert thirty.titles("stampede stampde cache") == []


def test_a_malformed_note_warns_each_time_and_hides_no_other(thirty, monkeypatch):
    monkeypatch.setattr("engineer_brain.notes.folder.SETTLING_NS", 0)
    broken = thirty.write("broken.md", "---\ntitle: [never closed\n---\nA stampede too.\n")
    (thirty.notes / "bytes.md").write_bytes(bytes(range(256)))
    thirty.write("spaces.md", "# A" + " " * 200_000 + "title")
    for _ in range(2):
        found = thirty.recall("stampede")
        assert len(found.results) == 2
        assert ["notes/broken.md, line 2" in notice.message for notice in found.warnings] == [True]
    broken.unlink()
    assert thirty.recall("stampede").warnings == []


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")
def test_a_file_name_that_is_no_text(box, memory):
    memory.write(os.fsdecode(b"caf\xe9.md"), "espresso")
    found = box.json("recall", "espresso")
    assert (len(found["results"]), found["warnings"]) == (1, [])


def scribbled(data):
    chance, changed = random.Random(1), bytearray(data)
    changed[4096:] = chance.randbytes(len(data) - 4096)
    return changed


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"no database" * 99,
        lambda data: data[: len(data) // 2],
        scribbled,
        lambda data: data.replace(b'{"title"', b'["title"'),
        lambda data: data[:60] + b"\0\0\0\7" + data[64:],
    ],
    ids=["emptied", "replaced", "cut short", "scribbled on", "a bad row", "another version"],
)
def test_a_damaged_index_is_made_again(thirty, damage):
    before, file = thirty.recall("stampede"), thirty.cache / "recall.db"
    file.write_bytes(damage(file.read_bytes()))
    assert thirty.recall("stampede") == before
    assert thirty.recall("stampede") == before
    assert thirty.work.indexed == 0


def test_the_cache_may_be_deleted_or_blocked(thirty):
    before = thirty.recall("stampede")
    shutil.rmtree(thirty.cache)
    assert thirty.recall("stampede") == before
    shutil.rmtree(thirty.cache)
    thirty.cache.write_text("in the way")
    found = thirty.recall("stampede")
    assert found.results == before.results
    assert "Cannot keep" in found.warnings[0].message


def test_a_read_only_folder_still_shows_the_latest_edit(box, thirty):
    if os.name == "nt" or (os.geteuid() == 0 and not shutil.which("setpriv")):
        pytest.skip("Permissions do not bind this user.")
    thirty.recall("stampede")
    thirty.write("new.md", "Another stampede.")
    for path in (thirty.cache / "recall.db", thirty.cache):
        path.chmod(0o555)
    before = files_under(thirty.cache)
    bound = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    done = subprocess.run([*bound, *box.command("recall", "stampede")], capture_output=True, text=True, check=True)
    assert "2 results" in done.stdout
    assert "Cannot keep" in done.stderr
    assert files_under(thirty.cache) == before


def test_runs_side_by_side(box, thirty):
    runs = [subprocess.Popen(box.command("recall", "stampede", "--json"), stdout=subprocess.PIPE) for _ in range(4)]
    replies = [json.loads(run.communicate(timeout=60)[0]) for run in runs]
    assert [(len(reply["results"]), reply["warnings"]) for reply in replies] == [(1, [])] * 4
    with closing(sqlite3.connect(thirty.cache / "recall.db")) as database:
        assert database.execute("SELECT count(*) FROM documents").fetchone() == (31,)


def test_a_search_does_not_make_a_workspace(box):
    box.repo("api").commit("fix: stop the stampede")
    assert len(box.json("recall", "stampede")["results"]) == 1
    assert not box.brain.parent.exists()
