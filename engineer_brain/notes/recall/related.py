"""The documents that belong with a note: those linked with it, and those that name its person or project."""

from collections.abc import Iterator
from typing import NamedTuple

from engineer_brain.notes.mentions import naming_sentences
from engineer_brain.notes.recall.documents import LINK, NAME, WRITINGS
from engineer_brain.search.analysis import terms
from engineer_brain.search.document import Document
from engineer_brain.search.index import SearchIndex

_MOST_LINKED = 10
_MOST_NAMING = 30


class Naming(NamedTuple):
    """A sentence that names a person or a project."""

    id: int
    document: Document
    line: int
    """Counted from 0, in the document's text."""
    text: str


def linked_documents(index: SearchIndex, id: int, document: Document) -> set[int]:
    """Return the notes that this one links to, that link to it, or that name it. An ambiguous link leads nowhere."""
    linked: set[int] = set()
    for label in document.labels:
        if label.startswith(LINK) and len(linked) < _MOST_LINKED:
            targets = index.labelled([NAME + label.removeprefix(LINK)], 2)
            linked.update(targets if len(targets) == 1 else ())
    for label in document.labels:
        if label.startswith(NAME) and index.labelled([label], 2) == [id]:
            linked.update(index.labelled([LINK + label.removeprefix(NAME)], _MOST_LINKED))
    linked.update(naming.id for naming in namings(index, id, document))
    return linked - {id}


def card_phrases(document: Document) -> list[str]:
    """Return the names of a person or a project as indexed terms. Other documents have none."""
    phrases = [" ".join(terms(name)).removeprefix("the ") for name in document.details.get("card names", ())]
    return [phrase for phrase in phrases if phrase]


def namings(index: SearchIndex, id: int, card: Document) -> Iterator[Naming]:
    """Yield the sentences that name a person or a project, from the latest documents that hold any of its names."""
    phrases = card_phrases(card)
    if not phrases:
        return
    table = {name: ["card"] for name in card.details["card"]}
    for other_id in index.latest_holding(WRITINGS, phrases, _MOST_NAMING):
        other = index.document(other_id)
        if other_id != id and other.details.get("status", "active") == "active":
            for line, sentence in naming_sentences(other.text, table, "card"):
                yield Naming(other_id, other, line, sentence)
