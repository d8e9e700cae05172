"""The words of a change's title that say what it is about."""

from functools import lru_cache
from itertools import pairwise

from engineer_brain.insight.changes.change import Change
from engineer_brain.search.analysis import STOP_WORDS, name_parts, terms, written_words

_EVERYDAY_WORDS = """
    add after all allow also avoid before better bug change check clean cleanup code correct doc documentation drop
    enable ensure error feature fix handle implement improve initial instead introduce issue just make method minor
    missing more move new no non not now only option refactor refs remove rename replace set simplify some support test
    tidy tweak unused up update use using via without
"""
_EVERYDAY_TERMS = frozenset(terms(" ".join([_EVERYDAY_WORDS, *STOP_WORDS])))


def title_words(change: Change) -> set[str]:
    """Return the stems of the words in a change's scope and title, less everyday ones and its repository's name."""
    return {word for word in _stems(change) if word}


def title_phrases(change: Change) -> set[str]:
    """Return each two of `title_words` that stand side by side, such as "share group"."""
    return {f"{first} {second}" for first, second in pairwise(_stems(change)) if first and second}


def _stems(change: Change) -> tuple[str, ...]:
    return _stems_in(f"{change.scope or ''} {change.title[:200]}", change.repo)


@lru_cache(maxsize=1 << 12)
def _stems_in(text: str, repo: str) -> tuple[str, ...]:
    """Return the stems in their order, with "" for each that says nothing. A name such as `retryPolicy` gives two."""
    stems = []
    for word in written_words(text):
        stems += terms(" ".join(name_parts(word)) or word)
    ignored = _EVERYDAY_TERMS.union(terms(repo))
    return tuple("" if stem in ignored or len(stem) < 2 or stem.isdigit() else stem for stem in stems)
