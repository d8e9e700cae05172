import os
import pty
import shlex
import shutil
import subprocess
from contextlib import suppress

import pytest

from engineer_brain.core.errors import InputError
from engineer_brain.core.templates import data_folder
from engineer_brain.operations.install import install, uninstall
from engineer_brain.operations.platforms import platforms
from engineer_brain.operations.run import begin
from engineer_brain.operations.update import update
from tests.delivery.support import has_profile, tree
from tests.sandbox import NOW, files_under
from tests.scheduling.stand_ins import StandInSchedulers


def test_install_and_uninstall_from_the_command_line(box):
    box.repo("ledger").commit("feat: refunds")
    before = tree(box.work)
    printed = box.run("install", "all", box.work, "--as-of", NOW, "--offline").stdout
    assert "Claude Code gets your profile from CLAUDE.md." in printed
    for assistant in box.json("install", "all")["assistants"]:
        text = (box.work / assistant["profile"]).read_text()
        assert all(part in text for part in ("Sam Sample", "ledger", str(box.brain)))

    assert "Still installed: aider," in box.run("uninstall", "cursor", cwd=box.home).stdout, "it is remembered"
    box.run("uninstall", "all", box.work)
    assert tree(box.work) == before
    assert box.brain.exists()


def test_update_refreshes_only_what_is_installed(box):
    box.repo("ledger").commit("feat: refunds")
    run = begin(box.work, as_of=NOW)
    install(run, " Claude-Code, continue,claude")
    uninstall(run, "continue")
    box.repo("billing").commit("feat: invoices")
    assert [(file.path, file.action) for file in update(run).files] == [("CLAUDE.md", "updated")]
    assert "billing" in (box.work / "CLAUDE.md").read_text()


def test_a_dry_run_on_a_fresh_workspace_writes_nothing_anywhere(box):
    box.repo("ledger").commit("feat: refunds")
    before = files_under(box.root)
    printed = box.run("install", "claude", box.work, "--dry-run", "--as-of", NOW).stdout
    assert "+# Working with Sam Sample" in printed
    assert "CLAUDE.md: would be created" in printed
    assert files_under(box.root) == before


@pytest.mark.parametrize(("names", "hint"), [("claude,curser", "Did you mean 'cursor'"), (",", "Choose from aider")])
def test_a_wrong_name_fails_before_any_write(box, names, hint):
    with pytest.raises(InputError, match=hint):
        install(begin(box.work), names)
    assert not list(box.work.iterdir())


def test_uninstalling_nothing_writes_nothing(box):
    assert uninstall(begin(box.work), "all").removed == []
    assert not list(box.work.iterdir())


@pytest.mark.parametrize(
    ("names", "scope", "hint"),
    [("codex", "repo", "Did you mean 'repos'"), ("jetbrains", "user", "no user scope"), ("zed", "repos", "no repos")],
)
def test_a_scope_that_cannot_be_had_fails_before_any_write(box, names, scope, hint):
    with pytest.raises(InputError, match=hint):
        install(begin(box.work), names, scope=scope)
    assert not list(box.work.iterdir())


def test_auto_takes_what_is_on_the_machine_and_platforms_shows_it(box, monkeypatch):
    box.repo("ledger").commit("feat: refunds")
    programs = box.root / "bin"
    programs.mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(programs))
    run = begin(box.work, as_of=NOW)
    with pytest.raises(InputError, match="No assistant was found"):
        install(run, "auto")

    (programs / "qwen").touch(0o755)
    (box.home / ".vscode/extensions/saoudrizwan.claude-dev-3.0.0").mkdir(parents=True)
    monkeypatch.setenv("CODEX_HOME", str(programs))
    assert [each.name for each in install(run, "auto").assistants] == ["cline", "codex", "qwen"]
    rows = {row.name: row for row in platforms(run).platforms}
    assert rows.keys() == {file.parent.name for file in data_folder("platforms").glob("*/platform.toml")}
    assert rows["codex"].installed[0].profiles == ["AGENTS.md"]
    assert not rows["zed"].installed
    printed = box.run("platforms").stdout
    assert "qwen, workspace: AGENTS.md" in printed
    assert "unverified: every path" in printed

    install(run, "claude,junie", scope="user")
    (box.home / ".junie/its-own.log").touch()
    assert [row.name for row in platforms(run).platforms if row.found] == ["cline", "codex", "junie", "qwen"]


def test_a_script_is_told_the_command_for_a_wider_scope(box):
    box.repo("ledger").commit("feat: refunds")
    printed = box.run("install", "claude,codex,cursor", box.work).stdout
    commands = [shlex.split(line)[1:] for line in printed.splitlines() if line.startswith("  engineer-brain ")]
    assert [(words[1], words[-1]) for words in commands] == [("codex", "user"), ("cursor", "repos")]
    assert not (box.home / ".codex").exists()
    box.run(*commands[0], cwd=box.home)
    assert has_profile(box.home / ".codex/AGENTS.md")

    run = begin(box.work, as_of=NOW)
    assert not install(run, "codex").wider
    assert not install(begin(box.work / "ledger"), "zed", dry_run=True).wider, "the workspace is the repository"
    uninstall(run, "codex", scope="user")
    assert not (box.home / ".codex").exists()
    assert has_profile(box.work / "AGENTS.md")


def answer(box, typed, *args):
    """Install on a terminal, and return what it showed."""
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    with subprocess.Popen(box.command("install", *args), cwd=box.work, stdin=theirs, stdout=theirs) as process:
        os.close(theirs)
        shown = b""
        with suppress(OSError):  # Linux's end of file on a terminal
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert process.returncode == 0
    return shown.decode()


def test_a_terminal_gets_three_questions_for_scopes_hooks_files_and_the_refresh(box, capfd):
    schedulers = StandInSchedulers(box, broken=["systemctl"])
    ledger = box.repo("ledger")
    ledger.commit("feat: refunds")
    ledger.commit("fix: rounding", by="Sam Sample <sam@old.example>")
    shown = answer(box, b"1 3\ny\ny\n\x04", "codex,cursor")
    assert capfd.readouterr().err.count("sam@old.example may be you") == 1
    assert shown.count("[n]:") + shown.count("[y/N]:") == 3
    assert b"schedule run update" in schedulers.crontab.read_bytes()
    assert has_profile(box.home / ".codex/AGENTS.md")
    assert not (box.work / "ledger/.cursor").exists()
    assert (box.home / ".codex/hooks.json").exists()
    assert not (box.work / ".codex/hooks.json").exists()
    assert (box.work / ".cursor/hooks.json").exists()
    assert begin(box.work).settings.read_files == ("changelogs", "manifests")
    assert "# read_files" not in box.brain.with_name("config.toml").read_text()


def test_a_no_is_remembered(box):
    box.repo("ledger").commit("feat: refunds")
    assert answer(box, b"n\n\nn\n\x04", "claude").count("[y/N]") == 3
    assert "[y/N]" not in answer(box, b"\x04", "claude")
    assert not (box.work / ".claude/settings.local.json").exists()
    assert begin(box.work).settings.read_files == ()
