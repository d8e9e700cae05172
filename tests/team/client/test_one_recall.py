"""The team's memory in `engineer-brain recall`, and its refresh by `update`."""

import pytest

from engineer_brain.operations.notes.recall import recall
from engineer_brain.operations.run import begin
from engineer_brain.operations.team_copies import refresh_team
from tests.team.test_restore import copy_database, holding


@pytest.fixture
def server(database, start_server):
    return start_server(database)


@pytest.fixture
def run(ben, monkeypatch):
    """A run of Ben's `update`."""
    monkeypatch.setattr("engineer_brain.operations.team_copies.WAIT_SECONDS", 600)
    for name, value in ben.env.items():
        monkeypatch.setenv(name, value)
    (ben.work / ".engineer-brain").mkdir(exist_ok=True)
    return begin(ben.work)


def test_every_initiative_is_searched_from_the_copy(ada, ben, relay, run):
    ada("attach", "SHIP-2")
    ada("remember", "SHIP-2", "Labels jam the xylophone printer.")
    ada("remember", "PAY-7", "The printer of receipts is slow.")

    def found():
        return sorted((result.origin, result.path) for result in recall(run, "printer").results)

    assert refresh_team(run) == []
    assert "receipts" in ben.page.read_text()
    relay.cut()
    relay.requests.clear()
    assert found() == [("Payments", "PAY-7#2"), ("Payments", "SHIP-2#1")]
    assert not relay.requests
    [warning] = refresh_team(run)
    assert "not brought up to date" in warning.message

    relay.mend()
    ada("forget", 1, "--erase")
    refresh_team(run)
    assert found() == [("Payments", "PAY-7#2")]
    assert b"xylophon" not in (run.workspace.cache / "recall.db").read_bytes()


def test_update_keeps_what_the_server_lost_and_its_copies_follow_erasures(box, database, ada, ben, run):
    ada("remember", "SHIP-2", "Call Quokka at home.")
    ada("remember", "PAY-7", "Call Wombat at home.")
    ben("breakdown", "PAY-7")
    refresh_team(run)
    recall(run, "home")
    assert holding(ben, "Quokka") == ["SHIP-2.json", "recall.db"]
    ada("forget", 1, "--erase")
    assert [initiative["key"] for initiative in ben.json("sync")["initiatives"]] == ["PAY-7"]
    assert holding(ben, "Quokka") == []
    ada("forget", 2, "--erase")
    assert refresh_team(run) == []
    assert holding(ben, "Wombat") == []

    copy_database(database, box.root / "copy")
    for key in ("PAY-7", "SHIP-2", "NEW-1"):
        ada("remember", key, f"Newer in {key}.")
    refresh_team(run)
    copy_database(database, box.root / "copy", back=True)
    [warning] = refresh_team(run)
    assert "It lacks 3 memories" in warning.message
    assert len(ben.json("lost", "--resend")["resent"]) == 3
    assert len(recall(run, "newer").results) == 3
    ben("leave")
    assert holding(ben, "Newer in") == []
