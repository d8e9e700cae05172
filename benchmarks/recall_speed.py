"""How fast keyword `recall` is at 20,000 notes, which are seeded shuffles of a labelled set's sentences.

.venv/bin/python benchmarks/recall_speed.py scifact.json.gz --folder FOLDER
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from recall_sets import Labelled, fill, from_file, use_home
from workspaces import ADDRESS, workspace

from engineer_brain.core.front_matter import read_page, write_page
from engineer_brain.notes.folder import note_stamps
from engineer_brain.notes.recall.files import SETTLING_NS
from engineer_brain.operations.recall import Work, recall
from engineer_brain.operations.run import begin
from engineer_brain.search.embedder import SWITCH

KINDS = ("learning", "decision", "project", "person", "win")
REPOS, COMMITS = 5, 2000


def sample_notes(labelled: Labelled, count: int) -> dict[str, str]:
    chance, pages = random.Random(0), [read_page(text) for text in labelled.notes.values()]
    sentences = [sentence for page in pages for sentence in page.body.split(". ")]
    notes = {}
    for number in range(count):
        kind, body = chance.choice(KINDS), ". ".join(chance.sample(sentences, chance.randint(2, 8)))
        fields = {"title": chance.choice(pages).fields["title"], "kind": kind, "created": "2026-01-05"}
        notes[f"{kind}/note-{number}.md"] = write_page(fields, f"{body}\n")
    return notes


def show(label: str, calls: Iterable[Callable[[], object]]) -> None:
    times = []
    for call in calls:
        start = time.perf_counter()
        call()
        times.append((time.perf_counter() - start) * 1000)
    slow = f", 95th percentile {statistics.quantiles(times, n=20)[-1]:,.0f} ms" if len(times) >= 20 else ""
    print(f"{label:28}median {statistics.median(times):,.0f} ms{slow} ({len(times)} runs)", flush=True)


def measure(root: Path, queries: list[str], edited: Path) -> None:
    def search(query: str) -> int:
        work = Work()
        found = recall(begin(root, authors=[ADDRESS]), query, work=work)
        if found.warnings or not found.results:
            sys.exit(f"error: '{query}' warned or found nothing.\n{found.warnings}")
        return work.indexed

    def command(query: str) -> None:
        words = ("-m", "engineer_brain", "recall", query, "--workspace", root, "--author", ADDRESS)
        subprocess.run([sys.executable, *words], check=True, stdout=subprocess.DEVNULL)

    def edit(query: str) -> None:
        edited.write_text(f"# {query}\n", "utf-8")
        counts.append(search(query))

    counts: list[int] = []
    show("first search", [lambda: counts.append(search(queries[0]))])
    print(f"{'':28}{counts.pop():,} documents indexed")
    show("warm search", (partial(search, query) for query in queries))
    show("  of which listing notes", [partial(note_stamps, begin(root).workspace, [])] * 40)
    show("whole command", (partial(command, query) for query in queries[:40]))
    show("search after an edit", (partial(edit, query) for query in queries[:20]))
    print(f"{'':28}at most {max(counts)} document indexed")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure how fast keyword recall is.")
    parser.add_argument("set", type=Path, help="a labelled set as .json.gz, for its sentences and queries")
    parser.add_argument("--folder", type=Path, required=True, help="keeps the workspace between runs")
    parser.add_argument("--notes", type=int, default=20_000)
    given = parser.parse_args()
    use_home(given.folder)
    os.environ[SWITCH] = "0"
    labelled = from_file(given.set)
    notes = sample_notes(labelled, given.notes)
    root = fill(workspace(given.folder / f"recall-{given.notes}", REPOS, COMMITS), notes)
    shutil.rmtree(root / ".engineer-brain/cache", ignore_errors=True)
    time.sleep(SETTLING_NS / 10**9)
    print(f"{len(notes):,} notes, {REPOS} repositories, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    measure(root, [query for query, _ in labelled.queries], root / ".engineer-brain/notes" / next(iter(notes)))


if __name__ == "__main__":
    main()
