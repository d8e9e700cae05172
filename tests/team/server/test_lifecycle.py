"""Servers of the tests' own: started together, set up by an operator, stopped and killed."""

from tests.team.failover import write_through_a_kill
from tests.team.support import Client, run_sql

TOKEN = "made-up-registration-token"


def test_a_killed_replica_loses_and_doubles_nothing(server, start_server):
    outcome = write_through_a_kill(start_server(server.database), server, writers=20, writes=4)
    assert outcome.is_sound, outcome
    assert outcome.acknowledged == 80, outcome
    assert outcome.retried, outcome


def test_replicas_that_start_together_migrate_once_and_share_their_limits(database, start_server):
    limits = {"TEAM_BRAIN_REGISTER_RATE": "3/hour", "TEAM_BRAIN_JOIN_RATE": "3/hour"}
    gated = start_server(database, TEAM_BRAIN_REGISTRATION_TOKEN=TOKEN, FORWARDED_ALLOW_IPS="*", **limits)
    closed = start_server(
        database,
        TEAM_BRAIN_REGISTRATION="closed",
        TEAM_BRAIN_TRUSTED_PROXIES="127.0.0.1",
        TEAM_BRAIN_ALLOWED_HOSTS="brain.example.com",
        **limits,
    )
    one, other = Client(gated.url), Client(closed.url)
    assert (gated.log + closed.log).count("Migrated") == 1

    assert "no new teams" in other.register(team="T", name="Ada", token=TOKEN, expect=403)["message"]
    for token in ("", "wrong"):
        assert "takes a token" in one.register(team="T", name="Ada", token=token, expect=403)["message"]
    ada = Client(gated.url, one.register(team="T", name="Ada", token=TOKEN))
    refused = one.send("register", team="T", name="Ada", token=TOKEN)
    assert (refused.status_code, 3000 < int(refused.headers["retry-after"]) <= 3600) == (429, True)

    def join(client, name, **headers):
        headers = {header.replace("_", "-"): value for header, value in headers.items()}
        return client.request("POST", "/v1/join", headers, json={"invite": ada.invite, "name": name}).status_code

    one.join(invite="a guess", name="Eve", expect=403)
    assert [join(other, "Bo"), join(one, "Cy"), join(other, "Di"), join(one, "Di")] == [200, 200, 429, 429]
    assert join(one, "Di", X_Forwarded_For="192.0.2.1") == 429  # it trusts no proxy
    assert join(other, "Di", X_Forwarded_For="192.0.2.1", Host="brain.example.com:443") == 200
    assert join(other, "Ed", X_Forwarded_For="192.0.2.1", Host="other.example.com") == 403
    assert ("join 192.0.2.1",) in run_sql(database, "SELECT bucket FROM attempts")

    with ada.watching() as messages:  # a stream does not hold up a shutdown, and ends in good order
        next(messages)
        gated.process.terminate()
        assert list(messages) == []
    gated.process.join(30)
    assert not gated.process.is_alive()
    assert "ERROR" not in gated.log
    assert TOKEN not in gated.log


def test_a_server_outlives_its_database(postgres, start_server):
    """Its user may create a schema and no more, so it also goes without pgvector."""
    admins = postgres.new_database()
    name = admins.rpartition("/")[2]
    run_sql(admins, f"CREATE USER {name} PASSWORD 'p@ss/w0rd'; GRANT CREATE ON DATABASE {name} TO {name}")
    url = f"postgres://{name}:p%40ss%2Fw0rd@127.0.0.1:{postgres.port}/{name}?pgbouncer=true"
    server = start_server(url, ENGINEER_BRAIN_SEMANTIC="1")
    ada = Client(server.url).new_team()
    ada.remember("PAY-7", text="kept")
    assert "for want of pgvector" in server.log
    with ada.watching() as messages:
        next(messages)
        run_sql(postgres.url(), f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        run_sql(
            postgres.url(), f"SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE datname = '{name}'"
        )
        assert [data["code"] for _, _, data in messages] == ["unavailable"]
    assert ada.health(expect=503)["code"] == ada.remember("PAY-7", text="later", expect=503)["code"] == "unavailable"
    run_sql(postgres.url(), f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert ada.health()["search"] == "keyword"
    run_sql(postgres.url(), f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    run_sql(postgres.url(), f"SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE datname = '{name}'")
    ada.remember("PAY-7", text="later", expect=503)
    assert [hit["memory"]["text"] for hit in ada.recall("PAY-7")["results"]] == ["kept"]
    assert "w0rd" not in server.log
    assert "Traceback" not in server.log
