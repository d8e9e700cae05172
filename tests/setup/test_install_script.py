import os
import socket
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

import install
from tests.sandbox import PROJECT, files_under
from tests.setup.machine import call, index_env, run_the_main_job

SCRIPT = PROJECT / "install.py"


def test_the_demo_as_typed_then_an_upgrade_with_no_network_then_removal(box):
    git_config = (box.home / ".gitconfig").rename(box.root / "gitconfig")
    (box.root / "bin").mkdir()
    (box.root / "bin/python3").symlink_to(Path(sys.executable).resolve())
    env = index_env(PATH=f"{box.root / 'bin'}{os.pathsep}{os.environ['PATH']}")
    command, program = box.home / ".local/bin/engineer-brain", box.home / ".local/share/engineer-brain/program"

    done = call("python3", "install.py", "--demo", cwd=PROJECT, env=env)
    assert "double charges" in done.stdout
    assert f'export PATH={command.parent}:"$PATH"' in done.stderr
    assert "warning" not in done.stderr
    assert str(program / "env/bin/engineer-brain") in (box.home / ".cache/engineer-brain/demo/CLAUDE.md").read_text()

    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        offline = {"PIP_CONFIG_FILE": os.devnull, "PIP_INDEX_URL": f"http://127.0.0.1:{deaf.getsockname()[1]}/"}
        failed = call(sys.executable, SCRIPT, env=os.environ | offline, code=2)
        unchanged = call("python3", "install.py", "claude", box.work, "--author", "Sam", cwd=PROJECT, env=env | offline)
    assert "Installing" not in unchanged.stderr
    assert (box.work / "CLAUDE.md").exists()
    assert "cannot reach the package index" in failed.stderr
    assert "already installed is unchanged" in failed.stderr
    assert call(command, "--version").stdout.startswith("engineer-brain ")
    assert call(command.with_name("team-brain"), "--version").stdout.startswith("team-brain ")
    assert len(list(program.iterdir())) == 1

    git_config.rename(box.home / ".gitconfig")
    run_the_main_job(box, program / "env/bin", "projects")

    call(sys.executable, SCRIPT, "--remove")
    assert not list(command.parent.iterdir())
    assert not program.exists()
    assert list(box.home.rglob("BRAIN.md"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cursor"], "Give a platform and a workspace"),
        (["--dmeo"], "Give a platform and a workspace"),
        (["cursor", "nowhere"], "nowhere is not a folder"),
        (["--with", "teams"], "--with takes any of hosted, notion, semantic, team"),
        (["--with"], "--with takes any of hosted, notion, semantic, team"),
        (["--remove", "cursor"], "takes nothing else"),
    ],
)
def test_a_wrong_call_installs_nothing(box, arguments, message):
    assert message in call(sys.executable, SCRIPT, *arguments, code=2).stderr
    assert list(box.home.iterdir()) == [box.home / ".gitconfig"]


@pytest.mark.parametrize(
    ("git", "message"),
    [(None, "not on your PATH"), ("echo git version 2.25.1", "2.25 is too old"), ("exit 1", "does not run")],
)
def test_no_usable_git(box, git, message):
    if git:
        (box.work / "git").write_text(f"#!/bin/sh\n{git}\n")
        (box.work / "git").chmod(0o755)
    done = call(sys.executable, SCRIPT, "--demo", env=os.environ | {"PATH": str(box.work)}, code=2)
    assert message in done.stderr
    assert "Install git 2.39 or newer" in done.stderr


def test_too_old_a_python():
    pretend = f"import runpy, sys; sys.version_info = (3, 9, 0); runpy.run_path({str(SCRIPT)!r})"
    assert "needs Python 3.11 or newer" in call(sys.executable, "-c", pretend, code=2).stderr


def test_a_python_without_venv(box):
    (box.work / "venv.py").write_text("raise SystemExit('ensurepip is not available')")
    done = call(sys.executable, SCRIPT, env=os.environ | {"PYTHONPATH": str(box.work)}, code=2)
    assert "cannot make a virtual environment" in done.stderr
    assert not list(box.home.rglob("draft-*"))


@pytest.mark.parametrize(
    ("system", "variable", "data"),
    [
        ("linux", None, ".local/share"),
        ("linux", "XDG_DATA_HOME", "chosen"),
        ("darwin", None, "Library/Application Support"),
        ("win32", None, "AppData/Local"),
        ("win32", "LOCALAPPDATA", "chosen"),
    ],
)
def test_the_data_folder_of_each_system(box, system, variable, data):
    env = {variable: str(box.home / "chosen")} if variable else {}
    assert install.InstallPaths(system, box.home, env).program == box.home / data / "engineer-brain/program"


@pytest.fixture(params=["linux", "win32"])
def paths(request, box, monkeypatch):
    """With a stand-in for pip, which writes a command that names its environment as real launchers do."""

    def pip(paths, environment, *words):
        script = paths.script(environment, "engineer-brain")
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text(f"#!{paths.script(environment, 'python')}\n")

    monkeypatch.setattr(install, "run_pip", pip)
    monkeypatch.setattr(install, "build_environment", pip)
    return install.InstallPaths(request.param, box.home, {"PATH": ""})


def test_an_upgrade_replaces_the_environment_at_the_same_path(paths):
    command = install.install(paths, ["engineer-brain"]) / paths.file_name("engineer-brain")
    (paths.environment / "of-the-first").touch()
    install.install(paths, ["engineer-brain"])
    assert list(paths.program.iterdir()) == [paths.environment]
    assert not (paths.environment / "of-the-first").exists()
    assert str(paths.environment) in command.read_text()


def test_a_changed_source_or_extra_needs_a_new_build(tmp_path, monkeypatch):
    monkeypatch.setattr(install, "PROJECT", tmp_path)
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates/a.j2").write_text("one")
    first = install.source_fingerprint(())
    (tmp_path / "templates/__pycache__").mkdir()
    (tmp_path / "templates/__pycache__/compiled").touch()
    assert first == install.source_fingerprint(()) != install.source_fingerprint(["team"])
    (tmp_path / "templates/a.j2").write_text("two")
    assert first != install.source_fingerprint(())


def test_upgrades_keep_the_extras_until_they_are_taken_out(paths):
    def upgrade(*arguments):
        extras, rest = install.choose_extras(paths, list(arguments))
        install.install(paths, ["engineer-brain"], extras)
        return extras, rest

    assert upgrade("cursor", ".", "--with", "team", "--offline") == ({"team"}, ["cursor", ".", "--offline"])
    assert upgrade() == ({"team"}, [])
    assert upgrade("--with=semantic") == ({"team", "semantic"}, [])
    assert upgrade("--without", "team") == upgrade() == ({"semantic"}, [])


def test_an_interrupt_in_the_last_step_brings_the_old_version_back(box, paths, monkeypatch):
    install.install(paths, ["engineer-brain"])
    before = files_under(box.home)
    monkeypatch.setattr(install, "rewrite_launchers", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        install.install(paths, ["engineer-brain"])
    assert files_under(box.home) == before


def test_a_command_that_is_not_ours_outlives_install_and_removal(box, paths, capsys):
    theirs = box.home / ".local/bin" / paths.file_name("engineer-brain")
    theirs.parent.mkdir(parents=True)
    theirs.write_text("somebody else's")
    before = files_under(box.home)

    folder = install.install(paths, ["engineer-brain"])
    install.explain_path(paths, folder)
    assert folder == paths.program / "bin"
    said = capsys.readouterr().err
    assert f"{theirs} belongs to something else" in said
    assert f"{folder} is not on your PATH" in said

    install.remove(paths)
    assert files_under(box.home) == before


def test_a_folder_already_on_the_path_is_preferred(box, paths):
    paths.env["PATH"] = str(box.home / "bin")
    assert install.install(paths, ["engineer-brain"]) == box.home / "bin"
