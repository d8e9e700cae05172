"""`notes remote`, `notes push` and `notes pull`: the same notes on a second machine."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from engineer_brain.core.errors import BrainError, InputError, Notice, RefusedError
from engineer_brain.core.storage.files import read_text
from engineer_brain.core.workspace import Workspace
from engineer_brain.delivery.records import Delivery, FileChange
from engineer_brain.notes.remote.address import Address, load_address, remove_address, save_address
from engineer_brain.notes.remote.exchange import Exchange, MovedFile, exchange
from engineer_brain.notes.remote.plan import Conflict
from engineer_brain.operations.deliver import refresh_assistants
from engineer_brain.operations.parameters import Argument, DryRun, Option
from engineer_brain.operations.run import Run


@dataclass(frozen=True)
class RemoteSetting:
    action: Literal["shown", "set", "removed"]
    remote: str | None
    """The address, without its password."""
    warnings: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class ExchangeResult:
    direction: Literal["pull", "push"]
    remote: str
    """The address, without its password."""
    dry_run: bool
    received: list[MovedFile]
    sent: list[MovedFile]
    conflicts: list[Conflict]
    files: list[FileChange]
    """What was done to the installed assistants' files."""
    warnings: list[Notice]


def set_remote(
    workspace: Workspace,
    url: Annotated[str | None, Argument("URL", help="An SSH or HTTPS address, or a bare repository's path.")] = None,
    *,
    remove: Annotated[bool, Option("--remove", help="Forget the address. No note is deleted.")] = False,
) -> RemoteSetting:
    """Set, forget or show this machine's address of the workspace's remote. No server is asked."""
    if remove and url is not None:
        raise InputError("--remove takes no address.", "Give one or the other.")
    if remove:
        remove_address(workspace)
        return RemoteSetting("removed", None)
    if url is None:
        stored = load_address(workspace)
        return RemoteSetting("shown", str(stored) if stored else None)
    address = Address.parse(url)
    with workspace.lock():  # which makes the folder a workspace, on a machine that has none yet
        save_address(workspace, address)
    return RemoteSetting("set", str(address))


def pull(run: Run, *, dry_run: DryRun = False) -> ExchangeResult:
    """Merge the remote's changes into this machine's files, and refresh the assistants' files."""
    return _exchange(run, "pull", dry_run)


def push(run: Run, *, dry_run: DryRun = False) -> ExchangeResult:
    """Pull, and then send this machine's changes."""
    return _exchange(run, "push", dry_run)


def _exchange(run: Run, direction: Literal["pull", "push"], dry_run: bool) -> ExchangeResult:
    address = load_address(run.workspace)
    if address is None:
        message = f"The workspace {run.workspace.root} has no remote on this machine."
        raise InputError(message, "Create an empty private repository, and run `engineer-brain notes remote URL`.")
    moved = Exchange()
    try:
        exchange(run.workspace, address, moved, send=direction == "push", dry_run=dry_run)
    except RefusedError as error:
        if not moved.received and not moved.conflicts:
            raise
        _refresh(run, dry_run)
        raise RefusedError(f"{error.message} {_received_anyway(moved)}", error.fix) from error
    delivery = _refresh(run, dry_run)
    warnings = list(dict.fromkeys([*moved.warnings, *delivery.warnings]))
    return ExchangeResult(
        direction, str(address), dry_run, moved.received, moved.sent, moved.conflicts, delivery.files, warnings
    )


def _refresh(run: Run, dry_run: bool) -> Delivery:
    """Bring the assistants' files up to date with what was received. A failure is a warning: the pull is done."""
    if dry_run:
        return Delivery()
    try:
        brain = read_text(run.workspace.brain)
        return refresh_assistants(run, brain) if brain else Delivery()
    except BrainError as error:
        return Delivery(warnings=[Notice("remote", f"{error.message} Assistants' files are as they were.", error.fix)])


def _received_anyway(moved: Exchange) -> str:
    """Return the sentence that says what a push had merged before it failed."""
    if not moved.conflicts:
        return "The remote's changes were merged here first."
    paths = ", ".join(conflict.path for conflict in moved.conflicts)
    return f"The remote's changes were merged here first, with conflicts in {paths}."
