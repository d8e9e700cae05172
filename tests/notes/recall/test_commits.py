import shutil

import pytest

from engineer_brain.notes.recall.sources import commits
from tests.sandbox import OTHER


@pytest.fixture
def scans(monkeypatch):
    """The repositories that each scan was asked to read."""
    asked, scan = [], commits.scan_workspace
    monkeypatch.setattr(commits, "scan_workspace", lambda *args: asked.append(args[1].only) or scan(*args))
    return asked


def test_when_did_i_fix_the_retry_bug(box, memory):
    api = box.repo("api")
    fixed = api.commit("fix: stop the retry loop on a 429", at="2026-03-04T23:30")
    api.commit("fix: round the totals", "src/billing.py")
    api.commit("fix: the retry bug in the client", by=OTHER)
    memory.write("lunch.md", "# Lunch\n\nWhen did I last fix one?\n")
    printed = box.run("recall", "when did I fix the retry bug?").stdout
    assert printed.startswith(f"1. fix: stop the retry loop on a 429  (commit, 2026-03-04)\n   api@{fixed[:9]}\n")
    assert "client" not in printed
    assert memory.titles(fixed[:8]) == ["fix: stop the retry loop on a 429"]
    assert memory.titles("billing") == ["fix: round the totals"]
    assert memory.titles("retry", as_of="2026-03-03") == []
    assert memory.titles("retry", authors=["robin@example.com"]) == ["fix: the retry bug in the client"]


def test_only_a_repository_whose_refs_moved_is_read_again(box, memory, scans):
    api, web = box.repo("api"), box.repo("web")
    api.commit("feat: add invoices")
    web.commit("feat: show invoices")
    assert len(memory.titles("invoices")) == 2
    web.write("unsaved.py", "work")
    memory.recall("invoices")
    assert scans == [{"api", "web"}]
    api.commit("feat: void invoices")
    assert len(memory.titles("invoices")) == 3
    assert (scans[1:], memory.work.indexed) == ([{"api"}], 1)
    api.git("reset", "--hard", "HEAD~")
    shutil.rmtree(web.path)
    assert memory.titles("invoices") == ["feat: add invoices"]


def test_work_counts_once_across_clones_and_squashes(box, memory):
    api = box.repo("api")
    api.branch("receipts")
    api.commit("wip: send receipts")
    api.git("switch", "main")
    box.clone(api, "api-copy")
    assert [result.status for result in memory.recall("receipts").results] == ["in_flight"]
    api.squash("receipts", "feat: send receipts (#4)")
    assert "feat: send receipts (#4)" in memory.titles("receipts")
    shutil.rmtree(box.work / "api-copy")
    assert memory.titles("receipts") == ["feat: send receipts (#4)"]
    box.clone(api, "second")
    assert [result.path[:4] for result in memory.recall("receipts").results] == ["api@"]
    shutil.rmtree(api.path)
    assert [result.path[:7] for result in memory.recall("receipts").results] == ["second@"]


def test_commits_do_not_drown_the_notes(box, memory):
    api = box.repo("api")
    for number in range(12):
        api.git("commit", "--allow-empty", "--message", f"retry {number}", at=f"2026-03-04T10:{number:02}")
    memory.write("policy.md", "# Retry policy\n\nEach retry waits twice as long as the one before.\n")
    for number in range(6):
        memory.write(f"{number}.md", "A long story, " * 30 + "with one retry.")
    found = memory.recall("retry").results
    assert "Retry policy" in [result.title for result in found[:2]]
    latest = [result.title for result in found if result.kind == "commit"]
    assert latest[:2] == ["retry 11", "retry 10"]
    assert len(latest) <= 5
    assert len(memory.titles("retry kind:commit")) == 10


def test_a_weak_note_takes_no_good_commits_place(box, memory):
    api = box.repo("api")
    for subject in ("fix retry jitter", "test retry jitter"):
        api.git("commit", "--allow-empty", "--message", subject, at="2026-03-04T10:00")
    memory.write("story.md", "A long story, " * 30 + "with one retry.")
    assert [result.kind for result in memory.recall("retry jitter", limit=2).results] == ["commit", "commit"]


def test_without_an_identity_or_git_the_notes_are_still_searched(box, memory, monkeypatch):
    memory.write("retry.md", "Retry twice.")
    box.repo("api").commit("fix: retry less")
    config = (box.home / ".gitconfig").rename(box.home / "aside")
    found = memory.recall("retry")
    assert [result.title for result in found.results] == ["retry"]
    assert "no user.email" in found.warnings[0].message
    config.rename(box.home / ".gitconfig")
    assert len((found := memory.recall("retry")).results) == 2
    assert not found.warnings
    monkeypatch.setenv("PATH", "")
    assert len((found := memory.recall("retry")).results) == 2
    assert "PATH" in found.warnings[0].message


def test_a_broken_repository_warns_until_it_is_mended(box, memory, scans, monkeypatch):
    api = box.repo("api")
    api.commit("fix: retry less")
    objects = (api.path / ".git/objects").rename(box.root / "objects")
    for _ in range(2):
        assert "api was not checked" in memory.recall("retry").warnings[0].message
    assert len(scans) == 1
    objects.rename(api.path / ".git/objects")
    monkeypatch.setattr(commits, "RETRY_SECONDS", 0)
    assert len((found := memory.recall("retry")).results) == 1
    assert not found.warnings
