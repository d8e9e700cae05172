from concurrent.futures import ThreadPoolExecutor

import pytest

from engineer_brain.connections.incoming import Rate
from engineer_brain.team.server.admission import count_attempt
from engineer_brain.team.server.database import Database
from engineer_brain.team.server.problems import ApiError
from engineer_brain.team.wire import new_credential
from tests.team.support import Client, run_sql


def test_keys_and_invites_are_stored_hashed(ada, server):
    bo = ada.add("Bo")
    assert (bo.invite, bo.whoami()["member"]["role"], bo.whoami()["team_id"]) == (
        None,
        "member",
        ada.whoami()["team_id"],
    )
    kept = str([run_sql(server.database, f"SELECT * FROM {table}") for table in ("teams", "members", "invites")])
    assert not any(secret[4:] in kept + server.log for secret in (ada.key, bo.key, ada.invite))
    [(stored,)] = run_sql(server.database, f"SELECT key_hash FROM members WHERE id = {ada.id}")
    Client(server.url, {"key": stored}).whoami(expect=401)


def test_a_client_may_bring_a_key_that_is_new(ada, stranger):
    key = new_credential("tbk_")
    assert stranger.join(invite=ada.invite, name="Bo", key=key)["key"] == key
    for offered, status in {key: 409, ada.key: 409, "tbk_1234": 400, ada.invite: 400}.items():
        stranger.join(invite=ada.invite, name="Cy", key=offered, expect=status)
        stranger.register(team="Search", name="Cy", key=offered, expect=status)
    assert [each["name"] for each in ada.members()["members"]] == ["Ada", "Bo"]


def test_names_are_distinct_in_a_team(ada, stranger):
    for name in ("ada", " ADA ", "A\u200bda", "Ádá"):
        assert stranger.join(invite=ada.invite, name=name, expect=409)["code"] == "conflict"
    for name, status in {"": 400, "\u200b": 400, "a\x00": 400, "x" * 81: 413, ada.invite: 422}.items():
        stranger.join(invite=ada.invite, name=name, expect=status)
    assert [each["name"] for each in ada.members()["members"]] == ["Ada"]


def test_rotating_stops_the_old_invite_of_that_role(ada, stranger):
    for_viewers, for_members = ada.rotate(role="viewer")["invite"], ada.rotate()["invite"]
    stranger.join(invite=ada.invite, name="Late", expect=403)
    stranger.join(invite="\x00\ud800", name="Odd", expect=403)
    assert stranger.join(invite=for_viewers, name="Vi")["member"]["role"] == "viewer"
    assert stranger.join(invite=f"{for_members}\n", name="Bo")["member"]["role"] == "member"
    ada.rotate(role="admin", expect=400)


def test_a_revoked_member_cannot_come_back_with_an_old_invite(ada, stranger):
    bo, for_viewers = ada.add("Bo"), ada.rotate(role="viewer")["invite"]
    bo.remember("PAY-7", text="stays")
    revoked = ada.revoke(bo.id)
    assert "revoked" in bo.whoami(expect=401)["message"]
    for invite in (ada.invite, for_viewers):
        stranger.join(invite=invite, name="Bo again", expect=403)
    assert ada.revoke(bo.id) == revoked | {"invite": None}
    ada.set_role(bo.id, role="admin", expect=409)
    assert stranger.join(invite=revoked["invite"], name="Bo")["member"]["id"] != bo.id
    assert ada.history(1)["memory"]["author"] == "Bo"


def test_the_last_admin_stays(ada):
    bo = ada.add("Bo")
    for refused in (
        ada.leave(expect=409),
        ada.revoke(ada.id, expect=409),
        ada.set_role(ada.id, role="member", expect=409),
    ):
        assert "last admin" in refused["message"]
    ada.set_role(bo.id, role="admin")
    assert ada.revoke(ada.id)["invite"] is None
    bo.leave(expect=409)


def test_two_admins_cannot_remove_each_other(stranger, replica):
    for _ in range(4):
        ada = stranger.new_team()
        bo = ada.add("Bo", "admin").at(replica)
        with ThreadPoolExecutor(2) as pool:
            answers = pool.map(lambda who, whom: who.send("revoke", whom.id), (ada, bo), (bo, ada))
        assert sorted(answer.status_code for answer in answers) == [200, 401]


def test_attempts_are_counted_by_address_and_start_again(server):
    database, rate = Database(server.database), Rate(1, 3600)
    for first, same in [("2001:db8::1", "2001:db8::2"), ("192.0.2.1", "::ffff:192.0.2.1"), ("", "nonsense")]:
        count_attempt(database, "try", first, rate)
        with pytest.raises(ApiError, match="Try again in 60 minutes"):
            count_attempt(database, "try", same, rate)
    run_sql(server.database, "UPDATE attempts SET until = '2001-01-01 00:00:00' WHERE bucket LIKE 'try %'")
    count_attempt(database, "try", "192.0.2.1", rate)
    database.engine.dispose()
    assert run_sql(server.database, "SELECT count FROM attempts WHERE bucket LIKE 'try %'") == [(1,)]
