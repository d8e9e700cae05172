"""Asks the connected services, each in a thread, and has an answer by the deadline whatever they do."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from engineer_brain.connections.connection import GRACE_SECONDS, Connection, Deadline, ServiceError
from engineer_brain.connections.failures import StatusError, safe_error, secret_forms, timeout_error
from engineer_brain.connections.lookup import ConnectionLookup, find_connection
from engineer_brain.core.background import run_in_background
from engineer_brain.core.clock import Window
from engineer_brain.core.errors import BrainError, InputError, Notice
from engineer_brain.core.records.activity import SourceStatus
from engineer_brain.core.records.findings import Findings
from engineer_brain.core.services import CONNECTABLE, SERVICES, ServiceSpec, Subject
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.text.wording import duration
from engineer_brain.sources.secret_warnings import secrets_in_findings
from engineer_brain.sources.services import filters
from engineer_brain.sources.services.protocol import ALL_SUBJECTS, ServiceQuery, load_service

if TYPE_CHECKING:
    from engineer_brain.sources.services.last_answers import CachedAnswer

Result = TypeVar("Result")

DEFAULT_WAIT_SECONDS = 8.0
"""How long to wait for the services, by default."""
SINGLE_SERVICE_SECONDS = 30.0
"""How long to wait in a verb that is about one service, and has nothing to show without it."""
_CLOCK_SKEW_SECONDS = 120  # a window that ended within so many seconds ends "now", whatever a server's clock says
_GO_ONLINE = "Run without --offline when you have a network."


class ServiceAnswers(NamedTuple):
    """The records of all the services together, with each service's status."""

    findings: Findings
    sources: dict[str, SourceStatus]
    warnings: list[Notice]


@dataclass
class PendingAnswers:
    """The fetches that `start` began."""

    _fetches: list["_ServiceFetch"]
    _owners: tuple[str, ...]
    _switched_off: list[str]

    def result(self) -> ServiceAnswers:
        """Wait until the deadline at most, and return the answers of the services that have any of the subjects."""
        answers = ServiceAnswers(Findings(), dict.fromkeys(self._switched_off, "off"), [])
        for fetch in self._fetches:
            outcome = fetch.outcome(self._owners)
            answers.sources[fetch.service.name] = outcome.status
            answers.warnings.extend(outcome.warnings)
            for name in (*ALL_SUBJECTS, "gaps"):
                getattr(answers.findings, name).extend(getattr(outcome.findings, name))
        return answers


def start(
    window: Window,
    settings: Settings,
    subjects: Collection[Subject] = ALL_SUBJECTS,
    *,
    offline: bool = False,
    seconds: float = DEFAULT_WAIT_SECONDS,
    remember: bool = True,
) -> PendingAnswers:
    """Start to fetch `subjects` from every service that has any, and return at once.

    With `remember`, each good answer is cached. With `offline`, the cache is read in place of the service.
    """
    query = ServiceQuery(window, Deadline.after(seconds), frozenset(subjects))
    services = [service for service in SERVICES.values() if service.subjects & query.subjects]
    if not settings.services:
        return PendingAnswers([], settings.owners, [service.name for service in services])
    fetches = [_ServiceFetch(service, query, offline=offline, remember=remember) for service in services]
    return PendingAnswers(fetches, settings.owners, [])


def fetch_one(
    name: str, query: ServiceQuery, *, owners: tuple[str, ...] = (), offline: bool = False, remember: bool = True
) -> Findings:
    """Return one service's answer, or raise its failure. `gaps` says why it is partial and, offline, how old it is."""
    outcome = _ServiceFetch(SERVICES[name], query, offline=offline, remember=remember).outcome(owners)
    if outcome.error:
        raise outcome.error
    if outcome.status == "off":
        raise not_connected_error(name, outcome.warnings)
    return outcome.findings


def call_service(name: str, connection: Connection, deadline: Deadline, call: Callable[[], Result]) -> Result:
    """Return the result of any other call to a service than `fetch`, within the deadline.

    A failure is raised as an error that holds no secret.
    """
    future = run_in_background(call)
    try:
        return future.result(deadline.seconds_left + GRACE_SECONDS)
    except Exception as raised:
        error = safe_error(CONNECTABLE[name].title, raised, connection)
    raise error  # outside the handler, so that no log holds the library's own words


def not_connected_error(name: str, warnings: Sequence[Notice] = ()) -> InputError:
    """Return the error for a service that is not connected. A warning from its look-up gives the better reason."""
    if warnings:
        return InputError(warnings[0].message, warnings[0].fix)
    return InputError(f"{CONNECTABLE[name].title} is not connected.", f"Run `engineer-brain login {name}`.")


@dataclass
class _FetchOutcome:
    status: SourceStatus
    findings: Findings = field(default_factory=Findings)
    warnings: list[Notice] = field(default_factory=list)
    error: BrainError | None = None


class _ServiceFetch:
    """One service's fetch, in a thread of its own. Even finding its token may block, on a keyring or on `gh`."""

    def __init__(self, service: ServiceSpec, query: ServiceQuery, *, offline: bool, remember: bool) -> None:
        self.service = service
        self._query = replace(query, subjects=query.subjects & service.subjects)
        self._ends_in_past = query.window.end < time.time() - _CLOCK_SKEW_SECONDS
        self._offline = offline
        # The thread sets these as it goes.
        self._lookup = ConnectionLookup()
        self._lookup_done = False
        self._found = Findings()
        self._offline_warning: Notice | None = None
        self._covers_query = True
        self._future = run_in_background(lambda: self._run(remember))

    def outcome(self, owners: tuple[str, ...]) -> _FetchOutcome:
        """Wait until the deadline at most, and return what the service has given by then."""
        name, title = self.service.name, self.service.title
        raised = self._wait()
        warnings = list(self._lookup.warnings)
        if not raised and not self._lookup.connection:
            return _FetchOutcome("off", warnings=warnings)
        found = self._found_so_far()
        for gap in found.gaps:
            warnings.append(Notice(name, gap, f"Look in {title} itself for what is missing."))
        if raised:
            error = safe_error(title, raised, self._lookup.connection)
            expired = isinstance(raised, StatusError) and raised.status == 401
            if expired:
                error = ServiceError(error.message, self._renewal_fix() or error.fix)
            elif isinstance(error, ServiceError) and not self._offline:
                error = ServiceError(error.message, f"{error.fix} With --offline, its last good answer is used.")
            has_records = any(getattr(found, subject) for subject in self._query.subjects)
            if expired or not has_records:
                return _FetchOutcome("failed", warnings=[*warnings, Notice.of(name, error)], error=error)
            message = f"{error.message} Only part of its answer is shown."
            found.gaps.append(message)
            warnings.append(Notice(name, message, error.fix))
        return self._usable_outcome(found, warnings, owners)

    def _run(self, remember: bool) -> None:
        self._lookup = find_connection(self.service.name)
        self._lookup_done = True
        connection = self._lookup.connection
        if not connection:
            return
        from engineer_brain.sources.services import last_answers

        if self._offline:
            self._use_cached(last_answers.find_best(self.service.name, connection, self._query))
            return
        load_service(self.service).fetch(connection, self._query, self._found)
        if remember:
            last_answers.save(self.service.name, connection, self._query, self._found_so_far())

    def _use_cached(self, answer: "CachedAnswer | None") -> None:
        title, window = self.service.title, self._query.window
        if not answer:
            raise ServiceError(f"{title} was not checked: there is no earlier answer to use offline.", _GO_ONLINE)
        self._covers_query = answer.covers(self._query)
        age = duration(time.time() - answer.fetched.timestamp())
        message = f"Offline: using {title}'s answer from {age} ago"
        if missing := answer.missing_parts(self._query):
            message += f", which lacks {' and '.join(missing)}"
        self._offline_warning = Notice(self.service.name, f"{message}.", _GO_ONLINE)
        self._found = filters.since_start(answer.findings, window)

    def _wait(self) -> BaseException | None:
        """Wait for the thread. Return what it raised, or an error if it is still running after the deadline."""
        title = self.service.title
        try:
            return self._future.exception(max(0, self._query.deadline.at + GRACE_SECONDS - time.monotonic()))
        except TimeoutError:
            if self._lookup_done:
                return timeout_error(title)
            return ServiceError(f"The token for {title} was not found in time.", "Unlock your keyring, and try again.")

    def _found_so_far(self) -> Findings:
        found = filters.copy_subjects(self._found, self._query.subjects)
        return filters.without_secrets(found, secret_forms(self._lookup.connection))

    def _usable_outcome(self, found: Findings, warnings: list[Notice], owners: tuple[str, ...]) -> _FetchOutcome:
        """Return a whole or partial answer, narrowed to `owners` and to the end of the window."""
        status: SourceStatus = "ok" if self._covers_query and not found.gaps else "partial"
        if self._offline_warning:
            warnings.append(self._offline_warning)
            found.gaps.append(self._offline_warning.message)
        found = filters.of_owners(found, owners)
        if self._ends_in_past:
            found = filters.as_of(found, self._query.window.until)
        return _FetchOutcome(status, found, warnings + secrets_in_findings(self.service.name, found))

    def _renewal_fix(self) -> str | None:
        """Return how to replace an expired token, or None if `login` is enough. A variable would override a login."""
        origin = self._lookup.origin
        login = f"`engineer-brain login {self.service.name}`"
        if origin == "login":
            return None
        if origin == "gh":
            return f"Run `gh auth login`, or {login}."
        return f"Put a new token in {origin}, or unset it and run {login}."
