"""How often `reviewers` names someone whom a change's review trailers name, knowing only earlier history.

    .venv/bin/python benchmarks/reviewers.py CLONE FIRST_DAY LAST_DAY [--lead-days N] [--hide-trailers] [--tune]

Each change that landed in those days and names a reviewer is one case, with its author in the place of the user. The
baseline ranks people by their number of recent reviews. It gets, for each measure, the window that suits it best.
"""

import argparse
import os
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

from engineer_brain.core.clock import DAY, Window, end_of_day
from engineer_brain.core.records.activity import Commit
from engineer_brain.core.settings.schema import Settings
from engineer_brain.insight.colleagues.knowledge import HISTORY_DAYS, KnowledgeMap
from engineer_brain.insight.colleagues.reviewers import WEIGHTS, ReviewerRanking, Shares, Signal, best_first
from engineer_brain.sources.git.agents import is_program
from engineer_brain.sources.git.clone import open_clones
from engineer_brain.sources.git.discovery import find_repositories
from engineer_brain.sources.git.identity import Person, UserIdentity
from engineer_brain.sources.git.index.database import Index
from engineer_brain.sources.git.team_history import TeamHistory, TeamHistoryReader

BASELINE_DAYS = (3, 7, 14, 30, 60, 90, 180, 365)
MEASURES = ("top-1", "top-3", "MRR")
WEIGHT_STEPS = (0.1, 0.25, 0.5, 1, 1.5, 2, 3)


@dataclass(frozen=True)
class Case:
    """One change: who reviewed it, and what was known before it."""

    reviewers: set[int | None]
    """None stands for someone whom the earlier history does not have."""
    signals: dict[Signal, Shares]
    baselines: dict[int, list[int]]
    """By a window's days, the most frequent reviewers in it."""


def read_history(folder: Path, window: Window) -> TeamHistory:
    settings = Settings()
    locations, _ = find_repositories(folder, settings)
    _, clones = open_clones(folder, locations[:1], settings)
    reader = TeamHistoryReader(clones[0], settings, UserIdentity(), Index())
    history = reader.read(Window(window.since - timedelta(days=HISTORY_DAYS), window.until))
    reader.add_mergers(history)
    return history


def changes_in(history: TeamHistory, window: Window) -> list[list[Commit]]:
    """Return the commits of each change that a person wrote and that names a reviewer, the oldest change first."""
    changes = defaultdict(list)
    for commit in reversed(history.commits):
        is_reviewed = commit.hash in history.reviewers and not is_program(Person(commit.name, commit.email))
        if is_reviewed and (commit.landed_at or 0) in window:
            changes[commit.merge.hash if commit.merge else commit.hash].append(commit)
    return list(changes.values())


def replay(history: TeamHistory, window: Window, lead_days: int, *, hide_trailers: bool) -> list[Case]:
    """Return a case for each change in `window`, as things stood `lead_days` before it landed."""
    knowledge = KnowledgeMap(replace(history, reviewers={}) if hide_trailers else history, 0)
    cases = []
    for commits in changes_in(history, window):
        knowledge.advance((commits[0].landed_at or 0) - lead_days * DAY - 1)
        authors: set[int] = set()
        reviewers: set[int | None] = set()
        paths: set[str] = set()
        for commit in commits:
            if author := knowledge.people.find(Person(commit.name, commit.email)):
                authors.add(author)
            reviewers.update(map(knowledge.people.find, history.reviewers[commit.hash]))
            paths.update(commit.paths or ())
        if reviewers - authors:
            signals = ReviewerRanking(knowledge, paths, authors).signals()
            cases.append(Case(reviewers, signals, most_frequent_reviewers(knowledge, authors)))
    return cases


def most_frequent_reviewers(knowledge: KnowledgeMap, authors: set[int]) -> dict[int, list[int]]:
    """Return the baseline's ranking for each window. Of two with as many reviews, the later reviewer comes first."""
    work = knowledge.work_lately(max(BASELINE_DAYS))
    reviews = [each for each in work if each.kind == "review" and each.person not in authors]
    rankings = {}
    for days in BASELINE_DAYS:
        counts = Counter(each.person for each in reviews if each.landed >= knowledge.now - days * DAY)
        rankings[days] = [person for person, _ in counts.most_common()]
    return rankings


def measure(cases: list[Case], rankings: list[list[int]]) -> tuple[float, float, float]:
    """Return top-1, top-3 and the mean reciprocal rank of the first person who did review."""
    ranks = []
    for case, ranking in zip(cases, rankings, strict=True):
        hits = [rank for rank, person in enumerate(ranking, 1) if person in case.reviewers]
        ranks.append(min(hits, default=float("inf")))
    top_1 = statistics.fmean(rank == 1 for rank in ranks)
    top_3 = statistics.fmean(rank <= 3 for rank in ranks)
    return top_1, top_3, statistics.fmean(1 / rank for rank in ranks)


def tune(cases: list[Case]) -> dict[Signal, float]:
    """Return the weights with the best MRR that changing one at a time finds."""

    def mrr(weights: dict[Signal, float]) -> float:
        return measure(cases, [best_first(case.signals, weights) for case in cases])[2]

    weights = dict.fromkeys(WEIGHTS, 1.0)
    for _ in range(2):
        for signal in WEIGHTS:
            weights = max((weights | {signal: step} for step in WEIGHT_STEPS), key=mrr)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("first_day", type=date.fromisoformat)
    parser.add_argument("last_day", type=date.fromisoformat)
    parser.add_argument("--lead-days", type=int, default=0, help="Hide the days before each change, too.")
    parser.add_argument("--hide-trailers", action="store_true", help="Rank by authorship and merges alone.")
    parser.add_argument("--tune", action="store_true", help="Search for the weights, and measure with those.")
    options = parser.parse_args()

    window = Window(options.first_day, end_of_day(options.last_day))
    history = read_history(Path(os.path.realpath(options.clone)), window)
    cases = replay(history, window, options.lead_days, hide_trailers=options.hide_trailers)
    if not cases:
        parser.error("no change in those days names a reviewer")
    weights = tune(cases) if options.tune else WEIGHTS
    print(f"{len(cases)} changes, of {len(history.commits)} commits read. Weights: {weights}")
    ours = measure(cases, [best_first(case.signals, weights) for case in cases])
    baselines = {days: measure(cases, [case.baselines[days] for case in cases]) for days in BASELINE_DAYS}
    for column, name in enumerate(MEASURES):
        best, days = max((figures[column], days) for days, figures in baselines.items())
        baseline = "" if options.hide_trailers else f"  baseline {best:.3f} ({days} days)"
        print(f"{name:6} reviewers {ours[column]:.3f}{baseline}")


if __name__ == "__main__":
    main()
