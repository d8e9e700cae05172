"""`mount add`, `mount list` and `mount remove`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.text.escaping import replace_surrogates
from engineer_brain.core.text.wording import did_you_mean, excerpt
from engineer_brain.core.workspace import FOLDER, Workspace
from engineer_brain.notes.vaults.mounts import Mount, changing_mounts, read_mounts
from engineer_brain.operations.parameters import Argument, Option

_OWN_ORIGINS = ("notes", "commits")
_NAME = re.compile(r"\w[\w.-]{0,39}")


@dataclass(frozen=True)
class ListedMount:
    name: str
    path: str
    notes: int | None
    """How many notes it holds, or None if it could not be read."""


@dataclass(frozen=True)
class Mounts:
    action: Literal["added", "unchanged", "removed", "listed"]
    mounts: list[ListedMount]
    """Those that the action was about."""
    warnings: list[Notice]


def add_mount(
    workspace: Workspace,
    folder: Annotated[Path, Argument("FOLDER", help="A vault, a folder of decision records, or another workspace.")],
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="What results call it. By default, as the folder is called.")
    ] = None,
) -> Mounts:
    """Have `recall` search a folder, in each workspace on this machine."""
    path = Path(os.path.realpath(os.path.expanduser(folder)))  # noqa: PTH111 - keeps an unknown ~user as it is
    if not os.path.isdir(path):  # noqa: PTH112 - never raises
        raise InputError(f"{path} is not a folder.", "Give the folder that holds the Markdown files.")
    if name is not None and not _NAME.fullmatch(name):
        raise InputError(f"A mount cannot be named '{excerpt(name)}'.", "Use up to 40 letters, digits, - and _.")
    notes = _real_notes(Mount("", str(path)))
    if notes.is_relative_to(os.path.realpath(workspace.notes)):
        raise InputError(f"{path} holds this workspace's own notes.", "`recall` searches those already.")
    warnings: list[Notice] = []
    count = len(Mount("", str(path)).files(warnings))
    if not count:
        warnings.append(
            Notice("mount", f"{path} holds no Markdown or text file.", "Check that it is the right folder.")
        )
    with changing_mounts() as mounts:
        for other in mounts:
            if _real_notes(other) == notes and name in (None, other.name):
                return Mounts("unchanged", [_listed(other, count)], warnings)
            if _overlap(notes, _real_notes(other)):
                fix = f"Run `engineer-brain mount remove {other.name}` first."
                raise InputError(f"{path} shares its notes with the mount {other.name}.", fix)
        mount = Mount(_free_name(name, path, mounts), str(path))
        mounts.append(mount)
    return Mounts("added", [_listed(mount, count)], warnings)


def list_mounts(workspace: Workspace) -> Mounts:
    warnings: list[Notice] = []
    listed = []
    for mount in read_mounts():
        try:
            listed.append(_listed(mount, len(mount.files(warnings))))
        except RefusedError as error:
            warnings.append(Notice.of("mount", error))
            listed.append(_listed(mount, None))
    return Mounts("listed", listed, warnings)


def remove_mount(
    workspace: Workspace, name: Annotated[str, Argument("NAME", help="The mount's name, or its folder.")]
) -> Mounts:
    """Stop searching a folder. The next search in each workspace takes its notes out of the index."""
    path = os.path.realpath(os.path.expanduser(name))  # noqa: PTH111
    with changing_mounts() as mounts:
        found = [mount for mount in mounts if mount.name.casefold() == name.casefold()]
        found += [mount for mount in mounts if mount.path == path]
        if not found:
            fix = did_you_mean(name, [mount.name for mount in mounts]) + "`engineer-brain mount list` names them."
            raise InputError(f"No mount is named '{excerpt(name)}'.", fix)
        mounts.remove(found[0])
    return Mounts("removed", [_listed(found[0], None)], [])


def _listed(mount: Mount, notes: int | None) -> ListedMount:
    return ListedMount(mount.name, replace_surrogates(mount.path), notes)


def _real_notes(mount: Mount) -> Path:
    return Path(os.path.realpath(mount.notes))


def _overlap(one: Path, other: Path) -> bool:
    """Return whether one folder is, or is read as a part of, the other. A hidden folder inside is not read."""
    for inner, outer in ((one, other), (other, one)):
        if inner.is_relative_to(outer):
            return not any(part.startswith(".") for part in inner.relative_to(outer).parts)
    return False


def _free_name(given: str | None, folder: Path, mounts: list[Mount]) -> str:
    """Return the name given, unless it is taken. Without one, return the folder's, with a number if need be."""
    taken = {*_OWN_ORIGINS, *(mount.name.casefold() for mount in mounts)}
    if given and given.casefold() in taken:
        raise InputError(f"The name {given} is taken.", "Give another with --name.")
    named_after = folder.parent if folder.name == FOLDER else folder
    base = given or "-".join(re.findall(r"\w+", named_after.name))[:36] or "mount"
    name = base
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{base}-{number}"
    return name
