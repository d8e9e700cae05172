"""Runs the manual's commands, page by page and in order, on the demo workspace and a team server of the test's own."""

import json
import os
import re
import shutil
import signal
import sys
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest
from typer.core import TyperGroup
from typer.main import get_command

from engineer_brain.cli.main import main, team_main
from engineer_brain.operations.demo import demo
from tests.docs.pages import PAGES, PROGRAMS, in_code_spans, in_shell_blocks
from tests.notes.meetings import samples
from tests.team.support import Server

TODAY = "2026-12-16T10:00"
NEVER_END = {"mcp", "serve", "watch"}
ADDRESSES = ("--server", "--moved-to")
JOINED = tuple(f"{flag}=" for flag in ADDRESSES)

# What the pages take for granted, beside the demo.
NOTES = [
    ["remember", "Takes orders.", "--kind", "project", "--title", "Orders", "--fact", "database=Postgres 14"],
    ["remember", "Sent by [[Orders]].", "--title", "Webhooks"],
]
PROPOSAL = ["propose", "add", "Webhooks", "--text", "They are signed.", "--why", "The code says so."]
TEAM = [["attach", "PAY-7"], ["remember", "PAY-7", "Refunds go back to the card."]]


def pages_with(finder):
    found = {page.name: list(finder(page.read_text(encoding="utf-8"))) for page in PAGES}
    return [pytest.param(calls, id=name) for name, calls in found.items() if calls]


@cache
def root(program):
    return get_command(PROGRAMS[program].build())


def resolve(call):
    """The command that a call names, and the words that are left for it."""
    command, words = root(call[0]), call[1:]
    while words and words[0] in getattr(command, "commands", {}):
        command, words = command.commands[words[0]], words[1:]
    return command, words


def parse(call):
    command, words = resolve(call)
    if words and isinstance(command, TyperGroup):
        assert words[0].startswith("-"), f"{words[0]} is no command"
    context = command.make_context(call[0], list(words))
    assert not context.args, f"{context.args} is no command"


def can_run(call, known):
    """Not if it would ask for a token, never end, or needs an address or a placeholder that we have no value for."""
    verb = call[1] if call[1:] else ""
    if verb in NEVER_END or (verb == "login" and call[2:]) or (verb == "dashboard" and "--export" not in call):
        return False
    if verb == "schedule" and "list" not in call:  # tests/scheduling runs these, with stand-in schedulers
        return False
    if verb == "notion" or ("--post" in call and "--dry-run" not in call):
        return False
    addresses = [value for flag, value in pairwise(call) if flag in ADDRESSES]
    others = [word for word in call if re.fullmatch(r"[A-Z_]{2,}|.*(://|\$).*", word) or word.startswith(JOINED)]
    return all(word in known for word in addresses + others)


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    root = demo(tmp_path_factory.mktemp("docs") / "work", as_of=TODAY).workspace
    config = Path(root, ".engineer-brain/config.toml")  # the pages speak of a workspace of the user's own
    config.write_text(config.read_text().replace("services = false", ""))
    return root


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    started = Server(f"sqlite:///{tmp_path_factory.mktemp('team') / 'team.db'}")
    yield started
    started.kill()


@pytest.fixture
def run(box, sample, monkeypatch, capsys):
    """In this process, in a copy of the demo at ~/work, where the pages keep their repositories."""
    monkeypatch.chdir(shutil.copytree(sample, box.home / "work", symlinks=True))
    Path("api/docs/adr").mkdir(parents=True)  # for `mount add`
    Path("api/docs/adr/0007-queue.md").write_text("# Queue\n\nSample: webhooks wait in Redis streams.\n")
    Path("sync.vtt").write_text(samples.ZOOM)  # for `ingest`
    (box.home / ".cursor").mkdir()  # for `install auto` to find
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(*call):
        words = [os.path.expanduser(word) for word in call]  # noqa: PTH111 - as a shell does, to any word
        if "--as-of" not in words and any("--as-of" in each.opts for each in resolve(words)[0].params):
            words += ["--as-of", TODAY]
        monkeypatch.setattr(sys, "argv", words)
        try:
            code = (main if words[0] == "engineer-brain" else team_main)()
        except SystemExit as stop:
            code = stop.code
        printed = capsys.readouterr()
        assert not code or (code == 1 and {"--check", "--strict"} & set(words)), f"{' '.join(call)}\n{printed.err}"
        assert printed.out.strip(), f"{' '.join(call)} printed nothing"
        return printed.out

    return run


def own_values(calls, run, request):
    """The ids, invite and address that the pages show -> those of this run."""
    known, verbs = {}, {call[1] for call in calls if call[1:]}
    if verbs & {"notes", "review", "propose", "restore", "forget"}:
        for words in NOTES:
            run("engineer-brain", *words)
        known["f791"] = json.loads(run("engineer-brain", *PROPOSAL, "--json"))["proposal"]["id"]
        known["d7c7810bbb"] = json.loads(run("engineer-brain", "history", "--json"))["versions"][0]["id"]
    if any(call[0] == "team-brain" for call in calls):
        url = request.getfixturevalue("server").url
        invite = json.loads(run("team-brain", "register", "Sample", "Kim", "--server", url, "--json"))["invite"]
        known |= {"URL": url, "http://127.0.0.1:7411": url, "INVITE": invite}
        for words in (["join", invite, "Lee", "--server", url], *TEAM):  # the last admin could not leave
            run("team-brain", *words)
    return known


@pytest.mark.parametrize("calls", pages_with(in_shell_blocks))
def test_a_pages_commands_run_or_at_least_parse(calls, run, request, record_property):
    known = own_values(calls, run, request)
    for call in calls:
        record_property("run" if can_run(call, known) else "parsed", " ".join(call))
        if can_run(call, known):
            run(*(known.get(word, word) for word in call))
        else:
            parse(call)


@pytest.mark.parametrize("calls", pages_with(in_code_spans))
def test_commands_in_sentences_name_real_verbs_and_options(calls):
    for call in calls:
        command, words = resolve(call)
        if words and getattr(command, "commands", {}):
            assert words[0].isupper() or words[0][0] in "-[", f"`{' '.join(call)}` names no command"
        flags = {flag for each in command.params for flag in each.opts} | {"--help"}
        assert set(re.findall(r"--[a-z-]+", " ".join(words))) <= flags, f"`{' '.join(call)}` has no such option"


def test_calls_are_found_however_the_shell_wraps_them():
    page = """
```sh
eval "$(engineer-brain --completion bash)"  # engineer-brain sync
A_B=1 team-brain serve \\
  --port 0 > log
python3 install.py && engineer-brain capture "#1 > #2" | cat
```
```console
$ engineer-brain review
engineer-brain prints this
```
"""
    assert [call[1:] for call in in_shell_blocks(page)] == [
        ["--completion", "bash"],
        ["serve", "--port", "0"],
        ["capture", "#1 > #2"],
        ["review"],
    ]


@pytest.mark.parametrize("address", ["--server https://team.example", "--server team.example", "--server=team.example"])
def test_no_call_runs_against_another_server(address):
    assert not can_run(f"team-brain register Payments Sam {address}".split(), {"URL": "ours"})


@pytest.mark.parametrize("call", ["team-brain serve --prot 1", "engineer-brain lgoin", "engineer-brain logout"])
def test_a_wrong_call_does_not_parse(call):
    with pytest.raises(Exception, match=r"No such option|is no command|Missing parameter"):
        parse(call.split())
