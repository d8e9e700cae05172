"""The document that is searched, and the terms that are indexed for it."""

from dataclasses import dataclass, field
from datetime import date
from itertools import chain
from typing import Any, NamedTuple

from engineer_brain.search.analysis import name_parts, word_terms, written_words
from engineer_brain.search.period import day_moment


@dataclass(frozen=True)
class Document:
    title: str
    text: str
    kind: str
    names: str = ""
    """Words that count as the title's do, such as aliases."""
    hints: str = ""
    """Words that find it but are not shown, such as paths."""
    moment: int = 0
    """Its time, in seconds since the epoch. Of equal matches, the latest comes first."""
    created: int = 0
    """Its first moment, if it has changed since. A search of a period finds it by either."""
    expires: int = 0
    """The `day_moment` of the last day on which it holds, or 0. After that its score is halved."""
    labels: list[str] = field(default_factory=list)
    """Exact keys by which `SearchIndex.labelled` finds it. No query does."""
    weight: float = 1
    """What its score is multiplied by."""
    details: dict[str, Any] = field(default_factory=dict)
    """Anything that the caller wants back with a hit. It is stored as JSON."""

    def has_expired(self, today: date) -> bool:
        return 0 < self.expires < day_moment(today)


class DocumentTerms(NamedTuple):
    """A document's terms, with a space between each two."""

    title: str
    body: str
    hints: str

    @property
    def length(self) -> int:
        """The number of terms in the title and the body."""
        return sum(part.count(" ") + 1 for part in (self.title, self.body) if part)


def analyse(document: Document) -> tuple[DocumentTerms, set[str]]:
    """Return a document's terms, and its distinct words as written.

    The words inside a name such as `retryPolicy` count as hints.
    """
    title = written_words(f"{document.title} {document.names}")
    body = written_words(document.text)
    hints = written_words(document.hints)
    words = dict.fromkeys(chain(title, body, hints))
    parts: list[str] = []
    for word in words:
        if not word.islower():
            parts += name_parts(word)
    fields = DocumentTerms(_joined_terms(title), _joined_terms(body), _joined_terms([*dict.fromkeys(hints), *parts]))
    return fields, {*words, *parts}


def _joined_terms(words: list[str]) -> str:
    return " ".join(chain.from_iterable(map(word_terms, words)))
