"""The services' answers that `update` keeps in the workspace, and how they fill the gaps in new answers."""

import json
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from pathlib import Path

from engineer_brain.core.errors import Notice
from engineer_brain.core.records.findings import Findings, PullRequest
from engineer_brain.core.records.serialization import from_dict, to_dict
from engineer_brain.core.services import CALENDARS
from engineer_brain.core.storage.files import write_bytes
from engineer_brain.core.storage.versioned import DamagedError, read_versioned_json
from engineer_brain.core.workspace import Workspace
from engineer_brain.sources.services.filters import without_secrets

FORMAT = 1


@dataclass(frozen=True)
class StoredFindings:
    """The content of services.json."""

    findings: Findings = field(default_factory=Findings)
    complete: dict[str, date] = field(default_factory=dict)
    """For each host, the day before which no merged pull request is missing."""
    owners: tuple[str, ...] = ()
    """The `owners` setting under which `complete` holds."""
    format: int = FORMAT


def read_findings(workspace: Workspace) -> tuple[StoredFindings, list[Notice]]:
    """Return what is stored. A damaged file counts as empty, and gives a warning."""
    path = _path(workspace)
    fix = "Run `engineer-brain update` while your services can be reached, which writes it anew."
    try:
        stored = read_versioned_json(path, FORMAT, partial(from_dict, StoredFindings), fix)
    except DamagedError:
        return StoredFindings(), [Notice("services", f"{path} is damaged, so earlier answers were not used.", fix)]
    if stored is None:
        return StoredFindings(), []
    return replace(stored, findings=without_secrets(stored.findings, [])), []  # 0.1.0 stored them unmasked


def save_findings(workspace: Workspace, findings: Findings, complete: dict[str, date], owners: tuple[str, ...]) -> None:
    """Store the findings. Of the calendar, only the times out of office are kept, and without their titles."""
    path = _path(workspace)
    absences = [replace(event, title="") for event in findings.events if event.kind == "out_of_office"]
    stored = StoredFindings(replace(findings, events=absences, gaps=[]), complete, owners)
    if stored.findings != Findings() or stored.complete or path.exists():
        write_bytes(path, json.dumps(to_dict(stored)).encode(), mode=0o600)


def merge_findings(new: Findings, stored: Findings, silent: set[str]) -> Findings:
    """Return the new findings, filled in from the stored ones.

    A merged pull request stays true. The rest of what was stored stands in only for the `silent` services.
    Descriptions are left out: they are never stored, and a profile must come out the same from stored answers.
    """
    new = new.without_descriptions()
    stored_reviews = [review for review in stored.reviews if review.pull_request.source in silent]
    reviews = {(review.pull_request.url, review.submitted): review for review in stored_reviews + new.reviews}

    stored_releases = [release for release in stored.releases if release.source in silent]
    releases = {release.url: release for release in stored_releases + new.releases}

    stored_tickets = [ticket for ticket in stored.tickets if ticket.source in silent]
    oldest_first = sorted(stored_tickets + new.tickets, key=lambda ticket: ticket.updated)
    tickets = {ticket.url: ticket for ticket in oldest_first}

    events = list(new.events)
    if silent.intersection(CALENDARS):
        events += stored.events
    return Findings(
        pull_requests=_merge_pulls(new.pull_requests, stored.pull_requests, silent),
        reviews=list(reviews.values()),
        releases=list(releases.values()),
        tickets=list(tickets.values()),
        events=list(dict.fromkeys(events)),
    )


def has_new_account(new: Findings, stored: Findings, host: str) -> bool:
    """Return whether the host's new pull requests come from a server or login that the stored ones lack."""
    return not _accounts(new, host) <= _accounts(stored, host)


def _path(workspace: Workspace) -> Path:
    return workspace.folder / "services.json"


def _merge_pulls(new: list[PullRequest], stored: list[PullRequest], silent: set[str]) -> list[PullRequest]:
    """Return each pull request once, in its most advanced state."""
    new_urls = {_identity(pull): pull.url for pull in new}
    kept = []
    for pull in stored:
        # A repository that was renamed gives its pull requests new addresses.
        has_moved = new_urls.get(_identity(pull), pull.url) != pull.url
        if not has_moved and (pull.state == "merged" or pull.source in silent):
            kept.append(pull)
    latest = {pull.url: pull for pull in sorted(kept + new, key=_progress)}
    return list(latest.values())


def _identity(pull: PullRequest) -> tuple[object, ...]:
    """Return what tells a pull request from all others, whatever its address."""
    return pull.source, pull.number, pull.created, pull.title, pull.commits


def _progress(pull: PullRequest) -> tuple[bool, float]:
    """Return a key that sorts the states of one pull request, the most advanced last."""
    return pull.state == "merged", pull.updated.timestamp()


def _accounts(findings: Findings, host: str) -> set[tuple[str, str]]:
    """Return the server and author of each pull request from the host."""
    accounts = set()
    for pull in findings.pull_requests:
        if pull.source == host:
            server = pull.url.partition("://")[2].partition("/")[0]
            accounts.add((server, pull.author))
    return accounts
