"""`highlight`: keeps the user's say on a change, a ticket or a theme, for every later report."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from engineer_brain.brain.annotation_edits import Fields, edit_entry
from engineer_brain.brain.annotations import LONGEST, read_annotations
from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.secret_scan import refuse_secrets
from engineer_brain.core.text.wording import excerpt
from engineer_brain.insight.ranking.references import Target
from engineer_brain.operations.highlight_targets import find_target
from engineer_brain.operations.parameters import Argument, DryRun, Option
from engineer_brain.operations.run import Run


@dataclass(frozen=True)
class HighlightResult:
    action: Literal["saved", "forgotten", "unchanged"]
    kind: Literal["change", "ticket", "theme"]
    key: str
    """The name of its entry in the file."""
    subject: str
    """What the history calls it."""
    title: str | None
    impact: str | None
    pinned: bool
    dropped: bool
    file: str
    undo: str | None
    """The version that holds what the file said before."""
    dry_run: bool
    warnings: list[Notice]


def highlight(
    run: Run,
    reference: Annotated[
        str,
        Argument("REF", join_words=True, help="A pull request (12, api#12, its address), a hash, a ticket or a title."),
    ],
    impact: Annotated[
        str | None, Option("--impact", metavar="TEXT", help='What it did, and for whom. "" takes that back.')
    ] = None,
    title: Annotated[
        str | None, Option("--title", metavar="TEXT", help='Your name for it. "" takes that back.')
    ] = None,
    *,
    drop: Annotated[bool, Option("--drop", help="Keep it out of the highlights. It still counts.")] = False,
    forget: Annotated[bool, Option("--forget", help="Take back all that you said of it.")] = False,
    dry_run: DryRun = False,
) -> HighlightResult:
    """Store the user's say on what `reference` names. With no option, that becomes a highlight whatever its rank."""
    fields = _fields(impact, title, drop=drop, forget=forget)
    target = find_target(run, reference)
    _require_effect(target, fields)
    keys = [target.key]
    with run.workspace.lock(dry_run=dry_run):
        if target.change:
            annotations, _ = read_annotations(run.workspace)
            keys += annotations.keys_of(target.change)
        edit = edit_entry(run.workspace, keys, target.title, fields, dry_run=dry_run)
    warnings = []
    if target.change and target.change.landed_at is None and not target.change.number and not forget:
        message = "This work has not landed, so it is known by a hash that a rebase or a squash will change."
        warnings.append(Notice("highlights", message, "If that happens, name it again."))
    said = edit.annotation
    result = HighlightResult(
        action="forgotten" if forget else "saved",
        kind=target.kind,
        key=edit.key,
        subject=target.title,
        title=said.title,
        impact=said.impact,
        pinned=said.pinned,
        dropped=said.dropped,
        file=str(run.workspace.highlights),
        undo=edit.undo,
        dry_run=dry_run,
        warnings=warnings,
    )
    return result if edit.changed else replace(result, action="unchanged")


def _require_effect(target: Target, fields: Fields) -> None:
    """Raise `InputError` if no report could keep to what `fields` ask for."""
    name = excerpt(target.title, 60)
    if target.kind == "theme" and (fields.get("pin") or fields.get("drop")):
        message = f"'{name}' is a heading over separate pieces of work, and is never a highlight itself."
        raise InputError(message, "Name one of its changes, or give the theme an --impact or a --title.")
    is_someone_elses = target.change and target.change.kind == "co_authored" and not target.change.agent
    if is_someone_elses and (fields.get("pin") or fields.get("impact")):
        message = f"'{name}' is a change that you co-authored, which a review lists under Collaboration."
        raise InputError(message, 'To put it near the top, run `engineer-brain capture "win: ..."`.')


def _fields(impact: str | None, title: str | None, *, drop: bool, forget: bool) -> Fields:
    """Return what the options change in an entry."""
    fields: dict[str, str | bool | None] = {}
    for name, text in (("title", title), ("impact", impact)):
        if text is None:
            continue
        if len(one_line(text)) > LONGEST[name]:
            raise InputError(f"--{name} can have {LONGEST[name]:,} characters.", "Keep longer text with `remember`.")
        refuse_secrets(text, f"The {name}")
        refuse_secrets(one_line(text), f"The {name}")
        fields[name] = one_line(text) or None
    if forget and (fields or drop):
        raise InputError("--forget cannot go with --impact, --title or --drop.", "Give it alone.")
    if forget:
        return dict.fromkeys(("title", "impact", "pin", "drop"))
    if drop:
        return fields | {"pin": None, "drop": True}
    if not fields:
        return {"pin": True, "drop": None}
    if fields.get("impact"):
        fields["drop"] = None
    return fields
