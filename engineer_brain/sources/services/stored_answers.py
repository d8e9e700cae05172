"""The tickets and pull requests in the services' cached answers, read without a credential."""

from engineer_brain.core.records.findings import Findings
from engineer_brain.core.settings.schema import Settings
from engineer_brain.sources.services.filters import of_owners, without_secrets
from engineer_brain.sources.services.last_answers import read_answers


def newest_stored_findings(settings: Settings) -> Findings:
    """Return the tickets and pull requests that each service gave last, to whichever account.

    `--offline` looks the account up first, and for that a keyring may ask to be unlocked.
    """
    if not settings.services:
        return Findings()
    tickets = {}
    pulls = {}
    for service, answer in sorted(read_answers(), key=lambda pair: pair[1].until):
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
