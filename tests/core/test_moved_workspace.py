import json
import shutil

from tests.sandbox import NOW

STARTED = "Started a new workspace"


def install(box):
    box.repo("api").commit("feat: add refunds", "refunds.py")
    done = box.run("install", "claude", "--hooks", "--as-of", NOW)
    assert f"{STARTED} in {box.work}" in done.stderr
    return box.work


def inbox(root):
    return (root / ".engineer-brain/notes/inbox.md").read_text()


def test_a_moved_workspace_is_followed_and_none_is_started_by_accident(box):
    first = install(box)
    (elsewhere := box.root / "downloads").mkdir()
    copy = shutil.copytree(first, box.root / "copy")
    box.run("sync", cwd=copy)
    assert STARTED not in box.run("capture", "Not in the copy", cwd=elsewhere).stderr
    assert "Not in the copy" in inbox(first)

    second = first.rename(box.root / "code")
    refusal = box.run("capture", "Lost?", cwd=elsewhere, code=2).stderr
    assert f"no longer at {first}" in refusal
    assert "in its new place" in refusal
    clone = shutil.copytree(second / "api", elsewhere / "api")
    assert "no longer at" in box.run("sync", cwd=clone).stderr
    box.run("capture", "Lost?", cwd=clone, code=2)
    box.run("update", cwd=elsewhere, code=2)
    assert not list(elsewhere.rglob(".engineer-brain"))

    box.run("sync", cwd=second / "api")
    box.run("capture", "Paired on refunds", cwd=elsewhere)
    assert "Paired on refunds" in inbox(second)

    # Hooks and MCP entries still name the first place. One that runs in the third is the first to see that move.
    third = second.rename(box.root / "src")
    box.run("capture", "From an assistant", "--workspace", first, cwd=third)
    box.run("capture", "From afar", "--workspace", second, cwd=elsewhere)
    assert "From an assistant" in inbox(third)
    assert "From afar" in inbox(third)
    box.run("update", "--as-of", NOW, cwd=elsewhere)
    entries = (third / ".mcp.json").read_text() + (third / ".claude/settings.local.json").read_text()
    assert entries.count(json.dumps(str(third))[1:-1]) >= 2
    assert json.dumps(str(first))[1:-1] not in entries

    third.rename(box.root / "unseen")
    assert STARTED in box.run("install", "claude", "--as-of", NOW, cwd=elsewhere).stderr
    shutil.rmtree(elsewhere / ".engineer-brain")
    assert STARTED in box.run("update", "--as-of", NOW, cwd=elsewhere).stderr


def test_a_workspace_that_recorded_no_place_is_followed_too(box):
    moved = install(box).rename(box.root / "code")
    (moved / ".engineer-brain/place.json").unlink()
    box.run("history", cwd=moved)
    box.run("capture", "Paired on refunds", cwd=box.home)
    assert "Paired on refunds" in inbox(moved)
