"""Narrows a service's findings: by subject, by owner, to a span of time, and to what holds no secret."""

from collections.abc import Collection
from dataclasses import is_dataclass, replace
from datetime import datetime
from fnmatch import fnmatchcase
from typing import Any

from engineer_brain.connections.failures import redact
from engineer_brain.core.clock import Window
from engineer_brain.core.records.findings import Findings, PullRequest, Ticket
from engineer_brain.core.services import Subject
from engineer_brain.core.text.masking import mask_secrets

_MIN_SECRET_LENGTH = 16  # a shorter secret is a password, and may be a word


def copy_subjects(found: Findings, subjects: Collection[Subject]) -> Findings:
    """Return a copy with only `subjects` and the gaps, which a thread that is still fetching cannot change."""
    return Findings(**{name: list(getattr(found, name)) for name in (*subjects, "gaps")})


def without_secrets(found: Findings, secrets: list[str]) -> Findings:
    """Return the findings with the account's own `secrets` hidden, and any others masked.

    A token may have been pasted into a title, or be echoed by a service.
    """
    long_secrets = [secret for secret in secrets if len(secret) >= _MIN_SECRET_LENGTH]

    def redacted(value: Any) -> Any:
        if isinstance(value, str):
            return mask_secrets(redact(value, long_secrets))
        if isinstance(value, list | tuple):
            return type(value)(map(redacted, value))
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **{name: redacted(part) for name, part in vars(value).items()})
        return value

    result: Findings = redacted(found)
    return replace(result, gaps=[redact(gap, secrets) for gap in dict.fromkeys(result.gaps)])


def since_start(found: Findings, window: Window) -> Findings:
    """Return the findings without what was over before the window, which the answer to a wider query holds."""

    def is_recent(moment: datetime) -> bool:
        return moment.timestamp() >= window.start

    def is_current(ticket: Ticket) -> bool:
        return not ticket.is_over or ticket.in_sprint or is_recent(ticket.updated)

    return replace(
        found,
        pull_requests=[pull for pull in found.pull_requests if pull.state == "open" or is_recent(pull.updated)],
        reviews=[review for review in found.reviews if is_recent(review.submitted)],
        releases=[release for release in found.releases if is_recent(release.published)],
        tickets=[ticket for ticket in found.tickets if is_current(ticket)],
        events=[event for event in found.events if event.last_day >= window.since],
    )


def of_owners(found: Findings, owners: tuple[str, ...]) -> Findings:
    """Return the findings without the repositories that belong to none of `owners`. With no owners, all are kept.

    An owner is a user, an organisation, a group with its subgroups, or one `owner/name`.
    """
    if not owners:
        return found
    patterns = [owner.casefold().strip("/@ ") + "/*" for owner in owners]

    def is_owned(repository: str) -> bool:
        return any(fnmatchcase(repository.casefold() + "/", pattern) for pattern in patterns)

    return replace(
        found,
        pull_requests=[pull for pull in found.pull_requests if is_owned(pull.repository)],
        reviews=[review for review in found.reviews if is_owned(review.pull_request.repository)],
        review_requests=[pull for pull in found.review_requests if is_owned(pull.repository)],
        releases=[release for release in found.releases if is_owned(release.repository)],
    )


def as_of(found: Findings, moment: datetime) -> Findings:
    """Return the findings as they stood at a past moment, as far as today's records show it."""
    reviews = []
    for review in found.reviews:
        if review.submitted <= moment:
            reviews.append(replace(review, pull_request=_pull_as_of(review.pull_request, moment)))
    review_requests = []
    for pull in found.review_requests:
        requested = max(pull.created, pull.review_requested or pull.created)
        if requested <= moment:
            review_requests.append(_pull_as_of(pull, moment))
    return replace(
        found,
        pull_requests=[_pull_as_of(pull, moment) for pull in found.pull_requests if pull.created <= moment],
        reviews=reviews,
        review_requests=review_requests,
        releases=[release for release in found.releases if release.published <= moment],
        tickets=[_ticket_as_of(ticket, moment) for ticket in found.tickets],
    )


def _pull_as_of(pull: PullRequest, moment: datetime) -> PullRequest:
    if max(pull.updated, pull.closed or pull.updated) <= moment:
        return pull
    if pull.closed and pull.closed > moment:
        pull = replace(pull, state="open", closed=None)
    requested = pull.review_requested
    if requested and requested > moment:
        requested = None
    last_known = max(pull.created, pull.closed or pull.created, requested or pull.created)
    # Checks and verdicts are today's, and would be false blockers then. A request that is still open was open then.
    if requested and pull.review == "awaited":
        return replace(pull, updated=last_known, checks=None)
    return replace(pull, updated=last_known, checks=None, review=None, review_requested=requested, reviewers=())


def _ticket_as_of(ticket: Ticket, moment: datetime) -> Ticket:
    if ticket.completed and ticket.completed > moment:
        return replace(ticket, state="in_progress", status="Open", completed=None, updated=min(ticket.updated, moment))
    return ticket
