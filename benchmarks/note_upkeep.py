"""How `notes lint`, `graph`, `index` and `inbox` grow with the notes, and what captured lines cost `sync`.

Run it with the project's Python:  .venv/bin/python benchmarks/note_upkeep.py
"""

import argparse
import random
import resource
import statistics
import subprocess
import sys
import tempfile
from datetime import date
from pathlib import Path

SIZES = (5_000, 20_000)
VERBS = ("notes lint", "notes graph", "notes index --dry-run", "notes inbox", "sync")


def seconds(folder: Path, verb: str, rounds: int = 3) -> float:
    """The median processor time of the whole command, which other load disturbs less than the clock's."""
    times = []
    for _ in range(rounds):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [sys.executable, "-m", "engineer_brain", *verb.split(), "--quiet", "--workspace", str(folder)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return statistics.median(times)


def write_notes(notes: Path, count: int) -> None:
    """120 words and three links each, of which one in ten is broken; and an inbox of 50 lines."""
    dice = random.Random(0)
    words = ["".join(dice.choices("abcdefghijklmnop", k=6)) for _ in range(5000)]
    notes.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        links = " ".join(f"[[note-{dice.randrange(count * 10 // 9)}]]" for _ in range(3))
        title, body = (" ".join(dice.choices(words, k=length)) for length in (4, 120))
        (notes / f"note-{number}.md").write_text(f"---\nkind: learning\n---\n# {title}\n\n{body} {links}\n")
    lines = (f"- {date.today()} done: {' '.join(dice.choices(words, k=8))}\n" for _ in range(50))
    (notes / "inbox.md").write_text("".join(lines))


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        demo = Path(scratch) / "demo"
        subprocess.run([sys.executable, "-m", "engineer_brain", "demo", str(demo)], check=True, capture_output=True)
        print(f"{seconds(demo, 'sync', 9):6.2f} s  sync, with no notes")
        for size in SIZES:
            write_notes(demo / ".engineer-brain/notes", size)
            for each in VERBS:
                print(f"{seconds(demo, each, 9 if each == 'sync' else 3):6.2f} s  {each}, {size:,} notes", flush=True)
