from datetime import date

import pytest

from engineer_brain.core.errors import RefusedError
from engineer_brain.demo.folder import rebuild_samples
from engineer_brain.demo.history import load_histories
from engineer_brain.demo.repository import workday_before
from engineer_brain.operations.demo import demo
from tests.sandbox import NOW, Repo, files_under
from tests.sources.services.fake_github import FakeGitHub


def test_the_demo_asks_no_connected_service(box):
    with FakeGitHub() as github:
        github.pull("acme/api", 12, "My own work")
        shown = demo(box.root / "demo", as_of=NOW)
        box.json("sync", cwd=box.root / "demo")
    assert not github.requests
    assert "My own work" not in shown.standup


def test_the_demo_needs_no_identity_and_leaves_the_home_alone(box):
    (box.home / ".gitconfig").unlink()
    folder = box.root / "my demo"
    done = box.run("demo", folder, "--as-of", NOW)
    assert "double charges" in done.stdout
    assert "1. Let customers pay with a saved card at checkout (#198" in done.stdout
    assert "Returning customers can now pay in one step" in done.stdout
    assert "Owns orders-api" in done.stdout
    assert "- Python: " in done.stdout
    assert done.stderr == ""
    assert list(box.home.iterdir()) == list(box.work.iterdir()) == []

    suggested = [line.strip() for line in done.stdout.split("On your own work")[0].splitlines()]
    commands = [line.split()[1:] for line in suggested if line.startswith("engineer-brain ")]
    commands.remove(["dashboard", "--as-of", NOW])  # it would never end
    assert commands
    for words in commands:
        assert box.run(*words, cwd=folder).stdout

    scan = box.json("scan", folder, 600)
    log = ("log", "--branches", "--no-merges", "--author=sam@example.com", "--format=%H")
    by_git = [line for story in load_histories() for line in Repo(folder / story.name).git(*log).split()]
    assert sorted(commit["hash"] for commit in scan["commits"]) == sorted(by_git)
    assert len(scan["co_authored"]) == len(scan["branches"]) == len(scan["uncommitted"]) == 1


def test_running_again_moves_the_dates_and_keeps_what_the_user_changed(box):
    folder = box.root / "demo"
    demo(folder, as_of=NOW)
    Repo(folder / "storefront").git("status")
    (folder / "notes.txt").write_text("mine")
    (folder / "infra/README.md").write_text("mine")
    brain = folder / ".engineer-brain/BRAIN.md"
    brain.write_text(brain.read_text() + "\n## Mine\n")

    again = demo(folder, as_of="2026-07-06")  # a Monday
    assert Repo(folder / "storefront").git("log", "-1", "--format=%as") == "2026-07-03"
    assert "double charges" in again.standup
    assert (folder / "notes.txt").read_text() == (folder / "infra/README.md").read_text() == "mine"
    assert "## Mine" in brain.read_text()
    assert ["infra has changes of yours" in notice.message for notice in again.warnings] == [True]


def test_the_same_day_gives_the_same_commits(box):
    infra = [story for story in load_histories() if story.name == "infra"]
    for name in ("one", "two"):
        (box.work / name).mkdir()
        rebuild_samples(box.work / name, box.root / "scratch", infra, date(2026, 6, 17), lambda *_: None)
    one, two = Repo(box.work / "one/infra"), Repo(box.work / "two/infra")
    assert one.git("rev-parse", "HEAD") == two.git("rev-parse", "HEAD")
    assert one.git("fsck", "--strict") == one.git("status", "--porcelain") == ""


@pytest.mark.parametrize("target", [".", "thesis.txt", "thesis.txt/below"])
def test_a_folder_of_the_users_is_refused(box, target):
    (box.work / "thesis.txt").write_text("mine")
    with pytest.raises(RefusedError):
        demo(box.work / target)
    assert files_under(box.work) == {box.work / "thesis.txt": b"mine"}


@pytest.mark.parametrize(("today", "count", "day"), [(17, 1, 16), (15, 1, 12), (14, 1, 12), (17, 5, 10), (17, 8, 5)])
def test_workdays_skip_weekends(today, count, day):
    assert workday_before(date(2026, 6, today), count) == date(2026, 6, day)
