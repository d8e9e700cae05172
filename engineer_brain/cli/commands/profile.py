"""The hand-written commands under "Profile and set-up": `demo`, `doctor` and `history`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from engineer_brain.cli.framework.call import Call
from engineer_brain.cli.framework.output import progress_bar
from engineer_brain.cli.framework.waiting import mention_waiting
from engineer_brain.core.clock import parse_moment
from engineer_brain.core.templates import Templates
from engineer_brain.core.text.escaping import one_line, printable, shell_word
from engineer_brain.core.text.wording import plural
from engineer_brain.core.workspace import Workspace, find_workspace
from engineer_brain.operations.parameters import Argument, Option

if TYPE_CHECKING:
    from engineer_brain.operations.history import VersionList


def demo(
    call: Call,
    folder: Annotated[
        Path | None, Argument("FOLDER", help="A new or empty folder. By default, one in your cache folder.")
    ] = None,
    *,
    as_of: str | None,
) -> None:
    """Make the sample workspace. There is none to start from."""
    from engineer_brain.operations import demo as operation

    with progress_bar(call.output.quiet) as progress:
        result = operation.demo(folder, as_of=as_of, progress=progress)

    def as_text() -> str:
        templates = Templates(Workspace(Path(result.workspace)))
        quoted_date = shell_word(as_of) if as_of else as_of
        return templates.render("demo.txt.j2", demo=result, folder=shell_word(result.workspace), as_of=quoted_date)

    call.output.present(result, as_text)


def doctor(call: Call, author: list[str] | None, as_of: str | None, offline: bool) -> None:
    """Check the set-up. It starts from no `Run`, since broken settings are among the things that it reports."""
    from engineer_brain.operations import doctor as operation

    output = call.output
    with progress_bar(output.quiet) as progress:
        health = operation.doctor(call.workspace, authors=author, as_of=as_of, progress=progress, offline=offline)
    text = Templates(Workspace(Path(health.workspace))).render("doctor.txt.j2", health=health)
    replace(output, strict=False).present(health, lambda: text)
    mention_waiting(Workspace(Path(health.workspace)), parse_moment(as_of).date(), output, read_only=True)
    if output.strict and health.problems:
        sys.exit(1)


def history(
    call: Call,
    version: Annotated[str | None, Argument("VERSION", help="Print this version.")] = None,
    diff: Annotated[bool, Option("--diff", help="Print what the version changed; by default the newest.")] = False,
    all_files: Annotated[bool, Option("--all", help="List notes and the assistants' files too.")] = False,
    note: Annotated[str | None, Option("--note", metavar="NAME", help="List the versions of this note.")] = None,
    limit: Annotated[int, Option("--limit", metavar="N", min=1, help="How many versions to list.")] = 20,
) -> None:
    """List versions, or print one version or its diff."""
    from engineer_brain.operations.history import list_versions, note_file, show_version

    workspace = find_workspace(call.workspace)
    if version and not note and ("/" in version or "." in version):  # a file's path, as the list prints it
        note = version
        version = None
    if version is None:
        file = None
        if note:
            file = note_file(workspace, note)
        elif not all_files:
            file = workspace.brain
        listing = list_versions(workspace, file=file, limit=limit)
        if not (diff and listing.versions):
            call.output.present(listing, lambda: _versions_text(listing, with_files=file is None))
            return
        version = listing.versions[0].id
    detail = show_version(workspace, version)
    text = detail.text
    if diff:
        text = detail.diff or "Only its encoding or line ends changed."
    call.output.present(detail, lambda: printable(text))


def _versions_text(listing: "VersionList", *, with_files: bool) -> str:
    from engineer_brain.brain.history.store import MOST_LISTED_TOGETHER

    if not listing.versions:
        return "There are no versions yet. `engineer-brain update` writes the first."
    lines = []
    for version in listing.versions:
        description = version.why
        if with_files:
            others = f" and {version.together - 1:,} more" if version.together > MOST_LISTED_TOGETHER else ""
            description = f"{version.path}{others}: {version.why}"
        lines.append(f"{version.id}  {version.time:%Y-%m-%d %H:%M}  {one_line(description)}")
    older = listing.total - len(listing.versions)
    if older:
        lines.append(f"{plural(older, 'older version')}; --limit {listing.total} lists all.")
    lines.append("\nSee one with `engineer-brain history ID [--diff]`; bring it back with `engineer-brain restore ID`.")
    return "\n".join(lines)
