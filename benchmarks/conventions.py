"""Whether the conventions that BRAIN.md states predict: mined before a date, and checked on the commits after it.

    python benchmarks/conventions.py CLONE [CLONE ...] [--verbose]

In each clone it takes the four busiest people of the last two years, and three dates: 6, 12 and 18 months before the
last commit. A convention holds if at least 80% of the next six months' commits to which it applies follow it. One that
applies to fewer than three of them is counted apart.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

from engineer_brain.core.clock import DAY, Window
from engineer_brain.core.records.activity import Commit
from engineer_brain.insight.conventions.mining import conventions_in, counted_commits
from engineer_brain.insight.conventions.rules import Convention
from engineer_brain.operations.collect import collect
from engineer_brain.operations.run import begin
from engineer_brain.sources.git.agents import is_program
from engineer_brain.sources.git.identity import Person
from engineer_brain.sources.git.runner import Git

AUTHORS = 4
DATES = 3
STEP = 182 * DAY
HOLDS_AT = 0.8
LEAST_LATER_CASES = 3


class History(NamedTuple):
    """One person's commits in one clone, newest first."""

    author: str
    commits: list[Commit]
    absorbed: list[Commit]
    end: int


class Trial(NamedTuple):
    convention: Convention
    later: list[bool]
    """Whether each later case followed it."""

    @property
    def outcome(self) -> Literal["held", "broke", "untested"]:
        if len(self.later) < LEAST_LATER_CASES:
            return "untested"
        return "held" if sum(self.later) >= HOLDS_AT * len(self.later) else "broke"


def histories(clone: Path) -> Iterator[History]:
    git = Git(clone, timeout=600)
    end = int(git.run("rev-list", "-1", "--no-commit-header", "--format=%ct", "HEAD"))
    options = ["--no-merges", "--no-commit-header", f"--max-age={end - 730 * DAY}", "--format=%aN <%aE>"]
    people = map(Person.parse, git.run("rev-list", *options, "HEAD").decode(errors="replace").splitlines())
    counts = Counter(person.email for person in people if not is_program(person))
    with tempfile.TemporaryDirectory() as workspace:
        Path(workspace, clone.name).symlink_to(clone.resolve())
        for author, _ in counts.most_common(AUTHORS):
            run = begin(workspace, authors=[author], as_of=datetime.fromtimestamp(end, UTC).isoformat())
            activity = collect(run, Window.of_days(DATES * STEP // DAY + 365, run.as_of), branches=False)
            yield History(author, activity.commits, activity.absorbed, end)


def trials(history: History) -> Iterator[Trial]:
    for steps in range(1, DATES + 1):
        date = history.end - steps * STEP
        later = [commit for commit in history.commits if date < commit.authored <= date + STEP]
        for convention in conventions_in(known_at(date, history.commits), known_at(date, history.absorbed), date):
            yield Trial(convention, convention.rule.verdicts(counted_commits(later)))


def known_at(date: int, commits: list[Commit]) -> list[Commit]:
    """Return the commits that had their present form by `date`."""
    return [commit for commit in commits if max(commit.authored, commit.committed, commit.landed_at or 0) <= date]


def print_table(heading: str, rows: dict[str, list[Trial]]) -> None:
    print(f"\n| {heading} | Stated | Too few later cases | Held | Of those tested |\n|---|--:|--:|--:|--:|")
    for name, found in rows.items():
        outcomes = Counter(trial.outcome for trial in found)
        tested = outcomes["held"] + outcomes["broke"]
        share = f"{outcomes['held'] / tested:.0%}" if tested else ""
        print(f"| {name} | {len(found)} | {outcomes['untested']} | {outcomes['held']} | {share} |")


def report(by_clone: dict[str, list[History]], verbose: bool) -> None:
    by_name: dict[str, list[Trial]] = {name: [] for name in [*by_clone, "All"]}
    by_kind: dict[str, list[Trial]] = {}
    for name, found in by_clone.items():
        for history in found:
            for trial in trials(history):
                rule, followed, cases = trial.convention
                by_name[name].append(trial)
                by_name["All"].append(trial)
                by_kind.setdefault(rule.kind, []).append(trial)
                if verbose:
                    counts = f"{followed}/{cases}, then {sum(trial.later)}/{len(trial.later)}"
                    print(trial.outcome, name, history.author, rule.kind, rule.terms, counts)
    print_table("History", by_name)
    print_table("Kind", by_kind)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    parser.add_argument("--verbose", action="store_true", help="print each convention with its outcome")
    arguments = parser.parse_args()
    report({clone.name: list(histories(clone)) for clone in arguments.clones}, arguments.verbose)


if __name__ == "__main__":
    main()
