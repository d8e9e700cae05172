import subprocess
import sys
from pathlib import Path

import pytest
import typer

from engineer_brain.cli import main
from engineer_brain.cli.app import build_app
from engineer_brain.cli.framework.call import parse_quickly
from engineer_brain.cli.framework.program import Program
from engineer_brain.operations.verbs.work import SYNC
from tests.sandbox import NOW


def test_the_quick_path_reads_each_of_syncs_flags_as_typer_does():
    command = typer.main.get_command(build_app("sync")).commands["sync"]
    off = dict.fromkeys(["polish", "post", "again", "dry_run"], False)  # the hand-written command's, which need typer
    words = []
    for option in command.params:
        if option.name not in off:
            words += [option.opts[0]] if option.is_flag else [option.opts[0], "slack"]
    by_typer = command.make_context("sync", list(words)).params
    values = parse_quickly(SYNC, words).values
    assert {**values, **off, "workspace": Path(values["workspace"])} == by_typer


@pytest.mark.parametrize("words", ["--help", "--format html", "--author", "extra", "--format=slack", "-q", "--post"])
def test_the_quick_path_leaves_the_rest_to_typer(words):
    assert parse_quickly(SYNC, words.split()) is None


@pytest.mark.parametrize("words", [["scan"], ["sync", "extra"], []])
def test_typer_gets_every_other_call(words, monkeypatch):
    handed_on = []
    monkeypatch.setattr(Program, "run", lambda self, words: handed_on.append(words))
    main._dispatch(words)
    assert handed_on == [words]


def test_both_paths_print_the_same(box):
    box.repo("api").commit("Work")
    common = ("--author", "sam@example.com", "--author", "x", "--as-of", "2026-06-17")
    assert box.run("sync", "--format", "slack", *common).stdout == box.run("sync", "--format=slack", *common).stdout


def test_sync_loads_nothing_heavy(box):
    box.repo("api").commit("Work")
    box.configure('exclude = ["old"]\nsemantic = false\nstandup_time = "9:30"\n[thresholds]\nbranch_days = 3')
    command = [sys.executable, "-X", "importtime", *box.command("sync")[1:]]
    loaded = {line.rpartition("|")[2].strip() for line in subprocess.getoutput(" ".join(command)).splitlines()}
    assert "jinja2" in loaded
    assert not loaded & {"typer", "pydantic", "rich", "pygit2", "markdown_it", "httpx"}


def test_a_bug_exits_10_with_a_log_and_no_traceback(box, monkeypatch, capsys):
    monkeypatch.setattr(main, "_dispatch", lambda words: 1 / 0)
    with pytest.raises(SystemExit) as exit:
        main.main()
    (log,) = box.home.rglob("crash.log")
    assert exit.value.code == 10
    assert str(log) in capsys.readouterr().err
    assert "ZeroDivisionError" in log.read_text()


@pytest.mark.parametrize(
    ("words", "template"), [("sync", "standup.j2"), ("sync -f plain", "standup.j2"), ("scan", "scan.j2")]
)
def test_a_failing_override_gives_our_wording_and_a_warning(box, words, template):
    box.repo("api").commit("Add refunds")
    override = box.work / ".engineer-brain/templates" / template
    override.parent.mkdir(parents=True)
    override.write_text("{% if %}")
    done = box.run(*words.split(), "--as-of", NOW, "--strict", code=1)
    assert "Add refunds" in done.stdout
    assert done.stderr.count(f"warning: {override}, line 1") == 1
