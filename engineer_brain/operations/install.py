"""`install` and `uninstall`: give the profile to assistants, and take it back."""

from dataclasses import dataclass

from engineer_brain.brain.digest import condense
from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.workspace import Workspace, remember_workspace
from engineer_brain.delivery.ledger import Install, read_ledger
from engineer_brain.delivery.manifest import choose, load_platforms
from engineer_brain.delivery.records import Delivery, FileChange
from engineer_brain.operations.deliver import deliver, withdraw
from engineer_brain.operations.run import Run
from engineer_brain.operations.update import update


@dataclass(frozen=True)
class Assistant:
    name: str
    title: str
    profile: str | None
    """The file that holds its profile, or None where no file could."""
    note: str
    """When it loads that file, if not always."""


@dataclass(frozen=True)
class Installed:
    workspace: str
    brain: str
    brain_action: str
    commits: int
    repos: int
    assistants: list[Assistant]
    files: list[FileChange]
    dry_run: bool
    warnings: list[Notice]


@dataclass(frozen=True)
class Uninstalled:
    workspace: str
    removed: list[str]
    remaining: list[str]
    """The platforms that are still installed."""
    files: list[FileChange]
    dry_run: bool
    warnings: list[Notice]


def install(run: Run, platforms: str, *, dry_run: bool = False) -> Installed:
    """Update BRAIN.md, then give it to `platforms`: names joined by commas, or `all`."""
    workspace, chosen = run.workspace, choose(platforms, load_platforms())
    brain = update(run, dry_run=dry_run)
    delivery, profiles = deliver(run, condense(brain.text), [Install(each.name) for each in chosen], dry_run=dry_run)
    places = {each.platform: workspace.name_of(path) for each, path in profiles.items()}
    warnings = [*brain.warnings, *delivery.warnings, *([] if dry_run else _remember(workspace))]
    return Installed(
        workspace=str(workspace.root),
        brain=brain.path,
        brain_action=brain.action,
        commits=brain.commits,
        repos=brain.repos,
        assistants=[Assistant(each.name, each.title, places.get(each.name), each.note) for each in chosen],
        files=list({file.path: file for file in (*brain.files, *delivery.files)}.values()),
        dry_run=dry_run,
        warnings=list(dict.fromkeys(warnings)),
    )


def uninstall(run: Run, platforms: str, *, dry_run: bool = False) -> Uninstalled:
    """Take back what `install` wrote for `platforms`. BRAIN.md and its history stay."""
    chosen = {each.name for each in choose(platforms, load_platforms())}
    ledger = read_ledger(run.workspace)
    # The owners too: an earlier uninstall may have had to leave an entry in a file that it could not parse.
    known = ledger.installs.union(*(holding.owners for holding in ledger.spots.values()))
    leaving = {each for each in known if each.platform in chosen}
    delivery = withdraw(run, leaving, dry_run=dry_run) if leaving else Delivery()
    removed, remaining = (sorted({each.platform for each in group}) for group in (leaving, ledger.installs - leaving))
    return Uninstalled(str(run.workspace.root), removed, remaining, delivery.files, dry_run, delivery.warnings)


def _remember(workspace: Workspace) -> list[Notice]:
    try:
        remember_workspace(workspace)
    except RefusedError as error:
        return [Notice("install", error.message, "Outside the workspace, name it with --workspace.")]
    return []
