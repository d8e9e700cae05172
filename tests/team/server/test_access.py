"""Every route that the application has, as each kind of caller."""

import pytest
from sqlalchemy import delete, exists, func, insert, select, text, update
from starlette.testclient import TestClient

from engineer_brain.team.server import models
from engineer_brain.team.server.app import create_app
from engineer_brain.team.server.database import Database
from engineer_brain.team.server.options import read_options
from engineer_brain.team.server.routes import Replica
from engineer_brain.team.server.scope import UnscopedError, team_scope
from engineer_brain.team.wire import ROUTES
from tests.team.support import Client, run_sql

# Stated here again, so that a change to the server's own table fails a test.
PUBLIC = {"openapi", "health", "register", "join"}
FOR_VIEWERS = {
    "whoami",
    "leave",
    "members",
    "initiatives",
    "memories",
    "recall",
    "history",
    "events",
    "watch",
    "metrics",
    "erasures",
}
FOR_MEMBERS = FOR_VIEWERS | {"attach", "remember", "correct", "restore", "forget", "resend", "report_erasures"}
LOST = {"origin": "9@2026-06-17T10:00:00.000000Z", "kind": "note", "source_ref": "", "updated": "2026-06-17T10:00Z"}
BODIES = {
    "remember": {"text": "theirs"},
    "correct": {"text": "theirs"},
    "set_role": {"role": "admin"},
    "resend": LOST | {"text": "theirs too", "author": "Kim"},
    "report_erasures": {"origins": []},
}
LAST = {"attach": 1, "resend": 1, "remember": 1, "leave": 2}
PRIVATE = ("Quokka", "Ada", "Payments")


def application():
    return create_app(Replica(read_options(), None, None, None))


GUARDED = [route for route in application().routes if route.name not in PUBLIC]


@pytest.fixture
def bo(ada):
    ada.attach("PAY-7", title="Quokka")
    ada.remember("PAY-7", text="Quokka plans", source_ref="Quokka.md")
    return ada.add("Bo")


def walk(client, member):
    """Each answer, by its route's name."""
    answers = {}
    for route in sorted(GUARDED, key=lambda route: LAST.get(route.name, 0)):
        [method] = route.methods
        path = route.path.format(key="PAY-7", id=member.id if "members" in route.path else 1)
        body = BODIES.get(route.name, {}) if route.body_field else None
        answers[route.name] = client.request(method, path, json=body)
    return answers


def state(ada):
    return ada.events(), ada.members(), ada.initiatives(), ada.history(1)


def statuses(answers):
    return {name: answer.status_code for name, answer in answers.items()}


def test_strangers_and_the_revoked_reach_nothing(ada, bo, stranger):
    gone = ada.add("Gone", "admin")
    ada.revoke(gone.id, keep_invites=True)
    before = state(ada)
    unknown = "tbk_" + "0" * 40
    for caller in (stranger, gone, Client(ada.url, {"key": unknown}), Client(ada.url, {"key": ada.invite})):
        answers = walk(caller, bo)
        assert statuses(answers) == dict.fromkeys(ROUTES.keys() - PUBLIC, 401)
        assert not any(word in answer.text for answer in answers.values() for word in PRIVATE)
    assert state(ada) == before


@pytest.mark.parametrize(("role", "allowed"), [("viewer", FOR_VIEWERS), ("member", FOR_MEMBERS)])
def test_a_role_reaches_only_its_routes(ada, bo, role, allowed):
    found = statuses(walk(ada.add("Cy", role), bo))
    assert found == {route.name: 200 if route.name in allowed else 403 for route in GUARDED}
    assert (ada.history(1)["memory"]["revision"] == 1) == (role == "viewer")


def test_another_teams_admin_neither_sees_nor_changes_anything(ada, bo, stranger):
    before = state(ada), ada.metrics()
    rival = stranger.new_team("Rivals", "Eve")
    first, second = walk(rival, bo), walk(rival, bo)  # by the second, it has a PAY-7 and a memory 1 of its own
    missing = {"set_role", "revoke", "memories", "recall", "history", "correct", "restore", "forget"}
    assert statuses(first) == {name: 404 if name in missing else 200 for name in first} | {"leave": 409}
    assert {name for name, status in statuses(second).items() if status == 404} == {"set_role", "revoke"}
    said = "".join(answer.text for each in (first, second) for name, answer in each.items() if name != "watch")
    with rival.watching(after=0) as messages:
        said += str([next(messages) for _ in range(rival.whoami()["cursor"] + 1)])
    assert "theirs" in said
    assert not any(word in said for word in PRIVATE)
    probe = rival.recall("PAY-7", query="Quokka Quokk")
    assert (probe["results"], probe["guesses"]) == ([], {})
    assert (state(ada), ada.metrics()) == before
    assert ada.add("The invite still works").whoami()["team"] == "Payments"


def test_a_route_without_a_stated_role_is_closed():
    app = application()
    app.get("/v1/new")(lambda: "open")
    app.get("/v1/other", name="health")(lambda: "open")
    client = TestClient(app, base_url="http://127.0.0.1")
    assert [client.get(path).status_code for path in ("/v1/new", "/v1/other")] == [403, 403]


def test_a_scope_confines_a_statement_that_names_no_team(ada, bo, stranger, server):
    rival = stranger.new_team("Rivals", "Eve")
    [(team_id,)] = run_sql(server.database, f"SELECT team_id FROM members WHERE id = {rival.id}")
    before, database, memory = state(ada), Database(server.database), models.MemoryRow
    owned = [mapper.class_ for mapper in models.Base.registry.mappers if mapper.class_ is not models.AttemptCountRow]
    with team_scope(database, team_id, write=True) as scope:
        assert {row.team_id for model in owned for row in scope.scalars(select(model))} == {team_id}
        assert scope.get(models.MemberRow, ada.id) is None
        assert scope.scalar(select(func.count()).select_from(memory)) == 0
        assert not scope.scalar(select(models.TeamRow.name).where(exists(select(memory.id))))
        assert scope.execute(update(memory).values(text="theirs")).rowcount == 0
        assert scope.execute(delete(models.EventRow)).rowcount == 0
        for statement in (text("SELECT * FROM memories"), select(memory.__table__), select(models.AttemptCountRow)):
            with pytest.raises(UnscopedError):
                scope.execute(statement)
        with pytest.raises(UnscopedError):
            scope.execute(insert(memory))
    with pytest.raises(UnscopedError), team_scope(database, team_id, write=True) as scope:
        scope.add(models.InviteRow(team_id=team_id - 1, role="admin", hash="x"))
    database.engine.dispose()
    assert state(ada) == before


def test_openapi_describes_the_routes_that_clients_are_written_from(stranger):
    document = stranger.request("GET", "/openapi.json").json()
    assert sum(map(len, document["paths"].values())) == len(ROUTES)
    for name, route in ROUTES.items():
        operation = document["paths"][route.path][route.method.lower()]
        assert (operation["operationId"], "security" in operation) == (name, name not in PUBLIC)
        assert {each["name"] for each in operation.get("parameters", []) if each["in"] == "query"} == {
            *route.parameters
        }
        assert f"/{route.answer.__name__}'" in str(operation["responses"]["200"])
        assert (
            f"/{route.body.__name__}'" in str(operation["requestBody"])
            if route.body
            else "requestBody" not in operation
        )
        assert set(operation["responses"]) == {"200", "default"}
