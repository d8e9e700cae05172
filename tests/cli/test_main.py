import subprocess
import sys

import pytest
import typer

from engineer_brain.cli import main, quick
from engineer_brain.cli.app import build_app


def test_the_quick_path_knows_each_of_syncs_flags():
    command = typer.main.get_command(build_app("sync")).commands["sync"]
    assert {max(param.opts, key=len): param.name for param in command.params} == quick.VALUES | quick.SWITCHES


@pytest.mark.parametrize("words", ["sync --help", "sync --format html", "sync --author", "sync extra", "scan", ""])
def test_the_quick_path_leaves_the_rest_to_typer(words):
    assert quick.plain_sync(words.split()) is None


def test_both_paths_print_the_same(box):
    box.repo("api").commit("Work")
    common = ("--author", "sam@example.com", "--author", "x", "--as-of", "2026-06-17")
    assert box.run("sync", "--format", "slack", *common).stdout == box.run("sync", "--format=slack", *common).stdout


def test_sync_loads_nothing_heavy(box):
    box.repo("api").commit("Work")
    box.configure('exclude = ["old"]\nsemantic = false\nstandup_time = "9:30"\n[thresholds]\nbranch_days = 3')
    command = [sys.executable, "-X", "importtime", *box.command("sync")[1:]]
    loaded = {line.rpartition("|")[2].strip() for line in subprocess.getoutput(" ".join(command)).splitlines()}
    assert "jinja2" in loaded and not loaded & {"typer", "pydantic", "rich", "pygit2", "markdown_it", "httpx"}


def test_a_bug_exits_10_with_a_log_and_no_traceback(box, monkeypatch, capsys):
    monkeypatch.setattr(main, "_dispatch", lambda words: 1 / 0)
    with pytest.raises(SystemExit) as exit:
        main.main()
    (log,) = box.home.rglob("crash.log")
    assert exit.value.code == 10 and str(log) in capsys.readouterr().err and "ZeroDivisionError" in log.read_text()
