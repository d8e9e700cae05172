"""Writes a property that was corrected in Notion into its note's front matter."""

from datetime import date

from engineer_brain.core.errors import InputError
from engineer_brain.core.text.escaping import markdown, one_line
from engineer_brain.notes.editing import set_field, set_fields
from engineer_brain.notes.note import parse_note
from engineer_brain.notion.item import Item
from engineer_brain.notion.privacy import fields_of

LONGEST_CORRECTION = 500


def corrected(text: str, item: Item, key: str, value: str) -> str:
    """Return the note's text with a new title, date, or list of aliases or tags. Its other lines stay as they are."""
    value = one_line(value)
    if len(value) > LONGEST_CORRECTION:
        raise InputError(f"It has over {LONGEST_CORRECTION} characters.", "Shorten it in Notion.")
    note = parse_note(item.path, text)
    if key == "title":
        if not value:
            raise InputError("A note needs a title.", "Give the row a name in Notion.")
        heading = f"# {note.title}\n"
        if note.body.lstrip("\n").startswith(heading):
            text = note.front_matter + note.body.replace(heading, f"# {markdown(value)}\n", 1)
        return set_field(text, "title", value)
    if key == "date":
        field = "created" if "created" in fields_of(note) and "date" not in fields_of(note) else "date"
        return set_field(text, field, date.fromisoformat(value) if value else None)
    words = [word.strip() for word in value.split(",") if word.strip()]
    if key == "aliases":
        return set_fields(text, {"alias": None, "aliases": words or None})
    return set_field(text, key, words or None)
