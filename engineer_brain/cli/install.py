"""`install` and `uninstall`."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from engineer_brain.cli import options
from engineer_brain.cli.output import present, progress_bar
from engineer_brain.delivery.manifest import SCOPES, load_platforms
from engineer_brain.operations.run import Run, begin

if TYPE_CHECKING:
    from engineer_brain.operations.install import WiderScope


def _platforms(incomplete: str) -> list[str]:
    """What may follow the last comma."""
    before, comma, _ = incomplete.rpartition(",")
    return [before + comma + name for name in (*load_platforms(), "all", "auto")]


Platforms = Annotated[
    str, typer.Argument(metavar="PLATFORM", autocompletion=_platforms, help="The assistant, or several with commas.")
]
_SCOPES = options.offering(SCOPES)
_WHERE = "Where to write: in the workspace, in the assistant's personal files, or in each repository, hidden from git."


def install(
    platform: Platforms,
    folder: options.WorkspaceArgument = None,
    workspace: options.WorkspaceOption = None,
    scope: Annotated[str, typer.Option(autocompletion=_SCOPES, help=_WHERE)] = "workspace",
    author: options.Authors = None,
    as_of: options.AsOf = None,
    offline: options.Offline = False,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Give your profile to your AI assistants.

    It creates or updates BRAIN.md first. `auto` means each assistant that is found on this machine.

    $ engineer-brain install auto ~/work
    $ engineer-brain install codex,aider ~/work --scope user
    """
    from engineer_brain.operations import install as operation

    with progress_bar(quiet) as progress:
        root = options.one_workspace(folder, workspace)
        run = begin(root, authors=author, as_of=as_of, progress=progress, offline=offline)
        result = operation.install(run, platform, scope=scope, dry_run=dry_run)
    asking = not (as_json or quiet or dry_run or strict) and bool(
        sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()
    )
    present(result, lambda: report(run, "install", result, asking=asking), as_json=as_json, quiet=quiet, strict=strict)
    for wider in result.wider if asking else ():
        _offer(run, wider)


def uninstall(
    platform: Platforms,
    folder: options.WorkspaceArgument = None,
    workspace: options.WorkspaceOption = None,
    scope: Annotated[str | None, typer.Option(autocompletion=_SCOPES, help="Only this scope, not all three.")] = None,
    dry_run: options.DryRun = False,
    as_json: options.Json = False,
    strict: options.Strict = False,
    quiet: options.Quiet = False,
) -> None:
    """Take your profile back out of your assistants' files.

    BRAIN.md stays.

    $ engineer-brain uninstall all ~/work
    """
    from engineer_brain.operations import install as operation

    run = begin(options.one_workspace(folder, workspace))
    result = operation.uninstall(run, platform, scope=scope, dry_run=dry_run)
    present(result, lambda: report(run, "uninstall", result), as_json=as_json, quiet=quiet, strict=strict)


def report(run: Run, name: str, result: object, **values: object) -> str:
    text = run.templates.render(f"assistant/{name}.txt.j2", result=result, **values)
    return "".join(char if char.isprintable() or char in "\t\n" else " " for char in text)


def _offer(run: Run, wider: "WiderScope") -> None:
    from engineer_brain.operations import install as operation

    if not typer.confirm("\n" + report(run, "offer", wider).strip()):
        print(f"To do it later: {wider.command}")
        return
    with progress_bar(quiet=False) as progress:
        result = operation.install(replace(run, progress=progress), ",".join(wider.platforms), scope=wider.scope)
    present(result, lambda: report(run, "install", result, asking=True))
