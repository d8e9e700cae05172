"""Failures as the user reads them: cause, fix and no secret."""

from collections.abc import Iterable

from engineer_brain.sources.services.protocol import ServiceError


class StatusError(ServiceError):
    def __init__(self, message: str, fix: str, status: int) -> None:
        super().__init__(message, fix)
        self.status = status


def too_slow(title: str) -> ServiceError:
    return ServiceError(f"{title} did not answer in time.", "Try again, or use --offline for its last good answer.")


def redact(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) > 3:
            text = text.replace(secret, "[hidden]")
    return text
