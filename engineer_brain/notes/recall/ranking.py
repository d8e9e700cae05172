"""Puts the hits in the order in which they are shown: what holds today comes before what no longer does."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

from engineer_brain.notes.proposals.waiting import WaitingChange
from engineer_brain.notes.recall.documents import COMMITS, WRITINGS
from engineer_brain.notes.recall.related import linked_documents
from engineer_brain.notes.recall.reversals import reversal_of
from engineer_brain.notes.recall.sources.proposals import changed_note
from engineer_brain.search.document import Document
from engineer_brain.search.finder import Finder, SearchHit
from engineer_brain.search.index import SearchIndex

_FIRST_COMMIT_WEIGHT = 0.9
_FURTHER_COMMIT_DECAY = 0.9
_GOOD_NOTE_SHARE = 0.6  # of the best score
_LINK_SHARE = 0.5  # of the score of the note that leads to it
_MOST_FOLLOWED = 5
"""Of how many of the best results the links are followed."""


@dataclass(frozen=True)
class Ranked:
    """A document that will be shown."""

    id: int
    document: Document
    score: float
    via: Document | None = None
    """The result whose link led here, if the question did not."""
    reversed_by: Document | None = None
    is_expired: bool = False


def blend_hits(hits: list[SearchHit], limit: int) -> list[SearchHit]:
    """Return the best notes and commits as one ranking.

    Commits are many and short. Each counts for less than the one before, and good notes keep half the places.
    """
    notes = [hit for hit in hits if hit.collection != COMMITS]
    good_notes = sum(hit.score >= _GOOD_NOTE_SHARE * hits[0].score for hit in notes)
    commits = [hit for hit in hits if hit.collection == COMMITS]
    places_for_commits = limit - min(good_notes, limit // 2)
    blended = list(notes)
    for place, hit in enumerate(commits[:places_for_commits]):
        blended.append(hit._replace(score=hit.score * _FIRST_COMMIT_WEIGHT * _FURTHER_COMMIT_DECAY**place))
    return sorted(blended, key=lambda hit: -hit.score)


def rank(index: SearchIndex, finder: Finder, hits: list[SearchHit], limit: int, hops: int, today: date) -> list[Ranked]:
    """Return the first `limit` results, with the notes that are within so many `hops` of the best."""
    ranked = _documents(index, hits, limit)
    leading = ranked[:_MOST_FOLLOWED]
    for _ in range(hops):
        leading = _neighbours(index, finder, leading, {each.id for each in ranked})
        ranked += leading
        leading = leading[:_MOST_FOLLOWED]
    ranked.sort(key=lambda each: -each.score)
    ranked = _newer_decisions_first(index, finder, ranked[:limit], today)[:limit]
    return _expired_last(ranked, today)


def corrections_first(ranked: list[Ranked], waiting: Mapping[str, list[WaitingChange]]) -> list[Ranked]:
    """Return the results with each draft after the one that is proposed in its place. Neither has been reviewed."""
    by_file = {each.document.details.get("file"): each for each in ranked if not each.is_expired}
    placed: dict[int, Ranked] = {}

    def place(each: Ranked) -> None:
        details = each.document.details
        changes = waiting.get(details.get("file", ""), []) if details.get("status") == "draft" else []
        for change in changes:
            if newer := by_file.pop(change.successor, None):
                place(replace(newer, score=max(newer.score, each.score)))
        placed.setdefault(each.id, each)

    for each in ranked:
        place(each)
    return list(placed.values())


def _documents(index: SearchIndex, hits: list[SearchHit], limit: int) -> list[Ranked]:
    """Return the documents of the first hits. A waiting change stands for the note that it would change."""
    found: dict[int, Ranked] = {}
    for hit in hits:
        id = hit.id
        document = index.document(id)
        if "proposal" in document.details and (note_id := changed_note(index, document.details["file"])):
            id = note_id
            document = index.document(id)
        found.setdefault(id, Ranked(id, document, hit.score))
        if len(found) == limit:
            break
    return list(found.values())


def _neighbours(index: SearchIndex, finder: Finder, leading: list[Ranked], known: set[int]) -> list[Ranked]:
    """Return the notes that are linked with any of `leading`, pass the question's filters, and are not yet known."""
    found: dict[int, Ranked] = {}
    for each in leading:
        for id in finder.allowed(WRITINGS, linked_documents(index, each.id, each.document) - known):
            document = index.document(id)
            found.setdefault(id, Ranked(id, document, each.score * _LINK_SHARE * document.weight, via=each.document))
    return list(found.values())


def _newer_decisions_first(index: SearchIndex, finder: Finder, ranked: list[Ranked], today: date) -> list[Ranked]:
    """Return the results with each reversed decision marked, and after the decision that reverses it."""
    placed: dict[int, Ranked] = {}

    def place(each: Ranked) -> None:
        if each.id in placed:
            return
        if newer_id := reversal_of(index, each.document, today):
            newer = index.document(newer_id)
            if finder.allowed(WRITINGS, {newer_id}):
                place(Ranked(newer_id, newer, each.score))
            each = replace(each, reversed_by=newer)
        placed[each.id] = each

    for each in ranked:
        place(each)
    return list(placed.values())


def _expired_last(ranked: list[Ranked], today: date) -> list[Ranked]:
    current = []
    expired = []
    for each in ranked:
        if each.document.has_expired(today):
            expired.append(each)
        else:
            current.append(each)
    lowest = current[-1].score if current else 1
    return current + [replace(each, score=min(each.score, lowest), is_expired=True) for each in expired]
