"""How much a change matters, and why. Each piece of evidence gives points, and each point doubles the weight."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log2
from typing import TYPE_CHECKING

from engineer_brain.core.records.activity import Commit
from engineer_brain.insight.changes.change import Change, Evidence, Reason
from engineer_brain.insight.changes.footprint import Footprint
from engineer_brain.insight.commits.types import classify

if TYPE_CHECKING:
    from engineer_brain.insight.changelogs.entries import Rank

_TYPE_POINTS = {"feat": 1.2, "perf": 1.2, None: 0.15, "fix": 0, "refactor": -0.3, "docs": -0.5}
_UPKEEP_POINTS = -0.7
_DECLARED_FEATURE_POINTS = 1.6
_DOUBTFUL_FEATURE_POINTS = 0.6  # "add a null check" reads like a feature too
_INFERRED_PERFORMANCE_POINTS = 0.9
_KIND_POINTS = {"work": 0, "co_authored": -1, "merged": -1.7, "backport": -1.7}
_CHORE_POINTS = -4
_CHANGELOG_POINTS = {"highlight": 3, "breaking": 2, "feature": 1.5, "other": 0.7, "fix": 0.3}


def _sign(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE)


_SECURITY = _sign(
    r"security|vulnerab\w+|CVE-\d+|GHSA|XSS|CSRF|SSRF|ReDoS|(?:path|directory) traversal|open redirect"
    r"|(?:sql|command|shell|prompt|header) injection|prototype pollution"
)
_TITLE_SIGNS: tuple[tuple[Reason, float, re.Pattern[str]], ...] = (
    ("security", 0.8, _SECURITY),
    ("stabilised", 2, re.compile(r"^Stabili[sz]e (?!.*\b(?:flaky|tests?|order)\b)|\bstabili[sz]es? `|\bGA\b")),
    ("stabilised", 2, _sign(r"(?:out of|remove|unhide) (?:the )?(?:experimental|preview|beta)|graduates?")),
    ("behaviour", 0.6, _sign(r"deprecat\w+|by default|defaults? to")),
    ("behaviour", 1.2, _sign(r"(?:drop|remove)s? (?:(?:\S+ ){0,3}support|(?:the )?`?--\w+)")),
    ("performance", 0.4, _sign(r"performance|faster|speed ?up|speed|optimi[sz]\w+|allocations?|parallel\w*")),
    ("interface", 0.3, re.compile(r"(?i)\b(?:support|option|command|endpoint|api|hook)s?\b|(?:^|[ `])--\w")),
    ("redesign", 0.5, _sign(r"redesign\w*|rewrite|rework|overhaul|re-?architect\w*")),
    ("minor", -0.6, _sign(r"tests?|testing|bench\w*|fuzz\w*|ci|lint\w*|samples?|examples?|docs?|comments?|typos?")),
    ("minor", -0.4, _sign(r"missing|unused|temporar\w+|tweaks?|minor|internal|helpers?|stubs?|wip|prep\w*")),
    ("minor", -1.5, _sign(r"spelling|whitespace|tidy[ -]?ups?|release notes|bump (?:the )?version")),
    ("minor", -3, re.compile(r"from commit '\w+|^(?:merge|sync|vendor|import)\b.*\b(?:branch|upstream)\b", re.I)),
)
_LABEL_SIGNS: tuple[tuple[Reason, float, re.Pattern[str]], ...] = (
    ("breaking", 1.3, _sign(r"breaking|major")),
    ("security", 0.8, _sign(r"security")),
    ("label", 0.7, _sign(r"highlight|feature|enhancement|performance|epic|roadmap|release[ -]notes?")),
    ("minor", -0.8, _sign(r"internal|chore|trivial|(?:skip|no)[ -]changelog")),
)
_SAYS_BREAKING = re.compile(r"(?i)(?<!non-)(?<!not a )(?<!no )\bbreaking\b")
_CALLS_ITSELF_BREAKING = re.compile(r"(?i)\b(?:is|be) (?:technically )?(?:a )?breaking\b")
_REMOVAL = re.compile(r"(?i)(?:remove|drop|delete)[sd]?\b")
_CLOSES_AN_ISSUE = re.compile(r"(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? (?:#|https?:)")
_FEATURE_FRAGMENT = re.compile(r"\.(?:add(?:ed)?|feat(?:ure)?|new|enhancement)\b")  # as towncrier names them
_TRAILER = re.compile(r"^[\w-]+-by:.*", re.IGNORECASE | re.MULTILINE)
_DESCRIPTION_CHARACTERS = 2000
_MANY_COMMENTS = 8


def ranked(change: Change) -> Change:
    """Return the change with its evidence, and the weight that follows from it."""
    footprint = Footprint(change.commits)
    found = [
        *_from_type(change, footprint),
        *_from_title(change, footprint),
        *_from_files(change, footprint),
        *_from_description(change),
        *_from_services(change),
    ]
    return with_evidence(replace(change, evidence=()), *found)


def weight_of_subject(subject: str, commits: Sequence[Commit]) -> float:
    """Return the weight that a change would have with this subject and these commits, of which the first leads."""
    lead = commits[0] if commits else None
    found = classify(subject, lead.paths if lead else (), commits)
    change = Change("", "work", found.text, tuple(commits), found.type, found.source == "prefix", lead=lead)
    return ranked(replace(change, breaking=found.breaking, minor=found.minor)).weight


def with_evidence(change: Change, *more: Evidence) -> Change:
    """Return the change with more evidence. Of several pieces for one reason, only the strongest counts."""
    evidence = strongest_first([*change.evidence, *more])
    return replace(change, evidence=evidence, weight=2 ** sum(each.points for each in evidence))


def with_changelog_rank(change: Change, rank: "Rank") -> Change:
    """Return the change with the evidence of where its project's changelog lists it."""
    return with_evidence(change, Evidence("announced", _CHANGELOG_POINTS[rank]))


def strongest_first(evidence: list[Evidence]) -> tuple[Evidence, ...]:
    """Return the strongest piece of evidence for each reason, with the most points first."""
    by_reason = {each.reason: each for each in sorted(evidence, key=lambda each: abs(each.points))}
    return tuple(sorted(by_reason.values(), key=lambda each: -each.points))


def damped(amount: float, unit: float, most: float) -> float:
    """Return how often `unit` must double to reach `amount`, up to `most`: a sweep is not a thousand times the work."""
    return log2(1 + min(max(0, amount), most) / unit)


def evidence_of_days(commits: Sequence[Commit]) -> Evidence:
    """Return the evidence in the number of days on which the commits were written."""
    days = len({commit.day for commit in commits})
    return Evidence("days", 0.1 * damped(days - 1, 1, 15), days)


def _from_type(change: Change, footprint: Footprint) -> Iterator[Evidence]:
    if not change.agent:
        yield Evidence("share", _KIND_POINTS.get(change.kind, _CHORE_POINTS))
    points = _TYPE_POINTS.get(change.type, _UPKEEP_POINTS)
    if change.type == "feat":
        if change.declared:
            points = _DECLARED_FEATURE_POINTS
        elif change.commits and not footprint.looks_like_a_feature:
            points = _DOUBTFUL_FEATURE_POINTS
        yield Evidence("feature", points)
    elif change.type == "perf":
        yield Evidence("performance", points if change.declared else _INFERRED_PERFORMANCE_POINTS)
    elif change.type != "refactor" or change.declared:  # an inferred refactoring is often more than that
        yield Evidence("type", points)
    if change.breaking:
        yield Evidence("breaking", 1.3)
    if change.minor:
        yield Evidence("minor", -0.8)


def _from_title(change: Change, footprint: Footprint) -> Iterator[Evidence]:
    title = change.title[:200]
    is_for_users = bool(footprint.files["product"]) or not change.commits
    for reason, points, sign in _TITLE_SIGNS:
        if (is_for_users or points < 0) and sign.search(title):
            yield Evidence(reason, points)
    if is_for_users and _SAYS_BREAKING.search(title):
        yield Evidence("breaking", 1.3)
    if is_for_users and _REMOVAL.match(title) and (footprint.files["changelog"] or footprint.files["docs"]):
        yield Evidence("behaviour", 0.5)
    if len(title.split()) < 2:  # such as the name of a branch that was merged
        yield Evidence("minor", -3)


def _from_files(change: Change, footprint: Footprint) -> Iterator[Evidence]:
    if not change.commits and change.pull:
        lines = change.pull.additions or 0
        yield Evidence("size", 0.25 * damped(lines / 2, 20, 2000), lines)
        return
    counted_lines = None if footprint.is_estimate else footprint.written_lines
    yield Evidence("size", 0.25 * damped(footprint.size, 20, 2000), counted_lines)
    yield evidence_of_days(change.commits)
    if not footprint.files["product"]:
        if any(footprint.files.values()):
            yield Evidence("no_product", -0.6)
        return
    if footprint.is_sweep:
        yield Evidence("minor", -1)
        return
    if changelogs := footprint.files["changelog"]:
        announces_a_feature = any(_FEATURE_FRAGMENT.search(path) for path in changelogs)
        yield Evidence("changelog", 2.3 if announces_a_feature else 1.3)
    if footprint.files["docs"]:
        yield Evidence("docs", 0.6 if footprint.new_files["docs"] else 0.3)
    if footprint.files["test"]:
        yield Evidence("tests", 0.3)
    if new_files := len(footprint.new_files["product"]):
        yield Evidence("new_files", 0.05 * damped(new_files, 1, 7), new_files)


def _from_description(change: Change) -> Iterator[Evidence]:
    description = _TRAILER.sub("", change.description[:_DESCRIPTION_CHARACTERS])
    yield Evidence("explained", 0.1 * damped(len(description), 100, 1500))
    if _CALLS_ITSELF_BREAKING.search(description):
        yield Evidence("breaking", 0.9)
    if _CLOSES_AN_ISSUE.search(description):
        yield Evidence("issue", 0.35)


def _from_services(change: Change) -> Iterator[Evidence]:
    if change.ticket and change.ticket.parent:
        yield Evidence("epic", 0.3)
    if not change.pull:
        return
    labels = ", ".join(change.pull.labels).replace("_", " ")
    for reason, points, sign in _LABEL_SIGNS:
        if sign.search(labels):
            yield Evidence(reason, points)
    comments = change.pull.comments or 0
    if comments >= _MANY_COMMENTS:
        yield Evidence("discussion", 0.25 * damped(comments, _MANY_COMMENTS, 60), comments)
