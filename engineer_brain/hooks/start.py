"""As a conversation starts: the branch's ticket, its notes and team findings, and what is in flight."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from engineer_brain.core.clock import Window, local_day
from engineer_brain.core.records.findings import Findings, Ticket
from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.core.text.wording import listing, plural, shorten
from engineer_brain.core.workspace import Workspace
from engineer_brain.hooks.context import Context
from engineer_brain.hooks.name_table import read_name_table
from engineer_brain.hooks.note_lines import add_notes
from engineer_brain.hooks.team_lines import add_team_findings, followed_initiatives
from engineer_brain.insight.changes.change import Change
from engineer_brain.insight.changes.grouping import changes_in_flight
from engineer_brain.insight.changes.joining import join_findings
from engineer_brain.notes.inbox.journal import read_journal
from engineer_brain.notes.inbox.lines import CapturedLine
from engineer_brain.notes.names import NameTable, notes_of_ticket, ticket_keys
from engineer_brain.operations.run import Run, begin
from engineer_brain.sources.git.discovery import RepoLocation, find_repositories
from engineer_brain.sources.git.identity import UserIdentity
from engineer_brain.sources.git.index.database import Index
from engineer_brain.sources.git.records import ScanRequest
from engineer_brain.sources.git.runner import Git
from engineer_brain.sources.git.scanner import scan_workspace
from engineer_brain.sources.services.stored_answers import newest_stored_findings

_MOST_TICKETS = 2
_MOST_NOTES = 3
_MOST_CAPTURES = 2
_LONGEST_CAPTURE = 200
_MOST_CHANGES = 5
_LONGEST_TITLE = 120
_REVIEW_WORDS = {"approved": "approved", "changes_requested": "changes requested", "awaited": "review awaited"}


@dataclass
class _TicketLines:
    """Adds what is known of the branch's tickets."""

    context: Context
    workspace: Workspace
    branch: str
    names: NameTable
    findings: Findings
    initiatives: list[str]
    inbox: list[CapturedLine]

    def keys_in_branch(self) -> list[str]:
        """Return the keys in the branch's name that anything is known of. `fix-2` is shaped like one too."""
        known = {ticket.key for ticket in self.findings.tickets}
        for line in self.inbox:
            known.update(key for key in ticket_keys(line.text) if key in line.text)
        keys = []
        for key in ticket_keys(self.branch):
            if key in known or notes_of_ticket(key, self.names, citing=True):
                keys.append(key)
        for key in self.initiatives:
            if re.search(rf"(?<![^\W_]){re.escape(key)}(?![^\W_])", self.branch, re.IGNORECASE):
                keys.append(key)
        return list(dict.fromkeys(keys))[:_MOST_TICKETS]

    def add(self, key: str) -> None:
        tickets = {ticket.key: ticket for ticket in self.findings.tickets}
        about = _describe_ticket(tickets[key]) if key in tickets else ""
        self.context.add(f"The branch {shorten(self.branch, _LONGEST_TITLE)} is for {key}{about}.")
        add_notes(self.context, self.workspace, self.names, notes_of_ticket(key, self.names, citing=True), _MOST_NOTES)
        self._add_captures(key)
        if key in self.initiatives:
            add_team_findings(self.context, self.workspace, key)

    def _add_captures(self, key: str) -> None:
        """Add the last lines of the inbox that name a ticket, but no plan or blocker that is over."""
        lines = [line for line in self.inbox if key in ticket_keys(line.text) and not line.ticked]
        for line in lines[-_MOST_CAPTURES:]:
            label = f"Unconfirmed {line.kind}" if line.unconfirmed else f"Captured {line.kind}"
            if not find_secrets(line.text):
                self.context.add(f"{label} ({line.day or 'undated'}): {shorten(line.text, _LONGEST_CAPTURE)}")


def add_start_context(context: Context, workspace: Workspace, folder: Path) -> None:
    """Add the context for an assistant that works in `folder`. The slow scan comes last, in case time runs out."""
    names = read_name_table(workspace)  # also where there is no ticket, so that the first prompt finds it cached
    run = begin(workspace.root, offline=True)
    locations, _ = find_repositories(workspace.root, run.settings)
    location = _repository_at(folder, locations)
    if not location:
        if Path(os.path.realpath(folder)) == workspace.root:
            _add_changes(context, _in_flight(run, locations, newest_stored_findings(run.settings)), branch=None)
        return

    branch = _current_branch(folder)
    findings = newest_stored_findings(run.settings)
    inbox = [line for line in read_journal(workspace, run.as_of.date(), run.as_of.date()).lines if line.kind != "drop"]
    tickets = _TicketLines(context, workspace, branch, names, findings, followed_initiatives(workspace), inbox)
    keys = tickets.keys_in_branch()
    for key in keys:
        tickets.add(key)
    changes = [change for change in _in_flight(run, [location], findings) if change.repo == location.name]
    if not keys and (cited_key := _key_in_commits(changes, branch)):
        tickets.add(cited_key)
    _add_changes(context, changes, branch)


def _repository_at(folder: Path, locations: list[RepoLocation]) -> RepoLocation | None:
    """Return the workspace's repository that `folder` is in. A worktree of it may lie anywhere."""
    answer = Git(folder).ask("rev-parse", "--path-format=absolute", "--git-common-dir")
    if answer is None:
        return None
    git_dir = os.path.realpath(os.fsdecode(answer.removesuffix(b"\n")))
    for location in locations:
        if os.path.realpath(location.git_dir) == git_dir:
            return location
    return None


def _current_branch(folder: Path) -> str:
    """Return the branch that is checked out, or "" if none is."""
    name = Git(folder).ask("symbolic-ref", "--quiet", "HEAD") or b""
    return mask_secrets(name.decode(errors="replace").strip().removeprefix("refs/heads/"))


def _in_flight(run: Run, locations: list[RepoLocation], findings: Findings) -> list[Change]:
    """Return the user's recent unmerged work. The index is not opened, since another command may have it locked."""
    days = run.settings.thresholds.branch_days
    names = [location.name for location in locations]
    request = ScanRequest(Window.of_days(days, run.as_of), run.settings, branches=False, uncommitted=False, only=names)
    activity = scan_workspace(run.workspace.root, request, UserIdentity.of(()), Index(), run.progress)
    join_findings(activity, findings, run.settings)
    return changes_in_flight(activity, days)


def _key_in_commits(changes: list[Change], branch: str) -> str | None:
    for change in changes:
        if change.branch == branch and change.ticket_key:
            return change.ticket_key
    return None


def _add_changes(context: Context, changes: list[Change], branch: str | None) -> None:
    """Add a line for each change, that of `branch` first. With None for it, they are from several repositories."""
    ordered = sorted(changes, key=lambda change: not branch or change.branch != branch)
    for change in ordered[:_MOST_CHANGES]:
        context.add(_describe_change(change, is_checked_out=bool(branch) and change.branch == branch))


def _describe_change(change: Change, *, is_checked_out: bool) -> str:
    details = []
    if change.branch:
        details.append("this branch" if is_checked_out else f"branch {shorten(change.branch, _LONGEST_TITLE)}")
    if change.ticket_key:
        details.append(change.ticket_key)
    if change.commits:
        details.append(plural(len(change.commits), "commit"))
    details.append(f"last touched {local_day(change.last_touched)}")
    if pull := change.pull:
        details.append(f"{'draft' if pull.draft else 'pull request'} {change.reference}")
        if pull.review:
            details.append(_REVIEW_WORDS[pull.review])
        if pull.checks == "failing":
            details.append("checks failing")
    return f"In flight in {change.repo}: {shorten(change.title, _LONGEST_TITLE)} ({', '.join(details)})."


def _describe_ticket(ticket: Ticket) -> str:
    """Return what follows the ticket's key."""
    details = [f"{ticket.status} when last fetched"]
    if ticket.blocked_by:
        details.append(f"blocked by {listing(ticket.blocked_by)}")
    if ticket.parent:
        details.append(f"part of {shorten(ticket.parent.title, _LONGEST_TITLE)}")
    details.append(ticket.url)
    return f": {shorten(ticket.title, _LONGEST_TITLE)} ({', '.join(details)})"
