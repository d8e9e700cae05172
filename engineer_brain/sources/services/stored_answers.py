"""The tickets and pull requests in the services' cached answers, read without a credential."""

import json
from contextlib import suppress

from engineer_brain.core.records.findings import Findings
from engineer_brain.core.records.serialization import from_dict
from engineer_brain.core.settings.schema import Settings
from engineer_brain.sources.services.filters import of_owners, without_secrets
from engineer_brain.sources.services.last_answers import CachedAnswer, _folder


def newest_stored_findings(settings: Settings) -> Findings:
    """Return the tickets and pull requests that each service gave last, to whichever account.

    `--offline` looks the account up first, and for that a keyring may ask to be unlocked.
    """
    if not settings.services:
        return Findings()
    tickets = {}
    pulls = {}
    for service, answer in sorted(_read_answers(), key=lambda pair: pair[1].until):
        if "tickets" in answer.subjects:
            tickets[service] = answer.findings.tickets
        if "pull_requests" in answer.subjects:
            pulls[service] = answer.findings.pull_requests
    findings = Findings()
    for found_tickets in tickets.values():
        findings.tickets += found_tickets
    for found_pulls in pulls.values():
        findings.pull_requests += found_pulls
    return without_secrets(of_owners(findings, settings.owners), [])  # an earlier release stored them unmasked


def _read_answers() -> list[tuple[str, CachedAnswer]]:
    """Return each answer that can be read, with its service's name."""
    answers = []
    for file in _folder().glob("*-*-*.json"):
        with suppress(ValueError, OSError, RecursionError):
            answers.append((file.stem.partition("-")[0], from_dict(CachedAnswer, json.loads(file.read_bytes()))))
    return answers
