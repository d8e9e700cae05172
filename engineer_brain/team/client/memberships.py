"""The teams that the user is in. Each has a private folder in their configuration, and a key among their secrets."""

import re
import shutil
import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from engineer_brain.core.errors import InputError, RefusedError
from engineer_brain.core.storage.credentials import delete_secret, load_secret, save_secret
from engineer_brain.core.storage.files import write_private
from engineer_brain.core.text.wording import did_you_mean, excerpt
from engineer_brain.core.workspace import user_config_folder
from engineer_brain.team import wire
from engineer_brain.team.client.address import Address, server_url
from engineer_brain.team.client.storage import encode_record, load_record, lock_folder

_FILE = "membership.json"
_WORKSPACES_FILE = "workspaces.json"


@dataclass(frozen=True)
class _Workspaces:
    roots: list[str]


@dataclass(frozen=True)
class Membership:
    """The user's place in one team on one server."""

    id: str
    label: str
    """What `--team` takes. No other membership has it."""
    server: Address
    team: str
    team_id: str
    name: str
    member_id: int
    refused: bool = False
    """Whether the server's latest answer was that the key is not valid."""

    @property
    def folder(self) -> Path:
        return _teams_folder() / self.id

    def save(self) -> None:
        with lock_folder(self.folder):
            write_private(self.folder / _FILE, encode_record(self))

    def save_refused(self, *, refused: bool) -> None:
        """Store `refused` and nothing else, since another run may have moved the membership, or ended it."""
        with lock_folder(self.folder):
            saved = load_record(Membership, self.folder / _FILE)
            if saved and saved.member_id == self.member_id:
                write_private(self.folder / _FILE, encode_record(replace(saved, refused=refused)))

    def workspaces(self) -> list[str]:
        """Return the workspaces that were given copies of the team's memories."""
        saved = load_record(_Workspaces, self.folder / _WORKSPACES_FILE)
        return saved.roots if saved else []

    def add_workspace(self, root: Path) -> None:
        """Note that a workspace has copies, so that an erasure reaches it from any other."""
        if str(root) not in self.workspaces():
            with lock_folder(self.folder):
                roots = sorted({*self.workspaces(), str(root)})
                write_private(self.folder / _WORKSPACES_FILE, encode_record(_Workspaces(roots)))

    def load_key(self) -> str:
        if key := load_secret(_secret_name(self.id)):
            return key
        fix = "Unlock your keyring. If the key is lost, ask an admin to revoke it, and join again."
        raise RefusedError(f"Your key for {self.label} cannot be found.", fix)

    def remove(self) -> None:
        """Delete the key and the membership's folder, with its queue."""
        delete_secret(_secret_name(self.id))
        shutil.rmtree(self.folder, ignore_errors=True)


def load_memberships() -> list[Membership]:
    """Return all of the user's memberships, sorted by label."""
    memberships = []
    for file in _teams_folder().glob(f"*/{_FILE}"):
        if membership := load_record(Membership, file):
            memberships.append(membership)
    return sorted(memberships, key=lambda membership: membership.label)


def prepare_storage() -> None:
    """Create the folder for memberships, and raise whatever would stop us from keeping one before we ask for it."""
    with lock_folder(_teams_folder()):
        load_memberships()
        write_private(_teams_folder() / ".gitignore", b"*\n")  # configuration folders are often kept in git


def store_membership(server: Address, admission: wire.Admission) -> Membership:
    """Save a new membership and its key beside the others, and return it."""
    with lock_folder(_teams_folder()):
        known = load_memberships()
        if replaced := _membership_to_replace(known, server, admission):
            membership_id = replaced.id
            label = replaced.label
        else:
            membership_id = uuid.uuid4().hex
            label = _new_label(admission.team, known)
        member = admission.member
        membership = Membership(membership_id, label, server, admission.team, admission.team_id, member.name, member.id)
        save_secret(_secret_name(membership_id), admission.key)
        membership.save()
    return membership


def matching_memberships(known: Sequence[Membership], team: str | None, server: str | None) -> list[Membership]:
    """Return the memberships that `--team` and `--server` allow. Raises `InputError` if there is none."""
    if not known:
        fix = "Run `team-brain join INVITE NAME --server URL`, or start a team with `team-brain register`."
        raise InputError("You are in no team.", fix)
    candidates = list(known)
    if server is not None:
        url = server_url(server)
        candidates = [membership for membership in known if membership.server.url == url]
        if server and not candidates:
            fix = "`team-brain teams` lists your servers. If one has moved, run `team-brain use TEAM --moved-to URL`."
            raise InputError(f"You are in no team at {url}, and no other server's key goes there.", fix)
    if team is None:
        return candidates
    return _memberships_named(team, candidates)


def _memberships_named(team: str, candidates: Sequence[Membership]) -> list[Membership]:
    """Return the membership with exactly this label, or else those whose team or label it is, in any case."""
    exact = [membership for membership in candidates if membership.label == team]
    if exact:
        return exact
    named = []
    for membership in candidates:
        if team.casefold() in (membership.team.casefold(), membership.label):
            named.append(membership)
    if not named:
        labels = [membership.label for membership in candidates]
        fix = f"{did_you_mean(team, labels)}Choose from {', '.join(labels)}."
        raise InputError(f"You are in no team named '{excerpt(team)}'.", fix)
    return named


def _membership_to_replace(
    known: Sequence[Membership], server: Address, admission: wire.Admission
) -> Membership | None:
    """Return the membership of the same member, or else one that the same team has revoked, or else None."""
    revoked = None
    for membership in known:
        if membership.server.url != server.url or membership.team_id != admission.team_id:
            continue
        if membership.member_id == admission.member.id:
            return membership
        if membership.refused and revoked is None:
            revoked = membership
    return revoked


def _new_label(team: str, known: Sequence[Membership]) -> str:
    """Return a label that is not yet taken, such as `payments` or `payments-2`."""
    words = re.findall(r"[^\W_]+", team.casefold())
    base = "-".join(words)[: wire.MAX_NAME] or "team"
    taken = {membership.label for membership in known}
    label = base
    number = 1
    while label in taken:
        number += 1
        label = f"{base}-{number}"
    return label


def _teams_folder() -> Path:
    return user_config_folder() / "teams"


def _secret_name(membership_id: str) -> str:
    return f"team-brain:{membership_id}"
