"""Keeps the server's notes in step with the notes remote, if the workspace has one."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress

from engineer_brain.core.background import run_in_background
from engineer_brain.core.crash import explain_error
from engineer_brain.core.errors import BrainError, Notice
from engineer_brain.mcp.scope import Scope
from engineer_brain.notes.remote.address import load_address
from engineer_brain.notes.remote.unresolved import unresolved_files
from engineer_brain.operations.notes.remote import push

log = logging.getLogger("engineer-brain")

_SECONDS_BETWEEN = 60


class RemoteSync:
    """Pulls and pushes in the background: at the start, after each write, and every minute.

    A write is on the disk before it is answered, so a remote that is down only delays it.
    """

    def __init__(self, scope: Scope, on_received: Callable[[], None]) -> None:
        self._scope = scope
        self._on_received = on_received
        self._wanted = threading.Event()
        self._stopped = False
        self.problems: list[Notice] = []
        """What the last exchange could not do."""
        self.conflicts: list[str] = []
        """The files that have a conflict, as the last exchange left them."""

    def start(self) -> None:
        run_in_background(self._keep_in_step)

    def close(self) -> None:
        self._stopped = True
        self._wanted.set()

    def wake(self) -> None:
        """Have an exchange start now, or after the one that is under way."""
        self._wanted.set()

    def _keep_in_step(self) -> None:
        while not self._stopped:
            self._wanted.clear()
            try:
                problems = self._exchange()
            except Exception as error:
                problems = [Notice.of("remote", explain_error("engineer-brain", error))]
                with suppress(BrainError):
                    self._on_received()  # a push that fails may have pulled
            for notice in problems:
                if notice not in self.problems:
                    log.warning("%s %s", notice.message, notice.fix)
            self.problems = problems
            self._wanted.wait(_SECONDS_BETWEEN)

    def _exchange(self) -> list[Notice]:
        """Pull and push once, and return the warnings that need the owner."""
        if self._scope.offline or load_address(self._scope.workspace) is None:
            return []
        try:
            result = push(self._scope.begin())
        finally:  # a push that fails may have merged
            self.conflicts = unresolved_files(self._scope.workspace)
        if result.received:
            self._on_received()
        for conflict in result.conflicts:
            log.warning("%s was changed on both sides. No edit was lost.", conflict.path)
        return [notice for notice in result.warnings if not notice.reassurance]
