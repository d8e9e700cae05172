"""The team's memory in `engineer-brain recall`, and its refresh by `update`."""

from engineer_brain.operations.notes.recall import recall
from engineer_brain.operations.run import begin
from engineer_brain.operations.team_copies import refresh_team


def test_every_initiative_is_searched_from_the_copy(ada, ben, relay, monkeypatch):
    monkeypatch.setattr("engineer_brain.operations.team_copies.WAIT_SECONDS", 600)
    ada("attach", "SHIP-2")
    ada("remember", "SHIP-2", "Labels jam the xylophone printer.")
    ada("remember", "PAY-7", "The printer of receipts is slow.")
    for name, value in ben.env.items():
        monkeypatch.setenv(name, value)
    (ben.work / ".engineer-brain").mkdir(exist_ok=True)
    run = begin(ben.work)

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
