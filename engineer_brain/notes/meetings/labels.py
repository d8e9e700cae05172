"""The headings and labels that minutes use, in English, and what tells a name from a label."""

import re
from functools import lru_cache
from typing import Literal

Label = Literal["decision", "action", "outcome", "question", "attendees", "date", "title", "transcript", "other"]

_WORDS: dict[Label, str] = {
    "decision": r"(?:key |final )?decisions?(?: made| taken| reached| items?)?|decided|agreed|aligned|agreements"
    r"|resolved|resolutions?",
    "action": r"(?:new |open |suggested )?(?:action[ -]?(?:items?|points?)|actions?(?: required)?|next steps?"
    r"|to[ -]?dos?|tasks|follow[ -]?ups?)",
    "question": r"(?:open|unresolved|outstanding|unanswered) (?:questions?|issues)|questions?|needs further discussion",
    "attendees": r"(?:meeting )?(?:attendees|participants)|attendance|attending|in attendance|present|speakers",
    "date": r"(?:meeting )?date(?:(?: and | & | ?/ ?)time)?|when",
    "title": r"(?:meeting )?title|meeting|subject",
    "transcript": r"(?:full )?transcript",
    "other": r"notes?|agenda|summary|discussion|details|topics?|time|location|absent|apologies|regrets|invited"
    r"|next meeting|status|update|example|edit|step \d+|option \w",
}
_PATTERNS = {label: re.compile(words) for label, words in _WORDS.items()}
_EARLIER_MEETING = re.compile(
    r"\b(?:previous|prior|last|past|earlier|old) (?:meeting|call|minutes|decision|action)|\bfrom last (?:week|time)\b",
    re.IGNORECASE,
)
_DECORATION = re.compile(r"^[\W\d_]+|\s*\(\d+\)$|\s#?[\d.]+$|[\W_]+$")
_BETWEEN_LABELS = re.compile(r",? (?:and|&) | ?[/,] ?")
_REMARK = re.compile(r"\s*[(\[<|].*|\s+[-–—/@]\s.*")
_PARTICLES = ("al", "bin", "da", "de", "del", "der", "di", "la", "van", "von")
_LONGEST_LABEL = 60
_MOST_WORDS_OF_NAME = 5


@lru_cache(maxsize=1024)  # a transcript asks about each speaker's name again and again
def label_of(text: str) -> Label | None:
    """Return what a heading or label announces. "3. Action items ✅" does, and "Decisions needed" does not.

    "Decisions and action items" announces an `outcome`, which is either.
    """
    if len(text) > _LONGEST_LABEL:
        return None
    words = _DECORATION.sub("", text.casefold())
    if label := _label_of_words(words):
        return label
    labels = set(map(_label_of_words, _BETWEEN_LABELS.split(words)))
    if labels == {"decision", "action"}:
        return "outcome"
    return labels.pop() if len(labels) == 1 else None


def is_about_earlier_meeting(heading: str) -> bool:
    """Return whether a heading is like "Review of previous action items"."""
    return bool(_EARLIER_MEETING.search(heading))


def _label_of_words(words: str) -> Label | None:
    for label, pattern in _PATTERNS.items():
        if pattern.fullmatch(words):
            return label
    return None


def bare_name(written: str) -> str:
    """Return a name without what follows it, as in "Robin Lee (she/her)", and with "Lee, Robin" turned round."""
    name = _REMARK.sub("", written[:200]).strip(" @.:")
    last, comma, first = name.partition(", ")
    if comma and len(last.split()) == 1:
        return f"{first} {last}"
    return name


def may_be_name(text: str) -> bool:
    """Return whether `text` is short and plain enough for a name, and is no label."""
    name = bare_name(text)
    is_short = 0 < len(name.split()) <= _MOST_WORDS_OF_NAME and len(text) <= 100
    return is_short and not re.search(r"""[?!:;"“=]|^\W|^[\d\W]+$""", name) and not label_of(name)


def is_written_as_name(text: str) -> bool:
    """Return whether `text` may be a name, and has a name's capitals."""
    words = bare_name(text).split()
    return may_be_name(text) and not any(word[0].islower() and word not in _PARTICLES for word in words)
