"""Tells whether a question is about anything in the index. Even an unrelated one has a nearest text."""

from engineer_brain.notes.everyday_words import is_plain_english
from engineer_brain.search.finder import Finder
from engineer_brain.search.query import SearchQuery

RELATED_SIMILARITY = 0.35
"""How near in meaning some text must be to a question whose words no text holds most of."""
_SIMILARITY_WITH_A_WORD = 0.3
"""The same, for a text that shares one of its telling words."""


def is_related(query: SearchQuery, finder: Finder) -> bool:
    """Return whether the finder's hits are worth showing. It must have been asked for them."""
    if not query.words or query.phrases:
        return True
    telling = [word for word in query.words if not is_plain_english(word.written)] or list(query.words)
    typed = {word.term for word in telling}
    guessed = [word for word in telling if word.written in finder.weights.guesses]
    known = [word for word in telling if word.term in finder.weights.held]
    if len(guessed) + len(known) == len(telling) and (len(telling) == 1 or not finder.similarities):
        return True
    if not finder.similarities:
        return bool(known)
    for id, held in finder.held_terms.items():
        shared = len(typed & held)
        if 2 * shared > len(typed) or (shared and finder.similarities.get(id, 0) >= _SIMILARITY_WITH_A_WORD):
            return True
    return max(finder.similarities.values()) >= RELATED_SIMILARITY
