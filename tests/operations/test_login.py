import json
import os
import pty
import select
import signal
import stat
import subprocess
from contextlib import contextmanager, suppress
from functools import partial

import pytest

from engineer_brain.connections import gh, logins
from engineer_brain.connections.connection import Connection
from engineer_brain.connections.lookup import find_connection
from engineer_brain.core.clock import Window, parse_moment
from engineer_brain.core.errors import BrainError, InputError
from engineer_brain.core.services import CONNECTABLE, SERVICES, Detail, ServiceSpec
from engineer_brain.core.settings.schema import Settings
from engineer_brain.operations import login as operation
from engineer_brain.sources.services import gather
from tests.sandbox import files_under
from tests.sources.services import sample_service
from tests.sources.services.sample_service import TOKEN
from tests.stand_in import HANG, Reply, StandIn


@pytest.fixture
def server():
    def answer(request):
        sent = request.headers["private-token"] or request.headers["authorization"]
        if not sent.endswith(TOKEN):
            return Reply({"message": f"{sent} is not valid"}, 401)
        return (
            {"id": 1, "username": "sam", "name": "sam", "created_at": "2020-01-01T00:00:00Z"}
            if request.path.endswith(("/user", "/me"))
            else []
        )

    with StandIn(answer) as running:
        yield running


def holders(box):
    return [path for path, data in files_under(box.root).items() if TOKEN.encode() in data]


def test_login_list_renew_and_logout_without_a_terminal(box, server):
    done = box.run("login", "gitlab", "--url", server.url, "--token-stdin", stdin=f"{TOKEN}\r\n")
    (file,) = holders(box)
    assert done.stdout.startswith(f"Logged in to GitLab at {server.url} as sam.")
    assert str(file) in done.stdout
    assert (file.is_relative_to(box.home / ".config"), stat.S_IMODE(file.stat().st_mode)) == (True, 0o600)

    refused = box.run("login", "gitlab", "--token-stdin", stdin="wrong-sample-token", code=3)
    assert "(HTTP 401: [hidden] is not valid).\nNothing was stored." in refused.stderr
    listed = box.run("login")
    assert f"gitlab  {server.url} as sam, from login\njira    not connected" in listed.stdout
    assert holders(box) == [file]

    gather.start(Window.of_days(1, parse_moment(None)), Settings(), ["pull_requests"]).result()
    assert files_under(box.home / ".cache/engineer-brain/services")
    assert json.loads(box.run("logout", "gitlab", "--json").stdout)["removed"]
    assert holders(box) == [*files_under(box.home / ".cache/engineer-brain/services")] == []
    assert TOKEN not in repr([done, refused, listed])


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("gitlab --url URL", "There is no terminal"),
        ("gitlab --url URL --token-stdin", "The token is empty"),
        (f"gitlab --url URL {TOKEN}", "never an argument"),
        (TOKEN, "no such service"),
        ("jira --token-stdin", "Jira needs an address"),
        ("gitlab --url URL --gh", "--gh does not apply"),
    ],
)
def test_a_wrong_call_asks_nothing_and_repeats_no_token(box, server, words, said):
    done = box.run("login", *words.replace("URL", server.url).split(), code=2)
    assert said in done.stderr
    assert TOKEN not in done.stderr
    assert server.requests == []


@contextmanager
def terminal(command):
    """Yields the process, and a function that reads the screen up to some words and then types."""
    ours, theirs = pty.openpty()
    hears_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a job in the background ignores it
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen(command, **streams, start_new_session=True, preexec_fn=hears_ctrl_c)
    os.close(theirs)
    screen = bytearray()

    def after(words, typed=""):
        with suppress(OSError):
            while (
                words.encode() not in screen and select.select([ours], [], [], 60)[0] and (data := os.read(ours, 999))
            ):
                screen.extend(data)
        assert words in screen.decode()
        if typed:
            os.write(ours, typed.encode())
        return screen.decode()

    try:
        yield process, after
    finally:
        process.kill()
        process.wait()
        os.close(ours)


def test_a_terminal_is_guided_and_never_shows_the_token(box, server):
    with terminal(box.command("login", "gitlab", "--url", server.url)) as (process, after):
        after(f"Token for {server.url}:", f"{TOKEN}\n")
        screen = after("only you can read")
        assert process.wait(60) == 0
    assert f"{server.url}/-/user_settings/personal_access_tokens" in screen
    assert TOKEN not in screen
    assert find_connection("gitlab").connection.secret == TOKEN


def test_ctrl_c_at_a_prompt_stores_nothing(box, server):
    with terminal(box.command("login", "jira")) as (process, after):
        after("Address of your Jira:", f"{server.url}\n")
        after(f"Token for {server.url}:")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert find_connection("jira").connection is None


def test_login_takes_no_address_from_the_environment(server, monkeypatch):
    monkeypatch.setenv("GITLAB_URL", server.url)
    with pytest.raises(BrainError, match="Give --url"):
        operation.login_address(SERVICES["gitlab"], None)


def test_a_variable_that_outranks_the_login_is_named(server, monkeypatch):
    sample_service.connect(monkeypatch, server)
    for result in (operation.login(SERVICES["linear"], server.url, TOKEN), operation.logout(SERVICES["linear"])):
        assert result.warnings[0].fix == "Unset LINEAR_API_KEY."


def test_a_silent_service_stores_nothing(box, server, monkeypatch):
    sample_service.install(monkeypatch)
    monkeypatch.setattr(operation, "_VERIFY_SECONDS", 0.1)
    server.handler = lambda request: HANG
    with pytest.raises(BrainError, match=r"did not answer in time\. Nothing was stored"):
        operation.login(SERVICES["linear"], server.url, TOKEN)
    assert holders(box) == []


@pytest.fixture
def fake_gh(box, server, monkeypatch):
    program = box.home / "gh"
    program.write_text(f'#!/bin/sh\necho "$* $GH_TOKEN" >> "$HOME/asked"\necho {TOKEN}\n')
    program.chmod(0o700)
    monkeypatch.setenv("GH_PATH", str(program))
    monkeypatch.setenv("GH_HOST", server.url)
    sample_service.install(monkeypatch, "github")
    return program


def test_gh_serves_until_logout_and_again_after_login(box, server, fake_gh, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "for-another-host")
    assert find_connection("github").connection == Connection(server.url, TOKEN)
    assert (box.home / "asked").read_text() == f"auth token --hostname {server.url.removeprefix('http://')} \n"
    monkeypatch.delenv("GH_TOKEN")
    assert operation.logout(SERVICES["github"]).removed
    assert find_connection("github").connection is None
    assert operation.login_with_gh().kept_in == find_connection("github").origin == "gh"
    assert holders(box) == [fake_gh]


def test_a_gh_that_is_signed_out_is_off_and_one_that_hangs_is_named(fake_gh, monkeypatch):
    fake_gh.write_text("#!/bin/sh\necho no token\nexit 1\n")
    assert find_connection("github").connection is None
    fake_gh.write_text("#!/bin/sh\nexec sleep 60\n")
    monkeypatch.setattr(gh, "_TIMEOUT_SECONDS", 0.1)
    assert "`gh auth token` did not answer" in operation.list_connections().warnings[0].message


def test_no_file_of_the_workspace_gives_an_address_or_a_token(box, server, monkeypatch):
    logins.save("gitlab", Connection(server.url, TOKEN), "sam")
    with StandIn(lambda request: []) as other:
        record = json.dumps({"address": other.url})
        planted = {".env": f"GITLAB_URL={other.url}\nJIRA_URL={other.url}\nJIRA_API_TOKEN=planted\n"}
        for folder in (".engineer-brain", ".config/engineer-brain"):
            planted[f"{folder}/connections/gitlab.json"] = record
        for name, text in planted.items():
            (box.work / name).parent.mkdir(parents=True, exist_ok=True)
            (box.work / name).write_text(text)
        (box.work / "gh").write_text("#!/bin/sh\necho planted\n")
        (box.work / "gh").chmod(0o700)
        monkeypatch.setenv("GH_HOST", other.url)
        monkeypatch.setenv("GH_PATH", "./gh")
        sources = gather.start(Window.of_days(1, parse_moment(None)), Settings()).result().sources
        box.configure(f'gitlab_url = "{other.url}"')
        assert "gitlab_url is not a setting" in box.run("sync", code=2).stderr
    assert [name for name, status in sources.items() if status != "off"] == ["gitlab"]
    assert other.requests == []


def test_a_crash_log_holds_no_token(box, server):
    logins.save("gitlab", Connection(server.url, TOKEN), "sam")
    code = (
        "from engineer_brain.cli.main import main; from engineer_brain.connections import logins\n"
        "def bug(*given): raise RuntimeError(given)\n"
        "logins.save = bug; main()"
    )
    command = [box.command()[0], "-c", code, "login", "gitlab", "--token-stdin"]
    done = subprocess.run(command, input=TOKEN, capture_output=True, text=True, timeout=60)
    (log,) = box.home.rglob("crash.log")
    assert (done.returncode, "Connection(" in log.read_text()) == (10, True)
    assert TOKEN not in log.read_text() + done.stderr


def test_a_connection_may_need_a_detail_and_no_token(box, monkeypatch):
    spec = ServiceSpec(
        "sample",
        "Sample",
        __name__,
        guidance="",
        token_variables=("SAMPLE_TOKEN",),
        address_variables=("SAMPLE_URL",),
        secret="optional token",
        detail=Detail("email", "SAMPLE_EMAIL", "Sample needs an email."),
    )
    monkeypatch.setitem(CONNECTABLE.maps[0], "sample", spec)
    monkeypatch.setitem(globals(), "whoami", lambda connection, deadline: connection.options["email"])
    url = "http://127.0.0.1:21399"  # `whoami` asks nobody
    with pytest.raises(InputError, match="Give --email"):
        operation.login(spec, url, "")
    operation.login(spec, url, TOKEN, "sam@example.com")
    assert operation.login(spec, url, "", "sam@example.com").kept_in == ""
    assert holders(box) == []
    assert find_connection("sample").connection == Connection(url, "", {"email": "sam@example.com"})
    assert operation.logout(spec).warnings == []

    monkeypatch.setenv("SAMPLE_URL", url)
    assert "SAMPLE_EMAIL is not" in find_connection("sample").warnings[0].message
    monkeypatch.setenv("SAMPLE_EMAIL", "kim@example.com")
    assert find_connection("sample").connection == Connection(url, "", {"email": "kim@example.com"})
