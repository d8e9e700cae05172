"""Reads the text exports of Meet, Otter and Granola. What stands around the speech is read as minutes."""

import re
from collections import Counter
from dataclasses import replace
from typing import get_args

from engineer_brain.notes.meetings.labels import label_of, may_be_name
from engineer_brain.notes.meetings.minutes import plain_line, read_minutes
from engineer_brain.notes.meetings.speech import prefix_of, with_speakers
from engineer_brain.notes.meetings.transcript import ItemKind, Passage, Transcript, join_cues, seconds_of

_TIME = r"(?:\d{1,2}:)?\d{1,3}:\d\d"
_MEET_TIME = re.compile(r"^[#* ]{0,8}(\d\d:\d\d:\d\d)[* ]{0,4}(?:\{#[\d:]+\})?[ \t]*$", re.MULTILINE)
_MEET_NOTICE = r"This editable transcript was computer generated|(?:Transcription|Meeting) ended after \d"
_NOTICE = re.compile(rf"^[#*_ ]{{0,8}}(?:{_MEET_NOTICE}|Transcribed by https://otter\.ai)", re.MULTILINE)
_OTTER_HEADER = re.compile(rf"(?:([^:]{{1,100}}?)\s+)?({_TIME})")
_INLINE_TIME = re.compile(rf"^[\[(]?({_TIME})[\])]?:? (?:- )?| [\[(]({_TIME})[\])](?=:)")
_GRANOLA_TURN = re.compile(r"^(?:Me|Them): ", re.MULTILINE)
_GRANOLA_TURN_IN_LINE = re.compile(r" (?=(?:Me|Them): )")
_FEWEST_TURNS = 4


def is_meet(text: str) -> bool:
    first_time = _MEET_TIME.search(text)
    if not (first_time and first_time[1].startswith("00:")) and not re.search(_MEET_NOTICE, text):
        return False
    return _is_mostly_turns([line for line in _around_speech(text)[1] if not _MEET_TIME.match(line)], fewest=1)


def is_granola(text: str) -> bool:
    has_header = re.search("(?m)^Meeting Title:", text) and re.search("(?m)^Transcript:", text)
    return bool(has_header) or len(_GRANOLA_TURN.findall(text)) >= _FEWEST_TURNS


def is_otter(text: str) -> bool:
    """Return whether lines of a name and a time, which never goes back, head much of the text."""
    lines = _filled_lines(text)
    times = [seconds_of(header[2]) for header in map(_otter_header, lines) if header]
    if times and "Transcribed by https://otter.ai" in text:
        return True
    starts_early = len(times) > 1 and times[0] < 5 * 60  # unlike an agenda's "Welcome 9:00"
    return starts_early and times == sorted(times) and len(times) * 8 >= len(lines)


def is_dialogue(text: str) -> bool:
    """Return whether the text has `Name: speech` under the heading Transcript or, if it states no items, throughout."""
    around, speech = _around_speech(text)
    is_announced = any(label_of(plain_line(line)) == "transcript" for line in around)
    if not _is_mostly_turns(speech, fewest=_FEWEST_TURNS):
        return False
    if is_announced or len(speech) <= len(around):
        return is_announced
    return not _states_items(text)


def _states_items(text: str) -> bool:
    """Return whether the text, read as minutes, has an item. That reading is slow, so first a label is looked for."""
    openings = {line.partition(":")[0] for line in text.split("\n")}
    labels = {label_of(plain_line(opening)) for opening in openings}
    return bool(labels & set(get_args(ItemKind)) and read_minutes(text).items)


def read_otter(text: str) -> Transcript:
    lines = text.split("\n")
    start = next(index for index, line in enumerate(lines) if _otter_header(line))
    cues = []
    turn = Passage("")
    for line in lines[start:]:
        if header := _otter_header(line):
            turn = Passage("", header[1] or "", seconds_of(header[2]))
        elif not _NOTICE.match(line):
            cues.append(replace(turn, text=plain_line(line)))
    return _with_speech(lines[:start], cues)


def read_granola(text: str) -> Transcript:
    unfenced = re.sub("(?m)^```.*", "", text)  # it is often pasted into a note as code
    return read_dialogue(_GRANOLA_TURN_IN_LINE.sub("\n", unfenced))


def read_dialogue(text: str) -> Transcript:
    """Read `Name: speech`. A time on a line of its own, as Meet writes it, holds until the next."""
    around, speech = _around_speech(text)
    cues = []
    seconds = None
    for line in speech:
        if time := _MEET_TIME.match(line):
            seconds = seconds_of(time[1])
            continue
        said, time_given = _without_time(plain_line(line))
        if time_given:
            seconds = seconds_of(time_given)
        if said:
            cues.append(Passage(said, "", seconds))
    return _with_speech(around, with_speakers(cues))


def _with_speech(around: list[str], cues: list[Passage]) -> Transcript:
    transcript = read_minutes("\n".join(around))
    transcript.passages += join_cues(cues)
    return transcript


def _around_speech(text: str) -> tuple[list[str], list[str]]:
    """Return the lines before and after the speech, and the filled lines of the speech. A heading ends it."""
    lines = [line for line in text.split("\n") if not _NOTICE.match(line)]
    start = _start_of_speech(lines)
    end = start
    while end < len(lines) and (not re.match("#+ ", lines[end]) or _MEET_TIME.match(lines[end])):
        end += 1
    return lines[:start] + lines[end:], _filled_lines("\n".join(lines[start:end]))


def _start_of_speech(lines: list[str]) -> int:
    """Return the index of the first time or turn: after the word Transcript, if that comes before any time."""
    first_turn = None
    is_announced = False
    for index, line in enumerate(lines):
        if _MEET_TIME.match(line):
            return index
        is_announced = is_announced or (len(line) < 40 and label_of(line) == "transcript")
        if (is_announced or first_turn is None) and _speaker_of(line):
            if is_announced:
                return index
            first_turn = index
    return len(lines) if first_turn is None else first_turn


def _is_mostly_turns(lines: list[str], fewest: int) -> bool:
    """Return whether a third of the lines open with a name and, unless one is enough, someone speaks twice."""
    turns = Counter(filter(None, map(_speaker_of, lines[:200])))
    speaks_twice = fewest == 1 or turns.total() > len(turns)
    return turns.total() >= max(fewest, len(lines[:200]) / 3) and speaks_twice


def _speaker_of(line: str) -> str:
    if re.match(r"\s*(?:[-*+•|]|#+) ", line):
        return ""
    return prefix_of(_without_time(plain_line(line[:200]))[0])


def _without_time(line: str) -> tuple[str, str]:
    """Return a line without the time in `[05:32] Robin: ...` or `Robin (05:32): ...`, and that time."""
    found = _INLINE_TIME.search(line, 0, 100)
    if not found:
        return line, ""
    rest = line[: found.start()] + line[found.end() :]
    return (rest, found[1] or found[2]) if prefix_of(rest) else (line, "")


def _otter_header(line: str) -> re.Match[str] | None:
    """Match a line of a name, if any, and a time. "See you at 10:30" is speech."""
    if len(line) > 120 or not line.rstrip("* \t\xa0")[-1:].isdigit():
        return None
    header = _OTTER_HEADER.fullmatch(plain_line(line))
    if not header or not header[1]:
        return header
    is_set_apart = re.search(r"(?:\s\s|\t)[\d:]+\s*$", line) or header[1].split()[-1].istitle()
    return header if is_set_apart and may_be_name(header[1]) else None


def _filled_lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()]
