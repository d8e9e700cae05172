"""Relates a note's row to the rows of the people and projects that the note is about."""

from collections import defaultdict

from engineer_brain.notes.briefs import subjects_of
from engineer_brain.notes.folder import Notebook
from engineer_brain.notes.link_resolver import LinkResolver
from engineer_brain.notes.meetings.people import KnownNames
from engineer_brain.notion.item import Item
from engineer_brain.notion.schema import DatabaseName, Property, Values
from engineer_brain.notion.values import relation_text

_MOST_RELATED = 25  # Notion reads back no more, so a longer list would always seem changed


class Relations:
    """It knows only the rows that were published before, so people and projects go first."""

    def __init__(self, notebook: Notebook) -> None:
        self._notes = {note.path: note for note in notebook.notes}
        self._known = KnownNames(notebook.notes)
        self._resolver = LinkResolver(notebook)
        self._pages: dict[DatabaseName, dict[str, str]] = defaultdict(dict)

    def add_row(self, database: DatabaseName, item: Item, page: str) -> None:
        self._pages[database][item.path] = page

    def values(self, item: Item, properties: list[Property]) -> Values:
        """Return the item's value for each of the properties that is a relation."""
        targets = {prop.key: self._pages[prop.related] for prop in properties if prop.related}
        if not targets:
            return {}
        subjects = subjects_of(self._notes[item.path], self._known, self._resolver)
        paths = dict.fromkeys(subject.path for subject in subjects)
        values = {}
        for key, pages in targets.items():
            related = [pages[path] for path in paths if path in pages]
            values[key] = relation_text(related[:_MOST_RELATED])
        return values
