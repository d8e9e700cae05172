"""Ranks the candidates that a database has found, by BM25, guesses at misspelt words, and nearness in meaning.

FTS5's own BM25 gives no weight to a word that half of the texts hold, which in a small notebook is many a word that
matters, and its scores in two tables cannot be compared.
"""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Protocol, TypeVar

from engineer_brain.search.analysis import folded_pieces, name_parts, stem, terms
from engineer_brain.search.document import DocumentTerms
from engineer_brain.search.query import Phrase, SearchQuery, Word

K1 = 1.2
B = 0.75
TITLE_WEIGHT = 2
_GUESS_WEIGHT = 0.5
"""The weight of a word that the user may have meant, against one that they typed."""
_PAIR_WEIGHT = 0.25
"""What two words gain by standing together, as they do in the query, against the commoner one alone."""
_MAX_GUESSES = 3


class Vocabulary(Protocol):
    """What scoring needs to know about all the documents of an index."""

    @property
    def size(self) -> int:
        """The number of documents."""

    def document_frequency(self, phrase: Phrase) -> int:
        """Return the number of documents that hold a phrase."""

    def words(self, shortest: int, longest: int) -> list[str]:
        """Return the known words within these lengths, folded but not stemmed."""

    def completions(self, start: str) -> list[str]:
        """Return the shortest of the known words that begin with `start`."""


@dataclass(frozen=True)
class Weights:
    """What each term of one query is worth in one index."""

    terms: dict[Phrase, float]
    """The weight of each term that some document holds."""
    pairs: dict[Phrase, float]
    """The extra weight of each two terms that are neighbours in the query."""
    guesses: dict[str, list[str]]
    """Each typed word that no document holds, with what is looked for in its place."""
    full_match: float
    """The score of a text of average length that holds each typed word once."""
    held: frozenset[Phrase]
    """The terms of the typed words that some document holds, as they are or in parts."""

    def score(self, fields: DocumentTerms, average_length: float) -> float:
        """Return a document's BM25 score, which is 0 if it holds none of the terms."""
        title = f" {fields.title} "
        rest = f" {fields.body} . {fields.hints} "  # the dot keeps a pair from matching across the two
        damping = K1 * (1 - B + B * fields.length / max(average_length, 1))
        total = 0.0
        for phrase, weight in (*self.terms.items(), *self.pairs.items()):
            spaced = f" {phrase} "
            count = TITLE_WEIGHT * title.count(spaced) + rest.count(spaced)
            if count:
                total += weight * count * (K1 + 1) / (count + damping)
        return total


def weigh_query(query: SearchQuery, vocabulary: Vocabulary) -> Weights:
    """Weigh each word of a query by its rarity. One that no document holds gives way to guesses at what was meant."""
    frequency = cache(vocabulary.document_frequency)

    def idf(phrase: Phrase) -> float:
        """Return the inverse document frequency, which is higher for a rarer phrase."""
        count = min(frequency(phrase), vocabulary.size)
        return math.log(1 + (vocabulary.size - count + 0.5) / (count + 0.5))

    weights: dict[Phrase, float] = {}
    guesses: dict[str, list[str]] = {}
    held = set()
    for word in query.words:
        known_forms = [form for form in _forms(word) if frequency(form)]
        if known_forms:
            weight = min(idf(form) for form in known_forms)
            weights |= dict.fromkeys(known_forms, weight)
            held.add(word.term)
            continue
        if any(word.term in phrase.split() for phrase in query.phrases):
            continue  # a quoted word is meant as it is
        if meant := _best_guesses(word, vocabulary, frequency):
            guesses[word.written] = meant
            stems = [stem(guess) for guess in meant]
            weights = dict.fromkeys(stems, _GUESS_WEIGHT * idf(stems[0])) | weights  # an earlier weight stays
    typed_terms = {word.term for word in query.words}
    full_match = sum(idf(term) for term in typed_terms)
    return Weights(weights, _pair_weights(query, weights), guesses, full_match, frozenset(held))


def _forms(word: Word) -> list[Phrase]:
    """Return a word's term and, for a name such as `retryPolicy`, the phrase of its parts."""
    parts_phrase = " ".join(terms(" ".join(name_parts(word.written))))
    return [form for form in (word.term, parts_phrase) if form]


def _pair_weights(query: SearchQuery, weights: dict[Phrase, float]) -> dict[Phrase, float]:
    pairs = {}
    for first, second in pairwise(query.words):
        weight = _PAIR_WEIGHT * min(weights.get(first.term, 0), weights.get(second.term, 0))
        if weight:
            pairs[f"{first.term} {second.term}"] = weight
    return pairs


def _best_guesses(word: Word, vocabulary: Vocabulary, frequency: Callable[[Phrase], int]) -> list[str]:
    """Return a few words that an unknown one may stand for, the one in most documents first."""
    candidates = dict.fromkeys(_possible_words(word, vocabulary))
    known = [candidate for candidate in candidates if frequency(stem(candidate))]
    known.sort(key=lambda candidate: -frequency(stem(candidate)))
    return known[:_MAX_GUESSES]


def _possible_words(word: Word, vocabulary: Vocabulary) -> list[str]:
    """Return the parts of a name such as `retryPolicy`, the nearest spellings, and the words that this one begins."""
    possible: list[str] = []
    for part in name_parts(word.written):
        if len(part) > 2:
            possible += folded_pieces(part)
    folded = "".join(folded_pieces(word.written))
    if may_be_misspelt(folded):
        edits = edits_allowed(folded)
        near = near_words(folded, vocabulary.words(len(folded) - edits, len(folded) + edits))
        if near:
            _, least_distance = near[0]
            possible += [spelling for spelling, distance in near if distance == least_distance]
        possible += vocabulary.completions(folded)
    return possible


_MIN_LENGTH_FOR_ONE_EDIT = 4
_MIN_LENGTH_FOR_TWO_EDITS = 8
_MAX_SHORT_LENGTH = 5


def may_be_misspelt(word: str) -> bool:
    """Return whether a word may be corrected. A number or a hash that differs by one character is another thing."""
    return len(word) >= _MIN_LENGTH_FOR_ONE_EDIT and word.isalpha()


def edits_allowed(word: str) -> int:
    """Return the greatest edit distance at which another word counts as a correction of this one."""
    if not may_be_misspelt(word):
        return 0
    return 1 if len(word) < _MIN_LENGTH_FOR_TWO_EDITS else 2


def near_words(word: str, known: Sequence[str]) -> list[tuple[str, int]]:
    """Return the known words near to `word`, each with its edit distance, the nearest first.

    Swapping two letters is one edit.
    """
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    matches = process.extract(word, known, scorer=OSA.distance, score_cutoff=edits_allowed(word), limit=None)
    near = []
    for match, distance, _ in matches:
        # A short word with another first letter is seldom a typo: "lock" is not "mock".
        if len(word) > _MAX_SHORT_LENGTH or match[0] in word[:2]:
            near.append((match, int(distance)))
    return near


Key = TypeVar("Key", bound=Hashable)

MIN_SIMILARITY = 0.25
"""The similarity from which a text is a result without sharing a word with the query."""


def fuse(keyword: Mapping[Key, float], similarity: Mapping[Key, float], full_match: float = 0) -> dict[Key, float]:
    """Return the mean of each text's two scores, each as a share of its best, with the best text first.

    Unlike a fusion of ranks, this keeps how far ahead a text is, so the only text that has a rare name stays first.
    Give `similarity` for the keyword matches too: a text that is missing from one side scores nothing there.
    `full_match` is the keyword score of a text that holds every word. While none reaches it, keywords count for less.
    """
    related = [key for key, value in similarity.items() if value >= MIN_SIMILARITY and key not in keyword]
    best_keyword = max([full_match, *keyword.values()]) or 1
    best_similarity = max([MIN_SIMILARITY, *similarity.values()])
    scores = {}
    for key in (*keyword, *related):
        keyword_share = keyword.get(key, 0) / best_keyword
        similarity_share = max(similarity.get(key, 0), 0) / best_similarity
        scores[key] = (keyword_share + similarity_share) / 2
    return dict(sorted(scores.items(), key=lambda item: -item[1]))
