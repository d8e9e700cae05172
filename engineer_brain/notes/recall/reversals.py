"""Finds the later decision that reverses one, whether or not the question matched it."""

from datetime import date

from engineer_brain.notes.recall.documents import ABOUT
from engineer_brain.notes.subjects import Decision, later_decisions
from engineer_brain.search.document import Document
from engineer_brain.search.index import SearchIndex
from engineer_brain.search.period import day_moment

_MOST_RIVALS = 4
"""How many decisions are compared with one: those that share most of its words."""


def reversal_of(index: SearchIndex, document: Document, today: date) -> int | None:
    """Return the id of the latest decision up to `today` that seems to reverse this one, among those of its origin."""
    older = _decision("", document)
    if not older:
        return None
    labels = [label for label in document.labels if label.startswith(ABOUT)]
    latest = []
    for id in index.labelled(labels, _MOST_RIVALS, created=(day_moment(older.day), day_moment(today))):
        rival = index.document(id)
        newer = _decision(str(id), rival)
        if newer and not rival.has_expired(today) and later_decisions([older, newer]).get(older.key):
            latest.append((newer.day, id))
    return max(latest)[1] if latest else None


def _decision(key: str, document: Document) -> Decision | None:
    if "decision" not in document.details:
        return None
    text, day = document.details["decision"]
    return Decision(key, text, date.fromisoformat(day))
