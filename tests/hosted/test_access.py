"""Every route and tool that the application has, as each kind of caller."""

import json

import pytest
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from engineer_brain.hosted import access
from engineer_brain.mcp.table import TOOLS
from tests.hosted.conftest import URL, client_of, new_token, signed_in
from tests.mcp.over_http import HttpAgent
from tests.sandbox import files_under

# Stated here again, so that a change to the server's own table fails a test.
PUBLIC = {"/sign-in", "/signed-in", "/manifest.webmanifest", "/worker.js", "/icon-192.png", "/icon-512.png"}
FOR_TOKENS = {"read": {"/mcp"}, "capture": {"/mcp", "/capture"}, "read,propose": {"/mcp"}}


@pytest.fixture
def proposal(box):
    box.run("remember", "Quokka takes orders.", "--title", "Orders")
    return box.json("propose", "add", "Orders", "--text", "And refunds.", "--why", "Seen.")["proposal"]["id"]


def reached_by(client, app, **fields):
    """Return the paths that the guard lets the client through to."""
    reached = set()
    for route in sorted(app.router.routes, key=lambda route: route.path == "/sign-out"):
        for method in route.methods:
            body = fields if method == "POST" else None
            answer = client.request(method, route.path.replace("{name}", "notes"), json=body)
            assert answer.headers["cache-control"] == "no-store"
            if answer.status_code not in (401, 403) or route.path == "/signed-in":  # which refuses for want of a code
                reached.add(route.path)
    return reached


def test_each_caller_reaches_only_its_routes(box, configure, start, proposal, monkeypatch):
    monkeypatch.setattr(access, "STRANGER_RATE", 1000)
    configure()
    app = start()
    app.router.routes.append(Route("/tomorrow", lambda request: PlainTextResponse("Quokka")))
    revoked = client_of(app, new_token(box, "old"))
    assert revoked.post("/capture", json={}).status_code == 400
    box.run("token", "revoke", "old")
    before = files_under(box.work / ".engineer-brain/notes")

    for stranger in (client_of(app), revoked):
        stranger.headers["origin"] = URL
        assert reached_by(stranger, app, proposal=proposal, text="Mine") == PUBLIC
    owner = signed_in(app)
    for scope, paths in FOR_TOKENS.items():
        bot = client_of(app, new_token(box, scope.replace(",", " "), scope))
        bot.cookies.update(owner.cookies)
        bot.headers["origin"] = URL
        assert reached_by(bot, app, proposal=proposal) == PUBLIC | paths
    assert files_under(box.work / ".engineer-brain/notes") == before
    assert len(box.json("review", "list")["proposals"]) == 1

    assert owner.post("/do/approve", json={"proposal": proposal}).status_code == 200
    assert "And refunds." in owner.get("/part/notes?note=Orders").text
    closed = {route.path for route in app.router.routes} - reached_by(owner, app)
    assert closed == {"/mcp", "/capture", "/tomorrow"}, "Open a new route in hosted/access.py, or list it here."


def test_a_cookie_serves_only_our_own_page(configure, start):
    configure()
    owner = signed_in(start())
    line = {"text": "win: shipped"}
    for origin in ("https://elsewhere.test", "http://brain.test", "null"):
        assert owner.post("/do/capture", json=line, headers={"origin": origin}).status_code == 403
    assert owner.get("/", headers={"host": "elsewhere.test", "x-forwarded-host": "brain.test"}).status_code == 403
    assert "Captured as a win: shipped" in owner.post("/do/capture", json=line).text
    del owner.headers["origin"]
    assert owner.post("/do/capture", json=line).status_code == 401
    for view in ("standup", "history", "expertise", "review"):
        assert owner.get(f"/part/{view}").status_code == 200


def test_the_sdk_lists_and_calls_only_the_tools_of_a_tokens_scopes(box, start, proposal):
    app = start()
    usual, bot, writer = (
        HttpAgent("http://127.0.0.1", new_token(box, f"with {len(scopes)} {' '.join(scopes)}", *scopes), app)
        for scopes in ([], ["capture"], ["read", "propose"])
    )
    assert usual.tools() == {tool.name for tool in TOOLS if tool.effect == "reads"} | {"capture"}
    assert bot.tools() == {"capture"}
    assert writer.tools() == (usual.tools() - {"capture"}) | {"remember", "forget", "propose"}
    for agent, tool in ((bot, "recall"), (usual, "forget"), (writer, "update"), (writer, "review_approve")):
        assert agent.refusal(lambda client, tool=tool: client.call_tool(tool, {})).startswith("There is no tool")
    assert bot.refusal(lambda client: client.read_resource("engineer-brain://BRAIN.md")).startswith("There is no res")

    assert bot.call("capture", text="done: paired on refunds")["unconfirmed"] is True
    assert "Paired on refunds (unconfirmed)" in usual.call("sync")["text"]
    assert usual.call("recall", query="quokka")["results"][0]["title"] == "Orders"
    assert "no profile yet" in usual.read("engineer-brain://profile")
    writer.call("forget", name="Orders")
    assert box.json("notes", "show", "Orders")["note"]["status"] == "active"


def test_a_token_that_only_captures_learns_nothing_of_the_inbox(box, start):
    app = start()
    token = new_token(box, "bot", "capture")
    bot, shortcut = HttpAgent("http://127.0.0.1", token, app), client_of(app, token, "http://127.0.0.1")
    guesses = ("blocked: no sandbox", "unblocked: sandbox")
    of_an_empty_inbox = [bot.call("capture", text=guess, dry_run=True) for guess in guesses]
    box.run("capture", "blocked: no sandbox")
    assert [bot.call("capture", text=guess, dry_run=True) for guess in guesses] == of_an_empty_inbox
    assert str(box.work) not in str(of_an_empty_inbox)
    assert shortcut.post("/capture", json={"text": guesses[0]}).json()["action"] == "captured"
    reader = client_of(app, new_token(box, "phone"), "http://127.0.0.1")
    assert reader.post("/capture", json={"text": guesses[0]}).json()["action"] == "duplicate"


def test_without_sign_in_only_tokens_work_and_within_limits(box, start, monkeypatch):
    monkeypatch.setattr(access, "TOKEN_RATE", 8)
    app = start()
    token = new_token(box, "phone")
    stranger, phone = (client_of(app, each, "http://127.0.0.1") for each in (None, token))
    assert "pages are closed" in stranger.get("/", headers={"accept": "text/html"}).text
    assert [stranger.get(path).status_code for path in ("/", "/sign-in", "/signed-in")] == [401] * 3
    assert phone.get("/").status_code == 403

    plain = {"content-type": "text/plain; charset=utf-8"}
    assert phone.post("/capture", content="\ufeffwin: café\r\n".encode(), headers=plain).json()["words"] == "café"
    assert phone.post("/capture", data={"text": "a & b", "kind": "plan"}).json()["kind"] == "plan"
    assert phone.post("/capture", json={"text": "x", "by_assistant": False}).status_code == 400
    assert phone.post("/capture", json={"text": f"the token is {token}"}).status_code == 409
    assert phone.post("/capture", content=b"[" * 9000, headers={"content-type": "application/json"}).status_code == 400
    assert phone.post("/capture", content=iter([b"x" * 9000] * 2), headers=plain).status_code == 413
    assert phone.post("/mcp", json={"text": "x" * 300_000}).status_code == 413
    assert [line["unconfirmed"] for line in box.json("notes", "inbox")["lines"]] == [True, True]

    limited = phone.post("/capture", json={"text": "one more"})
    assert (limited.status_code, int(limited.headers["retry-after"]) <= 60) == (429, True)
    assert stranger.get("/").status_code == 401


def test_tokens_are_stored_hashed_and_shown_once(box):
    token = box.run("token", "new", "phone").stdout.split()[0]
    stored = next(box.home.rglob("tokens.json"))
    assert token[4:] not in stored.read_text()
    assert stored.stat().st_mode & 0o077 == 0
    (listed,) = box.json("token", "list", as_of=None)["tokens"]
    assert (listed.keys(), listed["scopes"]) == ({"name", "scopes", "created"}, ["read", "capture"])
    assert "already" in box.run("token", "new", "phone", code=3).stderr
    assert "read, capture and propose" in box.run("token", "new", "x", "--scope", "approve", code=2).stderr
    assert "needs `read`" in box.run("token", "new", "x", "--scope", "propose", code=2).stderr
    assert token not in box.run("token", "revoke", token, code=2).stderr
    stored.write_text(json.dumps({"format": 2}))
    assert "A newer engineer-brain" in box.run("token", "new", "bot", code=3).stderr
