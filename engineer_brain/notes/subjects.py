"""Tells, without a model, whether a statement repeats an earlier one, reverses it, or is about something else.

A statement has values (names, numbers, and what is used or chosen) and a subject (its other words). "Use SQS for
webhook retries" has the value SQS and the subject "webhook retries".
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from engineer_brain.search.analysis import STOP_WORDS, terms

Relation = Literal["paraphrase", "reversal"]
_ValueSort = Literal["name", "number", "words"]

_LONGEST_STATEMENT = 400  # characters
_WORD = re.compile(r"\d+(?:[.,:]\d+)*|[^\W_]+(?:\+\+|#)?|[.;:,!?]")
_REASON = re.compile(r"\b(?:because|since|so that|which)\b[^.;:]*|, (?:as|so) [^.;:]*|\([^)]*\)", re.IGNORECASE)
_CHANGE = re.compile(
    r"""\b(?: now | no\ longer | any\ ?more | instead | after\ all | against | stop(?:ped)? | drop(?:ped|ping)?
    | (?:replac|switch|mov|migrat|chang|revert|revers|retir|abandon|ditch|supersed|rais|lower)(?:e|ed|ing)? )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NEGATION = re.compile(r"\b(?:not|never|no|cannot)\b|n['’]t\b", re.IGNORECASE)
_TURNED_DOWN = re.compile(r"\b(?:instead of|rather than|(?:prefer\w*|cho+se|picked) .+? (?:to|over)) (\w+)", re.I)
_CHOOSING = frozenset(terms("use choose chose chosen pick adopt prefer"))
_NUMBERS = frozenset(terms("one two three four five six seven eight nine ten twelve hundred thousand"))
# Words that join a subject to its value, and that a rewording swaps freely.
_FILLER_WORDS = """
    agree all also always belong between build built decide decision don during each every get go goes just keep kept
    like live made make must need only over own per require run stay store take via went won write written
"""
_FILLER = frozenset(terms(_FILLER_WORDS)) | _CHOOSING


@dataclass(frozen=True)
class _Statement:
    subject: frozenset[str]
    values: dict[str, _ValueSort]
    turned_down: frozenset[str]
    """The values that it chooses against, as in "pytest rather than unittest"."""
    is_negated: bool
    announces_change: bool

    @property
    def words(self) -> frozenset[str]:
        return self.subject.union(self.values)

    def sorts_missing_from(self, other: "_Statement") -> set[_ValueSort]:
        """Return the sorts of the values that only this statement has."""
        return {sort for value, sort in self.values.items() if value not in other.words}


class Decision(NamedTuple):
    key: str
    """The caller's name for it, such as its path."""
    text: str
    """As `statement_of` gives it."""
    day: date
    """When it was made."""


def statement_of(title: str, body: str) -> str:
    """Return what a note says first: its first sentence, after its title if it names no subject of its own."""
    opening = ""
    for paragraph in re.split(r"\n\s*\n", body[: 10 * _LONGEST_STATEMENT]):
        opening = " ".join(re.sub(r"(?m)^\s*(?:#|\||```).*", "", paragraph).split())
        if opening:
            break
    sentence = re.split(r"(?<=[.?!]) (?=[^a-z])", opening)[0][:_LONGEST_STATEMENT]
    if sentence.casefold().startswith(title.rstrip("…").casefold()) or len(_read(sentence).subject) > 1:
        return sentence
    return f"{title}. {sentence}"


def relation(newer: str, older: str) -> Relation | None:
    """Return what the newer statement does to the older one, or None if they are not on the same subject."""
    new = _read(newer)
    old = _read(older)
    if not new.words & old.words:
        return None
    has_rival_value = bool(new.sorts_missing_from(old) & old.sorts_missing_from(new))
    if has_rival_value and new.is_negated and old.is_negated:  # two things can both be ruled out
        return None
    if new.announces_change and not old.words >= new.words and _changes(new, old, has_rival_value):
        return "reversal"
    if not _has_same_subject(new, old):
        return None
    if new.announces_change and not old.announces_change and not has_rival_value:
        return "reversal"
    turns_down_the_choice = bool(new.turned_down & (old.values.keys() - old.turned_down))
    if turns_down_the_choice or (has_rival_value and new.subject & old.subject):
        return "reversal"
    if new.sorts_missing_from(old) or old.sorts_missing_from(new):
        return None
    return "paraphrase" if new.is_negated == old.is_negated else "reversal"


def key_words(statement: str) -> frozenset[str]:
    """Return the stems of a statement's subject and values. Statements that share none have no relation."""
    return _read(statement).words


def later_decisions(decisions: Iterable[Decision]) -> dict[str, str]:
    """Return the key of each decision that a later one seems to reverse, with the key of the latest such one.

    Of two made on one day, the one that announces a change is the later. If neither does, their order is unknown.
    """
    in_order = sorted(decisions, key=_age)
    later = {}
    for place, older in enumerate(in_order):
        for newer in in_order[place + 1 :]:
            if _age(newer) > _age(older) and relation(newer.text, older.text) == "reversal":
                later[older.key] = newer.key
    return later


def _age(decision: Decision) -> tuple[date, bool]:
    return decision.day, _read(decision.text).announces_change


def _has_same_subject(new: _Statement, old: _Statement) -> bool:
    """Return whether one has all the subject's words of the other, and few more. "Orders port" is no "billing port"."""
    only_new = new.subject - old.words
    only_old = old.subject - new.words
    if only_new and only_old:
        return False
    return 2 * len(only_new | only_old) <= len((new.subject | old.subject) & new.words & old.words)


def _changes(new: _Statement, old: _Statement, has_rival_value: bool) -> bool:
    """Return whether the change that `new` announces is to `old`: it names most of its subject, and its value."""
    shared = old.subject & new.words
    names_the_value = not new.words.isdisjoint(old.values)
    if names_the_value and new.subject <= old.words:
        return True
    if 3 * len(shared) < 2 * len(old.subject) or not shared:
        return False
    return names_the_value or has_rival_value or (not old.values and len(shared) > 1)


@lru_cache(maxsize=1000)
def _read(text: str) -> _Statement:
    claim = _REASON.sub("", text[:_LONGEST_STATEMENT])
    subject: set[str] = set()
    values: dict[str, _ValueSort] = {}
    previous = "."
    is_chosen = False  # whether the words are the object of a verb such as "use"
    for word in _WORD.findall(_NEGATION.sub(" ", _CHANGE.sub(" the ", claim))):
        stems = [word] if word[0].isdigit() else terms(word)
        if not stems or word.casefold() in STOP_WORDS:
            is_chosen = is_chosen and word.casefold() in ("a", "an", "the")
        elif stems[0] in _FILLER and (word.islower() or previous == "."):
            is_chosen = stems[0] in _CHOOSING
        elif sort := _sort_of_value(word, previous, is_chosen):
            values.update(dict.fromkeys(stems, sort))
        else:
            subject.update(stems)
        previous = word
    turned_down = frozenset(terms(" ".join(_TURNED_DOWN.findall(claim))))
    values.update({stem: "words" for stem in turned_down if stem not in values})
    is_negated = bool(_NEGATION.search(claim))
    return _Statement(frozenset(subject - values.keys()), values, turned_down, is_negated, bool(_CHANGE.search(claim)))


def _sort_of_value(word: str, previous: str, is_chosen: bool) -> _ValueSort | None:
    """Return the sort of value that a word is, or None if it belongs to the subject, as a name does after "for"."""
    if word[0].isdigit() or not _NUMBERS.isdisjoint(terms(word)):
        return "number"
    opens_a_subject = previous.casefold() in (".", ":", ";", "for", "of", "the")
    if word != word.lower() and (is_chosen or not opens_a_subject):
        return "name"
    return "words" if is_chosen else None
