"""The checks of what we write: BRAIN.md, and its copies in the assistants' files."""

import re
from collections.abc import Mapping
from itertools import pairwise

from engineer_brain.brain import layout
from engineer_brain.brain.dates import read_date
from engineer_brain.brain.digest import digest_of_profile
from engineer_brain.brain.events import upcoming_events
from engineer_brain.brain.lost_profile import find_lost_profile
from engineer_brain.brain.outline import SECTIONS, Outline, heading_key, without_prompts
from engineer_brain.core.errors import InputError
from engineer_brain.core.storage.files import read_text
from engineer_brain.core.text.markdown import block_tokens, plain_text
from engineer_brain.core.text.markers import MarkedRegion, find_blocks
from engineer_brain.core.text.wording import listing, plural
from engineer_brain.delivery.ledger import platform_names
from engineer_brain.delivery.manifest import load_platforms
from engineer_brain.operations.deliver import deliver
from engineer_brain.operations.doctor.context import CheckResult, DoctorContext, NotCheckedError, not_checked_on_error
from engineer_brain.reports.health import HealthFinding, Level

AGEING_DAYS = 7
STALE_DAYS = 30
_CHECKBOX = re.compile(r"^\[[ xX]?\]\s*")


def check_markers(context: DoctorContext) -> CheckResult:
    """Check that the markers in BRAIN.md are sound, and that every block of ours is there."""
    text = context.brain_text
    path = context.workspace.brain
    blocks = find_blocks(text, path)
    layout.place_blocks(text, {}, "\n", path)  # refuses where an open code fence is in the way
    findings = []
    missing = [name for name in layout.PLACES if name not in blocks]
    if missing:
        message = f"BRAIN.md lacks {plural(len(missing), 'marked block')}: {listing(missing)}."
        fix = "An update adds them, and keeps your text."
        findings.append(HealthFinding("advice", message, fix, context.command("update")))
    return CheckResult(f"{plural(len(blocks), 'block')} in BRAIN.md", findings)


def check_sections(context: DoctorContext) -> CheckResult:
    """Check that BRAIN.md exists, and has every section, no unfilled prompt and no event that cannot be read."""
    path = context.workspace.brain
    if lost := find_lost_profile(context.workspace):
        command = context.command("restore", lost.version, by_author=False, dated=False)
        return CheckResult("", [HealthFinding("problem", lost.message, "Bring it back.", command)])
    text = read_text(path) or ""
    if not text.strip():
        message = f"{path} is empty." if path.exists() else f"{path} does not exist."
        finding = HealthFinding("problem", message, "Write it from your history.", context.command("init"))
        return CheckResult("", [finding])
    blocks = _sound_blocks(context, text)
    present = {heading_key(heading.text) for heading in Outline(text).headings}
    missing = [section for section in SECTIONS if heading_key(section) not in present]
    findings = _missing_section_findings(context, missing, blocks)

    if lines := _unfilled_prompt_lines(text, blocks):
        noun = "line" if len(lines) == 1 else "lines"
        message = f"BRAIN.md has unfilled [prompts] on {noun} {listing(lines, 10)}. No assistant sees those."
        findings.append(HealthFinding("advice", message, f"Fill them in or delete them, in {path}."))
    _, event_warnings = upcoming_events(context.workspace, context.run.as_of.date())
    for notice in event_warnings:
        findings.append(HealthFinding.of(notice, "advice"))
    return CheckResult(f"{len(SECTIONS) - len(missing)} of {len(SECTIONS)} sections", findings)


def _sound_blocks(context: DoctorContext, text: str) -> Mapping[str, MarkedRegion]:
    """Return the marked blocks of BRAIN.md. If the markers are broken, the calling check is not made."""
    with not_checked_on_error("the markers in BRAIN.md are broken"):
        return find_blocks(text, context.workspace.brain)


def _missing_section_findings(
    context: DoctorContext, missing: list[str], blocks: Mapping[str, MarkedRegion]
) -> list[HealthFinding]:
    """Return one finding for the sections that an update would add, then one for each that the user must add."""
    # An update writes a heading only together with a block that goes under it.
    written_by_update = set()
    for name, titles in layout.PLACES.items():
        if titles and name not in blocks:
            written_by_update.add(titles[0])
    findings = []
    added = [section for section in missing if section in written_by_update]
    if added:
        message = f"BRAIN.md lacks {plural(len(added), 'section')}: {listing(added, len(added))}."
        findings.append(HealthFinding("advice", message, "An update adds what is missing.", context.command("update")))
    for section in missing:
        if section not in written_by_update:
            fix = f"Add `## {section}` to {context.workspace.brain}."
            findings.append(HealthFinding("advice", f"BRAIN.md has no {section} section.", fix))
    return findings


def _unfilled_prompt_lines(text: str, blocks: Mapping[str, MarkedRegion]) -> list[int]:
    """Return the numbers of the user's lines that still hold a [prompt].

    Tables are left out, since a row of prompts there shows the form of the next entry.
    """
    our_lines: set[int] = set()
    for block in blocks.values():
        our_lines.update(range(block.start, block.end))
    numbers = []
    for opening, token in pairwise(block_tokens(text)):
        if opening.type not in ("paragraph_open", "heading_open") or not opening.map:
            continue
        line = opening.map[0]
        words = _CHECKBOX.sub("", plain_text(token.content))
        if without_prompts(words) != words and line not in our_lines:
            numbers.append(line + 1)
    return numbers


def check_freshness(context: DoctorContext) -> CheckResult:
    """Check that BRAIN.md was updated lately."""
    _sound_blocks(context, context.brain_text)
    today = context.run.as_of.date()

    def needs_update(level: Level, message: str) -> list[HealthFinding]:
        return [HealthFinding(level, message, "Update it.", context.command("update"))]

    if _was_written_in_part(context):
        return CheckResult("", needs_update("problem", "BRAIN.md was written while a repository could not be read."))
    possible_days = read_date(digest_of_profile(context.brain_text).updated, today)
    if len(possible_days) != 1:
        return CheckResult("", needs_update("advice", "BRAIN.md does not say when it was last updated."))
    day = possible_days.pop()
    age = (today - day).days
    if age < 0:
        return CheckResult("", needs_update("advice", f"BRAIN.md is dated {day}, which is after {today}."))
    if age == 0:
        return CheckResult("updated today")
    summary = f"updated {plural(age, 'day')} ago"
    if age <= AGEING_DAYS:
        return CheckResult(summary)
    level: Level = "problem" if age > STALE_DAYS else "advice"
    return CheckResult(summary, needs_update(level, f"BRAIN.md stops at {day}."))


def _was_written_in_part(context: DoctorContext) -> bool:
    """Return whether BRAIN.md names a repository as not checked, though all can be read now."""
    header = Outline(context.brain_text).in_block("updated")
    if not any(entry.text.startswith("Not checked") for entry in header):
        return False
    if context.activity.unread:
        raise NotCheckedError(f"{listing(context.activity.unread)} cannot be read")
    return not context.activity.unchecked


def check_assistants(context: DoctorContext) -> CheckResult:
    """Check that an assistant is installed, and that the files of each match BRAIN.md and the library."""
    with not_checked_on_error("state.json cannot be used"):
        installs = context.installs()
    if not installs:
        fix = f"Install yours, one of {', '.join(load_platforms())}. For example:"
        finding = HealthFinding("advice", "No assistant has your profile.", fix, context.command("install", "claude"))
        return CheckResult("", [finding])
    _sound_blocks(context, context.brain_text)
    try:
        # Given as additions, the installs have each obstacle explained, as at their first install.
        delivery, profiles = deliver(context.run, digest_of_profile(context.brain_text), installs, dry_run=True)
    except InputError as error:
        raise NotCheckedError(error.message.rstrip(".")) from error

    without_profile = {install.platform for install in installs if install not in profiles}
    findings = []
    for notice in delivery.warnings:
        if notice.code != "no_action_needed":
            findings.append(HealthFinding.of(notice, "problem" if notice.source in without_profile else "advice"))
    if delivery.files:
        message = f"Missing or out of date: {listing(change.path for change in delivery.files)}."
        fix = "An update rewrites our text in them."
        findings.append(HealthFinding("problem", message, fix, context.command("update")))
    return CheckResult(", ".join(platform_names(installs)), findings)
