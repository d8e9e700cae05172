import os
import shutil
from pathlib import Path
from types import SimpleNamespace

from engineer_brain.sources.git import runner


def test_a_clones_own_git_is_never_run_on_windows(tmp_path, monkeypatch):
    def which_on_windows(name):
        """As in Python 3.11, a bare name is sought in the current folder first, with each ending of PATHEXT."""
        if os.sep not in name and Path(f"{name}.bat").exists():
            return f"./{name}.bat"
        return shutil.which(name)

    real_git = shutil.which("git")
    for name in ("git", "git.bat", "git.exe"):
        (tmp_path / name).touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", os.environ["PATH"]]))
    monkeypatch.setattr(runner, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(runner, "shutil", SimpleNamespace(which=which_on_windows))
    assert runner.Git(tmp_path).command[0] == real_git
