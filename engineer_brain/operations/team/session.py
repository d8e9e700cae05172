"""What every team verb starts from: the workspace, the membership that applies there, and its server."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from engineer_brain.core.errors import BrainError, InputError, Notice
from engineer_brain.core.templates import Templates
from engineer_brain.core.text.wording import listing, plural
from engineer_brain.core.workspace import Workspace
from engineer_brain.team.client.api import DeniedError, TeamApi, UnreachableError
from engineer_brain.team.client.folder import TeamFolder
from engineer_brain.team.client.memberships import Membership, load_memberships, matching_memberships
from engineer_brain.team.client.outbox import Outbox
from engineer_brain.team.client.recovery import RecoveryFile

Answer = TypeVar("Answer")

TEAM_VARIABLE = "TEAM_BRAIN_TEAM"


@dataclass
class TeamSession:
    """One command's dealings with one team: it makes the requests, and collects the warnings."""

    folder: TeamFolder
    membership: Membership
    owns_workspace: bool
    """Whether the workspace's files are this team's to write. Not when `--team` names another for one command."""
    offline: bool = False
    warnings: list[Notice] = field(default_factory=list)
    server_went_back: bool = False
    """Whether this command found that the server has lost changes which the workspace had seen."""
    _api: TeamApi | None = None

    @cached_property
    def templates(self) -> Templates:
        return Templates(self.folder.workspace)

    @property
    def outbox(self) -> Outbox:
        return Outbox(self.membership)

    @property
    def recovery(self) -> RecoveryFile:
        return RecoveryFile(self.membership)

    @property
    def team(self) -> str:
        return self.membership.team

    @property
    def api(self) -> TeamApi:
        """The connection to the team's server, opened on first use."""
        if self.offline:
            raise UnreachableError("--offline was given.", "Run the command without it.")
        if self._api is None:
            self._api = TeamApi(self.membership.server, self.membership.load_key())
        return self._api

    def call(self, route: str, answer_type: type[Answer], body: object = None, /, **values: str | int | None) -> Answer:
        """Send a request as `TeamApi.call` does, and record whether the server accepted the key."""
        with self.detect_revocation():
            answer = self.api.call(route, answer_type, body, **values)
        self._set_key_refused(refused=False)
        return answer

    @contextmanager
    def detect_revocation(self) -> Iterator[None]:
        """Raise `revoked_error()` if the server refuses the key in this block.

        From then on, being out of reach raises it too, and no longer counts as offline.
        """
        try:
            yield
        except DeniedError as error:
            if error.code != "unauthorized":
                raise
            self._set_key_refused(refused=True)
            raise self.revoked_error() from None
        except UnreachableError:
            if self.membership.refused:
                raise self.revoked_error() from None
            raise

    def revoked_error(self) -> DeniedError:
        """Return the error that tells the user that their key no longer works."""
        label = self.membership.label
        url = self.membership.server.url
        message = f"Your membership of {label} was revoked, or {url} has lost it: it refused your key."
        fix = "Ask an admin for an invite and join again, or remove the key and copies with `team-brain leave`."
        if queued := len(self.outbox.items()):
            fix += f" `team-brain queue` still holds {plural(queued, 'memory', 'memories')}."
        return DeniedError("unauthorized", message, fix)

    def warn(self, source: str, message: str, fix: str) -> None:
        """Add a warning, unless the session already has it."""
        notice = Notice(source, message, fix)
        if notice not in self.warnings:
            self.warnings.append(notice)

    @contextmanager
    def warn_on_error(self, source: str, prefix: str = "") -> Iterator[None]:
        """Turn a `BrainError` in this block into a warning whose message starts with `prefix`.

        This is for work whose failure must not hide what the server has already done.
        """
        try:
            yield
        except BrainError as error:
            self.warn(source, f"{prefix} {error.message}".strip(), error.fix)

    def for_another_thread(self) -> "TeamSession":
        """Return a session for the same team, with a connection and warnings of its own."""
        return TeamSession(TeamFolder(self.folder.workspace), self.membership, self.owns_workspace)

    def other_workspaces(self) -> Iterator["TeamSession"]:
        """Yield a session for each other workspace on this machine that has the team's copies. They share warnings."""
        for root in map(Path, self.membership.workspaces()):
            if root == self.folder.workspace.root:
                continue
            folder = TeamFolder(Workspace(root))
            if folder.read_state().team_id == self.membership.team_id:
                with closing(TeamSession(folder, self.membership, True, warnings=self.warnings)) as session:
                    yield session

    def close(self) -> None:
        if self._api:
            self._api.close()

    def _set_key_refused(self, *, refused: bool) -> None:
        if refused != self.membership.refused:
            self.membership = replace(self.membership, refused=refused)
            with self.warn_on_error("team"):
                self.membership.save_refused(refused=refused)


@dataclass(frozen=True)
class TeamSelection:
    """The options that say in which workspace, and for which team, a verb acts."""

    workspace: Path | None = None
    team: str | None = None
    server: str | None = None

    @contextmanager
    def open(self, *, offline: bool = False) -> Iterator[TeamSession]:
        """Yield a session for the workspace's team if the options allow it, or else for the one that they name."""
        folder = TeamFolder.find(self.workspace)
        known = load_memberships()
        team = self.team or os.environ.get(TEAM_VARIABLE) or None
        allowed = matching_memberships(known, team, self.server)
        default = workspace_membership(folder, known)
        if default and default in allowed:
            chosen = default
        elif len(allowed) > 1:
            labels = [membership.label for membership in allowed]
            message = f"You are in {listing(labels, 8)}, and none was chosen here."
            raise InputError(message, "Choose this workspace's with `team-brain use TEAM`, or add --team TEAM.")
        else:
            chosen = allowed[0]
        session = TeamSession(folder, chosen, owns_workspace=chosen == default or len(known) == 1, offline=offline)
        try:
            yield session
        finally:
            session.close()


def workspace_membership(folder: TeamFolder, known: list[Membership]) -> Membership | None:
    """Return the membership that the workspace's state names, or None if it names none of `known`."""
    state = folder.read_state()
    in_team = [membership for membership in known if membership.team_id == state.team_id]
    if len(in_team) == 1:
        return in_team[0]
    for membership in in_team:
        if membership.member_id == state.member_id:
            return membership
    return None
