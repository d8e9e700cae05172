"""How the CPU time of a verb grows when its input is ten times the usual size. For Linux and macOS.

Run it with the project's Python:  .venv/bin/python benchmarks/growth.py [--only commits|notes|hours]

Each command runs once, as a process. Its time includes Python's start and the git processes that it waits for.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from workspaces import ADDRESS, NAME, workspace

BRAIN = (sys.executable, "-m", "engineer_brain")
FACTOR = 10
WORDS = [start + end for start in ("pay", "cart", "ship", "tax", "mail", "log") for end in map(str, range(500))]

Steps = Iterator[str]
"""Does one step, then yields its name. A step that only prepares yields an empty name."""


def brain(root: Path, *words: str | Path) -> None:
    """Run a command in a workspace, and stop if it fails or prints nothing."""
    done = subprocess.run([*BRAIN, *words, "--workspace", root], capture_output=True, text=True)
    if done.returncode or not done.stdout:
        sys.exit(f"error: {words[0]} failed or printed nothing.\n{done.stderr}")


def memory_verb(root: Path, name: str, **arguments: str) -> None:
    """Start the MCP server of the memory verbs, and make one call."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "growth", "version": "1"}}
    messages: list[dict[str, object]] = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": name, "arguments": arguments}},
    ]
    words = [*BRAIN, "mcp", "--surface", "verbs", "--workspace", str(root)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdin
        assert server.stdout
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            if "id" in message:
                reply = json.loads(server.stdout.readline())
    if "error" in reply or reply["result"].get("isError"):
        sys.exit(f"error: {name} failed.\n{reply}")


def write_notes(folder: Path, count: int) -> None:
    """Write notes of 120 words, each with links to three others."""
    chance = random.Random(folder.name)
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        links = " ".join(f"[[note-{chance.randrange(count)}]]" for _ in range(3))
        body = " ".join(chance.choices(WORDS, k=120))
        (folder / f"note-{number}.md").write_text(f"---\nkind: learning\n---\n# Note {number}\n\n{body}. {links}\n")


def new_workspace(folder: Path) -> Path:
    root = workspace(folder, 1, 50)
    brain(root, "init")
    return root


def commits(folder: Path, count: int) -> Steps:
    root = workspace(folder, 1, count)
    brain(root, "init")
    yield ""
    for verb in ("weekly", "annual", "catchup", "handover"):
        brain(root, verb)
        yield verb
    brain(root, "reviewers", "service-00/src/part1")
    yield "reviewers"


def notes(folder: Path, count: int) -> Steps:
    first, second, reader = (new_workspace(folder / name) for name in ("first", "second", "reader"))
    write_notes(first / ".engineer-brain/notes", count)
    write_notes(folder / "vault", count)
    subprocess.run(["git", "init", "--quiet", "--bare", folder / "remote.git"], check=True)
    for root in (first, second):
        brain(root, "notes", "remote", folder / "remote.git")
    (second / ".engineer-brain/BRAIN.md").unlink()
    yield ""
    brain(reader, "mount", "add", folder / "vault")
    brain(reader, "recall", "pay7 cart8")
    yield "mount add, first recall"
    brain(first, "notes", "push")
    yield "first notes push"
    brain(second, "notes", "pull")
    yield "first notes pull"
    brain(first, "recall", "tax9")
    yield ""
    brain(first, "ask", "why pay7 and cart8")
    yield "ask, without a model"
    memory_verb(first, "recall", query="pay7 cart8")
    yield "verbs: recall"
    memory_verb(first, "delta", since="2000-01-01T00:00:00Z")
    yield "verbs: delta"


def hours(folder: Path, count: int) -> Steps:
    root, chance = new_workspace(folder), random.Random(0)
    cues = ["WEBVTT"]
    for second in range(0, count * 3600, 5):
        minute = f"{second // 3600:02}:{second // 60 % 60:02}"
        speaker = chance.choice([NAME, "Robin Roe", "Kim Park", "Alex Doe"])
        opening = chance.choices(["So", "I will check", "We decided to keep", "Can you look at"], [30, 1, 1, 1])[0]
        said = f"<v {speaker}>{opening} {' '.join(chance.choices(WORDS, k=10))}.</v>"
        cues.append(f"{minute}:{second % 60:02}.000 --> {minute}:{second % 60 + 4:02}.000\n{said}")
    (folder / "sync.vtt").write_text("\n\n".join(cues) + "\n")
    yield ""
    brain(root, "ingest", folder / "sync.vtt", "--title", "Payments sync", "--date", "today")
    yield "ingest"


CASES: dict[str, tuple[Callable[[Path, int], Steps], int]] = {
    "commits": (commits, 2_000),
    "notes": (notes, 300),
    "hours": (hours, 1),
}


def cpu_seconds(steps: Steps) -> dict[str, float]:
    """Return the CPU time that the processes of each named step took."""
    seconds, before = {}, 0.0
    for name in steps:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        now = usage.ru_utime + usage.ru_stime
        if name:
            seconds[name] = now - before
        before = now
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=CASES, action="append", help="run this case alone; repeatable")
    chosen = parser.parse_args().only or CASES
    with tempfile.TemporaryDirectory() as scratch:
        home, path = Path(scratch).resolve(), os.environ["PATH"]
        (home / ".gitconfig").write_text(f"[user]\nname = {NAME}\nemail = {ADDRESS}\n")
        os.environ.clear()
        os.environ.update(PATH=path, HOME=str(home), LANG="C.UTF-8", ENGINEER_BRAIN_SEMANTIC="off")
        for unit in chosen:
            steps, size = CASES[unit]
            usual = cpu_seconds(steps(home / unit / "usual", size))
            large = cpu_seconds(steps(home / unit / "large", size * FACTOR))
            print(f"{'CPU seconds, by ' + unit:28}{size:8,}{size * FACTOR:8,}   ratio")
            for name in usual:
                print(f"  {name:26}{usual[name]:8.2f}{large[name]:8.2f}{large[name] / usual[name]:8.1f}", flush=True)


if __name__ == "__main__":
    main()
