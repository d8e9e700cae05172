"""Picks the stretch of a text that best shows why it was found."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from engineer_brain.core.text.escaping import one_line
from engineer_brain.search.analysis import find_words, is_unspaced, name_parts, word_terms
from engineer_brain.search.query import Phrase

WIDTH = 240

_SENTENCE_START = re.compile(r"\n\s*|(?<=[.!?])\s+|(?<=[。！？])")
_LINE_OPENER = re.compile(r"^[ \t]*(?:#{1,6}[ \t]+|>[ \t]*|```.*|[-|: ]{3,}$)", re.MULTILINE)
_MAX_MATCHES_PER_TERM = 2000
_WORD_BREAK_RANGE = 40  # characters within which to look for a space to cut at


class Snippet(NamedTuple):
    text: str
    """The stretch on one line, with an ellipsis where it was cut."""
    lines: range
    """The lines of the whole text that it shows, counted from 0."""
    cited: int
    """The line of its first match."""


class _TermMatch(NamedTuple):
    start: int
    end: int
    term: Phrase


def snippet(text: str, weights: Mapping[Phrase, float], width: int = WIDTH, *, fallback: int = 0) -> Snippet:
    """Return about `width` characters of a text, around the heaviest terms that stand together.

    If the text has none of the terms, the snippet is taken at the offset `fallback`.
    """
    text = text.rstrip()
    run = _heaviest_run(_find_matches(text, weights), weights, width * 2 // 3)
    run_start, run_end = run or (fallback, fallback)
    start = 0
    if len(text.lstrip()) > width:
        start = _snippet_start(text, run_start, max(0, run_end - width))
    while text[start : start + 1].isspace():
        start += 1
    end = _snippet_end(text, run_end, start + width)

    shown = text[start:end].rstrip()
    line = one_line(_LINE_OPENER.sub("", shown))
    if text[:start].strip():
        line = f"…{line}"
    if end < len(text):
        line = f"{line}…"
    first_line = text.count("\n", 0, start)
    lines = range(first_line, first_line + shown.count("\n") + 1)
    return Snippet(line, lines, cited=text.count("\n", 0, max(run_start, start)))


def _find_matches(text: str, weights: Mapping[Phrase, float]) -> list[_TermMatch]:
    """Return where the weighted terms stand in a text, in order."""
    if not weights:
        return []
    matches = []
    counts: Counter[Phrase] = Counter()
    wanted = set(weights)
    for word in find_words(text):
        if wanted.isdisjoint(_terms_of(word[0])):
            continue
        for match in _terms_at(word[0], word.start()):
            if match.term in weights and counts[match.term] < _MAX_MATCHES_PER_TERM:
                counts[match.term] += 1
                matches.append(match)
    return matches


@lru_cache(maxsize=100_000)
def _terms_of(word: str) -> tuple[Phrase, ...]:
    """Return the terms of `_terms_at`. Most words match nothing, and this tells so at the cost of a look-up."""
    return tuple(match.term for match in _terms_at(word, 0))


def _terms_at(word: str, start: int) -> Iterator[_TermMatch]:
    """Yield each term by which the word at the offset `start` can be found."""
    terms = word_terms(word)
    end = start + len(word)
    if len(terms) == 1:
        yield _TermMatch(start, end, terms[0])
        for part in name_parts(word):
            for term in word_terms(part):
                yield _TermMatch(start, end, term)
        return
    for index, term in enumerate(terms):
        size = 1 if is_unspaced(term) else len(term)
        yield _TermMatch(start, start + size, term)
        yield _TermMatch(start, start + size + 1, " ".join(terms[index : index + 2]))
        start = min(start + size, end - 1)


def _heaviest_run(matches: list[_TermMatch], weights: Mapping[Phrase, float], width: int) -> tuple[int, int] | None:
    """Return the start and end of the run of matches, at most `width` long, whose terms weigh the most.

    Each term counts once in a run. Of equal runs, the earliest wins.
    """
    in_run: Counter[Phrase] = Counter()
    first = 0  # the index of the run's first match
    best_weight = 0.0
    best_run = None
    for last, match in enumerate(matches):
        in_run[match.term] += 1
        while first < last:
            oldest = matches[first]
            if match.end - oldest.start <= width and in_run[oldest.term] == 1:
                break
            in_run[oldest.term] -= 1
            first += 1
        weight = sum(weights[term] for term, count in in_run.items() if count)
        if weight > best_weight:
            best_weight = weight
            best_run = (matches[first].start, match.end)
    return best_run


def _snippet_start(text: str, run_start: int, earliest: int) -> int:
    """Return the start of the sentence or line that holds `run_start`.

    If that lies before `earliest`, return the start of a word shortly before `run_start`.
    """
    if boundaries := list(_SENTENCE_START.finditer(text, earliest, run_start)):
        return boundaries[-1].end()
    if earliest == 0:
        return 0
    lead_in = max(earliest, run_start - _WORD_BREAK_RANGE)
    space = text.find(" ", lead_in, run_start)
    return lead_in if space == -1 else space + 1


def _snippet_end(text: str, run_end: int, limit: int) -> int:
    """Return the end of a word at or shortly before `limit`, though not inside the run, or else `limit` itself."""
    if limit >= len(text):
        return len(text)
    earliest = max(run_end, limit - _WORD_BREAK_RANGE)
    space = max(text.rfind(" ", earliest, limit + 1), text.rfind("\n", earliest, limit + 1))
    return limit if space == -1 else space + 1
