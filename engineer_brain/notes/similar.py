"""Finds what a new statement repeats or reverses: another note, or a paragraph of the note that it is added to."""

import re
from dataclasses import dataclass
from datetime import date
from shlex import quote

from engineer_brain.core.text.escaping import replace_surrogates
from engineer_brain.notes.naming import same_entity
from engineer_brain.notes.note import PLAIN, Note
from engineer_brain.notes.request import DEFAULT_KIND
from engineer_brain.notes.subjects import Decision, Relation, key_words, later_decisions, relation, statement_of

_STATEMENT_KINDS = (PLAIN, DEFAULT_KIND, "decision", "preference", "question")
"""The kinds that say one thing. A person's or a meeting's note is not replaced for its first sentence."""
_MOST_COMPARED = 200
_MOST_OFFERED = 3


@dataclass(frozen=True)
class SimilarNote:
    """An earlier note that a new one seems to repeat or reverse."""

    relation: Relation
    path: str
    title: str
    command: str
    """What the user runs to merge the new note into this one, or to let it supersede this one."""


def similar_notes(notes: list[Note], new: Note) -> list[SimilarNote]:
    """Return the live notes that `new` seems to repeat or reverse, the closest first. It merges into one at most."""
    if new.kind not in _STATEMENT_KINDS:
        return []
    statement = statement_of(new.title, new.body)
    found = []
    for note in _sharing_most_words([note for note in notes if _is_comparable(note, new)], statement):
        if how := relation(statement, statement_of(note.title, note.body)):
            found.append(SimilarNote(how, replace_surrogates(note.path), note.title, _command(how, note, new)))
    reversals = [similar for similar in found if similar.relation == "reversal"]
    return reversals[:_MOST_OFFERED] or found[:1]


def later_decision(notes: list[Note], note: Note) -> Note | None:
    """Return the latest live decision that seems to reverse this one."""
    dated = {each.path: each for each in notes if each.kind == "decision" and each.is_live and each.created}
    if note.path not in dated:
        return None
    decisions = []
    for each in _sharing_most_words(list(dated.values()), statement_of(note.title, note.body)):
        decisions.append(Decision(each.path, statement_of(each.title, each.body), each.created or date.min))
    return dated.get(later_decisions(decisions).get(note.path, ""))


def reversed_paragraph(note: Note, text: str) -> str | None:
    """Return the one paragraph of the note that `text` reverses. It is a single sentence, so it says nothing else."""
    newer = statement_of("", text)
    found = []
    for paragraph in re.split(r"\n\s*\n", note.body.strip())[:_MOST_COMPARED]:
        if paragraph == statement_of("", paragraph) and relation(newer, paragraph) == "reversal":
            found.append(paragraph)
    if len(found) == 1 and note.body.count(found[0]) == 1:
        return found[0]
    return None


def _is_comparable(note: Note, new: Note) -> bool:
    if not note.is_live or note.kind not in _STATEMENT_KINDS:
        return False
    if note.private != new.private:
        return False
    if note.entity and new.entity and not same_entity(note.entity, new.entity):
        return False
    if note.created and new.created and note.created > new.created:
        return False
    return (note.kind == "question") == (new.kind == "question")


def _sharing_most_words(notes: list[Note], statement: str) -> list[Note]:
    """Return the notes that are worth comparing, by a count that is quick for thousands."""
    starts = [word[:4] for word in key_words(statement)]
    shared = {}
    for note in notes:
        opening = f"{note.title} {note.body[:500]}".casefold()
        shared[note.path] = sum(start in opening for start in starts)
    ranked = sorted(notes, key=lambda note: (-shared[note.path], note.status == "draft"))
    return ranked[:_MOST_COMPARED]


def _command(how: Relation, old: Note, new: Note) -> str:
    old_name = quote(replace_surrogates(f"notes/{old.path}"))
    new_name = quote(f"notes/{new.path}")
    if how == "paraphrase":
        return f"engineer-brain forget {new_name} --merge-into {old_name}"
    return f"engineer-brain forget {old_name} --superseded-by {new_name}"
