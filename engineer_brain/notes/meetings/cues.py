"""Reads WebVTT and SRT. Zoom and SRT name the speaker in a prefix, and Teams in a `<v Name>` tag."""

import html
import re

from engineer_brain.core.errors import InputError
from engineer_brain.core.text.escaping import one_line
from engineer_brain.core.text.wording import excerpt
from engineer_brain.notes.meetings.labels import is_written_as_name
from engineer_brain.notes.meetings.speech import with_speakers
from engineer_brain.notes.meetings.transcript import Passage, Transcript, join_cues

_TIMING = re.compile(r"^-?(\d[\d:.,-]{0,19} ?--> ?.*)", re.MULTILINE)  # Teams may start just before zero
_VOICE = re.compile(r"<v(?:\.[\w.-]{1,100})? ([^<>]{0,200})>")
_ACCOUNT_ID = re.compile(r"(?<=<v )[0-9a-f-]{36}@[0-9a-f-]{36}(?=>)")
_TAG = re.compile(r"</?(?:[biuv]|c(?:\.[\w.-]{1,100})?|font[^<>]{0,100}|[\d:.]{1,20})>|\{\\an\d\}")
_SECOND_SPEAKER = re.compile(r"\n(?=>> |- )")


def is_webvtt(text: str) -> bool:
    return bool(re.match(r"\s*+WEBVTT(?:\s|$)", text)) and ("-->" in text or text.strip() == "WEBVTT")


def is_srt(text: str) -> bool:
    return bool(re.match(r"\s*+(?:\d+\s++)?[\d:]+[,.]\d+ ?--> ?\d", text))


def read_srt(text: str) -> Transcript:
    return read_webvtt(f"WEBVTT\n\n{text}")


def read_webvtt(text: str) -> Transcript:
    import webvtt

    tidy = "\n".join(line.strip() for line in text.strip().split("\n"))
    tidy, timings = _TIMING.subn(lambda timing: timing[1].replace(",", "."), _with_speakers_numbered(tidy))
    try:
        captions = webvtt.from_string(tidy).captions
    except (webvtt.errors.MalformedCaptionError, webvtt.errors.MalformedFileError) as error:
        raise InputError(f"The cues cannot be read: {excerpt(str(error))}.", "Export the transcript again.") from error
    # What is copied from Teams' Word file has the name on a line of its own.
    names_lead = len(captions) > 1 and all(len(each.lines) > 1 and _is_name_line(each.lines[0]) for each in captions)
    cues = []
    for caption in captions:
        payload = "<v " + caption.raw_text.replace("\n", ">", 1) if names_lead else caption.raw_text
        cues += _parts_of(payload, caption.start_in_seconds)
    if not any(cue.speaker for cue in cues):
        cues = with_speakers(cues)
    return Transcript(join_cues(cues), unread_cues=max(timings - len(captions), 0))


def _with_speakers_numbered(text: str) -> str:
    """Return the text with "Speaker 1" where Teams gives an account's id in place of a name."""
    numbers: dict[str, int] = {}
    return _ACCOUNT_ID.sub(lambda found: f"Speaker {numbers.setdefault(found[0], len(numbers) + 1)}", text)


def _is_name_line(line: str) -> bool:
    return is_written_as_name(line) and ":" not in line and "<" not in line and not line.endswith((".", ","))


def _parts_of(payload: str, seconds: int) -> list[Passage]:
    """Return what each voice of one cue says."""
    without_voice, *voices = _VOICE.split(payload)
    parts = [Passage(_plain(part), "", seconds) for part in _SECOND_SPEAKER.split(without_voice)]
    for speaker, speech in zip(voices[::2], voices[1::2], strict=True):
        parts.append(Passage(_plain(speech), _plain(speaker), seconds))
    return [part for part in parts if part.text]


def _plain(payload: str) -> str:
    return one_line(html.unescape(_TAG.sub("", payload)))
