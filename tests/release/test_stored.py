"""The files that each pinned release stored open whole in today's commands, and a newer format is refused."""

import json
import re
import shutil

import pytest

from engineer_brain.core.workspace import Workspace
from engineer_brain.notion.ledger import Ledger
from engineer_brain.notion.link import load_link
from tests.release import readings
from tests.release.packing import unpack
from tests.release.pinned import RELEASES, pinned
from tests.release.running import document, run, serving
from tests.release.tour import AT, OWN_FILES
from tests.sandbox import files_under
from tests.stand_in import StandIn

CONFIG = "home/.config/engineer-brain"


def move_team(box, url):
    (file,) = box.root.glob(f"{CONFIG}/teams/*/membership.json")
    file.write_text(re.sub(r"http://127\.0\.0\.1:\d+", url, file.read_text()))


@pytest.fixture
def nobody():
    """A server that must not be asked."""
    with StandIn(lambda request: {}) as server:
        yield server
    assert server.requests == []


@pytest.fixture(params=RELEASES)
def release(request, box, nobody):
    """Its files, in the test's home and workspace. The addresses that they held are no longer ours to ask."""
    unpack(pinned(request.param, "files"), box.root)
    (box.root / CONFIG / "connections").rename(box.root / "connections")
    move_team(box, nobody.url)
    return request.param


def bring_back_logins(box):
    """Only for commands that ask no service."""
    (box.root / "connections").rename(box.root / CONFIG / "connections")


def troubles(line):
    """Its warnings, but for the one that Aider has no place for the sample library's skill."""
    return [each for each in document(line)["warnings"] if each["source"] != "aider"]


def test_each_record_reads_as_it_did(release, box):
    bring_back_logins(box)
    expected = pinned(release, "readings")["local"]
    assert readings.read({line: " ".join(paths) for line, paths in expected.items()}) == expected
    assert troubles("logout jira") == []
    assert not [file for file in box.root.glob(f"{CONFIG}/secrets/*") if "jira" in file.read_text()]


def test_each_version_in_the_history_has_its_text(release, box):
    stream = "".join(pinned(release, "files")["work/.engineer-brain/history.git/objects"]["git"])
    for version in document("history --all --limit 1000")["versions"]:
        text = document(f"history {version['id']}")["text"]
        assert text, version
        assert text in stream.replace("\r\n", "\n"), version
    old = pinned(release, "documents")["history VERSION"]
    run(f"restore {old['version']['id']}")
    assert box.brain.read_text(encoding="utf-8") == old["text"]


def test_update_keeps_the_users_text_settings_goals_and_merged_pull_requests(release, box):
    def users_text():
        pairs = r"(?s)<!-- engineer-brain:start (\S+) .*?<!-- engineer-brain:end \1 -->"
        return [line for line in re.sub(pairs, "", box.brain.read_text(encoding="utf-8")).splitlines() if line]

    api = box.repo("api")
    api.git("remote", "add", "origin", "git@github.example.com:acme/api.git")
    api.commit("feat: sample")
    box.repo("garden").commit("feat: sample")
    before = users_text()
    has_evidence = box.brain.with_name("evidence.json").exists()  # of a clone that this `api` is not
    codes = [each["code"] for each in troubles(f"update --offline {AT}")]
    assert codes == (["repo_unchecked"] if has_evidence else [])
    assert "Sam's own words: café." in before
    assert [line for line in users_text() if line in before] == before
    assert {each["repo"]: each["personal"] for each in document(f"scan {AT}")["commits"]} == {
        "api": False,
        "garden": True,
    }
    why = document(f"why api {AT}")
    assert (why["rule"]["strong_commits"], why["answers"][0]["pull_requests"]) == (4, 1)
    later = document("reflect --as-of 2026-07-18")  # 31 days after the goal was first seen
    assert "Learn Rust" in [each["subject"] for each in later["patterns"] if each["kind"] == "stale_goal"]


@pytest.mark.parametrize("first", [None, "compile"])
def test_uninstall_gives_the_original_bytes_back(release, box, first):
    if first:
        run(first)
    assert document("uninstall all")["removed"] == ["aider", "claude", "codex"]
    ours = (box.root / CONFIG, box.work / ".engineer-brain", box.work / ".team-brain", box.home / ".gitconfig")
    ours += (box.home / ".config/systemd",)  # `uninstall` leaves jobs
    left = files_under(box.home) | files_under(box.work)
    theirs = {path: data for path, data in left.items() if not any(map(path.is_relative_to, ours))}
    assert theirs == {box.root / name: text.encode() for name, text in OWN_FILES.items()}


def test_a_waiting_proposal_and_the_inbox_can_still_be_acted_on(release, box):
    (waiting,) = (each for each in document("review list")["proposals"] if each["kind"] == "add")
    run(f"review approve {waiting['id']}")
    assert waiting["text"] in document("notes show Orders")["note"]["body"]
    assert "Faster checkout" in json.dumps(document(f"quarterly {AT}")["wins"])
    assert "No sandbox" in json.dumps(document(f"sync {AT}")["blockers"])


def test_the_teams_database_serves_its_members_and_takes_the_queue(release, box):
    expected, printed = pinned(release, "readings")["served"], pinned(release, "documents")
    page = box.work / ".team-brain/initiatives/PAY-7.md"
    with serving(box.root / "team.db") as ready:
        move_team(box, url := ready["url"])
        assert readings.read({line: " ".join(paths) for line, paths in expected.items()}) == expected
        assert troubles("team-brain sync") == []
        assert document("team-brain queue")["items"] == []
        for word, text in (("settling", "in three days"), ("offline", "written offline")):
            (hit,) = document(f"team-brain recall PAY-7 {word}")["results"]
            assert text in hit["text"]
            assert text in page.read_text(encoding="utf-8")
        bookmark = printed["team-brain watch"]["cursor"]
        assert document("team-brain watch --count 1 --timeout 60")["cursor"] == bookmark + 1
        shutil.rmtree(box.root / CONFIG)
        run(f"team-brain join {printed['team-brain rotate-invite']['invite']} Alex --server {url}")


@pytest.mark.parametrize("release", RELEASES[1:], indirect=True)
def test_the_evidence_mount_remote_mirror_and_backup_are_still_of_use(release, box):
    printed = pinned(release, "documents")
    assert document(f"why python {AT}")["answers"][0]["level"] == printed["why"]["answers"][0]["level"]
    assert "adr" in [each["origin"] for each in document(f"recall queue {AT}")["results"]]
    assert document("notes pull")["received"] == []
    run("remember 'Sample: a later thought.' --title Later")
    assert "notes/learnings/later.md" in [each["path"] for each in document("notes push")["sent"]]
    workspace, rows = Workspace(box.work), []
    for database in load_link(workspace).databases.values():
        rows += Ledger(workspace, database.source, []).records
    assert len(rows) == len(printed["notion sync"]["sent"])
    restored = document(f"team-brain restore-backup {box.root / 'backup.gz'} --database new.db --old-keys keep")
    assert [(each["team"], each["memories"]) for each in restored["teams"]] == [("Samples", 4)]


@pytest.mark.parametrize(
    ("file", "line", "code"),
    [
        ("work/.engineer-brain/state.json", "uninstall all", 3),
        ("work/.engineer-brain/services.json", "update --offline", 3),
        ("work/.engineer-brain/history.git/config", "history", 3),
        ("work/.engineer-brain/BRAIN.md", "update --offline", 3),
        ("work/.engineer-brain/proposals/*.json", "review list", 0),
        (f"{CONFIG}/connections/jira.json", "logout jira", 3),
        (f"{CONFIG}/teams/*/membership.json", "team-brain teams", 3),
        (f"{CONFIG}/teams/*/queue/*.json", "team-brain queue", 0),
        ("work/.team-brain/state.json", "team-brain queue", 3),
        ("work/.engineer-brain/evidence.json", "update --offline", 3),
        ("work/.engineer-brain/notion/link.json", "notion status", 3),
        ("work/.engineer-brain/remote.json", "notes pull", 3),
        (f"{CONFIG}/mounts/mounts.json", "mount list", 3),
        (f"{CONFIG}/hosted/tokens.json", "token list", 3),
        (f"{CONFIG}/schedules/*/job.json", "schedule list", 0),
    ],
)
@pytest.mark.parametrize("release", RELEASES[-1:], indirect=True)
def test_a_newer_format_is_named_and_left_alone(release, box, nobody, monkeypatch, file, line, code):
    monkeypatch.setenv("NOTION_URL", nobody.url)
    monkeypatch.setenv("NOTION_TOKEN", "sample")
    if "connections" in file:
        bring_back_logins(box)
    path = min(box.root.glob(file))
    newer, marks = re.subn(rb'("format": |\bformat = |:start \S+ v)\d+', rb"\g<1>999", path.read_bytes())
    path.write_bytes(newer)
    _, said = run(line, code=code)
    assert marks
    assert "newer" in said
    assert "Upgrade" in said
    assert path.read_bytes() == newer
