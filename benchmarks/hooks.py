"""How often the prompt hook speaks when it should not, and how fast both hooks answer.

.venv/bin/python benchmarks/hooks.py --folder FOLDER
"""

import argparse
import compileall
import json
import math
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
import tomllib
import uuid
from pathlib import Path
from typing import Any, NamedTuple

from recall_sets import fill, use_home
from workspaces import ADDRESS, workspace

import engineer_brain
from engineer_brain.core.text.front_matter import format_document
from engineer_brain.core.workspace import Workspace
from engineer_brain.delivery.pieces import launch_command
from engineer_brain.hooks.name_table import read_name_table
from engineer_brain.notes.folder import SETTLING_NS
from engineer_brain.notes.names import named_notes

REPOS, COMMITS = 5, 2000
SYLLABLES = ("ka", "lo", "mi", "ren", "tu", "vex", "sor", "pa", "dil", "quo")
FACTS = "\n| Fact | Value |\n|---|---|\n| Owner | Payments |\n"


class Timing(NamedTuple):
    wall: float
    cpu: float


def sample_notes(labelled: dict[str, Any], count: int) -> dict[str, str]:
    """Return the labelled notes, and notes with made-up titles up to `count`. Every fifth has a table of facts."""
    chance = random.Random(0)
    rows = list(labelled["notes"])
    sentences = [row[2] for row in rows]
    while len(rows) < count:
        words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(chance.randint(2, 6))]
        rows.append([" ".join(words), "learning", " ".join(chance.sample(sentences, 12))])
    notes = {}
    for number, (title, kind, text, *aliases) in enumerate(rows):
        fields = {"title": title, "kind": kind, "aliases": aliases, "created": "2026-01-05"}
        notes[f"{kind}/{number}.md"] = format_document(fields, f"{text}\n{'' if number % 5 else FACTS}")
    return notes


def measure_matching(root: Path, labelled: dict[str, Any]) -> None:
    table = read_name_table(Workspace(root), math.inf)

    def titles_for(prompt: str) -> list[str]:
        return [labelled["notes"][int(Path(path).stem)][0] for path in named_notes(prompt, table)]

    alarms = [prompt for prompt in labelled["ordinary"] if titles_for(prompt)]
    misses = [prompt for prompt, titles in labelled["named"].items() if titles_for(prompt) != titles]
    print(f"false alarms: {len(alarms)} of {len(labelled['ordinary'])} ordinary prompts")
    print(f"missed or wrong: {len(misses)} of {len(labelled['named'])} prompts that name notes")
    for prompt in alarms + misses:
        print(f"  {prompt!r} gave {titles_for(prompt)}")


def run_hook(root: Path, moment: str, **event: str) -> Timing:
    """Run the installed command in a new conversation."""
    command = [*launch_command(), "hook", "claude", moment, "--workspace", str(root)]
    payload = json.dumps({"session_id": uuid.uuid4().hex, **event})
    before, started = os.times(), time.perf_counter()
    done = subprocess.run(command, input=payload, capture_output=True, text=True, check=True)
    wall, after = time.perf_counter() - started, os.times()
    if done.stderr:
        sys.exit(f"error: the hook said {done.stderr}")
    return Timing(wall, after.children_user + after.children_system - before.children_user - before.children_system)


def show(label: str, timings: list[Timing]) -> None:
    figures = []
    for name, seconds in zip(Timing._fields, zip(*timings, strict=True), strict=True):
        slow = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
        figures.append(f"{name}: median {statistics.median(seconds):.2f} s, 95th percentile {slow:.2f} s")
    print(f"{label:20}{'; '.join(figures)} ({len(timings)} runs)", flush=True)


def measure_speed(root: Path, labelled: dict[str, Any]) -> None:
    compileall.compile_dir(Path(engineer_brain.__file__).parent, quiet=1)  # as an installation is
    shutil.rmtree(root / ".engineer-brain/cache")
    print(f"{'first prompt':20}{run_hook(root, 'prompt', prompt='hello').wall:.2f} s")
    read_name_table(Workspace(root), math.inf)  # on a slow machine, that prompt has not read every note
    ordinary = [run_hook(root, "prompt", prompt=prompt) for prompt in labelled["ordinary"]]
    named = [run_hook(root, "prompt", prompt=prompt) for prompt in labelled["named"]]
    show("ordinary prompt", ordinary)
    show("prompt with a note", named)
    show("all prompts", ordinary + named)
    edited: list[Timing] = []
    for prompt in labelled["ordinary"][:10]:
        (root / ".engineer-brain/notes/edited.md").write_text(f"# Edit {len(edited)}\n", "utf-8")
        edited.append(run_hook(root, "prompt", prompt=prompt))
    show("after an edit", edited)
    repository = next(root.glob("*/.git")).parent
    show("start", [run_hook(root, "start", cwd=str(repository)) for _ in range(5)])


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the hooks.")
    parser.add_argument("--folder", type=Path, required=True, help="keeps the workspace between runs")
    parser.add_argument("--notes", type=int, default=3000)
    parser.add_argument("--matching-only", action="store_true", help="time nothing")
    given = parser.parse_args()
    use_home(given.folder)
    labelled = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    notes = sample_notes(labelled, given.notes)
    root = fill(workspace(given.folder / f"hooks-{given.notes}", REPOS, COMMITS), notes)
    (root / ".engineer-brain/config.toml").write_text(f'authors = ["{ADDRESS}"]\n', "utf-8")
    time.sleep(SETTLING_NS / 10**9)
    print(f"{len(notes):,} notes, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    measure_matching(root, labelled)
    if not given.matching_only:
        measure_speed(root, labelled)


if __name__ == "__main__":
    main()
