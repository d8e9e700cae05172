"""`install` and `uninstall`: give the profile to assistants, and take it back."""

from dataclasses import dataclass, replace
from pathlib import Path

from engineer_brain.core.errors import InputError, Notice, RefusedError
from engineer_brain.core.text.escaping import shell_word
from engineer_brain.core.text.wording import listing
from engineer_brain.core.workspace import Workspace, remember_workspace
from engineer_brain.delivery.hooks import HOOK_FORMATS
from engineer_brain.delivery.install_roots import find_checkouts, is_on_this_machine
from engineer_brain.delivery.ledger import Install, platform_names, read_ledger
from engineer_brain.delivery.manifest import Platform, check_scope, choose_platforms, load_platforms
from engineer_brain.delivery.records import Delivery, FileChange
from engineer_brain.operations.deliver import deliver_with_hooks, withdraw
from engineer_brain.operations.offers import settle_offer
from engineer_brain.operations.run import Run
from engineer_brain.operations.update import update
from engineer_brain.scheduling.jobs import jobs_of


@dataclass(frozen=True)
class Assistant:
    """What one assistant got from an install."""

    name: str
    title: str
    profile: str | None
    """The file that holds its profile, or None where no file could."""
    copies: int
    """In the repos scope, how many repositories have such a file."""
    note: str
    """When it loads that file, if not always."""


@dataclass(frozen=True)
class InstalledHooks:
    """The hooks that one assistant has after an install."""

    name: str
    title: str
    files: list[str]
    """The settings that hold them. There are none where no file could."""
    trust: list[str]
    """What the user must do in the assistant before it runs them."""


@dataclass(frozen=True)
class WiderScope:
    """A further install, for assistants that will not see the workspace's files from inside one repository."""

    scope: str
    platforms: list[str]
    titles: list[str]
    command: str


@dataclass(frozen=True)
class InstallResult:
    workspace: str
    scope: str
    sites: int
    """How many folders the scope covers: one, or each repository."""
    brain: str
    brain_action: str
    commits: int
    repos: int
    assistants: list[Assistant]
    hooks: list[InstalledHooks]
    wider: list[WiderScope]
    files: list[FileChange]
    dry_run: bool
    warnings: list[Notice]


@dataclass(frozen=True)
class UninstallResult:
    workspace: str
    removed: list[str]
    remaining: list[str]
    """The platforms that are still installed."""
    scheduled: list[str]
    """The workspace's jobs, which go on running."""
    files: list[FileChange]
    dry_run: bool
    warnings: list[Notice]


def install(
    run: Run, platforms: str, *, scope: str = "workspace", hooks: bool | None = None, dry_run: bool = False
) -> InstallResult:
    """Update BRAIN.md, then give it to `platforms`: names joined by commas, `all` or `auto`.

    `hooks` adds or removes their hooks. With None, they stay as they are.
    """
    workspace = Workspace(run.workspace.root)  # to install is to choose a workspace, even where another is missing
    run = replace(run, workspace=workspace)
    known = load_platforms()
    our_files = read_ledger(workspace).created_files
    # A generator, so that the machine is searched only for `auto`.
    detected = (platform for platform in known.values() if is_on_this_machine(platform, our_files))
    chosen, skipped = _filter_by_scope(choose_platforms(platforms, known, auto=detected), scope)
    if hooks and not any(platform.name in HOOK_FORMATS for platform in chosen):
        titles = listing(platform.title for platform in chosen)
        skipped.append(Notice("hooks", f"There are no hooks for {titles}.", f"Only {listing(HOOK_FORMATS)} have them."))
    folder_count = len(find_checkouts(workspace, run.settings)) if scope == "repos" else 1
    if not folder_count:
        raise InputError(f"{workspace.root} holds no repository.", "Give the folder that holds your repositories.")

    updated = update(run, dry_run=dry_run)
    adding = [Install(platform.name, scope) for platform in chosen]
    delivery, profiles, hook_files = deliver_with_hooks(run, updated.text, adding, hooks=hooks, dry_run=dry_run)
    warnings = [*updated.warnings, *skipped, *delivery.warnings]
    if not dry_run:
        warnings += _remember_or_warn(workspace)
        if hooks is False:
            settle_offer(workspace, "hooks")

    assistants = []
    installed_hooks = []
    for platform, added in zip(chosen, adding, strict=True):
        assistants.append(_describe_assistant(workspace, platform, scope, profiles.get(added, [])))
        if added in hook_files:
            installed_hooks.append(_describe_hooks(workspace, platform, scope, hook_files[added]))
    last_changes = {change.path: change for change in updated.files + delivery.files}
    return InstallResult(
        workspace=str(workspace.root),
        scope=scope,
        sites=folder_count,
        brain=updated.file,
        brain_action=updated.action,
        commits=updated.commits,
        repos=updated.repos,
        assistants=assistants,
        hooks=installed_hooks,
        wider=_suggest_wider_scopes(run, chosen, set(hook_files)) if scope == "workspace" else [],
        files=list(last_changes.values()),
        dry_run=dry_run,
        warnings=list(dict.fromkeys(warnings)),
    )


def uninstall(run: Run, platforms: str, *, scope: str | None = None, dry_run: bool = False) -> UninstallResult:
    """Take back what `install` wrote for `platforms`, in one scope or in all. BRAIN.md and its history stay."""
    if scope is not None:
        check_scope(scope)
    known = load_platforms()
    chosen = {platform.name for platform in choose_platforms(platforms, known, auto=known.values())}
    ledger = read_ledger(run.workspace)
    # The owners too: an earlier uninstall may have had to leave an entry in a file that it could not parse.
    recorded = set(ledger.installs)
    for owned in ledger.regions.values():
        recorded |= owned.owners
    leaving = set()
    for candidate in recorded:
        if candidate.platform in chosen and scope in (None, candidate.scope):
            leaving.add(candidate)

    delivery = withdraw(run, leaving, dry_run=dry_run) if leaving else Delivery()
    return UninstallResult(
        workspace=str(run.workspace.root),
        removed=platform_names(leaving),
        remaining=platform_names(ledger.installs - leaving),
        scheduled=list(jobs_of(run.workspace)),
        files=delivery.files,
        dry_run=dry_run,
        warnings=delivery.warnings,
    )


def _describe_assistant(workspace: Workspace, platform: Platform, scope: str, profiles: list[Path]) -> Assistant:
    first_profile = workspace.name_of(profiles[0]) if profiles else None
    note = platform.note if scope == "workspace" else ""
    return Assistant(platform.name, platform.title, first_profile, len(profiles), note)


def _describe_hooks(workspace: Workspace, platform: Platform, scope: str, files: list[Path]) -> InstalledHooks:
    hook_format = HOOK_FORMATS[platform.name]
    steps = []
    if scope != "user" and any(path.is_relative_to(workspace.root) for path in files):
        steps.append(hook_format.project_trust)
    if files and hook_format.trust:
        steps.append(hook_format.trust)
    return InstalledHooks(platform.name, platform.title, [workspace.name_of(path) for path in files], steps)


def _filter_by_scope(platforms: list[Platform], scope: str) -> tuple[list[Platform], list[Notice]]:
    """Return the platforms that have this scope, and a warning for each of the others. Raise if none has it."""
    check_scope(scope)
    supported, skipped = [], []
    for platform in platforms:
        if scope in platform.scopes:
            supported.append(platform)
        else:
            fix = f"Use --scope {' or '.join(platform.scopes)} for it."
            skipped.append(Notice(platform.name, f"{platform.title} has no {scope} scope.", fix))
    if not supported:
        raise InputError(skipped[0].message, skipped[0].fix)
    return supported, skipped


def _suggest_wider_scopes(run: Run, platforms: list[Platform], hooked: set[Install]) -> list[WiderScope]:
    """Return the further installs that would let these assistants see the profile from inside a repository."""
    root = run.workspace.root
    covered = {other.platform for other in read_ledger(run.workspace).installs if other.scope != "workspace"}
    by_scope: dict[str, list[Platform]] = {}
    for platform in platforms:
        if platform.note and platform.name not in covered:
            by_scope.setdefault(platform.wider, []).append(platform)
    if not by_scope or all(path == root for path in find_checkouts(run.workspace, run.settings)):
        return []
    suggestions = []
    for scope, group in by_scope.items():
        names = [platform.name for platform in group]
        titles = [platform.title for platform in group]
        command = f"engineer-brain install {','.join(names)} {shell_word(root)} --scope {scope}"
        if any(Install(name, "workspace") in hooked for name in names):
            command += " --hooks"
        suggestions.append(WiderScope(scope, names, titles, command))
    return suggestions


def _remember_or_warn(workspace: Workspace) -> list[Notice]:
    """Make this the workspace that commands use from any folder. Return a warning if that cannot be saved."""
    try:
        remember_workspace(workspace)
    except RefusedError as error:
        return [Notice("install", error.message, "Outside the workspace, name it with --workspace.")]
    return []
