"""Kills, a full disk, a read-only folder and a rival run, at the moment of a write."""

import ctypes
import itertools
import os
import resource
import shutil
import signal
import sys
from contextlib import contextmanager

import pytest

from engineer_brain.brain.history.store import HistoryStore
from engineer_brain.core.errors import RefusedError
from engineer_brain.core.workspace import Workspace
from engineer_brain.notes.store import NoteStore
from tests.sandbox import NOW, files_under

WRITES = [
    ("update", "--as-of", NOW),
    ("uninstall", "all", "."),
    ("remember", "Retries last a day", "--title", "Hooks", "--as-of", NOW),
    ("capture", "Paired with Robin", "--as-of", NOW),
]


def visible(box):
    """Every file but git's and the caches, so a draft that is left behind counts."""
    found = files_under(box.work).items()
    return {path: data for path, data in found if not {".git", "history.git", "cache"}.intersection(path.parts)}


def at_write(number, act):
    count = itertools.count(1)

    def hook(event, arguments):
        is_write = event == "os.rename" or (event == "os.remove" and os.path.lexists(arguments[0]))
        if is_write and "__pycache__" not in str(arguments[0]) and next(count) == number:
            act()

    return lambda: sys.addaudithook(hook)


@pytest.mark.parametrize("words", WRITES, ids=lambda words: words[0])
def test_after_a_kill_at_any_write_the_next_run_ends_as_if_there_was_none(used, run, words):
    start = shutil.copytree(used.work, used.root / "start")
    mine = [path for path, data in visible(used).items() if b"Mine" in data]
    run(*words)
    wanted = visible(used)
    for number in itertools.count(1):
        for entry in used.work.iterdir():
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        shutil.copytree(start, used.work, dirs_exist_ok=True)
        killed = run(*words, code=None, first=at_write(number, lambda: os.kill(os.getpid(), signal.SIGKILL)))
        if killed.code != -signal.SIGKILL:
            break
        assert all(b"Mine" in path.read_bytes() for path in mine)
        run(*words)
        assert visible(used) == wanted, f"killed at write {number}"
    assert killed.code == 0
    assert number > 2


def test_ctrl_c_at_a_write_is_quiet_and_leaves_no_draft(used, run):
    before = visible(used)
    assert run(*WRITES[2], code=130, first=at_write(1, lambda: signal.raise_signal(signal.SIGINT))).said == ""
    assert visible(used) == before


def no_space():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def test_a_full_disk_refuses_each_write_but_not_the_standup(used, run):
    before = visible(used)
    for words in WRITES:
        said = run(*words, code=3, first=no_space).said
        assert "File too large" in said
        assert "ulimit -f" in said
        if words[0] == "uninstall":  # which has removed some of our files, as that takes no space
            run("compile")
        assert visible(used) == before
    said = run("sync", "--as-of", NOW, first=no_space).said
    assert "worker" in said
    assert "warning" not in said


def heed_permissions():
    """Root gives up its capabilities, and is held to the owner's bits."""
    if os.geteuid() == 0:
        assert ctypes.CDLL(None).capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()) == 0


@contextmanager
def with_mode(mode, *folders):
    for folder in folders:
        folder.chmod(mode)
    try:
        yield
    finally:
        for folder in folders:
            folder.chmod(0o755)


def test_a_read_only_workspace_is_left_as_it_is(used, run):
    before = visible(used)
    with with_mode(0o555, used.work, *(path for path in used.work.rglob("*") if path.is_dir())):
        for words in WRITES:
            said = run(*words, code=3, first=heed_permissions).said
            assert "permissions" in said or "Make it writable" in said
        assert "hooks.md" in run("recall", "hooks", first=heed_permissions).said
    assert visible(used) == before


def test_a_home_that_cannot_be_entered_stops_only_what_is_kept_there(used, run):
    with with_mode(0, used.home):
        run(*WRITES[2], first=heed_permissions)
        assert "Set HOME" in run("logout", "github", code=3, first=heed_permissions).said
    assert "Retries" in run("history", next(HistoryStore(Workspace(used.work)).versions()).id).said


def test_a_note_that_is_saved_is_not_reported_as_refused(box, monkeypatch):
    def refuse(*_, **__):
        raise RefusedError("The disk is full.", "Free some space.")

    monkeypatch.setattr(HistoryStore, "record", refuse)
    written = NoteStore(Workspace(box.work)).create("a.md", "Mine\n", "why")
    assert (written.changed, written.version) == (True, None)


def test_a_run_that_waited_for_the_lock_delivers_the_newer_profile(used, run):
    def rival_goes_first():
        lock = Workspace.lock

        def after_the_rival(workspace, **options):
            used.brain.write_text(used.brain.read_text().replace("Sam Sample", "Sam Renamed"))
            return lock(workspace, **options)

        Workspace.lock = after_the_rival

    run("compile", first=rival_goes_first)
    assert "Sam Renamed" in (used.work / "AGENTS.md").read_text()
