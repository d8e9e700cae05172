"""A note as passages: which of them mention a term, and how they changed from one version to the next."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.folding import fold
from engineer_brain.notes.links import name_key
from engineer_brain.notes.note import Note
from engineer_brain.notes.timeline import timelines

_STARTS_BLOCK = re.compile(r"\s*(?:[-*+]\s|\d+[.)]\s|#+\s|\||```|~~~|$)")
_SAYS_NOTHING = re.compile(r"[\W_]*|— \d{4}-\d\d-\d\d.*|(?i:\|? ?fact ?\|.*)|(?:```|~~~)\w*")
_SENTENCE_END = re.compile(r"(?<=[^\d\s][.?!])\s+(?=[^a-z])|(?<=[。？！])")
_PLURAL_ENDING = re.compile(r"(?<=[a-z]{4})(?:y|ies|(?<!s)s)$")
_MOST_PAIRS = 2500
_LEAST_SIMILARITY = 0.35


class Rewording(NamedTuple):
    before: str | None
    after: str | None


class SearchTerm:
    """A term that matches at a word's start, whatever the case, accents and hyphens. "retry" also finds "retries"."""

    def __init__(self, term: str) -> None:
        self._key = name_key(term)
        words = _folded(term).split() or [term]
        last_word = words[-1]
        words[-1] = _PLURAL_ENDING.sub("", last_word)
        pattern = r"\s+".join(map(re.escape, words))
        if words[-1] != last_word and last_word.endswith(("y", "ies")):
            pattern += "(?:y|ie)"
        initial = words[0][0]
        if initial.isascii() and initial.isalnum():
            pattern = r"(?<![a-z0-9])" + pattern
        self._first_word = words[0]
        self._pattern = re.compile(pattern)

    def is_in(self, text: str | None) -> bool:
        folded = _folded(text or "")
        return self._first_word in folded and bool(self._pattern.search(folded))

    def names(self, note: Note) -> bool:
        """Return whether the term is one of the note's names."""
        return self._key in note.names


def passages(note: Note) -> list[str]:
    """Return the note's sentences, list items and facts that are not superseded. Wrapping it anew changes none."""
    found = []
    for paragraph in paragraphs(note):
        for sentence in _SENTENCE_END.split(paragraph):
            if not _SAYS_NOTHING.fullmatch(sentence):
                found.append(sentence)
    return found + current_facts(note)


def paragraphs(note: Note) -> list[str]:
    """Return the paragraphs, headings and list items that say something, each on one line."""
    return [line for line in map(one_line, _blocks(note)) if not _SAYS_NOTHING.fullmatch(line)]


def current_facts(note: Note) -> list[str]:
    """Return each fact that is not superseded, as "name: value"."""
    found = []
    for timeline in timelines(note.facts):
        for row in timeline.rows:
            if row.status != "superseded":
                found.append(f"{row.name}: {row.value_with_status}")
    return found


def _blocks(note: Note) -> list[str]:
    """Return the body's paragraphs, headings and list items, each on one line, without the rows of facts."""
    fact_lines = {fact.line for fact in note.facts}
    blocks: list[str] = []
    block_has_ended = True
    for number, line in enumerate(note.body.split("\n"), note.body_line):
        if number in fact_lines:
            block_has_ended = True
            continue
        if block_has_ended or _STARTS_BLOCK.match(line):
            blocks.append(line)
        else:
            blocks[-1] += f" {line}"
        block_has_ended = line.lstrip().startswith(("#", "|", "```", "~~~"))
    return blocks


def rewordings(before: list[str], after: list[str]) -> Iterator[Rewording]:
    """Yield each passage that was added, removed or reworded. One that only moved is none of these."""
    old_passages = set(before)
    new_passages = set(after)
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        removed = [passage for passage in before[old_start:old_end] if passage not in new_passages]
        added = [passage for passage in after[new_start:new_end] if passage not in old_passages]
        old_by_new = _pair_up(removed, added)
        for old in removed:
            if old not in old_by_new.values():
                yield Rewording(old, None)
        for new in added:
            yield Rewording(old_by_new.get(new), new)


def _pair_up(removed: list[str], added: list[str]) -> dict[str, str]:
    """Return, for each added passage that rewords a removed one, that removed one."""
    if len(removed) == len(added) == 1:
        return {added[0]: removed[0]}
    if len(removed) * len(added) > _MOST_PAIRS:
        return {}
    scored = []
    for old in removed:
        for new in added:
            scored.append((SequenceMatcher(None, old.split(), new.split()).ratio(), old, new))
    old_by_new: dict[str, str] = {}
    for similarity, old, new in sorted(scored, reverse=True):
        if similarity >= _LEAST_SIMILARITY and new not in old_by_new and old not in old_by_new.values():
            old_by_new[new] = old
    return old_by_new


def _folded(text: str) -> str:
    return fold(text).replace("-", " ").replace("_", " ")
