"""What was proven outlives the clone, and a failed read leads to no conclusion."""

import base64
import json
import os
import shutil

import pytest
import zstandard

from tests.brain.samples import BRAINSTACK
from tests.sandbox import NOW, OTHER, Repo


@pytest.fixture
def api(box):
    """Four commits of the user's, on 1 to 4 June, which make Python Strong."""
    repo = box.repo("api")
    for day in range(1, 5):
        repo.commit(f"feat: add step {day}\n\nFor the audit.", f"app/tax/step{day}.py", at=f"2026-06-0{day}T11:00")
    configure(box)
    box.run("install", "claude", "--as-of", "2026-06-10")
    return repo


def configure(box, text=""):
    box.configure(f"{text}\nthresholds.strong_commits = 4\n")


def evidence(box):
    return box.brain.with_name("evidence.json")


def stored_names(box):
    return [entry["name"] for entry in json.loads(evidence(box).read_text())["repositories"]]


def stored_text(box):
    [entry] = json.loads(evidence(box).read_text())["repositories"]
    return zstandard.decompress(base64.b64decode(entry["work"])).decode()


def break_refs(repo):
    """Make the repository unreadable, and return the function that mends it."""
    ref = repo.path / ".git/refs/heads/main"
    good = ref.read_text()
    ref.write_text("12" * 20 + "\n")
    return lambda: ref.write_text(good)


def findings(box):
    parts = box.json("doctor")["parts"]
    return {part["name"]: part["findings"] for part in parts if part["status"] == "problem"}


def test_an_unreadable_repository_counts_by_its_evidence_until_it_returns(box, api):
    before = evidence(box).read_bytes()
    assert str(box.root).encode() not in before
    answer = box.json("why", "Python")["answers"]
    mend = break_refs(api)

    result = box.json("update")
    assert (result["strong"], result["moves"], result["sources"]["git"]) == (["Python"], [], "partial")
    [warning] = result["warnings"]
    assert warning["repo"] == "api"
    assert "evidence from 2026-06-10" in warning["message"]
    told = (box.work / "CLAUDE.md").read_text()
    assert "Strong: Python" in told
    assert "evidence from 2026-06-10" in told
    explained = box.json("why", "Python")
    assert (explained["answers"], explained["evidence_from"]) == (answer, {"api": "2026-06-10"})
    assert box.json("scan")["velocity"]["trend"] == "unknown"
    assert list(findings(box)) == ["repositories"]

    mend()
    assert list(findings(box)) == ["freshness"]
    assert box.json("update")["warnings"] == []
    assert "evidence from" not in box.brain.read_text()
    assert evidence(box).read_bytes() == before


def test_a_deleted_clone_is_awaited_then_retired_then_forgotten(box, api):
    shutil.rmtree(api.path)
    [warning] = box.json("update")["warnings"]
    assert warning["message"] == "api is no longer in the workspace. Its evidence from 2026-06-10 is used."
    assert 'retired_repos = ["api"]' in warning["fix"]

    configure(box, 'retired_repos = ["api"]')
    result = box.json("update")
    assert (result["strong"], result["warnings"], result["sources"]["git"]) == (["Python"], [], "ok")
    assert findings(box) == {}
    assert "add step 4" in box.run("annual", "--as-of", NOW).stdout.casefold()
    assert box.json("why", "Python", as_of="2027-06-01")["answers"][0]["dormant"]

    configure(box, 'personal_repos = ["api"]')
    assert box.json("update")["strong"] == ["Python"]
    assert "step 4" not in box.brain.read_text()
    assert "For the audit" in stored_text(box)
    configure(box, 'exclude = ["api"]')
    assert (box.json("update")["commits"], stored_names(box)) == (0, ["api"])
    assert "For the audit" not in stored_text(box)
    configure(box)
    assert box.json("update")["strong"] == ["Python"]
    configure(box, 'gone_repos = ["api"]')
    assert (box.json("update")["commits"], stored_names(box)) == (0, [])


def test_a_timed_out_repository_counts_by_its_evidence_and_an_excluded_one_leaves_none(box, api):
    before = evidence(box).read_bytes()
    os.mkfifo(api.path / ".git/packed-refs")  # git waits for ever to read it, as on a mount that hangs
    configure(box, "git_timeout = 1")
    result = box.json("update")
    assert (result["strong"], result["moves"], evidence(box).read_bytes()) == (["Python"], [], before)
    [warning] = result["warnings"]
    assert "evidence from 2026-06-10" in warning["message"]
    assert "git_timeout" in warning["fix"]

    configure(box, 'exclude = ["api"]')
    assert (box.json("update")["commits"], stored_names(box)) == (0, [])


def test_another_moment_or_author_neither_overwrites_the_evidence_nor_sees_too_much(box, api):
    before = evidence(box).read_bytes()
    assert box.json("update", as_of="2026-06-02")["commits"] == 2
    assert box.json("update", "--author", OTHER)["commits"] == 1
    shutil.rmtree(api.path)
    assert box.json("update", as_of="2026-06-02")["commits"] == 2
    assert box.json("update", "--author", OTHER)["commits"] == 0
    assert box.json("update", "--author", "sam@example.com")["commits"] == 4
    assert evidence(box).read_bytes() == before


def test_a_moved_or_shallow_clone_counts_once_and_a_namesake_replaces_nothing(box, api):
    moved = Repo(api.path.rename(box.work / "orders"))
    result = box.json("update")
    assert (result["commits"], result["warnings"], stored_names(box)) == (4, [], ["orders"])
    assert result["moves"] == []
    assert "First commit in" not in box.brain.read_text()

    away = Repo(moved.path.rename(box.root / "away"))
    away.commit("feat: add step 5", "app/tax/step5.py")
    shallow = box.clone(away, "shop", "--depth", "2")
    for _ in range(2):
        result = box.json("update")
        assert (result["commits"], result["repos"]) == (5, 1)
        assert [warning["repo"] for warning in result["warnings"]] == ["shop"]
    assert "| shop | Main author | Strong (5 commits" in box.brain.read_text()
    shallow.git("fetch", "--unshallow")
    assert (box.json("update")["warnings"], stored_names(box)) == ([], ["shop"])

    shutil.rmtree(shallow.path)
    box.repo("shop").commit("Start over", "main.go", at="2026-06-15T09:00")
    for _ in range(2):
        result = box.json("update")
        assert (result["commits"], result["strong"]) == (6, ["Python"])
        assert result["warnings"][0]["message"].startswith("shop lacks work that an earlier clone held.")


def test_without_evidence_an_unplugged_repository_lowers_nothing(box, api):
    evidence(box).unlink()  # as 0.1.0 left a workspace
    api.path.rename(box.root / "away")
    api.path.symlink_to(box.root / "disk/api")
    result = box.json("update")
    assert ([warning["repo"] for warning in result["warnings"]], result["moves"]) == (["api"], [])
    assert "Strong: Python" in (box.work / "CLAUDE.md").read_text()
    assert "**Commit types:** not checked" in box.brain.read_text()
    assert box.run("why", "Python", "--as-of", NOW).stdout.startswith("Python (skill): Not checked\n")
    assert "in what could be read" in box.run("why", "api", code=2).stderr


def test_damaged_evidence_is_set_aside_and_newer_evidence_is_left_alone(box, api):
    good = evidence(box).read_text()
    damaged = good.replace('"work": "K', '"work": "L')
    evidence(box).write_text(damaged)
    assert list(findings(box)) == ["records"]
    assert "damaged" in box.json("update", as_of="2026-06-10")["warnings"][0]["message"]
    assert evidence(box).with_suffix(".json.damaged").read_text() == damaged
    assert evidence(box).read_text() == good

    evidence(box).write_text('{"format": 2}')
    assert "Upgrade" in box.run("update", code=3).stderr
    assert evidence(box).read_text() == '{"format": 2}'


def test_an_emptied_or_deleted_profile_points_to_its_last_version(box, api):
    good = box.brain.read_bytes()
    command = "engineer-brain restore " + box.json("history", as_of=None)["versions"][0]["id"]
    box.brain.write_text(" \r\n\n")
    assert command in box.run("update", code=3).stderr
    for words in (["compile"], ["context"], ["remember", "Answer briefly", "--kind", "preference"]):
        assert command in box.run(*words).stderr
    assert "Strong: Python" in (box.work / "CLAUDE.md").read_text()
    assert findings(box)["profile"][0]["command"].startswith(command)
    box.run(*findings(box)["profile"][0]["command"].split()[1:])
    assert box.brain.read_bytes() == good

    box.brain.unlink()
    assert "engineer-brain restore" in box.run("update").stderr
    assert "## Identity" in box.brain.read_text()
    box.brain.write_text("")
    assert "engineer-brain restore" in box.run("init").stderr
    assert "## Identity" in box.brain.read_text()


def test_an_adopted_profile_does_not_contradict_itself(box):
    box.repo("api").commit("feat: add refunds")
    (box.work / "BRAIN.md").write_text(BRAINSTACK, encoding="utf-8")
    box.json("update")
    text = box.brain.read_text(encoding="utf-8")
    assert text.count("Last updated") == 1
    assert "> Measured on: 2026-06-17" in text
    assert "No skills measured" not in text


def test_reports_of_a_few_days_call_a_deleted_clone_not_checked(box, api):
    box.repo("web").commit("feat: add a page", "page.py", at="2026-06-02T11:00")
    moved = shutil.move(api.path, box.root / "api")

    for verb in ("sync", "weekly", "catchup", "handover"):
        report = box.json(verb)
        assert (report["not_checked"], report["sources"]["git"]) == (["api"], "partial")
        assert [warning["message"] for warning in report["warnings"]] == ["api is no longer in the workspace."]
    assert "Done on Tue 2 Jun (the last work found)" in box.run("sync", "--as-of", NOW).stdout

    for setting in ("retired_repos", "personal_repos"):
        configure(box, f'{setting} = ["api"]')
        assert box.json("sync")["warnings"] == []
    configure(box)
    shutil.move(moved, box.work / "renamed")
    assert box.json("weekly")["warnings"] == []


def test_a_clone_that_was_set_back_loses_no_evidence_but_an_undone_commit_does(box, api):
    for day in range(5, 11):
        api.commit(f"feat: add step {day}", f"app/tax/step{day}.py", at=f"2026-06-{day:02}T11:00")
    box.json("update")
    api.git("reset", "--hard", "HEAD~1")
    assert box.json("update")["warnings"] == []
    api.git("reset", "--hard", "HEAD~6")

    for _ in range(2):
        result = box.json("update")
        assert result["strong"] == ["Python"]
        [warning] = result["warnings"]
        assert warning["message"].startswith("api lacks work that an earlier clone held.")
    api.git("reset", "--hard", "HEAD@{1}")
    assert box.json("update")["warnings"] == []
