"""Tells the user, once, where a secret was masked. No warning holds the secret."""

from engineer_brain.core.errors import Notice
from engineer_brain.core.records.activity import Activity
from engineer_brain.core.records.findings import Findings, PullRequest, Ticket
from engineer_brain.core.storage.shown_warnings import not_yet_shown
from engineer_brain.core.text.masking import MASK

_FIX = "It is masked in all that engineer-brain writes, but not where it came from. If it is real, replace it."


def secrets_in_git(activity: Activity) -> list[Notice]:
    """Return a warning for each commit, branch and tag of the user's work in which a secret was masked."""
    places = []
    for commits in (activity.commits, activity.co_authored, activity.absorbed, activity.merged, activity.reviewed):
        for commit in commits:
            if MASK in commit.subject or MASK in commit.body:
                places.append(f"The message of commit {commit.hash[:10]} in {commit.repo}")
            elif commit.merge and MASK in f"{commit.merge.title} {commit.merge.branch} {commit.merge.description}":
                places.append(f"The message of commit {commit.merge.hash[:10]} in {commit.repo}")
            if commit.branch and MASK in commit.branch:
                places.append(f"The name of the branch {commit.branch} in {commit.repo}")
    for tag in activity.tags:
        if MASK in tag.name:
            places.append(f"The name of the tag {tag.name} in {tag.repo}")
    return _warnings("git", places)


def secrets_in_findings(service: str, findings: Findings) -> list[Notice]:
    """Return a warning for each of the user's pull requests and tickets in which a secret was masked."""
    items: list[PullRequest | Ticket] = [*findings.pull_requests, *findings.tickets]
    return _warnings(service, [item.url for item in items if MASK in repr(item)])


def _warnings(source: str, places: list[str]) -> list[Notice]:
    notices = [Notice(source, f"{place} holds what looks like a secret.", _FIX, "secret_masked") for place in places]
    return not_yet_shown(notices)
