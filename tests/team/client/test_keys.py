import json
import socket
import stat
import sys

import pytest

from engineer_brain.team.client import enrolment
from tests.delivery.support import put, said
from tests.sandbox import Repo, files_under
from tests.team.people import Person, warned
from tests.team.support import run_sql


@pytest.fixture
def eve(box):
    return Person(box.root, "eve")


def test_a_key_is_private_and_in_one_place(ben, relay):
    ben("remember", "PAY-7", "Retries double a charge.")
    [key] = ben.keys()
    relay.before = lambda path: (403, {}, json.dumps({"code": "forbidden", "message": key, "fix": "\x1b[2J"}).encode())
    assert "\x1b" not in ben("whoami", code=3).err
    [holder] = [path for path, data in files_under(ben.box.root).items() if key.encode() in data]
    assert holder.is_relative_to(ben.home)
    assert stat.S_IMODE(holder.stat().st_mode) == 0o600
    assert key not in ben.said
    assert not any(relay.url.encode() in data for data in files_under(ben.work).values())


def test_a_kill_as_the_server_admits_us_loses_no_key(ada, eve, relay):
    words = ("join", ada.invite, "Eve", "--server", relay.url)
    relay.after = lambda path: joining.kill()
    joining = eve.start(*words)
    joining.wait()
    relay.mend()
    assert eve.json("teams")["teams"] == []
    assert eve.json(*words)["name"] == eve.json("whoami")["name"] == "Eve"
    assert [each["name"] for each in ada.json("members")["members"]] == ["Ada", "Eve"]
    assert len(list(eve.home.rglob("secrets/*"))) == 1


@pytest.mark.parametrize("lost", ["before", "after"])
def test_registering_again_after_no_answer_makes_one_team(box, eve, relay, server, lost):
    team = f"Search {box.root.name}"
    setattr(relay, lost, lambda path: relay.HANG_UP)
    assert "safe to run again" in eve("register", team, "Eve", "--server", relay.url, code=3).err
    relay.mend()
    invite = eve.json("register", team, "Eve", "--server", relay.url)["invite"]
    assert len(run_sql(server.database, f"SELECT 1 FROM teams WHERE name = '{team}'")) == 1
    assert Person(box.root, "fay").json("join", invite, "Fay", "--server", server.url)["team"] == team


def test_a_stop_after_the_membership_was_saved_makes_no_second(ada, eve, server, monkeypatch):
    words = ("join", ada.invite, "Eve", "--server", server.url)
    with monkeypatch.context() as patch:
        patch.setattr(enrolment, "delete_secret", lambda name: sys.exit(130))
        eve(*words, code=130)
    eve(*words)
    assert len(eve.json("teams")["teams"]) == 1


def test_a_refusal_leaves_no_key(ada, eve, server):
    eve("join", ada.invite, "Ada", "--server", server.url, code=3)
    assert eve.keys() == set()


def test_plain_http_beyond_loopback_is_refused_before_any_connection(ada, eve, monkeypatch):
    attempts = []

    def no_network(*args, **_):
        attempts.append(args)
        raise OSError("this test has no network")

    monkeypatch.setattr(socket, "getaddrinfo", no_network)
    for method in ("connect", "connect_ex"):
        monkeypatch.setattr(socket.socket, method, no_network)
    url = "http://team.invalid"
    for done in (
        eve("register", "Payments", "Eve", "--server", url, code=3),
        eve("join", ada.invite, "Eve", code=3, TEAM_BRAIN_SERVER=url),
        eve("onboard", ada.invite, "Eve", "PAY-7", "--server", "http://127.0.0.1.invalid", code=3),
        ada("use", "payments", "--moved-to", url, code=3),
    ):
        assert "plain HTTP" in done.err
        assert "--allow-http" in done.err
    assert attempts == []


def test_the_user_may_insist_once_for_one_server(eve, relay, monkeypatch):
    own = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", relay.server_port))]
    real = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest: real(host, *rest) if host == "127.0.0.1" else own)
    eve("register", "Payments", "Eve", "--server", "http://team.invalid", "--allow-http")
    assert eve.json("whoami")["server"] == "http://team.invalid"


def test_a_redirect_is_not_followed(ben, relay, new_relay):
    elsewhere = new_relay()
    relay.before = lambda path: (307, {"Location": elsewhere.url + path}, b"")
    assert "redirects" in ben("whoami", code=3).err
    assert ben.json("remember", "PAY-7", "It waits.")["action"] == "queued"
    assert "no other server's key" in ben("whoami", "--server", elsewhere.url, code=2).err
    assert elsewhere.requests == []

    ben("use", "payments", "--moved-to", elsewhere.url)
    assert ben.texts("PAY-7") == ["It waits."]


def test_each_workspace_has_its_own_team_and_no_key_is_lost(ada, relay):
    ada("remember", "PAY-7", "For payments.")
    other, unchosen = ada.box.root / "other", ada.box.root / "unchosen"
    (other / "deep").mkdir(parents=True)
    unchosen.mkdir()
    assert ada.json("register", "Payments", "Ada L", "--server", relay.url, cwd=other)["label"] == "payments-2"
    ada("remember", "PAY-7", "For the second team.", cwd=other / "deep")
    before = files_under(ada.work)

    assert len(ada.keys()) == 2
    assert ada.texts("PAY-7", "--team", "payments-2") == ada.texts("PAY-7", "--server", relay.url)
    assert ada.texts("PAY-7", "--team", "payments-2") == ["For the second team."]
    assert "no cached copy" in ada("recall", "PAY-7", "--team", "payments-2", "--offline", code=3).err
    assert files_under(ada.work) == before
    assert ada.texts("PAY-7") == ["For payments."]
    assert "team-brain use" in ada("remember", "PAY-7", "For whom?", cwd=unchosen, code=2).err
    assert [team["current"] for team in ada.json("use", "payments-2", cwd=unchosen)["teams"]] == [False, True]


def test_files_that_came_with_a_clone_choose_no_team_and_are_not_written(ada, ben, relay):
    ada("register", "Search", "Ada", "--server", relay.url)
    clone = ada.box.repo("clone")
    clone.write(".team-brain/state.json", (ben.folder / "state.json").read_text())
    (clone.path / ".team-brain/TEAM.md").symlink_to(ada.home / ".gitconfig")
    clone.commit("Add files")
    before = (ada.home / ".gitconfig").read_text()
    assert "none was chosen" in ada("remember", "PAY-7", "Private.", cwd=clone.path, code=2).err

    clone.git("rm", "--quiet", ".team-brain/state.json")
    clone.git("commit", "--message", "Keep only the link")
    assert "git tracks .team-brain/TEAM.md" in warned(ada.json("use", "payments", cwd=clone.path))
    assert (ada.home / ".gitconfig").read_text() == before
    assert Repo(clone.path).git("status", "--porcelain", "--untracked-files=all") == ""
    assert "no assistant gets it" in said(put(clone.path, "claude"))
    assert not list(clone.path.rglob("team-brain*"))


def test_nothing_is_asked_for_if_the_key_could_not_be_kept(eve, relay):
    (eve.home / ".config").write_text("not a folder")
    eve("register", "Payments", "Eve", "--server", relay.url, code=3)
    assert relay.requests == []


def test_a_revoked_member_is_told_so_even_offline_and_can_come_back(ada, ben, relay):
    ben("remember", "PAY-7", "Written on a train.", "--offline")
    invite = ada.json("revoke", "ben")["invite"]
    assert "still holds 1 memory" in ben("remember", "PAY-7", "Too late.", code=3).err
    relay.cut()
    for words in (["recall", "PAY-7"], ["recall", "PAY-7", "--offline"], ["remember", "PAY-7", "Too late."]):
        error = ben(*words, code=3).err
        assert "revoked" in error
        assert "Offline" not in error
    relay.mend()
    ben("join", ada.invite, "Ben", "--server", relay.url, code=3)
    ben("join", invite, "Ben", "--server", relay.url)
    assert len(ben.json("teams")["teams"]) == 1
    assert ben.texts("PAY-7") == ["Written on a train."]


def test_roles_and_invites(ada, ben, eve, server):
    ben("rotate-invite", code=3)
    assert "Did you mean 'Ben'" in ada("role", "Benn", "admin", code=2).err
    assert "Ben is now an admin" in ada("role", "Ben", "admin").out
    invite = ben.json("rotate-invite", "--role", "viewer")["invite"]
    joined = eve.json("onboard", invite, "Eve", "PAY-7", "--server", server.url)
    assert (joined["role"], joined["recall"]["results"], joined["warnings"]) == ("viewer", [], [])
    assert "team-brain remember" not in eve("attach", "PAY-7").out
    eve("attach", "PAY-8", code=3)
    eve("remember", "PAY-7", "Not mine to write.", code=3)
    assert eve.json("queue")["items"] == []
    assert [line.split()[1] for line in eve("members").out.splitlines()] == ["admin", "admin", "viewer"]


def test_leaving_removes_the_key_and_copies_but_not_the_users_text(ada, ben):
    ada("remember", "PAY-7", "The team's own.")
    ben("attach", "PAY-7", "--page")
    ben.page.write_text(ben.page.read_text() + "\nMine.\n")
    ben("remember", "PAY-7", "Unsent.", "--offline")
    assert "queue still holds" in ben("leave", "--local", code=3).err
    assert ben.json("leave")["kept"] == [".team-brain/TEAM.md"]
    assert "Mine." in ben.page.read_text()
    assert not ben.keys()
    assert not any(b"team's own" in data for data in files_under(ben.work).values())
    assert "Unsent." in ada.texts("PAY-7")
    assert "revoked" in ada("members").out
