"""Two members and a stranger, through the real commands, on each engine."""

import json

from tests.sandbox import files_under
from tests.team.people import Person

FINDING = "The gateway has no idempotency key, so a retried charge is taken twice."
TASK = "Add an idempotency key to each charge at the gateway."
OFFLINE = "Who refunds the customers?"


def test_two_members_and_a_stranger(box, database):
    host, ada, ben, eve = (Person(box.root, name) for name in ("host", "ada", "ben", "eve"))
    with host.start("serve", "--port", 0, "--database", database, "--json") as server:
        url = json.loads(server.stdout.readline())["url"]
        invite = ada.json("register", "Payments", "Ada", "--server", url)["invite"]
        ada("attach", "PAY-7", "--title", "Stop double charges")
        first = ada.json("remember", "PAY-7", "The gateway is slow.", "--source-ref", "gateway.py")["memory"]
        assert "The gateway is slow." in ben("onboard", invite, "Ben", "PAY-7", "--server", url).out

        with ada.start("watch", "PAY-7", "--json", "--count", 2, "--timeout", 100) as watcher:
            assert "Watching PAY-7" in watcher.stderr.readline()
            assert ben.json("remember", "PAY-7", FINDING, "--source-ref", "gateway.py")["action"] == "updated"
            ben("remember", "PAY-7", TASK, "--kind", "task")
            seen = [json.loads(line) for line in watcher.stdout]
        assert [(event["by"], event["memory"]["text"]) for event in seen] == [("Ben", FINDING), ("Ben", TASK)]
        assert FINDING in ada.page.read_text()
        assert "The gateway is slow." in ada("history", first["id"]).out

        eve("join", "tbi_" + "0" * 40, "Eve", "--server", url, code=3)
        eve("register", "Payments", "Eve", "--server", url)
        eve("recall", "PAY-7", code=3)
        eve("correct", first["id"], "All is well.", code=3)
        assert "gateway" not in eve.said

    assert ben.json("remember", "PAY-7", OFFLINE)["action"] == "queued"
    cached = ben("recall", "PAY-7", "retries").out
    assert FINDING in cached
    assert "Offline: from the cache" in cached

    with host.start("serve", "--port", url.rpartition(":")[2], "--database", database) as server:
        assert url in server.stdout.readline()
        assert ben.json("sync")["delivered"] == 1
        assert ada.texts("PAY-7") == [OFFLINE, TASK, FINDING]
        ada("breakdown", "PAY-7")
        draft = (ada.folder / "initiatives/PAY-7-breakdown.md").read_text()
        assert f"{TASK[:-1]} [#2]" in draft
        assert f"{FINDING} [#1]" in draft
        assert f"{OFFLINE} [#3]" in draft
        assert ada.json("metrics")["total"]["reused"] == 2
        ada("revoke", "Ben")
        assert "revoked" in ben("recall", "PAY-7", code=3).err

    for member in (ada, ben, eve):
        [key] = member.keys()
        assert key not in member.said
        assert not any(key.encode() in data for data in files_under(member.work).values())
