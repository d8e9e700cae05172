"""A wheel and a git address each give a working program, away from the checkout.

Both borrow the libraries of the tests. `test_install_script.py` shows that the declared ones are enough.
"""

import shutil
import sys
import sysconfig
from pathlib import Path

from tests.sandbox import PROJECT, Repo
from tests.setup.machine import call, run_the_main_job


def committed_copy(folder):
    """The working tree as a clone would have it, .gitignore applied."""
    shutil.copytree(PROJECT, folder, ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "__pycache__", "site"))
    copy = Repo(folder)
    copy.git("init")
    copy.git("add", "--all")
    copy.git("commit", "--message", "Copy the project")
    return folder


def environment_with_our_libraries(folder):
    """Return the scripts folder of a new environment, which finds the libraries but not the checkout."""
    call(sys.executable, "-m", "venv", "--without-pip", folder)
    libraries = [path for path in sys.path if path.endswith("site-packages")]
    Path(sysconfig.get_path("purelib", vars={"base": folder}), "libraries.pth").write_text("\n".join(libraries))
    return folder / "bin"


def test_a_wheel_and_a_git_address_each_run_the_main_job(box):
    source = committed_copy(box.root / "source")
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", box.root / "dist", source)  # through an sdist
    [wheel] = (box.root / "dist").glob("engineer_brain-*.whl")
    scripts = environment_with_our_libraries(box.root / "venv")
    pip = (scripts / "python", "-m", "pip")
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--ignore-installed")

    for name, requirement in {"wheel": wheel, "git": f"git+{source.as_uri()}"}.items():
        call(*pip, "install", *offline, requirement)
        run_the_main_job(box, scripts, name)
        call(*pip, "uninstall", "--yes", "engineer-brain")
        assert not (scripts / "engineer-brain").exists()
