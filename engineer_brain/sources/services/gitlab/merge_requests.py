"""Reads the user's merge requests, and those that await their review.

GitLab's lists omit most of what we need, so each merge request takes further requests.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Literal

from engineer_brain.connections.failures import StatusError
from engineer_brain.core.clock import Window
from engineer_brain.core.records.findings import Findings, PullRequest
from engineer_brain.sources.services.code_hosts import add_gap, review_state, run_concurrently, trim_description
from engineer_brain.sources.services.gitlab.client import NO_ACCESS_STATUSES, GitLabClient, Item
from engineer_brain.sources.services.protocol import format_timestamp, parse_timestamp, window_start

_MAX_DETAILED_MERGES = 50
"""How many merged ones get their commits listed, at a request each. Older ones have only their last and their merge."""
_STATES: dict[str, Literal["open", "merged", "closed"]] = {"merged": "merged", "closed": "closed"}
_CHECKS: dict[str, Literal["passing", "failing", "pending"] | None] = {
    "success": "passing",
    "failed": "failing",
    "canceled": None,
    "skipped": None,
}
_ANSWERED_STATES = ("reviewed", "approved", "requested_changes")
_READY_NOTE = "marked this merge request as **ready**"
_REQUEST_NOTE = re.compile(r"requested review from (.*?)(?: and removed review request .*)?")
_MAX_NOTES = 100
# REST counts no lines, short of sending the diff itself.
_LINES_QUERY = """query Lines($project: ID!, $iid: String!) {
    project(fullPath: $project) { mergeRequest(iid: $iid) { diffStatsSummary { additions deletions } } }
}"""


def to_pull_request(item: Item) -> PullRequest:
    """Return a merge request with what a list shows of it: no review, size or checks, and only its last commits."""
    state = _STATES.get(item["state"], "open")  # `locked` is an open one that is being merged
    hashes = [item[key] for key in ("sha", "squash_commit_sha", "merge_commit_sha") if item.get(key)]
    closed = None
    if state != "open":
        closed = parse_timestamp(item.get(f"{state}_at") or item["updated_at"])
    return PullRequest(
        source="gitlab",
        repository=item["references"]["full"].rpartition("!")[0],
        repository_url=item["web_url"].rpartition("/merge_requests/")[0].removesuffix("/-"),
        number=item["iid"],
        title=item["title"],
        url=item["web_url"],
        author=(item["author"] or {}).get("username", "ghost"),
        state=state,
        created=parse_timestamp(item["created_at"]),
        updated=parse_timestamp(item["updated_at"]),
        closed=closed,
        draft=bool(item.get("draft")),
        branch=item["source_branch"],
        commits=tuple(dict.fromkeys(hashes)),
    )


def add_authored(client: GitLabClient, window: Window, found: Findings) -> None:
    """Add the user's merge requests that are open, or were updated since the window began.

    Each is added as it is listed, and replaced once more is known of it, so that a failure midway loses the least.
    """
    pulls = found.pull_requests
    listed: list[Item] = []
    positions: dict[int, int] = {}  # in `pulls`, by id
    for item in _list_authored(client, window):
        if item["id"] not in positions:
            positions[item["id"]] = len(pulls)
            listed.append(item)
            pulls.append(_to_own_pull_request(item))

    def add_details(item: Item) -> None:
        position = positions[item["id"]]
        with _gap_if_denied(item, found):
            if pulls[position].state == "open":
                pulls[position] = _with_review(client, item, pulls[position])
                pulls[position] = _with_size_and_checks(client, item, pulls[position])
            pulls[position] = _with_commits(client, item, pulls[position])

    still_open = [item for item in listed if item["state"] not in _STATES]
    merged = [item for item in listed if item["state"] == "merged"]
    merged.sort(key=lambda item: parse_timestamp(item["updated_at"]), reverse=True)
    run_concurrently(partial(add_details, item) for item in still_open + merged[:_MAX_DETAILED_MERGES])


def add_review_requests(client: GitLabClient, window: Window, found: Findings) -> None:
    """Add the merge requests that await the user's review.

    GitLab lists a reviewer until the merge, so each one is checked for an answer from the user.
    """

    def add_if_awaited(item: Item) -> None:
        with _gap_if_denied(item, found):
            reviewers = _reviewers(client, item)
            approvers = _approvers(client.get(f"{_api_path(item)}/approvals"))
            awaited = _awaited_reviewers(reviewers, approvers)
            if client.user not in awaited:
                return
            since = _latest_request_times(client, item, awaited)[client.user]
            pull = replace(to_pull_request(item), review="awaited", review_requested=since, reviewers=(client.user,))
            try:
                pull = _with_size_and_checks(client, item, pull)
            finally:
                found.review_requests.append(pull)

    items = client.open_merge_requests(
        created_before=format_timestamp(window.until),
        scope="all",  # without it, only the user's own are searched
        reviewer_username=client.user,
    )
    by_id = {item["id"]: item for item in items}
    jobs = []
    for item in by_id.values():
        if to_pull_request(item).author != client.user:
            jobs.append(partial(add_if_awaited, item))
    run_concurrently(jobs)


def _to_own_pull_request(item: Item) -> PullRequest:
    """Return one of the user's merge requests. Only these keep their description, labels and count of comments."""
    return replace(
        to_pull_request(item),
        description=trim_description(item.get("description")),
        labels=tuple(item.get("labels") or ()),
        comments=item.get("user_notes_count"),
    )


def _list_authored(client: GitLabClient, window: Window) -> Iterator[Item]:
    """Yield the user's open merge requests, then those updated since the window began. Some are in both lists."""
    own = {"scope": "created_by_me", "created_before": format_timestamp(window.until)}
    yield from client.open_merge_requests(**own)
    yield from client.items("merge_requests", **own, updated_after=format_timestamp(window_start(window)))


def _api_path(item: Item) -> str:
    return f"projects/{item['project_id']:d}/merge_requests/{item['iid']:d}"


@contextmanager
def _gap_if_denied(item: Item, found: Findings) -> Iterator[None]:
    """Note a gap, in place of an error, if the token may not read the details of a merge request."""
    try:
        yield
    except StatusError as error:
        if error.status not in NO_ACCESS_STATUSES:
            raise
        add_gap(found, f"GitLab did not show the details of {item['references']['full']}.")


def _reviewers(client: GitLabClient, item: Item) -> list[Item]:
    if not item.get("reviewers"):
        return []
    return list(client.items(f"{_api_path(item)}/reviewers"))


def _approvers(approvals: Item) -> set[str]:
    return {approval["user"]["username"] for approval in approvals.get("approved_by") or ()}


def _awaited_reviewers(reviewers: list[Item], approvers: set[str]) -> dict[str, datetime]:
    """Return the reviewers who have yet to answer, and when each was first asked."""
    awaited = {}
    for reviewer in reviewers:
        if reviewer["state"] in _ANSWERED_STATES:
            continue
        name = reviewer["user"]["username"]
        if name not in approvers:
            awaited[name] = parse_timestamp(reviewer["created_at"])
    return awaited


def _latest_request_times(client: GitLabClient, item: Item, awaited: dict[str, datetime]) -> dict[str, datetime]:
    """Return when each awaited reviewer was last asked. Only notes show a repeated request, or the end of the draft."""
    since = dict(awaited)
    notes = client.items(f"{_api_path(item)}/notes", order_by="created_at", sort="desc")
    for note in islice(notes, _MAX_NOTES):
        if not note["system"]:
            continue
        if request := _REQUEST_NOTE.fullmatch(note["body"]):
            names = re.findall(r"@([\w.-]+)", request[1])
        elif note["body"] == _READY_NOTE:
            names = list(since)
        else:
            continue
        for name in names:
            if name in since:
                since[name] = max(since[name], parse_timestamp(note["created_at"]))
    return since


def _with_review(client: GitLabClient, item: Item, pull: PullRequest) -> PullRequest:
    reviewers = _reviewers(client, item)
    approvals = client.get(f"{_api_path(item)}/approvals")
    objectors = [reviewer["user"]["username"] for reviewer in reviewers if reviewer["state"] == "requested_changes"]
    approvers = _approvers(approvals)  # its `approved` is also true where no approval is required
    approved = bool(approvers) and not approvals.get("approvals_left")
    awaited = _awaited_reviewers(reviewers, approvers)
    review, since, names = review_state(objectors, awaited, approved=approved, draft=pull.draft)
    if review == "awaited":
        since = min(_latest_request_times(client, item, awaited).values())
    return replace(pull, review=review, review_requested=since, reviewers=names)


def _with_size_and_checks(client: GitLabClient, item: Item, pull: PullRequest) -> PullRequest:
    details = client.get(_api_path(item))
    checks = None
    if pipeline := details.get("head_pipeline"):
        checks = _CHECKS.get(pipeline["status"], "pending")
    files = str(details.get("changes_count")).rstrip("+")  # "1000+" at most
    pull = replace(pull, files=int(files) if files.isdigit() else None, checks=checks)
    with suppress(StatusError, LookupError, TypeError):  # the count of files can stand alone
        data = client.graphql(_LINES_QUERY, project=pull.repository, iid=str(pull.number))
        lines = data["project"]["mergeRequest"]["diffStatsSummary"]
        pull = replace(pull, additions=lines["additions"], deletions=lines["deletions"])
    return pull


def _with_commits(client: GitLabClient, item: Item, pull: PullRequest) -> PullRequest:
    newest_first = [commit["id"] for commit in client.items(f"{_api_path(item)}/commits")]
    return replace(pull, commits=tuple(dict.fromkeys([*reversed(newest_first), *pull.commits])))
