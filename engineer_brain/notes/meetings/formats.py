"""The formats that `ingest` reads. A new one is a row here."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from engineer_brain.core.text.masking import mask_secrets
from engineer_brain.notes.meetings import cues, exports, minutes
from engineer_brain.notes.meetings.transcript import Transcript


class Format(NamedTuple):
    name: str
    fits: Callable[[str], bool]
    read: Callable[[str], Transcript]
    is_export: bool = True
    """Whether a recording tool writes it, so that it is hardly a note of the user's."""


FORMATS = (
    Format("webvtt", cues.is_webvtt, cues.read_webvtt),
    Format("srt", cues.is_srt, cues.read_srt),
    Format("granola", exports.is_granola, exports.read_granola),
    Format("meet", exports.is_meet, exports.read_dialogue),
    Format("otter", exports.is_otter, exports.read_otter),
    Format("dialogue", exports.is_dialogue, exports.read_dialogue, is_export=False),
    Format("minutes", lambda _: True, minutes.read_minutes, is_export=False),
)
"""The first that fits a text reads it."""


def format_of(text: str) -> Format:
    return next(each for each in FORMATS if each.fits(text))


def is_export(text: str) -> bool:
    """Return whether the text looks as if a recording tool wrote it."""
    return any(each.fits(text) for each in FORMATS if each.is_export)


def read_transcript(text: str) -> Transcript:
    """Return what a text with LF line ends holds, with its secrets masked."""
    format = format_of(text)
    transcript = format.read(mask_secrets(text))
    # Again, since a cue break, an escape or emphasis may have stood between a secret and its label.
    return replace(
        transcript,
        format=format.name,
        title=mask_secrets(transcript.title),
        passages=[replace(passage, text=mask_secrets(passage.text)) for passage in transcript.passages],
        items=[replace(item, text=mask_secrets(item.text)) for item in transcript.items],
    )
