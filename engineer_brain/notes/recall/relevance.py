"""Tells whether a question is about anything in the index. Even an unrelated one has a nearest text."""

from collections.abc import Iterable

from engineer_brain.notes.everyday_words import is_everyday, is_plain_english
from engineer_brain.search.analysis import terms
from engineer_brain.search.finder import Finder
from engineer_brain.search.query import SearchQuery, Word

# How near in meaning a text must be to the question, by how many of its telling words the text holds.
_SIMILARITY_WITH_NONE = 0.35
_SIMILARITY_WITH_SOME = 0.3
_SIMILARITY_WITH_HALF = 0.2


def is_related(query: SearchQuery, finder: Finder, note_titles: Iterable[str]) -> bool:
    """Return whether the finder's hits are worth showing. It must have been asked for them, with these titles."""
    if not query.words or query.phrases:
        return True
    telling = [word for word in query.words if not is_plain_english(word.written)] or list(query.words)
    known = [word for word in telling if word.term in finder.weights.held]
    guessed = [word for word in telling if word.written in finder.weights.guesses]
    is_understood = len(known) + len(guessed) == len(telling)
    if not finder.similarities:
        unknown = [word for word in telling if word not in known]  # unless all is understood, a guess is no evidence
        return is_understood or _is_more_than_chance(query, known, unknown, note_titles)
    if (is_understood and (guessed or len(telling) == 1)) or any(_is_a_name(word, query) for word in known):
        return True
    typed = {word.term for word in telling}
    for id, similarity in finder.similarities.items():
        share = len(typed & finder.held_terms.get(id, set())) / len(typed)
        if share > 0.5 or similarity >= _least_similarity(share):
            return True
    return False


def _is_more_than_chance(query: SearchQuery, known: list[Word], unknown: list[Word], titles: Iterable[str]) -> bool:
    """Return whether the known words tie the question to the index. One word may not, beside a foreign topic."""
    if len(known) != 1:
        return bool(known)
    (shared,) = known
    foreign = [word for word in unknown if not is_everyday(word.written.lower().removesuffix("s"))]
    has_foreign_topic = len(foreign) > 1 or any(_is_a_name(word, query) for word in foreign)
    return not has_foreign_topic or _is_a_name(shared, query) or any(shared.term in terms(title) for title in titles)


def _least_similarity(share_of_words: float) -> float:
    if share_of_words >= 0.5:
        return _SIMILARITY_WITH_HALF
    return _SIMILARITY_WITH_SOME if share_of_words else _SIMILARITY_WITH_NONE


def _is_a_name(word: Word, query: SearchQuery) -> bool:
    """Return whether a word is written as a name or a code. The model makes little of those."""
    written = word.written[1:] if query.text.startswith(word.written) else word.written
    return written != written.lower() or not (written.isalpha() or written.isdigit())
