"""What is wrong with the notes, line by line. The time is linear in their number."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime

from engineer_brain.core.clock import local_day
from engineer_brain.core.settings.schema import Settings
from engineer_brain.core.text.personal_numbers import find_personal_numbers
from engineer_brain.core.text.secret_scan import find_secrets
from engineer_brain.core.text.wording import shorten
from engineer_brain.notes.folder import FolderListing, Notebook, NoteSource
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.inbox.journal import is_still_shown, undated_notice
from engineer_brain.notes.inbox.lines import read_lines
from engineer_brain.notes.links import name_key
from engineer_brain.notes.lint.finding import LintFinding, field_line, make_finding
from engineer_brain.notes.lint.links import LinkChecker
from engineer_brain.notes.note import Note, NoteProblem

_WORD = re.compile(r"[\u2e80-\u9fff\uac00-\ud7af]{1,2}|[^\W\u2e80-\u9fff\uac00-\ud7af]+")
_FEWEST_WORDS = 3


def lint_sources(
    sources: list[NoteSource], files: FolderListing, settings: Settings, now: datetime
) -> list[LintFinding]:
    """Return all findings, problems first. Nothing else is said of a line with a secret, since that might quote it."""
    notes = [source for source in sources if source.note.path != INBOX]
    link_checker = LinkChecker(Notebook([source.note for source in notes], listing=files))
    findings = list(_duplicate_ids(notes))
    secrets: list[LintFinding] = []
    for source in sources:
        note = source.note
        secrets += secret_findings(source)
        for problem in note.problems:
            findings.append(_front_matter_finding(note, problem))
        if note.path == INBOX:
            findings += _inbox_findings(source, settings, now)
        elif note.status != "retired":
            findings += link_checker.check(source)
            if not files.is_in_logseq(note.path):  # which makes an empty page for each day
                findings += _too_short(note)
            findings += _undated_facts(note)
            findings += _staleness(source, settings, now.date())
    secret_lines = {(secret.path, secret.line) for secret in secrets}
    shown = [finding for finding in dict.fromkeys(findings) if (finding.path, finding.line) not in secret_lines]
    return sorted(secrets + shown, key=lambda finding: (finding.level != "problem", finding.path, finding.line))


def secret_findings(source: NoteSource) -> Iterator[LintFinding]:
    """Yield a finding for each credential, card number and identity number. None quotes it."""
    fix = "Take it out, or say where it is kept. If it is real and others have seen it, replace it."
    for secret in find_secrets(source.text):
        yield make_finding(source.note.path, secret.line, "secret", f"This looks like {secret.kind}.", fix)
    fix = "Take it out, or say where it is kept: assistants can read your notes."
    for number in find_personal_numbers(source.text):
        yield make_finding(source.note.path, number.line, "personal_number", f"This looks like {number.kind}.", fix)


def _front_matter_finding(note: Note, problem: NoteProblem) -> LintFinding:
    message = problem.message[:1].upper() + problem.message[1:]
    return make_finding(note.path, problem.line, "front_matter", message, problem.fix)


def _duplicate_ids(sources: list[NoteSource]) -> Iterator[LintFinding]:
    """Yield a finding for each written `id` that another note has. File names may repeat, as READMEs do."""
    by_id: dict[str, list[NoteSource]] = defaultdict(list)
    for source in sources:
        if source.note.status != "retired":
            by_id[name_key(source.note.id)].append(source)
    for group in by_id.values():
        if len(group) == 1:
            continue
        first, *others = sorted(group, key=lambda source: field_line(source, "id") is not None)
        for source in others:
            if line := field_line(source, "id"):
                message = f"The id '{shorten(source.note.id, 60)}' is also that of {first.note.path}."
                yield make_finding(source.note.path, line, "duplicate_id", message, "Give one of them another id.")


def _too_short(note: Note) -> Iterator[LintFinding]:
    if len(note.body) > 1000:
        return
    words = _WORD.findall(re.sub(r"(?m)^#+ .*", "", note.body))
    if len(words) < _FEWEST_WORDS and not note.links and note.status == "active":
        message = "This note says next to nothing." if words else "This note has no text."
        yield make_finding(note.path, note.body_line, "thin", message, "Add a sentence, or retire it with `forget`.")


def _undated_facts(note: Note) -> Iterator[LintFinding]:
    for fact in note.facts:
        if fact.unclear_date:
            message = f"'{shorten(fact.unclear_date, 40)}' is not one clear date, so this fact counts as undated."
            yield make_finding(note.path, fact.line, "undated", message, "Write it as 2026-03-11.")


def _staleness(source: NoteSource, settings: Settings, today: date) -> Iterator[LintFinding]:
    """Yield a finding for an old draft, project or person. Other notes are records of their day, and do not age."""
    note = source.note
    if note.status == "draft":
        last = _last_change(source)
        if (today - last).days >= settings.thresholds.recent_days:
            line = field_line(source, "status") or 1
            message = f"This draft has waited since {last}."
            yield make_finding(note.path, line, "stale", message, "Decide on it: `review list`.")
    elif note.status == "active" and note.kind in ("project", "person"):
        last = _last_change(source)
        if (today - last).days >= settings.thresholds.dormant_days:
            line = field_line(source, "updated") or field_line(source, "created") or 1
            fix = f"If it still holds, set `updated: {today}`. If not, retire it with `forget`."
            yield make_finding(note.path, line, "stale", f"This {note.kind} note was last updated on {last}.", fix)


def _last_change(source: NoteSource) -> date:
    """Return the latest date in the note's front matter and facts or, failing that, the day of its last save."""
    note = source.note
    days = [note.updated, note.created, *(fact.date for fact in note.facts)]
    return max(filter(None, days), default=local_day(source.modified))


def _inbox_findings(source: NoteSource, settings: Settings, now: datetime) -> Iterator[LintFinding]:
    for number, line in enumerate(read_lines(source.text), 1):
        if notice := undated_notice(line):
            missing = "clear date" if line.unclear_date else "date"
            yield make_finding(INBOX, line.number, "undated", f"This '{line.kind}' line has no {missing}.", notice.fix)
        elif line.day and line.is_open(now):
            is_old = (now.date() - line.day).days >= settings.thresholds.recent_days
            if is_old or not is_still_shown(line, now, settings):
                message = f"This {line.kind} has been open since {line.day}."
                fix = f"If it is over, run `engineer-brain notes inbox --tick {number}`; if not, date it anew."
                yield make_finding(INBOX, line.number, "stale", message, fix)
