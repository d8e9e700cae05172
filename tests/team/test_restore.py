"""A server that goes back, and erasures, through the real commands on each engine."""

import gzip
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from tests.sandbox import files_under
from tests.team.client.test_pages import with_assistants
from tests.team.people import Person, warned
from tests.team.support import Client, postgres_programs, run_sql

OLD = "Refunds settle in two days."
NEW = "Retries double a charge."
OLD_PRIVATE = "The customer Quokka owes us money."
NEW_PRIVATE = "We need to call Wombat at home."


@pytest.fixture
def server(database, start_server):
    return start_server(database)


@pytest.fixture
def people(box, server):
    """An operator, an admin and two members, with two memories that all have cached."""
    host, ada, ben, cy = (Person(box.root, name) for name in ("host", "ada", "ben", "cy"))
    ada.invite = ada.json("register", "Payments", "Ada", "--server", server.url)["invite"]
    ada("remember", "PAY-7", OLD)
    ada("remember", "PAY-7", OLD_PRIVATE)
    for member in (ben, cy):
        member("onboard", ada.invite, member.name.title(), "PAY-7", "--server", server.url)
    return host, ada, ben, cy


def holding(person, *words):
    """The names of the person's files that hold any of the words."""
    files = files_under(person.box.root)
    return sorted(path.name for path, data in files.items() if any(word.encode() in data for word in words))


def copy_database(database, saved, *, back=False):
    """Save the database, or put it back, with its engine's own tools."""
    if database.startswith("sqlite"):
        with (
            closing(sqlite3.connect(database.removeprefix("sqlite:///"))) as live,
            closing(sqlite3.connect(saved)) as copy,
        ):
            copy.backup(live) if back else live.backup(copy)
    elif back:
        subprocess.run([postgres_programs() / "pg_restore", "--clean", "--dbname", database, saved], check=True)
    else:
        subprocess.run([postgres_programs() / "pg_dump", "--format", "custom", "--file", saved, database], check=True)


def test_a_restore_keeps_revocations_and_erasures_and_members_send_the_rest_again(people, server, database):
    host, ada, ben, cy = people
    assert "1 team with 2 memories" in host("backup", "monday.gz", "--database", database).out
    assert (host.work / "monday.gz").stat().st_mode & 0o077 == 0
    ada("remember", "PAY-7", NEW, "--source-ref", "gateway.py")
    ada("remember", "PAY-7", NEW_PRIVATE)
    ada("correct", 1, "Refunds settle in three days.")
    ben("remember", "PAY-8", "Only Ben follows this.")
    ada("forget", 2, "--erase")
    ada("forget", 4, "--erase")
    invite = ada.json("revoke", "Cy")["invite"]
    newcomer = Client(server.url, Client(server.url).join(invite=invite, name="Di"))
    cursor = newcomer.whoami()["cursor"]

    done = host.json("restore-backup", "monday.gz", "--database", database)
    assert (done["teams"], done["warnings"]) == (
        [{"team": "Payments", "memories": 1, "next_id": 6, "admin_invite": None}],
        [],
    )
    assert NEW.encode() in gzip.decompress((host.work / done["replaced"]).read_bytes())
    assert "revoked" in cy("sync", code=3).err
    Client(server.url).join(invite=ada.invite, name="Cy", expect=403)
    assert [hit["memory"]["text"] for hit in newcomer.recall("PAY-7", query="refund Quokka")["results"]] == [OLD]
    assert [event["action"] for event in newcomer.events(after=cursor)["events"]] == ["erased"]

    synced = ben("sync")
    assert "Up to date" not in synced.out
    assert "went back to an earlier state, as after a restore. It lacks 3 memories" in synced.err
    assert holding(ben, "Quokka", "Wombat") == []
    assert "lacks 3" in ben("leave", code=3).err
    assert NEW in ada("lost").out
    assert "Sent #3 again, as #6 in PAY-7" in ben("lost", "--resend").out
    assert ada.json("lost", "--resend") | {"team": ""} == {
        "team": "",
        "resent": [],
        "dropped": [],
        "memories": [],
        "warnings": [],
    }
    assert ada.texts("PAY-7") == [NEW, "Refunds settle in three days."]
    assert ada.texts("PAY-8") == ["Only Ben follows this."]
    back = newcomer.history(6)["memory"]
    assert (back["author"], back["first_author"], back["source_ref"]) == ("Ben", "Ada", "gateway.py")
    assert "sent again for Ada" in ada("recall", "PAY-7", "retries").out
    assert ben.json("sync")["warnings"] == []

    again = {name: back[name] for name in ("origin", "text", "kind", "source_ref", "author", "updated")}
    assert newcomer.resend("PAY-7", **again)["action"] == "unchanged"
    newcomer.correct(6, text="Newer.")
    assert "changed memory 6 since" in newcomer.resend("PAY-7", **again | {"text": "Older."}, expect=409)["message"]
    for origin in newcomer.erasures()["origins"]:
        assert "erased" in newcomer.resend("PAY-7", **again | {"origin": origin}, expect=409)["message"]
    assert len(newcomer.erasures()["origins"]) == 2


def test_members_notice_an_old_copy_of_the_database_that_has_reused_their_ids(box, people, server, database):
    _, ada, ben, cy = people
    copy_database(database, box.root / "copy")
    ada("remember", "PAY-7", NEW)
    ada("remember", "PAY-7", NEW_PRIVATE)
    ben("breakdown", "PAY-7")
    ada("forget", 2, "--erase")
    ada("forget", 4, "--erase")
    ada("revoke", "Cy")
    copy_database(database, box.root / "copy", back=True)
    [key] = cy.keys()
    for text in ("Another third.", "Another fourth.", "A fifth.", "A sixth."):
        Client(server.url, {"key": key}).remember("PAY-7", text=text)

    assert "may be another memory's" in ben("forget", 3, code=3).err
    assert [memory["text"] for memory in ben.json("lost")["memories"]] == [NEW, NEW_PRIVATE]
    ben("lost", "--resend")  # before anyone who knows of the erasures has come by
    assert "It has every memory" in warned(ada.json("sync"))
    assert cy.texts("PAY-7") == [NEW, "A sixth.", "A fifth.", "Another fourth.", "Another third.", OLD]
    ben("sync")
    assert holding(ada, "Quokka", "Wombat") == holding(ben, "Quokka", "Wombat") == []
    assert "You revoked Cy, whose key works again" in warned(ada.json("members"))
    assert "`team-brain revoke 3`" in warned(ada.json("sync"))
    assert ada.json("revoke", 3)["warnings"] == ada.json("sync")["warnings"] == []
    assert run_sql(database, "SELECT 1 FROM events WHERE text LIKE '%Quokka%' OR text LIKE '%Wombat%'") == []


def test_a_restore_without_the_old_database_stops_the_keys_and_skips_ids(people, server, engine, new_database):
    host, ada, ben, cy = people
    host("backup", "monday.gz", "--database", server.database)
    ben("remember", "PAY-7", NEW)
    server.database = new_database("sqlite" if engine == "postgresql" else "postgresql")
    restore = ("restore-backup", "monday.gz", "--database", server.database)
    assert "cannot tell who was revoked" in host(*restore, code=3).err
    [team] = host.json(*restore, "--old-keys", "stop")["teams"]
    server.restart()
    for member in (ada, ben, cy):
        assert "revoked" in member("sync", code=3).err
    cy("join", ada.invite, "Cy", "--server", server.url, code=3)
    assert ada.json("join", team["admin_invite"], "Ada", "--server", server.url)["id"] > 10_000
    cy("join", team["admin_invite"], "Cy", "--server", server.url, code=3)
    assert "lacks 1 memory" in ben("join", ada.json("rotate-invite")["invite"], "Ben", "--server", server.url).err
    [sent] = ben.json("lost", "--resend")["resent"]
    assert sent["memory"]["id"] == team["next_id"] > 10_000
    assert (sent["memory"]["author"], sent["memory"]["first_author"]) == ("Ben", "")
    assert ada.texts("PAY-7", "retries refunds") in ([OLD, NEW], [NEW, OLD])


def test_a_backup_that_will_not_do_changes_nothing(box, server, database):
    host, ada = Person(box.root, "host"), Client(server.url).new_team()
    ada.remember("PAY-7", text=OLD)
    host("backup", "good", "--database", database)
    assert "already exists" in host("backup", "good", "--database", database, code=3).err
    assert "no team server's" in host("backup", "other", "--database", "missing.db", code=3).err
    assert "restore-backup" in host("restore", "good", code=2).err
    ada.remember("PAY-7", text=NEW)
    before, good = ada.events(), (host.work / "good").read_bytes()
    lines = gzip.decompress(good).splitlines(keepends=True)
    for data, said in (
        (b"", "damaged"),
        (b"SQLite format 3\0", "damaged"),
        (good[:-5], "damaged"),
        (good[:200] + bytes([good[200] ^ 1]) + good[201:], "damaged"),
        (gzip.compress(b"".join([*lines, lines[-1]])), "damaged"),  # it fails after the old rows were deleted
        (gzip.compress(json.dumps(json.loads(lines[0]) | {"format": 99}).encode()), "A newer"),
    ):
        (host.work / "bad").write_bytes(data)
        assert said in host("restore-backup", "bad", "--database", database, code=3).err
    assert ada.events() == before
    (box.root / "broken.db").write_text(broken := "What a failing disk left. " * 9)
    assert "with --old-keys" in host("restore-backup", "good", "--database", box.root / "broken.db", code=3).err
    assert (box.root / "broken.db").read_text() == broken
    assert sorted(path.name for path in host.work.iterdir()) == ["bad", "good"]


def test_an_erasure_reaches_all_that_we_wrote_and_names_what_the_user_edited(people):
    _, ada, ben, cy = people
    second = ben.home / "second"
    with_assistants(ben, "claude")
    second.mkdir()
    ada("remember", "PAY-7", NEW_PRIVATE)
    for member, cwd in ((ada, None), (ben, None), (ben, second), (cy, None)):
        member("attach", "PAY-7", "--page", cwd=cwd)
        member("breakdown", "PAY-7", cwd=cwd)
    assert len(holding(ben, "Wombat")) == 9
    draft = cy.folder / "initiatives/PAY-7-breakdown.md"
    draft.write_text(edited := draft.read_text().replace("## Stories", "## My stories"))
    cy.page.write_text(cy.page.read_text().replace("Finding #3", "Mine") + f"\nTo do: {NEW_PRIVATE}\n")
    shutil.rmtree(ada.folder / "cache")

    assert ada.json("forget", 3, "--erase")["warnings"] == ben.json("recall", "PAY-7")["warnings"] == []
    assert holding(ada, "Wombat") == holding(ben, "Wombat") == []
    assert OLD in (ada.folder / "initiatives/PAY-7-breakdown.md").read_text()
    said = warned(cy.json("sync"))
    assert f"You have edited {draft}" in said
    assert f"You have edited {cy.page}" in said
    assert "saved your edits to .team-brain/TEAM.md, quotes an erased memory" in said
    assert draft.read_text() == edited
    assert str(draft) in warned(cy.json("sync"))

    ben("detach", "PAY-7")
    ada("forget", 2, "--erase")
    ben("sync", cwd=second)
    assert holding(ben, "Quokka") == []
    assert ben.json("leave")["kept"] == []
    assert holding(ben, "Refunds settle") == []
    assert "Kept .team-brain/initiatives/PAY-7-breakdown.md, which you have edited" in cy("leave").out
