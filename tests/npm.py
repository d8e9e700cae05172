"""Fetches what vendors publish on npm, such as a description of their API, into pytest's cache."""

import os
import shutil
import subprocess
import tarfile
import warnings
from pathlib import PurePosixPath

import pytest
from filelock import FileLock

from tests.sandbox import MACHINE_ENV


def published_file(pytestconfig, package, path):
    """Return a file of `package`, which names a version. If that fails, warn and return None, but fail in CI."""
    file = pytestconfig.cache.mkdir(package.lstrip("@").replace("/", "-")) / PurePosixPath(path).name
    with FileLock(file.with_suffix(".lock")):
        obstacle = None if file.exists() else _fetch(package, path, file)
    if not obstacle:
        return file
    message = f"Our requests were NOT validated against {package}: {obstacle}."
    if os.environ.get("CI"):
        pytest.fail(message)
    warnings.warn(message, stacklevel=1)
    return None


def _fetch(package, path, file):
    """Returns why it could not."""
    if not (npm := shutil.which("npm")):
        return "npm is not installed"
    command = [npm, "pack", package, "--ignore-scripts", "--fetch-retries=1"]
    try:
        done = subprocess.run(command, cwd=file.parent, env=MACHINE_ENV, capture_output=True, text=True, timeout=90)
    except subprocess.TimeoutExpired:
        return "npm did not answer"
    if done.returncode:
        return f"npm failed: {done.stderr.strip()[:300]}"
    with tarfile.open(file.with_name(done.stdout.split()[-1])) as archive:
        file.with_suffix(".part").write_bytes(archive.extractfile(f"package/{path}").read())
    file.with_suffix(".part").replace(file)
    return None
