"""Puts the user's own action items in the inbox, where they wait to be confirmed."""

from contextlib import suppress

from engineer_brain.core.errors import InputError, Notice
from engineer_brain.core.text.wording import excerpt, plural
from engineer_brain.notes.inbox import INBOX
from engineer_brain.notes.inbox.capture import LONGEST_LINE
from engineer_brain.notes.inbox.edits import with_line
from engineer_brain.notes.inbox.journal import read_inbox
from engineer_brain.notes.inbox.lines import CapturedLine
from engineer_brain.notes.meetings.actions import ActionItem, action_item_id
from engineer_brain.notes.meetings.note import link_to
from engineer_brain.notes.meetings.people import KnownNames, Roster, attendee_names
from engineer_brain.notes.meetings.transcript import Transcript
from engineer_brain.notes.note import Note
from engineer_brain.notes.store import NoteStore
from engineer_brain.operations.run import Run
from engineer_brain.sources.git.config import read_config
from engineer_brain.sources.git.identity import Person, configured_people
from engineer_brain.sources.git.runner import Git, GitError


def roster_of(run: Run, transcript: Transcript, known: KnownNames) -> Roster:
    """Return the names that an owner may stand for. The user's come from `--author`, or from git and the settings."""
    people = [Person.parse(author) for author in run.authors or run.settings.authors]
    if not run.authors:
        with suppress(GitError, InputError):
            people += configured_people([read_config(Git(run.workspace.root, run.settings.git_timeout))])
    own: list[str] = []
    for person in people:
        own += filter(None, person)
        if note := known.attendee(person.name).note:
            own += [note.title, *note.aliases]
    return Roster(own, attendee_names(transcript), [note.title for note in known.people])


def add_plans(run: Run, meeting: Note, items: list[ActionItem], roster: Roster, warnings: list[Notice]) -> list[str]:
    """Add the user's open items that the inbox lacks, and return their words. Takes the workspace's lock.

    The lines have no date, so that once confirmed they stay in the standup until they are ticked.
    A private meeting adds none, since assistants read the inbox and standups are posted.
    """
    own = _own_items(items, roster, warnings)
    if own and meeting.private:
        message = f"The meeting is private, so your {plural(len(own), 'action item')} stayed out of the inbox."
        warnings.append(Notice("ingest", message, "To have one in your standup, add it with `capture --kind plan`."))
        return []
    store = NoteStore(run.workspace)
    with run.workspace.lock():
        lines = read_inbox(run.workspace)
        open_texts = {line.text for line in lines if not line.ticked}
        taken_ids = {action_item_id(line) for line in lines}
        plans = {text: item for text, item in own.items() if text not in open_texts and item.id not in taken_ids}

        def add_lines(inbox: str) -> str:
            for text, item in plans.items():
                origin = f"  From {link_to(meeting)} ^{item.id}"
                inbox = with_line(inbox, CapturedLine("plan", text, unconfirmed=True, more=(origin,)), INBOX)
            return inbox

        if plans and store.read(INBOX) is None:
            store.create(INBOX, add_lines(run.templates.render("notes/inbox.md.j2")), "took action items")
        elif plans:
            store.edit(INBOX, add_lines, "took action items")
    return list(plans)


def _own_items(items: list[ActionItem], roster: Roster, warnings: list[Notice]) -> dict[str, ActionItem]:
    """Return the user's open items, by their words as a plan."""
    own: dict[str, ActionItem] = {}
    for item in items:
        answers = [] if item.done else [roster.is_user(owner) for owner in item.owners]
        if True in answers:
            own.setdefault(excerpt(item.text, LONGEST_LINE), item)
        elif None in answers:
            message = f'The owner of "{excerpt(item.text, 60)}" is ambiguous: "{item.owner}" may or may not be you.'
            warnings.append(Notice("ingest", message, "If it is yours, add it with `capture --kind plan`."))
    return own
