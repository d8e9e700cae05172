import os
import re
import subprocess
import sys

import pytest
from typer.main import get_command

from engineer_brain.cli import app
from engineer_brain.cli.framework.manual import describe
from engineer_brain.cli.team import app as team_app
from engineer_brain.core.errors import InputError
from tests.sandbox import PROJECT

both = pytest.mark.parametrize("program", [app.PROGRAM, team_app.PROGRAM], ids=lambda program: program.name)


def entries(entry):
    found = []
    for below in entry.commands.values():
        found += [below, *entries(below)]
    return found


def all_entries(program):
    return entries(describe(get_command(program.build()), program.name))


def printed(program, words, capsys, code=0):
    with pytest.raises(SystemExit) as stop:
        program.run(words)
    assert stop.value.code == code
    return capsys.readouterr().out


@both
def test_five_verbs_with_examples_lead_and_each_verb_is_listed_once(program, capsys):
    text = printed(program, ["--help"], capsys)
    listed = re.findall(r"(?m)^  ([a-z][a-z-]*)  +[A-Z]", text)
    assert listed[:5] == list(program.first)
    only_named = [verb for row in re.findall(r"Also: (.+)", text) for verb in row.split(", ")]
    assert sorted(only_named) == sorted(program.only_named)
    assert sorted(listed + only_named) == sorted(program.verbs)
    assert all(f"$ {program.name} {verb}" in text for verb in program.first)
    assert printed(program, [], capsys, code=2) == printed(program, ["help"], capsys) == text


@both
def test_every_summary_is_a_short_sentence_and_every_parameter_is_explained(program):
    for entry in all_entries(program):
        assert entry.summary.endswith("."), entry.name
        assert len(entry.summary) <= 64, f"Shorten the first line of {entry.name}."
        assert all(meaning.endswith(".") for _, meaning in entry.arguments + entry.options), entry.name
        assert all(line.startswith(entry.name) for line in entry.examples)


@pytest.mark.parametrize("words", ["scan", "install", "recall", "review", "review approve", "notes inbox"])
def test_help_shows_no_types_or_escapes_and_fits_the_terminal(words, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = printed(app.PROGRAM, [*words.split(), "-h"], capsys)
    assert text.startswith(f"Usage: engineer-brain {words} ")
    assert "  --json  " in text
    assert not re.search(r"<(bool|int|str|path)>|\[\[|\{|\x1b", text)
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    ("program", "words", "advice"),
    [
        (app, "snyc", "Did you mean `engineer-brain sync`?"),
        (app, "Standups", "Did you mean `engineer-brain sync`?"),
        (app, "lint", "Did you mean `engineer-brain notes lint`?"),
        (app, "join", "Did you mean `team-brain join`?"),
        (app, "xyzzy", "'xyzzy'. `engineer-brain --help` lists"),
        (app, "notes lnt", "Did you mean 'lint'?"),
        (app, "sync --jsn", "Did you mean '--json'? See `engineer-brain sync --help`."),
        (app, "--json sync", "Options go after the command."),
        (app, "sync -f html", "'-f': 'html' is not one of 'markdown'"),
        (app, "why", "Missing argument 'TOPIC'. See `engineer-brain why --help`."),
        (team_app, "recal", "Did you mean `team-brain recall`?"),
    ],
)
def test_a_wrong_call_names_the_right_one(program, words, advice):
    with pytest.raises(InputError, match=re.escape(advice)):
        program.PROGRAM.run(words.split())


def modules_loaded_by(*words):
    code = "import atexit, sys, runpy; atexit.register(lambda: print(*sys.modules)); runpy.run_module('engineer_brain')"
    return set(subprocess.check_output([sys.executable, "-c", code, *words], text=True).split())


def test_help_loads_neither_rich_nor_other_verbs(box):
    loaded = modules_loaded_by("why", "-h")
    assert "engineer_brain.cli.framework.help" in loaded
    assert not loaded & {"rich", "engineer_brain.cli.commands.assistants", "engineer_brain.operations.install"}


@pytest.mark.parametrize("words", ["--help", "notes --help"])
def test_a_list_of_verbs_loads_none_of_them(box, words):
    loaded = modules_loaded_by(*words.split())
    operations = {name.split(".")[2] for name in loaded if name.startswith("engineer_brain.operations.")}
    assert operations == {"parameters", "run", "verbs"}
    assert "engineer_brain.cli.commands" not in loaded


def test_only_typers_public_modules_are_imported():
    for file in (PROJECT / "engineer_brain").rglob("*.py"):
        assert not re.search(r"\btyper(\.\w+)*\._|from typer\S* import _", file.read_text(encoding="utf-8")), file


def test_a_closed_pipe_is_no_failure(box):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(box.command("platforms"), stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
