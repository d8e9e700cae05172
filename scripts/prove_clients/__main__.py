"""Prove that real clients send our files to the model: python -m scripts.prove_clients [CLIENT...]

Each client is run once for each case, in a throwaway home with sample data, and in a network namespace that has only
loopback. Its API address is a recording server there. Needs Linux. Exits 1 unless every run is as expected.

It needs `unshare`, `ip`, a current Node, and the clients on the PATH. Aider needs Python 3.11 or 3.12.

  python3 -m venv /tmp/clients && /tmp/clients/bin/pip install aider-chat
  npm install --global --prefix /tmp/clients @anthropic-ai/claude-code cline @openai/codex @continuedev/cli
  npm install --global --prefix /tmp/clients @github/copilot @google/gemini-cli opencode-ai @qwen-code/qwen-code
  export PATH="$PATH:/tmp/clients/bin"
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from engineer_brain.delivery.hooks import HOOK_FORMATS
from engineer_brain.delivery.manifest import load_platforms
from scripts.prove_clients import sample
from scripts.prove_clients.checks import CASES, Case, count_pieces, describe, expected_pieces, find_faults
from scripts.prove_clients.clients import CLIENTS
from scripts.prove_clients.server import recording_server

# The namespace for processes ends any daemon that a client leaves behind.
_UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clients", nargs="*", metavar="CLIENT", help=f"of {', '.join(CLIENTS)}; by default, all")
    parser.add_argument("--case", action="append", choices=CASES, help="repeatable; by default, all")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave each home here, with its requests.jsonl")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    names = options.clients or list(CLIENTS)
    cases = options.case or list(CASES)
    if unknown := set(names) - set(CLIENTS):
        parser.error(f"there is no client {', '.join(sorted(unknown))}. Choose from {', '.join(CLIENTS)}")
    for program in ("unshare", "ip", *(CLIENTS[name].program for name in names)):
        if not shutil.which(program):
            parser.error(f"{program} is not on the PATH. --help says what to install")

    prove = _prove if options.isolated else _prove_in_namespace
    passed = [prove(name, cases, options.keep) for name in names]
    return 0 if all(passed) else 1


def _prove_in_namespace(name: str, cases: list[str], keep: Path | None) -> bool:
    """Run this script again for one client, cut off from every network."""
    command = [sys.executable, "-m", "scripts.prove_clients", "--isolated", name]
    command += [f"--case={case}" for case in cases]
    if keep:
        keep.mkdir(parents=True, exist_ok=True)
        command.append(f"--keep={keep}")
    return subprocess.call([*_UNSHARE, "sh", "-c", 'ip link set lo up && "$@"', "sh", *command]) == 0


def _prove(name: str, cases: list[str], keep: Path | None) -> bool:
    """Run a client in each case, print a line for each, and return whether all passed."""
    client, platform = CLIENTS[name], load_platforms()[name]
    passed, version = True, ""
    for label in cases:
        case = CASES[label]
        hooked = case.hooks and name in HOOK_FORMATS
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            home = sample.Home(Path(folder).resolve(), os.environ["PATH"])
            try:
                counts = count_pieces(_record(name, case, home, hooked=hooked))
                version = version or _version(client.program, home)
            except sample.CommandError as error:
                print(f"FAIL {name}, {label}: {error}", flush=True)
                return False
            finally:
                if keep:
                    shutil.move(home.path, tempfile.mkdtemp(prefix=f"{name}-{label}-", dir=keep))
        most_copies = 2 if label in client.sends_twice_in else 1
        faults = find_faults(counts, expected_pieces(client, case, hooked=hooked), most_copies)
        print(f"{'FAIL' if faults else 'ok  '} {name} {version}, {label}: sent {describe(counts)}", flush=True)
        for fault in faults:
            print(f"     {fault}", flush=True)
            passed = False
    if passed and cases == list(CASES) and version != platform.proven_with:
        print(f"     Set proven_with in platforms/{name}/platform.toml to {version}.")
    return passed


def _record(name: str, case: Case, home: sample.Home, *, hooked: bool) -> list[str]:
    """Install our files, send one prompt through the client, and return its requests."""
    client = CLIENTS[name]
    sample.fill(home)
    if case.imports_agents:
        home.write("work/AGENTS.md", f"{sample.TEAM_TEXT}\n")
        home.write("work/CLAUDE.md", "@AGENTS.md\n")
    install = ["install", ",".join([*case.others, name]), str(home.workspace), "--scope", case.scope]
    if hooked:
        install.append("--hooks")
    folder = home.repository if case.in_repository else home.workspace
    with recording_server() as (url, requests):
        arguments = client.configure(home, url)
        home.engineer_brain(*install)
        if client.approve:
            client.approve(home, folder)
        home.run(client.program, *arguments, folder=folder)
    home.write("requests.jsonl", "\n".join(requests))
    if not any(sample.PROMPT in request for request in requests):
        raise sample.CommandError(f"{client.program} did not send the prompt")
    return requests


def _version(program: str, home: sample.Home) -> str:
    version = re.search(r"\d+(\.\d+)+", home.run(program, "--version"))
    return version[0] if version else "?"


if __name__ == "__main__":
    sys.exit(main())
