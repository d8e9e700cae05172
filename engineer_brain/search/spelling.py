"""The known words that an unknown one may have meant."""

from collections.abc import Sequence

_ONE_SLIP, _TWO_SLIPS = 4, 8  # letters
_SHORT = 5


def may_be_misspelt(word: str) -> bool:
    """A number or a hash that differs by one character is another thing."""
    return len(word) >= _ONE_SLIP and word.isalpha()


def slips_allowed(word: str) -> int:
    return 0 if not may_be_misspelt(word) else 1 if len(word) < _TWO_SLIPS else 2


def near_words(word: str, known: Sequence[str]) -> list[tuple[str, int]]:
    """With the slips between each and `word`, the nearest first. Swapping two letters is one slip."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extract(word, known, scorer=OSA.distance, score_cutoff=slips_allowed(word), limit=None)
    # A short word with another first letter is seldom a slip: "lock" is not "mock".
    return [(near, int(slips)) for near, slips, _ in found if len(word) > _SHORT or near[0] in word[:2]]
