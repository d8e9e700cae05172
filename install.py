#!/usr/bin/env python3
"""Install engineer-brain for this user, in a private environment.

  python3 install.py PLATFORM WORKSPACE [OPTIONS]   install, then run `engineer-brain install` with these
  python3 install.py --demo [FOLDER] [OPTIONS]      install, then run `engineer-brain demo`
  python3 install.py                                install or upgrade the commands, and run nothing
  python3 install.py --remove                       remove the commands and their environment

  --with EXTRAS      add team (the team's server) or semantic (search by meaning); upgrades keep them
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
EXTRAS = ("semantic", "team")
EXTRAS_FILE = "extras.txt"  # inside the environment, so that the two are swapped together
BUILT_FROM_FILE = "built-from.txt"
SOURCE = ("adapters", "constraints.txt", "engineer_brain", "platforms", "pyproject.toml", "templates")
OLDEST_GIT = (2, 39)
NEWEST_PINNED_PYTHON = (3, 13)
INSTALL_OPTIONS = ("--no-user", "--no-compile")  # Python compiles the few modules that we use on first import
NETWORK_TROUBLE = re.compile(r"NewConnectionError|ConnectTimeout|ReadTimeout|ProxyError|SSLError|connection broken")


class SetupError(Exception):
    """A cause and its fix."""


@dataclass(frozen=True)
class Places:
    """Where things go on one operating system."""

    system: str
    home: Path
    env: Mapping[str, str]

    @property
    def windows(self) -> bool:
        return self.system == "win32"

    @property
    def program(self) -> Path:
        """All that this script owns, apart from the commands."""
        if self.windows:
            data = self._variable("LOCALAPPDATA", "AppData/Local")
        elif self.system == "darwin":
            data = self.home / "Library/Application Support"
        else:
            data = self._variable("XDG_DATA_HOME", ".local/share")
        return data / "engineer-brain" / "program"

    @property
    def environment(self) -> Path:
        """The same after every upgrade, because the assistants' files name the command by its path in here."""
        return self.program / "env"

    @property
    def command_folders(self) -> list[Path]:
        """Best first. The last is our own, for when the others are taken or read-only."""
        usual, other = self._variable("XDG_BIN_HOME", ".local/bin"), self.home / "bin"
        shared = [other, usual] if self.on_path(other) and not self.on_path(usual) else [usual, other]
        return [*shared, self.program / "bin"]

    def on_path(self, folder: Path) -> bool:
        entries = self.env.get("PATH", "").split(os.pathsep)
        return any(entry and Path(os.path.realpath(entry)) == Path(os.path.realpath(folder)) for entry in entries)

    def file_name(self, command: str) -> str:
        return f"{command}.exe" if self.windows else command

    def script(self, environment: Path, command: str) -> Path:
        return environment / ("Scripts" if self.windows else "bin") / self.file_name(command)

    def is_ours(self, file: Path) -> bool:
        """A link into our folder or, on Windows, a launcher that names a Python in it."""
        with contextlib.suppress(OSError):
            if self.windows:
                return str(self.program).encode() in file.read_bytes()
            return file.readlink().is_relative_to(self.program)
        return False

    def our_commands(self) -> list[Path]:
        pattern = "*-brain.exe" if self.windows else "*"  # spares reading every program in the folder
        return [file for folder in self.command_folders for file in folder.glob(pattern) if self.is_ours(file)]

    def path_advice(self, folder: Path) -> str:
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

    def _variable(self, name: str, default: str) -> Path:
        given = Path(self.env.get(name, ""))
        return given if given.is_absolute() else self.home / default


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def capture(*words: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )


def tail(output: str) -> str:
    return "\n".join(f"  | {line}" for line in output.strip().splitlines()[-8:])


def check_git() -> None:
    fix = "Install git {}.{} or newer from https://git-scm.com/downloads or your package manager.".format(*OLDEST_GIT)
    if not shutil.which("git"):
        raise SetupError(f"git is not on your PATH.\n{fix}")
    output = capture("git", "--version").stdout
    version = re.search(r"git version (\d+)\.(\d+)", output)
    if not version:
        raise SetupError(f"git does not run.\n{tail(output)}\n{fix}")
    if (int(version[1]), int(version[2])) < OLDEST_GIT:
        raise SetupError(f"git {version[1]}.{version[2]} is too old.\n{fix}")


def command_names() -> list[str]:
    manifest = PROJECT / "pyproject.toml"
    if not manifest.is_file() or not (PROJECT / "engineer_brain").is_dir():
        raise SetupError(
            f"{PROJECT} is not a copy of engineer-brain.\nClone the project, and run the install.py in it."
        )
    return list(tomllib.loads(manifest.read_text(encoding="utf-8"))["project"]["scripts"])


def choose_extras(places: Places, arguments: list[str]) -> tuple[set[str], list[str]]:
    """The extras now installed, as changed by --with and --without; and the other arguments."""
    record, rest, words = places.environment / EXTRAS_FILE, [], iter(arguments)
    extras = set(record.read_text(errors="replace").split() if record.is_file() else ()).intersection(EXTRAS)
    for word in words:
        flag, equals, value = word.partition("=")
        if flag not in ("--with", "--without"):
            rest.append(word)
            continue
        named = {name.strip() for name in (value if equals else next(words, "")).split(",")}
        if not named.issubset(EXTRAS):
            raise SetupError(f"{flag} takes {' or '.join(EXTRAS)}.\nFor both: {flag} {','.join(EXTRAS)}")
        extras = extras | named if flag == "--with" else extras - named
    return extras, rest


def verb_for(arguments: list[str]) -> list[str]:
    """What to run once installed. Catches the plain mistakes before the wait."""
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


def pip(places: Places, environment: Path, *words: str | Path) -> None:
    options = ("--no-input", "--disable-pip-version-check", "--retries", "2")
    done = capture(places.script(environment, "python"), "-I", "-m", "pip", *words, *options)
    if done.returncode and NETWORK_TROUBLE.search(done.stdout):
        raise SetupError(
            f"pip cannot reach the package index.\n{tail(done.stdout)}\n"
            "Check your connection. Behind a proxy, set HTTPS_PROXY; for a mirror, set PIP_INDEX_URL."
        )
    if done.returncode:
        raise SetupError(f"pip could not install it.\n{tail(done.stdout)}\nMend what pip names, and try again.")


def build(places: Places, environment: Path, extras: Collection[str]) -> None:
    """Fill `environment`, keep our wheel in it, and prove that it does the main job."""
    made = capture(sys.executable, "-m", "venv", environment)
    if made.returncode:
        package = f"python3.{sys.version_info.minor}-venv"
        raise SetupError(
            f"This Python cannot make a virtual environment.\n{tail(made.stdout)}\n"
            f"Install its venv module. On Debian and Ubuntu: sudo apt install {package}"
        )
    pip(places, environment, "wheel", "--no-deps", "--wheel-dir", environment, PROJECT)
    pinned = sys.version_info[:2] <= NEWEST_PINNED_PYTHON  # the pins may have no wheels for a newer Python
    pins = ["--constraint", str(PROJECT / "constraints.txt")] if pinned else []
    wanted = [f"{wheel}[{','.join(sorted(extras))}]" if extras else wheel for wheel in environment.glob("*.whl")]
    pip(places, environment, "install", *INSTALL_OPTIONS, "--prefer-binary", *pins, *wanted)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as trial:  # `--help` would load too little to tell
        started = capture(places.script(environment, MAIN_COMMAND), "demo", trial)
    if started.returncode:
        raise SetupError(f"The new version fails on sample repositories.\n{tail(started.stdout)}\nPlease report this.")


def rewrite_launchers(places: Places) -> None:
    """A launcher holds the path of its Python, so it must be made anew when its environment has moved."""
    options = (*INSTALL_OPTIONS, "--no-index", "--no-deps", "--force-reinstall")
    pip(places, places.environment, "install", *options, *places.environment.glob("*.whl"))


def swap_in(places: Places, new: Path, old: Path) -> None:
    """Move the environment in use to `old` and `new` into its place, or else leave both as they were."""
    with contextlib.ExitStack() as undo:
        if places.environment.exists():
            places.environment.rename(old)
            undo.callback(old.rename, places.environment)
        new.rename(places.environment)
        undo.callback(places.environment.rename, new)
        rewrite_launchers(places)
        undo.pop_all()


def place_command(places: Places, command: Path) -> None:
    """Point `command` at the script of its name, in one step."""
    script = places.script(places.environment, command.stem)
    command.parent.mkdir(parents=True, exist_ok=True)
    draft = command.with_name(f".{command.name}.{os.getpid()}")
    try:
        if places.windows:  # links need a privilege there, and the launcher holds the path of its Python
            shutil.copy2(script, draft)
        else:
            draft.symlink_to(script)
        draft.replace(command)
    finally:
        draft.unlink(missing_ok=True)


def publish(places: Places, names: list[str]) -> Path:
    """Put the commands in the best folder that can take them all, and return it."""
    for folder in places.command_folders:
        if folder == places.home / "bin" and not places.on_path(folder):
            continue
        commands = [folder / places.file_name(name) for name in names]
        taken = [command for command in commands if os.path.lexists(command) and not places.is_ours(command)]
        if taken:
            say(f"{taken[0]} belongs to something else, and was left alone.")
            continue
        try:
            for command in commands:
                place_command(places, command)
        except OSError as error:
            say(f"Cannot write to {folder}: {error.strerror}.")
        else:
            return folder
    raise SetupError("No folder could take the commands.\nMend one of those named above, and try again.")


def fingerprint(extras: Collection[str]) -> str:
    """Differs whenever a new build would."""
    digest = hashlib.sha256(repr((sys.version, sorted(extras))).encode())
    for file in sorted(file for part in SOURCE for file in (PROJECT / part, *(PROJECT / part).rglob("*"))):
        if file.is_file() and file.parent.name != "__pycache__":
            digest.update(os.fsencode(file.relative_to(PROJECT)) + hashlib.sha256(file.read_bytes()).digest())
    return digest.hexdigest()


def is_current(places: Places, extras: Collection[str]) -> bool:
    with contextlib.suppress(OSError):
        if (places.environment / BUILT_FROM_FILE).read_bytes() == fingerprint(extras).encode():
            return capture(places.script(places.environment, MAIN_COMMAND), "--version").returncode == 0
    return False


def install(places: Places, names: list[str], extras: Collection[str] = ()) -> Path:
    """Build a new environment beside the one in use, and swap them only once it works."""
    including = f" with {' and '.join(sorted(extras))}" if extras else ""
    say(f"Installing engineer-brain{including} in {places.program} ...")
    places.program.mkdir(parents=True, exist_ok=True)
    drafts = list(places.program.glob("draft-*"))  # left by runs that were killed
    draft = Path(tempfile.mkdtemp(prefix="draft-", dir=places.program))
    try:
        build(places, draft / "new", extras)
        (draft / "new" / EXTRAS_FILE).write_text(" ".join(sorted(extras)))
        (draft / "new" / BUILT_FROM_FILE).write_text(fingerprint(extras))
        swap_in(places, draft / "new", draft / "old")
    except BaseException:
        if places.environment.exists():
            say("The version that was already installed is unchanged.")
        raise
    finally:
        for folder in (*drafts, draft):
            shutil.rmtree(folder, ignore_errors=True)
    folder = publish(places, names)
    say(f"Installed {', '.join(names)} in {folder}.")
    return folder


def explain_path(places: Places, folder: Path) -> None:
    found = shutil.which(MAIN_COMMAND, path=places.env.get("PATH", ""))
    if found and places.is_ours(Path(found)):
        return
    problem = f"`{MAIN_COMMAND}` now starts {found}, another copy" if found else f"{folder} is not on your PATH"
    say(f"\nOne step is left, because {problem}. Run:\n{places.path_advice(folder)}")


def remove(places: Places) -> None:
    commands = places.our_commands()
    if not commands and not places.program.exists():
        say("Nothing to remove: install.py has installed nothing for this user.")
        return
    for command in commands:
        command.unlink()
        say(f"Removed {command}")
    if places.program.exists():
        shutil.rmtree(places.program)
        say(f"Removed {places.program}")
    with contextlib.suppress(OSError):
        places.program.parent.rmdir()
    say("Your workspaces, with their BRAIN.md and assistants' files, are untouched.")


def run(places: Places, arguments: list[str]) -> int:
    if "-h" in arguments or "--help" in arguments:
        print(__doc__)
        return 0
    if "--remove" in arguments:
        if len(arguments) > 1:
            raise SetupError("--remove takes nothing else.\nFor one assistant, use `engineer-brain uninstall`.")
        remove(places)
        return 0
    extras, arguments = choose_extras(places, arguments)
    verb, names = verb_for(arguments), command_names()
    check_git()
    if "--dry-run" in verb:
        say("Dry run: building a temporary environment ...")
        with tempfile.TemporaryDirectory() as scratch:
            build(places, Path(scratch), extras)
            return subprocess.call([places.script(Path(scratch), MAIN_COMMAND), *verb])
    folder = publish(places, names) if verb and is_current(places, extras) else install(places, names, extras)
    code = 0
    if verb:
        say("")
        code = subprocess.call([folder / places.file_name(MAIN_COMMAND), *verb])
    explain_path(places, folder)
    return code


def main() -> int:
    try:
        return run(Places(sys.platform, Path.home(), os.environ), sys.argv[1:])
    except SetupError as error:
        say(f"error: {error}")
        return 2
    except OSError as error:
        say(f"error: {error}.\nCheck permissions and free space, close any running engineer-brain, and try again.")
        return 3
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
