"""What the user built: the few largest features of a period, found at a bounded cost."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

from engineer_brain.core.clock import Window
from engineer_brain.core.records.activity import Activity, Commit
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.clear_titles import with_clear_title
from engineer_brain.insight.changes.grouping import group_changes
from engineer_brain.insight.commits.paths import kind_of
from engineer_brain.insight.expertise.evidence import routine_reason
from engineer_brain.insight.ranking.accomplishments import Accomplishment, accomplishments_of
from engineer_brain.insight.ranking.annotations import Annotations, annotate

_MOST_BUILT = 3
_MOST_CANDIDATES = 40  # changes that are ranked for what was built
_LEAST_WEIGHT = 3.5  # a feature's
_ANNOUNCES = re.compile(r"\b(?:feat|perf|add|implement|introduce|support|new|rewrite)", re.IGNORECASE)
_TITLE_TO_NAME = (
    (re.compile(r"(?:add|implement|introduce)(?:s|e?d)? (?!back |missing |.* to )", re.IGNORECASE), ""),
    (re.compile(r"support (?:for )?", re.IGNORECASE), "support for "),
    (re.compile(r"initial ", re.IGNORECASE), "initial "),
    (re.compile(r"new ", re.IGNORECASE), "new "),
)
_NAMED_THING_FACTOR = 1.5  # colleagues remember a new thing with a name better than a change of its size


class Built(NamedTuple):
    change: Change
    name: str
    is_noun: bool
    """Whether the name can follow "built", as "Add partial refunds" can without its verb. Else it is a title."""


def find_built(activity: Activity, period: Window, visible_repos: set[str], annotations: Annotations) -> list[Built]:
    """Return the largest features that landed in the period, after any work that the user chose."""
    commits = _candidate_commits(activity, visible_repos, period.start)
    narrowed = replace(activity, commits=commits, co_authored=[], backports=[], merged=[], tags=[])
    changes = [change for change in group_changes(narrowed, period) if change.kind == "work" and change.landed_at]
    changes = [with_clear_title(change) for change in changes if change.repo in visible_repos]
    pieces = accomplishments_of(annotate(changes, annotations), annotations)
    best_first = sorted(filter(_is_something_built, pieces), key=_prominence, reverse=True)
    return [_named(piece) for piece in best_first[:_MOST_BUILT]]


def _candidate_commits(activity: Activity, repos: set[str], start: int) -> list[Commit]:
    """Return the commits of the changes that look largest at a glance. Ranking a whole busy year takes too long."""
    by_change: dict[str, list[Commit]] = defaultdict(list)
    for commit in activity.team([commit for commit in activity.commits if (commit.landed_at or 0) >= start]):
        if commit.repo in repos and not routine_reason(commit):
            by_change[commit.merge.hash if commit.merge else commit.hash].append(commit)
    largest = sorted(by_change.values(), key=_apparent_size, reverse=True)[:_MOST_CANDIDATES]
    return sorted((commit for commits in largest for commit in commits), key=lambda commit: -commit.authored)


def _apparent_size(commits: list[Commit]) -> int:
    """Return points for the marks of a feature: its words, new source files, and docs and tests beside the code."""
    kinds: Counter[str] = Counter()
    new_kinds: set[str] = set()
    for commit in commits:
        kinds.update(map(kind_of, (commit.paths or ())[:100]))
        new_kinds.update(map(kind_of, commit.new_paths[:100]))
    if not kinds["source"]:
        return 0
    points = min(kinds["source"], 8) // 2 + 2 * len(new_kinds & {"source", "docs", "test"})
    points += len(kinds.keys() & {"docs", "test"})
    if any(_ANNOUNCES.search(commit.subject) for commit in commits):
        points += 4
    return points


def _is_something_built(piece: Accomplishment) -> bool:
    if piece.is_chosen:
        return True
    is_new_work = piece.lead.type in ("feat", "perf") or piece.lead.has("redesign")
    return is_new_work and piece.weight >= _LEAST_WEIGHT and not piece.annotation.dropped


def _prominence(piece: Accomplishment) -> tuple[bool, float]:
    factor = _NAMED_THING_FACTOR if _named(piece).is_noun else 1
    return piece.is_chosen, factor * piece.weight


def _named(piece: Accomplishment) -> Built:
    title = piece.annotation.title or piece.lead.title
    for opening, replacement in _TITLE_TO_NAME:
        if found := opening.match(title):
            return Built(piece.lead, replacement + title[found.end() :], is_noun=True)
    return Built(piece.lead, title, is_noun=False)
