"""How long the note verbs and the history take in a large notes folder.

Run it with the project's Python:  .venv/bin/python benchmarks/note_writes.py [--notes N]
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.request import make_note_request
from engineer_brain.notes.snapshot import record_manual_edits
from engineer_brain.notes.store import NoteStore
from engineer_brain.operations.history import list_versions
from engineer_brain.operations.notes.browse import show_note
from engineer_brain.operations.notes.lineage import lineage
from engineer_brain.operations.notes.remember import remember
from engineer_brain.operations.run import begin


def report(label: str, step: Callable[[int], object], rounds: int = 3) -> None:
    seconds = []
    for round_ in range(rounds):
        start = time.perf_counter()
        step(round_)
        seconds.append(time.perf_counter() - start)
    print(f"{statistics.median(seconds):7.2f} s  {label}")


def measure(folder: Path, count: int) -> None:
    run, dice = begin(folder), random.Random(0)
    workspace, words = run.workspace, ["".join(dice.choices("abcdefghijklmnop", k=6)) for _ in range(5000)]
    workspace.notes.mkdir(parents=True)
    for number in range(count):
        text = f"---\nkind: learning\n---\n# Note {number}\n\n{' '.join(dice.choices(words, k=120))}\n"
        (workspace.notes / f"{number}.md").write_text(text)
    with workspace.lock():
        report("first snapshot", lambda _: record_manual_edits(workspace), rounds=1)
        report("later snapshot", lambda _: record_manual_edits(workspace))
        report(
            "writing one note and its version", lambda n: NoteStore(workspace).create(f"new-{n}.md", "Text", "created")
        )
    report("history --all", lambda _: list_versions(workspace))
    report("reading every note, as a command must", lambda _: Notebook.read(workspace), rounds=1)
    report("remember, after that", lambda n: remember(run, make_note_request(f"Lesson {n}")))
    report("notes show, after that", lambda _: show_note(workspace, "Note 7"))
    report("notes lineage", lambda n: lineage(workspace, words[n]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=20_000)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch), parser.parse_args().notes)
