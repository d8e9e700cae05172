"""`--post`: sends a standup or a weekly update to Slack, once."""

import json
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING, Literal

from engineer_brain.connections import post_log, slack
from engineer_brain.connections.connection import Connection, Deadline, ServiceError
from engineer_brain.connections.lookup import find_connection
from engineer_brain.connections.post_log import PostProgress
from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.scheduled import is_scheduled
from engineer_brain.core.storage.locks import private_write_lock
from engineer_brain.core.storage.versioned import DamagedError
from engineer_brain.core.text.slack_messages import to_messages
from engineer_brain.operations.run import Run
from engineer_brain.reports.standup.record import Standup
from engineer_brain.sources.services.gather import not_connected_error

if TYPE_CHECKING:
    from engineer_brain.reports.review.weekly import Weekly

MAX_MESSAGES = 10
_ANSWER_SECONDS = 15.0
_RATE_LIMIT_SECONDS = 60  # the most that one message waits, in all
_PAUSE_SECONDS = 1  # Slack takes one message a second
_LOOK_FIRST = "Look in the channel. If it is not there, add --again, which posts the whole report."

PostStatus = Literal["posted", "dry_run", "already_posted", "empty"]


@dataclass(frozen=True)
class Post:
    """What `--post --json` prints."""

    report: str
    """Such as "the standup of 2026-06-17"."""
    status: PostStatus
    messages: list[str]
    """What this run sent or, in a dry run, would send."""
    warnings: list[Notice]


def post(
    run: Run, report: "Standup | Weekly", write: Callable[[], str], *, again: bool = False, dry_run: bool = False
) -> Post:
    """Send the report, unless it has gone before. An unfinished post is continued.

    A report is known by its days, not its words, which change with each commit. `write` returns it in Slack's markup.
    That may ask a model, so it is called only for a new post.
    """
    name = _name_of(report)
    if is_scheduled():
        _require_git_read(report, name)
        if isinstance(report, Standup) and _is_empty(report):
            return Post(name, "empty", [], report.warnings)
    connection = find_connection("slack").connection
    if not connection:
        if not dry_run:
            raise not_connected_error("slack")
        warnings = [*report.warnings, Notice.of("slack", not_connected_error("slack"))]
        return Post(name, "dry_run", _messages_of(write()), warnings)
    slack.check_webhook(connection)

    path = post_log.file_for(connection, json.dumps([name, str(run.workspace.root.resolve()), sorted(run.authors)]))
    with nullcontext() if dry_run else private_write_lock(post_log.folder()):
        earlier = _earlier_progress(path, again=again)
        progress = earlier
        if again or not progress:
            messages = _messages_of(write())
            progress = PostProgress(f"{datetime.now():%Y-%m-%d %H:%M}", len(messages), messages, [])
        warnings = report.warnings + _warnings_of(progress, name)
        if not progress.unsent:
            return Post(name, "already_posted", [], warnings)
        if dry_run:
            return Post(name, "dry_run", progress.unsent, warnings)
        _Sender(connection, path, earlier).send_all(progress, name)
    return Post(name, "posted", progress.unsent, warnings)


class _Sender:
    """Sends a report's messages, and stores its progress so that neither a failure nor a kill can repeat one."""

    def __init__(self, connection: Connection, path: Path, stored: PostProgress | None) -> None:
        self._connection = connection
        self._path = path
        self._stored = stored

    def send_all(self, progress: PostProgress, name: str) -> None:
        """Send the unsent messages in order. A failure says how far the report got."""
        while progress.unsent:
            try:
                progress = self._send_next(progress)
            except ServiceError as error:
                raise _with_outcome(error, progress, name) from None
            if progress.unsent:
                sleep(_PAUSE_SECONDS)

    def _send_next(self, progress: PostProgress) -> PostProgress:
        """Send one message, waiting out a rate limit, and return the progress after it."""
        waited = 0.0
        while True:
            try:
                return self._send_once(progress)
            except slack.RateLimitError as limit:
                seconds = max(limit.seconds, _PAUSE_SECONDS)
                waited += seconds
                if waited > _RATE_LIMIT_SECONDS:
                    raise
            sleep(seconds)

    def _send_once(self, progress: PostProgress) -> PostProgress:
        """Send one message. It is stored as unconfirmed first, and stays so unless Slack answers."""
        sent = replace(progress, unsent=progress.unsent[1:])
        post_log.save(self._path, replace(sent, unconfirmed=[*sent.unconfirmed, progress.next_number]))
        try:
            slack.send(self._connection, progress.unsent[0], Deadline.after(_ANSWER_SECONDS))
        except slack.NoAnswerError:
            raise
        except ServiceError:
            post_log.save(self._path, self._stored)
            raise
        post_log.save(self._path, sent)
        self._stored = sent
        return sent


def _name_of(report: "Standup | Weekly") -> str:
    if isinstance(report, Standup):
        return f"the standup of {report.date}"
    topic = f" on {report.about}" if report.about else ""
    return f"the update{topic} for {report.period.since} to {report.period.until}"


def _is_empty(standup: Standup) -> bool:
    """Return whether a standup has no news. After days away, its work is old, and would be posted again each day."""
    has_new_work = bool(standup.done) and not standup.away
    return not (has_new_work or standup.planned or standup.blockers)


def _require_git_read(report: "Standup | Weekly", name: str) -> None:
    """Raise if the report lacks a team repository, where it would tell of less work than was done."""
    if report.sources.get("git") != "failed" and not report.not_checked:
        return
    failures = [notice for notice in report.warnings if notice.source == "git"]
    failures.sort(key=lambda notice: notice.repo not in report.not_checked)
    message = f"Skipped posting {name}, since git was not read in full."
    if not failures:
        raise RefusedError(message, "Run the command yourself to see why.")
    raise RefusedError(f"{message} {failures[0].message}", failures[0].fix)


def _messages_of(text: str) -> list[str]:
    messages = to_messages(text)
    if not messages:
        raise InputError("The report has no text to post.", "Check your copy of its template.")
    if len(messages) > MAX_MESSAGES:
        message = f"The report would take {len(messages)} messages, and at most {MAX_MESSAGES} are posted."
        raise InputError(message, "Post a shorter period.")
    return messages


def _earlier_progress(path: Path, *, again: bool) -> PostProgress | None:
    """Return how far the report got before. With `again`, a damaged record is no obstacle."""
    try:
        return post_log.read(path)
    except DamagedError:
        if again:
            return None
        raise


def _warnings_of(progress: PostProgress, name: str) -> list[Notice]:
    """Return what the user must know of earlier runs. A message that may be lost is an error if nothing else goes."""
    if progress.unconfirmed:
        message = f"It is unknown whether {_part(progress.unconfirmed, progress, name)} arrived on {progress.started}."
        message += " It was not sent again."
        if not progress.unsent:
            raise RefusedError(message, _LOOK_FIRST)
        return [Notice("slack", message, _LOOK_FIRST)]
    if not progress.unsent:
        return [Notice("slack", f"It was posted on {progress.started}.", "To post it anew, add --again.")]
    if progress.next_number > 1:
        message = f"The post of {progress.started} goes on from message {progress.next_number} of {progress.total}."
        return [Notice.harmless("slack", message, "its earlier messages arrived.")]
    return []


def _with_outcome(error: ServiceError, progress: PostProgress, name: str) -> ServiceError:
    """Return the error of the next message, with what became of the report and how to go on."""
    part = _part([progress.next_number], progress, name)
    go_on = "Post it again, without --again, for the messages that are left."
    if isinstance(error, slack.NoAnswerError):
        message = f"{error.message} It is unknown whether {part} arrived, so it will not be sent again."
        return ServiceError(message, f"{_LOOK_FIRST} {go_on}" if len(progress.unsent) > 1 else _LOOK_FIRST)
    if progress.next_number == 1:
        return ServiceError(f"{error.message} Nothing was posted.", error.fix)
    return ServiceError(f"{error.message} The post stopped before {part}.", f"{error.fix} {go_on}")


def _part(numbers: list[int], progress: PostProgress, name: str) -> str:
    """Return the words for some of a report's messages."""
    if progress.total == 1:
        return name
    return f"message {' and '.join(map(str, numbers))} (of {progress.total}) of {name}"
