#!/usr/bin/env python3
"""Install engineer-brain for this user, in a private environment.

  python3 install.py PLATFORM WORKSPACE [OPTIONS]   install, then run `engineer-brain install` with these
  python3 install.py --demo [FOLDER] [OPTIONS]      install, then run `engineer-brain demo`
  python3 install.py                                install or upgrade the commands, and run nothing
  python3 install.py --remove                       remove the commands, their environment and their scheduled jobs

  --with EXTRAS      add team (the team's server), semantic (search by meaning), notion or hosted; upgrades keep them
  --without EXTRAS   take them out again

For example:  python3 install.py cursor ~/work --with team,semantic
"""

# Keep to syntax that Python 3.6 can parse, so that its users get this message and not a SyntaxError.
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.stderr.write(
        f"error: engineer-brain needs Python 3.11 or newer, and this is {sys.version.split()[0]}.\n"
        "Install one from https://www.python.org/downloads/, then run, for example: python3.12 install.py\n"
    )
    sys.exit(2)

import contextlib
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parent
MAIN_COMMAND = "engineer-brain"
EXTRAS = ("hosted", "notion", "semantic", "team")
EXTRAS_FILE = "extras.txt"  # inside the environment, so that the two are swapped together
BUILT_FROM_FILE = "built-from.txt"
SOURCE_PATHS = ("adapters", "constraints.txt", "engineer_brain", "platforms", "pyproject.toml", "templates")
OLDEST_GIT = (2, 39)
NEWEST_PINNED_PYTHON = (3, 13)
INSTALL_OPTIONS = ("--no-user", "--no-compile")  # Python compiles the few modules that we use on first import
NETWORK_TROUBLE = re.compile(r"NewConnectionError|ConnectTimeout|ReadTimeout|ProxyError|SSLError|connection broken")


class SetupError(Exception):
    """A failure that the user can mend. Its message gives the cause, then the fix."""


@dataclass(frozen=True)
class InstallPaths:
    """Where things go on one operating system."""

    system: str
    home: Path
    env: Mapping[str, str]

    @property
    def windows(self) -> bool:
        return self.system == "win32"

    @property
    def program(self) -> Path:
        """The folder of all that this script owns, apart from the commands."""
        if self.windows:
            data = self._folder_from_env("LOCALAPPDATA", "AppData/Local")
        elif self.system == "darwin":
            data = self.home / "Library/Application Support"
        else:
            data = self._folder_from_env("XDG_DATA_HOME", ".local/share")
        return data / "engineer-brain" / "program"

    @property
    def environment(self) -> Path:
        """The virtual environment. Upgrades keep its path, because the assistants' files name the command by it."""
        return self.program / "env"

    @property
    def command_folders(self) -> list[Path]:
        """Where the commands can go, best first. The last is our own, for when the others are taken or read-only."""
        local_bin = self._folder_from_env("XDG_BIN_HOME", ".local/bin")
        home_bin = self.home / "bin"
        if self.on_path(home_bin) and not self.on_path(local_bin):
            return [home_bin, local_bin, self.program / "bin"]
        return [local_bin, home_bin, self.program / "bin"]

    def on_path(self, folder: Path) -> bool:
        entries = self.env.get("PATH", "").split(os.pathsep)
        return any(entry and Path(os.path.realpath(entry)) == Path(os.path.realpath(folder)) for entry in entries)

    def file_name(self, command: str) -> str:
        return f"{command}.exe" if self.windows else command

    def script(self, environment: Path, command: str) -> Path:
        """Return the path of a command inside a virtual environment."""
        folder = "Scripts" if self.windows else "bin"
        return environment / folder / self.file_name(command)

    def is_ours(self, file: Path) -> bool:
        """Return whether `file` is a link into our folder or, on Windows, a launcher that names a Python in it."""
        with contextlib.suppress(OSError):
            if self.windows:
                return str(self.program).encode() in file.read_bytes()
            return file.readlink().is_relative_to(self.program)
        return False

    def our_commands(self) -> list[Path]:
        pattern = "*-brain.exe" if self.windows else "*"  # spares reading every program in the folder
        commands = []
        for folder in self.command_folders:
            commands += [file for file in folder.glob(pattern) if self.is_ours(file)]
        return commands

    def path_advice(self, folder: Path) -> str:
        """Return the lines that put `folder` on the PATH, in the user's shell."""
        if self.windows:
            text = str(folder).replace("'", "''")
            return (
                f"  $env:Path = '{text};' + $env:Path\n"
                f"  [Environment]::SetEnvironmentVariable('Path', '{text};' + "
                "[Environment]::GetEnvironmentVariable('Path', 'User'), 'User')\n"
                "Run both lines in PowerShell."
            )
        shell = Path(self.env.get("SHELL", "")).name
        if shell == "fish":
            return f"  fish_add_path --move {shlex.quote(str(folder))}"
        bash_file = ".bash_profile" if self.system == "darwin" else ".bashrc"
        start_file = {"zsh": ".zshrc", "bash": bash_file}.get(shell, ".profile")
        return f'  export PATH={shlex.quote(str(folder))}:"$PATH"\nAdd that line to ~/{start_file} to keep it.'

    def _folder_from_env(self, name: str, default: str) -> Path:
        """Return the absolute path that an environment variable holds, or else `default` under the home folder."""
        given = Path(self.env.get(name, ""))
        return given if given.is_absolute() else self.home / default


def log(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def run_captured(*words: str | Path) -> subprocess.CompletedProcess[str]:
    """Run a command without input, and collect both its streams in `stdout`."""
    return subprocess.run(
        words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )


def quote_last_lines(output: str) -> str:
    return "\n".join(f"  | {line}" for line in output.strip().splitlines()[-8:])


def check_git() -> None:
    fix = "Install git {}.{} or newer from https://git-scm.com/downloads or your package manager.".format(*OLDEST_GIT)
    if not shutil.which("git"):
        raise SetupError(f"git is not on your PATH.\n{fix}")
    output = run_captured("git", "--version").stdout
    version = re.search(r"git version (\d+)\.(\d+)", output)
    if not version:
        raise SetupError(f"git does not run.\n{quote_last_lines(output)}\n{fix}")
    if (int(version[1]), int(version[2])) < OLDEST_GIT:
        raise SetupError(f"git {version[1]}.{version[2]} is too old.\n{fix}")


def command_names() -> list[str]:
    """Return the commands that the project defines. Raises unless this script stands in a copy of it."""
    manifest = PROJECT / "pyproject.toml"
    if not manifest.is_file() or not (PROJECT / "engineer_brain").is_dir():
        raise SetupError(
            f"{PROJECT} is not a copy of engineer-brain.\nClone the project, and run the install.py in it."
        )
    return list(tomllib.loads(manifest.read_text(encoding="utf-8"))["project"]["scripts"])


def installed_extras(paths: InstallPaths) -> set[str]:
    record = paths.environment / EXTRAS_FILE
    if not record.is_file():
        return set()
    return set(record.read_text(errors="replace").split()).intersection(EXTRAS)


def choose_extras(paths: InstallPaths, arguments: list[str]) -> tuple[set[str], list[str]]:
    """Return the extras now installed, as changed by --with and --without, and the other arguments."""
    extras = installed_extras(paths)
    rest = []
    words = iter(arguments)
    for word in words:
        flag, equals, value = word.partition("=")
        if flag not in ("--with", "--without"):
            rest.append(word)
            continue
        if not equals:
            value = next(words, "")
        named = {name.strip() for name in value.split(",")}
        if not named.issubset(EXTRAS):
            raise SetupError(f"{flag} takes any of {', '.join(EXTRAS)}.\nFor all: {flag} {','.join(EXTRAS)}")
        if flag == "--with":
            extras |= named
        else:
            extras -= named
    return extras, rest


def command_to_run(arguments: list[str]) -> list[str]:
    """Return the arguments to run engineer-brain with once installed, if any. Catches plain mistakes early."""
    if "--demo" in arguments:
        return ["demo", *(word for word in arguments if word != "--demo")]
    if not arguments:
        return []
    if len(arguments) < 2 or arguments[0].startswith("-"):
        raise SetupError(f"Give a platform and a workspace, or --demo.\n\n{__doc__}")
    workspace = os.path.expanduser(arguments[1])  # noqa: PTH111 - keeps an unknown ~user as it is
    if not workspace.startswith("-") and not Path(workspace).is_dir():
        raise SetupError(f"The workspace {workspace} is not a folder.\nGive the folder that holds your repositories.")
    return ["install", *arguments]


def run_pip(paths: InstallPaths, environment: Path, *words: str | Path) -> None:
    options = ("--no-input", "--disable-pip-version-check", "--retries", "2")
    done = run_captured(paths.script(environment, "python"), "-I", "-m", "pip", *words, *options)
    if done.returncode and NETWORK_TROUBLE.search(done.stdout):
        raise SetupError(
            f"pip cannot reach the package index.\n{quote_last_lines(done.stdout)}\n"
            "Check your connection. Behind a proxy, set HTTPS_PROXY; for a mirror, set PIP_INDEX_URL."
        )
    if done.returncode:
        raise SetupError(
            f"pip could not install it.\n{quote_last_lines(done.stdout)}\nMend what pip names, and try again."
        )


def build_environment(paths: InstallPaths, environment: Path, extras: Collection[str]) -> None:
    """Fill `environment`, keep our wheel in it, and prove that it does the main job."""
    made = run_captured(sys.executable, "-m", "venv", environment)
    if made.returncode:
        package = f"python3.{sys.version_info.minor}-venv"
        raise SetupError(
            f"This Python cannot make a virtual environment.\n{quote_last_lines(made.stdout)}\n"
            f"Install its venv module. On Debian and Ubuntu: sudo apt install {package}"
        )
    run_pip(paths, environment, "wheel", "--no-deps", "--wheel-dir", environment, PROJECT)
    pinned = sys.version_info[:2] <= NEWEST_PINNED_PYTHON  # the pins may have no wheels for a newer Python
    pins = ["--constraint", str(PROJECT / "constraints.txt")] if pinned else []
    extras_suffix = f"[{','.join(sorted(extras))}]" if extras else ""
    wanted = [f"{wheel}{extras_suffix}" for wheel in environment.glob("*.whl")]
    run_pip(paths, environment, "install", *INSTALL_OPTIONS, "--prefer-binary", *pins, *wanted)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as trial:  # `--help` would load too little to tell
        started = run_captured(paths.script(environment, MAIN_COMMAND), "demo", trial)
    if started.returncode:
        raise SetupError(
            f"The new version fails on sample repositories.\n{quote_last_lines(started.stdout)}\nPlease report this."
        )


def rewrite_launchers(paths: InstallPaths) -> None:
    """Make the commands' launchers anew after their environment has moved, since each holds the path of its Python."""
    options = (*INSTALL_OPTIONS, "--no-index", "--no-deps", "--force-reinstall")
    run_pip(paths, paths.environment, "install", *options, *paths.environment.glob("*.whl"))


def swap_in(paths: InstallPaths, new: Path, old: Path) -> None:
    """Move the environment in use to `old` and `new` into its place, or else leave both as they were."""
    with contextlib.ExitStack() as undo:
        if paths.environment.exists():
            paths.environment.rename(old)
            undo.callback(old.rename, paths.environment)
        new.rename(paths.environment)
        undo.callback(paths.environment.rename, new)
        rewrite_launchers(paths)
        undo.pop_all()


def place_command(paths: InstallPaths, command: Path) -> None:
    """Point `command` at the script of its name, in one step."""
    script = paths.script(paths.environment, command.stem)
    command.parent.mkdir(parents=True, exist_ok=True)
    draft = command.with_name(f".{command.name}.{os.getpid()}")
    try:
        if paths.windows:  # links need a privilege there, and the launcher holds the path of its Python
            shutil.copy2(script, draft)
        else:
            draft.symlink_to(script)
        draft.replace(command)
    finally:
        draft.unlink(missing_ok=True)


def publish_commands(paths: InstallPaths, names: list[str]) -> Path:
    """Put the commands in the best folder that can take them all, and return it."""
    for folder in paths.command_folders:
        if folder == paths.home / "bin" and not paths.on_path(folder):
            continue
        commands = [folder / paths.file_name(name) for name in names]
        taken = [command for command in commands if os.path.lexists(command) and not paths.is_ours(command)]
        if taken:
            log(f"{taken[0]} belongs to something else, and was left alone.")
            continue
        try:
            for command in commands:
                place_command(paths, command)
        except OSError as error:
            log(f"Cannot write to {folder}: {error.strerror}.")
        else:
            return folder
    raise SetupError("No folder could take the commands.\nMend one of those named above, and try again.")


def source_fingerprint(extras: Collection[str]) -> str:
    """Return a hash of the source, the extras and this Python, which differs whenever a new build would."""
    digest = hashlib.sha256(repr((sys.version, sorted(extras))).encode())
    files = []
    for name in SOURCE_PATHS:
        files += [PROJECT / name, *(PROJECT / name).rglob("*")]
    for file in sorted(files):
        if file.is_file() and file.parent.name != "__pycache__":
            digest.update(os.fsencode(file.relative_to(PROJECT)) + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def is_current(paths: InstallPaths, extras: Collection[str]) -> bool:
    """Return whether the installed version was built from this source with these extras, and still runs."""
    with contextlib.suppress(OSError):
        if (paths.environment / BUILT_FROM_FILE).read_bytes() == source_fingerprint(extras).encode():
            return run_captured(paths.script(paths.environment, MAIN_COMMAND), "--version").returncode == 0
    return False


def install(paths: InstallPaths, names: list[str], extras: Collection[str] = ()) -> Path:
    """Build a new environment beside the one in use, and swap them once it works. Return the commands' folder."""
    including = f" with {' and '.join(sorted(extras))}" if extras else ""
    log(f"Installing engineer-brain{including} in {paths.program} ...")
    paths.program.mkdir(parents=True, exist_ok=True)
    stale_drafts = list(paths.program.glob("draft-*"))  # left by runs that were killed
    draft = Path(tempfile.mkdtemp(prefix="draft-", dir=paths.program))
    try:
        build_environment(paths, draft / "new", extras)
        (draft / "new" / EXTRAS_FILE).write_text(" ".join(sorted(extras)))
        (draft / "new" / BUILT_FROM_FILE).write_text(source_fingerprint(extras))
        swap_in(paths, draft / "new", draft / "old")
    except BaseException:
        if paths.environment.exists():
            log("The version that was already installed is unchanged.")
        raise
    finally:
        for folder in (*stale_drafts, draft):
            shutil.rmtree(folder, ignore_errors=True)
    folder = publish_commands(paths, names)
    log(f"Installed {', '.join(names)} in {folder}.")
    return folder


def explain_path(paths: InstallPaths, folder: Path) -> None:
    """Tell the user how to put `folder` on the PATH, unless the PATH finds our command already."""
    found = shutil.which(MAIN_COMMAND, path=paths.env.get("PATH", ""))
    if found and paths.is_ours(Path(found)):
        return
    problem = f"`{MAIN_COMMAND}` now starts {found}, another copy" if found else f"{folder} is not on your PATH"
    log(f"\nOne step is left, because {problem}. Run:\n{paths.path_advice(folder)}")


def remove_jobs(paths: InstallPaths) -> None:
    """Take out the scheduled jobs that call this installation, while it can still do that."""
    command = paths.script(paths.environment, MAIN_COMMAND)
    options = ("--workspace", paths.program, "--quiet")  # any folder serves, and the user's own may be gone
    try:
        listed = json.loads(run_captured(command, "schedule", "list", "--json", *options).stdout)
    except (OSError, ValueError):
        log("If you have scheduled jobs, they stay: take the engineer-brain entries out of your system's scheduler.")
        return
    for job in listed["elsewhere"]:
        if Path(job["program"]).resolve().is_relative_to(paths.program.resolve()):
            done = run_captured(command, "schedule", "remove", job["id"], *options)
            log(done.stdout.strip())
            if done.returncode:
                log(f"Take engineer-brain-{job['id']} out of {job['scheduler']} yourself: its program is going.")


def remove(paths: InstallPaths) -> None:
    """Delete the commands and their environment, and the scheduled jobs that call them."""
    commands = paths.our_commands()
    if not commands and not paths.program.exists():
        log("Nothing to remove: install.py has installed nothing for this user.")
        return
    remove_jobs(paths)
    for command in commands:
        command.unlink()
        log(f"Removed {command}")
    if paths.program.exists():
        shutil.rmtree(paths.program)
        log(f"Removed {paths.program}")
    with contextlib.suppress(OSError):
        paths.program.parent.rmdir()
    log("Your workspaces, with their BRAIN.md and assistants' files, are untouched.")


def run(paths: InstallPaths, arguments: list[str]) -> int:
    """Do what the command line asks, and return the exit code."""
    if "-h" in arguments or "--help" in arguments:
        print(__doc__)
        return 0
    if "--remove" in arguments:
        if len(arguments) > 1:
            raise SetupError("--remove takes nothing else.\nFor one assistant, use `engineer-brain uninstall`.")
        remove(paths)
        return 0
    extras, arguments = choose_extras(paths, arguments)
    verb = command_to_run(arguments)
    names = command_names()
    check_git()
    if "--dry-run" in verb:
        log("Dry run: building a temporary environment ...")
        with tempfile.TemporaryDirectory() as scratch:
            build_environment(paths, Path(scratch), extras)
            return subprocess.call([paths.script(Path(scratch), MAIN_COMMAND), *verb])
    can_reuse = bool(verb) and is_current(paths, extras)  # without a verb, the user asks for an upgrade
    folder = publish_commands(paths, names) if can_reuse else install(paths, names, extras)
    code = 0
    if verb:
        log("")
        code = subprocess.call([folder / paths.file_name(MAIN_COMMAND), *verb])
    explain_path(paths, folder)
    return code


def main() -> int:
    try:
        return run(InstallPaths(sys.platform, Path.home(), os.environ), sys.argv[1:])
    except SetupError as error:
        log(f"error: {error}")
        return 2
    except OSError as error:
        log(f"error: {error}.\nCheck permissions and free space, close any running engineer-brain, and try again.")
        return 3
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
