"""How well `recall` ranks, as nDCG@10, on a labelled set that is loaded as notes.

.venv/bin/python benchmarks/recall_quality.py scifact.json.gz --folder FOLDER
.venv/bin/python benchmarks/recall_quality.py CLONE_WITH_DOCS --folder FOLDER
"""

import argparse
import math
import re
import sqlite3
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from recall_sets import Labelled, fill, from_file, from_history, use_home

from engineer_brain.notes.folder import Notebook
from engineer_brain.operations.notes.recall import recall
from engineer_brain.operations.run import Run, begin

DEPTH = 10
LINK_SHARE = 0.1
Ranker = Callable[[str], list[str]]


def ndcg(ranked: list[str], relevant: set[str]) -> float:
    gains = [1 / math.log2(place + 2) for place in range(DEPTH)]
    return sum(gain for gain, path in zip(gains, ranked, strict=False) if path in relevant) / sum(
        gains[: len(relevant)]
    )


def scores(run: Run, query: str, limit: int = DEPTH) -> dict[str, float]:
    found = recall(run, query, limit)
    if run.settings.semantic and found.mode != "hybrid":
        sys.exit(
            f"error: the search was not hybrid. Install the `semantic` extra, or give --keyword.\n{found.warnings}"
        )
    return {result.path.removeprefix(".engineer-brain/notes/"): result.score for result in found.results}


def plain_fts5(book: Notebook) -> Ranker:
    """The baseline: Porter stemming, and any word may match."""
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE notes USING fts5(path UNINDEXED, title, body, tokenize=porter)")
    database.executemany("INSERT INTO notes VALUES (?, ?, ?)", [(n.path, n.title, n.body) for n in book.notes])

    def rank(query: str) -> list[str]:
        expression = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query))
        return [path for (path,) in database.execute("SELECT path FROM notes(?) ORDER BY rank LIMIT 10", (expression,))]

    return rank


def with_links(run: Run, book: Notebook) -> Ranker | None:
    """Not in the product: each note gains a share of the score of its best neighbour."""
    neighbours: dict[str, set[str]] = defaultdict(set)
    for note in book.notes:
        for other in (other for link in note.links for other in book.named(link.target)[:1] if other is not note):
            neighbours[note.path].add(other.path)
            neighbours[other.path].add(note.path)

    def rank(query: str) -> list[str]:
        own = scores(run, query, 3 * DEPTH)
        lent = {path: max((own.get(other, 0) for other in neighbours[path]), default=0) for path in own}
        return sorted(own, key=lambda path: -own[path] - LINK_SHARE * lent[path])

    return rank if neighbours else None


def misspelt(query: str) -> str:
    """With two letters swapped in the middle of each word of seven or more."""
    return re.sub(r"\b([a-z]{3})([a-z])([a-z])([a-z]{2,})\b", r"\1\3\2\4", query, flags=re.IGNORECASE)


def report(labelled: Labelled, root: Path, *, hybrid: bool) -> None:
    both = begin(root, progress=lambda label, done: print(f"{label:60}", end="\r", file=sys.stderr))
    keyword, book = replace(both, settings=replace(both.settings, semantic=False)), Notebook.read(both.workspace)
    baseline = plain_fts5(book)
    rankers: dict[str, Ranker | None] = {
        "plain FTS5": baseline,
        "keyword": lambda query: list(scores(keyword, query)),
        "keyword, with links": with_links(keyword, book),
        "plain FTS5, misspelt": lambda query: baseline(misspelt(query)),
        "keyword, misspelt": lambda query: list(scores(keyword, misspelt(query))),
        "hybrid": (lambda query: list(scores(both, query))) if hybrid else None,
    }
    print(f"{len(labelled.notes):,} notes, {len(labelled.queries)} queries")
    for name, rank in rankers.items():
        if rank:
            mean = statistics.mean(ndcg(rank(query), relevant) for query, relevant in labelled.queries)
            print(f"{name:24}{mean:.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure how well recall ranks.")
    parser.add_argument("set", type=Path, help="a labelled set as .json.gz, or a clone with Markdown under docs/")
    parser.add_argument("--folder", type=Path, required=True, help="keeps the notes and vectors between runs")
    parser.add_argument("--keyword", action="store_true", help="leave out the hybrid search")
    given = parser.parse_args()
    labelled = from_history(given.set) if given.set.is_dir() else from_file(given.set)
    use_home(given.folder)
    root = fill(given.folder / given.set.resolve().name.partition(".")[0], labelled.notes)
    report(labelled, root, hybrid=not given.keyword)


if __name__ == "__main__":
    main()
