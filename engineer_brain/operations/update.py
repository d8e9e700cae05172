"""`update` and `init`: bring BRAIN.md up to date with the whole history, creating it if need be."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from engineer_brain.brain import first_files, growth, layout
from engineer_brain.brain.aliases import remember_adopted
from engineer_brain.brain.annotations import read_annotations
from engineer_brain.brain.goals import goals_in, remember_goals
from engineer_brain.brain.growth import extend_log
from engineer_brain.brain.history.store import USERS_EDITS, HistoryStore
from engineer_brain.brain.lost_profile import find_lost_profile
from engineer_brain.brain.outline import Outline
from engineer_brain.brain.render import PROVEN_BLOCKS, render_blocks, render_log
from engineer_brain.core.clock import Window
from engineer_brain.core.errors import Notice, RefusedError
from engineer_brain.core.records.activity import Activity, SourceStatus
from engineer_brain.core.settings.schema import matches_any_pattern
from engineer_brain.core.storage.files import (
    TextFile,
    decode_for_display,
    read_bytes,
    read_text,
    replace_bytes,
    write_bytes,
)
from engineer_brain.core.text.diff import diff
from engineer_brain.core.text.escaping import printable
from engineer_brain.core.text.markers import find_blocks
from engineer_brain.core.workspace import Workspace
from engineer_brain.delivery.records import FileChange
from engineer_brain.insight.conventions.mining import mine_conventions
from engineer_brain.insight.expertise.levels import standing
from engineer_brain.insight.profile import Pattern, Profile
from engineer_brain.insight.profile_builder import build_profile
from engineer_brain.insight.profile_summary import summarise
from engineer_brain.notes.highlights import confirmed_learnings, read_highlights
from engineer_brain.notes.proposals.reminder import list_waiting
from engineer_brain.notes.remote.base import forget_base_of
from engineer_brain.notes.snapshot import record_manual_edits
from engineer_brain.operations.collect import collect
from engineer_brain.operations.deliver import refresh_assistants
from engineer_brain.operations.evidence import Evidence
from engineer_brain.operations.parameters import DryRun
from engineer_brain.operations.run import Run
from engineer_brain.operations.service_history import ServiceHistory
from engineer_brain.operations.team_copies import refresh_team
from engineer_brain.sources.git.index.database import Access

Action = Literal["created", "adopted", "updated", "unchanged"]
HISTORY_SECONDS = 120.0
"""How long to wait for the one reading of all pull requests, from a host that has answered for the recent ones."""


@dataclass(frozen=True)
class UpdateResult:
    file: str
    action: Action
    dry_run: bool
    adopted_from: str | None
    commits: int
    repos: int
    """How many repositories hold commits of the user's."""
    strong: list[str]
    """The skills at the level Strong."""
    sections: list[str]
    """The sections whose text changed."""
    moves: list[growth.LevelChange]
    patterns: list[Pattern]
    diff: str
    files: list[FileChange]
    """What was done to the installed assistants' files."""
    sources: dict[str, SourceStatus]
    warnings: list[Notice]
    text: str = field(repr=False, metadata={"exclude": True})
    """The new BRAIN.md, with LF line ends. It is left out of the JSON."""


@dataclass(frozen=True)
class _Draft:
    """The file that an update starts from."""

    file: TextFile
    on_disk: bytes | None
    """The bytes of BRAIN.md, or None if there is no such file yet."""
    adopted_from: str | None = None
    """The path of the Brainstack profile that stands in for a missing BRAIN.md."""

    @property
    def data(self) -> bytes:
        return self.file.encode(self.file.text)


def update(run: Run, *, dry_run: DryRun = False) -> UpdateResult:
    """Rewrite our blocks in BRAIN.md, record edited notes in the history, and refresh the assistants' files."""
    lost = find_lost_profile(run.workspace)
    if lost and run.workspace.brain.exists():  # deleting the file is a way to start anew, and emptying it an accident
        raise lost.error()
    return init(run, dry_run=dry_run)


def init(run: Run, *, dry_run: DryRun = False) -> UpdateResult:
    """Do as `update` does, but write a new BRAIN.md even where an earlier one was emptied."""
    lost = find_lost_profile(run.workspace)
    if lost and not dry_run:
        forget_base_of(run.workspace, run.workspace.brain.name)  # or a push would take its lines for deleted
    result = _update(run, dry_run)
    if lost:
        fix = f"To have that one in place of a new one, run: engineer-brain restore {lost.version}"
        result.warnings.append(Notice("brain", lost.message, fix))
    return result


def _update(run: Run, dry_run: bool) -> UpdateResult:
    workspace = run.workspace
    find_blocks(read_text(workspace.brain) or "", workspace.brain)  # refuse before a scan that may take a while
    services = ServiceHistory(run, remember=not dry_run, history_seconds=HISTORY_SECONDS)
    evidence = Evidence(run, remember=not dry_run)
    index: Access = "read" if dry_run else "create"
    activity = collect(run, Window.all_time(run.as_of), services.answers, index=index, fill=evidence.fill)
    team_warnings = [] if dry_run else refresh_team(run)
    with workspace.lock(dry_run=dry_run):
        result = _rewrite_brain(run, activity, evidence.former_names, dry_run)
        if not dry_run:
            services.save()
            evidence.save()
            remember_adopted(workspace, activity.warnings)
            result.warnings.extend(record_manual_edits(workspace))
            list_waiting(workspace)
    delivery = refresh_assistants(run, result.text, dry_run=dry_run)
    warnings = list(dict.fromkeys([*team_warnings, *result.warnings, *delivery.warnings]))
    return replace(result, files=delivery.files, warnings=warnings)


def as_text(run: Run, result: UpdateResult, dry_run: bool) -> str:
    """Return the summary of an update. In a dry run, the diff comes first."""
    summary = run.templates.render("brain/update.txt.j2", update=result)
    if dry_run and result.diff:
        return f"{printable(result.diff)}\n{summary}"
    return summary


def _rewrite_brain(run: Run, activity: Activity, former_names: dict[str, str], dry_run: bool) -> UpdateResult:
    workspace = run.workspace
    path = workspace.brain
    draft = _read_draft(workspace)
    goals = goals_in(Outline(draft.file.text), workspace)
    annotations, annotation_warnings = read_annotations(workspace)
    activity.warnings += annotation_warnings
    profile = build_profile(activity, run.settings, goals, run.templates.phrase, annotations)
    summary = summarise(activity, profile, annotations)
    conventions = mine_conventions(activity, run.settings)
    file = draft.file
    if not file.text.strip():
        file = first_files.first_draft(run.templates, workspace, profile)

    old_bodies = layout.block_bodies(file.text, path)
    held = _lost_without_evidence(run, activity) if old_bodies else []
    missing = [name for name in activity.unchecked if name not in activity.stored and name not in held]
    new_bodies = render_blocks(run.templates, profile, summary, conventions, Outline(file.text), missing, held)
    level_changes = []
    if held:
        new_bodies |= {name: old_bodies[name] for name in PROVEN_BLOCKS if name in old_bodies}
    else:
        level_changes = growth.level_changes_since_last_update(workspace, profile, former_names)
    log = render_log(run.templates, profile, old_bodies.get("log", ""), growth.log_entries(level_changes, profile))
    new_bodies["log"], note_warnings = with_learnings(run, log)
    data = file.encode(layout.place_blocks(file.text, new_bodies, file.newline, path))

    changed = layout.changed_blocks(old_bodies, new_bodies)
    edited = _blocks_edited_by_user(workspace, old_bodies, changed)
    action = _action(draft, bool(old_bodies), data)
    saved_version = None
    if not dry_run:
        saved_version = _write_brain(run, draft, data, action)
        remember_goals(workspace, goals, profile.today)
        if not held:
            growth.remember_levels(workspace, profile)
    warnings = [*activity.warnings, *note_warnings]
    if edited:
        warnings.append(_edit_warning(edited, saved_version))
    return UpdateResult(
        file=str(path),
        action=action,
        dry_run=dry_run,
        adopted_from=draft.adopted_from,
        commits=profile.commits,
        repos=sum(1 for repo in profile.repos if repo.commits),
        strong=_strong_skills(profile),
        sections=layout.sections_of(changed),
        moves=level_changes,
        patterns=profile.patterns,
        diff=diff(decode_for_display(draft.data), decode_for_display(data), "BRAIN.md (before)", "BRAIN.md (after)"),
        files=[],
        sources=activity.sources,
        warnings=warnings,
        text=decode_for_display(data),
    )


def _lost_without_evidence(run: Run, activity: Activity) -> list[str]:
    """Return the unreadable repositories behind BRAIN.md that have no stored evidence, as after an upgrade."""
    awaited = [name for name in activity.unknown if not matches_any_pattern(name, run.settings.gone_repos)]
    return growth.proven_before(run.workspace, awaited)


def _read_draft(workspace: Workspace) -> _Draft:
    data = read_bytes(workspace.brain)
    if data is None and (found := first_files.find_brainstack_profile(workspace)):
        path, file = found
        find_blocks(file.text, path)  # refuses broken markers under that file's own name
        return _Draft(file, None, str(path))
    return _Draft(TextFile.decode(data or b"", workspace.brain), data)


def _blocks_edited_by_user(workspace: Workspace, bodies: dict[str, str], changed: list[str]) -> list[str]:
    """Return those of the blocks about to be replaced that are not as we left them. The log is only added to."""
    replaced = [name for name in changed if name in bodies and name != "log"]
    if not replaced:
        return []
    last_written = HistoryStore(workspace).last_written(workspace.brain)
    try:
        our_bodies = layout.block_bodies(TextFile.decode(last_written or b"").text, workspace.brain)
    except RefusedError:  # written by a newer release
        return []
    edited = []
    for name in replaced:
        if name in our_bodies and bodies[name].strip() and not layout.same_content(bodies[name], our_bodies[name]):
            edited.append(name)
    return edited


def _action(draft: _Draft, has_blocks: bool, data: bytes) -> Action:
    if not draft.file.text.strip():
        return "created"
    if draft.adopted_from or not has_blocks:
        return "adopted"
    if data == draft.on_disk:
        return "unchanged"
    return "updated"


def _write_brain(run: Run, draft: _Draft, data: bytes, action: Action) -> str | None:
    """Write BRAIN.md, having first saved what it held. Return the id of that saved version."""
    path = run.workspace.brain
    history = HistoryStore(run.workspace)
    saved_version = None
    if draft.file.text.strip():
        reason = "as it was adopted" if action == "adopted" else USERS_EDITS
        saved_version = history.record(path, draft.data, reason, by_user=True)
    if read_bytes(run.workspace.config) is None:
        write_bytes(run.workspace.config, first_files.first_config(run.templates, run.authors).encode())
    if data != draft.on_disk:
        replace_bytes(path, draft.on_disk, data)
        history.record_written(path, data, f"{action} as of {run.as_of.date()}")
    return saved_version


def _strong_skills(profile: Profile) -> list[str]:
    return [entry.name for entry in profile.expertise if entry.kind == "skill" and standing(entry) == "strong"]


def _edit_warning(blocks: list[str], saved_version: str | None) -> Notice:
    """Return the warning that the user's edits inside these blocks were replaced, or in a dry run would be."""
    where = ", ".join(layout.sections_of(blocks)) or "the title"
    if saved_version is None:
        message = f"You edited between the markers under {where}. An update saves that to history, then replaces it."
        return Notice("brain", message, "Move your lines outside the markers, where they are kept.")
    message = f"Your edits between the markers under {where} were replaced. They are saved as version {saved_version}."
    fix = (
        f"See them with `engineer-brain history {saved_version} --diff`, or bring the file back with "
        f"`engineer-brain restore {saved_version}`. Lines outside the markers are always kept."
    )
    return Notice("brain", message, fix)


MOST_LEARNINGS = 100
"""How many of the newest learnings are logged, so that thousands of notes do not bury the profile."""


def with_learnings(run: Run, log: str) -> tuple[str, list[Notice]]:
    """Return the log's block with the learnings that it lacks. Assistants' drafts wait until they are confirmed."""
    highlights, warnings = read_highlights(run.workspace, date.min, run.as_of.date())
    newest = confirmed_learnings(highlights)[-MOST_LEARNINGS:]
    lines = [run.templates.phrase("notes/log.j2", "learning", learning) for learning in newest]
    return extend_log(log, lines), warnings
