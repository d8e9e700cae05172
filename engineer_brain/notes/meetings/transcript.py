"""What every format is read into: who said what and when, and what minutes state."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

ItemKind = Literal["decision", "action", "question", "outcome"]
"""An outcome stands under a heading for both decisions and action items."""

_ENDS_SENTENCE = re.compile(r"""[.!?…。！？]["'”’)]*$""")
_USUAL_PASSAGE = 400  # characters, after which a passage ends with its sentence
_LONGEST_PASSAGE = 4000
_MOST_WORDS_OF_INTERJECTION = 4


@dataclass(frozen=True)
class Passage:
    """One line of speech, or of minutes."""

    text: str
    speaker: str = ""
    seconds: int | None = None
    """From the start of the recording."""

    @property
    def time(self) -> str:
        """The time as 00:12:03, or nothing."""
        if self.seconds is None:
            return ""
        return f"{self.seconds // 3600:02}:{self.seconds // 60 % 60:02}:{self.seconds % 60:02}"

    @property
    def credit(self) -> str:
        """As much as is known of "Robin Lee at 00:12:03"."""
        return " at ".join(part for part in (self.speaker, self.time) if part)


@dataclass(frozen=True)
class StatedItem:
    """What minutes state under a heading or a label."""

    kind: ItemKind
    text: str
    owner: str = ""
    """From a table's column, or from the name that it stands under."""
    done: bool = False


@dataclass
class Transcript:
    passages: list[Passage] = field(default_factory=list)
    title: str = ""
    date: str = ""
    """The date as it is written, which may lack a year or have two readings."""
    attendees: list[str] = field(default_factory=list)
    """Those whom it lists, beside those who speak."""
    items: list[StatedItem] = field(default_factory=list)
    unread_cues: int = 0
    format: str = ""


def seconds_of(time: str) -> int:
    """Return the seconds in `m:ss` or `h:mm:ss`."""
    seconds = 0
    for part in time.split(":"):
        seconds = seconds * 60 + int(part)
    return seconds


def join_cues(cues: list[Passage]) -> list[Passage]:
    """Return the cues with each speaker's run joined, so that no cue break or short interjection parts a sentence."""
    passages: list[Passage] = []
    for cue in cues:
        if not cue.text:
            continue
        if passages and _runs_on(passages[-1], cue):
            index = -1
        elif len(passages) > 1 and _resumes(passages[-2], passages[-1], cue):
            index = -2
        else:
            passages.append(cue)
            continue
        passages[index] = replace(passages[index], text=f"{passages[index].text} {cue.text}")
    return passages


def _runs_on(passage: Passage, cue: Passage) -> bool:
    if passage.speaker != cue.speaker or len(passage.text) >= _LONGEST_PASSAGE:
        return False
    is_recent = (cue.seconds or 0) - (passage.seconds or 0) < 60
    return (is_recent and len(passage.text) < _USUAL_PASSAGE) or not _is_finished(passage)


def _resumes(passage: Passage, interjection: Passage, cue: Passage) -> bool:
    """Return whether `cue` finishes a sentence that someone else's few words broke into."""
    is_short = len(interjection.text.split()) <= _MOST_WORDS_OF_INTERJECTION
    return is_short and cue.text[0].islower() and not _is_finished(passage) and _runs_on(passage, cue)


def _is_finished(passage: Passage) -> bool:
    return bool(_ENDS_SENTENCE.search(passage.text[-5:]))
