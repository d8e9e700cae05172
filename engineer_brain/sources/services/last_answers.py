"""Caches the last good answers of each account, for `--offline`. The files may be deleted at any time."""

import hashlib
import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import date, datetime
from pathlib import Path

from engineer_brain.connections.connection import Connection
from engineer_brain.core.clock import DAY
from engineer_brain.core.errors import BrainError
from engineer_brain.core.records.findings import Findings
from engineer_brain.core.records.serialization import from_dict
from engineer_brain.core.services import Subject
from engineer_brain.core.storage.files import remove_file, write_private
from engineer_brain.core.workspace import user_cache_folder
from engineer_brain.sources.services.protocol import ServiceQuery

_RETENTION_DAYS = 90


@dataclass(frozen=True)
class CachedAnswer:
    """What a service answered at `fetched`, about `subjects` between `since` and `until`."""

    fetched: datetime
    since: date
    until: datetime
    subjects: list[Subject]
    findings: Findings

    def covers(self, query: ServiceQuery) -> bool:
        """Return whether the answer has all of the query's subjects, for all of its window."""
        window = query.window
        return self.since <= window.since and window.until <= self.until and query.subjects.issubset(self.subjects)

    def missing_parts(self, query: ServiceQuery) -> list[str]:
        """Return, in words, the subjects and the days of the query that the answer lacks."""
        missing = [name.replace("_", " ") for name in sorted(query.subjects.difference(self.subjects))]
        if self.since > query.window.since:
            missing.append(f"the days before {self.since}")
        if self.until.date() < min(self.fetched, query.window.until).date():
            missing.append(f"the days after {self.until.date()}")
        return missing


def save(name: str, connection: Connection, query: ServiceQuery, found: Findings) -> None:
    """Cache an answer, and delete the service's expired ones. A failure to write is ignored.

    One answer is kept for each kind of query, so that a standup's does not replace the quarter's, nor a part the whole.
    """
    if "reviews" not in query.subjects:
        found = found.without_descriptions()  # only reports quote them, and every report asks for reviews too
    now = datetime.now().astimezone()
    answer = CachedAnswer(now, query.window.since, min(query.window.until, now), sorted(query.subjects), found)
    days = (answer.until.date() - answer.since).days
    ends_in_past = answer.until.date() < now.date()
    kind = _digest(answer.subjects, days > 14, days > 120, ends_in_past, bool(found.gaps))
    text = json.dumps(asdict(answer), default=lambda moment: moment.isoformat())
    with suppress(BrainError, OSError):
        write_private(_folder() / f"{_account_prefix(name, connection)}-{kind}.json", text.encode())
        for file in _folder().glob(f"{name}-*"):
            if file.stat().st_mtime < time.time() - _RETENTION_DAYS * DAY:
                file.unlink()


def find_best(name: str, connection: Connection, query: ServiceQuery) -> CachedAnswer | None:
    """Return the account's cached answer that holds the most of what is asked, or None if none has any subject of it.

    Among equals, one without gaps wins, and then the newest.
    """
    answers = []
    for _, answer in read_answers(f"{_account_prefix(name, connection)}-*.json"):
        if query.subjects.intersection(answer.subjects):
            answers.append(answer)

    def rank(answer: CachedAnswer) -> tuple[int, int, bool, float]:
        shared_subjects = query.subjects.intersection(answer.subjects)
        shared_days = min(answer.until.date(), query.window.until.date()) - max(answer.since, query.window.since)
        return len(shared_subjects), shared_days.days, not answer.findings.gaps, answer.fetched.timestamp()

    return max(answers, key=rank, default=None)


def read_answers(pattern: str = "*-*-*.json") -> list[tuple[str, CachedAnswer]]:
    """Return each readable answer whose file's name matches `pattern`, with the name of its service."""
    answers = []
    for file in _folder().glob(pattern):
        with suppress(ValueError, OSError, RecursionError):
            answers.append((file.stem.partition("-")[0], from_dict(CachedAnswer, json.loads(file.read_bytes()))))
    return answers


def delete_all(name: str) -> None:
    """Delete a service's cached answers, of every account."""
    for file in _folder().glob(f"{name}-*"):
        remove_file(file)


def _account_prefix(name: str, connection: Connection) -> str:
    """Return the start of an account's file names. Offline, only the credential tells accounts apart."""
    return f"{name}-{_digest(connection.address, connection.secret, connection.options.get('email'))}"


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _folder() -> Path:
    return user_cache_folder() / "services"
